//! Where a function is darkest, and where its light comes from.

use glam::DVec3;

use super::Sh;
use crate::Chart;

/// The weights of red, green and blue in luminance (Rec. 709).
pub(crate) const LUMINANCE: DVec3 = DVec3::new(0.2126, 0.7152, 0.0722);
/// The dips that are followed to their bottom, in each channel.
const DIPS: usize = 4;

impl Sh {
    /// The unit direction towards most of the light, from the luminance's linear band. Several lights
    /// blend into one direction, and light that is even all round has none.
    ///
    /// ```
    /// let sh = shproj::Sh::directional([0.0, 3.0, 4.0], [1.0; 3], 2)?;
    /// assert!(sh.dominant_direction().unwrap().abs_diff_eq([0.0, 0.6, 0.8].into(), 1e-12));
    /// # Ok::<(), shproj::Error>(())
    /// ```
    pub fn dominant_direction(&self) -> Option<DVec3> {
        let luminance = |i| self.get(i).dot(LUMINANCE);
        let linear = DVec3::new(-luminance(3), -luminance(1), luminance(2));
        // Below this, the vector is the rounding of an f32 projection.
        (linear.length() > 1e-5 * luminance(0).abs()).then(|| linear.normalize() + 0.0)
    }

    /// The least value of any channel in any direction.
    ///
    /// A grid of six or more points to the shortest wave finds the dips, and a search then follows
    /// the deepest to their bottom.
    pub fn minimum(&self) -> f64 {
        let rows = (3 * self.degree()).max(32);
        let chart = Chart::panorama(2 * rows, rows).expect("a small chart");
        let raster = self.reconstruct(chart);
        let in_channel = |channel: usize| {
            let value =
                |x: usize, y: usize| f64::from(raster.texels[y.min(rows - 1) * 2 * rows + x % (2 * rows)][channel]);
            // A parabola through each axis's three values predicts the bottom of a dip.
            let dip = |[_, x, y]: [usize; 3]| {
                let middle = value(x, y);
                let sides =
                    [(value(x + 2 * rows - 1, y), value(x + 1, y)), (value(x, y.saturating_sub(1)), value(x, y + 1))];
                let fall = |(a, b): (f64, f64)| (a - b).powi(2) / (8.0 * (a + b - 2.0 * middle)).max(f64::MIN_POSITIVE);
                sides.iter().all(|&(a, b)| a.min(b) >= middle).then(|| (middle - fall(sides[0]) - fall(sides[1]), x, y))
            };
            let mut dips: Vec<_> = chart.places().filter_map(dip).collect();
            dips.sort_by(|a, b| a.0.total_cmp(&b.0));
            let starts = dips.into_iter().take(DIPS).map(|(_, x, y)| chart.direction(0, x, y));
            starts.map(|start| self.descend(channel, start, chart.column_measure() / 2.0)).fold(f64::INFINITY, f64::min)
        };
        (0..3).map(in_channel).fold(f64::INFINITY, f64::min)
    }

    /// A compass search, whose step halves whenever no neighbour is lower.
    fn descend(&self, channel: usize, mut direction: DVec3, mut step: f64) -> f64 {
        let mut least = self.at(direction)[channel];
        for _ in 0..24 {
            let (a, b) = direction.any_orthonormal_pair();
            let neighbours = [a, -a, b, -b].map(|side| (direction + side * step).normalize());
            match neighbours.into_iter().map(|d| (self.at(d)[channel], d)).find(|(value, _)| *value < least) {
                Some(lower) => (least, direction) = lower,
                None => step /= 2.0,
            }
        }
        least
    }
}
