//! Telling from a cube's seams whether its faces are where they were taken to be.
//!
//! Across a true seam, two texels differ about as much as any neighbours do.

use std::fmt;

use glam::{DVec2, DVec3, Vec3};

use super::stripes::Region;
use crate::error::misfit::Misfit;
use crate::sphere::chart::Chart;

/// The places along each edge that are looked at, and how many are averaged against noise.
const PLACES: usize = 64;
const AVERAGED: usize = 4;
/// Left, right, top and bottom.
const EDGES: [DVec2; 4] = [DVec2::NEG_X, DVec2::X, DVec2::NEG_Y, DVec2::Y];
/// A contrast that means nothing: lossy codecs treat each face by itself.
const FAINT: f32 = 0.005;
/// A seam's strain is the logarithm of how much more it differs than neighbours do. Below this it
/// joins.
const JOINING: f32 = 1.0;
/// Another arrangement must have this many seams that join, and at most so many that do not.
const LEAST_JOINED: usize = 4;
const MOST_BROKEN: usize = 4;
/// It must have so much less strain in all than the assumed one, and than any other.
const CLEARLY_LESS: f32 = 1.5;
const DISTINCTLY_LESS: f32 = 0.3;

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
    /// Those that six faces in a list may have.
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

type Edge = [Rim; PLACES / AVERAGED];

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

    /// The one of `possible` in which the faces clearly join, if they do not as they are. Fails if
    /// two do equally well.
    pub fn judge(
        self,
        chart: Chart,
        possible: &[Rearrangement],
    ) -> Result<Option<Rearrangement>, Misfit> {
        if possible.is_empty() {
            return Ok(None);
        }
        let mut rims = [[Edge::default(); 4]; 6];
        for ([face, edge, place, depth], colour) in self.0 {
            rims[face][edge][place / AVERAGED].0[depth] += colour / AVERAGED as f32;
        }
        let assumed: f32 = strains(&rims, chart, [0, 1, 2, 3, 4, 5]).iter().sum();
        let mut better = Vec::new();
        for &other in possible {
            let strains = strains(&rims, chart.upright(), other.faces());
            let joined = strains.iter().filter(|&&strain| strain < JOINING).count();
            if joined >= LEAST_JOINED && strains.len() - joined <= MOST_BROKEN {
                better.push((strains.iter().sum::<f32>(), other));
            }
        }
        better.sort_by(|a, b| a.0.total_cmp(&b.0));
        match better[..] {
            [(least, _), ..] if least + CLEARLY_LESS > assumed => Ok(None),
            [(least, first), (next, second), ..] if least + DISTINCTLY_LESS > next => {
                Err(Misfit::AmbiguousFaces { ways: [first, second].map(|way| way.to_string()) })
            }
            _ => Ok(better.first().map(|&(_, best)| best)),
        }
    }
}

/// The strain on each seam that can tell anything, if each face as it was taken is one of `faces`.
fn strains(rims: &[[Edge; 4]; 6], chart: Chart, faces: [usize; 6]) -> Vec<f32> {
    // Each edge by its middle, with its places running towards positive x, y or z.
    let mut edges: Vec<(DVec3, Edge)> = Vec::new();
    let mut strains = Vec::new();
    for (rims, face) in rims.iter().zip(faces) {
        for (&(mut edge), outwards) in rims.iter().zip(EDGES) {
            let along = chart.axes(face) * outwards.perp().abs().extend(0.0);
            if along.element_sum() < 0.0 {
                edge.reverse();
            }
            let middle = chart.axes(face) * outwards.extend(1.0);
            match edges.iter().find(|(other, _)| *other == middle) {
                Some((_, other)) => strains.extend(strain(&edge, other)),
                None => edges.push((middle, edge)),
            }
        }
    }
    strains
}

/// `None` if either edge is of one colour, as a placeholder's or a test pattern's is.
fn strain(one: &Edge, other: &Edge) -> Option<f32> {
    let is_plain = |edge: &Edge| mean(edge.map(|rim| contrast(rim.0[0], edge[0].0[0]))) < FAINT;
    if is_plain(one) || is_plain(other) {
        return None;
    }
    let within = |edge: &Edge| mean(edge.map(|Rim([outer, inner])| contrast(outer, inner)));
    let across =
        |gain: f32| mean(std::array::from_fn(|i| contrast(one[i].0[0], other[i].0[0] * gain)));
    // Faces may differ a little in exposure, so what one factor explains counts for less.
    let mut gains: Vec<_> =
        one.iter().zip(other).map(|(a, b)| a.0[0].element_sum() / b.0[0].element_sum()).collect();
    gains.sort_by(f32::total_cmp);
    let gain = Some(gains[gains.len() / 2]).filter(|gain| (0.5..2.0).contains(gain)).unwrap_or(1.0);
    let difference = 0.9 * across(gain) + 0.1 * across(1.0);
    Some(((difference + FAINT) / (within(one).midpoint(within(other)) + FAINT)).ln().max(0.0))
}

fn mean(values: [f32; PLACES / AVERAGED]) -> f32 {
    values.iter().sum::<f32>() / values.len() as f32
}

/// From 0 for equal colours, to 1 beside black.
fn contrast(a: Vec3, b: Vec3) -> f32 {
    (a - b).abs().element_sum() / (a.abs() + b.abs()).element_sum().max(f32::MIN_POSITIVE)
}
