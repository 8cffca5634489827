//! `--stack`: all of a batch's outputs as one numpy array, and their names in a list beside it.

use std::collections::HashSet;
use std::ffi::OsString;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use rayon::prelude::*;
use shproj::{Form, NpyStack, Quantity, Saved, Sh, Target};

use super::item::Item;
use super::ledger::{self, Ledger, Record};
use crate::cli::failure::{Failure, Result, refuse_if};
use crate::cli::files::replacing::{check_chosen, check_typed_for_coefficients, form_at};
use crate::cli::files::staged::Staged;
use crate::cli::files::{self, place};

pub struct Stack {
    array: PathBuf,
    list: PathBuf,
    /// The form of the outputs that it is read from.
    target: Target,
    degree: usize,
}

impl Stack {
    pub fn new(path: &Path, target: Target, degree: usize) -> Result<Self> {
        refuse_if(
            !matches!(target, Target::Json | Target::Npy),
            "`--stack` holds native coefficients, so it needs `--to json` or `--to npy`",
        )?;
        refuse_if(
            Target::from_path(path) != Some(Target::Npy) || !place::is_file(path),
            "`--stack` writes a numpy array, so it needs a file that ends in .npy",
        )?;
        Ok(Self { array: path.into(), list: path.with_extension("names.json"), target, degree })
    }

    /// Refuses, before any work, to replace an item's output or a file that is someone else's.
    pub fn check(&self, items: &[&Item], force: bool) -> Result {
        let outputs: HashSet<_> = items.par_iter().map(|item| identity(item.output())).collect();
        for own in [&self.array, &self.list] {
            if outputs.contains(&identity(own)) {
                return Err(Failure::Usage(format!(
                    "{} is an input's own output; give `--stack` another name",
                    own.display()
                )));
            }
        }
        check_typed_for_coefficients(&self.array)?;
        check_chosen(&self.list, force, || self.has_own_list(items))
    }

    /// Anyone might write a list of words. Ours also matches the array beside it, or the inputs.
    fn has_own_list(&self, items: &[&Item]) -> bool {
        let Some(earlier) = self.earlier_names() else { return false };
        let is_our_text = std::fs::read(&self.list).is_ok_and(|text| text == text_of(&earlier));
        is_our_text && (self.earlier_length() == Some(earlier.len()) || all_among(&earlier, items))
    }

    fn earlier_names(&self) -> Option<Vec<String>> {
        serde_json::from_slice(&std::fs::read(&self.list).ok()?).ok()
    }

    fn earlier_length(&self) -> Option<usize> {
        match form_at(&self.array) {
            Some(Form::Stack(length)) => Some(length),
            _ => None,
        }
    }

    /// Whether a stack of only these would be empty, or lack something that the earlier one has.
    pub fn would_lose_rows(&self, done: &[&Item]) -> bool {
        let earlier = self.earlier_names().unwrap_or_default();
        done.is_empty() || self.earlier_length() > Some(done.len()) || !all_among(&earlier, done)
    }

    /// Adds to a failure that the earlier stack still stands.
    pub fn left_by(&self, failure: Failure) -> Failure {
        files::leaving(&self.array, failure)
    }

    /// Writes the array and its list together, unless they are current.
    pub fn write(&self, done: &[&Item], ledger: &Ledger, force: bool) -> Result {
        let key = place::real(&self.array);
        let stamp =
            ledger::digest(Vec::from_iter(done.iter().map(|item| (&item.name, item.stamp))));
        let state = || ledger::state(&[&self.array, &self.list]);
        let is_current = |record: &Record| record.stamp == stamp && record.state == state();
        if !force && ledger.records().get(&key).is_some_and(is_current) {
            return Ok(());
        }
        let in_array = |error| Failure::cannot_write(&self.array, &error);
        let in_list = |error| Failure::cannot_write(&self.list, &error);
        let names = text_of(&names_of(done));
        let array =
            Staged::new(&self.array, None, |file| self.fill(file, done)).map_err(in_array)?;
        let list = Staged::new(&self.list, None, |file| file.write_all(&names)).map_err(in_list)?;
        list.commit().map_err(in_list)?;
        array.commit().map_err(in_array)?;
        ledger.enter(&key, Record { input: 0, stamp, state: state() });
        Ok(())
    }

    /// Reads the outputs back one at a time, so that unchanged ones count and memory stays small.
    fn fill(&self, file: &mut File, done: &[&Item]) -> io::Result<()> {
        let mut stack = NpyStack::new(BufWriter::new(file), done.len(), self.degree)?;
        for item in done {
            stack.push(&self.read_back(item.output())?)?;
        }
        stack.finish()?.flush()
    }

    fn read_back(&self, output: &Path) -> io::Result<Sh> {
        if self.target == Target::Json {
            return Ok(Saved::open(output)?.sh);
        }
        // The stack no more records a quantity than the array does.
        let sh = Sh::from_npy(&std::fs::read(output)?, Quantity::Radiance);
        sh.ok_or_else(|| io::Error::other(format!("{} has changed", output.display())))
    }
}

/// Letter case is ignored, as some file systems ignore it.
fn identity(path: &Path) -> OsString {
    place::real(path).as_os_str().to_ascii_lowercase()
}

fn names_of(items: &[&Item]) -> Vec<String> {
    items.iter().map(|item| item.name.to_string_lossy().replace(MAIN_SEPARATOR, "/")).collect()
}

fn all_among(names: &[String], items: &[&Item]) -> bool {
    let present: HashSet<_> = names_of(items).into_iter().collect();
    names.iter().all(|name| present.contains(name))
}

fn text_of(names: &[String]) -> Vec<u8> {
    format!("{:#}\n", serde_json::json!(names)).into()
}
