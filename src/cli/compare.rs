//! `shproj compare`

use std::path::PathBuf;
use std::time::{Duration, Instant};

use indicatif::HumanDuration;
use serde::Serialize;
use shproj::gpu::Gpu;
use shproj::{Backend, Chart, Environment, Projector, Sh, promised_error};

use super::console::{Console, describe_adapter};
use super::failure::{Failure, Result};
use super::files::place::print;
use super::options::{HardwareOptions, InputOptions, degree_parser};

/// A longer wait for the reference is announced.
const LONG: Duration = Duration::from_secs(3);

/// Time each backend and measure its error against the reference.
///
/// The error is norm(result - reference) / norm(reference). A band's error is that band's part of
/// it. Times include reading the input, but not opening the GPU or compiling its kernels. Where the
/// adapter has timestamp queries, the kernels' own time is given too.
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
    input: InputOptions,
    #[command(flatten)]
    hardware: HardwareOptions,
}

/// One backend's projection.
struct Trial {
    name: &'static str,
    sh: Sh,
    time: Duration,
    kernel_time: Option<Duration>,
}

#[derive(Serialize)]
struct Score {
    name: &'static str,
    seconds: f64,
    kernel_seconds: Option<f64>,
    error: f64,
    band_errors: Vec<f64>,
}

fn tolerance(text: &str) -> std::result::Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|&tolerance| tolerance >= 0.0)
        .ok_or("give a number of at least 0, such as 1e-5")
}

impl Compare {
    pub fn run(self, console: &Console) -> Result {
        self.hardware.start_threads()?;
        let environment = self.input.open(&self.inputs)?;
        let gpu = self.hardware.gpu()?.timed()?;
        let adapter = describe_adapter(&gpu.device().adapter_info());
        let gpu = Projector::on_gpu(gpu);
        let first =
            gpu.project_and_report(&console.watch("warming up", &environment, 1), self.degree)?;
        console.remark(&environment, first.remarks, None);

        let run = |name, projector: &Projector| {
            Trial::new(name, projector, &console.watch(name, &environment, 1), self.degree)
        };
        let on_gpu = run("gpu", &gpu)?;
        let on_cpu = run("cpu", &Projector::new(Backend::Cpu)?)?;
        let wait = on_cpu.time + reference_time(environment.chart(), self.degree)?;
        if wait > LONG {
            console.note(format!("the reference will take about {}", HumanDuration(wait)));
        }
        let reference = run("reference", &Projector::new(Backend::Reference)?)?;
        let rows = [&on_gpu, &on_cpu, &reference].map(|run| run.against(&reference.sh));

        let tolerance = self.tolerance.unwrap_or(promised_error(self.degree));
        let printed = print(if self.json {
            let report = serde_json::json!({
                "degree": self.degree,
                "tolerance": tolerance,
                "adapter": adapter,
                "backends": rows,
            });
            format!("{report:#}\n")
        } else {
            format!(
                "{}, degree {}\nadapter: {adapter}\n\n{}",
                environment.chart(),
                self.degree,
                table(&rows)
            )
        });
        match rows.iter().find(|row| row.error > tolerance) {
            Some(Score { name, error, .. }) => Err(Failure::Failed(format!(
                "the {name} backend's error, {error:.1e}, is above the tolerance of {tolerance:e}"
            ))),
            None => printed,
        }
    }
}

impl Trial {
    fn new(
        name: &'static str,
        projector: &Projector,
        environment: &Environment,
        degree: usize,
    ) -> Result<Self> {
        let kernel_time = || projector.gpu().and_then(Gpu::kernel_time);
        let (kernels_before, start) = (kernel_time(), Instant::now());
        let sh = projector.project(environment, degree)?;
        let time = start.elapsed();
        Ok(Self {
            name,
            sh,
            time,
            kernel_time: kernel_time().zip(kernels_before).map(|(now, before)| now - before),
        })
    }

    fn against(&self, reference: &Sh) -> Score {
        Score {
            name: self.name,
            seconds: self.time.as_secs_f64(),
            kernel_seconds: self.kernel_time.map(|time| time.as_secs_f64()),
            error: self.sh.error_against(reference),
            band_errors: self.sh.band_errors_against(reference),
        }
    }
}

/// How long the reference's arithmetic will take, from a trial of a few milliseconds on one thread.
fn reference_time(chart: Chart, degree: usize) -> Result<Duration> {
    let side = 600 / (degree + 6);
    let small = Chart::of_height(chart.kind(), if chart.faces() == 1 { 2 * side } else { side })?;
    let white = Sh::ambient([1.0; 3], 0)?.reconstruct(small);
    let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build();
    let one_thread =
        one_thread.map_err(|error| Failure::Failed(format!("cannot start a thread: {error}")))?;
    let reference = Projector::new(Backend::Reference)?;
    let trial =
        one_thread.install(|| Trial::new("trial", &reference, &white.environment(), degree))?;
    let texels_a_thread = chart.texels() as f64 / rayon::current_num_threads() as f64;
    Ok(trial.time.mul_f64(texels_a_thread / small.texels() as f64))
}

fn table(rows: &[Score]) -> String {
    let line = |label: &str, cell: &dyn Fn(&Score) -> String| {
        format!(
            "{label:<10}{}\n",
            rows.iter().map(|row| format!("{:>12}", cell(row))).collect::<String>()
        )
    };
    let error = |error: f64| if error == 0.0 { "0".into() } else { format!("{error:.1e}") };
    let mut table = line("", &|row| row.name.into());
    table += &line("time (ms)", &|row| format!("{:.2}", row.seconds * 1e3));
    if rows.iter().any(|row| row.kernel_seconds.is_some()) {
        table += &line("  kernels", &|row| {
            row.kernel_seconds.map_or("-".into(), |seconds| format!("{:.3}", seconds * 1e3))
        });
    }
    table += &line("error", &|row| error(row.error));
    for l in 0..rows[0].band_errors.len() {
        table += &line(&format!("  band {l}"), &|row| error(row.band_errors[l]));
    }
    table
}
