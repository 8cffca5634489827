//! Projection of textures that are already on the caller's device.

use std::ops::Range;
use std::sync::{Mutex, OnceLock};

use wgpu::{BufferUsages, TextureUsages};

use super::device::check_can_wait;
use super::job::{Rounds, Scratch};
use super::kernel::Loader;
use super::output::Output;
use super::pipelines::Pipelines;
use super::plan::{PlanKey, Residence};
use super::read_back::{self, Probe};
use crate::error::Result;
use crate::error::misuse::Misuse;
use crate::exec::parallel::lock;
use crate::sphere::basis::{check_degree, count};
use crate::sphere::chart::Chart;

/// Which texels to project: some layers of one mip level.
///
/// Square layers are cube faces, six to a probe, in the order +X -X +Y -Y +Z -Z. Layers of 2:1 are
/// panoramas, one to a probe.
#[derive(Clone, Debug)]
pub struct Probes<'a> {
    texture: &'a wgpu::Texture,
    mip_level: u32,
    layers: Range<u32>,
}

impl<'a> Probes<'a> {
    /// Every layer of mip level 0.
    pub fn new(texture: &'a wgpu::Texture) -> Self {
        Self { texture, mip_level: 0, layers: 0..texture.depth_or_array_layers() }
    }

    /// Reads this mip level.
    #[must_use]
    pub fn mip_level(self, mip_level: u32) -> Self {
        Self { mip_level, ..self }
    }

    /// Reads only these layers: `6..18` is the second and third cube of an array.
    #[must_use]
    pub fn layers(self, layers: Range<u32>) -> Self {
        Self { layers, ..self }
    }

    fn chart(&self, features: wgpu::Features) -> Result<Chart> {
        let Self { texture, mip_level, layers } = self;
        let is_float = matches!(
            texture.format().sample_type(None, Some(features)),
            Some(wgpu::TextureSampleType::Float { .. })
        );
        Misuse::Format(texture.format()).unless(is_float)?;
        Misuse::TextureUsage.unless(texture.usage().contains(TextureUsages::TEXTURE_BINDING))?;
        Misuse::Dimension.unless(
            texture.dimension() == wgpu::TextureDimension::D2 && texture.sample_count() == 1,
        )?;
        Misuse::MipLevel(*mip_level).unless(*mip_level < texture.mip_level_count())?;
        let size = texture.size().mip_level_size(*mip_level, texture.dimension());
        let (width, height) = (size.width as usize, size.height as usize);
        let is_cube = texture.width() == texture.height();
        Misuse::Size(size.width, size.height).unless(is_cube || width == 2 * height)?;
        let chart = if is_cube { Chart::cube(width) } else { Chart::panorama(width, height) }?;
        let whole = !layers.is_empty()
            && [layers.start, layers.end]
                .iter()
                .all(|edge| edge.is_multiple_of(chart.faces() as u32));
        Misuse::Layers(layers.clone())
            .unless(whole && layers.end <= texture.depth_or_array_layers())?;
        Ok(chart)
    }

    /// Some of the chosen layers, counted from the first of them. Cube views have no `textureLoad`.
    fn view(&self, layers: Range<u32>) -> wgpu::TextureView {
        self.texture.create_view(&wgpu::TextureViewDescriptor {
            dimension: Some(wgpu::TextureViewDimension::D2Array),
            usage: Some(TextureUsages::TEXTURE_BINDING),
            base_mip_level: self.mip_level,
            mip_level_count: Some(1),
            base_array_layer: self.layers.start + layers.start,
            array_layer_count: Some(layers.len() as u32),
            ..Default::default()
        })
    }
}

/// Records projections of your own textures into your own command encoder.
///
/// It works with `Limits::downlevel_defaults` and no optional features, and uses subgroups if the
/// device has them. After its first call for a key, it creates no pipelines or buffers for as many
/// probes or fewer.
///
/// ```no_run
/// # fn frame(device: &wgpu::Device, cubes: &wgpu::Texture, buffer: &wgpu::Buffer)
/// # -> shproj::Result<()> {
/// use shproj::gpu::{Probes, TextureProjector};
///
/// let projector = TextureProjector::new(device);
/// let mut encoder = device.create_command_encoder(&Default::default());
/// let output = projector.record(&mut encoder, &Probes::new(cubes), 2, buffer, 0)?;
/// device.queue().submit([encoder.finish()]);
/// let probes = projector.read_blocking(&output)?;
/// # Ok(()) }
/// ```
pub struct TextureProjector {
    device: wgpu::Device,
    /// Made by the first `record`, which can refuse a device that is too small.
    pipelines: OnceLock<Pipelines>,
    /// Shared by all projections, since the GPU runs them one after another. It only grows.
    scratch: Mutex<Option<Scratch>>,
}

