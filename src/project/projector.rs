//! The choice of backend.

use strum::{Display, EnumMessage, EnumString, IntoStaticStr, VariantArray, VariantNames};

#[cfg(feature = "gpu")]
use super::gpu::auto::{Attempt, Auto, Costs};
#[cfg(feature = "gpu")]
use super::gpu::host::Gpu;
use super::projection::Projection;
use super::{cpu, reference};
use crate::environment::Environment;
use crate::environment::cut_out::{CutOut, Removed};
use crate::environment::remarks::Remarks;
use crate::environment::stream::Byproducts;
use crate::error::{Error, Result, unknown_name};
use crate::sh::Sh;
use crate::sphere::basis::check_degree;

/// What does the arithmetic.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Display,
    EnumMessage,
    EnumString,
    IntoStaticStr,
    VariantArray,
    VariantNames,
)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[strum(parse_err_ty = Error, parse_err_fn = unknown_name::<Backend>)]
#[non_exhaustive]
pub enum Backend {
    /// Whichever is expected to finish first; never a software adapter.
    #[default]
    Auto,
    /// WGSL compute shaders. With no adapter it is an error.
    Gpu,
    /// SIMD on all cores.
    Cpu,
    /// A plain, slow f64 loop: the judge of the others.
    Reference,
}

/// Projects environments on one backend. Keep it between calls, and share it between threads.
///
/// CPU work runs on rayon's current pool, so `ThreadPool::install` sets the number of threads. The
/// result does not depend on that number.
///
/// ```
/// use shproj::{Backend, Channels, Environment, Image, Projector};
///
/// let white = vec![1.0_f32; 64 * 32];
/// let sky = Environment::panorama(Image::new(&white, 64, 32, Channels::Grey)?)?;
/// let sh = Projector::new(Backend::Cpu)?.project(&sky, 2)?;
/// assert!((sh.coefficients()[0][0] - 3.544908).abs() < 1e-5);
/// # Ok::<(), shproj::Error>(())
/// ```
#[derive(Debug)]
pub struct Projector(Route);

#[derive(Debug)]
enum Route {
    #[cfg(feature = "gpu")]
    Auto(Box<Auto>),
    #[cfg(feature = "gpu")]
    Gpu(Box<Gpu>),
    Cpu,
    Reference,
}

/// A projection, and how it was made.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// The coefficients.
    pub sh: Sh,
    /// The backend that made them; never `Auto`.
    pub backend: Backend,
    /// Why the GPU that `Auto` chose did not finish the job. It is also a warning in the `log`
    /// crate.
    pub gpu_failure: Option<String>,
    /// What was done to the texels.
    pub remarks: Remarks,
}

impl Projector {
    /// Only [`Backend::Gpu`] can fail: it opens the best adapter now, even a software one.
    pub fn new(backend: Backend) -> Result<Self> {
        match backend {
            #[cfg(feature = "gpu")]
            Backend::Auto => Ok(Self(Route::Auto(Box::default()))),
            #[cfg(feature = "gpu")]
            Backend::Gpu => Ok(Self::on_gpu(Gpu::open(None)?)),
            #[cfg(not(feature = "gpu"))]
            Backend::Gpu => Err(Error::NoAdapter(crate::error::gpu_fault::Absence::NotBuilt)),
            Backend::Reference => Ok(Self(Route::Reference)),
            _ => Ok(Self(Route::Cpu)),
        }
    }

    /// The `gpu` backend, on a GPU of your choice.
    #[cfg(feature = "gpu")]
    pub fn on_gpu(gpu: Gpu) -> Self {
        Self(Route::Gpu(Box::new(gpu)))
    }

    /// The `auto` backend, with a GPU that is already open and so takes shorter jobs too. A
    /// software adapter is left unused.
    ///
    /// ```no_run
    /// # fn load(device: wgpu::Device, queue: wgpu::Queue) {
    /// let projector = shproj::Projector::auto_with(shproj::gpu::Gpu::on_device(device, queue));
    /// # }
    /// ```
    #[cfg(feature = "gpu")]
    pub fn auto_with(gpu: Gpu) -> Self {
        Self(Route::Auto(Box::new(Auto::on(gpu))))
    }

    /// The GPU, if one is open.
    #[cfg(feature = "gpu")]
    pub fn gpu(&self) -> Option<&Gpu> {
        match &self.0 {
            Route::Auto(auto) => auto.gpu(),
            Route::Gpu(gpu) => Some(gpu),
            Route::Cpu | Route::Reference => None,
        }
    }

    /// The radiance of `environment`, in bands 0 to `degree`.
    pub fn project(&self, environment: &Environment, degree: usize) -> Result<Sh> {
        Ok(self.project_and_report(environment, degree)?.sh)
    }

    /// As [`project`](Self::project), and says which backend did the work.
    pub fn project_and_report(&self, environment: &Environment, degree: usize) -> Result<Report> {
        self.project_batch_and_report(std::slice::from_ref(environment), degree)?.swap_remove(0)
    }

    /// Projects many environments, such as a grid of light probes, with the results that
    /// [`project`](Self::project) gives. It is fastest where neighbours have the same size.
    ///
    /// A bad environment spoils only its own result. A bad degree fails the call, and so does a
    /// failed GPU on the `gpu` backend.
    pub fn project_batch(
        &self,
        environments: &[Environment],
        degree: usize,
    ) -> Result<Vec<Result<Sh>>> {
        let reports = self.project_batch_and_report(environments, degree)?;
        Ok(reports.into_iter().map(|report| Ok(report?.sh)).collect())
    }

