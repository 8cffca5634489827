//! From a request for a target's maps to their files.

use std::io::Read;
use std::ops::Range;

use super::seal;
use super::target::{Container, Ladder, MapTarget};
use super::texels::limit;
use crate::bake::plan::{Bake, Baked, Level, MAX_SIZE};
use crate::environment::Environment;
use crate::environment::remarks::Remarks;
use crate::error::invalid::Invalid;
use crate::error::room::check_room;
use crate::error::{Error, Result};
use crate::lighting::saved::Saved;
use crate::lighting::shaping::Shaping;
use crate::project::projector::{Backend, Projector};
use crate::sh::frame::{Axes, Turn};
use crate::sphere::chart::{Chart, Kind};
use crate::write::export::{NATIVE, axes_for};

const SIZE: usize = 256;
const DIFFUSE_SIZE: usize = 32;

/// The maps that a target needs, as `shproj bake` makes them.
///
/// ```
/// use shproj::{Backend, Chart, MapSet, MapTarget, Projector, Sh};
///
/// let sky = Sh::ambient([0.5; 3], 0)?.reconstruct(Chart::panorama(256, 128)?);
/// let set = MapSet { target: MapTarget::Bevy, size: Some(32), ..MapSet::default() };
/// let maps = set.bake(&Projector::new(Backend::Auto)?, &sky.environment())?;
/// let suffixes: Vec<_> = maps.files.iter().map(|file| file.suffix).collect();
/// assert_eq!(suffixes, ["_specular.ktx2", "_diffuse.ktx2"]);
/// # Ok::<(), shproj::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MapSet {
    /// Sets the files, their axes and each level's roughness.
    pub target: MapTarget,
    /// The width of the sharpest level's faces, or of the panorama. By default that is 256, or as
    /// fine as the image.
    pub size: Option<usize>,
    /// How many levels there are, each half as wide as the last. By default, as the target likes.
    pub levels: Option<usize>,
    /// Adds the image itself, with faces of this width. Filament always has one.
    pub skybox: Option<usize>,
    /// Takes the sun out of every map, and gives it as a light.
    pub split_sun: bool,
    /// Moves the light by each in turn.
    pub turns: Vec<Turn>,
    /// Then changes the frame. An engine sets its own.
    pub axes: Option<Axes>,
}

/// The files of a [`MapSet`], and how they were made.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MapFiles {
    /// In the order of [`MapSet::suffixes`].
    pub files: Vec<MapFile>,
    /// The same light to degree 2, with its sun, in the axes of the target's world.
    pub saved: Saved,
    /// The backend that blurred them; never `Auto`.
    pub backend: Backend,
    /// See [`Report::gpu_failure`](crate::Report::gpu_failure).
    pub gpu_failure: Option<String>,
    /// What was done to the texels.
    pub remarks: Remarks,
}

/// One file of maps.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct MapFile {
    /// What follows the environment's name, such as `_specular.ktx2`.
    pub suffix: &'static str,
    /// The file.
    pub data: Vec<u8>,
    /// The greatest value that its format holds. A brighter texel is dimmed, and keeps its hue.
    pub brightest: f32,
    /// The share of its light that a level lost by that, at worst.
    pub lost: f64,
}

impl MapFile {
    /// A sentence on the light that was [`lost`](Self::lost), unless that is too little to matter.
    pub fn loss(&self) -> Option<String> {
        let (brightest, percent) = (self.brightest, 100.0 * self.lost);
        (percent >= 0.05).then(|| {
            format!("texels above {brightest} were limited, which lost up to {percent:.1}% of a level's light")
        })
    }

    /// Whether a file is one of these, unchanged. It reads little of any other.
    pub fn is_intact(file: impl Read) -> bool {
        seal::is_intact(file)
    }
}

/// A bake, and which of its levels go in each file.
struct Contents {
    bake: Bake,
    files: Vec<(Container, Range<usize>)>,
}

