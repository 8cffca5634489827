//! Baked maps as the files that engines load.

mod babylon;
mod dds;
mod gltf;
mod ktx;
mod openexr;
mod rgbd;
mod seal;
pub(crate) mod set;
pub(crate) mod target;
mod texels;
