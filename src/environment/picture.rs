//! What a file reader or a slice offers to a projection: its texels, a band at a time.

use crate::{Fault, Image, Layout};

/// An image that can be read from start to end, as often as needed.
pub(crate) trait Picture: Send + Sync {
    /// Width and height.
    fn size(&self) -> [usize; 2];

    /// The layout that the image itself declares. `Faces` is a cube texture, which offers its faces as a
    /// vertical strip.
    fn layout(&self) -> Option<Layout> {
        None
    }

    /// All the texels, if they are in memory.
    fn resident(&self) -> Option<&Image<'_>> {
        None
    }

    /// Starts a pass, in bands of about `rows` rows. Texels that no band covers are black.
    fn bands(&self, rows: usize) -> Result<Bands<'_>, Fault>;
}

/// The iterator does what must happen in sequence, such as reading, and leaves the rest to each item.
pub(crate) type Bands<'a> = Box<dyn Iterator<Item = Result<Pending<'a>, Fault>> + Send + 'a>;

/// The part of making a band that any thread can do, such as decompressing it.
pub(crate) type Pending<'a> = Box<dyn FnOnce() -> Result<Band<'a>, Fault> + Send + 'a>;

/// A rectangle of a picture.
pub(crate) struct Band<'a> {
    pub x: usize,
    pub y: usize,
    pub image: Image<'a>,
}

impl<'a> Band<'a> {
    /// A band that needs no more work.
    pub fn ready(y: usize, image: Image<'a>) -> Pending<'a> {
        Box::new(move || Ok(Band { x: 0, y, image }))
    }
}

impl Picture for Image<'_> {
    fn size(&self) -> [usize; 2] {
        [self.width, self.height]
    }

    fn resident(&self) -> Option<&Image<'_>> {
        Some(self)
    }

    fn bands(&self, rows: usize) -> Result<Bands<'_>, Fault> {
        let band = move |y| Ok(Band::ready(y, self.crop([0, y], [self.width, rows.min(self.height - y)])));
        Ok(Box::new((0..self.height).step_by(rows).map(band)))
    }
}
