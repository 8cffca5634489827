//! `shproj analyze`

use std::path::PathBuf;

use shproj::Analysis;

use super::console::Console;
use super::failure::Result;
use super::files::place::print;
use super::options::{BackendOptions, InputOptions, degree_parser};

/// Show how well each degree lights the scene.
///
/// Each row compares a degree's irradiance with the true cosine-weighted integral. Errors and the
/// minimum are relative to the true irradiance's RMS value.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  shproj analyze assets/sunrise.hdr")]
pub struct Analyze {
    /// One image, six faces, or a folder that holds six faces.
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// The highest degree to measure, 0 to 128.
    #[arg(short, long, default_value_t = 8, value_parser = degree_parser(), value_name = "N")]
    degree: usize,
    /// Print JSON, with fractions in place of percentages.
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    input: InputOptions,
    #[command(flatten)]
    backend: BackendOptions,
}

impl Analyze {
    pub fn run(self, console: &Console) -> Result {
        let environment = self.input.open(&self.inputs)?;
        let analysis = self
            .backend
            .start()?
            .analyze(&console.watch("analyzing", &environment, 2), self.degree)?;
        console.remark(&environment, analysis.remarks, analysis.gpu_failure.as_deref());
        print(if self.json {
            format!("{:#}\n", serde_json::json!(analysis))
        } else {
            describe(&analysis)
        })
    }
}

fn describe(analysis: &Analysis) -> String {
    let mut text = String::from("degree  missed energy  RMS error  worst error  minimum\n");
    for fit in &analysis.degrees {
        let [energy, rms, worst, least] =
            [fit.missed_energy, fit.rms_error, fit.max_error, fit.min_irradiance]
                .map(|part| 100.0 * part);
        text += &format!("{:6} {energy:13.3}% {rms:9.2}% {worst:11.2}% {least:7.1}%\n", fit.degree);
    }
    let vector = |[x, y, z]: [f64; 3]| format!("{x:.3}, {y:.3}, {z:.3}");
    let direction = analysis.dominant_direction.map_or("none, the light is even".into(), vector);
    text += &format!("\ndominant direction: {direction}\n");
    let ringing: Vec<_> = analysis
        .degrees
        .iter()
        .filter(|fit| fit.rings())
        .map(|fit| fit.degree.to_string())
        .collect();
    if !ringing.is_empty() {
        text += &format!(
            "--dering would help: irradiance is negative somewhere at degree {}\n",
            ringing.join(", ")
        );
    }
    if let Some(sun) = analysis.sun {
        text += &format!(
            "--split-sun would help: there is a compact source towards {}\n",
            vector(sun.direction)
        );
    }
    text
}