impl MapSet {
    /// What follows the environment's name in each of its files. It fails, before any work, if the
    /// target cannot have what is asked.
    pub fn suffixes(&self) -> Result<Vec<&'static str>> {
        Ok(self.contents(Chart::cube(1)?)?.files.iter().map(|(file, _)| file.suffix).collect())
    }

    /// Bakes the maps, and encodes them.
    pub fn bake(&self, projector: &Projector, environment: &Environment) -> Result<MapFiles> {
        let Contents { bake, files: containers } = self.contents(environment.chart())?;
        check_room(self.memory_needed(environment)?)?;
        let Baked { mut maps, saved, backend, gpu_failure, remarks } =
            projector.bake(environment, &bake)?;
        let in_axes = |axes| Shaping { axes, ..Shaping::default() }.apply(saved.clone());
        let of_maps = in_axes(bake.axes)?;
        // A skybox may be the first level too, which is then limited already.
        let (mut files, mut losses) = (Vec::new(), vec![0.0_f64; maps.len()]);
        for (Container { suffix, brightest, encode }, levels) in containers {
            environment.check_cancel()?;
            for level in levels.clone() {
                losses[level] += limit(&mut maps[level], brightest);
            }
            let lost = losses[levels.clone()].iter().copied().fold(0.0, f64::max);
            let data = seal::sealed(encode(&maps[levels], &of_maps)?);
            files.push(MapFile { suffix, data, brightest, lost });
        }
        let [_, world] = self.frames(environment.chart().kind())?;
        Ok(MapFiles { files, saved: in_axes(world)?, backend, gpu_failure, remarks })
    }

    /// About the most bytes that baking `environment` takes, with the files.
    pub fn memory_needed(&self, environment: &Environment) -> Result<u64> {
        let Contents { bake, files } = self.contents(environment.chart())?;
        let levels = files.into_iter().flat_map(|(_, levels)| &bake.levels[levels]);
        let texels: u64 = levels.map(|level| level.chart().texels()).sum();
        Ok(bake.memory_needed(environment) + texels * size_of::<[f32; 3]>() as u64)
    }

    fn contents(&self, source: Chart) -> Result<Contents> {
        let scheme = self.target.scheme();
        let mut levels = match self.target {
            MapTarget::Panorama => vec![self.panorama(source)?],
            _ => self.ladder()?,
        };
        let mut files = vec![(scheme.main, 0..levels.len())];
        let mut add = |file: Container, level: Level| {
            let is_first = level == levels[0] && file.brightest == scheme.main.brightest;
            let number = if is_first { 0 } else { levels.len() };
            levels.extend((!is_first).then_some(level));
            files.push((file, number..number + 1));
        };
        if let Some(file) = scheme.diffuse {
            add(file, Level::cube(DIFFUSE_SIZE, 1.0)?);
        }
        let by_default = scheme.needs_skybox.then(|| self.size.unwrap_or(SIZE));
        if let Some(size) = self.skybox.or(by_default) {
            add(
                scheme.skybox.ok_or_else(|| self.refusal("has no skybox"))?,
                Level::cube(size, 0.0)?,
            );
        }
        let [axes, _] = self.frames(source.kind())?;
        let bake = Bake { levels, split_sun: self.split_sun, turns: self.turns.clone(), axes };
        Ok(Contents { bake, files })
    }

    fn ladder(&self) -> Result<Vec<Level>> {
        let (scheme, size) = (self.target.scheme(), self.size.unwrap_or(SIZE));
        Level::cube(size, 0.0)?;
        let most = size.ilog2() as usize + 1;
        let usual = most.saturating_sub(scheme.smallest.ilog2() as usize);
        // A size too small for the usual chain gets a whole one, as from cmgen.
        let count = self.levels.unwrap_or(if usual > 1 { usual } else { most });
        if scheme.needs_power_of_two && !size.is_power_of_two() {
            return Err(self.refusal(format!("needs a size that is a power of two, not {size}")));
        }
        if scheme.ladder == Ladder::Babylon && count != most {
            return Err(self.refusal(format!("needs all {most} levels of a size of {size}")));
        }
        // An engine that lights by its last level would take a sharp one for diffuse light.
        let is_engine = scheme.axes.is_some();
        let least = if is_engine { 2 } else { 1 };
        if most < least {
            return Err(self.refusal("needs a size of at least 2"));
        }
        if !(least..=most).contains(&count) {
            let needs =
                format!("takes from {least} to {most} levels at a size of {size}, not {count}");
            return Err(self.refusal(needs));
        }
        let level = |level| Level::cube(size >> level, scheme.ladder.roughness(level, count, size));
        (0..count).map(level).collect()
    }

    fn panorama(&self, source: Chart) -> Result<Level> {
        if self.levels.is_some_and(|count| count != 1) {
            return Err(self.refusal("has only one level"));
        }
        let as_fine = match source.kind() {
            Kind::Panorama => source.width().next_multiple_of(2).max(2 * source.height()),
            Kind::Cube => 4 * source.width(),
            _ => 2 * source.width(),
        };
        let width = self.size.unwrap_or(as_fine.min(4 * MAX_SIZE));
        if !width.is_multiple_of(2) || !(2..=4 * MAX_SIZE).contains(&width) {
            let most = 4 * MAX_SIZE;
            return Err(self.refusal(format!("needs an even width from 2 to {most}, not {width}")));
        }
        Level::panorama(width / 2)
    }

    /// The axes of the maps, and those of the world that they light.
    fn frames(&self, source: Kind) -> Result<[Option<Axes>; 2]> {
        let Some([maps, world]) = self.target.scheme().axes else { return Ok([self.axes; 2]) };
        if self.axes.is_some() {
            return Err(self.refusal("sets its own axes, and takes no others"));
        }
        let native = axes_for(NATIVE, source)?;
        let changed = |axes| Some(axes).filter(|&axes| axes != native);
        Ok([changed(axes_for(maps, source)?), changed(axes_for(world, source)?)])
    }

    fn refusal(&self, needs: impl Into<String>) -> Error {
        Invalid::Maps { target: self.target.into(), needs: needs.into() }.into()
    }
}
