//! The product of two functions, and its integral.

use std::sync::OnceLock;

use glam::DVec3;

use super::Sh;
use super::gauss_grid::GaussGrid;
use super::quantity::Quantity;
use crate::error::Result;
use crate::error::invalid::Invalid;
use crate::sphere::basis::{Basis, check_degree, count};

/// Up to this degree, a table of triple integrals is faster than a grid.
const TABLE_DEGREE: usize = 4;

/// Three harmonics by their indices, and the integral of their product: a Gaunt coefficient.
type Triple = ([usize; 3], f64);

impl Sh {
    /// The integral over the sphere of the two functions' product, in each channel.
    ///
    /// This one is the light, and `other` what a surface makes of it, cosine and all. So it fails if
    /// the light is not radiance.
    ///
    /// ```
    /// use shproj::{Quantity, Sh};
    ///
    /// let sky = Sh::ambient([1.0; 3], 2)?;
    /// let floor = Sh::directional([0.0, 1.0, 0.0], [1.0; 3], 2)?.to(Quantity::Diffuse)?;
    /// assert!((sky.dot(&floor)?.x - 1.0).abs() < 1e-12);
    /// assert!(sky.to(Quantity::Irradiance)?.dot(&floor).is_err());
    /// # Ok::<(), shproj::Error>(())
    /// ```
    pub fn dot(&self, other: &Sh) -> Result<DVec3> {
        if self.quantity != Quantity::Radiance {
            return Err(Invalid::CosineTwice(self.quantity.into()).into());
        }
        Ok(self.coefficients.iter().zip(&other.coefficients).map(|(a, b)| a * b).sum())
    }

    /// The two multiplied in each direction, up to `degree`. The sum of their degrees holds all of
    /// it. It has the quantity that is not radiance, and fails if neither is.
    ///
    /// ```
    /// use shproj::{Quantity, Sh};
    ///
    /// // A floor hides the lower half of the sky.
    /// let visible = Sh::hemisphere([0.0, 1.0, 0.0], [1.0; 3], [0.0; 3], 2)?;
    /// let shadowed = Sh::ambient([1.0; 3], 2)?.product(&visible, 2)?;
    /// assert!((shadowed.to(Quantity::Diffuse)?.at([1.0, 0.0, 0.0]).x - 0.5).abs() < 1e-12);
    /// # Ok::<(), shproj::Error>(())
    /// ```
    pub fn product(&self, other: &Sh, degree: usize) -> Result<Sh> {
        check_degree(degree)?;
        let (quantity, highest) =
            (self.quantity_of_product(other)?, degree.max(self.degree()).max(other.degree()));
        if highest > TABLE_DEGREE {
            let grid = GaussGrid::exact_to(self.degree() + other.degree() + degree);
            let mut values = grid.evaluate(&self.coefficients);
            for (value, factor) in values.iter_mut().zip(grid.evaluate(&other.coefficients)) {
                *value *= factor;
            }
            return Self::checked(grid.project(&values, degree), quantity);
        }
        let mut sums = vec![DVec3::ZERO; count(highest)];
        for &([i, j, k], integral) in triples(highest) {
            sums[k] += self.or_zero(i) * other.or_zero(j) * integral;
        }
        sums.truncate(count(degree));
        Self::checked(sums, quantity)
    }

    fn quantity_of_product(&self, other: &Sh) -> Result<Quantity> {
        match (self.quantity, other.quantity) {
            (Quantity::Radiance, quantity) | (quantity, Quantity::Radiance) => Ok(quantity),
            (quantity, _) => Err(Invalid::CosineTwice(quantity.into()).into()),
        }
    }
}

/// Those that are not zero.
fn triples(degree: usize) -> &'static [Triple] {
    static TABLES: [OnceLock<Vec<Triple>>; TABLE_DEGREE + 1] =
        [const { OnceLock::new() }; TABLE_DEGREE + 1];
    TABLES[degree].get_or_init(|| {
        let (grid, mut table) = (GaussGrid::exact_to(3 * degree), Vec::new());
        let bases: Vec<_> =
            grid.directions().map(|direction| Basis::shared(degree).at(direction)).collect();
        for (i, j) in (0..count(degree)).flat_map(|i| (0..count(degree)).map(move |j| (i, j))) {
            let values: Vec<_> = bases.iter().map(|y| DVec3::splat(y[i] * y[j])).collect();
            let integrals = grid.project(&values, degree).into_iter().enumerate();
            table.extend(
                integrals.filter(|(_, sum)| sum.x.abs() > 1e-12).map(|(k, sum)| ([i, j, k], sum.x)),
            );
        }
        table
    })
}
