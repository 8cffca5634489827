//! `shproj batch`

mod jobs;
mod ledger;
mod stack;

use std::path::{Path, PathBuf};
use std::sync::Mutex;

use shproj::{Export, Projector, Target};

use super::Console;
use super::export::{check_options, sun_path};
use super::failure::{Failure, Result};
use super::options::{Engine, Input, degree_parser};
use super::shaping::Shaping;
use jobs::Job;
use ledger::Ledger;

/// Project many environments, and redo only what has changed.
///
/// The tree is mirrored: a/sky.hdr under a given folder becomes DIR/a/sky.json. Six faces are found
/// by name. A bad file is reported, the rest go on, and the exit status is then 1.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  shproj batch assets -o probes --to npy --stack probes/all.npy")]
pub struct Batch {
    /// Images, and folders to search.
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The folder to write to.
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// The highest band, 0 to 128.
    #[arg(short, long, default_value_t = 2, value_parser = degree_parser(), value_name = "N")]
    degree: usize,
    /// Redo everything.
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    engine: Engine,
    #[command(flatten)]
    shaping: Shaping,
    /// The form of the outputs.
    #[arg(long, value_enum, default_value_t, value_name = "TARGET", help_heading = "Output")]
    to: Target,
    /// Also write one array of shape (files, coefficients, 3), and its names in FILE.names.json.
    #[arg(long, value_name = "FILE.npy", help_heading = "Output")]
    stack: Option<PathBuf>,
}

enum Outcome {
    Written,
    /// As on a full disk. The earlier output stays, and the next run redoes it.
    NotWritten,
    /// The earlier output has been removed.
    BadInput,
}

impl Batch {
    pub fn run(self, console: &Console) -> Result {
        check_options(self.to, Some(self.degree), &self.shaping)?;
        if self.stack.is_some() && !matches!(self.to, Target::Json | Target::Npy) {
            return Err(Failure::Usage(
                "`--stack` holds native coefficients, so it needs `--to json` or `--to npy`".into(),
            ));
        }
        if self.stack.as_ref().is_some_and(|path| Target::from_path(path) != Some(Target::Npy)) {
            return Err(Failure::Usage("`--stack` writes a numpy array, so its file must end in .npy".into()));
        }
        self.engine.start_threads()?;
        let (jobs, failures) = jobs::find(&self);
        failures.iter().for_each(|failure| console.error(failure));
        if jobs.is_empty() {
            return Err(Failure::Failed("found no images; check the paths".into()));
        }
        let ledger = Ledger::open(&self.output, self.to.extension(), console)?;
        let settings = format!(
            "{} {} {:?} {:?} {:?} {}",
            env!("CARGO_PKG_VERSION"),
            self.degree,
            self.to,
            self.input,
            self.shaping,
            self.engine.identity()
        );
        let stamped = jobs.iter().map(|job| (job, ledger::stamp(&settings, &job.files, job.cube)));
        let is_current = |(job, stamp): &(&Job, u64)| {
            !self.force && self.outputs(job).all(|output| ledger.is_current(&output, *stamp))
        };
        let (mut done, pending): (Vec<_>, Vec<_>) = stamped.partition(is_current);
        let (unchanged, inputs) = (done.len(), jobs.iter().map(|job| job.identity).collect());
        for output in pending.iter().filter_map(|(job, _)| self.outputs(job).next()) {
            if ledger.is_anothers(&output, &inputs) {
                console.warn(format!(
                    "replacing {}, which an earlier run made from another input",
                    self.output.join(output).display()
                ));
            }
        }

        let mut kept = Vec::new();
        for (job, stamp, outcome) in self.work(pending, &ledger, console)? {
            match outcome {
                Outcome::Written => done.push((job, stamp)),
                Outcome::NotWritten => kept.push(job),
                Outcome::BadInput => {}
            }
        }
        done.sort_by_key(|(job, _)| job.name.as_os_str());
        if let Some(path) = &self.stack {
            stack::write(path, &self, &done, &ledger)?;
            if self.shaping.split_sun {
                console.note("the stack holds the skies without their suns, which are with each file's own output");
            }
        }
        let standing = done.iter().map(|(job, _)| *job).chain(kept).flat_map(|job| self.outputs(job)).collect();
        ledger.close(&inputs, &standing)?;

        let failed = failures.len() + jobs.len() - done.len();
        let summary = format!("{} projected, {unchanged} unchanged, {failed} failed", done.len() - unchanged);
        if failed > 0 {
            return Err(Failure::Failed(summary));
        }
        console.note(summary);
        Ok(())
    }

