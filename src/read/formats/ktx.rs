//! KTX 1 and KTX 2: cubes, cube arrays and 2D textures, at mip level 0.

use std::io::{Read, Seek, SeekFrom};

use dds::Format::*;
use ktx::KtxInfo;
use ktx2::{ColorPrimaries, Format as Vk, SupercompressionScheme, TransferFunction};

use super::guard::guard;
use super::storage::Storage::{Coded, Etc2, Plain};
use super::storage::{Storage, TEXTURE_REMEDY};
use super::surfaces::{Supercompression, Surfaces};
use super::{Elements, colour};
use crate::environment::meaning::{Meaning, Primaries, Transfer};
use crate::environment::packing::Packing;
use crate::environment::texels::Encoding::*;
use crate::error::fault::Fault;
use crate::read::input::{Input, Reader};
use crate::sphere::colour::Chromaticities;

/// More key-value data than this is not searched.
const MAX_METADATA_BYTES: u64 = 1 << 20;

fn read<const N: usize>(file: &mut Reader) -> Result<[u8; N], Fault> {
    let mut bytes = [0; N];
    file.read_exact(&mut bytes)?;
    Ok(bytes)
}

pub(super) fn open_version_2<'a>(input: &Input<'a>) -> Result<Elements<'a>, Fault> {
    let mut file = input.open_at(0)?;
    let header = ktx2::Header::from_bytes(&read(&mut file)?).map_err(Fault::damaged)?;
    let level = ktx2::LevelIndex::from_bytes(&read(&mut file)?);
    let Some(format) = header.format else {
        return Err(Fault::unsupported("Basis Universal (ETC1S or UASTC)", TEXTURE_REMEDY));
    };
    let scheme = match header.supercompression_scheme {
        None => None,
        Some(SupercompressionScheme::Zstandard) => Some(Supercompression::Zstandard),
        Some(SupercompressionScheme::ZLIB) => Some(Supercompression::Zlib),
        Some(other) => {
            return Err(Fault::unsupported(format!("{other:?} supercompression"), TEXTURE_REMEDY));
        }
    };
    let stored = vulkan_format(format).ok_or_else(|| {
        Fault::unsupported(format!("the texel format {format:?}"), TEXTURE_REMEDY)
    })?;
    let descriptor =
        metadata(&mut file, header.index.dfd_byte_offset.into(), header.index.dfd_byte_length)?;
    let mut surfaces = Surfaces {
        compressed: scheme.map(|scheme| (scheme, level.byte_length)),
        meaning: meaning_of(&descriptor)?,
        ..Surfaces::new(input, [header.pixel_width, header.pixel_height], stored, level.byte_offset)
    };
    // The black texels of such a block decode as transparent.
    if matches!(format, Vk::BC1_RGB_UNORM_BLOCK | Vk::BC1_RGB_SRGB_BLOCK) {
        surfaces.meaning.packing = Some(Packing::None);
    }
    let metadata =
        metadata(&mut file, header.index.kvd_byte_offset.into(), header.index.kvd_byte_length)?;
    let surfaces =
        arranged(surfaces, [header.pixel_depth, header.face_count, header.layer_count], &metadata)?;
    let length = if scheme.is_some() { level.uncompressed_byte_length } else { level.byte_length };
    if surfaces.total_bytes() != length {
        return Err(Fault::damaged("its first level's length does not fit its size"));
    }
    surfaces.into_elements()
}

