//! The mark by which a map is known as ours, and as unchanged.
//!
//! Each container has room for the name of its writer. There stands a CRC-32 of the whole file,
//! taken with zeros in its own place.

use std::io::{BufRead, BufReader, Read};

use crc32fast::Hasher;

/// What a container is written with.
pub(super) const BLANK: &str = "shproj bake 00000000";
const DIGITS: usize = 8;
/// It is within so many bytes of the start.
const REACH: usize = 2048;

fn digits_in(start: &mut [u8]) -> Option<&mut [u8]> {
    let (name, length) = (&BLANK[..BLANK.len() - DIGITS], start.len().min(REACH));
    let place = memchr::memmem::find(&start[..length], name.as_bytes())?;
    start.get_mut(place + name.len()..place + BLANK.len())
}

pub(super) fn sealed(mut file: Vec<u8>) -> Vec<u8> {
    let checksum = format!("{:08x}", crc32fast::hash(&file));
    digits_in(&mut file)
        .expect("each container has the blank")
        .copy_from_slice(checksum.as_bytes());
    file
}

pub(super) fn is_intact(file: impl Read) -> bool {
    stated_and_found(file).is_some_and(|[stated, found]| stated == found)
}

fn stated_and_found(mut file: impl Read) -> Option<[u32; 2]> {
    let mut start = Vec::new();
    file.by_ref().take((REACH + DIGITS) as u64).read_to_end(&mut start).ok()?;
    let digits = digits_in(&mut start)?;
    let stated = u32::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()?;
    digits.fill(b'0');
    let (mut file, mut checksum) =
        (BufReader::with_capacity(1 << 16, start.as_slice().chain(file)), Hasher::new());
    while let Some(bytes) = Some(file.fill_buf().ok()?).filter(|bytes| !bytes.is_empty()) {
        let length = bytes.len();
        checksum.update(bytes);
        file.consume(length);
    }
    Some([stated, checksum.finalize()])
}
