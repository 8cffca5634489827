//! `shproj project`

use std::path::PathBuf;

use super::Console;
use super::export::{Destination, check_options};
use super::failure::Result;
use super::options::{Engine, Input, degree_parser};
use super::shaping::Shaping;

/// Project one environment to coefficients.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  shproj project assets/sunrise.hdr -d 4 -o sunrise.json")]
pub struct Project {
    /// One image, six faces, or a folder that holds six faces.
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// The highest band, 0 to 128. There are (N+1)² coefficients.
    #[arg(short, long, default_value_t = 2, value_parser = degree_parser(), value_name = "N")]
    degree: usize,
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    engine: Engine,
    #[command(flatten)]
    shaping: Shaping,
    #[command(flatten)]
    destination: Destination,
}

impl Project {
    pub fn run(self, console: &Console) -> Result {
        check_options(self.destination.target()?, Some(self.degree), &self.shaping)?;
        self.destination.check_room(self.shaping.split_sun)?;
        let environment = self.input.open(&self.inputs)?;
        self.destination.protect(environment.files())?;
        let saved = self.shaping.project(&self.engine.start()?, &environment, self.degree, console)?;
        self.destination.write(&self.shaping.apply(saved)?, console)
    }
}
