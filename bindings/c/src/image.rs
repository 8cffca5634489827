//! Images, from memory, a path or bytes.

use std::ffi::{c_char, c_void};
use std::mem::MaybeUninit;

use shproj::{Array, Environment, Input, OpenOptions, Scalar};

use crate::arguments::{create, parsed, refusal, required, slice, text};
use crate::status::{Result, Status, guard};

/// A cubemap, a panorama or a light probe. It copies no texels, and reads a file anew each time that it is used.
pub struct Image(pub Environment<'static>);

/// Texels in memory, top row first.
#[repr(C)]
pub struct Texels {
    data: *const c_void,
    size_in_bytes: usize,
    /// "f16", "f32" or "f64", which are linear, or "u8" or "u16", which are sRGB.
    scalar: *const c_char,
    /// 1 for one image, or 6 for +X -X +Y -Y +Z -Z.
    faces: usize,
    width: usize,
    height: usize,
    /// 1 to 4: grey or RGB, each with an alpha that is ignored or with none.
    channels: usize,
    /// In bytes. 0 means tightly packed.
    row_stride: usize,
    face_stride: usize,
}

/// How to take an image, as the command's options say. Zeros, or null for all of it, are the defaults.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Reading {
    layout: *const c_char,
    non_finite: *const c_char,
    linear: bool,
    /// These three are for files only.
    packing: *const c_char,
    srgb: bool,
    keep_primaries: bool,
}

impl Reading {
    unsafe fn for_files(reading: Option<&Self>) -> Result<OpenOptions> {
        let Self { layout, non_finite, linear, packing, srgb, keep_primaries } =
            reading.copied().unwrap_or_default();
        let options = OpenOptions::new().linear(linear).srgb(srgb).keep_primaries(keep_primaries);
        unsafe {
            Ok(options
                .layout(parsed(layout)?)
                .packing(parsed(packing)?)
                .non_finite(parsed(non_finite)?.unwrap_or_default()))
        }
    }
}

impl Texels {
    unsafe fn array(&self) -> Result<Array<'static>> {
        let &Self { faces, width, height, channels, .. } = self;
        let scalar: Scalar = required(unsafe { parsed(self.scalar) }?, "scalar")?;
        if !matches!((faces, channels), (1 | 6, 1..=4)) || faces == 6 && width != height {
            return Err(refusal(format!(
                "texels are one image or six squares, with 1 to 4 channels, not {faces} of {width}x{height} with {channels}"
            )));
        }
        let texel = channels * scalar.bytes();
        let row = stride(self.row_stride, width.saturating_mul(texel), "row_stride")?;
        let face = stride(self.face_stride, height.saturating_mul(row), "face_stride")?;
        let strides =
            [face, row, texel, scalar.bytes()].map(|bytes| bytes.min(isize::MAX as usize) as isize);
        let (shape, given) = ([faces, height, width, channels], self.size_in_bytes);
        let needed = Array::extent(scalar, &shape, &strides)?.len();
        if needed > given {
            return Err(refusal(format!(
                "those texels take {needed} bytes, and `size_in_bytes` is {given}"
            )));
        }
        Ok(Array::new(
            unsafe { slice(self.data.cast(), needed, "data") }?,
            scalar,
            &shape,
            &strides,
        )?)
    }
}

fn stride(given: usize, packed: usize, name: &str) -> Result<usize> {
    if (1..packed).contains(&given) {
        return Err(refusal(format!(
            "`{name}` is in bytes, and must be 0 or at least {packed}, not {given}"
        )));
    }
    Ok(given.max(packed))
}

/// Borrows the texels' data, which must outlive the image.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn shproj_image_from_memory(
    texels: Option<&Texels>,
    reading: Option<&Reading>,
    out: Option<&mut MaybeUninit<*mut Image>>,
) -> Status {
    let make = || {
        let reading = reading.copied().unwrap_or_default();
        let array = unsafe { required(texels, "texels")?.array() }?.linear(reading.linear);
        let (layout, non_finite) =
            unsafe { (parsed(reading.layout)?, parsed(reading.non_finite)?) };
        match <[_; 1]>::try_from(array.environments(layout)?) {
            Ok([only]) if reading.packing.is_null() && !reading.srgb => {
                Ok(Image(only.non_finite(non_finite.unwrap_or_default())))
            }
            _ => Err(refusal(
                "texels in memory take no `packing` or `srgb`, and six faces no `layout`".into(),
            )),
        }
    };
    guard(|| create(out, make))
}

/// Opens an image file, or a folder that holds six faces. The path is UTF-8.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn shproj_image_open(
    path: *const c_char,
    reading: Option<&Reading>,
    out: Option<&mut MaybeUninit<*mut Image>>,
) -> Status {
    let make = || unsafe {
        Ok(Image(Reading::for_files(reading)?.open(&[required(text(path)?, "path")?])?))
    };
    guard(|| create(out, make))
}

/// Borrows the bytes of an image file, which must outlive the image.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn shproj_image_from_bytes(
    bytes: *const c_void,
    size: usize,
    reading: Option<&Reading>,
    out: Option<&mut MaybeUninit<*mut Image>>,
) -> Status {
    let make = || unsafe {
        let input = Input::bytes(slice(bytes.cast::<u8>(), size, "bytes")?);
        Ok(Image(Reading::for_files(reading)?.read([input])?))
    };
    guard(|| create(out, make))
}

#[unsafe(no_mangle)]
pub extern "C" fn shproj_image_free(image: Option<Box<Image>>) {
    drop(image);
}
