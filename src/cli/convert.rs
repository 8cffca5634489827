//! `shproj convert`

use std::path::PathBuf;

use shproj::Shaping;

use super::coefficients::CoefficientOptions;
use super::console::Console;
use super::failure::Result;
use super::options::degree_parser;
use super::output::OutputOptions;
use super::shaping::ShapingOptions;

/// Turn saved coefficients into another form.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  shproj convert sunrise.json --rotate y:90 --to three -o probe.json"
)]
#[command(mut_arg("split_sun", |split_sun| split_sun.hide(true)))]
pub struct Convert {
    /// JSON that `shproj project` wrote, or a .npy array of shape ((N+1)², 3).
    #[arg(value_name = "SAVED")]
    saved: PathBuf,
    /// Keep the bands up to this one [default: all that the target holds].
    #[arg(short, long, value_parser = degree_parser(), value_name = "N")]
    degree: Option<usize>,
    #[command(flatten)]
    shaping: ShapingOptions,
    #[command(flatten)]
    output: OutputOptions,
    #[command(flatten)]
    coefficients: CoefficientOptions,
}

impl Convert {
    pub fn run(self, console: &Console) -> Result {
        self.shaping.check_against(self.output.target()?, self.degree)?;
        self.output.check(std::slice::from_ref(&self.saved))?;
        self.work(console).map_err(|failure| self.output.left_by(failure))
    }

    fn work(&self, console: &Console) -> Result {
        let saved = self.coefficients.load(&self.saved, self.degree, &self.shaping, console)?;
        if saved.sun.is_some() {
            self.output.check_room_for_sun()?;
        }
        let plan = self.output.plan(saved.is_split(), std::slice::from_ref(&self.saved))?;
        let target = self.output.target()?;
        if target.is_engine() && saved.source.is_none() {
            console.note("they have no source, so their axes are kept; `--source` gives them one");
        }
        let held = saved.sh.degree();
        let kept = held.min(target.max_degree());
        if kept < held {
            console
                .note(format!("keeping degree {kept} of {held}, which is all that {target} holds"));
        }
        let shaping = Shaping { degree: Some(kept), ..self.shaping.shaping() };
        self.output.write(&shaping.apply(saved)?, plan, console)
    }
}
