//! What every backend gives.

use crate::environment::stream::Byproducts;
use crate::sh::Sh;

pub(crate) struct Projection {
    /// In the environment's own primaries.
    pub sh: Sh,
    pub byproducts: Byproducts,
}

impl From<Sh> for Projection {
    fn from(sh: Sh) -> Self {
        Self { sh, byproducts: Byproducts::default() }
    }
}
