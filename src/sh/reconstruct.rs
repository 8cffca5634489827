//! Coefficients back to texels.

use glam::{DVec2, DVec3};
use rayon::prelude::*;

use super::Sh;
use crate::basis::parity;
use crate::chart::{ROWS_TO_NATIVE, azimuth, centre, depression};
use crate::grid::{Fold, Grid, OCTANTS};
use crate::{Chart, Kind, Raster, index};

impl Sh {
    /// The function's value at the centre of every texel of `chart`. Ringing may leave some negative.
    pub fn reconstruct(&self, chart: Chart) -> Raster {
        let mut texels = vec![[0.0; 3]; chart.texels() as usize];
        match chart.kind() {
            Kind::Cube => self.fill_cube(chart, &mut texels),
            Kind::Panorama => self.fill_panorama(chart, &mut texels),
        }
        Raster { chart, texels }
    }

    /// One evaluation of the basis, split by parity, gives eight mirrored texels.
    fn fill_cube(&self, chart: Chart, texels: &mut [[f32; 3]]) {
        let fold = Fold::new(&Grid::of_texels(chart));
        let orders = |l: usize| (-(l as isize)..=l as isize).map(move |m| parity(l, m));
        let parities: Vec<_> = (0..=self.degree()).flat_map(orders).collect();
        let octants = |direction: DVec3| -> [[f32; 3]; OCTANTS] {
            let mut sums = [DVec3::ZERO; OCTANTS];
            self.basis()
                .for_each(direction.normalize(), |i, y| sums[parities[i] % OCTANTS] += self.coefficients[i] * y);
            let signed = |octant: usize, parity: usize| {
                sums[parity] * (1.0 - 2.0 * f64::from((octant & parity).count_ones() % 2))
            };
            std::array::from_fn(|octant| {
                (0..OCTANTS).map(|parity| signed(octant, parity)).sum::<DVec3>().as_vec3().into()
            })
        };
        let folded: Vec<_> = (0..fold.rows.len() * fold.columns.len())
            .map(|k| [k % fold.columns.len(), k / fold.columns.len()])
            .collect();
        for (patch, part) in fold.patches.iter().flat_map(|patch| folded.chunks(1 << 14).map(move |part| (patch, part)))
        {
            let direction = |&[i, j]: &[usize; 2]| {
                patch.axes * DVec3::new(fold.columns[i].position[0], fold.rows[j].position[0], 1.0)
            };
            let values: Vec<_> = part.par_iter().map(direction).map(octants).collect();
            for (&at, values) in part.iter().zip(values) {
                for (mirror, value) in patch.mirrors.iter().zip(values) {
                    let [x, y] = mirror.at(at);
                    texels[(mirror.face * chart.height() + y) * chart.width() + x] = value;
                }
            }
        }
    }

    /// In the frame whose pole is +Y, a row is a Fourier series. Its left half mirrors its right.
    fn fill_panorama(&self, chart: Chart, texels: &mut [[f32; 3]]) {
        let sh = self.transformed(ROWS_TO_NATIVE.transpose()).expect("the frames differ by a rotation");
        let width = chart.width();
        let wave =
            |m: usize| (width / 2..width).map(|x| DVec2::from_angle(m as f64 * azimuth(centre(x, width)))).collect();
        let waves: Vec<Vec<DVec2>> = (0..=sh.degree()).map(wave).collect();
        texels.par_chunks_mut(width).enumerate().for_each(|(y, row)| {
            let (down, radius) = depression(centre(y, chart.height())).sin_cos();
            // The cosine and sine sums of each channel, at each column.
            let mut sums = vec![[DVec2::ZERO; 3]; waves[0].len()];
            for (m, wave) in waves.iter().enumerate() {
                let (mut cosine, mut sine) = (DVec3::ZERO, DVec3::ZERO);
                sh.basis().for_each_in_order(m, -down, |l, q| {
                    cosine += sh.coefficients[index(l, m as isize)] * q;
                    sine += sh.coefficients[index(l, -(m as isize))] * q;
                });
                let terms = [0, 1, 2].map(|channel| DVec2::new(cosine[channel], sine[channel]) * radius.powi(m as i32));
                for (sums, wave) in sums.iter_mut().zip(wave) {
                    sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term * wave);
                }
            }
            for (x, sums) in (width / 2..).zip(sums) {
                row[x] = sums.map(|sum| (sum.x + sum.y) as f32);
                row[width - 1 - x] = sums.map(|sum| (sum.x - sum.y) as f32);
            }
        });
    }
}
