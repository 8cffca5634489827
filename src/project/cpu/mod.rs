//! The `cpu` backend: f32 SIMD in short runs, with the sums in f64.
//!
//! The vector width is chosen at run time. Every kernel is generic over it and inlined into one
//! `dispatch!`, which is what gives it the chosen instruction set.

mod condense;
mod cube;
mod cube_rings;
mod low_degree;
mod panorama;
pub(super) mod rays;
pub(crate) mod sampled;
mod samples;

use std::cell::RefCell;
use std::convert::Infallible;
use std::sync::Arc;

use glam::DVec3;

use self::low_degree::WeightedBasis;
use self::samples::Samples;
use super::grid::Grid;
use super::projection::Projection;
use crate::environment::Environment;
use crate::environment::memory::StripeSize;
use crate::environment::stripes::Region;
use crate::error::{Error, Result};
use crate::exec::parallel::in_order;
use crate::exec::simd::lanes;
use crate::sh::Sh;
use crate::sphere::basis::{Basis, Step, count};
use crate::sphere::chart::{Chart, Kind};
use crate::sphere::fold::{Fold, OCTANTS};
use crate::sphere::rings::{self, Spreader};

/// A stripe is a few megabytes, and tall enough to repay combining its columns.
pub(super) const STRIPE: StripeSize = StripeSize { texels: 1 << 19, rows: 32, at_once: 24 };

/// What projecting one chart to one degree needs, whatever its texels.
struct Transform {
    grid: Grid,
    fold: Fold,
    /// The recurrence for each m.
    steps: Vec<Vec<Step>>,
    method: Method,
}

enum Method {
    LowDegree(WeightedBasis),
    Cube(cube::Directions),
    CubeThroughRings(Spreader),
    Panorama(panorama::Waves),
}

impl Transform {
    fn new(chart: Chart, degree: usize) -> Self {
        let grid = Grid::of_one_tile(chart, degree).unwrap_or_else(|| Grid::new(chart, degree));
        Self::on_grid(grid, degree)
    }

    /// Preparing takes longer than projecting a small image, so each thread keeps its last small
    /// transform.
    fn shared(chart: Chart, degree: usize) -> Arc<Self> {
        thread_local! {
            static LAST: RefCell<Option<Arc<Transform>>> = const { RefCell::new(None) };
        }
        let is_same = |last: &Arc<Self>| last.grid.chart == chart && last.steps.len() == degree + 1;
        if let Some(last) = LAST.with_borrow(Option::clone).filter(is_same) {
            return last;
        }
        let transform = Arc::new(Self::new(chart, degree));
        if chart.texels() <= STRIPE.texels as u64
            && (degree <= 16 || chart.kind() == Kind::Panorama)
        {
            LAST.set(Some(transform.clone()));
        }
        transform
    }

    fn on_grid(grid: Grid, degree: usize) -> Self {
        let (chart, fold) = (grid.chart, grid.fold());
        let method = match chart.kind() {
            _ if WeightedBasis::suits(&fold, degree) => {
                Method::LowDegree(WeightedBasis::new(&fold))
            }
            Kind::Cube if goes_through_rings(chart, degree) => {
                Method::CubeThroughRings(Spreader::new(degree))
            }
            Kind::Cube => Method::Cube(cube::Directions::new(&fold)),
            _ => Method::Panorama(panorama::Waves::new(&fold, degree)),
        };
        Self {
            grid,
            fold,
            steps: (0..=degree).map(|m| Basis::shared(degree).steps(m)).collect(),
            method,
        }
    }

    /// Projects environments of this transform's chart, one after another.
    fn project_each(&self, environments: &[Environment]) -> Vec<Result<Projection>> {
        let mut samples = Samples::new(&self.grid);
        environments.iter().map(|environment| self.project_in(environment, &mut samples)).collect()
    }

    fn project_in(&self, environment: &Environment, samples: &mut Samples) -> Result<Projection> {
        // A small image in memory is decoded straight into the grid. If that gives no finite
        // answer, streaming it finds out why.
        if !self.grid.condensed
            && let Some(faces) = environment.resident()
        {
            for face in &faces {
                samples.set(face);
            }
            if let Ok(sh) = self.project_samples(samples, environment) {
                environment.advance(self.grid.chart.texels());
                return Ok(sh.into());
            }
        }
        self.project_streamed(environment, samples, |_| Some(()), |()| ())
    }

