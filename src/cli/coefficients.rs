//! Coefficients as an input: saved JSON, or a numpy array.

use std::path::Path;

use shproj::{Kind, Quantity, Saved, Shaping, Target};

use super::console::Console;
use super::failure::{Failure, Result, refuse_if};
use super::options::choice;
use super::shaping::ShapingOptions;

#[derive(clap::Args, Default, PartialEq)]
#[command(next_help_heading = "What a file of coefficients does not record")]
pub struct CoefficientOptions {
    /// The quantity in a .npy file [default: radiance].
    #[arg(long, value_parser = choice::<Quantity>(), value_name = "QUANTITY")]
    holds: Option<Quantity>,
    /// The kind of image that they came from, which sets an engine's axes [default: none, so the
    /// axes are kept].
    #[arg(long, value_parser = choice::<Kind>(), value_name = "KIND")]
    source: Option<Kind>,
}

impl CoefficientOptions {
    /// Reads coefficients, cut to `degree` and not yet shaped.
    pub fn load(
        &self,
        path: &Path,
        degree: Option<usize>,
        shaping: &ShapingOptions,
        console: &Console,
    ) -> Result<Saved> {
        refuse_if(
            shaping.moving.split_sun,
            "`--split-sun` needs the image itself, not saved coefficients",
        )?;
        let mut saved = self.open(path, console)?;
        match (saved.source, self.source) {
            (Some(own), Some(given)) if own.kind != given => {
                return Err(contradiction(path, own.kind, "--source"));
            }
            (own, given) => saved.source = own.or(given.map(Into::into)),
        }
        let cut = Shaping { degree, ..Shaping::default() }.apply(saved);
        cut.map_err(|error| Failure::about(path, &error))
    }

    fn open(&self, path: &Path, console: &Console) -> Result<Saved> {
        if Target::from_path(path) == Some(Target::Npy) {
            let saved = Saved::open_npy(path, self.holds.unwrap_or_default())?;
            if self.holds.is_none() {
                let name = path.display();
                console
                    .note(format!("taking {name} for radiance; `--holds` names another quantity"));
            }
            return Ok(saved);
        }
        let saved = Saved::open(path)?;
        if self.holds.is_some_and(|given| given != saved.sh.quantity()) {
            return Err(contradiction(path, saved.sh.quantity(), "--holds"));
        }
        Ok(saved)
    }
}

fn contradiction(path: &Path, recorded: impl std::fmt::Display, option: &str) -> Failure {
    Failure::Usage(format!("{} records {recorded}; leave out `{option}`", path.display()))
}
