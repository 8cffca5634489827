//! The Huffman streams of PIZ and DWA, each decoded at several places at once.
//!
//! Each code must be measured before the next can be found, which leaves a processor mostly idle.
//! But a decoder that starts at a wrong bit soon falls into step with the true codes. So scouts
//! start at guessed places ahead and decode side by side, and each one's words are taken from where
//! the true decoder meets its track. A wrong guess costs only time. See Klein and Wiseman,
//! "Parallel Huffman Decoding with Applications to JPEG Files", The Computer Journal 46(5), 2003.

mod code;

use fearless_simd::{Simd, dispatch};

pub(super) use self::code::{ByWord, by_word};
use self::code::{CODES_A_PEEK, Code, Token, peek};
use crate::error::fault::Fault;
use crate::exec::simd::{level, prefetch};

const SCOUTS: usize = 4;
/// The peeks that a scout takes on one trip. All their words and marks fit the first-level cache.
const PEEKS: usize = 512;
const TOKENS: usize = PEEKS * CODES_A_PEEK;

/// What one scout found.
struct Track {
    /// The bit at which each peek started, and then that at which the trip ended.
    marks: [u32; PEEKS + 1],
    /// Each peek's words, by their places in the code.
    places: [[u16; CODES_A_PEEK]; PEEKS],
    /// The tokens that are repeats and not words, with their counts.
    repeats: Vec<(usize, u8)>,
}

/// The true decoder.
struct Follower<'a> {
    code: &'a Code,
    bytes: &'a [u8],
    position: usize,
    words: Vec<u16>,
    most_words: usize,
}

fn damaged(cause: &str) -> Fault {
    Fault::damaged(format!("a block's Huffman stream {cause}"))
}

/// The `count` words of a stream. Its header is five u32: its first and last symbols, the length
/// of their table, its number of bits, and zero.
pub(super) fn decode(stream: &[u8], count: usize) -> Result<Vec<u16>, Fault> {
    let (header, rest) = stream.split_first_chunk::<20>().ok_or_else(|| damaged("is too short"))?;
    let [first, last, _, bits, _] =
        bytemuck::cast::<_, [u32; 5]>(*header).map(|n| u32::from_le(n) as usize);
    let (code, bytes) =
        Code::read(rest, first..=last).ok_or_else(|| damaged("has no valid code"))?;
    // So that no scout's place overflows a mark.
    if bits > bytes.len().saturating_mul(8).min(1 << 31) {
        return Err(damaged("is too short"));
    }
    let words = Vec::with_capacity(count.min(bits.saturating_mul(32)));
    let mut follower = Follower { code: &code, bytes, position: 0, words, most_words: count };
    if follower.decode_to(bits).is_none() || follower.words.len() != count {
        return Err(damaged("decodes to the wrong size"));
    }
    Ok(follower.words)
}

impl Follower<'_> {
    fn decode_to(&mut self, end: usize) -> Option<()> {
        let blank = || Track {
            marks: [0; PEEKS + 1],
            places: [[0; CODES_A_PEEK]; PEEKS],
            repeats: Vec::new(),
        };
        let mut tracks: [Track; SCOUTS] = std::array::from_fn(|_| blank());
        let mut trip_bits = TOKENS * (end / self.most_words).clamp(1, 32);
        while self.position + (SCOUTS + 1) * trip_bits < end {
            // Each starts a little before the last is likely to end, so as to be in step by then.
            let starts = std::array::from_fn(|scout| self.position + scout * trip_bits * 15 / 16);
            dispatch!(level(), simd => scout(simd, self.code, self.bytes, starts, &mut tracks));
            if tracks[0].end() > end {
                break;
            }
            for track in tracks.iter().filter(|track| track.end() <= end) {
                self.join(track)?;
            }
            trip_bits = tracks.iter().map(Track::bits).min()?;
        }
        while self.position < end {
            self.step()?;
        }
        (self.position == end).then_some(())
    }

    fn step(&mut self) -> Option<()> {
        let (token, length) = self.code.token(peek(self.bytes, self.position));
        self.position += length;
        match token {
            Token::Word(place) => self.push(&[place]),
            Token::Repeat(count) => self.repeat(count)?,
        }
        (self.words.len() <= self.most_words).then_some(())
    }

    fn push(&mut self, places: &[u16]) {
        let words = &*self.code.words;
        self.words.extend(places.iter().map(|&place| words[usize::from(place)]));
    }

    fn repeat(&mut self, count: u8) -> Option<()> {
        self.words.resize(self.words.len() + usize::from(count), *self.words.last()?);
        Some(())
    }

    /// Goes on by itself until it stands on one of the track's marks, and then takes the rest.
    fn join(&mut self, track: &Track) -> Option<()> {
        let mut mark = track.marks.partition_point(|&bit| (bit as usize) < self.position);
        while mark < PEEKS {
            match self.position.cmp(&(track.marks[mark] as usize)) {
                std::cmp::Ordering::Less => self.step()?,
                std::cmp::Ordering::Greater => mark += 1,
                std::cmp::Ordering::Equal => return self.take(track, mark * CODES_A_PEEK),
            }
        }
        Some(())
    }

    fn take(&mut self, track: &Track, first: usize) -> Option<()> {
        let (places, mut next) = (track.places.as_flattened(), first);
        for &(token, count) in track.repeats.iter().filter(|&&(token, _)| token >= first) {
            self.push(&places[next..token]);
            self.repeat(count)?;
            next = token + 1;
        }
        self.push(&places[next..]);
        self.position = track.end();
        (self.words.len() <= self.most_words).then_some(())
    }
}

#[inline(always)]
fn scout<S: Simd>(
    simd: S,
    code: &Code,
    bytes: &[u8],
    mut positions: [usize; SCOUTS],
    tracks: &mut [Track; SCOUTS],
) {
    for track in &mut *tracks {
        track.repeats.clear();
    }
    let next_trip = bytes.as_ptr().wrapping_add(positions[SCOUTS - 1] / 8);
    for number in 0..PEEKS {
        prefetch(simd, next_trip.wrapping_add(32 * number));
        for (track, position) in tracks.iter_mut().zip(&mut positions) {
            track.marks[number] = *position as u32;
            let (mut bits, mut taken, mut length) = (peek(bytes, *position), 0, 0);
            for place in &mut track.places[number] {
                let shortcut = code.shortcut(bits);
                (*place, length) = (shortcut.place(bits), shortcut.length());
                bits = bits.wrapping_shl(length.into());
                taken += length;
            }
            // A token with no shortcut takes no bits, so all that follow it have none either.
            if length > 0 {
                *position += usize::from(taken);
            } else {
                *position = track.note_slowly(code, bytes, number);
            }
        }
    }
    for (track, position) in tracks.iter_mut().zip(positions) {
        track.marks[PEEKS] = position as u32;
    }
}

impl Track {
    fn end(&self) -> usize {
        self.marks[PEEKS] as usize
    }

    fn bits(&self) -> usize {
        self.end() - self.marks[0] as usize
    }

    /// Notes the tokens of one peek, whatever they are, and returns where they end.
    #[cold]
    fn note_slowly(&mut self, code: &Code, bytes: &[u8], number: usize) -> usize {
        let mut position = self.marks[number] as usize;
        for (i, place) in self.places[number].iter_mut().enumerate() {
            let (token, length) = code.token(peek(bytes, position));
            match token {
                Token::Word(found) => *place = found,
                Token::Repeat(count) => self.repeats.push((number * CODES_A_PEEK + i, count)),
            }
            position += length;
        }
        position
    }
}
