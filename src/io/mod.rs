//! Environments from files, and coefficients to and from JSON.

mod face_names;
mod formats;
mod group;
pub(crate) mod json;
mod open;
mod saved;
mod shaping;

pub use group::{Group, group_images};
pub use open::OpenOptions;
pub use saved::{Origin, Saved};

use crate::Fault;

impl Fault {
    fn unsupported(what: impl Into<String>, remedy: &'static str) -> Self {
        Self::Unsupported { what: what.into(), remedy }
    }

    fn damaged(cause: impl ToString) -> Self {
        Self::Damaged(cause.to_string())
    }
}
