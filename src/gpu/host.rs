//! The `gpu` backend: environments from files or host memory.

use std::collections::VecDeque;
use std::sync::{Arc, OnceLock};

use wgpu::BufferUsages;

use super::kernels::{Kernels, Sampling, Scratch};
use super::plan::Prepared;
use super::read_back::{self, Probe};
use super::source::Loader;
use super::upload::{Chunk, Pool};
use super::{adapter, buffer, failure};
use crate::environment::{BandSize, Region};
use crate::parallel::in_order;
use crate::{Environment, Error, Result, Sh};

/// Large enough that the cost of a submit is small beside that of the copy.
const BAND: BandSize = BandSize { texels: 1 << 20, rows: 8, at_once: 8 };
/// Submits in flight, which bounds the staging memory.
const IN_FLIGHT: usize = 2;

/// An open GPU, which projects environments from files or memory. Keep it: opening is slow.
///
/// ```no_run
/// use shproj::{Projector, gpu::Gpu};
///
/// let projector = Projector::on_gpu(Gpu::open(Some("nvidia"))?);
/// # Ok::<(), shproj::Error>(())
/// ```
pub struct Gpu {
    kernels: Kernels,
    queue: wgpu::Queue,
    pool: Pool,
    /// The first error of a device that we opened. wgpu would otherwise panic.
    error: Arc<OnceLock<String>>,
}

impl Gpu {
    /// Opens the adapter with this number in [`adapters`](super::adapters), or with this in its name.
    /// With no choice it opens the best, which may be a software one.
    pub fn open(choice: Option<&str>) -> Result<Self> {
        Self::open_adapter(&adapter::find(choice)?)
    }

    pub(crate) fn open_adapter(adapter: &wgpu::Adapter) -> Result<Self> {
        let (device, queue) = adapter::open(adapter)?;
        let error = Arc::new(OnceLock::new());
        let (invalid, lost) = (error.clone(), error.clone());
        device.on_uncaptured_error(Arc::new(move |error| drop(invalid.set(error.to_string()))));
        device.set_device_lost_callback(move |reason, text| drop(lost.set(format!("device lost ({reason:?}) {text}"))));
        Ok(Self { error, ..Self::on_device(device, queue) })
    }

    /// Works on a device that you own, within its limits, and leaves its error handlers alone.
    pub fn on_device(device: wgpu::Device, queue: wgpu::Queue) -> Self {
        Self { kernels: Kernels::new(device), queue, pool: Pool::default(), error: Arc::default() }
    }

    /// The device in use.
    pub fn device(&self) -> &wgpu::Device {
        &self.kernels.device
    }

    /// Projects environments that share a chart. Small ones in memory travel and are projected together.
    pub(crate) fn project_batch(&self, environments: &[Environment], degree: usize) -> Result<Vec<Result<Sh>>> {
        let chart = environments[0].chart();
        let prepared = self.kernels.prepare(chart, degree, Sampling::Smallest)?;
        let per_band = BAND.texels / chart.texels() as usize;
        let mut results = Vec::with_capacity(environments.len());
        for round in environments.chunks(self.kernels.probes_per_round(&prepared, prepared.grid_bytes()) as usize) {
            let is_alike = per_band > 0 && round.len() > 1;
            if is_alike && let Some(probes) = self.project_together(round, &prepared, per_band)? {
                round.iter().for_each(|environment| environment.advance(chart.texels()));
                results.extend(probes);
                continue;
            }
            for environment in round {
                results.push(match self.project(environment, &prepared) {
                    Err(error @ (Error::Gpu(_) | Error::DeviceLimit { .. })) => return Err(error),
                    result => result,
                });
            }
        }
        Ok(results)
    }

