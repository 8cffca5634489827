//! The options that change coefficients.

use shproj::{Axes, Error, Invalid, Quantity, Shaping, Target, Turn, Window};

use super::failure::{Failure, Result};
use super::options::choice;

/// Those that apply to maps too.
#[derive(clap::Args, Default, PartialEq)]
#[command(next_help_heading = "Shaping, applied in this order")]
pub struct MovingOptions {
    /// Give the dominant compact source as a directional light, and take it out of the sky.
    #[arg(long)]
    pub split_sun: bool,
    /// Move light from d to R d, by the right-hand rule: y:90 or 1,2,3:50. May repeat.
    #[arg(long, value_name = "AXIS:DEGREES", allow_hyphen_values = true)]
    pub rotate: Vec<Turn>,
    /// Change frame, so that the new direction (x,y,z) sees the old (A,B,C): -x,z,y puts +Z up.
    #[arg(long, value_name = "A,B,C", allow_hyphen_values = true)]
    pub axes: Option<Axes>,
}

#[derive(clap::Args, Default, PartialEq)]
#[command(next_help_heading = "Shaping, applied in this order")]
pub struct ShapingOptions {
    #[command(flatten)]
    pub moving: MovingOptions,
    /// Fade the high bands: hann:WIDTH, lanczos:WIDTH or sinc4:WIDTH.
    #[arg(long, value_name = "NAME:WIDTH")]
    window: Option<Window>,
    /// Scale the bands above 0 just enough to leave irradiance nowhere negative.
    #[arg(long)]
    dering: bool,
    /// What the coefficients describe [default: radiance, or as saved].
    #[arg(long, value_parser = choice::<Quantity>(), help_heading = "Output")]
    pub quantity: Option<Quantity>,
}

impl ShapingOptions {
    pub fn shaping(&self) -> Shaping {
        Shaping {
            split_sun: self.moving.split_sun,
            degree: None,
            turns: self.moving.rotate.clone(),
            axes: self.moving.axes,
            window: self.window,
            dering: self.dering,
            quantity: self.quantity,
        }
    }

    pub fn changes_bands(&self) -> bool {
        self.window.is_some() || self.dering
    }

    /// Refuses, before any work, the options that `target` cannot honour.
    pub fn check_against(&self, target: Target, degree: Option<usize>) -> Result {
        let problem = match target.check(degree.unwrap_or(0), &self.shaping()) {
            Err(Error::Argument(Invalid::TargetDegree { most, .. })) => {
                format!("holds degree {most} at most; lower `--degree`")
            }
            Err(Error::Argument(Invalid::TargetAxes { .. })) => {
                "sets its own axes; leave out `--axes`".into()
            }
            Err(Error::Argument(Invalid::TargetQuantity { quantity, .. })) => {
                format!("always holds {quantity}; leave out `--quantity`")
            }
            other => return Ok(other?),
        };
        Err(Failure::Usage(format!("`--to {target}` {problem}")))
    }
}
