//! The file formats: one module for each, and one row of [`FORMATS`].

mod dds;
mod guard;
mod jpeg;
mod ktx;
mod openexr;
mod pfm;
mod png;
mod radiance;
mod surfaces;
mod tiff;

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use crate::environment::{Band, Bands, Picture};
use crate::{Fault, Image};
use guard::{Guarded, guard};

/// The most that is decoded in one piece: 16384x8192 RGBA floats, and half as much again.
const MAX_DECODED_BYTES: u64 = 3 << 30;
const CONVERT: &str = "convert it with `oiiotool IN -o OUT.exr`";

/// A file's pictures. Only an array of cubes has more than one.
type Pictures = Vec<Arc<dyn Picture>>;

struct Format {
    name: &'static str,
    /// What its files may start with. The content alone decides how a file is read.
    signatures: &'static [&'static [u8]],
    /// A file with such a name and other content is a bad image, not a file to pass over.
    extensions: &'static [&'static str],
    open: fn(&Path) -> Result<Pictures, Fault>,
}

#[rustfmt::skip]
const FORMATS: &[Format] = &[
    Format { name: "Radiance", signatures: &[b"#?RADIANCE", b"#?RGBE"], extensions: &["hdr"], open: radiance::open },
    Format { name: "OpenEXR", signatures: &[b"\x76\x2f\x31\x01"], extensions: &["exr"], open: openexr::open },
    Format { name: "DDS", signatures: &[b"DDS "], extensions: &["dds"], open: dds::open },
    Format { name: "KTX2", signatures: &[b"\xabKTX 20\xbb\r\n\x1a\n"], extensions: &["ktx2"], open: ktx::open_version_2 },
    Format { name: "KTX", signatures: &[b"\xabKTX 11\xbb\r\n\x1a\n"], extensions: &["ktx"], open: ktx::open_version_1 },
    Format { name: "PNG", signatures: &[b"\x89PNG\r\n\x1a\n"], extensions: &["png"], open: png::open },
    Format { name: "JPEG", signatures: &[b"\xff\xd8\xff"], extensions: &["jpg", "jpeg"], open: jpeg::open },
    Format { name: "TIFF", signatures: &[b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"], extensions: &["tif", "tiff"], open: tiff::open },
    Format { name: "PFM", signatures: &[b"PF\n", b"Pf\n", b"PF\r", b"Pf\r", b"PF ", b"Pf "], extensions: &["pfm"], open: pfm::open },
];

/// Images that we do not read, which a batch must report and not pass over.
const UNREAD_EXTENSIONS: &[&str] = &["avif", "basis", "bmp", "gif", "heic", "jxl", "psd", "tga", "webp"];

fn format_of(path: &Path) -> Result<&'static Format, Fault> {
    if !path.metadata()?.is_file() {
        return Err(Fault::unsupported("reading anything but a regular file", "save the image to a file first"));
    }
    let mut start = Vec::with_capacity(32);
    File::open(path)?.take(32).read_to_end(&mut start)?;
    let signatures =
        || FORMATS.iter().flat_map(|format| format.signatures.iter().map(move |signature| (format, signature)));
    signatures().find(|(_, signature)| start.starts_with(signature)).map(|(format, _)| format).ok_or_else(|| {
        if signatures().any(|(_, signature)| signature.starts_with(&start)) {
            Fault::Truncated
        } else if start.starts_with(b"version https://git-lfs") {
            Fault::unsupported("a Git LFS pointer", "fetch the image with `git lfs pull`")
        } else if let Some(b'<' | b'{') = start.trim_ascii_start().first() {
            Fault::unsupported("a web page or JSON in place of an image", "give the image itself, or download it again")
        } else {
            let known: Vec<_> = FORMATS.iter().map(|format| format.name).collect();
            Fault::unsupported(format!("a format other than {}", known.join(", ")), CONVERT)
        }
    })
}

pub(super) fn looks_like_image(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    FORMATS
        .iter()
        .flat_map(|format| format.extensions)
        .chain(UNREAD_EXTENSIONS)
        .any(|known| extension.eq_ignore_ascii_case(known))
        || format_of(path).is_ok()
}

pub(super) fn open_pictures(path: &Path) -> Result<Pictures, Fault> {
    let pictures = guard(|| (format_of(path)?.open)(path))?;
    Ok(pictures.into_iter().map(|picture| Arc::new(Guarded(picture)) as _).collect())
}

fn open_at(path: &Path, offset: u64) -> std::io::Result<File> {
    let mut file = File::open(path)?;
    file.seek(SeekFrom::Start(offset))?;
    Ok(file)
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
fn check_orientation(orientation: Option<u16>) -> Result<(), Fault> {
    match orientation {
        Some(tag @ 2..=8) => Err(Fault::unsupported(
            format!("a picture with the orientation tag {tag}"),
            "apply it with `oiiotool IN --reorient -o OUT`",
        )),
        _ => Ok(()),
    }
}

/// Turns rows that were stored bottom-up.
fn reverse_rows(bytes: &mut [u8], row_bytes: usize) {
    let mut rows = bytes.chunks_mut(row_bytes);
    while let (Some(first), Some(last)) = (rows.next(), rows.next_back()) {
        first.swap_with_slice(last);
    }
}

/// The bands of a picture that had to be decoded whole. `image` gives a band's bytes their meaning.
fn bands_of<'a>(
    bytes: Vec<u8>,
    height: usize,
    rows: usize,
    image: impl Fn(Vec<u8>) -> Image<'a> + Send + Copy + 'a,
) -> Bands<'a> {
    let (row_bytes, bytes) = (bytes.len() / height, Arc::new(bytes));
    let band = move |y: usize| {
        let (bytes, range) = (bytes.clone(), y * row_bytes..height.min(y + rows) * row_bytes);
        Ok(Box::new(move || Ok(Band { x: 0, y, image: image(bytes[range].to_vec()) })) as _)
    };
    Box::new((0..height).step_by(rows).map(band))
}

/// Cuts `area` along the edges of its blocks, into bands with about the texels of `rows` whole rows.
fn rectangles(area: [Range<usize>; 2], block: [usize; 2], rows: usize) -> impl Iterator<Item = [Range<usize>; 2]> {
    // Tall blocks make a narrower band.
    let width = (area[0].end.saturating_mul(rows) / block[1].max(rows)).max(1).next_multiple_of(block[0]);
    let cut = |range: Range<usize>, step: usize| {
        let starts = (range.start / step * step..range.end).step_by(step);
        starts.map(move |start| start.max(range.start)..(start + step).min(range.end)).filter(|part| !part.is_empty())
    };
    let [columns, all_rows] = area;
    cut(all_rows, rows.next_multiple_of(block[1]))
        .flat_map(move |rows| cut(columns.clone(), width).map(move |columns| [columns, rows.clone()]))
}
