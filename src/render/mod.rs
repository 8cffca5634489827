//! The pictures of `shproj render`.

mod canvas;
mod cube;
mod file;
mod sheet;

pub use canvas::Canvas;
pub use cube::Cube;
pub use file::{Curve, Format};
pub use sheet::{Column, sheet};

use shproj::glam::DVec3;
use shproj::{Quantity, Saved, Sh, Sun};

/// What a white Lambert surface shows: coefficients, and the sun that was split from them.
pub struct Lighting {
    diffuse: Sh,
    sun: Option<Sun>,
}

impl Lighting {
    pub fn new(saved: &Saved) -> shproj::Result<Self> {
        Ok(Self { diffuse: saved.sh.to(Quantity::Diffuse)?, sun: saved.sun.flatten() })
    }

    pub fn at(&self, normal: DVec3) -> DVec3 {
        self.diffuse.at(normal) + self.sun.map_or(DVec3::ZERO, |sun| sun.irradiance_at(normal) / std::f64::consts::PI)
    }
}
