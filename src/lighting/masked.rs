//! Fitting an environment under a mask that is laid out as it is.

use crate::environment::Environment;
use crate::environment::remarks::Remarks;
use crate::error::Result;
use crate::error::invalid::Invalid;
use crate::sh::Sh;
use crate::sphere::chart::Chart;

impl Environment<'_> {
    /// [`Sh::fit_masked`] of all its texels, with the first channel of `mask` for their weights. If
    /// its faces prove to be in another arrangement, the mask's follow them.
    ///
    /// ```
    /// use shproj::{Channels, Environment, Image};
    ///
    /// let grey = |texels| Environment::panorama(Image::new::<f32>(texels, 2, 1, Channels::Grey)?);
    /// let (sh, _) = grey(&[5.0, 99.0])?.fit(&grey(&[1.0, 0.0])?, 0, 0.0)?;
    /// assert!((sh.at([1.0, 0.0, 0.0]).x - 5.0).abs() < 1e-12);
    /// # Ok::<(), shproj::Error>(())
    /// ```
    pub fn fit(&self, mask: &Environment, degree: usize, damping: f64) -> Result<(Sh, Remarks)> {
        let size = |chart: Chart| (chart.faces(), chart.width(), chart.height());
        if size(mask.chart()) != size(self.chart()) {
            let [image, mask] = [self, mask].map(|own| own.chart().to_string());
            return Err(Invalid::MaskChart { image, mask }.into());
        }
        let (image, byproducts) = self.thumbnail_and_byproducts(usize::MAX)?;
        let (remarks, cancel) = (byproducts.remarks, self.cancel());
        let mask = remarks.rearranged.map_or_else(|| mask.clone(), |order| mask.rearranged(order));
        let mask = mask.cancelled_by(&cancel).thumbnail(usize::MAX)?;
        let weights: Vec<_> = mask.texels().iter().map(|colour| colour[0]).collect();
        Ok((Sh::fit_masked_until(&image.upright(), &weights, degree, damping, &cancel)?, remarks))
    }
}
