//! Where output goes. Every command writes through here, by three rules.
//!
//! 1. Nothing is deleted, and nothing is emptied because something failed. A failure leaves the
//!    earlier output, and says that it is out of date: see `staged` and [`leaving`].
//! 2. A name that `shproj` chose is replaced only if the file there is its own output, or under
//!    `--force`. A name that the user typed is theirs to replace, unless it is an input, read-only,
//!    or a kind of file that the command does not write: see `replacing`.
//! 3. Files that belong together change together, and no stale one is left: see `sun_file` and
//!    `map_files`.

pub mod map_files;
pub mod place;
pub mod replacing;
pub mod staged;
pub mod sun_file;

use std::path::{Path, PathBuf};

use super::failure::Failure;

/// `stem` and then `suffix`, whatever dots either has.
pub fn named(stem: &Path, suffix: &str) -> PathBuf {
    let mut path = stem.to_owned();
    path.as_mut_os_string().push(suffix);
    path
}

/// Adds to a failure that an earlier file, if there is one, still stands at `output`.
pub fn leaving(output: &Path, failure: Failure) -> Failure {
    match failure {
        Failure::Failed(message) if place::is_file(output) && output.exists() => {
            let output = output.display();
            Failure::Failed(format!(
                "{message}\nnote: {output} is left as it was, and is out of date"
            ))
        }
        other => other,
    }
}
