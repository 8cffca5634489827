//! Environments from files, and coefficients to and from JSON.

mod face_names;
mod group;
pub(crate) mod json;
mod open;
mod openexr;
mod radiance;
mod saved;
mod shaping;

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::Arc;

pub use group::{Group, group_images};
pub use open::OpenOptions;
pub use saved::{Origin, Saved};

use crate::Fault;
use crate::environment::Picture;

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
];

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
        } else {
            let known: Vec<_> = FORMATS.iter().map(|format| format.name).collect();
            Fault::unsupported(format!("a format other than {}", known.join(", ")), CONVERT)
        }
    })
}

fn looks_like_image(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    FORMATS.iter().flat_map(|format| format.extensions).any(|known| extension.eq_ignore_ascii_case(known))
        || format_of(path).is_ok()
}

fn open_pictures(path: &Path) -> Result<Pictures, Fault> {
    (format_of(path)?.open)(path)
}

fn open_at(path: &Path, offset: u64) -> std::io::Result<File> {
    let mut file = File::open(path)?;
    file.seek(SeekFrom::Start(offset))?;
    Ok(file)
}

impl Fault {
    fn unsupported(what: impl Into<String>, remedy: &'static str) -> Self {
        Self::Unsupported { what: what.into(), remedy }
    }
}
