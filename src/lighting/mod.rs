//! What lighting needs beyond the projection: the sun, shaping, and a measure of the result.

pub(crate) mod analysis;
mod irradiance;
mod masked;
pub(crate) mod saved;
pub(crate) mod shaping;
pub(crate) mod sun;
pub(crate) mod truth;
