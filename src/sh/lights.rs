//! Simple lights, in closed form.

use std::f64::consts::{PI, TAU};

use glam::{DVec2, DVec3};

use super::zonal::cap_factors;
use super::{Sh, band};
use crate::error::Result;
use crate::error::invalid::Invalid;
use crate::sphere::basis::{Basis, check_degree, count, unit};

impl Sh {
    /// The same radiance from every direction.
    pub fn ambient(colour: impl Into<DVec3>, degree: usize) -> Result<Sh> {
        Self::from_samples([(DVec3::Z, finite(colour.into())?)], 0)?.with_degree(degree)
    }

    /// A distant light. `towards` points at it, and `irradiance` is what falls on a surface facing
    /// it.
    ///
    /// ```
    /// use shproj::{Quantity, Sh};
    ///
    /// let sun = Sh::directional([0.0, 1.0, 0.0], [2.0; 3], 64)?.to(Quantity::Irradiance)?;
    /// assert!((sun.at([0.0, 1.0, 3_f64.sqrt()]).x - 1.0).abs() < 0.01); // 2 cos 60°
    /// # Ok::<(), shproj::Error>(())
    /// ```
    pub fn directional(
        towards: impl Into<DVec3>,
        irradiance: impl Into<DVec3>,
        degree: usize,
    ) -> Result<Sh> {
        let towards = towards.into();
        if !unit(towards).is_finite() {
            return Err(Invalid::Direction("the way towards a light").into());
        }
        Self::from_weighted_samples([(towards, finite(irradiance.into())?, 1.0)], degree)
    }

    /// Even `radiance` from within `half_angle` of `towards`, from 0 to π radians.
    ///
    /// ```
    /// let all_round = shproj::Sh::cone([0.0, 1.0, 0.0], std::f64::consts::PI, [2.0; 3], 4)?;
    /// assert!((all_round.at([1.0, 0.0, 0.0]).x - 2.0).abs() < 1e-12);
    /// # Ok::<(), shproj::Error>(())
    /// ```
    pub fn cone(
        towards: impl Into<DVec3>,
        half_angle: impl Into<f64>,
        radiance: impl Into<DVec3>,
        degree: usize,
    ) -> Result<Sh> {
        let half_angle = half_angle.into();
        // π in f32 is a little more.
        if !(0.0..=PI + 1e-6).contains(&half_angle) {
            return Err(Invalid::Range { what: "a cone's half angle", range: "from 0 to π" }.into());
        }
        let mut light = Self::directional(towards, radiance, degree)?;
        for (l, factor) in (0..=degree).zip(cap_factors(half_angle)) {
            for colour in &mut light.coefficients[band(l)] {
                *colour *= factor;
            }
        }
        Self::from_sums(light.coefficients)
    }

    /// A glowing ball, seen from the origin. From inside it, the light is all round.
    ///
    /// ```
    /// let lamp = shproj::Sh::sphere([0.0, 2.0, 0.0], 1.0, [1.0; 3], 2)?;
    /// let cone = shproj::Sh::cone([0.0, 1.0, 0.0], 30_f64.to_radians(), [1.0; 3], 2)?;
    /// assert!(lamp.error_against(&cone) < 1e-12);
    /// # Ok::<(), shproj::Error>(())
    /// ```
    pub fn sphere(
        centre: impl Into<DVec3>,
        radius: impl Into<f64>,
        radiance: impl Into<DVec3>,
        degree: usize,
    ) -> Result<Sh> {
        let (centre, radius) = (centre.into(), radius.into());
        if !(radius > 0.0 && radius.is_finite()) {
            return Err(Invalid::Range { what: "a sphere's radius", range: "above 0" }.into());
        }
        if centre.length() < radius {
            return Self::ambient(radiance, degree);
        }
        Self::cone(centre, (radius / centre.length()).min(1.0).asin(), radiance, degree)
    }

    /// The radiance `sky` from the half of the sphere around `up`, and `ground` from the other. A
    /// white surface shows a straight blend of them by n·up, as under three.js's `HemisphereLight`.
    pub fn hemisphere(
        up: impl Into<DVec3>,
        sky: impl Into<DVec3>,
        ground: impl Into<DVec3>,
        degree: usize,
    ) -> Result<Sh> {
        let ground = ground.into();
        Self::cone(up, PI / 2.0, sky.into() - ground, degree)?.plus(&Self::ambient(ground, 0)?)
    }

