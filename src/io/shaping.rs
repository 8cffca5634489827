//! Changes to saved coefficients, which carry the sun along and leave a record.

use glam::{DMat3, DVec3};
use serde::{Deserialize, Serialize};

use crate::{Axes, Result, Saved, Turn, Window};

/// One entry of a saved file's `shaping`, in the command line's notation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Step {
    Rotate(String),
    Axes(String),
    Window(String),
    /// The window that was needed, if any.
    Dering(Option<String>),
}

impl Saved {
    /// Moves all light, the sun's too, from d to `turn.matrix() * d`.
    pub fn rotated(self, turn: Turn) -> Result<Self> {
        self.moved(turn.matrix(), Step::Rotate(turn.to_string()))
    }

    /// The same light in another frame.
    pub fn in_axes(self, axes: Axes) -> Result<Self> {
        self.moved(axes.matrix(), Step::Axes(axes.to_string()))
    }

    /// See [`Sh::windowed`](crate::Sh::windowed).
    #[must_use]
    pub fn windowed(mut self, window: Window) -> Self {
        self.sh = self.sh.windowed(window);
        self.shaping.push(Step::Window(window.to_string()));
        self
    }

    /// See [`Sh::deringed`](crate::Sh::deringed).
    pub fn deringed(mut self) -> Result<Self> {
        let window;
        (self.sh, window) = self.sh.deringed()?;
        self.shaping.push(Step::Dering(window.map(|window| window.to_string())));
        Ok(self)
    }

    /// See [`Sh::with_degree`](crate::Sh::with_degree). Dropping bands can bring ringing back, so
    /// coefficients that were deringed are deringed again.
    pub fn with_degree(mut self, degree: usize) -> Result<Self> {
        let may_ring = degree < self.sh.degree() && self.shaping.iter().any(|step| matches!(step, Step::Dering(_)));
        self.sh = self.sh.with_degree(degree)?;
        if may_ring { self.deringed() } else { Ok(self) }
    }

    /// Whether it has left the native frame.
    pub(crate) fn has_other_axes(&self) -> bool {
        self.shaping.iter().any(|step| matches!(step, Step::Axes(_)))
    }

    fn moved(mut self, matrix: DMat3, step: Step) -> Result<Self> {
        self.sh = self.sh.transformed(matrix)?;
        if let Some(Some(sun)) = &mut self.sun {
            sun.direction = (matrix * DVec3::from(sun.direction) + 0.0).into();
        }
        self.shaping.push(step);
        Ok(self)
    }
}
