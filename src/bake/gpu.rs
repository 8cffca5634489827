//! One blurred level on a GPU. The host says which tiles each square of texels can see, and
//! `shaders/blur.wgsl` does the sums. It has the list's layout.

use std::collections::HashMap;

use glam::{DVec3, Vec3};

use super::blur::Blur;
use super::cloud::Point;
use super::patch::Rectangle;
use crate::error::Result;
use crate::exec::cancel::Cancel;
use crate::exec::simd::lanes;
use crate::project::gpu::auto::Costs;
use crate::project::gpu::host::Gpu;
use crate::project::gpu::kernel::{SQUARE, THREADS};
use crate::project::gpu::tally::{Tally, next_stamp};
use crate::project::grid::POINTS;
use crate::sphere::basis::index;
use crate::sphere::raster::Raster;

/// The most points in a job. Mesa's software driver ends a thread's loops after 65535 rounds.
const JOB_POINTS: usize = 1 << 14;
/// The most terms in a submit, over all its texels: about 30 ms on a small integrated GPU.
const SUBMIT_TERMS: usize = 1 << 29;
/// The entries, of 16 bytes, from which a list is sent.
const FULL_LIST: usize = 1 << 21;

/// One submit's input.
struct List {
    entries: Vec<[u32; 4]>,
    jobs: Vec<Task>,
    /// Where each shell's constants are.
    shells: Vec<u32>,
    /// Where the points are, by the shell and the tile.
    tiles: HashMap<[usize; 2], u32>,
    series_terms: usize,
    terms: usize,
}

/// One workgroup's job.
struct Task {
    square: Rectangle,
    entry: [u32; 4],
    terms: usize,
}

/// What the CPU would spend on the direct sums, and the texels that go each way.
pub(super) fn costs(blurs: &[Blur]) -> Costs {
    /// About the points that a texel meets in one shell.
    const MET: f64 = 4000.0;
    const SECONDS_A_VECTOR: f64 = 2.5e-9;
    let sums: u64 = blurs.iter().map(|blur| blur.chart.texels() * blur.shells.len() as u64).sum();
    let vectors = sums as f64 * MET / lanes() as f64;
    // Making a texel's part of the list, and reading it back, is like sending this many.
    let texels = 40 * blurs.iter().map(|blur| blur.chart.texels()).sum::<u64>();
    Costs { cpu_seconds: vectors * SECONDS_A_VECTOR / rayon::current_num_threads() as f64, texels }
}

pub(super) fn blur(gpu: &Gpu, blur: &Blur, cancel: &Cancel) -> Result<Raster> {
    let mut raster =
        Raster { chart: blur.chart, texels: vec![[0.0; 3]; blur.chart.texels() as usize] };
    let (most_entries, most_jobs) = gpu.room_for_lists();
    let mut list = List::new(blur);
    // Squares are taken area by area, so that those in a list share their tiles.
    let areas = Rectangle::covering(blur.chart, [16 * SQUARE; 2]);
    for square in areas.iter().flat_map(|area| area.parts([SQUARE; 2])) {
        let (directions, cap) = blur.targets(&square);
        let mut runs = Vec::new();
        for (number, (shell, cloud)) in blur.shells.iter().enumerate() {
            let reach = cap.widened(shell.reach());
            cloud.for_each_near(reach, |tile, points| runs.push(([number, tile], points)));
        }
        let mut parts = runs.chunks(JOB_POINTS / (POINTS * POINTS));
        let first = parts.next().unwrap_or_default();
        for (number, runs) in [first].into_iter().chain(parts).enumerate() {
            list.add_job(&square, &directions, runs, number == 0);
            let is_large = list.entries.len() + 3 * JOB_POINTS > FULL_LIST.min(most_entries);
            if is_large || list.jobs.len() >= most_jobs || list.terms * THREADS >= SUBMIT_TERMS {
                cancel.check()?;
                std::mem::replace(&mut list, List::new(blur)).run(gpu, &mut raster)?;
            }
        }
    }
    list.run(gpu, &mut raster)?;
    Ok(raster)
}

fn entry(numbers: Vec3, count: u32) -> [u32; 4] {
    [numbers.x.to_bits(), numbers.y.to_bits(), numbers.z.to_bits(), count]
}

impl List {
    /// With the series and the shells.
    fn new(blur: &Blur) -> Self {
        let (degree, mut entries) = (blur.far.degree(), vec![[0; 4]]);
        let colour = |l, m| DVec3::from(blur.far.coefficients()[index(l, m)]).as_vec3();
        for m in 0..=degree {
            for (l, step) in (m..).zip(blur.far.basis().steps(m)) {
                let sine = if m == 0 { Vec3::ZERO } else { colour(l, -(m as isize)) };
                let step = entry(Vec3::new(step.g, step.a, step.r), 1);
                entries.extend([step, entry(colour(l, m as isize), 0), entry(sine, 0)]);
            }
        }
        let series_terms = entries.len() / 3;
        entries[0] = [next_stamp(), 1, degree as u32, 0];

        let mut shells = Vec::new();
        for (shell, _) in &blur.shells {
            shells.push(entries.len() as u32);
            entries.extend(shell.constants(blur.lobe).map(|numbers| entry(numbers, 0)));
        }
        Self { entries, jobs: Vec::new(), shells, tiles: HashMap::new(), series_terms, terms: 0 }
    }

    /// `runs` has each tile's points, by the numbers of its shell and of itself.
    fn add_job(
        &mut self,
        square: &Rectangle,
        directions: &[Vec3],
        runs: &[([usize; 2], &[Point])],
        has_series: bool,
    ) {
        let mut places = Vec::new();
        for &(key @ [shell, _], points) in runs {
            let start = *self.tiles.entry(key).or_insert_with(|| {
                let start = self.entries.len() as u32;
                self.entries.extend(
                    points
                        .iter()
                        .flat_map(|point| [entry(point.direction, 0), entry(point.light, 1)]),
                );
                start
            });
            places.push([start, points.len() as u32, self.shells[shell], 0]);
        }
        let start = self.entries.len() as u32;
        self.entries
            .extend(directions.iter().cycle().take(THREADS).map(|&direction| entry(direction, 0)));
        self.entries.extend(places);
        let points: usize = runs.iter().map(|(_, points)| points.len()).sum();
        let terms = points + if has_series { self.series_terms } else { 0 };
        let entry = [start, start + THREADS as u32, runs.len() as u32, has_series.into()];
        self.jobs.push(Task { square: square.clone(), entry, terms });
        self.terms += terms;
    }

    /// Adds the jobs' sums to `raster`.
    fn run(mut self, gpu: &Gpu, raster: &mut Raster) -> Result<()> {
        if self.jobs.is_empty() {
            return Ok(());
        }
        self.entries[0][3] = self.entries.len() as u32;
        self.entries.extend(self.jobs.iter().map(|job| job.entry));
        let sums = gpu.blur(&self.entries, self.jobs.len())?;
        for (job, sums) in self.jobs.iter().zip(sums.chunks(THREADS)) {
            Tally::of_upload(job.terms, self.entries[0][0]).check(sums)?;
            for (number, sum) in job.square.numbers(raster.chart).zip(sums) {
                raster.texels[number] = (Vec3::from(raster.texels[number]) + sum.colour).into();
            }
        }
        Ok(())
    }
}
