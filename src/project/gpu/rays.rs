//! A chart that has no grid, as lists of directions and weighted colours.

use bytemuck::Zeroable;
use glam::DVec3;
use wgpu::BufferUsages;

use super::device::{buffer, buffer_with, watched};
use super::job::Rounds;
use super::pipelines::Pipelines;
use super::plan::{ENTRY_BYTES, Prepared};
use super::read_back::{self, Entry};
use super::submits::Submits;
use super::tally::{Tally, next_stamp};
use crate::environment::Environment;
use crate::environment::memory::StripeSize;
use crate::environment::stripes::Region;
use crate::error::Result;
use crate::project::projection::Projection;
use crate::project::rays::rays_of;
use crate::sh::Sh;
use crate::sh::samples::Ray;

const STRIPE: StripeSize = StripeSize { texels: 1 << 16, rows: 1, at_once: 8 };

/// Each list is projected and read back by itself, and the results are added up in f64.
pub(super) fn project(
    pipelines: &Pipelines,
    prepared: &Prepared,
    mut submits: Submits,
    environment: &Environment,
) -> Result<Projection> {
    let device = &pipelines.device;
    let rounds = Rounds::new(pipelines, prepared, 1);
    let (scratch, output) = watched(device, || {
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC;
        Ok((rounds.scratch(None)?, buffer(device, prepared.output_bytes(), usage)?))
    })?;
    let job = watched(device, || rounds.job(1, &scratch, &output, 0))?;
    let length = (prepared.grid_bytes() / (2 * ENTRY_BYTES)) as usize;

    let mut total = Sh::ambient(DVec3::ZERO, prepared.key.degree)?;
    let mut add = |rays: &[Ray]| {
        let (entries, tally) = entries_of(rays, length);
        let usage = BufferUsages::COPY_SRC;
        let list = watched(device, || buffer_with(device, bytemuck::cast_slice(&entries), usage))?;
        submits.push(
            |encoder| encoder.copy_buffer_to_buffer(&list, 0, &scratch.grid, 0, None),
            |_| (),
        )?;
        for groups in job.slices() {
            environment.check_cancel()?;
            submits.push(|_| (), |pass| job.project(pass, groups))?;
        }
        let sums = read_back::wait_for(device, &output)?;
        tally.check(&sums)?;
        total = total.plus(&read_back::coefficients(&sums)?)?;
        Ok(())
    };

    let mut waiting = Vec::new();
    let list = |regions: &[Region]| rays_of(prepared.key.chart, regions);
    let byproducts = environment.stream(STRIPE, list, |rays| {
        waiting.extend(rays);
        let whole = waiting.len() / length * length;
        waiting.drain(..whole).as_slice().chunks(length).try_for_each(&mut add)
    })?;
    if !waiting.is_empty() {
        add(&waiting)?;
    }
    Ok(Projection { sh: total, byproducts })
}

/// See `shaders/gather_rays.wgsl`. The list is padded to `length` with rays that weigh nothing.
fn entries_of(rays: &[Ray], length: usize) -> (Vec<[Entry; 2]>, Tally) {
    let entry = |value: DVec3| Entry { colour: value.as_vec3(), count: 1 };
    let mut entries: Vec<_> = rays.iter().map(|&(way, light)| [entry(way), entry(light)]).collect();
    let stamp = next_stamp();
    entries[0][1].count += stamp;
    entries.resize(length, Zeroable::zeroed());
    (entries, Tally::of_upload(rays.len(), stamp))
}
