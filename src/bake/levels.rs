//! From an environment to its levels.
//!
//! A level is a sum over the image's own texels, unless those are too coarse for its lobe or have
//! no grid. It is then a sum over a finer copy, which levels of like roughness share.

use std::collections::BTreeMap;

use glam::DMat3;

use super::blur::Blur;
use super::cloud::Cloud;
use super::lobe::Lobe;
use super::plan::{Bake, Baked, Level};
use super::poles::remove_spots;
use super::reference;
use super::resample::resample;
use super::survey::{Survey, Wants};
use crate::environment::Environment;
use crate::environment::stream::Byproducts;
use crate::error::limits::MAX_DEGREE;
use crate::error::{Error, Result};
use crate::lighting::saved::Saved;
use crate::lighting::sun;
use crate::project::cpu;
use crate::project::projector::{Backend, Outcome, Projector};
use crate::sh::Sh;
use crate::sphere::chart::{Chart, Kind};
use crate::sphere::raster::Raster;

/// The fewest rows of the copy that is resampled, so that a sun stays where it is.
const LEAST_ROWS: usize = 512;
/// With no sharp level, the copy only shows what is at the poles.
const ROWS_FOR_POLES: usize = 128;

/// A blurred level, by its place among all.
#[derive(Clone, Copy)]
struct Wanted {
    number: usize,
    chart: Chart,
    lobe: Lobe,
}

/// The levels that are sums over the same texels, by how many times finer than the image's those
/// are. Zero stands for the image's own.
type Classes = BTreeMap<usize, Vec<Wanted>>;

/// The maps so far, and what has made them.
struct Progress {
    maps: Vec<Option<Raster>>,
    backend: Backend,
    gpu_failure: Option<String>,
}

impl Projector {
    /// Makes the maps that engines draw reflections from. Each blurred texel is the sum over all
    /// of the image's, with no sampling and so no noise.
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
        let cut_out = if bake.split_sun { sun::search::find(environment)? } else { None };
        let rest =
            cut_out.map_or_else(|| environment.clone(), |cut_out| environment.without(cut_out));
        let (turn, cancel) = (bake.turn(), environment.cancel());
        let mut classes = classes_of(&bake.levels, environment.chart());
        let own = classes.remove(&0).unwrap_or_default();
        let rows = if classes.is_empty() {
            rows_for(&bake.levels, environment.chart())
        } else {
            usize::MAX
        };
        let Survey { copy, sh, cloud, byproducts } =
            first_survey(&rest, Wants { rows, ..wants_of(&own, turn) })?;

        let backend = if self.is_reference() { Backend::Reference } else { Backend::Cpu };
        let mut progress =
            Progress { maps: vec![None; bake.levels.len()], backend, gpu_failure: None };
        self.blur_each(&own, (&rest, &copy), (&sh, cloud), turn, &mut progress)?;
        for (times, wanted) in classes {
            let finer = finer(&copy, times, environment)?;
            let finer = finer.environment().cancelled_by(&cancel);
            let Survey { sh, cloud, .. } = Survey::of(&finer, wants_of(&wanted, turn))?;
            self.blur_each(&wanted, (&finer, &copy), (&sh, cloud), turn, &mut progress)?;
        }
        let mut maps = Vec::new();
        for (level, blurred) in bake.levels.iter().zip(progress.maps) {
            let map = blurred.map_or_else(|| resample(&copy, turn, level.chart(), &cancel), Ok)?;
            maps.push(without_negatives(map)?);
        }

        let Byproducts { removed, remarks } = byproducts;
        let (sh, sun) = sun::split(&sh.with_degree(2)?, &removed)?;
        let mut saved = Saved::new(sh, environment.chart());
        if bake.split_sun {
            saved = saved.with_sun(sun);
        }
        let Progress { backend, gpu_failure, .. } = progress;
        Ok(Baked { maps, saved: bake.shaping().apply(saved)?, backend, gpu_failure, remarks })
    }

    /// Blurs `texels`, whose coefficients and finest cloud are given, for each level.
    fn blur_each(
        &self,
        wanted: &[Wanted],
        (texels, copy): (&Environment, &Raster),
        (sh, finest): (&Sh, Option<Cloud>),
        turn: DMat3,
        progress: &mut Progress,
    ) -> Result<()> {
        if self.is_reference() {
            for &Wanted { number, chart, lobe } in wanted {
                progress.maps[number] = Some(reference::blur(texels, turn, lobe, chart)?);
            }
            return Ok(());
        }
        let (sh, clouds) = (sh.transformed(turn)?, clouds_for(wanted, finest)?);
        let mut blurs = Vec::new();
        for &Wanted { chart, lobe, .. } in wanted {
            let coarsest =
                |tile| clouds.iter().rfind(|(own, _)| *own <= tile).map(|(_, cloud)| cloud);
            let shells =
                lobe.shells().into_iter().filter_map(|shell| Some((shell, coarsest(shell.tile)?)));
            let factors = lobe.factors();
            blurs.push(Blur {
                chart,
                lobe,
                far: Sh::from_sums(sh.scale_bands(|l| factors[l]))?,
                shells: shells.collect(),
            });
        }
        let cancel = texels.cancel();
        let Outcome { result, backend, gpu_failure } = self.choose(
            #[cfg(feature = "gpu")]
            (super::gpu::costs(&blurs), |gpu| {
                blurs.iter().map(|blur| super::gpu::blur(gpu, blur, &cancel)).collect()
            }),
            || blurs.iter().map(|blur| blur.on_cpu(&cancel)).collect::<Result<Vec<_>>>(),
        )?;
        for (wanted, mut map) in wanted.iter().zip(result) {
            remove_spots(&mut map, wanted.lobe, (texels.chart(), copy), turn);
            progress.maps[wanted.number] = Some(map);
        }
        if backend == Backend::Gpu {
            progress.backend = backend;
        }
        progress.gpu_failure = progress.gpu_failure.take().or(gpu_failure);
        Ok(())
    }
}

