//! When the `auto` backend uses a GPU.
//!
//! Reading the input costs both backends the same. A GPU can save only the CPU's time on the basis,
//! and must first be opened and be sent the texels. The costs here are assumed, in seconds, and
//! `benches/gpu-kit.sh` measures each.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use super::adapter::adapters;
use super::host::Gpu;
use crate::error::{Error, Result};

/// Opening a GPU and compiling its kernels, unless `SHPROJ_GPU_START` gives the measured cost.
const START: f64 = 0.5;
/// The submits and the read-back of one job.
const ROUND_TRIP: f64 = 1e-3;
/// What sending a texel costs beyond condensing it on the CPU.
const SENDING: f64 = 0.5e-9;

/// What a GPU could save the CPU, and what it must be sent.
pub(crate) struct Costs {
    pub cpu_seconds: f64,
    pub texels: u64,
}

/// A real GPU, which is given or else opened at the first job that repays it.
#[derive(Debug, Default)]
pub(crate) struct Auto {
    gpu: OnceLock<Attempt<Gpu>>,
    /// A GPU that failed its last job must earn its start-up again, so that short jobs do not all
    /// try it.
    has_failed: AtomicBool,
}

/// Unless it is done, the job is left to the CPU.
#[derive(Debug, PartialEq)]
pub(crate) enum Attempt<T> {
    Done(T),
    /// There is no real GPU, or it would be slower.
    Declined,
    Failed(String),
}

impl<T> From<Result<T>> for Attempt<T> {
    fn from(result: Result<T>) -> Self {
        match result {
            Ok(done) => Self::Done(done),
            // Without its remedy, which is what now happens.
            Err(Error::Gpu(cause)) => Self::Failed(format!("the GPU failed: {cause}")),
            Err(error) => Self::Failed(error.to_string()),
        }
    }
}

impl Auto {
    pub fn on(gpu: Gpu) -> Self {
        let gpu = if is_real(&gpu.device().adapter_info()) {
            Attempt::Done(gpu)
        } else {
            Attempt::Declined
        };
        Self { gpu: gpu.into(), ..Self::default() }
    }

    pub fn gpu(&self) -> Option<&Gpu> {
        match self.gpu.get() {
            Some(Attempt::Done(gpu)) => Some(gpu),
            _ => None,
        }
    }

    /// Runs `job` on the GPU, if sending it `texels` should take less than the CPU's
    /// `basis_seconds`.
    pub fn attempt<T>(
        &self,
        basis_seconds: f64,
        texels: u64,
        job: impl FnOnce(&Gpu) -> Result<T>,
    ) -> Attempt<T> {
        let is_ready = self.gpu().is_some() && !self.has_failed.load(Ordering::Relaxed);
        let start = if is_ready { 0.0 } else { start_seconds() };
        if basis_seconds < start + ROUND_TRIP + SENDING * texels as f64 {
            return Attempt::Declined;
        }
        match self.gpu.get_or_init(open_a_real_gpu) {
            Attempt::Done(gpu) => {
                let result = job(gpu);
                self.has_failed.store(result.is_err(), Ordering::Relaxed);
                result.into()
            }
            Attempt::Declined => Attempt::Declined,
            Attempt::Failed(failure) => Attempt::Failed(failure.clone()),
        }
    }
}

fn start_seconds() -> f64 {
    let given = std::env::var("SHPROJ_GPU_START").ok();
    given.and_then(|seconds| seconds.parse().ok()).unwrap_or(START)
}

fn open_a_real_gpu() -> Attempt<Gpu> {
    match adapters().iter().find(|adapter| is_real(&adapter.get_info())) {
        Some(adapter) => Gpu::open_adapter(adapter).into(),
        None => Attempt::Declined,
    }
}

fn is_real(adapter: &wgpu::AdapterInfo) -> bool {
    adapter.device_type != wgpu::DeviceType::Cpu
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::environment::Environment;
    use crate::environment::texels::{Channels, Image};

    #[test]
    fn a_short_job_leaves_the_driver_alone() {
        let auto = Auto::default();
        assert_eq!(auto.attempt(0.4, 1, |_| Ok(())), Attempt::Declined);
        assert_eq!(auto.attempt(1.0, 1 << 31, |_| Ok(())), Attempt::Declined);
        assert!(auto.gpu.get().is_none());
    }

    #[test]
    fn only_a_real_gpu_is_taken_an_open_one_costs_no_start_and_a_lost_one_hands_the_job_back() {
        let Ok(gpu) = Gpu::open(None) else {
            assert!(std::env::var_os("SHPROJ_REQUIRE_GPU").is_none(), "there is no GPU adapter");
            return std::io::Write::write_all(
                &mut std::io::stderr(),
                b"SKIPPED: auto on a GPU, for lack of an adapter\n",
            )
            .unwrap();
        };
        let sky = Environment::panorama(Image::new(&[1.0_f32; 2], 2, 1, Channels::Grey).unwrap())
            .unwrap();
        let job = |gpu: &Gpu| {
            gpu.project_batch(std::slice::from_ref(&sky), 0)?.swap_remove(0).map(|done| done.sh)
        };
        let is_taken = matches!(Auto::default().attempt(1.0, 2, job), Attempt::Done(_));
        assert_eq!(is_taken, is_real(&gpu.device().adapter_info()));

        let auto = Auto { gpu: Attempt::Done(gpu).into(), ..Auto::default() };
        assert!(matches!(auto.attempt(0.01, 2, job), Attempt::Done(_)));
        assert_eq!(auto.attempt(1e-4, 2, job), Attempt::Declined);
        auto.gpu().unwrap().device().destroy();
        assert!(
            matches!(auto.attempt(1.0, 2, job), Attempt::Failed(why) if why.contains("was lost"))
        );
        assert_eq!(auto.attempt(0.01, 2, job), Attempt::Declined);
    }
}
