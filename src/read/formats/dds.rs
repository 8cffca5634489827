//! DDS: cubes, cube arrays and 2D textures, at mip level 0.
//!
//! Common writers get parts of the header wrong, and the file's length shows what they meant.

use dds::header::{Caps2, DdsFlags, Header, MiscFlags, ParseOptions, PixelFormatFlags, RawHeader};
use dds::{Format, PixelInfo};

use super::Elements;
use super::guard::guard;
use super::storage::{Storage, TEXTURE_REMEDY};
use super::surfaces::Surfaces;
use crate::environment::meaning::Transfer;
use crate::environment::packing::Packing;
use crate::environment::texels::Encoding;
use crate::error::fault::Fault;
use crate::read::input::Input;

pub(super) fn open<'a>(input: &Input<'a>) -> Result<Elements<'a>, Fault> {
    let mut raw = RawHeader::read(&mut input.open_at(Header::MAGIC.len() as u64)?)?;
    let has_unused_byte = name_unused_byte_alpha(&mut raw);
    if let Some(dx10) = &mut raw.dx10 {
        dx10.array_size = dx10.array_size.max(1);
        if raw.caps2.contains(Caps2::CUBE_MAP) {
            dx10.misc_flag |= MiscFlags::TEXTURE_CUBE;
        }
    }
    let header = guard(|| Header::from_raw(&raw, &ParseOptions::new_permissive(None)))?
        .map_err(Fault::damaged)?;
    let format = Format::from_header(&header).map_err(|error| {
        Fault::unsupported(format!("this texel format ({error})"), TEXTURE_REMEDY)
    })?;
    let lacks_a_face = raw.dx10.is_none()
        && header.is_cube_map()
        && !raw.caps2.contains(Caps2::CUBE_MAP_ALL_FACES);
    if header.is_volume() || lacks_a_face {
        let remedy = "export a cube with all six faces";
        return Err(Fault::unsupported("a volume, or a cube that lacks a face,", remedy));
    }
    let start = (Header::MAGIC.len() + header.byte_len()) as u64;
    let mut surfaces = Surfaces {
        is_cube: header.is_cube_map(),
        elements: header.array_size().into(),
        ..Surfaces::new(input, [header.width(), header.height()], stored(format)?, start)
    };
    // These have no sRGB form, so a GPU reads them as linear.
    if matches!(format, Format::R16_UNORM | Format::R16G16B16A16_UNORM) {
        surfaces.meaning.curve = Some(Transfer::Linear);
    }
    surfaces.meaning.packing = has_unused_byte.then_some(Packing::None);
    fit_to_length(
        &mut surfaces,
        &raw,
        header.mipmap_count().get(),
        input.length()?.saturating_sub(start),
    )?;
    surfaces.into_elements()
}

/// The `dds` crate knows X8B8G8R8 only as A8B8G8R8.
fn name_unused_byte_alpha(raw: &mut RawHeader) -> bool {
    let form = &mut raw.pixel_format;
    let masks = [form.r_bit_mask, form.g_bit_mask, form.b_bit_mask];
    let is_xbgr = form.flags == PixelFormatFlags::RGB
        && form.rgb_bit_count == 32
        && masks == [0xff, 0xff00, 0xff_0000];
    if is_xbgr {
        (form.flags, form.a_bit_mask) = (PixelFormatFlags::RGBA, 0xff00_0000);
    }
    is_xbgr
}

