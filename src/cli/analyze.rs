//! `shproj analyze`

use std::path::PathBuf;

use shproj::{Advice, Analysis, Remedy};

use super::console::Console;
use super::failure::{Failure, Result, refuse_if};
use super::files::place::print;
use super::options::{BackendOptions, InputOptions, degree_parser};
use super::shaping::ShapingOptions;

/// Show how well each degree lights the scene.
///
/// Each row compares a degree's irradiance with the true cosine-weighted integral. Errors and the
/// minimum are relative to the true irradiance's RMS value. It then tries what might help.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  shproj analyze assets/sunrise.hdr -d 2 --split-sun")]
#[command(mut_arg("quantity", |quantity| quantity.hide(true)))]
pub struct Analyze {
    /// One image, six faces, or a folder that holds six faces.
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// The degree in use, 0 to 128 [default: rows up to 8, and advice for 2].
    #[arg(short, long, value_parser = degree_parser(), value_name = "N")]
    degree: Option<usize>,
    /// Print JSON, with fractions in place of percentages.
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    input: InputOptions,
    #[command(flatten)]
    backend: BackendOptions,
    #[command(flatten)]
    shaping: ShapingOptions,
}

impl Analyze {
    pub fn run(self, console: &Console) -> Result {
        refuse_if(
            self.shaping.quantity.is_some(),
            "`analyze` always measures irradiance; leave out `--quantity`",
        )?;
        let environment = self.input.open(&self.inputs)?;
        let (highest, in_use) = self.degree.map_or((8, 2), |degree| (degree, degree));
        let (projector, shaping) = (self.backend.start()?, self.shaping.shaping());
        let watched = console.watch("analyzing", &environment, 2 + u64::from(shaping.split_sun));
        let analysis = projector.analyze_shaped(&watched, highest, &shaping);
        let analysis = analysis.map_err(|error| Failure::about(&self.inputs[0], &error))?;
        console.remark(&environment, analysis.remarks, analysis.gpu_failure.as_deref());
        let advice = analysis.advice(in_use)?;
        if !self.json {
            return print(describe(&analysis) + &describe_advice(&advice, in_use));
        }
        let mut json = serde_json::json!(analysis);
        json["advice"] = serde_json::json!(advice);
        print(format!("{json:#}\n"))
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
    if let Some(sun) = analysis.sun {
        text += &format!("compact source: {}\n", vector(sun.direction));
    }
    text
}

fn describe_advice(advice: &[Advice], degree: usize) -> String {
    let mut text = format!("\nAt degree {degree}:\n");
    for Advice { remedy, before, after, .. } in advice {
        let [from, to] = [before, after].map(|fit| format!("{:.2}%", 100.0 * fit.rms_error));
        let least = 100.0 * before.min_irradiance;
        text += &if *remedy == Remedy::SplitSun {
            let times = before.rms_error / after.rms_error;
            format!("  --split-sun cuts the RMS error {times:.1} times, from {from} to {to}\n")
        } else {
            format!(
                "  --dering lifts the minimum from {least:.2}% to 0, and takes the RMS error from {from} to {to}\n"
            )
        };
    }
    if advice.is_empty() {
        text += "  adding --split-sun or --dering would help little, if at all\n";
    }
    text
}
