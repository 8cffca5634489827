//! What a file reader or a slice offers to a projection: its texels, a stripe of rows at a time.

#[cfg(feature = "read")]
use super::meaning::Meaning;
use super::texels::Image;
use crate::error::fault::Fault;
use crate::sphere::layout::Layout;

/// An image that can be read from start to end, as often as needed.
pub(crate) trait Striped: Send + Sync {
    /// Width and height.
    fn size(&self) -> [usize; 2];

    /// The layout that the image itself declares. `Faces` is a cube texture, which offers its faces
    /// as a vertical strip.
    fn layout(&self) -> Option<Layout> {
        None
    }

    /// What the image itself declares of its numbers.
    #[cfg(feature = "read")]
    fn meaning(&self) -> Meaning {
        Meaning::default()
    }

    /// All the texels, if they are in memory.
    fn resident(&self) -> Option<&Image<'_>> {
        None
    }

    /// The memory that a pass takes, in stripes of about `rows` rows.
    fn footprint(&self, rows: usize) -> Footprint;

    /// Starts a pass, in stripes of about `rows` rows. Texels that no stripe covers are black.
    fn stripes(&self, rows: usize) -> Result<Stripes<'_>, Fault>;

    /// The same, with a fault in starting as its only item.
    fn stripes_or_fault(&self, rows: usize) -> Stripes<'_> {
        self.stripes(rows).unwrap_or_else(|fault| Box::new(std::iter::once(Err(fault))))
    }
}

/// Bytes of memory.
#[derive(Clone, Copy, Default)]
pub(crate) struct Footprint {
    /// Held for the whole pass.
    pub pass: u64,
    /// Held for each stripe that is being worked on.
    pub stripe: u64,
}

/// The iterator does what must happen in sequence, such as reading, and leaves the rest to each
/// item.
pub(crate) type Stripes<'a> = Box<dyn Iterator<Item = Result<Pending<'a>, Fault>> + Send + 'a>;

/// The part of making a stripe that any thread can do, such as decompressing it.
pub(crate) type Pending<'a> = Box<dyn FnOnce() -> Result<Stripe<'a>, Fault> + Send + 'a>;

/// A rectangle of an image.
pub(crate) struct Stripe<'a> {
    pub x: usize,
    pub y: usize,
    pub image: Image<'a>,
}

impl<'a> Stripe<'a> {
    /// A stripe that needs no more work.
    pub fn ready(y: usize, image: Image<'a>) -> Pending<'a> {
        Box::new(move || Ok(Stripe { x: 0, y, image }))
    }
}

impl Footprint {
    /// For stripes of `rows` rows of an image of this size, whose texels each take `texel_bytes`.
    pub fn of_rows([width, height]: [usize; 2], rows: usize, texel_bytes: usize) -> Self {
        Self { pass: 0, stripe: width as u64 * rows.min(height) as u64 * texel_bytes as u64 }
    }
}

impl Striped for Image<'_> {
    fn size(&self) -> [usize; 2] {
        [self.width, self.height]
    }

    fn resident(&self) -> Option<&Image<'_>> {
        Some(self)
    }

    fn footprint(&self, _rows: usize) -> Footprint {
        Footprint::default()
    }

    fn stripes(&self, rows: usize) -> Result<Stripes<'_>, Fault> {
        let stripe = move |y| {
            Ok(Stripe::ready(y, self.crop([0, y], [self.width, rows.min(self.height - y)])))
        };
        Ok(Box::new((0..self.height).step_by(rows).map(stripe)))
    }
}

/// A rectangle of one face of the chart. A stripe gives its regions in the order of their faces.
pub(crate) struct Region<'a> {
    pub face: usize,
    pub x: usize,
    pub y: usize,
    pub image: Image<'a>,
}
