//! Telling from a cube's seams whether its faces are where they were taken to be.
//!
//! Across a true seam, two texels differ about as much as any neighbours do.

use std::fmt;

use glam::{DVec2, DVec3, Vec3};

use super::stripes::Region;
use crate::sphere::chart::Chart;

/// The places along each edge that are looked at.
const PLACES: usize = 32;
/// Left, right, top and bottom.
const EDGES: [DVec2; 4] = [DVec2::NEG_X, DVec2::X, DVec2::NEG_Y, DVec2::Y];
/// Of the twelve seams, at most so many may be broken in an arrangement that is taken. That allows
/// for a bottom face that was painted over.
const MOST_BROKEN: usize = 4;
/// It must also mend at least so many.
const LEAST_MENDED: usize = 2;

/// Another arrangement of a cube's faces than their names or places suggest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Rearrangement {
    /// +X and -X are exchanged, as in Unity's six-sided skybox.
    LeftAndRight,
    /// +Z and -Z are exchanged.
    FrontAndBack,
    /// The order is +Z +X -Z -X +Y -Y, as panorama stitchers number them.
    Around,
    /// The -Z of a vertical cross is upright.
    UnturnedBack,
}

impl fmt::Display for Rearrangement {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::LeftAndRight => "with +X and -X exchanged, as Unity names them",
            Self::FrontAndBack => "with +Z and -Z exchanged",
            Self::Around => "in the order +Z +X -Z -X +Y -Y, as panorama stitchers number them",
            Self::UnturnedBack => "with -Z upright",
        })
    }
}

impl Rearrangement {
    /// Those that six faces in a list may have, the likeliest first.
    pub(crate) const OF_LISTS: &[Self] = &[Self::LeftAndRight, Self::FrontAndBack, Self::Around];

    /// For each face as it was taken, the face that it is.
    pub(super) fn faces(self) -> [usize; 6] {
        match self {
            Self::LeftAndRight => [1, 0, 2, 3, 4, 5],
            Self::FrontAndBack => [0, 1, 2, 3, 5, 4],
            Self::Around => [4, 0, 5, 1, 2, 3],
            Self::UnturnedBack => [0, 1, 2, 3, 4, 5],
        }
    }
}

/// The outermost texel at one place, and the one inside it.
#[derive(Clone, Copy, Default)]
struct Rim([Vec3; 2]);

/// Texels near the faces' edges, each with its face, edge, place and depth.
#[derive(Default)]
pub(super) struct Rims(Vec<([usize; 4], Vec3)>);

impl Rims {
    /// Those that lie in `region`, for faces of `size` texels.
    pub fn add(&mut self, Region { face, x: left, y: top, image }: &Region, size: usize) {
        let (columns, rows) = (*left..left + image.width, *top..top + image.height);
        for place in 0..PLACES {
            // The places are symmetric, since an edge may meet another backwards.
            let from_end = (2 * place.min(PLACES - 1 - place) + 1) * size / (2 * PLACES);
            let along = if place < PLACES / 2 { from_end } else { size - 1 - from_end };
            for depth in 0..2.min(size) {
                let far = size - 1 - depth;
                let texels = [[depth, along], [far, along], [along, depth], [along, far]];
                for (edge, [x, y]) in texels.into_iter().enumerate() {
                    if columns.contains(&x) && rows.contains(&y) {
                        self.0.push(([*face, edge, place, depth], image.colour(x - left, y - top)));
                    }
                }
            }
        }
    }

    pub fn include(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    /// The one of `possible` in which the faces clearly join, if they do not as they are.
    pub fn judge(self, chart: Chart, possible: &[Rearrangement]) -> Option<Rearrangement> {
        if possible.is_empty() {
            return None;
        }
        let mut rims = vec![[[Rim::default(); PLACES]; 4]; 6];
        for ([face, edge, place, depth], colour) in self.0 {
            rims[face][edge][place].0[depth] = colour;
        }
        let broken = broken_seams(&rims, chart, [0, 1, 2, 3, 4, 5]);
        let tried = possible
            .iter()
            .map(|&other| (other, broken_seams(&rims, chart.upright(), other.faces())));
        let (best, still_broken) = tried.min_by_key(|&(_, broken)| broken)?;
        (still_broken <= MOST_BROKEN && still_broken + LEAST_MENDED <= broken).then_some(best)
    }
}

fn broken_seams(rims: &[[[Rim; PLACES]; 4]], chart: Chart, faces: [usize; 6]) -> usize {
    // Each edge by its middle, with its places running towards positive x, y or z.
    let mut edges: Vec<(DVec3, [Rim; PLACES])> = Vec::new();
    for (rims, face) in rims.iter().zip(faces) {
        for (&(mut rims), outwards) in rims.iter().zip(EDGES) {
            let along = chart.axes(face) * outwards.perp().abs().extend(0.0);
            if along.element_sum() < 0.0 {
                rims.reverse();
            }
            edges.push((chart.axes(face) * outwards.extend(1.0), rims));
        }
    }
    let meets_a_stranger = |i: usize| {
        let (middle, own) = &edges[i];
        edges[..i].iter().any(|(other, theirs)| other == middle && is_broken(own, theirs))
    };
    (0..edges.len()).filter(|&i| meets_a_stranger(i)).count()
}

/// The constant allows for lossy codecs, which treat each face by itself.
fn is_broken(one: &[Rim; PLACES], other: &[Rim; PLACES]) -> bool {
    let (mut across, mut within) = (0.0, 0.0);
    for (Rim([a, inside_a]), Rim([b, inside_b])) in one.iter().zip(other) {
        across += contrast(*a, *b) / PLACES as f32;
        within += contrast(*a, *inside_a).midpoint(contrast(*b, *inside_b)) / PLACES as f32;
    }
    across > 2.0 * within + 0.02
}

/// From 0 for equal colours, to 1 beside black.
fn contrast(a: Vec3, b: Vec3) -> f32 {
    (a - b).abs().element_sum() / (a.abs() + b.abs()).element_sum().max(f32::MIN_POSITIVE)
}