impl TextureProjector {
    /// A projector on `device`. It installs no error handler.
    pub fn new(device: &wgpu::Device) -> Self {
        Self { device: device.clone(), pipelines: OnceLock::new(), scratch: Mutex::default() }
    }

    /// Records the projection of `probes` to `degree`, into `buffer` at `offset`. It neither
    /// submits nor waits, and on an error it has recorded nothing.
    ///
    /// The buffer needs the usage `STORAGE` and [`Output::size`] bytes from `offset`, a multiple of
    /// 16. Non-finite texels are counted and taken as black.
    pub fn record(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        probes: &Probes,
        degree: usize,
        buffer: &wgpu::Buffer,
        offset: u64,
    ) -> Result<Output> {
        let device = &self.device;
        check_degree(degree)?;
        let chart = probes.chart(device.features())?;
        let faces = chart.faces() as u32;
        let total = probes.layers.len() as u32 / faces;
        let output = Output::new(buffer, offset, degree, total)?;

        let pipelines = self.pipelines()?;
        let residence = Residence::Texture { is_grey: probes.texture.format().components() == 1 };
        let prepared = pipelines.prepare(PlanKey { chart, degree, residence })?;
        let rounds = Rounds::new(pipelines, &prepared, total as usize);
        let mut kept = lock(&self.scratch);
        let scratch = rounds.scratch(kept.as_ref())?;
        let scratch = kept.insert(scratch);

        // Every job is made, and so checked, before any is recorded.
        let mut jobs = Vec::new();
        for first in (0..total).step_by(rounds.length as usize) {
            let count = (total - first).min(rounds.length);
            let job = rounds.job(count, scratch, buffer, offset + Output::size(degree, first))?;
            jobs.push((job, first * faces..(first + count) * faces));
        }
        for (job, layers) in jobs {
            let layer_count = layers.len() as u32;
            if prepared.grid().is_some() {
                encoder.clear_buffer(
                    &scratch.grid,
                    0,
                    Some(u64::from(layer_count / faces) * prepared.grid_bytes()),
                );
            }
            let descriptor =
                wgpu::ComputePassDescriptor { label: Some("shproj"), timestamp_writes: None };
            let mut pass = encoder.begin_compute_pass(&descriptor);
            pass.set_bind_group(1, &pipelines.bind_texture(&probes.view(layers)), &[]);
            if let Some(grid) = prepared.grid() {
                job.condense(&mut pass, Loader::Texture, grid.tiles(), layer_count);
            }
            for groups in job.slices() {
                job.project(&mut pass, groups);
            }
        }
        Ok(output)
    }

    pub(super) fn pipelines(&self) -> Result<&Pipelines> {
        if let Some(pipelines) = self.pipelines.get() {
            return Ok(pipelines);
        }
        let pipelines = Pipelines::new(&self.device)?;
        Ok(self.pipelines.get_or_init(|| pipelines))
    }

    /// Submits a copy of `output`, whose projection you have submitted, and returns its probes.
    ///
    /// The buffer needs the usage `COPY_SRC`. As with any mapping in wgpu, the future is ready only
    /// after a later submit or `Device::poll`, and perhaps never if the device is lost before that.
    /// A probe whose sums overflowed is an error of its own.
    pub fn read(
        &self,
        output: &Output,
    ) -> impl Future<Output = Result<Vec<Result<Probe>>>> + Send + use<> {
        let Output { ref buffer, offset, degree, probes } = *output;
        let entries =
            Misuse::CopyUsage.unless(buffer.usage().contains(BufferUsages::COPY_SRC)).and_then(
                |()| read_back::read(&self.device, buffer, offset, Output::size(degree, probes)),
            );
        async move { Ok(entries?.await?.chunks(count(degree)).map(Probe::from_entries).collect()) }
    }

    /// As [`read`](Self::read), but waits for the device.
    pub fn read_blocking(&self, output: &Output) -> Result<Vec<Result<Probe>>> {
        check_can_wait()?;
        read_back::block_on(&self.device, self.read(output))
    }
}

impl std::fmt::Debug for TextureProjector {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "TextureProjector({})", self.device.adapter_info().name)
    }
}