/// A data format descriptor is its length, and then the basic block after a header.
fn meaning_of(descriptor: &[u8]) -> Result<Meaning, Fault> {
    let block = descriptor.get(size_of::<u32>() + ktx2::dfd::BlockHeader::LENGTH..);
    let Some(Ok(block)) = guard(|| block.map(ktx2::dfd::Basic::parse))? else {
        return Ok(Meaning::default());
    };
    let curve = block.transfer_function.map(|curve| match curve {
        TransferFunction::Linear => Transfer::Linear,
        TransferFunction::SRGB => Transfer::Srgb,
        TransferFunction::ITU | TransferFunction::NTSC => colour::video_curve(),
        TransferFunction::BT1886 => Transfer::power(2.4),
        TransferFunction::DCIP3 => Transfer::power(2.6),
        TransferFunction::AdobeRGB => Transfer::power(563.0 / 256.0),
        TransferFunction::PQEOTF | TransferFunction::PQOETF => colour::without_white("PQ"),
        TransferFunction::HLGEOTF | TransferFunction::HLGOETF => colour::without_white("HLG"),
        other => colour::undecoded(format!("{other:?}")),
    });
    let primaries = match block.color_primaries {
        None | Some(ColorPrimaries::BT709) => Primaries::Rec709,
        Some(ColorPrimaries::BT601EBU) => Chromaticities::EBU.into(),
        Some(ColorPrimaries::BT601SMPTE) => Chromaticities::SMPTE_C.into(),
        Some(ColorPrimaries::BT2020) => Chromaticities::REC_2020.into(),
        Some(ColorPrimaries::CIEXYZ) => Chromaticities::XYZ.into(),
        Some(ColorPrimaries::ACES) => Chromaticities::AP0.into(),
        Some(ColorPrimaries::ACESCC) => Chromaticities::AP1.into(),
        Some(ColorPrimaries::DISPLAYP3) => Chromaticities::DISPLAY_P3.into(),
        Some(ColorPrimaries::AdobeRGB) => Chromaticities::ADOBE_RGB.into(),
        Some(other) => Primaries::Unusable(format!("the primaries {other:?}")),
    };
    Ok(Meaning { curve, primaries, packing: None })
}

pub(super) fn open_version_1<'a>(input: &Input<'a>) -> Result<Elements<'a>, Fault> {
    let mut file = input.open_at(0)?;
    let bytes = read::<64>(&mut file)?;
    let header = guard(|| ktx::header::KtxHeader::new(&bytes))?;
    let stored = opengl_format(header.gl_internal_format(), header.gl_type(), header.gl_format())
        .ok_or_else(|| {
        Fault::unsupported(
            format!("the OpenGL texel format {:#x}", header.gl_internal_format()),
            TEXTURE_REMEDY,
        )
    })?;
    let metadata = metadata(&mut file, 64, header.bytes_of_key_value_data())?;
    let start = file.seek(SeekFrom::Start(64 + u64::from(header.bytes_of_key_value_data())))? + 4;
    let length = read(&mut file)?;
    let length = u64::from(if header.big_endian() {
        u32::from_be_bytes(length)
    } else {
        u32::from_le_bytes(length)
    });
    let surfaces = Surfaces {
        big_endian: header.big_endian(),
        ..Surfaces::new(input, [header.pixel_width(), header.pixel_height()], stored, start)
    };
    let mut surfaces = arranged(
        surfaces,
        [header.pixel_depth(), header.faces(), header.array_elements()],
        &metadata,
    )?;
    surfaces.row_stride = surfaces.row_stride.next_multiple_of(4);
    // RGB_S3TC_DXT1, as above.
    if matches!(header.gl_internal_format(), 0x83f0 | 0x8c4c) {
        surfaces.meaning.packing = Some(Packing::None);
    }
    // cmgen compresses linear values, and alone leaves R11F_G11F_B10F as their type.
    if header.gl_type() == 0x8c3a {
        surfaces.meaning.curve = Some(Transfer::Linear);
    }
    // The length is one face's for a plain cube, and the whole level's otherwise. Writers mix those
    // up.
    if length != surfaces.image_bytes() && length != surfaces.total_bytes() {
        return Err(Fault::damaged("its first level's length does not fit its size"));
    }
    surfaces.into_elements()
}

