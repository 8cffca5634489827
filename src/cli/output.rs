//! Data to stdout, or to a file that is written whole or not at all.

use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::failure::{Failure, Result};

pub fn print(data: impl AsRef<[u8]>) -> Result {
    let mut stdout = std::io::stdout().lock();
    stdout.write_all(data.as_ref()).and_then(|()| stdout.flush()).map_err(|error| match error.kind() {
        ErrorKind::BrokenPipe => Failure::ClosedPipe,
        _ => Failure::Failed(format!("cannot write to stdout: {error}")),
    })
}

/// False for a device or a pipe.
pub fn is_for_a_file(path: &Path) -> bool {
    path.metadata().map_or(true, |earlier| earlier.is_file()) && !path.starts_with("/dev/stdout")
}

pub fn save(path: &Path, data: impl AsRef<[u8]>) -> Result {
    // A device or a pipe is written to, not replaced.
    if !is_for_a_file(path) {
        return std::fs::write(path, data).map_err(|error| cannot_write(path, &error));
    }
    Staged::beside(path, data)?.commit()
}

/// A file written in full under a temporary name. Dropping it leaves the earlier file as it was.
pub struct Staged {
    file: NamedTempFile,
    path: PathBuf,
}

impl Staged {
    pub fn beside(path: &Path, data: impl AsRef<[u8]>) -> Result<Self> {
        Self::new(path, None, |file| file.write_all(data.as_ref()))
    }

    /// The temporary file goes in `folder`, or else beside `path`. A link at `path` is followed.
    pub fn new(
        path: &Path,
        folder: Option<&Path>,
        fill: impl FnOnce(&mut File) -> std::io::Result<()>,
    ) -> Result<Self> {
        let stage = || {
            let path = path.canonicalize().unwrap_or_else(|_| path.into());
            let folder = folder.or(path.parent()).unwrap_or(Path::new(""));
            // `File::create_new` gives the usual permissions, where a temporary file's are private.
            let mut file =
                tempfile::Builder::new().prefix(".shproj-").make_in(folder, |path| File::create_new(path))?;
            if let Ok(earlier) = path.metadata() {
                file.as_file().set_permissions(earlier.permissions())?;
            }
            fill(file.as_file_mut())?;
            Ok(Self { file, path })
        };
        stage().map_err(|error| cannot_write(path, &error))
    }

    pub fn commit(self) -> Result {
        self.file.persist(&self.path).map(drop).map_err(|failed| cannot_write(&self.path, &failed.error))
    }
}

pub fn cannot_write(path: &Path, error: &std::io::Error) -> Failure {
    Failure::Failed(format!(
        "cannot write {}: {error}; check the folder, its permissions and the free space",
        path.display()
    ))
}

/// Refuses an output that would replace a file that is read.
pub fn protect(input: &Path, output: &Path) -> Result {
    if output.canonicalize().is_ok_and(|output| input.canonicalize().is_ok_and(|input| input == output)) {
        return Err(Failure::Usage(format!(
            "the output would replace the input {}; choose another path",
            input.display()
        )));
    }
    Ok(())
}
