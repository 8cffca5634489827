//! One environment of a batch: its outputs, and what the ledger knows of them.

use std::path::{Path, PathBuf};

use shproj::Found;

use super::ledger::{self, Ledger, Record};
use crate::cli::console::Console;
use crate::cli::failure::{Failure, Result};
use crate::cli::files::named;

pub struct Item {
    /// See [`Found::name`].
    pub name: PathBuf,
    /// The main output's path from the output folder, by which the ledger knows it.
    pub key: PathBuf,
    /// Its name, in the output folder.
    pub stem: PathBuf,
    /// All that may go with the main output, and that one first.
    files: Vec<PathBuf>,
    /// See [`Record`].
    pub input: u64,
    pub stamp: u64,
}

impl Item {
    pub fn new(found: &Found, folder: &Path, suffixes: &[String], settings: &str) -> Self {
        let stem = folder.join(&found.name);
        Self {
            name: found.name.clone(),
            key: named(&found.name, &suffixes[0]),
            files: suffixes.iter().map(|suffix| named(&stem, suffix)).collect(),
            stem,
            input: ledger::digest(found.files[0].canonicalize().ok()),
            stamp: ledger::stamp(settings, &found.files),
        }
    }

    pub fn output(&self) -> &Path {
        &self.files[0]
    }

    /// The record of its outputs, if they are still as they were written.
    pub fn intact(&self, ledger: &Ledger) -> Option<Record> {
        let record = ledger.records().get(&self.key).copied();
        record.filter(|record| record.state == ledger::state(&self.files))
    }

    pub fn is_current(&self, ledger: &Ledger) -> bool {
        self.intact(ledger).is_some_and(|record| record.stamp == self.stamp)
    }

    /// Has `write` put its files in place by way of a scratch folder, and records them.
    pub fn write(
        &self,
        ledger: &Ledger,
        console: &Console,
        write: impl FnOnce(&Path) -> Result,
    ) -> Result {
        if self.intact(ledger).is_some_and(|record| record.input != self.input) {
            let output = self.output().display();
            console
                .warn(format!("replacing {output}, which an earlier run made from another input"));
        }
        if let Some(folder) = self.stem.parent() {
            std::fs::create_dir_all(folder)
                .map_err(|error| Failure::cannot_write(self.output(), &error))?;
        }
        write(&ledger.scratch())?;
        let state = ledger::state(&self.files);
        ledger.enter(&self.key, Record { input: self.input, stamp: self.stamp, state });
        Ok(())
    }
}
