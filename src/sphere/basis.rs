//! The real spherical harmonics.
//!
//! With the Condon-Shortley phase, polar axis +z, and a unit direction (x, y, z):
//!
//! ```text
//! Y(l, 0)  =    Q(l,0)(z)
//! Y(l, m)  = √2 Q(l,m)(z) Re (x+iy)^m      m > 0
//! Y(l, -m) = √2 Q(l,m)(z) Im (x+iy)^m
//! ```
//!
//! Q is the normalised associated Legendre function without its factor sinᵐθ. Factorials would
//! overflow, so it comes from a recurrence:
//!
//! ```text
//! Q(0,0) = 1/√(4π)
//! Q(m,m) = -√((2m+1)/2m) Q(m-1,m-1)
//! Q(l,m) = a(l) (z Q(l-1,m) - Q(l-2,m)/a(l-1))      a(l) = √((4l²-1)/(l²-m²))
//! ```
//!
//! Writing the basis as polynomials in x, y and z follows Sloan, "Efficient Spherical Harmonic
//! Evaluation", Journal of Computer Graphics Techniques 2(2), 2013.

use std::f64::consts::{PI, SQRT_2};
use std::sync::OnceLock;

use glam::{DVec2, DVec3};

use crate::error::limits::MAX_DEGREE;
use crate::error::{Error, Result};

/// Where Y(l, m) stands in a list of coefficients: l(l+1)+m, for -l ≤ m ≤ l.
///
/// ```
/// assert_eq!(shproj::index(2, -1), 5);
/// ```
pub const fn index(l: usize, m: isize) -> usize {
    (l * (l + 1)).wrapping_add_signed(m)
}

/// The number of coefficients up to and including `degree`.
pub(crate) const fn count(degree: usize) -> usize {
    (degree + 1) * (degree + 1)
}

pub(crate) fn check_degree(degree: usize) -> Result<()> {
    if degree > MAX_DEGREE { Err(Error::Degree(degree)) } else { Ok(()) }
}

/// The unit vector at angle `theta` from +z and azimuth `phi` from +x towards +y.
pub(crate) fn direction_at(theta: f64, phi: f64) -> DVec3 {
    (DVec2::from_angle(phi) * theta.sin()).extend(theta.cos())
}

/// The basis functions up to a degree, prepared for evaluation in f64.
///
/// ```
/// let basis = shproj::Basis::new(1)?;
/// let y = basis.at([1.0, 0.0, 0.0]);
/// assert!((y[shproj::index(1, 1)] + 0.488603).abs() < 1e-6); // Condon-Shortley: -0.488603 x
/// # Ok::<(), shproj::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Basis {
    orders: Vec<Order>,
}

/// The recurrence's constants for one m.
#[derive(Clone, Debug)]
struct Order {
    /// Q(m,m), with the √2 of m > 0.
    first: f64,
    /// a(l) and 1/a(l-1) for l = m+1 and up.
    factors: Vec<(f64, f64)>,
}

impl Basis {
    /// Prepares bands 0 to `degree`. Fails above [`MAX_DEGREE`].
    pub fn new(degree: usize) -> Result<Self> {
        check_degree(degree)?;
        let mut diagonal = (4.0 * PI).sqrt().recip();
        let mut orders = Vec::with_capacity(degree + 1);
        for m in 0..=degree {
            if m > 0 {
                diagonal *= -((2 * m + 1) as f64 / (2 * m) as f64).sqrt();
            }
            let mut factors = Vec::with_capacity(degree - m);
            // There is no second term at l = m + 1.
            let mut previous = f64::INFINITY;
            for l in m + 1..=degree {
                let a = ((4 * l * l - 1) as f64 / (l * l - m * m) as f64).sqrt();
                factors.push((a, previous.recip()));
                previous = a;
            }
            orders
                .push(Order { first: if m == 0 { diagonal } else { diagonal * SQRT_2 }, factors });
        }
        Ok(Self { orders })
    }

