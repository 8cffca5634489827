//! From an environment to its levels.

use glam::DMat3;

use super::blur::Blur;
use super::cloud::Cloud;
use super::lobe::Shell;
use super::mend::Mender;
use super::plan::{Bake, Baked};
use super::reference;
use super::resample::resample;
use super::schedule::{Schedule, Wanted, finer_chart, tiles_of};
use super::survey::{Survey, Wants};
use crate::environment::Environment;
use crate::environment::stream::Byproducts;
use crate::error::limits::MAX_DEGREE;
use crate::error::room::check_room;
use crate::error::{Error, Result};
use crate::exec::cancel::Cancel;
use crate::lighting::saved::Saved;
use crate::lighting::sun;
use crate::project::cpu;
use crate::project::projector::{Backend, Outcome, Projector};
use crate::sh::Sh;
use crate::sphere::raster::Raster;

/// The texels that some levels are sums over.
struct Summed<'a> {
    environment: &'a Environment<'a>,
    /// Their light, perhaps coarser.
    copy: &'a Raster,
    sh: &'a Sh,
    /// In the finest tiles that the levels need.
    cloud: Option<Cloud>,
}

/// The maps so far, and what has made them.
struct SoFar {
    maps: Vec<Option<Raster>>,
    backend: Backend,
    gpu_failure: Option<String>,
}

impl Projector {
    /// Makes the maps that engines draw reflections from. Each blurred texel is a sum over all
    /// of the image, with no sampling and so no noise.
    ///
    /// ```
    /// use shproj::{Backend, Bake, Chart, Level, Projector, Sh};
    ///
    /// let sky = Sh::ambient([0.5; 3], 0)?.reconstruct(Chart::panorama(256, 128)?);
    /// let levels = vec![Level::cube(32, 0.0)?, Level::cube(16, 0.5)?, Level::cube(8, 1.0)?];
    /// let bake = Bake { levels, turns: vec!["y:90".parse()?], ..Bake::default() };
    /// let baked = Projector::new(Backend::Auto)?.bake(&sky.environment(), &bake)?;
    /// assert!((baked.maps[1].at([0.0, 1.0, 0.0]).x - 0.5).abs() < 1e-3);
    /// # Ok::<(), shproj::Error>(())
    /// ```
    pub fn bake(&self, environment: &Environment, bake: &Bake) -> Result<Baked> {
        check_room(bake.memory_needed(environment))?;
        let cut_out = if bake.split_sun { sun::search::find(environment)? } else { None };
        let rest =
            cut_out.map_or_else(|| environment.clone(), |cut_out| environment.without(cut_out));
        let (turn, cancel) = (bake.turn(), environment.cancel());
        let Schedule { own, finer, rows } = Schedule::new(&bake.levels, environment.chart());
        let Survey { copy, sh, cloud, byproducts } =
            first_survey(&rest, Wants { rows, ..wants_of(&own, turn) })?;

        let backend = if self.is_reference() { Backend::Reference } else { Backend::Cpu };
        let mut so_far = SoFar { maps: vec![None; bake.levels.len()], backend, gpu_failure: None };
        if !own.is_empty() {
            let summed = Summed { environment: &rest, copy: &copy, sh: &sh, cloud };
            self.blur_each(&own, summed, turn, &mut so_far)?;
        }
        for (times, wanted) in finer {
            let chart = finer_chart(copy.chart(), times)?;
            let copy = if copy.chart().has_grid() {
                copy.enlarged(chart, &cancel)?
            } else {
                resample(&copy, DMat3::IDENTITY, chart, &cancel)?
            };
            let environment = &copy.environment().cancelled_by(&cancel);
            let Survey { sh, cloud, .. } = Survey::of(environment, wants_of(&wanted, turn))?;
            let summed = Summed { environment, copy: &copy, sh: &sh, cloud };
            self.blur_each(&wanted, summed, turn, &mut so_far)?;
        }
        let mut maps = Vec::new();
        for (level, blurred) in bake.levels.iter().zip(so_far.maps) {
            let map = blurred.map_or_else(|| resample(&copy, turn, level.chart(), &cancel), Ok)?;
            maps.push(without_negatives(map)?);
        }

        let Byproducts { removed, remarks } = byproducts;
        let (sh, sun) = sun::split(&sh.with_degree(2)?, &removed)?;
        let mut saved = Saved::new(sh, environment.chart());
        if bake.split_sun {
            saved = saved.with_sun(sun);
        }
        let SoFar { backend, gpu_failure, .. } = so_far;
        Ok(Baked { maps, saved: bake.shaping().apply(saved)?, backend, gpu_failure, remarks })
    }

