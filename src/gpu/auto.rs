//! When the `auto` backend uses a GPU.
//!
//! Reading the input costs both backends the same, and copying texels to a GPU costs about what
//! condensing them does. All that a GPU can save is the CPU's time on the basis.

use std::sync::OnceLock;

use super::{Gpu, adapters};
use crate::Result;

/// What opening a GPU and compiling its kernels is taken to cost, in seconds.
const START: f64 = 0.5;

/// A real GPU, opened at the first job that repays it.
#[derive(Debug, Default)]
pub(crate) struct Auto {
    /// The error is `None` on a machine that has no real GPU.
    gpu: OnceLock<Result<Gpu, Option<String>>>,
}

impl Auto {
    pub fn gpu(&self) -> Option<&Gpu> {
        self.gpu.get()?.as_ref().ok()
    }

    /// Runs `job` on the GPU if that should save `cpu_seconds`. An error leaves the job to the CPU,
    /// and holds the GPU's failure if there was one.
    pub fn attempt<T>(&self, cpu_seconds: f64, job: impl FnOnce(&Gpu) -> Result<T>) -> Result<T, Option<String>> {
        if cpu_seconds < START {
            return Err(None);
        }
        let open = || {
            let is_real = |adapter: &wgpu::Adapter| adapter.get_info().device_type != wgpu::DeviceType::Cpu;
            Gpu::open_adapter(&adapters().into_iter().find(is_real).ok_or(None)?)
                .map_err(|error| Some(error.to_string()))
        };
        job(self.gpu.get_or_init(open).as_ref().map_err(Clone::clone)?).map_err(|error| Some(error.to_string()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Channels, Environment, Image};

    #[test]
    fn a_short_job_leaves_the_driver_alone() {
        let auto = Auto::default();
        assert!(matches!(auto.attempt(0.4, |_| Ok(())), Err(None)));
        assert!(auto.gpu.get().is_none());
    }

    #[test]
    fn a_long_job_takes_only_a_real_gpu_and_a_lost_one_hands_it_back() {
        let Ok(gpu) = Gpu::open(None) else {
            assert!(std::env::var_os("SHPROJ_REQUIRE_GPU").is_none(), "there is no GPU adapter");
            return std::io::Write::write_all(
                &mut std::io::stderr(),
                b"SKIPPED: auto on a GPU, for lack of an adapter\n",
            )
            .unwrap();
        };
        let sky = Environment::panorama(Image::new(&[1.0_f32; 2], 2, 1, Channels::Grey).unwrap()).unwrap();
        let job = |gpu: &Gpu| gpu.project_batch(std::slice::from_ref(&sky), 0);
        let is_real = gpu.device().adapter_info().device_type != wgpu::DeviceType::Cpu;
        assert_eq!(Auto::default().attempt(1.0, job).is_ok(), is_real);

        let auto = Auto { gpu: OnceLock::from(Ok(gpu)) };
        assert!(auto.attempt(1.0, job).unwrap()[0].is_ok());
        auto.gpu().unwrap().device().destroy();
        assert!(matches!(auto.attempt(1.0, job), Err(Some(failure)) if failure.contains("the GPU failed")));
    }
}
