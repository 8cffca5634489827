//! Asking for a job's memory before it starts, since a failed allocation would end the process.

use super::{Error, Result};

/// Less than this is taken for granted.
const SLIGHT: u64 = 64 << 20;

/// Fails if the system will not grant so many bytes. They are not touched, so asking costs nothing.
pub(crate) fn check_room(bytes: u64) -> Result<()> {
    let is_granted = |bytes| {
        let mut probe = Vec::<u8>::new();
        let outcome = probe.try_reserve_exact(bytes);
        // The compiler may take an allocation that is never used to succeed.
        std::hint::black_box(probe);
        outcome.is_ok()
    };
    if bytes < SLIGHT || usize::try_from(bytes).is_ok_and(is_granted) {
        return Ok(());
    }
    Err(Error::Memory { needed: bytes })
}
