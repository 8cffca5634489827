//! Environments from files, and coefficients to and from JSON.

mod face_names;
mod open;
mod openexr;
mod radiance;
mod saved;
mod shaping;

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::Arc;

pub use open::OpenOptions;
pub use saved::{Origin, Saved};

use crate::Fault;
use crate::environment::Picture;

const CONVERT: &str = "convert it with `oiiotool IN -o OUT.exr`";

type Open = fn(&Path) -> Result<Arc<dyn Picture>, Fault>;

/// The formats, by the bytes that their files start with.
const FORMATS: &[(&[u8], Open)] = &[
    (b"#?", |path| Ok(Arc::new(radiance::Radiance::open(path)?))),
    (b"\x76\x2f\x31\x01", |path| Ok(Arc::new(openexr::OpenExr::open(path)?))),
];

/// The reader for a file's content, if it is an image that we know.
fn reader_for(path: &Path) -> Result<Option<Open>, Fault> {
    let mut start = Vec::new();
    File::open(path)?.take(16).read_to_end(&mut start)?;
    Ok(FORMATS.iter().find(|(signature, _)| start.starts_with(signature)).map(|(_, open)| *open))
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