    /// `None` unless all are finite and in memory. One at a time, each then finds its own cause.
    fn project_together(
        &self,
        environments: &[Environment],
        prepared: &Prepared,
        per_band: usize,
    ) -> Result<Option<Vec<Result<Sh>>>> {
        let Some(probes) = environments.iter().map(Environment::resident).collect::<Option<Vec<_>>>() else {
            return Ok(None);
        };
        let faces = prepared.grid.chart.faces();
        let layers: Vec<_> =
            (0..).zip(probes.into_iter().flatten()).map(|(face, region)| Region { face, ..region }).collect();
        let pack = |regions| self.pool.pack(&self.kernels, &prepared.grid, regions);
        let mut all_finite = true;
        let results = self.project_probes(prepared, environments.len() as u64, |submit| {
            in_order(layers.chunks(per_band * faces), BAND.at_once, pack, |chunks| {
                all_finite &= chunks.is_some();
                chunks.map_or(Ok(()), &mut *submit)
            })
        })?;
        Ok(all_finite.then_some(results))
    }

    fn project(&self, environment: &Environment, prepared: &Prepared) -> Result<Sh> {
        let mut probes = self.project_probes(prepared, 1, |submit| {
            let pack = |regions: &[Region]| self.pool.pack(&self.kernels, &prepared.grid, regions).transpose();
            environment.stream(BAND, pack, |chunks| submit(chunks?))
        })?;
        probes.swap_remove(0)
    }

    /// Projects whatever `upload` submits into the grids of `probes` probes.
    fn project_probes(
        &self,
        prepared: &Prepared,
        probes: u64,
        upload: impl FnOnce(&mut (dyn FnMut(Vec<Chunk>) -> Result<()> + Send)) -> Result<()>,
    ) -> Result<Vec<Result<Sh>>> {
        self.check()?;
        let device = self.device();
        let mut scratch = Scratch::empty(device);
        scratch.grow(device, probes * prepared.grid_bytes(), probes * prepared.partial_bytes())?;
        let output = buffer(device, probes * prepared.output_bytes(), BufferUsages::STORAGE | BufferUsages::COPY_SRC)?;
        let job = self.kernels.job(prepared, probes as u32, &scratch, &output, 0);

        let mut in_flight = VecDeque::new();
        upload(&mut |chunks| {
            let record = |encoder: &mut _| chunks.into_iter().for_each(|chunk| self.pool.record(chunk, &job, encoder));
            self.submit(&mut in_flight, record)
        })?;
        // A long submit can lose the device, so each slice has its own.
        for slice in 0..prepared.plan.slices {
            self.submit(&mut in_flight, |encoder| {
                let mut pass = encoder.begin_compute_pass(&Default::default());
                job.project(&mut pass, Loader::Grid, slice);
                if slice + 1 == prepared.plan.slices {
                    job.reduce(&mut pass);
                }
            })?;
        }
        let entries = read_back::block_on(device, read_back::read(device, &output, 0, output.size())?);
        self.check()?;
        let entries = entries?;
        Ok(entries.chunks(entries.len() / probes as usize).map(|probe| Ok(Probe::from_entries(probe)?.sh)).collect())
    }

    fn submit(
        &self,
        in_flight: &mut VecDeque<Option<wgpu::SubmissionIndex>>,
        record: impl FnOnce(&mut wgpu::CommandEncoder),
    ) -> Result<()> {
        let mut encoder = self.device().create_command_encoder(&Default::default());
        record(&mut encoder);
        in_flight.push_back(self.queue.submit([encoder.finish()]));
        self.check()?;
        if in_flight.len() > IN_FLIGHT {
            let submission_index = in_flight.pop_front().flatten();
            self.device().poll(wgpu::PollType::Wait { submission_index, timeout: None }).map_err(failure)?;
        }
        Ok(())
    }

    fn check(&self) -> Result<()> {
        self.error.get().map_or(Ok(()), |error| Err(failure(error)))
    }
}

impl std::fmt::Debug for Gpu {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Gpu({})", self.device().adapter_info().name)
    }
}
