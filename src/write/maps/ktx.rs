//! KTX2 cubes of RGBA16F, and the KTX 1 cubes of R11G11B10F that cmgen writes for Filament.

use ::dds::Format;
use ktx2::dfd::{Basic, Block};
use ktx2::{Header, Index, LevelIndex};

use super::seal::BLANK;
use super::target::Container;
use super::texels::{BRIGHTEST_HALF, BRIGHTEST_PACKED, faces};
use crate::error::{Error, Result};
use crate::lighting::saved::Saved;
use crate::sh::quantity::Quantity;
use crate::sphere::raster::Raster;

const HALF_TEXEL_BYTES: usize = 8;
const PACKED_TEXEL_BYTES: usize = 4;

pub(super) const WITH_HARMONICS: Container =
    Container { suffix: "_ibl.ktx", brightest: BRIGHTEST_PACKED, encode: with_harmonics };
pub(super) const FILAMENT_SKYBOX: Container = Container {
    suffix: "_skybox.ktx",
    brightest: BRIGHTEST_PACKED,
    encode: |levels, _| encode_version_1(levels, &writer()),
};

pub(super) fn version_2(suffix: &'static str) -> Container {
    Container { suffix, brightest: BRIGHTEST_HALF, encode: encode_version_2 }
}

/// A key and its value, after their length and padded to four bytes, as both versions have them.
fn key_and_value(key: &str, value: &str) -> Vec<u8> {
    let pair = format!("{key}\0{value}");
    let mut bytes = [&(pair.len() as u32).to_le_bytes(), pair.as_bytes()].concat();
    bytes.resize(bytes.len().next_multiple_of(4), 0);
    bytes
}

fn writer() -> Vec<u8> {
    key_and_value("KTXwriter", &format!("{BLANK}\0"))
}

fn encode_version_2(levels: &[Raster], _: &Saved) -> Result<Vec<u8>> {
    let format = ktx2::Format::R16G16B16A16_SFLOAT;
    let (basic, type_size) = Basic::from_format(format).map_err(Error::encoder)?;
    let block = Block::Basic(basic).to_vec();
    let descriptor = [&(block.len() as u32 + 4).to_le_bytes(), &block[..]].concat();
    let (size, pairs) = (levels[0].chart().width() as u32, writer());
    let descriptor_start = (Header::LENGTH + levels.len() * LevelIndex::LENGTH) as u32;
    let header = Header {
        format: Some(format),
        type_size,
        pixel_width: size,
        pixel_height: size,
        pixel_depth: 0,
        layer_count: 0,
        face_count: 6,
        level_count: levels.len() as u32,
        supercompression_scheme: None,
        index: Index {
            dfd_byte_offset: descriptor_start,
            dfd_byte_length: descriptor.len() as u32,
            kvd_byte_offset: descriptor_start + descriptor.len() as u32,
            kvd_byte_length: pairs.len() as u32,
            sgd_byte_offset: 0,
            sgd_byte_length: 0,
        },
    };
    let mut file = header.as_bytes().to_vec();
    file.resize(descriptor_start as usize, 0);
    file.extend([descriptor, pairs].concat());
    file.resize(file.len().next_multiple_of(HALF_TEXEL_BYTES), 0);
    // The smallest level is stored first.
    for (number, level) in levels.iter().enumerate().rev() {
        let byte_offset = file.len() as u64;
        for face in faces(level, Format::R16G16B16A16_FLOAT)? {
            file.extend(face);
        }
        let byte_length = file.len() as u64 - byte_offset;
        let index = LevelIndex { byte_offset, byte_length, uncompressed_byte_length: byte_length };
        let start = Header::LENGTH + number * LevelIndex::LENGTH;
        file[start..][..LevelIndex::LENGTH].copy_from_slice(&index.as_bytes());
    }
    Ok(file)
}

/// The key `sh` has a line for each term of the diffuse light.
fn with_harmonics(levels: &[Raster], light: &Saved) -> Result<Vec<u8>> {
    let rows = light.sh.to(Quantity::Diffuse)?.polynomial().map(|rgb| rgb.as_vec3().to_array());
    let lines: String = rows.iter().map(|[r, g, b]| format!("{r:?} {g:?} {b:?}\n")).collect();
    encode_version_1(levels, &[key_and_value("sh", &lines), writer()].concat())
}

fn encode_version_1(levels: &[Raster], pairs: &[u8]) -> Result<Vec<u8>> {
    const ENDIANNESS: u32 = 0x0403_0201;
    const RGB: u32 = 0x1907;
    const R11F_G11F_B10F: u32 = 0x8c3a;
    // The type, its size and the three formats are as cmgen has them, not as the standard does.
    let formats = [R11F_G11F_B10F, 1, RGB, R11F_G11F_B10F, R11F_G11F_B10F];
    let size = levels[0].chart().width() as u32;
    let shape = [size, size, 0, 0, 6, levels.len() as u32];
    let words = [&[ENDIANNESS][..], &formats, &shape, &[pairs.len() as u32]].concat();
    let mut file = b"\xabKTX 11\xbb\r\n\x1a\n".to_vec();
    file.extend(words.into_iter().flat_map(u32::to_le_bytes));
    file.extend(pairs);
    for level in levels {
        file.extend(((level.face(0).len() * PACKED_TEXEL_BYTES) as u32).to_le_bytes());
        for face in faces(level, Format::R11G11B10_FLOAT)? {
            file.extend(face);
        }
    }
    Ok(file)
}
