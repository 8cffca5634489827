//! Some of the decoders that we call panic on damaged data. Here that becomes the file's fault.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use crate::environment::{Bands, Pending, Picture};
use crate::{Fault, Layout};

/// What a decoder leaves half done is never used, since a fault ends the pass.
pub(super) fn guard<T>(decode: impl FnOnce() -> Result<T, Fault>) -> Result<T, Fault> {
    catch_unwind(AssertUnwindSafe(decode)).unwrap_or_else(|_| Err(Fault::damaged("its decoder gave up")))
}

pub(super) struct Guarded(pub Arc<dyn Picture>);

impl Picture for Guarded {
    fn size(&self) -> [usize; 2] {
        self.0.size()
    }

    fn layout(&self) -> Option<Layout> {
        self.0.layout()
    }

    fn bands(&self, rows: usize) -> Result<Bands<'_>, Fault> {
        let mut bands = guard(|| self.0.bands(rows))?;
        let next = move || guard(|| bands.next().transpose()).transpose();
        Ok(Box::new(std::iter::from_fn(next).map(|band| band.map(|finish| Box::new(|| guard(finish)) as Pending))))
    }
}