fn metadata(file: &mut Reader, start: u64, length: u32) -> Result<Vec<u8>, Fault> {
    let mut bytes = Vec::new();
    file.seek(SeekFrom::Start(start))?;
    file.take(MAX_METADATA_BYTES.min(length.into())).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Applies what both versions say in the same way: the counts, the orientation and the swizzle.
fn arranged<'a>(
    mut surfaces: Surfaces<'a>,
    [depth, faces, layers]: [u32; 3],
    metadata: &[u8],
) -> Result<Surfaces<'a>, Fault> {
    let value = |key: &[u8]| {
        let start = memchr::memmem::find(metadata, key)? + key.len();
        metadata[start..].split(|&byte| byte == 0).next()
    };
    let orientation = value(b"KTXorientation\0").unwrap_or_default();
    if depth > 1 {
        return Err(Fault::unsupported("a volume texture", "export a cube or a panorama"));
    }
    if faces != 1 && faces != 6 {
        return Err(Fault::damaged(format!("it has {faces} faces")));
    }
    let is_grey =
        matches!(surfaces.stored, Plain(Half | Float | Srgb8 | Srgb16, 1) | Coded(BC4_UNORM));
    let is_swizzled = value(b"KTXswizzle\0")
        .is_some_and(|swizzle| !swizzle.starts_with(if is_grey { b"r" } else { b"rgb" }));
    if is_swizzled || orientation.contains(&b'l') {
        return Err(Fault::unsupported(
            "a texture that is swizzled or stored right to left",
            TEXTURE_REMEDY,
        ));
    }
    if value(b"KTXswizzle\0").is_some_and(|swizzle| swizzle.ends_with(b"1")) {
        surfaces.meaning.packing = Some(Packing::None);
    }
    Ok(Surfaces {
        is_cube: faces == 6,
        elements: layers.max(1).into(),
        bottom_up: orientation.contains(&b'u'),
        ..surfaces
    })
}

fn vulkan_format(format: Vk) -> Option<Storage> {
    let first_astc = Vk::ASTC_4x4_UNORM_BLOCK.value();
    Some(match format {
        Vk::R16_SFLOAT => Plain(Half, 1),
        Vk::R16G16B16_SFLOAT => Plain(Half, 3),
        Vk::R16G16B16A16_SFLOAT => Plain(Half, 4),
        Vk::R32_SFLOAT => Plain(Float, 1),
        Vk::R32G32B32_SFLOAT => Plain(Float, 3),
        Vk::R32G32B32A32_SFLOAT => Plain(Float, 4),
        Vk::B10G11R11_UFLOAT_PACK32 => Plain(Rg11b10, 1),
        Vk::E5B9G9R9_UFLOAT_PACK32 => Plain(Rgb9e5, 1),
        Vk::R8_UNORM | Vk::R8_SRGB => Plain(Srgb8, 1),
        Vk::R8G8B8_UNORM | Vk::R8G8B8_SRGB => Plain(Srgb8, 3),
        Vk::R8G8B8A8_UNORM | Vk::R8G8B8A8_SRGB => Plain(Srgb8, 4),
        Vk::R16_UNORM => Plain(Srgb16, 1),
        Vk::R16G16B16_UNORM => Plain(Srgb16, 3),
        Vk::R16G16B16A16_UNORM => Plain(Srgb16, 4),
        Vk::B8G8R8_UNORM | Vk::B8G8R8_SRGB => Coded(B8G8R8_UNORM),
        Vk::B8G8R8A8_UNORM | Vk::B8G8R8A8_SRGB => Coded(B8G8R8A8_UNORM),
        Vk::BC1_RGB_UNORM_BLOCK
        | Vk::BC1_RGB_SRGB_BLOCK
        | Vk::BC1_RGBA_UNORM_BLOCK
        | Vk::BC1_RGBA_SRGB_BLOCK => Coded(BC1_UNORM),
        Vk::BC2_UNORM_BLOCK | Vk::BC2_SRGB_BLOCK => Coded(BC2_UNORM),
        Vk::BC3_UNORM_BLOCK | Vk::BC3_SRGB_BLOCK => Coded(BC3_UNORM),
        Vk::BC4_UNORM_BLOCK => Coded(BC4_UNORM),
        Vk::BC6H_UFLOAT_BLOCK => Coded(BC6H_UF16),
        Vk::BC6H_SFLOAT_BLOCK => Coded(BC6H_SF16),
        Vk::BC7_UNORM_BLOCK | Vk::BC7_SRGB_BLOCK => Coded(BC7_UNORM),
        Vk::ETC2_R8G8B8_UNORM_BLOCK | Vk::ETC2_R8G8B8_SRGB_BLOCK => Etc2(0),
        Vk::ETC2_R8G8B8A1_UNORM_BLOCK | Vk::ETC2_R8G8B8A1_SRGB_BLOCK => Etc2(1),
        Vk::ETC2_R8G8B8A8_UNORM_BLOCK | Vk::ETC2_R8G8B8A8_SRGB_BLOCK => Etc2(8),
        // Each size of block has a UNORM and then an SRGB format.
        _ if (first_astc..=Vk::ASTC_12x12_SRGB_BLOCK.value()).contains(&format.value()) => {
            Storage::astc((format.value() - first_astc) / 2)
        }
        _ => return None,
    })
}