/// Takes the first reading of the header that accounts for exactly `length` bytes, or else the
/// plain one if no other could hide in the excess. None has fewer levels than are declared, since a
/// cut file would pass for that.
fn fit_to_length(
    surfaces: &mut Surfaces,
    raw: &RawHeader,
    declared_levels: u32,
    length: u64,
) -> Result<(), Fault> {
    let ([width, height], stored) = (surfaces.size, surfaces.stored);
    let bytes_of = |levels: u32, alignment: usize| {
        let level = |level: u32| {
            let [width, height] = [width, height].map(|side| (side >> level).max(1));
            let row = stored.row_bytes(width).next_multiple_of(alignment) as u64;
            row.saturating_mul(height.div_ceil(stored.block_height()) as u64)
        };
        (0..levels).map(level).fold(0, u64::saturating_add)
    };
    let most_levels = width.max(height).max(1).ilog2() + 1;
    let declared_levels = declared_levels.min(u32::BITS);
    let pitch = raw.flags.contains(DdsFlags::PITCH).then_some(raw.pitch_or_linear_size as usize);
    let alignments = [1, 4].into_iter().filter(|&alignment| {
        alignment == 1 || pitch == Some(surfaces.row_stride.next_multiple_of(alignment))
    });
    // An array's size may count the faces of its cubes.
    let of_faces =
        (surfaces.is_cube && surfaces.elements.is_multiple_of(6)).then_some(surfaces.elements / 6);

    let mut readings = Vec::new();
    for alignment in alignments {
        for elements in [Some(surfaces.elements), of_faces].into_iter().flatten() {
            readings.extend(
                (declared_levels..=most_levels.max(declared_levels))
                    .map(|levels| (elements, levels, alignment)),
            );
        }
    }
    let total = |&(elements, levels, alignment): &(u64, u32, usize)| {
        bytes_of(levels, alignment).saturating_mul(elements * surfaces.faces())
    };
    let (plain, is_alone) = (readings[0], surfaces.elements * surfaces.faces() == 1);
    let could_hide = |other| (total(&plain) + 1..length).contains(&total(other));
    let (elements, levels, alignment) =
        match readings.iter().find(|reading| total(reading) == length) {
            Some(&exact) => exact,
            None if !is_alone && total(&plain) > length => return Err(Fault::Truncated),
            None if !is_alone && readings.iter().any(could_hide) => {
                return Err(Fault::damaged("its length fits no number of mip levels"));
            }
            None => plain,
        };
    surfaces.elements = elements;
    surfaces.row_stride = surfaces.row_stride.next_multiple_of(alignment);
    surfaces.gap = bytes_of(levels, alignment) - bytes_of(1, alignment);
    Ok(())
}

fn stored(format: Format) -> Result<Storage, Fault> {
    use Format::*;
    Ok(match (format, PixelInfo::from(format)) {
        (R16_FLOAT, _) => Storage::Plain(Encoding::Half, 1),
        (R16G16B16A16_FLOAT, _) => Storage::Plain(Encoding::Half, 4),
        (R32_FLOAT, _) => Storage::Plain(Encoding::Float, 1),
        (R32G32B32_FLOAT, _) => Storage::Plain(Encoding::Float, 3),
        (R32G32B32A32_FLOAT, _) => Storage::Plain(Encoding::Float, 4),
        (R11G11B10_FLOAT, _) => Storage::Plain(Encoding::Rg11b10, 1),
        (R9G9B9E5_SHAREDEXP, _) => Storage::Plain(Encoding::Rgb9e5, 1),
        (
            R8_UNORM | R8G8B8_UNORM | B8G8R8_UNORM | R8G8B8A8_UNORM | B8G8R8A8_UNORM
            | B8G8R8X8_UNORM | R16_UNORM | R16G16B16A16_UNORM | R10G10B10A2_UNORM | BC1_UNORM
            | BC2_UNORM | BC3_UNORM | BC4_UNORM | BC6H_UF16 | BC6H_SF16 | BC7_UNORM,
            _,
        ) => Storage::Coded(format),
        (_, PixelInfo::Block(block)) if format!("{format:?}").starts_with("ASTC") => {
            Storage::Astc([block.size().0.into(), block.size().1.into()])
        }
        _ => {
            return Err(Fault::unsupported(format!("the texel format {format:?}"), TEXTURE_REMEDY));
        }
    })
}
