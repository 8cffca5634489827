//! A ball, seen from +Z with +X on the right.

use glam::{DVec2, DVec3, Vec3};

use super::canvas::Picture;
use crate::error::Result;
use crate::exec::cancel::Cancel;

impl Picture {
    /// `colours` has one for each pixel of its square.
    pub(super) fn paint_ball(
        &mut self,
        corner: [usize; 2],
        diameter: usize,
        cancel: &Cancel,
        colours: &[Vec3],
    ) -> Result<()> {
        let white = Vec3::splat(self.gain().recip());
        self.paint(corner, [diameter; 2], cancel, |x, y, under| {
            let coverage = (1.0 - on_disc(x, y, diameter).length()) * diameter as f64 / 2.0;
            if coverage <= 0.0 {
                return under;
            }
            let colour = colours[y * diameter + x];
            // A rim is blended below white, or a bright ball would have a jagged one.
            if coverage < 1.0 {
                under.lerp(colour.max(Vec3::ZERO).min(white), coverage as f32)
            } else {
                colour
            }
        })
    }
}

/// Where a pixel of a ball's square is, in radii from its middle. Up is +y.
fn on_disc(x: usize, y: usize, diameter: usize) -> DVec2 {
    let at = (DVec2::new(x as f64, y as f64) + 0.5) * 2.0 / diameter as f64 - 1.0;
    DVec2::new(at.x, -at.y)
}

/// A normal for each pixel of a ball's square, row after row. Those outside it are not used.
pub(super) fn normals_of_ball(diameter: usize) -> Vec<DVec3> {
    let normal = |pixel: usize| {
        let at = on_disc(pixel % diameter, pixel / diameter, diameter);
        at.extend((1.0 - at.length_squared()).max(0.0).sqrt())
    };
    (0..diameter * diameter).map(normal).collect()
}
