//! `shproj compare`

use std::path::PathBuf;
use std::time::Instant;

use serde::Serialize;
use shproj::{Backend, promised_error};

use super::failure::{Failure, Result};
use super::options::{Hardware, Input, degree_parser, describe_adapter, describe_input};
use super::{Console, output};

/// Time each backend and measure its error against the reference.
///
/// The error is norm(result - reference) / norm(reference). A band's error is that band's part of it.
/// Times include reading the input, but not opening the GPU or compiling its kernels.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  shproj compare assets/sunrise.hdr -d 4")]
pub struct Compare {
    /// One image, six faces, or a folder that holds six faces.
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// The highest band, 0 to 128.
    #[arg(short, long, default_value_t = 2, value_parser = degree_parser(), value_name = "N")]
    degree: usize,
    /// Fail above this error [default: 1e-5 up to degree 32, then 1e-4].
    #[arg(long, value_parser = tolerance, value_name = "X")]
    tolerance: Option<f64>,
    /// Print JSON.
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    hardware: Hardware,
}

#[derive(Serialize)]
struct Row {
    name: &'static str,
    seconds: f64,
    error: f64,
    band_errors: Vec<f64>,
}

fn tolerance(text: &str) -> std::result::Result<f64, &'static str> {
    text.parse().ok().filter(|&tolerance| tolerance >= 0.0).ok_or("give a number of at least 0, such as 1e-5")
}

impl Compare {
    pub fn run(self, console: &Console) -> Result {
        self.hardware.start_threads()?;
        let environment = self.input.open(&self.inputs)?;
        let mut results = Vec::new();
        let mut adapter = String::new();
        for (name, backend) in [("gpu", Backend::Gpu), ("cpu", Backend::Cpu), ("reference", Backend::Reference)] {
            let projector = self.hardware.projector(backend)?;
            if let Some(gpu) = projector.gpu() {
                adapter = describe_adapter(&gpu.device().adapter_info());
                projector.project(&console.watch("warming up", &environment, 1), self.degree)?;
            }
            let start = Instant::now();
            let sh = projector.project(&console.watch(name, &environment, 1), self.degree)?;
            results.push((name, start.elapsed().as_secs_f64(), sh));
        }
        let (_, _, reference) = &results[results.len() - 1];
        let rows: Vec<_> = (results.iter())
            .map(|&(name, seconds, ref sh)| Row {
                name,
                seconds,
                error: sh.error_against(reference),
                band_errors: sh.band_errors_against(reference),
            })
            .collect();

        let tolerance = self.tolerance.unwrap_or(promised_error(self.degree));
        let printed = output::print(if self.json {
            let report = serde_json::json!({ "degree": self.degree, "tolerance": tolerance, "adapter": adapter, "backends": rows });
            format!("{report:#}\n")
        } else {
            format!("{}, degree {}\nadapter: {adapter}\n\n{}", describe_input(&environment), self.degree, table(&rows))
        });
        match rows.iter().find(|row| row.error > tolerance) {
            Some(Row { name, error, .. }) => Err(Failure::Failed(format!(
                "the {name} backend's error, {error:.1e}, is above the tolerance of {tolerance:e}"
            ))),
            None => printed,
        }
    }
}

fn table(rows: &[Row]) -> String {
    let line = |label: &str, cell: &dyn Fn(&Row) -> String| {
        format!("{label:<10}{}\n", rows.iter().map(|row| format!("{:>12}", cell(row))).collect::<String>())
    };
    let error = |error: f64| if error == 0.0 { "0".into() } else { format!("{error:.1e}") };
    let mut table = line("", &|row| row.name.into());
    table += &line("time (ms)", &|row| format!("{:.2}", row.seconds * 1e3));
    table += &line("error", &|row| error(row.error));
    for l in 0..rows[0].band_errors.len() {
        table += &line(&format!("  band {l}"), &|row| error(row.band_errors[l]));
    }
    table
}
