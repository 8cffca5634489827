//! What goes to stderr: notes, warnings and progress.

use std::fmt::Display;
use std::io::Write;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};
use shproj::{Backend, Environment, Projector, Remarks, Saved, Shaped, Shaping, wgpu};

use super::failure::{Failure, Result};

/// A job that ends sooner shows no bar.
const PATIENCE: Duration = Duration::from_millis(300);

pub struct Console {
    quiet: bool,
    /// Messages are printed above this bar.
    bar: ProgressBar,
}

/// A progress bar that appears, on a terminal, once the job proves long. It is cleared when
/// dropped.
#[derive(Clone)]
pub struct Progress {
    bar: ProgressBar,
    quiet: bool,
}

impl Console {
    pub fn new(quiet: bool) -> Self {
        Self { quiet, bar: ProgressBar::hidden() }
    }

    pub fn above(&self, progress: &Progress) -> Self {
        Self { quiet: self.quiet, bar: progress.bar.clone() }
    }

    pub fn error(&self, failure: &Failure) {
        self.bar.suspend(|| failure.print());
    }

    pub fn note(&self, message: impl Display) {
        if !self.quiet {
            let _ = self.bar.suspend(|| writeln!(std::io::stderr(), "{message}"));
        }
    }

    pub fn warn(&self, message: impl Display) {
        self.note(format_args!("warning: {message}"));
    }

    /// Says what was done to the texels, and why a GPU did not finish.
    pub fn remark(&self, environment: &Environment, remarks: Remarks, gpu_failure: Option<&str>) {
        for warning in remarks.warnings(gpu_failure) {
            self.warn(format_args!("{}: {warning}", name_of(environment)));
        }
        if remarks.rearranged.is_some() {
            self.note("help: `--layout` keeps them as they are");
        }
    }

    /// Says so if a sun was looked for in vain.
    pub fn note_no_sun(&self, environment: &Environment, saved: &Saved) {
        if saved.is_split() && saved.sun.is_none() {
            self.note(format_args!(
                "{}: found no sun, so the sky keeps all its light",
                name_of(environment)
            ));
        }
    }

    /// Says what was amiss in a projection to `degree`, if anything was.
    pub fn warn_about(&self, environment: &Environment, degree: usize, shaped: &Shaped) {
        if let Some(warning) = environment.chart().aliasing(degree) {
            self.warn(format_args!("{}: {warning}", name_of(environment)));
        }
        self.note_no_sun(environment, &shaped.saved);
        self.remark(environment, shaped.remarks, shaped.gpu_failure.as_deref());
    }

    /// Projects under a progress bar, and says how it went.
    pub fn follow_projection(
        &self,
        projector: &Projector,
        environment: &Environment,
        degree: usize,
        shaping: &Shaping,
    ) -> Result<Saved> {
        let start = Instant::now();
        let passes = if shaping.split_sun { 2 } else { 1 };
        let shaped = projector.project_shaped(
            &self.watch("projecting", environment, passes),
            degree,
            shaping,
        )?;
        self.warn_about(environment, degree, &shaped);
        let job = format!("{}, degree {degree}", environment.chart());
        self.report(&job, projector, shaped.backend, start);
        Ok(shaped.saved)
    }

    /// Says what did a job, and how long it took.
    pub fn report(&self, job: &str, projector: &Projector, backend: Backend, start: Instant) {
        let backend = match (backend, projector.gpu()) {
            (Backend::Gpu, Some(gpu)) => {
                format!("gpu ({})", describe_adapter(&gpu.device().adapter_info()))
            }
            (backend, _) => backend.to_string(),
        };
        self.note(format!("{job}, on {backend}: {:.1?}", start.elapsed()));
    }

    pub fn progress(&self, label: &str, total: u64) -> Progress {
        let style = ProgressStyle::with_template("{prefix} {wide_bar} {percent:>3}% {eta}")
            .expect("a valid template");
        let bar = ProgressBar::with_draw_target(Some(total), ProgressDrawTarget::hidden());
        let bar = bar
            .with_style(style)
            .with_prefix(label.to_owned())
            .with_finish(ProgressFinish::AndClear);
        Progress { bar, quiet: self.quiet }
    }

    /// `environment`, with a bar that follows so many passes over it.
    pub fn watch<'a>(
        &self,
        label: &str,
        environment: &Environment<'a>,
        passes: u64,
    ) -> Environment<'a> {
        let progress = self.progress(label, passes * environment.chart().texels());
        environment.clone().on_progress(move |texels| progress.advance(texels))
    }
}

impl Progress {
    pub fn advance(&self, amount: u64) {
        if !self.quiet && self.bar.is_hidden() && self.bar.elapsed() > PATIENCE {
            self.bar.set_draw_target(ProgressDrawTarget::stderr());
        }
        self.bar.inc(amount);
    }
}

fn name_of(environment: &Environment) -> String {
    environment.files().next().map(|file| file.display().to_string()).unwrap_or_default()
}

/// An adapter's name, and whether it is real.
pub fn describe_adapter(info: &wgpu::AdapterInfo) -> String {
    let kind = match info.device_type {
        wgpu::DeviceType::DiscreteGpu => "discrete GPU",
        wgpu::DeviceType::IntegratedGpu => "integrated GPU",
        wgpu::DeviceType::VirtualGpu => "virtual GPU",
        wgpu::DeviceType::Cpu => "software",
        wgpu::DeviceType::Other => "unknown kind",
    };
    format!("{}, {:?}, {kind}", info.name, info.backend)
}