    /// One file to a thread. A thread that runs out of files helps with the others' bands.
    fn work<'a>(
        &self,
        pending: Vec<(&'a Job, u64)>,
        ledger: &Ledger,
        console: &Console,
    ) -> Result<Vec<(&'a Job, u64, Outcome)>> {
        if pending.is_empty() {
            return Ok(Vec::new());
        }
        let (projector, progress) = (self.engine.projector()?, console.progress("projecting", pending.len() as u64));
        let (queue, console) = (Mutex::new(pending.into_iter()), console.above(&progress));
        let run = |(job, stamp): (&'a Job, u64)| {
            let outcome = match self.project(job, &projector, ledger, &console) {
                Ok(export) => self
                    .write(job, stamp, export, ledger)
                    .inspect_err(|failure| console.error(failure))
                    .map_or(Outcome::NotWritten, |()| Outcome::Written),
                Err(failure) => {
                    console.error(&failure);
                    self.outputs(job).for_each(|output| ledger.discard(&output));
                    Outcome::BadInput
                }
            };
            progress.advance(1);
            (job, stamp, outcome)
        };
        let by_thread = rayon::broadcast(|_| Vec::from_iter(std::iter::from_fn(|| queue.lock().ok()?.next()).map(run)));
        Ok(by_thread.into_iter().flatten().collect())
    }

    /// A job's file, and then its sun's if it has one, within the output folder.
    fn outputs(&self, job: &Job) -> impl Iterator<Item = PathBuf> + use<> {
        let mut name = job.name.clone().into_os_string();
        name.extend([".", self.to.extension()].map(std::ffi::OsStr::new));
        let sun = (self.shaping.split_sun && !self.to.holds_sun()).then(|| sun_path(name.as_ref()));
        [name.into()].into_iter().chain(sun)
    }

    fn project(&self, job: &Job, projector: &Projector, ledger: &Ledger, console: &Console) -> Result<Export> {
        let opened = job.opened.lock().ok().and_then(|mut opened| opened.take());
        let environment = opened.map_or_else(|| self.input.open(&job.files), Ok)?;
        // Beside an image, a file of that name is more likely its licence or its metadata than an old output.
        let folder_of = |path: &Path| Path::new(".").join(path).parent()?.canonicalize().ok();
        let is_in_the_way = |output: &PathBuf| {
            ledger.is_foreign(output) && folder_of(&self.output.join(output)) == folder_of(&job.files[0])
        };
        if let Some(output) = self.outputs(job).find(is_in_the_way) {
            let path = self.output.join(output);
            return Err(Failure::Failed(format!(
                "{} was not written by shproj; move it, or choose another output folder",
                path.display()
            )));
        }
        let export = self
            .shaping
            .project_quietly(projector, &environment, self.degree, console)
            .and_then(|(saved, _)| self.to.export(&self.shaping.apply(saved)?));
        export.map_err(|error| Failure::about(&job.files[0], &error))
    }

    fn write(&self, job: &Job, stamp: u64, export: Export, ledger: &Ledger) -> Result {
        let contents = [export.data].into_iter().chain(export.sun.map(String::into_bytes));
        self.outputs(job).zip(contents).try_for_each(|(output, data)| {
            ledger.write(&output, job.identity, stamp, |file| std::io::Write::write_all(file, &data))
        })
    }
}
