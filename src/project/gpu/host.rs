//! The `gpu` backend: environments from files or host memory.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use wgpu::BufferUsages;

use super::device::{buffer, buffer_limit, buffer_with, check_can_wait, watched};
use super::job::Rounds;
use super::kernel::{Kernel, THREADS};
use super::pipelines::Pipelines;
use super::plan::{ENTRY_BYTES, PlanKey, Prepared, Residence};
use super::read_back::Entry;
use super::stopwatch::Stopwatch;
use super::submits::Submits;
use super::tally::Tally;
use super::upload::{Chunk, Pool};
use super::{adapter, rays, read_back};
use crate::environment::Environment;
use crate::environment::memory::StripeSize;
use crate::environment::stripes::Region;
use crate::error::{Error, Result};
use crate::exec::parallel::{in_order, lock};
use crate::project::grid::Grid;
use crate::project::projection::Projection;
use crate::sh::Sh;
use crate::sphere::basis::count;

/// Large enough that the cost of a submit is small beside that of the copy.
const STRIPE: StripeSize = StripeSize { texels: 1 << 20, rows: 8, at_once: 8 };

/// An open GPU, which projects environments from files or memory. Keep it: opening is slow.
///
/// Each result proves that every texel was counted. Work that the driver dropped, a lost device and
/// a lack of memory are each an [`Error::Gpu`].
///
/// ```no_run
/// use shproj::{Projector, gpu::Gpu};
///
/// let projector = Projector::on_gpu(Gpu::open(Some("nvidia"))?);
/// # Ok::<(), shproj::Error>(())
/// ```
pub struct Gpu {
    device: wgpu::Device,
    queue: wgpu::Queue,
    /// It is dropped after a failure, which may have left any part of it invalid or empty.
    kept: Mutex<Option<Arc<Kept>>>,
    stopwatch: Option<Stopwatch>,
}

/// What serves one projection after another.
struct Kept {
    pipelines: Pipelines,
    pool: Pool,
}

/// The projection of environments that share a chart.
struct Alike<'a> {
    gpu: &'a Gpu,
    pipelines: &'a Pipelines,
    pool: &'a Pool,
    prepared: &'a Prepared,
    grid: &'a Grid,
}

impl Gpu {
    /// Opens the adapter with this number in [`adapters`](super::adapters), or with this in its
    /// name. With no choice it opens the best, which may be a software one.
    pub fn open(choice: Option<&str>) -> Result<Self> {
        Self::open_adapter(&adapter::find(choice)?)
    }

    /// Opens one of the [`adapters`](super::adapters), or any other, with all its limits.
    pub fn open_adapter(adapter: &wgpu::Adapter) -> Result<Self> {
        let (device, queue) = adapter::open(adapter)?;
        Ok(Self::on_device(device, queue))
    }

    /// Works on a device that you own, within its limits. Its errors are returned, and do not reach
    /// your handlers. If the device is too small, projecting gives an [`Error::SmallDevice`].
    pub fn on_device(device: wgpu::Device, queue: wgpu::Queue) -> Self {
        Self { device, queue, kept: Mutex::default(), stopwatch: None }
    }

    /// The device in use.
    pub fn device(&self) -> &wgpu::Device {
        &self.device
    }

    /// Times the kernels from now on, if the device has the feature `TIMESTAMP_QUERY`.
    ///
    /// ```no_run
    /// use shproj::{Projector, gpu::Gpu};
    ///
    /// # let sky = shproj::Sh::ambient([1.0; 3], 0)?.reconstruct(shproj::Chart::cube(8)?);
    /// # let sky = sky.environment();
    /// let projector = Projector::on_gpu(Gpu::open(None)?.timed()?);
    /// projector.project(&sky, 2)?;
    /// println!("the kernels took {:?}", projector.gpu().and_then(Gpu::kernel_time));
    /// # Ok::<(), shproj::Error>(())
    /// ```
    pub fn timed(mut self) -> Result<Self> {
        let device = self.device();
        if device.features().contains(wgpu::Features::TIMESTAMP_QUERY) {
            self.stopwatch = Some(watched(device, || Stopwatch::new(device))?);
        }
        Ok(self)
    }

