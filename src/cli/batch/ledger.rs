//! What a batch has written, and from what. It lives in `.shproj` in the output folder.
//!
//! An output is claimed, renamed into place, and then entered with its own size and time. So a run
//! killed between any two steps leaves an output that is redone. Losing the ledger costs
//! only time.

use std::collections::{HashMap, HashSet};
use std::fs::{File, Metadata};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use serde::{Deserialize, Serialize};

use crate::cli::Console;
use crate::cli::failure::Result;
use crate::cli::output::{Staged, cannot_write};

#[derive(Clone, Serialize, Deserialize)]
struct Entry {
    output: PathBuf,
    /// The extension of the target that it was written for, which a sun's file does not share.
    extension: String,
    /// Digests of the job's identity, of everything that went into the output, and of the file written.
    input: u64,
    stamp: u64,
    written: u64,
}

pub struct Ledger {
    folder: PathBuf,
    extension: &'static str,
    /// The entries, and the file that each new one is appended to.
    entries: Mutex<(HashMap<PathBuf, Entry>, File)>,
    _lock: File,
}

pub fn digest(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

fn version_of(file: &Metadata) -> u64 {
    digest((file.len(), file.modified().ok()))
}

/// A digest of the settings and of the inputs' paths, sizes and times.
pub fn stamp(settings: &str, files: &[PathBuf], cube: usize) -> u64 {
    let state = |file: &PathBuf| {
        let metadata = file.metadata().ok()?;
        // Unlike the time of modification, this one changes when a copy puts the old time back.
        #[cfg(unix)]
        let changed =
            [std::os::unix::fs::MetadataExt::ctime(&metadata), std::os::unix::fs::MetadataExt::ctime_nsec(&metadata)];
        #[cfg(not(unix))]
        let changed = ();
        Some((file.canonicalize().ok(), version_of(&metadata), changed))
    };
    digest((settings, Vec::from_iter(files.iter().map(state)), cube))
}

impl Ledger {
    /// Waits for any other batch in `folder`, and clears away what a killed one was writing.
    pub fn open(folder: &Path, extension: &'static str, console: &Console) -> Result<Self> {
        let open = || {
            let own = folder.join(".shproj");
            std::fs::create_dir_all(own.join("partial"))?;
            let lock = File::create(own.join("lock"))?;
            if let Err(std::fs::TryLockError::WouldBlock) = lock.try_lock() {
                console.note(format!("waiting for another batch in {}", folder.display()));
                lock.lock()?;
            }
            own.join("partial").read_dir()?.try_for_each(|partial| std::fs::remove_file(partial?.path()))?;
            let journal = File::options().append(true).create(true).open(own.join("ledger"))?;
            let bytes = std::fs::read(own.join("ledger"))?;
            let entries =
                bytes.split(|&byte| byte == b'\n').filter_map(|line| serde_json::from_slice::<Entry>(line).ok());
            let entries = entries.map(|entry| (entry.output.clone(), entry)).collect();
            Ok(Self { folder: folder.into(), extension, entries: Mutex::new((entries, journal)), _lock: lock })
        };
        open().map_err(|error| cannot_write(folder, &error))
    }

    fn entries(&self) -> std::sync::MutexGuard<'_, (HashMap<PathBuf, Entry>, File)> {
        self.entries.lock().expect("no thread panics while it holds the ledger")
    }

    fn is_intact(&self, entry: &Entry) -> bool {
        self.folder.join(&entry.output).metadata().is_ok_and(|file| version_of(&file) == entry.written)
    }

    /// Outputs are given from the output folder, or in full.
    pub fn is_current(&self, output: &Path, stamp: u64) -> bool {
        self.entries().0.get(output).is_some_and(|entry| entry.stamp == stamp && self.is_intact(entry))
    }

    pub fn write(
        &self,
        output: &Path,
        input: u64,
        stamp: u64,
        fill: impl FnOnce(&mut File) -> std::io::Result<()>,
    ) -> Result {
        let path = self.folder.join(output);
        let failed = |error| cannot_write(&path, &error);
        path.parent().map_or(Ok(()), std::fs::create_dir_all).map_err(failed)?;
        let partial = output.is_relative().then(|| self.folder.join(".shproj/partial"));
        let staged = Staged::new(&path, partial.as_deref(), fill)?;
        let claim = Entry { output: output.into(), extension: self.extension.into(), input, stamp, written: 0 };
        self.enter(claim.clone()).map_err(failed)?;
        staged.commit()?;
        self.enter(Entry { written: version_of(&path.metadata().map_err(failed)?), ..claim }).map_err(failed)
    }

    fn enter(&self, entry: Entry) -> std::io::Result<()> {
        let (entries, journal) = &mut *self.entries();
        journal.write_all(&entry.line())?;
        entries.insert(entry.output.clone(), entry);
        Ok(())
    }

    /// Whether `output` stands there for an input that is not among `inputs`.
    pub fn is_anothers(&self, output: &Path, inputs: &HashSet<u64>) -> bool {
        self.entries().0.get(output).is_some_and(|entry| !inputs.contains(&entry.input) && self.is_intact(entry))
    }

    /// Whether a file stands at `output` that `shproj` did not write.
    pub fn is_foreign(&self, output: &Path) -> bool {
        let (path, is_entered) = (self.folder.join(output), self.entries().0.contains_key(output));
        !is_entered && path.exists() && shproj::Saved::open(&path).is_err()
    }

    /// Removes an output that no longer stands for its input.
    pub fn discard(&self, output: &Path) {
        if !self.is_foreign(output) {
            let _ = std::fs::remove_file(self.folder.join(output));
        }
    }

    /// Removes what these inputs gave before under other names, and compacts the ledger. Outputs
    /// with another target's extension stay.
    pub fn close(self, inputs: &HashSet<u64>, standing: &HashSet<PathBuf>) -> Result {
        let mut lines = Vec::new();
        let entries = self.entries().0.clone();
        for entry in entries.values().filter(|entry| self.is_intact(entry)) {
            if entry.extension == self.extension && inputs.contains(&entry.input) && !standing.contains(&entry.output) {
                self.discard(&entry.output);
            } else {
                lines.extend(entry.line());
            }
        }
        let own = self.folder.join(".shproj");
        Staged::new(&own.join("ledger"), Some(&own.join("partial")), |file| file.write_all(&lines))?.commit()
    }
}

impl Entry {
    /// It starts a line, in case a killed run left half of one. A path that is not Unicode gets no entry.
    fn line(&self) -> Vec<u8> {
        [b"\n".to_vec(), serde_json::to_vec(self).unwrap_or_default()].concat()
    }
}
