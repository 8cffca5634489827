//! The choice of backend.

#[cfg(feature = "gpu")]
use crate::gpu::{self, Gpu};
use crate::{Environment, Error, Result, Sh, reference};

/// What does the arithmetic.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Backend {
    /// A real GPU if there is one, else the reference.
    #[default]
    Auto,
    /// WGSL compute shaders. With no adapter it is an error.
    Gpu,
    /// A plain, slow f64 loop: the judge of the others.
    Reference,
}

/// Projects environments on one backend. Keep it between calls, and share it between threads.
#[derive(Debug)]
pub struct Projector {
    #[cfg(feature = "gpu")]
    gpu: Option<Gpu>,
}

impl Projector {
    /// Opens the backend.
    pub fn new(backend: Backend) -> Result<Self> {
        let real = || gpu::adapters().into_iter().find(|a| a.get_info().device_type != wgpu::DeviceType::Cpu);
        let gpu = match backend {
            Backend::Auto => real().as_ref().map(Gpu::open_adapter).transpose()?,
            Backend::Gpu => Some(Gpu::open(None)?),
            Backend::Reference => None,
        };
        Ok(Self { gpu })
    }

    /// The `gpu` backend, on a GPU of your choice.
    pub fn on_gpu(gpu: Gpu) -> Self {
        Self { gpu: Some(gpu) }
    }

    /// The GPU, if one is open.
    pub fn gpu(&self) -> Option<&Gpu> {
        self.gpu.as_ref()
    }

    /// The radiance of `environment`, in bands 0 to `degree`.
    pub fn project(&self, environment: &Environment, degree: usize) -> Result<Sh, Error> {
        match &self.gpu {
            Some(gpu) => gpu.project(environment, degree),
            None => reference::project(environment, degree),
        }
    }
}

/// Projects one environment on the `auto` backend.
pub fn project(environment: &Environment, degree: usize) -> Result<Sh> {
    Projector::new(Backend::Auto)?.project(environment, degree)
}

/// The most that a fast backend's [error](Sh::error_against) may be, on non-negative input up to 1e30.
///
/// ```
/// assert_eq!(shproj::promised_error(32), 1e-5);
/// assert_eq!(shproj::promised_error(33), 1e-4);
/// ```
pub fn promised_error(degree: usize) -> f64 {
    if degree <= 32 { 1e-5 } else { 1e-4 }
}