    /// How long the kernels have run since [`timed`](Self::timed), by the GPU's own clock. That
    /// leaves out reading, copying and waiting. `None` if they are not timed.
    pub fn kernel_time(&self) -> Option<Duration> {
        self.stopwatch.as_ref().map(|stopwatch| stopwatch.total(&self.queue))
    }

    /// Projects environments that share a chart. Small ones in memory travel and are projected
    /// together.
    pub(crate) fn project_batch(
        &self,
        environments: &[Environment],
        degree: usize,
    ) -> Result<Vec<Result<Projection>>> {
        self.guarded(|| self.project_in_rounds(environments, degree))
    }

    /// The most entries, and the most jobs, that [`Self::blur`] can take.
    pub(crate) fn room_for_lists(&self) -> (usize, usize) {
        let limits = self.device.limits();
        let entries = (buffer_limit(&limits) / ENTRY_BYTES) as usize;
        (entries, (entries / THREADS).min(limits.max_compute_workgroups_per_dimension as usize))
    }

    /// Runs `shaders/blur.wgsl` on a list, and gives each thread's sum.
    pub(crate) fn blur(&self, list: &[[u32; 4]], jobs: usize) -> Result<Vec<Entry>> {
        self.guarded(|| {
            let (device, Kept { pipelines, .. }) = (self.device(), &*self.kept()?);
            let (output, bindings) = watched(device, || {
                let list = buffer_with(device, bytemuck::cast_slice(list), BufferUsages::STORAGE)?;
                let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC;
                let output = buffer(device, (jobs * THREADS) as u64 * ENTRY_BYTES, usage)?;
                let resources = [list.as_entire_binding(), output.as_entire_binding()];
                Ok((output.clone(), pipelines.bind(&pipelines.blur_layout, &resources)))
            })?;
            self.submits().push(
                |_| (),
                |pass| {
                    pass.set_pipeline(&pipelines.get(Kernel::Blur));
                    pass.set_bind_group(0, &bindings, &[]);
                    pass.dispatch_workgroups(jobs as u32, 1, 1);
                },
            )?;
            read_back::wait_for(device, &output)
        })
    }

    fn guarded<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        check_can_wait()?;
        let result = work();
        if matches!(result, Err(Error::Gpu(_))) {
            *lock(&self.kept) = None;
        }
        result
    }

    fn submits(&self) -> Submits<'_> {
        Submits::new(&self.device, &self.queue, self.stopwatch.as_ref())
    }

    fn kept(&self) -> Result<Arc<Kept>> {
        let mut kept = lock(&self.kept);
        if let Some(kept) = &*kept {
            return Ok(kept.clone());
        }
        let pipelines = watched(&self.device, || Pipelines::new(&self.device))?;
        Ok(kept.insert(Arc::new(Kept { pipelines, pool: Pool::default() })).clone())
    }

    fn project_in_rounds(
        &self,
        environments: &[Environment],
        degree: usize,
    ) -> Result<Vec<Result<Projection>>> {
        let key =
            PlanKey { chart: environments[0].stored_chart(), degree, residence: Residence::Host };
        let Kept { pipelines, pool } = &*self.kept()?;
        let prepared = &watched(self.device(), || pipelines.prepare(key))?;
        let Some(grid) = prepared.grid() else {
            let project =
                |environment| rays::project(pipelines, prepared, self.submits(), environment);
            return environments
                .iter()
                .map(|environment| own_result(project(environment)))
                .collect();
        };
        let alike = Alike { gpu: self, pipelines, pool, prepared, grid };
        let mut results = Vec::with_capacity(environments.len());
        for round in environments
            .chunks(Rounds::new(pipelines, prepared, environments.len()).length as usize)
        {
            if let Some(together) = alike.project_together(round)? {
                results.extend(together.into_iter().map(|result| result.map(Projection::from)));
                continue;
            }
            for environment in round {
                results.push(own_result(alike.project_alone(environment))?);
            }
        }
        Ok(results)
    }
}

