//! Maps of an environment at several roughnesses, from which engines draw reflections.

mod blur;
mod cloud;
#[cfg(feature = "gpu")]
mod gpu;
pub(crate) mod levels;
mod lobe;
mod mend;
mod overlap;
mod patch;
mod pieces;
pub(crate) mod plan;
mod reference;
mod resample;
mod schedule;
mod survey;
