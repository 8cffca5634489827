//! Radiance `.hdr`, streamed a stripe of rows at a time.
//!
//! Values are taken as stored, as by OpenImageIO, stb_image and three.js: m 2^(e-136), with no
//! half step added and no `EXPOSURE` applied.

use std::io::{BufRead, BufReader, Read, Seek};
use std::sync::Arc;

use super::{EXPORT, Elements, reverse_rows};
use crate::environment::meaning::{Meaning, Primaries};
use crate::environment::stripes::{Footprint, Stripe, Striped, Stripes};
use crate::environment::texels::{Encoding, Image};
use crate::error::fault::Fault;
use crate::read::input::{Input, Reader};
use crate::sphere::colour::Chromaticities;

const MAX_HEADER_BYTES: u64 = 1 << 20;
/// The longest run. Runs are expanded by copies of this fixed size, so buffers end with this slack.
const SLACK: usize = 128;

struct Radiance<'a> {
    input: Input<'a>,
    texels_start: u64,
    width: usize,
    height: usize,
    bottom_up: bool,
    right_to_left: bool,
    primaries: Primaries,
}

pub(super) fn open<'a>(input: &Input<'a>) -> Result<Elements<'a>, Fault> {
    Ok(vec![Arc::new(Radiance::new(input)?)])
}

/// The x and y of red, green, blue and white.
fn primaries_in(numbers: &str) -> Primaries {
    let numbers: Vec<f64> =
        numbers.split_whitespace().map_while(|word| word.parse().ok()).collect();
    match <[f64; 8]>::try_from(numbers) {
        Ok(numbers) => Chromaticities(bytemuck::cast(numbers)).into(),
        Err(_) => Primaries::Unusable("primaries that are not eight numbers".into()),
    }
}

impl<'a> Radiance<'a> {
    fn new(input: &Input<'a>) -> Result<Self, Fault> {
        let mut header = BufReader::new(input.open_at(0)?).take(MAX_HEADER_BYTES);
        let mut next_line = || {
            let mut line = Vec::new();
            header.read_until(b'\n', &mut line)?;
            match line.last() {
                Some(b'\n') => Ok(String::from_utf8_lossy(&line).trim().to_owned()),
                _ if header.limit() == 0 => Err(Fault::damaged("its header does not end")),
                _ => Err(Fault::Truncated),
            }
        };
        let (mut after_blank, mut primaries) = (false, Primaries::default());
        let size_line = loop {
            let line = next_line()?;
            if let Some(numbers) = line.strip_prefix("PRIMARIES=") {
                primaries = primaries_in(numbers);
            }
            match line.strip_prefix("FORMAT=").map(str::trim) {
                Some("32-bit_rle_rgbe") => {}
                Some("32-bit_rle_xyze") => {
                    return Err(Fault::unsupported(
                        "Radiance XYZE colour",
                        "export it again as RGBE",
                    ));
                }
                Some(other) => {
                    return Err(Fault::unsupported(
                        format!("the Radiance format {other:?}"),
                        EXPORT,
                    ));
                }
                None if after_blank && line.starts_with(['-', '+']) => break line,
                None => after_blank |= line.is_empty(),
            }
        };
        let length = |text: &str| {
            text.parse::<u32>()
                .map(|n| n as usize)
                .map_err(|_| Fault::damaged("its size is no number"))
        };
        match size_line.split_whitespace().collect::<Vec<_>>()[..] {
            [y @ ("-Y" | "+Y"), height, x @ ("+X" | "-X"), width] => Ok(Self {
                input: input.clone(),
                texels_start: header.into_inner().stream_position()?,
                width: length(width)?,
                height: length(height)?,
                bottom_up: y == "+Y",
                right_to_left: x == "-X",
                primaries,
            }),
            ["+X" | "-X", _, "+Y" | "-Y", _] => Err(Fault::unsupported(
                "a Radiance picture stored column by column",
                "export it again row by row",
            )),
            _ => Err(Fault::damaged("its size line is not like `-Y 512 +X 1024`")),
        }
    }

    fn read_stripe(&self, buffer: &mut RowBuffer, rows: usize) -> Result<Image<'static>, Fault> {
        let row_bytes = 4 * self.width;
        let mut planes = vec![0; rows * row_bytes + SLACK];
        for row in 0..rows {
            // A header, then at worst two bytes for each value.
            let (bytes, available) = buffer.peek(4 + 2 * row_bytes)?;
            let used = decode_row(bytes, available, &mut planes[row * row_bytes..], self.width)?;
            buffer.start += used;
        }
        planes.truncate(rows * row_bytes);
        if self.bottom_up {
            reverse_rows(&mut planes, row_bytes);
        }
        if self.right_to_left {
            planes.chunks_mut(self.width).for_each(<[u8]>::reverse);
        }
        Ok(Image::planar(planes, [self.width, rows], Encoding::Rgbe, 4))
    }
}