    /// The basis of a degree that has been checked, prepared once for the process.
    pub(crate) fn shared(degree: usize) -> &'static Self {
        static BASES: [OnceLock<Basis>; MAX_DEGREE + 1] =
            [const { OnceLock::new() }; MAX_DEGREE + 1];
        BASES[degree]
            .get_or_init(|| Self::new(degree).expect("the table ends at the highest degree"))
    }

    /// The highest band.
    pub fn degree(&self) -> usize {
        self.orders.len() - 1
    }

    /// Every function's value towards `direction`, by [`index`].
    ///
    /// The direction may have any length. A zero or non-finite one gives NaN above band 0.
    pub fn at(&self, direction: impl Into<DVec3>) -> Vec<f64> {
        let mut values = vec![0.0; count(self.degree())];
        self.for_each(unit(direction.into()), |i, y| values[i] = y);
        values
    }

    /// Every function's value at angle `theta` from +z and azimuth `phi` = atan2(y, x), in radians.
    pub fn at_angles(&self, theta: f64, phi: f64) -> Vec<f64> {
        self.at(direction_at(theta, phi))
    }

    /// Calls `visit` with each function's index and its value at a unit direction.
    #[inline]
    pub(crate) fn for_each(&self, direction: DVec3, mut visit: impl FnMut(usize, f64)) {
        let mut power = DVec2::X;
        for m in 0..self.orders.len() {
            self.for_each_in_order(m, direction.z, |l, q| {
                visit(index(l, m as isize), q * power.x);
                if m > 0 {
                    visit(index(l, -(m as isize)), q * power.y);
                }
            });
            power = power.rotate(direction.truncate());
        }
    }

    /// The same with each function's derivative along a tangent there.
    pub(crate) fn for_each_slope(
        &self,
        direction: DVec3,
        tangent: DVec3,
        mut visit: impl FnMut(usize, f64),
    ) {
        let (mut power, mut power_slope) = (DVec2::X, DVec2::ZERO);
        for (m, order) in self.orders.iter().enumerate() {
            // Q and its derivative go through the recurrence together.
            let (mut q, mut previous) = (DVec2::new(order.first, 0.0), DVec2::ZERO);
            for l in m..self.orders.len() {
                let slope = power_slope * q.x + power * q.y;
                visit(index(l, m as isize), slope.x);
                if m > 0 {
                    visit(index(l, -(m as isize)), slope.y);
                }
                let Some(&(a, b)) = order.factors.get(l - m) else { break };
                (q, previous) =
                    (a * (direction.z * q + DVec2::new(0.0, tangent.z * q.x) - b * previous), q);
            }
            power_slope =
                power_slope.rotate(direction.truncate()) + power.rotate(tangent.truncate());
            power = power.rotate(direction.truncate());
        }
    }

    /// Calls `visit` with each l from `m` up and Q(l,m)(z), times √2 if m > 0.
    #[inline]
    pub(crate) fn for_each_in_order(&self, m: usize, z: f64, mut visit: impl FnMut(usize, f64)) {
        let order = &self.orders[m];
        let (mut q, mut previous) = (order.first, 0.0);
        visit(m, q);
        for (l, (a, b)) in (m + 1..).zip(&order.factors) {
            (q, previous) = (a * (z * q - b * previous), q);
            visit(l, q);
        }
    }

    /// For each l from `m` up, the factors of 1, z, z², ... in Q(l,m), times √2 if m > 0.
    #[cfg(feature = "export")]
    pub(crate) fn polynomials(&self, m: usize) -> Vec<Vec<f64>> {
        let order = &self.orders[m];
        let mut previous = vec![0.0; order.factors.len() + 1];
        let mut polynomials = vec![previous.clone()];
        polynomials[0][0] = order.first;
        for (i, (a, b)) in order.factors.iter().enumerate() {
            let times_z = [0.0].iter().chain(&polynomials[i]);
            let next =
                times_z.zip(&previous).map(|(zq, previous)| a * (zq - b * previous)).collect();
            previous.clone_from(&polynomials[i]);
            polynomials.push(next);
        }
        polynomials
    }

    /// The f32 recurrence for each l from `m` up.
    pub(crate) fn steps(&self, m: usize) -> Vec<Step> {
        let order = &self.orders[m];
        let mut r = order.first;
        let mut steps = vec![Step { g: 0.0, a: 0.0, r: r as f32 }];
        steps.extend(order.factors.iter().map(|&(a, b)| {
            let g = a * b / r;
            r = a - g;
            Step { g: g as f32, a: a as f32, r: r as f32 }
        }));
        steps
    }
}

/// `vector` at length 1, even where its squared length would leave the range of f64.
pub(crate) fn unit(vector: DVec3) -> DVec3 {
    let scaled = vector / vector.abs().max_element();
    scaled / scaled.length()
}

/// One step of the recurrence in the form that f32 needs.
///
/// Near the poles z rounds to 1 and the three-term form loses 4e-4 by degree 128. This one carries
/// u = 1 - z = (x²+y²)/(1+z), for z ≥ 0, and Q's departure D from its growth at the pole:
///
/// ```text
/// D = g D - a u Q
/// Q = r Q + D
/// ```
///
/// This is Reinsch's form of a three-term recurrence. Start from D = 0 and Q = 1, or any factor
/// wanted in the result. The first step gives l = m.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Step {
    pub g: f32,
    pub a: f32,
    pub r: f32,
}

/// The axes in which Y(l, m) is odd: x is bit 0, y bit 1 and z bit 2.
pub(crate) const fn parity(l: usize, m: isize) -> usize {
    let (order, sine) = (m.unsigned_abs(), (m < 0) as usize);
    ((order + sine) % 2) | sine << 1 | ((l + order) % 2) << 2
}
