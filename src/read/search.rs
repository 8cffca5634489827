//! Finding the environments under some paths, each with a name of its own.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::group::{Group, group_images};
use super::open::OpenOptions;
use super::output_names::{Claim, append, separate};
use super::walk::{Folder, Walk, real_folder};
use crate::environment::Environment;
use crate::error::misfit::{LayoutError, Misfit};
use crate::error::{Error, Result};

/// What [`OpenOptions::search`] came upon.
#[derive(Debug)]
#[non_exhaustive]
pub struct Search {
    /// In a fixed order. An image that cannot be read is among them, and fails when it is opened.
    pub found: Vec<Found>,
    /// The paths that could not be searched.
    pub errors: Vec<Error>,
}

/// One image, six faces, or one element of an array.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Found {
    /// A relative path with no extension, which mirrors the tree, and to which an output's can be
    /// added. No two that can be opened have the same, even where letter case is ignored.
    pub name: PathBuf,
    /// The image, or the faces.
    pub files: Vec<PathBuf>,
    options: OpenOptions,
    /// The elements of an array stay open, since they may share one decompression.
    element: Option<Environment<'static>>,
}

/// An environment that has yet to be given its name.
struct Candidate {
    claim: Claim,
    files: Vec<PathBuf>,
    element: Option<Environment<'static>>,
    /// A picture of some other shape, such as a preview, does not change an environment's name.
    fits_no_layout: bool,
}

impl Found {
    /// Reads its headers, with the options of the search.
    pub fn open(&self) -> Result<Environment<'static>> {
        match &self.element {
            Some(element) => Ok(element.clone()),
            None => self.options.open(&self.files),
        }
    }
}

impl OpenOptions {
    /// Finds the environments among files, and in folders at any depth. It reads only headers.
    ///
    /// Files that are not images, and names that start with a dot, are passed over. Links are
    /// followed, and each real folder is visited once.
    ///
    /// ```
    /// let search = shproj::OpenOptions::new().search(&["assets"]);
    /// let names: Vec<_> = search.found.iter().map(|found| found.name.to_str().unwrap()).collect();
    /// assert_eq!(names, ["interior", "sunrise", "interior-cube"]);
    /// assert_eq!(search.found[2].open()?.chart().faces(), 6);
    /// # Ok::<(), shproj::Error>(())
    /// ```
    pub fn search(&self, paths: &[impl AsRef<Path>]) -> Search {
        self.search_where(paths, |_| true)
    }

    /// The same, as if only the files that are `wanted` were there.
    ///
    /// ```
    /// let is_sunrise = |file: &std::path::Path| file.ends_with("sunrise.hdr");
    /// assert_eq!(shproj::OpenOptions::new().search_where(&["assets"], is_sunrise).found.len(), 1);
    /// ```
    pub fn search_where(
        &self,
        paths: &[impl AsRef<Path>],
        wanted: impl Fn(&Path) -> bool + Sync,
    ) -> Search {
        let Walk { files, errors, .. } = Walk::of(paths);
        let mut candidates = Vec::new();
        for (folder, files) in files {
            let files: Vec<_> = files.into_par_iter().filter(|file| wanted(file)).collect();
            let root = name_of_folder(&folder.root);
            let groups = group_images(&files).into_par_iter();
            candidates
                .par_extend(groups.flat_map_iter(|group| self.candidates(&folder, &root, group)));
        }
        let mut claims = Vec::new();
        for Candidate { claim, fits_no_layout, .. } in &mut candidates {
            if *fits_no_layout {
                append(&mut claim.name, ".", &claim.extension);
            } else {
                claims.push(claim);
            }
        }
        separate(&mut claims);
        let found = |Candidate { claim, files, element, .. }| Found {
            name: claim.name,
            files,
            options: *self,
            element,
        };
        Search { found: candidates.into_iter().map(found).collect(), errors }
    }

    fn candidates(&self, folder: &Folder, root: &OsString, group: Group) -> Vec<Candidate> {
        // Faces named only px, nx and so on are known by their folder.
        let name = if !group.name.is_empty() {
            folder.within.join(&group.name)
        } else if folder.within.as_os_str().is_empty() {
            root.into()
        } else {
            folder.within.clone()
        };
        let opened = self.open_all(&group.files);
        let fits_no_layout = matches!(
            opened,
            Err(Error::Layout(LayoutError {
                misfit: Misfit::NoLayout { .. } | Misfit::AmbiguousShape { .. },
                ..
            }))
        );
        let extension = group.files[0].extension().unwrap_or_default();
        let candidate = |name, element| Candidate {
            claim: Claim { name, extension: extension.into(), root: root.clone() },
            files: group.files.clone(),
            element,
            fits_no_layout,
        };
        let elements = opened.unwrap_or_default();
        if elements.len() < 2 {
            return vec![candidate(name, None)];
        }
        let digits = (elements.len() - 1).to_string().len();
        let mut candidates = Vec::with_capacity(elements.len());
        for (number, element) in elements.into_iter().enumerate() {
            let mut name = name.clone();
            append(&mut name, "_", format!("{number:0digits$}"));
            candidates.push(candidate(name, Some(element)));
        }
        candidates
    }
}

fn name_of_folder(folder: &Path) -> OsString {
    real_folder(folder).unwrap_or_default().file_name().unwrap_or("cube".as_ref()).into()
}
