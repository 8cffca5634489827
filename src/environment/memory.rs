//! How many stripes a pass holds at a time, and the memory that they take.

use super::Environment;
use super::stripes::{Footprint, Striped};

/// What a backend holds while it works on a stripe.
const WORKING_BYTES: u64 = 1 << 20;

/// How much a backend likes to be given at once. It must not depend on the number of threads.
#[derive(Clone, Copy)]
pub(crate) struct StripeSize {
    pub texels: usize,
    /// Stripes are a multiple of this many rows, where the file's own blocks allow.
    pub rows: usize,
    /// The most stripes in memory at a time, however many threads there are.
    pub at_once: usize,
}

impl StripeSize {
    pub fn rows_of(&self, image: &dyn Striped) -> usize {
        (self.texels / image.size()[0]).max(1).next_multiple_of(self.rows)
    }
}

impl Environment<'_> {
    /// The most stripes that fit its memory. Beside a file that is decoded whole they may always
    /// take a quarter as much, since holding it for longer would save nothing.
    pub(super) fn stripes_at_once(&self, size: StripeSize) -> usize {
        let Footprint { pass, stripe } = self.footprint(size);
        let room = self.memory.saturating_sub(pass).max(pass / 4);
        (room / stripe).clamp(1, size.at_once as u64) as usize
    }

    /// The most bytes that a pass holds on the current pool.
    pub(crate) fn reading_bytes(&self, size: StripeSize) -> u64 {
        let Footprint { pass, stripe } = self.footprint(size);
        let stripes_in = |image: &dyn Striped| image.size()[1].div_ceil(size.rows_of(image));
        let stripes: usize = self.parts.iter().map(|(source, _)| stripes_in(&*source.image)).sum();
        let at_once = self.stripes_at_once(size).min(stripes).min(rayon::current_num_threads());
        pass + stripe * at_once as u64
    }

    /// Faces are read in turn, and one may start while the last one's stripes are finished.
    fn footprint(&self, size: StripeSize) -> Footprint {
        let mut most = Footprint::default();
        for (source, _) in &self.parts {
            let rows = size.rows_of(&*source.image);
            let mut part = source.image.footprint(rows);
            part.stripe += (rows * source.image.size()[0]) as u64 * source.decoding.texel_bytes();
            most =
                Footprint { pass: most.pass.max(part.pass), stripe: most.stripe.max(part.stripe) };
        }
        Footprint {
            pass: most.pass * self.parts.len().min(2) as u64,
            stripe: most.stripe + WORKING_BYTES,
        }
    }
}
