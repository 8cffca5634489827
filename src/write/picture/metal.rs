//! A row of metal balls, from chrome to matte.

use glam::{DVec3, Vec3};
use rayon::prelude::*;

use super::ball::normals_of_ball;
use super::canvas::{Picture, check_width};
use crate::bake::plan::{Bake, Baked, Level};
use crate::error::Result;
use crate::exec::cancel::Cancel;
use crate::sphere::raster::Raster;

/// Each ball's roughness, and a size of cube that holds all its detail.
const BALLS: [(f64, usize); 6] =
    [(0.0, 1024), (0.15, 256), (0.3, 96), (0.5, 48), (0.75, 32), (1.0, 32)];

/// White metal balls that reflect an environment, as an engine would draw them from baked maps.
///
/// They are seen from +Z with +X on the right.
///
/// ```
/// use shproj::picture::MetalBalls;
/// use shproj::{Backend, Chart, Projector, Sh};
///
/// let sky = Sh::ambient([0.5; 3], 0)?.reconstruct(Chart::panorama(256, 128)?);
/// let balls = MetalBalls::new(120)?;
/// let baked = Projector::new(Backend::Auto)?.bake(&sky.environment(), &balls.bake())?;
/// assert_eq!(balls.draw(&baked)?.width(), 120);
/// # Ok::<(), shproj::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MetalBalls {
    width: usize,
    levels: [Level; BALLS.len()],
    /// In stops. With none, the matte ball is nearly white where it is brightest.
    pub exposure: Option<f32>,
}

impl MetalBalls {
    /// For a picture from 4 to 8192 pixels wide.
    pub fn new(width: usize) -> Result<Self> {
        check_width(width)?;
        // A pixel in the middle of a ball spans a texel of a face half as wide as the ball.
        let finest = (width / BALLS.len() / 2).max(8);
        let mut levels = [Level::cube(1, 0.0)?; BALLS.len()];
        for (level, (roughness, size)) in levels.iter_mut().zip(BALLS) {
            *level = Level::cube(size.min(finest), roughness)?;
        }
        Ok(Self { width, levels, exposure: None })
    }

    /// The maps that they need. Turns and the like may be added.
    pub fn bake(&self) -> Bake {
        Bake { levels: self.levels.into(), ..Bake::default() }
    }

    /// Draws them from the result of that.
    pub fn draw(&self, baked: &Baked) -> Result<Picture> {
        let column = self.width / BALLS.len();
        let (diameter, margin, text) = (column * 9 / 10, column / 16, (column / 12).max(1));
        let matte = baked.maps.last().map_or(&[][..], Raster::texels);
        let peak = matte.as_flattened().iter().copied().fold(1e-30, f32::max);
        let gain = self.exposure.map_or(0.8 / peak, f32::exp2);
        let mut picture =
            Picture::blank(self.width, diameter + text + 3 * margin, Vec3::splat(0.012 / gain))?;
        picture.gain = Some(gain);

        let normals = normals_of_ball(diameter);
        for (i, (map, (roughness, _))) in baked.maps.iter().zip(BALLS).enumerate() {
            let middle = self.width % BALLS.len() / 2 + i * column + column / 2;
            // A wide lobe leans from the mirror's direction to the normal, as in Filament's shaders.
            let seen = |normal: DVec3| DVec3::NEG_Z.reflect(normal).lerp(normal, roughness.powi(4));
            let colours: Vec<_> =
                normals.par_iter().map(|normal| map.at(seen(normal.normalize()))).collect();
            picture.paint_ball(
                [middle - diameter / 2, margin],
                diameter,
                &Cancel::new(),
                &colours,
            )?;
            let below = [middle, diameter + 2 * margin];
            picture.write(
                &format!("roughness {roughness}"),
                below,
                text,
                Vec3::splat(0.8 / gain),
            )?;
        }
        Ok(picture)
    }
}
