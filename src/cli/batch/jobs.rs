//! Finding a batch's environments, and a name of its own for each.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use rayon::prelude::*;
use shproj::Environment;
use walkdir::WalkDir;

use super::Batch;
use super::ledger::digest;
use crate::cli::failure::Failure;

pub struct Job {
    pub files: Vec<PathBuf>,
    /// Which of a file's cubes this is.
    pub cube: usize,
    /// The cubes of an array stay open until they are done, since they may share one decompression.
    pub opened: Mutex<Option<Environment<'static>>>,
    /// The output's path within the output folder, without its extension.
    pub name: PathBuf,
    /// A digest of its first file's place and of the folder that it was found from.
    pub identity: u64,
    /// What else the input can be told by: its extension, and the folder that it was found from.
    extension: OsString,
    root: OsString,
}

fn name_of_folder(folder: &Path) -> OsString {
    let folder = Path::new(".").join(folder).canonicalize().unwrap_or_default();
    folder.file_name().unwrap_or(OsStr::new("cube")).into()
}

fn append(name: &mut PathBuf, separator: &str, suffix: impl AsRef<OsStr>) {
    name.as_mut_os_string().extend([separator.as_ref(), suffix.as_ref()]);
}

/// The jobs in a fixed order, and the paths that could not be searched.
pub fn find(batch: &Batch) -> (Vec<Job>, Vec<Failure>) {
    let (mut failures, mut seen) = (Vec::new(), HashSet::new());
    // The files of each folder, by the given folder and the path from there.
    let mut folders = BTreeMap::<(PathBuf, PathBuf), Vec<PathBuf>>::new();
    for path in &batch.paths {
        let root = if path.is_dir() { path } else { path.parent().unwrap_or(path) };
        let real_root = Path::new(".").join(root).canonicalize().unwrap_or_default();
        let is_shown =
            |entry: &walkdir::DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
        for entry in WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_shown) {
            match entry {
                Ok(entry) if entry.file_type().is_file() => {
                    let relative = entry.path().strip_prefix(root).unwrap_or(entry.path());
                    if seen.insert(real_root.join(relative)) {
                        let folder = relative.parent().unwrap_or(relative).into();
                        folders.entry((root.into(), folder)).or_default().push(entry.into_path());
                    }
                }
                Err(error) if error.loop_ancestor().is_none() => {
                    let place = error.path().unwrap_or(path);
                    let cause = place
                        .metadata()
                        .and_then(|_| place.read_dir())
                        .err()
                        .map_or(error.to_string(), |cause| cause.to_string());
                    failures.push(Failure::Failed(format!(
                        "{}: {cause}; check the path and its permissions",
                        place.display()
                    )));
                }
                _ => {}
            }
        }
    }

    let mut jobs = Vec::new();
    for ((root, folder), files) in folders {
        let (root, depth) = (name_of_folder(&root), folder.components().count());
        let groups = shproj::group_images(&files).into_par_iter().flat_map_iter(|group| {
            let name = match (group.name.is_empty(), folder.as_os_str().is_empty()) {
                (false, _) => folder.join(&group.name),
                (true, false) => folder.clone(),
                (true, true) => root.clone().into(),
            };
            let mut cubes: Vec<_> =
                batch.input.open_all(&group.files).unwrap_or_default().into_iter().map(Some).collect();
            if cubes.len() < 2 {
                cubes = vec![None];
            }
            let (root, digits) = (&root, (cubes.len() - 1).to_string().len());
            let identity = digest((group.files[0].canonicalize().ok(), depth));
            cubes.into_iter().enumerate().map(move |(cube, opened)| {
                let mut name = name.clone();
                if opened.is_some() {
                    append(&mut name, "_", format!("{cube:0digits$}"));
                }
                let extension = group.files[0].extension().unwrap_or_default().into();
                Job {
                    files: group.files.clone(),
                    identity,
                    cube,
                    opened: Mutex::new(opened),
                    name,
                    extension,
                    root: root.clone(),
                }
            })
        });
        jobs.par_extend(groups);
    }

    for i in clashes(batch, &jobs, |a, b| a.extension != b.extension) {
        let Job { name, extension, .. } = &mut jobs[i];
        append(name, ".", extension);
    }
    for i in clashes(batch, &jobs, |a, b| a.root != b.root) {
        jobs[i].name = Path::new(&jobs[i].root).join(&jobs[i].name);
    }
    // Whatever still clashes is numbered, in the order of the inputs' paths.
    while let clashing @ [_, ..] = &clashes(batch, &jobs, |_, _| true)[..] {
        clashing.iter().zip(1..).for_each(|(&i, number)| append(&mut jobs[i].name, "~", format!("{number}")));
    }
    (jobs, failures)
}

/// The jobs that would write the same file as another that `differs`, even where letter case is ignored.
fn clashes(batch: &Batch, jobs: &[Job], differs: impl Fn(&Job, &Job) -> bool) -> Vec<usize> {
    let mut writers = HashMap::<String, Vec<usize>>::new();
    for (i, job) in jobs.iter().enumerate() {
        batch
            .outputs(job)
            .for_each(|output| writers.entry(output.to_string_lossy().to_lowercase()).or_default().push(i));
    }
    let clash = |sharing: &Vec<usize>| sharing[1..].iter().any(|&other| differs(&jobs[sharing[0]], &jobs[other]));
    Vec::from_iter(writers.into_values().filter(clash).flatten().collect::<std::collections::BTreeSet<_>>())
}
