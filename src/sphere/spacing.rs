//! Where the texels lie along one axis of an image, which runs from -1 to 1.

/// The centre of texel `i` of `texels`, on an axis that runs from -1 to 1.
pub(crate) fn centre(i: usize, texels: usize) -> f64 {
    ((2 * i + 1) as f64 - texels as f64) / texels as f64
}

/// The texels of one axis.
#[derive(Clone, Copy)]
pub(crate) struct Spacing {
    pub texels: usize,
    /// Whether the first and the last lie on the border, and so cover half a cell.
    pub on_border: bool,
}

impl Spacing {
    /// The whole cells that the axis has room for.
    pub fn cells(self) -> usize {
        self.texels - usize::from(self.on_border)
    }

    #[inline]
    pub fn position(self, i: usize) -> f64 {
        self.position_of(i as f64)
    }

    /// The same between texels, or beyond them.
    #[inline]
    pub fn position_of(self, i: f64) -> f64 {
        (2.0 * i + 1.0 - self.texels as f64) / self.cells() as f64
    }

    /// The inverse of [`position`](Self::position).
    pub fn texel_at(self, position: f64) -> f64 {
        (position * self.cells() as f64 + self.texels as f64 - 1.0) / 2.0
    }

    /// Where texel `i` starts, in half cells. That after the last gives the end.
    pub fn start(self, i: usize) -> usize {
        (2 * i).saturating_sub(self.on_border.into()).min(2 * self.cells())
    }

    pub fn edges(self, i: usize) -> [f64; 2] {
        let cells = self.cells() as f64;
        [i, i + 1].map(|i| (self.start(i) as f64 - cells) / cells)
    }

    /// The part of a cell that texel `i` covers.
    pub fn share(self, i: usize) -> f64 {
        (self.start(i + 1) - self.start(i)) as f64 / 2.0
    }
}