impl Bake {
    /// About the most bytes that baking `environment` takes, with the maps.
    pub fn memory_needed(&self, environment: &Environment) -> u64 {
        const TEXEL: u64 = size_of::<[f32; 3]>() as u64;
        let chart = environment.chart();
        let classes = classes_of(&self.levels, chart);
        let finest = classes.keys().last().map_or(0, |&times| times as u64);
        let copied = if finest > 0 || !chart.has_grid() {
            chart
        } else {
            chart.reduced(rows_for(&self.levels, chart))
        };
        // A cloud has up to 64 points to a tile, of two texels' size, and its grid twice as many.
        let tile = classes
            .values()
            .filter_map(|wanted| wants_of(wanted, DMat3::IDENTITY).tile)
            .fold(1.0, f64::min);
        let points = (6.0 * 64.0 * (2.0 / tile).powi(2)) as u64;
        let maps: u64 = self.levels.iter().map(|level| level.chart().texels()).sum();
        let texels = maps + copied.texels() + finest.pow(2) * chart.texels() + 6 * points;
        environment.memory_needed(MAX_DEGREE) + TEXEL * texels
    }
}

fn classes_of(levels: &[Level], source: Chart) -> Classes {
    let mut classes = Classes::new();
    for (number, level) in levels.iter().enumerate().filter(|(_, level)| level.roughness() > 0.0) {
        let lobe = Lobe::new(level.roughness());
        let times = (source.texel_angles().max_element() / lobe.widest_texel()).ceil() as usize;
        let class = if times == 1 && source.has_grid() { 0 } else { times };
        classes.entry(class).or_default().push(Wanted { number, chart: level.chart(), lobe });
    }
    classes
}

/// The copy is twice as fine as the largest sharp level. One that is little finer is kept whole,
/// since each averaging blurs.
fn rows_for(levels: &[Level], source: Chart) -> usize {
    let sharp = levels.iter().filter(|level| level.roughness() == 0.0).map(Level::chart);
    let rows =
        sharp.map(|chart| if chart.kind() == Kind::Cube { 4 } else { 2 } * chart.height()).max();
    let rows = rows.map_or(ROWS_FOR_POLES, |rows| rows.max(LEAST_ROWS));
    if source.reduced(rows * 3 / 2) == source { usize::MAX } else { rows }
}

fn wants_of(wanted: &[Wanted], turn: DMat3) -> Wants {
    let tiles = wanted.iter().flat_map(|wanted| wanted.lobe.shells()).map(|shell| shell.tile);
    let degree = if wanted.is_empty() { 2 } else { MAX_DEGREE };
    Wants { rows: 1, degree, tile: tiles.reduce(f64::min), turn }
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

/// The whole image, on a chart that has a grid, with texels so many times finer.
fn finer(copy: &Raster, times: usize, environment: &Environment) -> Result<Raster> {
    let angles = copy.chart().texel_angles();
    let finest = angles.max_element() / times as f64;
    if copy.chart().has_grid() {
        return copy
            .enlarged((angles / finest - 1e-6).ceil().to_array().map(|times| times as usize));
    }
    resample(
        copy,
        DMat3::IDENTITY,
        Chart::cube((2.0 / finest).ceil() as usize)?,
        &environment.cancel(),
    )
}

/// A cloud for each size of tile that repays one, the finest first.
fn clouds_for(wanted: &[Wanted], finest: Option<Cloud>) -> Result<Vec<(f64, Cloud)>> {
    let mut tiles: Vec<_> =
        wanted.iter().flat_map(|wanted| wanted.lobe.shells()).map(|shell| shell.tile).collect();
    tiles.sort_by(f64::total_cmp);
    let mut clouds = Vec::from_iter(tiles.first().copied().zip(finest));
    for tile in tiles {
        let coarser = clouds[clouds.len() - 1].1.coarser(tile)?;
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
