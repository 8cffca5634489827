//! What each level of a bake is made from, and the memory that this takes.
//!
//! A level is a sum over the image's own texels, unless those are too coarse for its lobe or have
//! no grid. It is then a sum over a finer copy, which levels of like roughness share.

use std::collections::BTreeMap;

use super::lobe::Lobe;
use super::plan::{Bake, Level};
use crate::environment::Environment;
use crate::error::Result;
use crate::error::limits::MAX_DEGREE;
use crate::sphere::chart::{Chart, Kind};

/// The fewest rows of the copy, so that a sun stays where it is.
const LEAST_ROWS: usize = 512;

/// A blurred level, by its place among all.
#[derive(Clone, Copy)]
pub(super) struct Wanted {
    pub number: usize,
    pub chart: Chart,
    pub lobe: Lobe,
}

pub(super) struct Schedule {
    /// The levels that are sums over the image's own texels.
    pub own: Vec<Wanted>,
    /// The others, by how many times finer their texels are.
    pub finer: BTreeMap<usize, Vec<Wanted>>,
    /// Those of the copy that is kept of the image: see [`Environment::thumbnail`].
    pub rows: usize,
}

impl Schedule {
    pub fn new(levels: &[Level], source: Chart) -> Self {
        let (mut own, mut finer) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
        for (number, level) in
            levels.iter().enumerate().filter(|(_, level)| level.roughness() > 0.0)
        {
            let lobe = Lobe::new(level.roughness());
            let times = (source.texel_angles().max_element() / lobe.widest_texel()).ceil() as usize;
            let class = if times == 1 && source.has_grid() {
                &mut own
            } else {
                finer.entry(times).or_default()
            };
            class.push(Wanted { number, chart: level.chart(), lobe });
        }
        // The copy is twice as fine as the largest sharp level. One that is little finer is kept
        // whole, since each averaging blurs.
        let sharp = levels.iter().filter(|level| level.roughness() == 0.0).map(Level::chart);
        let rows =
            sharp.map(|chart| if chart.kind() == Kind::Cube { 4 } else { 2 } * chart.height());
        let rows = rows.fold(LEAST_ROWS, usize::max);
        let is_whole =
            !finer.is_empty() || !source.has_grid() || source.reduced(rows * 3 / 2) == source;
        Self { own, finer, rows: if is_whole { usize::MAX } else { rows } }
    }
}

/// The tiles that their shells need, in radians, the finest first.
pub(super) fn tiles_of(wanted: &[Wanted]) -> Vec<f64> {
    let shells = wanted.iter().flat_map(|wanted| wanted.lobe.shells());
    let mut tiles: Vec<_> = shells.map(|shell| shell.tile).collect();
    tiles.sort_by(f64::total_cmp);
    tiles
}

/// A chart that has a grid, with texels so many times finer than the largest of `source`.
pub(super) fn finer_chart(source: Chart, times: usize) -> Result<Chart> {
    let angles = source.texel_angles();
    let finest = angles.max_element() / times as f64;
    let [across, down] = (angles / finest - 1e-6).ceil().to_array().map(|times| times as usize);
    match source.kind() {
        Kind::Panorama => Chart::panorama(source.width() * across, source.height() * down),
        _ if source.has_grid() => Chart::cube(source.width() * across),
        // With texels even slightly finer, each old one would be cut in four.
        _ => Chart::cube((2.0 / finest) as usize),
    }
}

impl Bake {
    /// About the most bytes that baking `environment` takes, with the maps.
    pub fn memory_needed(&self, environment: &Environment) -> u64 {
        let source = environment.chart();
        let Schedule { own, finer, rows } = Schedule::new(&self.levels, source);
        let finest = finer.keys().last().and_then(|&times| finer_chart(source, times).ok());
        let rasters =
            self.levels.iter().map(Level::chart).chain(finest).chain([source.reduced(rows)]);
        let texels: u64 = rasters.map(|chart| chart.texels()).sum();
        // A cloud and its grid have up to 64 points to a tile, and each takes as much as six texels.
        let tile =
            finer.values().chain([&own]).flat_map(|wanted| tiles_of(wanted)).fold(1.0, f64::min);
        let points =
            ((6.0 * 64.0 * (2.0 / tile).powi(2)) as u64).min(finest.unwrap_or(source).texels());
        environment.memory_needed(MAX_DEGREE) + size_of::<[f32; 3]>() as u64 * (texels + 6 * points)
    }
}
