//! `--stack`: all of a batch's outputs as one numpy array.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Write};
use std::path::Path;

use npyz::WriterBuilder;
use shproj::{Saved, Target};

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
    ledger.write(&array, Path::new(""), stamp, |file| {
        let shape = [done.len() as u64, (batch.degree as u64 + 1).pow(2), 3];
        let mut array =
            npyz::WriteOptions::new().default_dtype().shape(&shape).writer(BufWriter::new(file)).begin_nd()?;
        for output in done.iter().filter_map(|(job, _)| batch.outputs(job).next()) {
            array.extend(read(&folder.join(output), batch.to)?)?;
        }
        array.finish()
    })?;
    ledger.write(&list, Path::new(""), stamp, |file| {
        file.write_all(format!("{:#}\n", serde_json::json!(names)).as_bytes())
    })
}

fn read(output: &Path, target: Target) -> io::Result<Vec<f32>> {
    if target == Target::Npy {
        return npyz::NpyFile::new(BufReader::new(File::open(output)?))?.into_vec();
    }
    let saved = Saved::open(output).map_err(io::Error::other)?;
    Ok(saved.sh.coefficients().as_flattened().iter().map(|&value| value as f32).collect())
}
