//! The canonical Huffman code, whose bits are read from the top of each byte.
//!
//! Each symbol's length takes six bits, and the values from 59 stand for runs of unused symbols.
//! Longer codes are smaller numbers, and those of one length count up in the order of their
//! symbols. The last symbol is no word: with the next eight bits, it repeats the word before.

use std::ops::RangeInclusive;

/// The bits by which a code is looked up.
const PREFIX_BITS: u32 = 12;
/// So many codes found by their prefix always fit the bits of one [`peek`].
pub(super) const CODES_A_PEEK: usize = 3;
const PEEKED_BITS: usize = 57;
/// The format allows 58, but a code of over 45 bits needs more words than a block can hold.
const LONGEST: usize = 48;

/// A word for each word, so that looking one up needs no check.
pub(crate) type ByWord = [u16; 1 << 16];

pub(crate) fn by_word() -> Box<ByWord> {
    bytemuck::zeroed_box()
}

/// At least [`PEEKED_BITS`] bits from `position`, at the top. Those past the end are zero.
#[inline(always)]
pub(super) fn peek(bytes: &[u8], position: usize) -> u64 {
    let bits = match bytes.get(position / 8..position / 8 + 8) {
        Some(eight) => u64::from_be_bytes(eight.try_into().expect("eight bytes")),
        None => last_bytes(bytes, position / 8),
    };
    bits << (position % 8)
}

#[cold]
fn last_bytes(bytes: &[u8], start: usize) -> u64 {
    u64::from_be_bytes(std::array::from_fn(|i| bytes.get(start + i).copied().unwrap_or(0)))
}

pub(super) enum Token {
    /// By its place among the [`Code::words`].
    Word(u16),
    /// The word before, so many more times.
    Repeat(u8),
}

/// The codes of one length.
#[derive(Clone, Copy, Default)]
struct Tier {
    least: u64,
    count: usize,
    /// Takes a code to its word's place, modulo 2¹⁶.
    offset: u16,
}

/// What a prefix says of the codes that start with it: their tier's offset, above their length.
/// It is zero unless they are all words of one short length.
#[derive(Clone, Copy, Default)]
pub(super) struct Shortcut(u32);

impl Shortcut {
    fn new(length: usize, tier: &Tier) -> Self {
        Self(u32::from(tier.offset) << 16 | length as u32)
    }

    #[inline(always)]
    pub fn length(self) -> u8 {
        self.0 as u8
    }

    /// The place among the [`Code::words`] of the word at the top of `bits`.
    #[inline(always)]
    pub fn place(self, bits: u64) -> u16 {
        (bits.wrapping_shr(self.0.wrapping_neg()) as u16).wrapping_add((self.0 >> 16) as u16)
    }
}

pub(super) struct Code {
    shortcuts: [Shortcut; 1 << PREFIX_BITS],
    tiers: [Tier; LONGEST + 1],
    /// By the length of their codes, and then in order.
    pub words: Box<ByWord>,
    /// The length and the code that stand for a repeat.
    repeat: (usize, u64),
}

impl Code {
    /// Reads the lengths of these symbols from the start of `bytes`, and returns the bytes after.
    /// Fails unless every run of bits starts with one code.
    pub fn read(bytes: &[u8], symbols: RangeInclusive<usize>) -> Option<(Self, &[u8])> {
        let last = *symbols.end();
        let (mut lengths, bits) = read_lengths(bytes, symbols)?;
        let mut tiers = [Tier::default(); LONGEST + 1];
        for &(_, length) in &lengths {
            tiers.get_mut(usize::from(length))?.count += 1;
        }
        assign_codes(&mut tiers)?;
        let repeat = usize::from(lengths.pop().filter(|&(symbol, _)| symbol as usize == last)?.1);
        let repeat = (repeat, tiers[repeat].least + tiers[repeat].count as u64 - 1);
        tiers[repeat.0].count -= 1;

        let (mut next_place, mut places) = (0, [0; LONGEST + 1]);
        for (tier, place) in tiers.iter_mut().zip(&mut places) {
            tier.offset = (next_place as u16).wrapping_sub(tier.least as u16);
            *place = next_place;
            next_place += tier.count;
        }
        let mut words = by_word();
        for (symbol, length) in lengths {
            words[places[usize::from(length)]] = symbol as u16;
            places[usize::from(length)] += 1;
        }
        let code = Self { shortcuts: shortcuts(&tiers), tiers, words, repeat };
        Some((code, bytes.get(bits.div_ceil(8)..)?))
    }

    #[inline(always)]
    pub fn shortcut(&self, bits: u64) -> Shortcut {
        self.shortcuts[(bits >> (64 - PREFIX_BITS)) as usize]
    }

    /// The token at the top of `bits`, and its length.
    pub fn token(&self, bits: u64) -> (Token, usize) {
        let shortcut = self.shortcut(bits);
        if shortcut.length() > 0 {
            return (Token::Word(shortcut.place(bits)), shortcut.length().into());
        }
        let mut length = 1;
        while bits >> (64 - length) < self.tiers[length].least {
            length += 1;
        }
        if (length, bits >> (64 - length)) == self.repeat {
            return (Token::Repeat((bits << length >> 56) as u8), length + 8);
        }
        (Token::Word(Shortcut::new(length, &self.tiers[length]).place(bits)), length)
    }
}

/// Each symbol that is used, with its length, and the number of bits read.
fn read_lengths(bytes: &[u8], symbols: RangeInclusive<usize>) -> Option<(Vec<(u32, u8)>, usize)> {
    let (mut symbol, last) = symbols.into_inner();
    if last > 1 << 16 {
        return None;
    }
    let (mut lengths, mut position) = (Vec::with_capacity(last.checked_sub(symbol)? + 1), 0);
    while symbol <= last {
        let bits = peek(bytes, position);
        position += 6;
        symbol += match (bits >> 58) as u8 {
            0 => 1,
            63 => {
                position += 8;
                usize::from((bits >> 50) as u8) + 6
            }
            run @ 59.. => usize::from(run) - 57,
            length => {
                lengths.push((symbol as u32, length));
                1
            }
        };
    }
    Some((lengths, position))
}

/// The nodes of the tree at each depth are the parents of those below, and then that tier's codes.
fn assign_codes(tiers: &mut [Tier; LONGEST + 1]) -> Option<()> {
    let mut parents = 0;
    for tier in tiers[1..].iter_mut().rev() {
        tier.least = parents;
        let nodes = parents + tier.count as u64;
        if nodes % 2 == 1 {
            return None;
        }
        parents = nodes / 2;
    }
    (parents == 1).then_some(())
}

fn shortcuts(tiers: &[Tier]) -> [Shortcut; 1 << PREFIX_BITS] {
    let mut shortcuts = [Shortcut::default(); 1 << PREFIX_BITS];
    for (length, tier) in (0..).zip(&tiers[..=PEEKED_BITS / CODES_A_PEEK]) {
        // The prefixes that lie wholly among the tier's words.
        let first = (tier.least << PREFIX_BITS).div_ceil(1 << length) as usize;
        let end = ((tier.least + tier.count as u64) << PREFIX_BITS >> length) as usize;
        shortcuts[first..end.max(first)].fill(Shortcut::new(length, tier));
    }
    shortcuts
}