impl Striped for Radiance<'_> {
    fn size(&self) -> [usize; 2] {
        [self.width, self.height]
    }

    fn meaning(&self) -> Meaning {
        Meaning { primaries: self.primaries.clone(), ..Meaning::default() }
    }

    fn footprint(&self, rows: usize) -> Footprint {
        Footprint::of_rows(self.size(), rows, 4)
    }

    fn stripes(&self, rows: usize) -> Result<Stripes<'_>, Fault> {
        let mut buffer = RowBuffer {
            file: self.input.open_at(self.texels_start)?,
            buffer: Vec::new(),
            start: 0,
            end: 0,
        };
        // Only decoding a row finds the start of the next, so all of it happens in sequence.
        Ok(Box::new((0..self.height).step_by(rows).map(move |first| {
            let rows = rows.min(self.height - first);
            let top = if self.bottom_up { self.height - first - rows } else { first };
            Ok(Stripe::ready(top, self.read_stripe(&mut buffer, rows)?))
        })))
    }
}

/// A read buffer that, unlike `BufReader`, can promise a whole row in one slice.
struct RowBuffer<'a> {
    file: Reader<'a>,
    buffer: Vec<u8>,
    start: usize,
    end: usize,
}

impl RowBuffer<'_> {
    /// At least `wanted` bytes and some slack, and how many of them the file really had.
    fn peek(&mut self, wanted: usize) -> Result<(&[u8], usize), Fault> {
        if self.end - self.start < wanted {
            let capacity = 4 * wanted.max(1 << 14);
            self.buffer.resize(capacity + SLACK + 1, 0);
            self.buffer.copy_within(self.start..self.end, 0);
            (self.start, self.end) = (0, self.end - self.start);
            while self.end < wanted {
                match self.file.read(&mut self.buffer[self.end..capacity])? {
                    0 => break,
                    read => self.end += read,
                }
            }
        }
        Ok((&self.buffer[self.start..], self.end - self.start))
    }
}

/// Decodes one row into four planes and returns the bytes that it took.
fn decode_row(
    bytes: &[u8],
    available: usize,
    planes: &mut [u8],
    width: usize,
) -> Result<usize, Fault> {
    match bytes[..available] {
        // Only rows of 8 to 32767 texels can be run-length coded, but some writers go up to 65535.
        [2, 2, high, low, ..]
            if width >= 8 && usize::from(u16::from_be_bytes([high, low])) == width =>
        {
            decode_runs(bytes, available, planes, width)
        }
        [2, 2, 0..0x80, ..] if (8..0x8000).contains(&width) => {
            Err(Fault::damaged("a row has the wrong length"))
        }
        _ => decode_flat(&bytes[..available], planes, width),
    }
}

/// Each plane in turn: a count above 128 repeats the next byte, any other is followed by its bytes.
fn decode_runs(
    bytes: &[u8],
    available: usize,
    planes: &mut [u8],
    width: usize,
) -> Result<usize, Fault> {
    let (mut read, mut written) = (4, 0);
    for end in [width, 2 * width, 3 * width, 4 * width] {
        while written < end {
            if read >= available {
                return Err(Fault::Truncated);
            }
            let (count, data) = (usize::from(bytes[read]), &bytes[read + 1..][..SLACK]);
            let out = &mut planes[written..][..SLACK];
            if count > 128 {
                out.fill(data[0]);
                (read, written) = (read + 2, written + count - 128);
            } else if count > 0 {
                out.copy_from_slice(data);
                (read, written) = (read + 1 + count, written + count);
            } else {
                return Err(Fault::damaged("a run is empty"));
            }
        }
        if written > end {
            return Err(Fault::damaged("a run goes past the end of its row"));
        }
    }
    if read > available { Err(Fault::Truncated) } else { Ok(read) }
}

/// Whole texels. In the old run-length form, (1, 1, 1, n) repeats the last one n times, and each
/// further such marker counts 256 times as much.
fn decode_flat(bytes: &[u8], planes: &mut [u8], width: usize) -> Result<usize, Fault> {
    let is_marker = |texel: &[u8; 4]| u32::from_le_bytes(*texel) & 0xff_ffff == 0x01_0101;
    let stored = bytes.as_chunks::<4>().0;
    let mut separate = |texels: &[[u8; 4]]| {
        for (channel, plane) in planes.chunks_mut(width).take(4).enumerate() {
            for (out, texel) in plane.iter_mut().zip(texels) {
                *out = (u32::from_le_bytes(*texel) >> (8 * channel)) as u8;
            }
        }
    };
    if let Some(texels) =
        stored.get(..width).filter(|texels| !texels.iter().fold(false, |any, t| any | is_marker(t)))
    {
        separate(texels);
        return Ok(4 * width);
    }
    let (mut texels, mut shift) = (Vec::with_capacity(width), 0);
    for (i, texel) in stored.iter().enumerate() {
        match texels.last() {
            Some(&last) if is_marker(texel) => {
                let length = texels.len() + (usize::from(texel[3]) << shift);
                if length > width || shift > 16 {
                    return Err(Fault::damaged("a run goes past the end of its row"));
                }
                texels.resize(length, last);
                shift += 8;
            }
            _ => {
                texels.push(*texel);
                shift = 0;
            }
        }
        if texels.len() == width {
            separate(&texels);
            return Ok(4 * (i + 1));
        }
    }
    Err(Fault::Truncated)
}