/// A failure of the GPU ends the whole call, and any other only spoils one result.
fn own_result(result: Result<Projection>) -> Result<Result<Projection>> {
    match result {
        Err(error @ (Error::Gpu(_) | Error::DeviceLimit { .. } | Error::SmallDevice { .. })) => {
            Err(error)
        }
        result => Ok(result),
    }
}

impl Alike<'_> {
    /// `None` unless there are several, all small, finite and in memory. Alone, each finds its own
    /// fault.
    fn project_together(&self, environments: &[Environment]) -> Result<Option<Vec<Result<Sh>>>> {
        let chart = self.prepared.key.chart;
        let per_stripe = (STRIPE.texels as u64 / chart.texels()) as usize;
        if per_stripe == 0 || environments.len() == 1 {
            return Ok(None);
        }
        let Some(probes) =
            environments.iter().map(Environment::resident).collect::<Option<Vec<_>>>()
        else {
            return Ok(None);
        };
        let layers: Vec<_> = (0..)
            .zip(probes.into_iter().flatten())
            .map(|(face, region)| Region { face, ..region })
            .collect();
        let mut all_finite = true;
        let (results, ()) = self.project(environments, |submit| {
            let stripes = layers.chunks(per_stripe * chart.faces());
            let pack = |regions| self.pack(regions);
            in_order(stripes, STRIPE.at_once, pack, |chunks| {
                all_finite &= chunks.is_some();
                chunks.map_or(Ok(()), &mut *submit)
            })
        })?;
        if !all_finite {
            return Ok(None);
        }
        for environment in environments {
            environment.advance(chart.texels());
        }
        Ok(Some(results))
    }

    fn project_alone(&self, environment: &Environment) -> Result<Projection> {
        let pack = |regions: &[Region]| self.pack(regions).transpose();
        let (mut results, byproducts) = self
            .project(std::slice::from_ref(environment), |submit| {
                environment.stream(STRIPE, pack, |chunks| submit(chunks?))
            })?;
        Ok(Projection { sh: results.swap_remove(0)?, byproducts })
    }

    fn pack(&self, regions: &[Region]) -> Result<Option<Vec<Chunk>>> {
        watched(self.gpu.device(), || self.pool.pack(self.pipelines, self.grid, regions))
    }

    /// Projects whatever `upload` submits into the grids of `environments`, and passes on what it
    /// returns.
    fn project<T>(
        &self,
        environments: &[Environment],
        upload: impl FnOnce(&mut (dyn FnMut(Vec<Chunk>) -> Result<()> + Send)) -> Result<T>,
    ) -> Result<(Vec<Result<Sh>>, T)> {
        let Self { gpu, pipelines, pool, prepared, .. } = *self;
        let (device, probes) = (gpu.device(), environments.len());
        let (job, output) = watched(device, || {
            let rounds = Rounds::new(pipelines, prepared, probes);
            let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC;
            let output = buffer(device, probes as u64 * prepared.output_bytes(), usage)?;
            Ok((rounds.job(probes as u32, &rounds.scratch(None)?, &output, 0)?, output))
        })?;

        let mut submits = gpu.submits();
        let mut tallies = vec![Tally::default(); probes];
        let uploaded = upload(&mut |chunks| {
            for chunk in chunks {
                for &(layer, tally) in &chunk.tallies {
                    tallies[layer / prepared.key.chart.faces()].include(tally);
                }
                submits.push(
                    |encoder| pool.copy(&chunk, encoder),
                    |pass| chunk.condense(&job, pass),
                )?;
            }
            Ok(())
        })?;
        for groups in job.slices() {
            if environments.iter().all(|environment| environment.check_cancel().is_err()) {
                return Ok((
                    environments.iter().map(|_| Err(Error::Cancelled)).collect(),
                    uploaded,
                ));
            }
            submits.push(|_| (), |pass| job.project(pass, groups))?;
        }

        let entries = read_back::wait_for(device, &output)?;
        let mut results = Vec::with_capacity(probes);
        for (entries, tally) in entries.chunks(count(prepared.key.degree)).zip(tallies) {
            tally.check(entries)?;
            results.push(read_back::coefficients(entries));
        }
        Ok((results, uploaded))
    }
}

impl std::fmt::Debug for Gpu {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Gpu({})", self.device().adapter_info().name)
    }
}
