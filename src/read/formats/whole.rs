//! A picture that its library can only decode in one piece.

use std::sync::Arc;

use super::{Elements, check_decoded_size};
use crate::environment::meaning::Meaning;
use crate::environment::stripes::{Footprint, Stripe, Striped, Stripes};
use crate::environment::texels::{Encoding, Image};
use crate::error::fault::Fault;

type Decode<'a> = Box<dyn Fn(&mut [u8]) -> Result<(), Fault> + Send + Sync + 'a>;

pub(super) struct Whole<'a> {
    pub size: [usize; 2],
    pub encoding: Encoding,
    pub channels: usize,
    pub meaning: Meaning,
    /// What the decoder holds beside the texels, for each of them.
    pub working_bytes: usize,
    /// Fills tightly packed rows, top first.
    pub decode: Decode<'a>,
}

impl<'a> Whole<'a> {
    pub fn into_elements(self) -> Result<Elements<'a>, Fault> {
        check_decoded_size(self.bytes_of(self.texel_bytes()))?;
        Ok(vec![Arc::new(self)])
    }

    fn texel_bytes(&self) -> usize {
        self.channels * self.encoding.bytes()
    }

    fn bytes_of(&self, texel_bytes: usize) -> u64 {
        (self.size[0] as u64 * self.size[1] as u64).saturating_mul(texel_bytes as u64)
    }
}

impl Striped for Whole<'_> {
    fn size(&self) -> [usize; 2] {
        self.size
    }

    fn meaning(&self) -> Meaning {
        self.meaning.clone()
    }

    fn footprint(&self, rows: usize) -> Footprint {
        let pass = self.bytes_of(self.texel_bytes() + self.working_bytes);
        Footprint { pass, ..Footprint::of_rows(self.size, rows, self.texel_bytes()) }
    }

    fn stripes(&self, rows: usize) -> Result<Stripes<'_>, Fault> {
        let ([width, height], row_bytes) = (self.size, self.size[0] * self.texel_bytes());
        let mut bytes = large_zeros(row_bytes * height);
        (self.decode)(&mut bytes)?;
        let bytes = Arc::new(bytes);
        let stripe = move |y: usize| {
            let (bytes, rows) = (bytes.clone(), rows.min(height - y));
            Ok(Box::new(move || {
                let shape = Image::packed(Vec::new(), [width, rows], self.encoding, self.channels);
                let image = shape.sharing(bytes, y * row_bytes..(y + rows) * row_bytes);
                Ok(Stripe { x: 0, y, image })
            }) as _)
        };
        Ok(Box::new((0..height).step_by(rows).map(stripe)))
    }
}

/// glibc keeps a freed block of up to 32 MiB for the thread that had it, so that a batch's memory
/// would grow with its threads. A larger block is always given back, and its unused end is free.
pub(super) fn large_zeros(length: usize) -> Vec<u8> {
    let is_large = length > 4 << 20;
    let mut bytes = vec![0; if is_large { length.max(33 << 20) } else { length }];
    bytes.truncate(length);
    bytes
}
