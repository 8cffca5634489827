//! `--to` and `-o`: the form of the output, and where it goes.

use std::path::{Path, PathBuf};

use shproj::{Saved, Sun, Target};

use super::failure::{Failure, Result};
use super::shaping::Shaping;
use super::{Console, output};

#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub struct Destination {
    /// The form of the output [default: by the extension .npy, .wgsl, .glsl or .hlsl, else json].
    #[arg(long, value_name = "TARGET")]
    to: Option<Target>,
    /// The file to write [default: stdout].
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

/// The name of a choice on the command line.
pub fn name_of(choice: impl clap::ValueEnum) -> String {
    choice.to_possible_value().map(|value| value.get_name().into()).unwrap_or_default()
}

/// The file that holds the sun, beside an output that has no room for it.
pub fn sun_path(output: &Path) -> PathBuf {
    output.with_extension("sun.json")
}

/// Refuses, before any work, the options that `target` cannot honour.
pub fn check_options(target: Target, degree: Option<usize>, shaping: &Shaping) -> Result {
    let problem = match (target.quantity(), shaping.quantity) {
        _ if degree > Some(target.max_degree()) => {
            format!("holds degree {} at most; lower `--degree`", target.max_degree())
        }
        _ if target.is_engine() && shaping.axes.is_some() => "sets its own axes; leave out `--axes`".into(),
        (Some(own), Some(asked)) if own != asked => format!("always holds {}; leave out `--quantity`", name_of(own)),
        _ => return Ok(()),
    };
    Err(Failure::Usage(format!("`--to {}` {problem}", name_of(target))))
}

impl Destination {
    pub fn target(&self) -> Result<Target> {
        if self.output.as_deref().and_then(crate::render::Format::of).is_some() {
            return Err(Failure::Usage("the output is coefficients, not a picture; `shproj render` draws them".into()));
        }
        match (self.to, self.output.as_ref().and_then(Target::from_path)) {
            (Some(asked), Some(named)) if asked != named => Err(Failure::Usage(format!(
                "`--to {}` does not make a .{} file; change one of them",
                name_of(asked),
                named.extension()
            ))),
            (asked, named) => Ok(asked.or(named).unwrap_or_default()),
        }
    }

    /// Refuses to replace one of `inputs`, with the output or with its sun.
    pub fn protect<'a>(&self, inputs: impl IntoIterator<Item = &'a Path>) -> Result {
        let beside =
            self.output.as_deref().filter(|_| self.target().is_ok_and(|target| !target.holds_sun())).map(sun_path);
        inputs
            .into_iter()
            .try_for_each(|input| self.output.iter().chain(&beside).try_for_each(|path| output::protect(input, path)))
    }

    /// Refuses to drop a sun for lack of a file to put it beside.
    pub fn check_room(&self, has_sun: bool) -> Result {
        let target = self.target()?;
        if has_sun && !target.holds_sun() && !self.output.as_deref().is_some_and(output::is_for_a_file) {
            let name = name_of(target);
            return Err(Failure::Usage(format!(
                "`--to {name}` has no room for the sun; give `-o FILE`, and it goes in a .sun.json beside that"
            )));
        }
        Ok(())
    }

    pub fn write(&self, saved: &Saved, console: &Console) -> Result {
        self.check_room(saved.sun.flatten().is_some())?;
        let target = self.target()?;
        let export = target.export(saved)?;
        let Some(path) = self.output.as_deref().filter(|path| output::is_for_a_file(path)) else {
            return self
                .output
                .as_ref()
                .map_or_else(|| output::print(&export.data), |device| output::save(device, &export.data));
        };
        // Both files are written before either replaces an earlier one.
        let beside = sun_path(path);
        let sun = export.sun.map(|sun| output::Staged::beside(&beside, sun)).transpose()?;
        output::save(path, export.data)?;
        let holds_a_sun = |text: Vec<u8>| serde_json::from_slice::<Option<Sun>>(&text).is_ok();
        match sun {
            Some(sun) => sun.commit(),
            // An earlier run's sun would be added to coefficients that now include it.
            None if !target.holds_sun() && std::fs::read(&beside).is_ok_and(holds_a_sun) => {
                console.note(format!("removing {}, since the sun is no longer split off", beside.display()));
                std::fs::remove_file(&beside).map_err(|error| output::cannot_write(&beside, &error))
            }
            None => Ok(()),
        }
    }
}
