//! A grid of probes in a 3D texture.

use glam::UVec3;
use wgpu::{TextureDimension, TextureFormat, TextureUsages};

use crate::error::Result;
use crate::error::misuse::Misuse;

pub(super) const FORMAT: TextureFormat = TextureFormat::Rgba16Float;

/// How a 3D texture holds a grid of X x Y x Z probes, as several whole grids side by side.
///
/// ```
/// use shproj::gpu::Volume;
///
/// let size = Volume::AmbientCube.descriptor([8, 4, 8]).size;
/// assert_eq!([size.width, size.height, size.depth_or_array_layers], [8, 8, 24]);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Volume {
    /// (X, Y, 3Z): the radiance's coefficients 0 to 3, with a grid for each of red, green and blue.
    L1,
    /// (X, Y, 7Z): those, then the same for 4 to 7, and then the colour of coefficient 8.
    L2,
    /// (X, 2Y, 3Z), as Bevy's `IrradianceVolume` reads it: an [`AmbientCube`](crate::AmbientCube),
    /// with the axes along z, and the negative sides in the second half along y.
    AmbientCube,
}

impl Volume {
    /// A texture for so many probes along each axis, to store them in and to sample.
    pub fn descriptor(self, probes: [u32; 3]) -> wgpu::TextureDescriptor<'static> {
        let [width, height, depth_or_array_layers] =
            UVec3::from(probes).saturating_mul(self.grids()).into();
        wgpu::TextureDescriptor {
            label: Some("shproj volume"),
            size: wgpu::Extent3d { width, height, depth_or_array_layers },
            mip_level_count: 1,
            sample_count: 1,
            dimension: TextureDimension::D3,
            format: FORMAT,
            usage: TextureUsages::STORAGE_BINDING | TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
            texture_binding_view_dimension: None,
        }
    }

    fn grids(self) -> UVec3 {
        match self {
            Self::L1 => UVec3::new(1, 1, 3),
            Self::L2 => UVec3::new(1, 1, 7),
            Self::AmbientCube => UVec3::new(1, 2, 3),
        }
    }

    /// The probes along each axis of a texture, which must hold just so many in all.
    pub(super) fn grid_of(self, texture: &wgpu::Texture, probes: u32) -> Result<UVec3> {
        let is_storable = texture.dimension() == TextureDimension::D3
            && texture.format() == FORMAT
            && texture.usage().contains(TextureUsages::STORAGE_BINDING);
        Misuse::VolumeTexture.unless(is_storable)?;
        let size = UVec3::new(texture.width(), texture.height(), texture.depth_or_array_layers());
        let grid = size / self.grids();
        let fits =
            grid * self.grids() == size && grid.as_u64vec3().element_product() == u64::from(probes);
        Misuse::VolumeSize { size: size.into(), probes }.unless(fits)?;
        Ok(grid)
    }
}
