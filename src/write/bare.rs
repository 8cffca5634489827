//! Reading coefficients that have no record: a numpy array, and the sun file beside it.

use std::path::Path;

use super::export::Export;
use super::npy;
use super::saved_format::{bytes_of, fault, text_of};
use crate::error::Result;
use crate::lighting::saved::Saved;
use crate::sh::quantity::Quantity;

impl Saved {
    /// Reads a numpy array of floats with the shape ((degree+1)², 3), and the sun at its
    /// [`Export::sun_path`], if there is one. An array records no quantity and no source.
    ///
    /// ```no_run
    /// let mut saved = shproj::Saved::open_npy("probe.npy", shproj::Quantity::Radiance)?;
    /// saved.source = Some(shproj::Kind::Panorama.into());
    /// # Ok::<(), shproj::Error>(())
    /// ```
    pub fn open_npy(path: impl AsRef<Path>, quantity: Quantity) -> Result<Self> {
        let (path, sun_path) = (path.as_ref(), Export::sun_path(&path));
        let sh = npy::parse(&bytes_of(path)?, quantity).map_err(|fault| fault.in_file(path))?;
        if !sun_path.exists() {
            return Ok(sh.into());
        }
        let sun = serde_json::from_str(&text_of(&sun_path)?);
        Ok(Self::from(sh).with_sun(sun.map_err(|error| fault(error).in_file(&sun_path))?))
    }
}
