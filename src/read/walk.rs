//! The files under some paths. Links are followed, and each real folder is visited once.

use std::collections::{BTreeMap, HashSet, VecDeque};
use std::path::{Path, PathBuf};

use crate::error::Error;
use crate::error::fault::Fault;

/// A folder, by the given folder that it was found from and the way from there.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Folder {
    pub root: PathBuf,
    pub within: PathBuf,
}

#[derive(Default)]
pub(super) struct Walk {
    pub files: BTreeMap<Folder, Vec<PathBuf>>,
    /// The paths that could not be looked at.
    pub errors: Vec<Error>,
    /// The real places of the folders and files that have been met.
    seen: HashSet<PathBuf>,
    /// Linked folders wait for all others, so that a folder with a path of its own is known by
    /// that.
    links: VecDeque<Folder>,
}

/// What counts in a folder only if it is named: hidden files, and numpy arrays, which may hold
/// anything.
pub(super) fn is_passed_over(path: &Path) -> bool {
    let is_npy = path.extension().is_some_and(|ends| ends.eq_ignore_ascii_case("npy"));
    let is_hidden = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    is_hidden || is_npy && !path.is_dir()
}

/// A folder's path with no links. The empty path is the current folder.
pub(super) fn real_folder(folder: &Path) -> std::io::Result<PathBuf> {
    Path::new(".").join(folder).canonicalize()
}

impl Walk {
    pub fn of(paths: &[impl AsRef<Path>]) -> Self {
        let mut walk = Self::default();
        for path in paths.iter().map(AsRef::as_ref) {
            let outcome = walk.add_given(path);
            walk.note(path, outcome);
        }
        while let Some(link) = walk.links.pop_front() {
            walk.add_tree(link);
        }
        walk
    }

    fn note(&mut self, path: &Path, outcome: std::io::Result<()>) {
        if let Err(error) = outcome {
            self.errors.push(Fault::Io(error).in_file(path));
        }
    }

    fn add_given(&mut self, path: &Path) -> std::io::Result<()> {
        let metadata = path.metadata()?;
        if metadata.is_dir() {
            self.add_tree(Folder { root: path.into(), within: PathBuf::new() });
        } else if metadata.is_file() {
            let root = path.parent().unwrap_or(path);
            self.add_file(
                &Folder { root: root.into(), within: PathBuf::new() },
                &real_folder(root)?,
                path.into(),
            );
        }
        Ok(())
    }

    fn add_tree(&mut self, top: Folder) {
        let mut folders = VecDeque::from([top]);
        while let Some(folder) = folders.pop_front() {
            let outcome = self.add_folder(&folder, &mut folders);
            self.note(&folder.root.join(&folder.within), outcome);
        }
    }

    fn add_folder(
        &mut self,
        folder: &Folder,
        subfolders: &mut VecDeque<Folder>,
    ) -> std::io::Result<()> {
        let place = folder.root.join(&folder.within);
        let real_place = real_folder(&place)?;
        if !self.seen.insert(real_place.clone()) {
            return Ok(());
        }
        let mut entries = place.read_dir()?.collect::<std::io::Result<Vec<_>>>()?;
        entries.sort_by_cached_key(std::fs::DirEntry::file_name);
        for entry in entries {
            let path = entry.path();
            if is_passed_over(&path) {
                continue;
            }
            let inner = || Folder {
                root: folder.root.clone(),
                within: folder.within.join(entry.file_name()),
            };
            let own_kind = entry.file_type()?;
            let kind = if own_kind.is_symlink() {
                path.metadata().map(|target| target.file_type())
            } else {
                Ok(own_kind)
            };
            match kind {
                Ok(kind) if kind.is_file() => self.add_file(folder, &real_place, path),
                Ok(kind) if kind.is_dir() && own_kind.is_symlink() => self.links.push_back(inner()),
                Ok(kind) if kind.is_dir() => subfolders.push_back(inner()),
                Ok(_) => {}
                Err(error) => self.note(&path, Err(error)),
            }
        }
        Ok(())
    }

    fn add_file(&mut self, folder: &Folder, real_place: &Path, path: PathBuf) {
        if self.seen.insert(real_place.join(path.file_name().unwrap_or_default())) {
            self.files.entry(folder.clone()).or_default().push(path);
        }
    }
}
