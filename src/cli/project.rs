//! `shproj project`

use std::path::PathBuf;

use super::console::Console;
use super::failure::Result;
use super::options::{BackendOptions, InputOptions, degree_parser};
use super::output::OutputOptions;
use super::shaping::ShapingOptions;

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
    input: InputOptions,
    #[command(flatten)]
    backend: BackendOptions,
    #[command(flatten)]
    shaping: ShapingOptions,
    #[command(flatten)]
    output: OutputOptions,
}

impl Project {
    pub fn run(self, console: &Console) -> Result {
        self.shaping.check_against(self.output.target()?, Some(self.degree))?;
        self.output.check(&self.inputs)?;
        if self.shaping.moving.split_sun {
            self.output.check_room_for_sun()?;
        }
        self.work(console).map_err(|failure| self.output.left_by(failure))
    }

    fn work(&self, console: &Console) -> Result {
        let plan = self.output.plan(self.shaping.moving.split_sun, &self.inputs)?;
        let environment = self.input.open(&self.inputs)?;
        let projector = self.backend.start()?;
        let saved = console.follow_projection(
            &projector,
            &environment,
            self.degree,
            &self.shaping.shaping(),
        )?;
        self.output.write(&saved, plan, console)
    }
}
