//! What is wrong with a caller's texture or buffer.

use std::ops::Range;

/// What is wrong with a texture or buffer given to a
/// [`TextureProjector`](crate::gpu::TextureProjector).
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Misuse {
    /// The texture is not read as floats.
    #[error(
        "{0:?} is not a colour format that shaders read as floats; use one such as Rgba16Float"
    )]
    Format(wgpu::TextureFormat),
    /// The texture cannot be bound.
    #[error("the texture needs the usage TEXTURE_BINDING")]
    TextureUsage,
    /// The texture is 1D, 3D or multisampled.
    #[error("the texture must be 2D with one sample; resolve or copy it into such a texture")]
    Dimension,
    /// The texture lacks this mip level.
    #[error("the texture has no mip level {0}")]
    MipLevel(u32),
    /// The mip level's width and height fit no chart.
    #[error("{0}x{1} is neither a square cube face nor a 2:1 panorama")]
    Size(u32, u32),
    /// The layers are out of range, or not whole probes.
    #[error(
        "layers {0:?} must lie in the texture and hold whole probes; those of cubes start and end \
         at multiples of 6"
    )]
    Layers(Range<u32>),
    /// The buffer cannot be written by a shader.
    #[error("the buffer needs the usage STORAGE")]
    StorageUsage,
    /// The buffer cannot be read back.
    #[error("the buffer needs the usage COPY_SRC to be read back")]
    CopyUsage,
    /// The offset into the buffer is not aligned.
    #[error("the buffer offset {0} is not a multiple of 16")]
    Offset(u64),
    /// The buffer is smaller than this many bytes.
    #[error("the buffer is too small; it needs {0} bytes")]
    BufferSize(u64),
    /// An [`Output`](crate::gpu::Output) would be empty.
    #[error("there must be at least one probe")]
    NoProbes,
    /// The probes have this degree, which is too high to dering on a GPU.
    #[error("a GPU derings up to degree 8, not {0}; project to a lower one")]
    DeringDegree(usize),
    /// The two sides of a blend do not go together.
    #[error("a blend needs two separate buffers, with as many probes of the same degree in each")]
    Blend,
    /// The texture cannot be a volume.
    #[error("a volume must be a 3D texture of Rgba16Float, with the usage STORAGE_BINDING")]
    VolumeTexture,
    /// The texture is not the size of a volume of these probes.
    #[error(
        "a texture of {size:?} is not that volume of {probes} probes; see `Volume::descriptor`"
    )]
    VolumeSize {
        /// Its width, height and depth.
        size: [u32; 3],
        /// How many there are to store.
        probes: u32,
    },
}