    /// As [`project_batch`](Self::project_batch), and says which backend made each result.
    ///
    /// ```
    /// use shproj::{Backend, Chart, Projector, Sh};
    ///
    /// let probe = Sh::ambient([1.0; 3], 0)?.reconstruct(Chart::cube(8)?);
    /// let projector = Projector::new(Backend::Auto)?;
    /// for report in projector.project_batch_and_report(&[probe.environment()], 2)? {
    ///     if let Some(failure) = report?.gpu_failure {
    ///         eprintln!("the CPU finished the job, because {failure}");
    ///     }
    /// }
    /// # Ok::<(), shproj::Error>(())
    /// ```
    pub fn project_batch_and_report(
        &self,
        environments: &[Environment],
        degree: usize,
    ) -> Result<Vec<Result<Report>>> {
        check_degree(degree)?;
        let mut reports = Vec::with_capacity(environments.len());
        for alike in environments.chunk_by(|a, b| a.stored_chart() == b.stored_chart()) {
            let finished = self.run_and_finish(alike, degree)?;
            reports.extend(finished.into_iter().map(|result| Ok(result?.0)));
        }
        Ok(reports)
    }

    /// Projects what is left of `environment` without `cut_out`, and gives what that took.
    pub(crate) fn project_without(
        &self,
        environment: &Environment,
        cut_out: CutOut,
        degree: usize,
    ) -> Result<(Report, Removed)> {
        self.run_and_finish(&[environment.without(cut_out)], degree)?.swap_remove(0)
    }

    /// Projects environments that share a chart. Each result is in Rec. 709, and is made again if
    /// the seams show that the faces were misplaced.
    fn run_and_finish(
        &self,
        environments: &[Environment],
        degree: usize,
    ) -> Result<Vec<Result<(Report, Removed)>>> {
        let Outcome { result: projections, backend, gpu_failure } =
            self.run(environments, degree)?;
        let finish = |(projection, environment): (Result<Projection>, &Environment)| {
            let Projection { sh, byproducts: Byproducts { removed, remarks } } = projection?;
            if let Some(rearrangement) = remarks.rearranged {
                let again = self.run_and_finish(&[environment.rearranged(rearrangement)], degree);
                let (report, removed) = again?.swap_remove(0)?;
                return Ok((Report { remarks, ..report }, removed));
            }
            let sh = sh.with_colours(environment.to_rec_709())?;
            Ok((Report { sh, backend, gpu_failure: gpu_failure.clone(), remarks }, removed))
        };
        Ok(projections.into_iter().zip(environments).map(finish).collect())
    }

    fn run(
        &self,
        environments: &[Environment],
        degree: usize,
    ) -> Result<Outcome<Vec<Result<Projection>>>> {
        if self.is_reference() {
            let result =
                environments.iter().map(|environment| reference::project(environment, degree));
            return Ok(Outcome {
                result: result.collect(),
                backend: Backend::Reference,
                gpu_failure: None,
            });
        }
        #[cfg(feature = "gpu")]
        let costs = {
            let (chart, count) = (environments[0].chart(), environments.len() as u64);
            Costs {
                cpu_seconds: count as f64 * cpu::basis_seconds(chart, degree),
                texels: count * chart.texels(),
            }
        };
        self.choose(
            #[cfg(feature = "gpu")]
            (costs, |gpu| gpu.project_batch(environments, degree)),
            || Ok(cpu::project_batch(environments, degree)),
        )
    }

    pub(crate) fn is_reference(&self) -> bool {
        matches!(self.0, Route::Reference)
    }

    /// Does a job on the GPU or on the CPU, as the backend has it.
    pub(crate) fn choose<T>(
        &self,
        #[cfg(feature = "gpu")] (costs, on_gpu): (Costs, impl FnOnce(&Gpu) -> Result<T>),
        on_cpu: impl FnOnce() -> Result<T>,
    ) -> Result<Outcome<T>> {
        let on = |backend, result| Outcome { result, backend, gpu_failure: None };
        Ok(match &self.0 {
            #[cfg(feature = "gpu")]
            Route::Auto(auto) => match auto.attempt(costs.cpu_seconds, costs.texels, on_gpu) {
                Attempt::Done(result) => on(Backend::Gpu, result),
                Attempt::Declined => on(Backend::Cpu, on_cpu()?),
                Attempt::Failed(failure) => {
                    let outcome = on(Backend::Cpu, on_cpu()?);
                    log::warn!("the CPU finished the job, because {failure}");
                    Outcome { gpu_failure: Some(failure), ..outcome }
                }
            },
            #[cfg(feature = "gpu")]
            Route::Gpu(gpu) => on(Backend::Gpu, on_gpu(gpu)?),
            Route::Cpu | Route::Reference => on(Backend::Cpu, on_cpu()?),
        })
    }
}

/// A job's result, and what did it.
pub(crate) struct Outcome<T> {
    pub result: T,
    pub backend: Backend,
    pub gpu_failure: Option<String>,
}

/// Projects one environment on the `auto` backend.
pub fn project(environment: &Environment, degree: usize) -> Result<Sh> {
    Projector::new(Backend::Auto)?.project(environment, degree)
}

/// The most that a fast backend's [error](Sh::error_against) may be, on non-negative input whose
/// brightest texel is between 1e-20 and 1e30.
///
/// ```
/// assert_eq!(shproj::promised_error(32), 1e-5);
/// assert_eq!(shproj::promised_error(33), 1e-4);
/// ```
pub fn promised_error(degree: usize) -> f64 {
    if degree <= 32 { 1e-5 } else { 1e-4 }
}
