//! What can be done to projected probes where they lie, with no read-back.

use bytemuck::{Pod, Zeroable};
use wgpu::{BindingResource, BufferUsages, CommandEncoder};

use super::device::{buffer_with, check_buffer_size};
use super::kernel::{BAND_VECTORS, Finish, Kernel, ROW, THREADS};
use super::limits::{ALIGNMENT, check_storage_texture, check_workgroups};
use super::output::Output;
use super::pipelines::{Pipelines, part_of};
use super::plan::ENTRY_BYTES;
use super::texture::TextureProjector;
use super::volume::Volume;
use crate::error::Result;
use crate::error::invalid::Invalid;
use crate::error::misuse::Misuse;
use crate::sh::dering::SAY;
use crate::sh::window::Window;
use crate::sphere::basis::count;

/// Up to the first the irradiance is a quadratic. Up to the second, a workgroup can search it.
const DERING_DEGREES: [usize; 2] = [3, 8];
/// How much less the factor is, for a bisection in f32 and for a short search.
const ROUNDING_MARGIN: f64 = 1e-5;
const SEARCH_MARGIN: f64 = 1.5e-3;

/// See `shaders/probes.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Settings {
    start: u32,
    fresh_start: u32,
    degree: u32,
    probes: u32,
    grid: [u32; 3],
    form: u32,
    numbers: [f32; 4 * BAND_VECTORS],
}

impl Settings {
    fn with_numbers(numbers: impl IntoIterator<Item = f64>) -> Self {
        let mut settings = Self::zeroed();
        for (slot, number) in settings.numbers.iter_mut().zip(numbers) {
            *slot = number as f32;
        }
        settings
    }
}

/// Each of these records one compute pass and makes one small buffer. None submits or waits, and on
/// an error it has recorded nothing.
///
/// ```no_run
/// # use shproj::gpu::{Output, TextureProjector, Volume};
/// # fn frame(projector: &TextureProjector, encoder: &mut wgpu::CommandEncoder, fresh: &Output,
/// # history: &Output, texture: &wgpu::Texture) -> shproj::Result<()> {
/// projector.window(encoder, fresh, "hann:6".parse()?)?;
/// projector.dering(encoder, fresh)?;
/// projector.blend(encoder, fresh, history, 0.1)?;
/// projector.store(encoder, history, Volume::L2, texture)?;
/// # Ok(()) }
/// ```
impl TextureProjector {
    /// [`Sh::windowed`](crate::Sh::windowed) for each probe, in place.
    pub fn window(
        &self,
        encoder: &mut CommandEncoder,
        probes: &Output,
        window: Window,
    ) -> Result<()> {
        let settings = Settings::with_numbers((0..=probes.degree).map(|l| window.factor(l)));
        self.finish(encoder, Finish::Window, probes, settings, None)
    }

    /// [`Sh::deringed`](crate::Sh::deringed) for each probe, in place, up to degree 8. Any channel
    /// whose mean is negative becomes black.
    pub fn dering(&self, encoder: &mut CommandEncoder, probes: &Output) -> Result<()> {
        Misuse::DeringDegree(probes.degree).unless(probes.degree <= DERING_DEGREES[1])?;
        let (step, margin) = if probes.degree <= DERING_DEGREES[0] {
            (Finish::DeringLow, ROUNDING_MARGIN)
        } else {
            (Finish::DeringHigh, SEARCH_MARGIN)
        };
        self.finish(encoder, step, probes, Settings::with_numbers([SAY[0], SAY[1], margin]), None)
    }

    /// Moves each probe of `history` towards its `fresh` one, by an amount from 0 to 1. At 1 it is a
    /// copy, which starts a history. They need the same degree and number, in two buffers.
    pub fn blend(
        &self,
        encoder: &mut CommandEncoder,
        fresh: &Output,
        history: &Output,
        amount: f32,
    ) -> Result<()> {
        if !(0.0..=1.0).contains(&amount) {
            return Err(Invalid::Range { what: "a blend's amount", range: "from 0 to 1" }.into());
        }
        let is_alike = (fresh.degree, fresh.probes) == (history.degree, history.probes);
        Misuse::Blend.unless(is_alike && fresh.buffer != history.buffer)?;
        let (binding, fresh_start) = binding_of(fresh, self.pipelines()?)?;
        let settings = Settings { fresh_start, ..Settings::with_numbers([amount.into()]) };
        self.finish(encoder, Finish::Blend, history, settings, Some(binding))
    }

    /// Writes the probes to a texture like that of [`Volume::descriptor`], with x running fastest and
    /// z slowest. Values beyond a half float's 65504 are limited.
    pub fn store(
        &self,
        encoder: &mut CommandEncoder,
        probes: &Output,
        volume: Volume,
        texture: &wgpu::Texture,
    ) -> Result<()> {
        check_storage_texture(&self.pipelines()?.limits)?;
        let grid = volume.grid_of(texture, probes.probes)?.into();
        let view = texture.create_view(&wgpu::TextureViewDescriptor {
            usage: Some(wgpu::TextureUsages::STORAGE_BINDING),
            mip_level_count: Some(1),
            ..Default::default()
        });
        let settings = Settings { grid, form: volume as u32, ..Settings::zeroed() };
        self.finish(
            encoder,
            Finish::Store,
            probes,
            settings,
            Some(BindingResource::TextureView(&view)),
        )
    }

    /// `third` is the binding after the settings and the probes, if the step has one.
    fn finish(
        &self,
        encoder: &mut CommandEncoder,
        step: Finish,
        probes: &Output,
        settings: Settings,
        third: Option<BindingResource>,
    ) -> Result<()> {
        let pipelines = self.pipelines()?;
        let (binding, start) = binding_of(probes, pipelines)?;
        let groups = match step {
            Finish::Window | Finish::Blend => {
                (probes.probes * count(probes.degree) as u32).div_ceil(THREADS as u32)
            }
            Finish::DeringLow | Finish::Store => probes.probes.div_ceil(THREADS as u32),
            Finish::DeringHigh => probes.probes,
        };
        let [columns, rows] = [groups.min(ROW as u32), groups.div_ceil(ROW as u32)];
        check_workgroups(&pipelines.limits, columns.max(rows))?;

        let settings =
            Settings { start, degree: probes.degree as u32, probes: probes.probes, ..settings };
        let settings =
            buffer_with(&pipelines.device, bytemuck::bytes_of(&settings), BufferUsages::UNIFORM)?;
        let resources =
            Vec::from_iter([settings.as_entire_binding(), binding].into_iter().chain(third));
        let pipeline = pipelines.get(Kernel::Finish(step));
        let bindings = pipelines.bind(&pipeline.get_bind_group_layout(0), &resources);
        let descriptor =
            wgpu::ComputePassDescriptor { label: Some("shproj"), timestamp_writes: None };
        let mut pass = encoder.begin_compute_pass(&descriptor);
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &bindings, &[]);
        pass.dispatch_workgroups(columns, rows, 1);
        Ok(())
    }
}

/// A binding that holds the probes, and the entry at which they start in it.
fn binding_of<'a>(probes: &'a Output, pipelines: &Pipelines) -> Result<(BindingResource<'a>, u32)> {
    let before = probes.offset % ALIGNMENT;
    let size = before + Output::size(probes.degree, probes.probes);
    check_buffer_size(&pipelines.limits, size)?;
    Ok((part_of(&probes.buffer, probes.offset - before, size), (before / ENTRY_BYTES) as u32))
}

#[test]
fn the_shaders_have_the_same_settings() {
    super::kernel::assert_shared_layout!(Settings: start fresh_start degree probes grid form numbers);
}
