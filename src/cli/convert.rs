//! `shproj convert`

use std::path::PathBuf;

use super::Console;
use super::export::{Destination, check_options, name_of};
use super::failure::Result;
use super::options::degree_parser;
use super::shaping::Shaping;

/// Turn saved coefficients into another form.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  shproj convert sunrise.json --rotate y:90 --to three -o probe.json")]
pub struct Convert {
    /// A file that `shproj project` wrote.
    #[arg(value_name = "SAVED.json")]
    saved: PathBuf,
    /// Keep the bands up to this one [default: all that the target holds].
    #[arg(short, long, value_parser = degree_parser(), value_name = "N")]
    degree: Option<usize>,
    #[command(flatten)]
    shaping: Shaping,
    #[command(flatten)]
    destination: Destination,
}

impl Convert {
    pub fn run(self, console: &Console) -> Result {
        let target = self.destination.target()?;
        check_options(target, self.degree, &self.shaping)?;
        self.destination.protect([self.saved.as_path()])?;
        let mut saved = self.shaping.load(&self.saved, self.degree)?;
        if saved.sh.degree() > target.max_degree() {
            console.note(format!(
                "keeping degree {} of {}, which is all that {} holds",
                target.max_degree(),
                saved.sh.degree(),
                name_of(target)
            ));
            saved = saved.with_degree(target.max_degree())?;
        }
        self.destination.write(&self.shaping.apply(saved)?, console)
    }
}