    /// A flat, glowing polygon, seen from the origin. It may be concave, and shines on both sides.
    /// The corners follow its outline, which must not cross itself. From its own plane it is black.
    ///
    /// ```
    /// // One face of a box around the origin is a sixth of the sphere.
    /// let ceiling = [[1.0, 1.0, 1.0], [-1.0, 1.0, 1.0], [-1.0, 1.0, -1.0], [1.0, 1.0, -1.0]];
    /// let light = shproj::Sh::polygon(&ceiling, [6.0; 3], 2)?;
    /// assert!((light.with_degree(0)?.at([0.0, 0.0, 1.0]).x - 1.0).abs() < 1e-12);
    /// # Ok::<(), shproj::Error>(())
    /// ```
    pub fn polygon(
        corners: &[impl Into<DVec3> + Copy],
        radiance: impl Into<DVec3>,
        degree: usize,
    ) -> Result<Sh> {
        check_degree(degree)?;
        let (corners, radiance) =
            (Vec::from_iter(corners.iter().map(|&at| unit(at.into()))), finite(radiance.into())?);
        if corners.len() < 3
            || !corners.iter().all(|corner| corner.is_finite())
            || crosses_itself(&corners)
        {
            return Err(Invalid::Polygon.into());
        }
        // A harmonic's Laplacian is -l(l+1) times itself. So by Green's theorem, its integral is
        // that of its inward slope along the edges, over l(l+1).
        let (mut slopes, mut area, mut is_edge_on) = (vec![0.0; count(degree)], 0.0, true);
        let points =
            Vec::from_iter((0..=2 * degree.saturating_sub(1)).map(|j| turn_of_point(j, degree)));
        for (i, &start) in corners.iter().enumerate() {
            let (first, end) = (corners[0], corners[(i + 1) % corners.len()]);
            add_edge([start, end], &points, degree, &mut slopes);
            // Van Oosterom and Strackee, "The Solid Angle of a Plane Triangle", 1983.
            let volume = first.dot((start - first).cross(end - first));
            area += 2.0 * volume.atan2(1.0 + first.dot(start) + start.dot(end) + end.dot(first));
            is_edge_on &= volume.abs() <= 1e-14 * (start.distance(first) + end.distance(first));
        }
        // There the sign of a zero would decide between no light and a whole hemisphere.
        if is_edge_on {
            return Self::ambient([0.0; 3], degree);
        }
        let mut coefficients = vec![radiance * area.abs() / (2.0 * TAU).sqrt()];
        for l in 1..=degree {
            let colour = radiance * area.signum() / (l * (l + 1)) as f64;
            coefficients.extend(slopes[band(l)].iter().map(|&slope| colour * slope));
        }
        Self::from_sums(coefficients)
    }
}

fn finite(colour: DVec3) -> Result<DVec3> {
    if colour.is_finite() { Ok(colour) } else { Err(Invalid::NotFinite("a light's colour").into()) }
}

/// Whether two edges each have their ends on both sides of the other. A flat polygon is in one
/// hemisphere, so the arcs then meet.
fn crosses_itself(corners: &[DVec3]) -> bool {
    let edge = |i: usize| [corners[i], corners[(i + 1) % corners.len()]];
    let parts = |[start, end]: [DVec3; 2], others: [DVec3; 2]| {
        let [a, b] = others.map(|other| start.cross(end).dot(other));
        a.min(b) < -1e-15 && a.max(b) > 1e-15
    };
    let cross = |i, j| parts(edge(i), edge(j)) && parts(edge(j), edge(i));
    (2..corners.len()).any(|j| (0..j - 1).any(|i| cross(i, j)))
}

/// The cosine and sine of one of 2L - 1 even steps round a circle.
fn turn_of_point(j: usize, degree: usize) -> DVec2 {
    DVec2::from_angle(TAU * j as f64 / (2 * degree.max(1) - 1) as f64)
}

/// Adds each harmonic's slope to the left of an arc, integrated along it. Round the arc's circle
/// that has only the frequencies below L, so its values at `points` give the integral exactly.
fn add_edge([start, end]: [DVec3; 2], points: &[DVec2], degree: usize, slopes: &mut [f64]) {
    let (sum, chord) = (start + end, end - start);
    let (Some(middle), Some(along)) = (sum.try_normalize(), chord.try_normalize()) else { return };
    let half = DVec2::new(sum.length(), chord.length()) / 2.0;
    let (half_angle, left) = (half.to_angle(), middle.cross(along));
    for &point in points {
        let (mut weight, mut at_end, mut at_point) = (half_angle, half, point);
        for k in 1..degree {
            weight += 2.0 * at_end.y * at_point.x / k as f64;
            (at_end, at_point) = (at_end.rotate(half), at_point.rotate(point));
        }
        let (direction, weight) =
            (middle * point.x + along * point.y, 2.0 * weight / points.len() as f64);
        Basis::shared(degree)
            .for_each_slope(direction, left, |i, slope| slopes[i] += weight * slope);
    }
}