    fn blur_each(
        &self,
        wanted: &[Wanted],
        summed: Summed,
        turn: DMat3,
        so_far: &mut SoFar,
    ) -> Result<()> {
        let Summed { environment, copy, sh, cloud } = summed;
        let cancel = environment.cancel();
        if self.is_reference() {
            for &Wanted { number, chart, lobe } in wanted {
                so_far.maps[number] = Some(reference::blur(environment, turn, lobe, chart)?);
            }
            return Ok(());
        }
        let (sh, clouds) = (sh.transformed(turn)?, clouds_for(wanted, cloud, &cancel)?);
        let with_cloud = |shell: Shell| {
            let finer = clouds.partition_point(|(tile, _)| *tile <= shell.tile);
            (shell, &clouds[finer - 1].1)
        };
        let mut blurs = Vec::new();
        for &Wanted { chart, lobe, .. } in wanted {
            let factors = lobe.factors();
            let far = Sh::from_sums(sh.scale_bands(|l| factors[l]))?;
            let shells = lobe.shells().into_iter().map(with_cloud).collect();
            blurs.push(Blur { chart, lobe, far, shells });
        }
        let Outcome { result, backend, gpu_failure } = self.choose(
            #[cfg(feature = "gpu")]
            (super::gpu::costs(&blurs), |gpu| {
                blurs.iter().map(|blur| super::gpu::blur(gpu, blur, &cancel)).collect()
            }),
            || blurs.iter().map(|blur| blur.on_cpu(&cancel)).collect::<Result<Vec<_>>>(),
        )?;
        let mender = Mender::new(environment.chart(), &sh, copy, turn);
        for (wanted, mut map) in wanted.iter().zip(result) {
            mender.mend(&mut map, wanted.lobe);
            so_far.maps[wanted.number] = Some(map);
        }
        if backend == Backend::Gpu {
            so_far.backend = backend;
        }
        so_far.gpu_failure = so_far.gpu_failure.take().or(gpu_failure);
        Ok(())
    }
}

fn wants_of(wanted: &[Wanted], turn: DMat3) -> Wants {
    let degree = if wanted.is_empty() { 2 } else { MAX_DEGREE };
    Wants { rows: 1, degree, tile: tiles_of(wanted).first().copied(), turn }
}

/// A chart with no grid is copied whole, since averaging would darken a disc's rim.
fn first_survey(environment: &Environment, wants: Wants) -> Result<Survey> {
    if environment.chart().has_grid() {
        return Survey::of(environment, wants);
    }
    let (copy, byproducts) = environment.thumbnail_and_byproducts(usize::MAX)?;
    let copy = copy.upright();
    let sh = cpu::project_batch(&[copy.environment()], 2).swap_remove(0)?.sh;
    Ok(Survey { copy, sh, cloud: None, byproducts })
}

/// A cloud for each size of tile that repays one, the finest first.
fn clouds_for(
    wanted: &[Wanted],
    finest: Option<Cloud>,
    cancel: &Cancel,
) -> Result<Vec<(f64, Cloud)>> {
    let tiles = tiles_of(wanted);
    let mut clouds = Vec::from_iter(tiles.first().copied().zip(finest));
    for tile in tiles {
        let coarser = clouds[clouds.len() - 1].1.coarser(tile, cancel)?;
        clouds.extend(coarser.map(|cloud| (tile, cloud)));
    }
    Ok(clouds)
}

fn without_negatives(mut map: Raster) -> Result<Raster> {
    let mut all_finite = true;
    for value in map.texels.as_flattened_mut() {
        all_finite &= value.is_finite();
        *value = if *value > 0.0 { *value } else { 0.0 };
    }
    if all_finite { Ok(map) } else { Err(Error::Overflow) }
}
