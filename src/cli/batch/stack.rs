//! `--stack`: all of a batch's outputs as one numpy array.

use std::io::{self, Write};
use std::path::Path;

use shproj::{Saved, Target, npy_header};

use super::Batch;
use super::jobs::Job;
use super::ledger::{Ledger, digest};
use crate::cli::failure::{Failure, Result};
use crate::cli::output::cannot_write;

/// Reads the outputs back one at a time, so that unchanged ones count and memory stays small.
pub fn write(path: &Path, batch: &Batch, done: &[(&Job, u64)], ledger: &Ledger) -> Result {
    let full = |path: &Path| std::path::absolute(path).map_err(|error| cannot_write(path, &error));
    let (array, list, folder) = (full(path)?, full(&path.with_extension("names.json"))?, full(&batch.output)?);
    let outputs = || done.iter().flat_map(|(job, _)| batch.outputs(job)).map(|output| folder.join(output));
    if let Some(taken) = outputs().find(|output| [&array, &list].contains(&output)) {
        return Err(Failure::Usage(format!(
            "{} is an input's own output; give `--stack` another name",
            taken.display()
        )));
    }
    let names: Vec<_> =
        done.iter().map(|(job, _)| job.name.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")).collect();
    let stamp = digest((&names, Vec::from_iter(done.iter().map(|(_, stamp)| stamp))));
    if !batch.force && ledger.is_current(&array, stamp) && ledger.is_current(&list, stamp) {
        return Ok(());
    }
    ledger.write(&array, 0, stamp, |file| {
        let count = (batch.degree + 1).pow(2);
        file.write_all(&npy_header(&[done.len(), count, 3]))?;
        for output in done.iter().filter_map(|(job, _)| batch.outputs(job).next()).map(|output| folder.join(output)) {
            let array = match batch.to {
                Target::Npy => std::fs::read(output)?,
                _ => Saved::open(output).and_then(|saved| Target::Npy.export(&saved)).map_err(io::Error::other)?.data,
            };
            file.write_all(
                array.strip_prefix(&npy_header(&[count, 3])[..]).ok_or(io::Error::other("an output has changed"))?,
            )?;
        }
        Ok(())
    })?;
    ledger.write(&list, 0, stamp, |file| file.write_all(format!("{:#}\n", serde_json::json!(names)).as_bytes()))
}
