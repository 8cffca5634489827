//! The one pass over an image that gives all that its levels are made from.

use glam::DMat3;

use super::cloud::{Cloud, Point};
use crate::environment::Environment;
use crate::environment::stream::Byproducts;
use crate::environment::thumbnail::Reduction;
use crate::error::Result;
use crate::project::cpu::sampled::{self, Sampled};
use crate::sh::Sh;
use crate::sphere::raster::Raster;

/// What a pass is to give.
#[derive(Clone, Copy)]
pub(super) struct Wants {
    /// The rows of the copy: see [`Environment::thumbnail`].
    pub rows: usize,
    pub degree: usize,
    /// The tiles of the cloud, in radians, if there is to be one.
    pub tile: Option<f64>,
    /// Takes the image's directions to those of the cloud.
    pub turn: DMat3,
}

/// All in Rec. 709. Only the cloud is turned.
pub(super) struct Survey {
    pub copy: Raster,
    pub sh: Sh,
    pub cloud: Option<Cloud>,
    pub byproducts: Byproducts,
}

impl Survey {
    /// For a chart that has a grid.
    pub fn of(environment: &Environment, wants: Wants) -> Result<Self> {
        let reduction = Reduction::new(environment.stored_chart(), wants.rows);
        let mut copy = reduction.blank();
        // The errors of the grid's tiles and of the cloud's add up, so the grid's are smaller.
        let Sampled { projection, samples } = sampled::project(
            environment,
            (wants.degree, wants.tile.map(|tile| 0.75 * tile)),
            |regions| reduction.of_each(regions),
            |means| Reduction::add(&mut copy, means),
        )?;
        let remarks = projection.byproducts.remarks;
        if let Some(rearrangement) = remarks.rearranged {
            let mut survey = Self::of(&environment.rearranged(rearrangement), wants)?;
            survey.byproducts.remarks = remarks;
            return Ok(survey);
        }

        let (turn, to_rec_709) =
            (wants.turn.as_mat3(), environment.to_rec_709().unwrap_or_default().as_mat3());
        let points_of = |block| {
            environment.check_cancel()?;
            let mut points = Vec::with_capacity(sampled::MOST_IN_BLOCK);
            samples.for_each_in(block, |direction, light| {
                points.push(Point { direction: turn * direction, light: to_rec_709 * light });
            });
            Ok(points)
        };
        let cloud =
            wants.tile.map(|tile| Cloud::new(tile, samples.blocks().into_iter(), points_of));
        Ok(Self {
            copy: environment.in_rec_709(copy).upright(),
            sh: projection.sh.with_colours(environment.to_rec_709())?,
            cloud: cloud.transpose()?,
            byproducts: projection.byproducts,
        })
    }
}