    /// The same pass also does `work`, and gives its results to `merge`.
    fn project_streamed<T>(
        &self,
        environment: &Environment,
        samples: &mut Samples,
        work: impl Fn(&[Region]) -> Option<T> + Sync,
        mut merge: impl FnMut(T) + Send,
    ) -> Result<Projection> {
        samples.clear();
        let both = |regions: &[Region]| {
            let pieces = regions.iter().map(|region| condense::region(&self.grid, region));
            Some((pieces.collect::<Option<Vec<_>>>()?, work(regions)?))
        };
        let byproducts = environment.stream(STRIPE, both, |(pieces, other)| {
            for piece in &pieces {
                samples.add(piece);
            }
            merge(other);
            Ok(())
        })?;
        samples.zero_the_rest();
        Ok(Projection { sh: self.project_samples(samples, environment)?, byproducts })
    }

    fn project_samples(&self, samples: &Samples, environment: &Environment) -> Result<Sh> {
        match &self.method {
            Method::LowDegree(basis) => basis.project(&self.fold, samples, self.steps.len() - 1),
            Method::Cube(directions) => directions.project(self, samples, environment),
            Method::CubeThroughRings(spreader) => {
                cube_rings::project(spreader, &self.fold, samples, environment)
            }
            Method::Panorama(waves) => waves.project(self, samples, environment),
        }
    }

    /// The sum of what `work` adds to the coefficients for each task, in the tasks' order.
    fn sum<T>(
        &self,
        environment: &Environment,
        tasks: impl Iterator<Item = T> + Send,
        work: impl Fn(T, &mut [DVec3]) + Sync,
    ) -> Result<Sh> {
        let zeros = || vec![DVec3::ZERO; count(self.steps.len() - 1)];
        let mut total = zeros();
        let work = |task| {
            environment.check_cancel()?;
            let mut sums = zeros();
            work(task, &mut sums);
            Ok::<_, Error>(sums)
        };
        in_order(tasks, usize::MAX, work, |sums| {
            for (total, sum) in total.iter_mut().zip(sums) {
                *total += sum;
            }
            Ok(())
        })?;
        Sh::from_sums(total)
    }
}

/// Projects environments that share a chart, side by side if there are enough for every thread.
pub(crate) fn project_batch(
    environments: &[Environment],
    degree: usize,
) -> Vec<Result<Projection>> {
    let chart = environments[0].stored_chart();
    let transform = chart.has_grid().then(|| Transform::shared(chart, degree));
    let project_each = |part: &[Environment]| match &transform {
        Some(transform) => transform.project_each(part),
        None => part.iter().map(|environment| rays::project(environment, degree)).collect(),
    };
    if environments.len() < rayon::current_num_threads() {
        return project_each(environments);
    }
    let each = (STRIPE.texels / chart.texels() as usize)
        .min(environments.len() / rayon::current_num_threads());
    let mut results = Vec::with_capacity(environments.len());
    let gather = |part| {
        results.extend(part);
        Ok(())
    };
    let Ok(()) = in_order(
        environments.chunks(each.max(1)),
        STRIPE.at_once,
        |part| Ok::<_, Infallible>(project_each(part)),
        gather,
    );
    results
}

/// About how long the step from samples to coefficients takes on the current pool.
#[cfg(feature = "gpu")]
pub(crate) fn basis_seconds(chart: Chart, degree: usize) -> f64 {
    if !chart.has_grid() {
        // Making the list of rays is most of the work, and a GPU needs it too.
        return 0.0;
    }
    let points = Grid::samples(chart, degree) / OCTANTS;
    let on_one_thread = if goes_through_rings(chart, degree) {
        rings::seconds(points, degree)
    } else {
        points as f64 * direct_seconds(chart.kind(), degree)
    };
    on_one_thread / rayon::current_num_threads() as f64
}

fn goes_through_rings(chart: Chart, degree: usize) -> bool {
    let points = Grid::samples(chart, degree) / OCTANTS;
    chart.kind() == Kind::Cube
        && rings::are_faster(points, degree, direct_seconds(Kind::Cube, degree))
}

/// About how long one folded sample takes otherwise.
fn direct_seconds(kind: Kind, degree: usize) -> f64 {
    /// One step of the recurrence on one vector, with its six multiply-adds.
    const A_STEP: f64 = 2e-9;
    let steps = if kind == Kind::Cube { count(degree) / 2 } else { 2 * degree };
    steps as f64 * A_STEP / lanes() as f64
}
