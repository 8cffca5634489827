//! All that can be done to coefficients on their way out, in its one order.

use glam::DMat3;

use super::saved::{Change, Saved};
use crate::environment::Environment;
use crate::environment::remarks::Remarks;
use crate::error::Result;
use crate::error::invalid::Invalid;
use crate::project::projector::{Backend, Projector};
use crate::sh::frame::{Axes, Turn};
use crate::sh::quantity::Quantity;
use crate::sh::window::Window;

/// What to do to coefficients. The steps apply in the order of the fields, and by default there are
/// none.
///
/// ```
/// # #[cfg(feature = "read")] {
/// use shproj::{Backend, Environment, Projector, Shaping};
///
/// let sky = Environment::open("assets/sunrise.hdr")?;
/// let shaping = Shaping { split_sun: true, turns: vec!["y:90".parse()?], ..Shaping::default() };
/// let shaped = Projector::new(Backend::Auto)?.project_shaped(&sky, 2, &shaping)?;
/// assert!(shaped.saved.sun.unwrap().direction[2] < 0.0);
/// # }
/// # Ok::<(), shproj::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Shaping {
    /// Gives the dominant compact source as a directional light. Only an image can be split.
    pub split_sun: bool,
    /// Drops the bands above this one. What had been deringed is then deringed again.
    pub degree: Option<usize>,
    /// Moves the light by each in turn.
    pub turns: Vec<Turn>,
    /// Changes the frame.
    pub axes: Option<Axes>,
    /// Fades the high bands. What had been deringed is then deringed again.
    pub window: Option<Window>,
    /// Leaves the irradiance nowhere negative.
    pub dering: bool,
    /// Converts to this.
    pub quantity: Option<Quantity>,
}

/// Shaped coefficients, and how they were projected.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Shaped {
    /// The coefficients, with their source, their sun and the record of their shaping.
    pub saved: Saved,
    /// The backend that made them; never `Auto`.
    pub backend: Backend,
    /// See [`Report::gpu_failure`](crate::Report::gpu_failure).
    pub gpu_failure: Option<String>,
    /// What was done to the texels.
    pub remarks: Remarks,
}

impl Shaping {
    /// Shapes coefficients that were projected before. Fails if a split is asked for and they have
    /// had none.
    pub fn apply(&self, mut saved: Saved) -> Result<Saved> {
        if self.split_sun && !saved.is_split() {
            return Err(Invalid::SunNeedsImage.into());
        }
        if let Some(degree) = self.degree {
            saved = cut(saved, degree)?;
        }
        for &turn in &self.turns {
            saved = saved.rotated(turn)?;
        }
        if let Some(axes) = self.axes {
            saved = saved.in_axes(axes)?;
        }
        if let Some(window) = self.window {
            saved = saved.windowed(window);
        }
        if self.dering || self.window.is_some() && was_deringed(&saved) {
            saved = saved.deringed()?;
        }
        if let Some(quantity) = self.quantity {
            saved.sh = saved.sh.to(quantity)?;
        }
        Ok(saved)
    }

    /// Only the steps that change how well a degree lights a surface.
    pub(crate) fn in_place(&self, degree: usize) -> Self {
        Self { degree: Some(degree), window: self.window, dering: self.dering, ..Self::default() }
    }

    /// What the turns and the change of axes do to a direction.
    pub fn matrix(&self) -> DMat3 {
        let turned = self.turns.iter().fold(DMat3::IDENTITY, |so_far, turn| turn.matrix() * so_far);
        self.axes.map_or(turned, |axes| axes.matrix() * turned)
    }
}

fn was_deringed(saved: &Saved) -> bool {
    saved.changes.iter().any(|change| matches!(change, Change::Dering(_)))
}

fn cut(saved: Saved, wanted: usize) -> Result<Saved> {
    let held = saved.sh.degree();
    if wanted > held {
        return Err(Invalid::BandsMissing { held, wanted }.into());
    }
    let saved = saved.with_degree(wanted)?;
    if was_deringed(&saved) && wanted < held { saved.deringed() } else { Ok(saved) }
}

impl Projector {
    /// Projects to `degree` and shapes the result, as the command does. It is then ready to save or
    /// export.
    pub fn project_shaped(
        &self,
        environment: &Environment,
        degree: usize,
        shaping: &Shaping,
    ) -> Result<Shaped> {
        let chart = environment.chart();
        let (report, sun) = if shaping.split_sun {
            self.split_sun(environment, degree)?
        } else {
            (self.project_and_report(environment, degree)?, None)
        };
        let mut saved = Saved::new(report.sh, chart);
        if shaping.split_sun {
            saved = saved.with_sun(sun);
        }
        Ok(Shaped {
            saved: shaping.apply(saved)?,
            backend: report.backend,
            gpu_failure: report.gpu_failure,
            remarks: report.remarks,
        })
    }
}
