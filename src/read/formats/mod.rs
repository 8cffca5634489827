//! The file formats: one module for each, and one row of [`FORMATS`].

mod babylon;
mod bitmaps;
mod colour;
mod dds;
mod guard;
mod jpeg;
mod jpeg_xl;
mod ktx;
mod npy;
mod openexr;
mod pfm;
mod png;
mod radiance;
mod storage;
mod surfaces;
mod tiff;
mod whole;

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use super::input::Input;
use crate::environment::array::npy_header::NPY_SIGNATURE;
use crate::environment::packing::Packing;
use crate::environment::stripes::Striped;
use crate::error::fault::Fault;

/// The most that is decoded in one piece: 16384x8192 RGBA floats, and half as much again.
const MAX_DECODED_BYTES: u64 = 3 << 30;
/// Deflate shrinks nothing by more than this factor.
const MAX_DEFLATION: u64 = 1032;
const EXPORT: &str = "export it again as OpenEXR, PNG or a plain RGB TIFF";
const REORIENT: &str = "apply it with `oiiotool IN --reorient -o OUT.tif`";
const RESAVE_UPRIGHT: &str = "turn it as you mean it, and export it again with no such tag";
const STILL: &str = "export one frame as a still picture";

/// A file's images. Only an array of cubes has more than one.
type Elements<'a> = Vec<Arc<dyn Striped + 'a>>;

type Open = for<'a> fn(&Input<'a>) -> Result<Elements<'a>, Fault>;

struct Format {
    name: &'static str,
    /// Whether a file that starts so is one. The content alone decides how a file is read.
    recognises: fn(&[u8]) -> bool,
    /// A file with such a name and other content is a bad image, not a file to pass over.
    extensions: &'static [&'static str],
    open: Open,
}

#[rustfmt::skip]
const FORMATS: &[Format] = &[
    Format::new("Radiance", &["hdr", "rgbe"], radiance::open, |start| start.starts_with(b"#?")),
    Format::new("OpenEXR", &["exr"], openexr::open, |start| start.starts_with(b"\x76\x2f\x31\x01")),
    Format::new("DDS", &["dds"], dds::open, |start| start.starts_with(b"DDS ")),
    Format::new("KTX2", &["ktx2"], ktx::open_version_2, |start| start.starts_with(b"\xabKTX 20\xbb\r\n\x1a\n")),
    Format::new("KTX", &["ktx"], ktx::open_version_1, |start| start.starts_with(b"\xabKTX 11\xbb\r\n\x1a\n")),
    // Files of settings end in .env too, so this goes by its content alone.
    Format::new("Babylon.js's .env", &[], babylon::open, |start| start.starts_with(babylon::SIGNATURE)),
    Format::new("PNG", &["png", "rgbm", "rgb32f"], png::open, |start| start.starts_with(b"\x89PNG\r\n\x1a\n")),
    Format::new("JPEG", &["jpg", "jpeg"], jpeg::open, |start| start.starts_with(b"\xff\xd8\xff")),
    Format::new("JPEG XL", &["jxl"], jpeg_xl::open, jpeg_xl::is_one),
    Format::new("TIFF", &["tif", "tiff"], tiff::open, tiff::is_one),
    Format::new("PFM", &["pfm"], pfm::open, |start| matches!(start, [b'P', b'F' | b'f', b'\n' | b'\r' | b' ', ..])),
    // Coefficients end in .npy too.
    Format::new("numpy's .npy", &[], npy::open, npy::is_image),
    Format::new("WebP", &["webp"], bitmaps::open_webp, bitmaps::is_webp),
    Format::new("BMP", &["bmp"], bitmaps::open_bmp, bitmaps::is_bmp),
    Format::new("TGA", &["tga"], bitmaps::open_tga, bitmaps::is_tga),
];

impl Format {
    const fn new(
        name: &'static str,
        extensions: &'static [&'static str],
        open: Open,
        recognises: fn(&[u8]) -> bool,
    ) -> Self {
        Self { name, recognises, extensions, open }
    }
}

/// Other images, which a batch must name and not pass over.
const OTHER_EXTENSIONS: &[&str] = &[
    "apng", "arw", "astc", "avif", "basis", "cin", "cr2", "cr3", "dng", "dpx", "gif", "heic",
    "heif", "ico", "j2k", "jfif", "jp2", "jpe", "jxr", "nef", "orf", "pam", "pbm", "pgm", "pic",
    "pkm", "pnm", "ppm", "psb", "psd", "pvr", "qoi", "raf", "rw2", "sgi", "svg", "sxr", "tx",
    "xcf",
];

/// So much of a file's start tells its format.
const SIGNATURE_BYTES: usize = 18;
/// The longest that a file's start is looked at.
const START_BYTES: u64 = 1024;

fn format_starting(start: &[u8]) -> Option<&'static Format> {
    FORMATS.iter().find(|format| (format.recognises)(start))
}

fn format_of(input: &Input) -> Result<&'static Format, Fault> {
    if input.is_special_file()? {
        return Err(Fault::unsupported(
            "reading anything but a regular file",
            "save the image to a file first",
        ));
    }
    let start = input.start(START_BYTES)?;
    format_starting(&start).ok_or_else(|| why_unknown(&start))
}

