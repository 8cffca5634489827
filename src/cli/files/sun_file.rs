//! The file that holds the sun, beside an export that has no room for it.

use std::path::{Path, PathBuf};

use shproj::{Export, Form, Saved, Sun, Target};

use super::replacing::{check_chosen, form_at, start_of};
use super::staged::{follow_links, write_together};
use crate::cli::console::Console;
use crate::cli::failure::{Failure, Result};

/// An export's place, and the sun files that change with it.
pub struct Companions {
    export: PathBuf,
    suns: Vec<PathBuf>,
}

impl Companions {
    /// Finds the sun files that a new export at `path` needs, or that would be read with it.
    /// Fails if one of them may not be replaced.
    pub fn plan(path: &Path, target: Target, is_split: bool, force: bool) -> Result<Self> {
        let is_needed = is_split && !target.holds_sun();
        let mut suns = Vec::new();
        if is_needed {
            check_not_shared(path)?;
            suns.push(Export::sun_path(path));
        }
        // Through a link the export has two names, and a sun may stand beside either.
        for name in [path.into(), follow_links(path)] {
            let sun = Export::sun_path(&name);
            let is_stale = holds_a_sun(&sun) || (is_needed && form_at(&sun) == Some(Form::NoSun));
            if is_stale && !suns.contains(&sun) && is_read_with(&name, target) {
                suns.push(sun);
            }
        }
        for sun in &suns {
            check_chosen(sun, force, || matches!(form_at(sun), Some(Form::Sun | Form::NoSun)))?;
        }
        Ok(Self { export: path.into(), suns })
    }

    pub fn suns(&self) -> &[PathBuf] {
        &self.suns
    }

    /// Writes all of them together. The export comes last, since `make` goes by its time.
    pub fn write(&self, export: &Export, scratch: Option<&Path>, console: &Console) -> Result {
        self.write_with(Vec::new(), export, scratch, console)
    }

    /// The same, after other `files` that go with them.
    pub fn write_with<'a>(
        &self,
        mut files: Vec<(PathBuf, &'a [u8])>,
        export: &'a Export,
        scratch: Option<&Path>,
        console: &Console,
    ) -> Result {
        self.warn_of_a_lookalike(console);
        let sun = export.sun.as_deref().unwrap_or(Export::NO_SUN).as_bytes();
        files.extend(self.suns.iter().map(|place| (place.clone(), sun)));
        files.push((self.export.clone(), &export.data));
        write_together(&files, scratch)?;
        if export.sun.is_none() {
            for sun in &self.suns {
                console.note(format!("{} is now null, so that no sun counts twice", sun.display()));
            }
        }
        Ok(())
    }

    /// `p.sun.json` is easily taken for the sun of `p.npy`.
    fn warn_of_a_lookalike(&self, console: &Console) {
        let (own, lookalike) =
            (Export::sun_path(&self.export), self.export.with_extension("sun.json"));
        let is_read_with_sun =
            self.export.extension().is_some_and(|ends| ends == "npy" || ends == "txt");
        if is_read_with_sun && holds_a_sun(&lookalike) && !own.exists() {
            console.warn(format!(
                "{} is not the sun of {}; that is {}, if it has one",
                lookalike.display(),
                self.export.display(),
                own.display()
            ));
        }
    }
}

/// Whether a program could take a light from this file, be it ours or not.
fn holds_a_sun(path: &Path) -> bool {
    let start = start_of(path, Form::MAX_BYTES).unwrap_or_default();
    serde_json::from_slice::<Sun>(&start).is_ok()
}

/// Whether the sun file beside `export` goes with its new form or with its earlier one.
fn is_read_with(export: &Path, target: Target) -> bool {
    let had_no_room = export.exists() && Saved::open(export).is_err();
    (!target.holds_sun() || had_no_room) && twin_of(export).is_none()
}

/// Another export whose sun has the same name. Only `X` and `X.json` are such a pair.
fn twin_of(export: &Path) -> Option<PathBuf> {
    let sun = Export::sun_path(export);
    let bare = sun.with_extension("").with_extension("");
    let is_twin = |other: &PathBuf| {
        other != export && Export::sun_path(other) == sun && form_at(other) == Some(Form::Export)
    };
    [sun.with_extension("").with_extension("json"), bare].into_iter().find(is_twin)
}

fn check_not_shared(export: &Path) -> Result {
    let Some(twin) = twin_of(export) else { return Ok(()) };
    Err(Failure::Failed(format!(
        "{} would be taken for the sun of {} too; choose another path",
        Export::sun_path(export).display(),
        twin.display()
    )))
}
