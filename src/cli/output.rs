//! Data to stdout, or to a file that is written whole or not at all.

use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use super::failure::{Failure, Result};

pub fn print(data: impl AsRef<[u8]>) -> Result {
    let mut stdout = std::io::stdout().lock();
    stdout.write_all(data.as_ref()).and_then(|()| stdout.flush()).map_err(|error| match error.kind() {
        ErrorKind::BrokenPipe => Failure::ClosedPipe,
        _ => Failure::Failed(format!("cannot write to stdout: {error}")),
    })
}

pub fn write(path: Option<&Path>, data: impl AsRef<[u8]>) -> Result {
    path.map_or_else(|| print(&data), |path| save(path, &data))
}

/// Writes beside `path` and renames, so that a failure leaves the earlier file as it was.
pub fn save(path: &Path, data: impl AsRef<[u8]>) -> Result {
    let write = || {
        // A link is followed, and a device or a pipe is written to, not replaced.
        let path = path.canonicalize().unwrap_or_else(|_| path.into());
        let earlier = path.metadata().ok();
        if earlier.as_ref().is_some_and(|earlier| !earlier.is_file()) {
            return std::fs::write(path, data);
        }
        // `File::create` gives the usual permissions, where a temporary file's are private.
        let folder = path.parent().unwrap_or(Path::new(""));
        let mut file =
            tempfile::Builder::new().prefix(".shproj-").make_in(folder, |path| std::fs::File::create_new(path))?;
        if let Some(earlier) = earlier {
            file.as_file().set_permissions(earlier.permissions())?;
        }
        file.as_file_mut().write_all(data.as_ref())?;
        file.persist(path).map(drop).map_err(|failed| failed.error)
    };
    write().map_err(|error| cannot_write(path, &error))
}

pub fn cannot_write(path: &Path, error: &std::io::Error) -> Failure {
    Failure::Failed(format!(
        "cannot write {}: {error}; check the folder, its permissions and the free space",
        path.display()
    ))
}

/// Refuses an output that would replace one of the files that are read.
pub fn protect<'a>(inputs: impl IntoIterator<Item = &'a Path>, output: Option<&PathBuf>) -> Result {
    let Some(output) = output.and_then(|path| path.canonicalize().ok()) else { return Ok(()) };
    match inputs.into_iter().find(|input| input.canonicalize().is_ok_and(|input| input == output)) {
        Some(input) => {
            Err(Failure::Usage(format!("the output would replace the input {}; choose another path", input.display())))
        }
        None => Ok(()),
    }
}