fn why_unknown(start: &[u8]) -> Fault {
    if start.get(4..12) == Some(b"ftypavif") {
        Fault::unsupported("AVIF", remedy_for_avif(start))
    } else if let [b'P', b'2' | b'3' | b'5' | b'6', b'\n' | b'\r' | b' ', ..]
    | [b'G', b'I', b'F', b'8', ..] = start
    {
        // OpenEXR would take their sRGB numbers for light.
        Fault::unsupported("PPM, PGM or GIF", "convert it with `oiiotool IN -o OUT.png`")
    } else if start.starts_with(NPY_SIGNATURE)
        || memchr::memmem::find(start, b"\"shproj/").is_some()
    {
        Fault::Coefficients
    } else if start.starts_with(b"version https://git-lfs") {
        Fault::unsupported("a Git LFS pointer", "fetch the image with `git lfs pull`")
    } else if let Some(b'<' | b'{') = start.trim_ascii_start().first() {
        Fault::unsupported(
            "a web page or JSON in place of an image",
            "give the image itself, or download it again",
        )
    } else if start.len() < SIGNATURE_BYTES {
        Fault::Truncated
    } else {
        let known: Vec<_> = FORMATS.iter().map(|format| format.name).collect();
        Fault::unsupported(format!("a format other than {}", known.join(", ")), EXPORT)
    }
}

/// Not every `avifdec` passes on a gain map, an orientation, or primaries and a curve other than sRGB's.
fn remedy_for_avif(start: &[u8]) -> &'static str {
    let after = |name: &[u8]| memchr::memmem::find(start, name).map(|at| &start[at + name.len()..]);
    match (after(b"tmap").or(after(b"irot")).or(after(b"imir")), after(b"colrnclx")) {
        (None, Some([0, 1 | 2, 0, 2 | 13, ..])) => {
            "convert it with libavif's `avifdec -u nearest IN OUT.png`"
        }
        _ => EXPORT,
    }
}

/// Whether a path ends like an image's, be it one that `shproj` reads or not.
///
/// ```
/// assert!(shproj::has_image_extension("sky.KTX2") && !shproj::has_image_extension("sky.json"));
/// ```
pub fn has_image_extension(path: impl AsRef<Path>) -> bool {
    has_reported_extension(path.as_ref()) || ends_in(path.as_ref(), &["env"])
}

fn has_reported_extension(path: &Path) -> bool {
    FORMATS.iter().any(|format| ends_in(path, format.extensions)) || ends_in(path, OTHER_EXTENSIONS)
}

/// cmgen's faces are PNGs that say how they are packed only by their extension.
pub(super) fn packing_by_name(path: &Path) -> Option<Packing> {
    let packings = [("rgbm", Packing::RgbmSqrt(16.0)), ("rgb32f", Packing::Rgb32f)];
    packings
        .into_iter()
        .find(|(extension, _)| ends_in(path, &[extension]))
        .map(|(_, packing)| packing)
}

fn ends_in(path: &Path, extensions: &[&str]) -> bool {
    let extension = path.extension().unwrap_or_default();
    extensions.iter().any(|known| extension.eq_ignore_ascii_case(known))
}

/// Whether a file that starts with these bytes is in a format that `shproj` reads.
///
/// ```
/// assert!(shproj::starts_like_image(b"#?RADIANCE\n") && !shproj::starts_like_image(b"{}"));
/// ```
pub fn starts_like_image(start: &[u8]) -> bool {
    format_starting(start).is_some()
}

pub(super) fn looks_like_image(path: &Path) -> bool {
    has_reported_extension(path) || format_of(&Input::file(path)).is_ok()
}

pub(super) fn open_elements<'a>(input: &Input<'a>) -> Result<Elements<'a>, Fault> {
    (format_of(input)?.open)(input)
}

fn check_decoded_size(bytes: u64) -> Result<(), Fault> {
    if bytes > MAX_DECODED_BYTES {
        return Err(Fault::unsupported(
            "decoding more than the limit of 3 GiB in one piece",
            "save it as OpenEXR or Radiance, which stream",
        ));
    }
    Ok(())
}

/// Viewers obey a TIFF or Exif orientation and most engines do not, so such a picture is ambiguous.
fn check_orientation(orientation: Option<u16>, remedy: &'static str) -> Result<(), Fault> {
    match orientation {
        Some(tag @ 2..=8) => {
            Err(Fault::unsupported(format!("a picture with the orientation tag {tag}"), remedy))
        }
        _ => Ok(()),
    }
}

fn check_exif(exif: Option<&[u8]>, remedy: &'static str) -> Result<(), Fault> {
    let orientation = exif.and_then(image::metadata::Orientation::from_exif_chunk);
    check_orientation(orientation.map(|orientation| orientation.to_exif().into()), remedy)
}

/// Turns rows that were stored bottom-up.
fn reverse_rows(bytes: &mut [u8], row_bytes: usize) {
    let mut rows = bytes.chunks_mut(row_bytes);
    while let (Some(first), Some(last)) = (rows.next(), rows.next_back()) {
        first.swap_with_slice(last);
    }
}

/// Cuts `area` along the edges of its blocks, into stripes with about the texels of `rows` whole
/// rows.
fn rectangles(
    area: [Range<usize>; 2],
    block: [usize; 2],
    rows: usize,
) -> impl Iterator<Item = [Range<usize>; 2]> {
    // Tall blocks make a narrower stripe.
    let width =
        (area[0].end.saturating_mul(rows) / block[1].max(rows)).max(1).next_multiple_of(block[0]);
    let cut = |range: Range<usize>, step: usize| {
        let starts = (range.start / step * step..range.end).step_by(step);
        starts
            .map(move |start| start.max(range.start)..(start + step).min(range.end))
            .filter(|part| !part.is_empty())
    };
    let [columns, all_rows] = area;
    cut(all_rows, rows.next_multiple_of(block[1])).flat_map(move |rows| {
        cut(columns.clone(), width).map(move |columns| [columns, rows.clone()])
    })
}