/// The type and format describe uncompressed data; the internal format names the rest.
#[rustfmt::skip]
fn opengl_format(internal_format: u32, data_type: u32, format: u32) -> Option<Storage> {
    let channels = match format {
        0x1903 | 0x1909 => Some(1), // RED, LUMINANCE
        0x190a => Some(2),          // LUMINANCE_ALPHA
        0x1907 => Some(3),          // RGB
        0x1908 => Some(4),          // RGBA
        _ => None,
    };
    Some(match (data_type, internal_format) {
        (0x1401, _) if format == 0x80e0 => Coded(B8G8R8_UNORM),     // UNSIGNED_BYTE, BGR
        (0x1401, _) if format == 0x80e1 => Coded(B8G8R8A8_UNORM),   // UNSIGNED_BYTE, BGRA
        (0x1401, _) => Plain(Srgb8, channels?),                     // UNSIGNED_BYTE
        (0x1403, _) => Plain(Srgb16, channels?),                    // UNSIGNED_SHORT
        (0x1406, _) => Plain(Float, channels?),                     // FLOAT
        (0x140b | 0x8d61, _) => Plain(Half, channels?),             // HALF_FLOAT, HALF_FLOAT_OES
        (_, 0x8c3a) => Plain(Rg11b10, 1),                           // R11F_G11F_B10F
        (_, 0x8c3d) => Plain(Rgb9e5, 1),                            // RGB9_E5
        (_, 0x83f0 | 0x83f1 | 0x8c4c | 0x8c4d) => Coded(BC1_UNORM), // S3TC_DXT1
        (_, 0x83f2 | 0x8c4e) => Coded(BC2_UNORM),                   // S3TC_DXT3
        (_, 0x83f3 | 0x8c4f) => Coded(BC3_UNORM),                   // S3TC_DXT5
        (_, 0x8dbb) => Coded(BC4_UNORM),                            // RED_RGTC1
        (_, 0x8e8c | 0x8e8d) => Coded(BC7_UNORM),                   // BPTC_UNORM
        (_, 0x8e8e) => Coded(BC6H_SF16),                            // BPTC_SIGNED_FLOAT
        (_, 0x8e8f) => Coded(BC6H_UF16),                            // BPTC_UNSIGNED_FLOAT
        (_, 0x8d64 | 0x9274 | 0x9275) => Etc2(0),                   // ETC1_RGB8, RGB8_ETC2
        (_, 0x9276 | 0x9277) => Etc2(1),                            // RGB8_PUNCHTHROUGH_ALPHA1_ETC2
        (_, 0x9278 | 0x9279) => Etc2(8),                            // RGBA8_ETC2_EAC
        (_, 0x93b0..=0x93bd | 0x93d0..=0x93dd) => Storage::astc(internal_format % 16),
        _ => return None,
    })
}
