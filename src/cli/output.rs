//! `--to` and `-o`: the form of one export, and where it goes.

use std::path::{Path, PathBuf};

use shproj::{Saved, Target};

use super::console::Console;
use super::failure::{Failure, Result};
use super::files::map_files::check_not_with_maps;
use super::files::sun_file::Companions;
use super::files::{self, place, replacing};
use super::options::choice;

#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub struct OutputOptions {
    /// The form of the output [default: by the extension .npy, .wgsl, .glsl or .hlsl, else json].
    #[arg(long, value_parser = choice::<Target>(), value_name = "TARGET")]
    to: Option<Target>,
    /// The file to write [default: stdout].
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Replace a .sun.json that shproj did not write, or the coefficients that hold a bake's sun.
    #[arg(long)]
    force: bool,
}

impl OutputOptions {
    pub fn target(&self) -> Result<Target> {
        match (self.to, self.output.as_ref().and_then(Target::from_path)) {
            (Some(asked), Some(named)) if asked != named => Err(Failure::Usage(format!(
                "`--to {asked}` does not make a .{} file; change one of them",
                named.extension()
            ))),
            (asked, named) => Ok(asked.or(named).unwrap_or_default()),
        }
    }

    /// The output, unless that is a stream.
    fn file(&self) -> Option<&Path> {
        self.output.as_deref().filter(|path| place::is_file(path))
    }

    /// Refuses an output that would replace what it should not.
    pub fn check(&self, inputs: &[PathBuf]) -> Result {
        let Some(path) = self.file() else { return Ok(()) };
        replacing::check_not_input(path, inputs)?;
        replacing::check_typed_for_coefficients(path)
    }

    /// Checks the sun files, before the work. With no file for the output there are none.
    pub fn plan(&self, is_split: bool, inputs: &[PathBuf]) -> Result<Option<Companions>> {
        let Some(path) = self.file() else { return Ok(None) };
        check_not_with_maps(&path.with_extension(""), path, self.force)?;
        let companions = Companions::plan(path, self.target()?, is_split, self.force)?;
        for sun in companions.suns() {
            replacing::check_not_input(sun, inputs)?;
        }
        Ok(Some(companions))
    }

    /// Refuses a sun that would have nowhere to go.
    pub fn check_room_for_sun(&self) -> Result {
        let target = self.target()?;
        if !target.holds_sun() && self.file().is_none() {
            return Err(Failure::Usage(format!(
                "`--to {target}` has no room for the sun; give `-o FILE`, and it goes in a \
                 .sun.json beside that"
            )));
        }
        Ok(())
    }

    pub fn write(&self, saved: &Saved, plan: Option<Companions>, console: &Console) -> Result {
        let export = self.target()?.export(saved)?;
        match (plan, &self.output) {
            (Some(companions), _) => companions.write(&export, None, console),
            (None, Some(stream)) => place::save(stream, &export.data),
            (None, None) => place::print(&export.data),
        }
    }

    /// Adds to a failure that the earlier output still stands.
    pub fn left_by(&self, failure: Failure) -> Failure {
        match self.file() {
            Some(file) => files::leaving(file, failure),
            None => failure,
        }
    }
}
