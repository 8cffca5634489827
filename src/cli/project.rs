//! `shproj project`

use std::path::PathBuf;
use std::time::Instant;

use shproj::{Backend, Saved};

use super::failure::Result;
use super::options::{Engine, Input, degree_parser, describe_adapter, describe_input};
use super::{Console, output};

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
    /// The file to write [default: stdout].
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    engine: Engine,
}

impl Project {
    pub fn run(self, console: &Console) -> Result {
        let environment = self.input.open(&self.inputs)?;
        output::protect(environment.files(), self.output.as_ref())?;
        let projector = self.engine.start()?;
        let start = Instant::now();
        let report = projector.project_and_report(&console.watch("projecting", &environment, 1), self.degree)?;
        if let Some(failure) = &report.gpu_failure {
            console.note(format!("warning: the CPU finished the job, because {failure}"));
        }
        let backend = match (report.backend, projector.gpu()) {
            (Backend::Gpu, Some(gpu)) => format!("gpu ({})", describe_adapter(&gpu.device().adapter_info())),
            (Backend::Reference, _) => "reference".into(),
            _ => "cpu".into(),
        };
        let input = describe_input(&environment);
        console.note(format!("{input}, degree {}, on {backend}: {:.1?}", self.degree, start.elapsed()));
        output::write(self.output.as_deref(), Saved::new(report.sh, environment.chart()).to_json())
    }
}
