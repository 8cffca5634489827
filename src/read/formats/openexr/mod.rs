//! OpenEXR, a few blocks at a time.
//!
//! The picture is the display window, and what lies outside the data window is black. Blocks are
//! fetched through the offset table, so their order in the file does not matter.

mod colour_space;
mod dwa;
mod huffman;
mod joined;
mod layers;
mod piz;
mod tile;
mod zip;

use std::io::{BufReader, Read, Seek, SeekFrom};
use std::ops::Range;
use std::sync::Arc;

use exr::block::chunk::Chunk;
use exr::compression::Compression;
use exr::math::Vec2;
use exr::meta::MetaData;
use exr::meta::attribute::{EnvironmentMap, SampleType};
use exr::meta::header::Header;

use self::joined::Joined;
use self::tile::Tile;
use super::guard::guard;
use super::{EXPORT, Elements, rectangles};
use crate::environment::meaning::Meaning;
use crate::environment::stripes::{Footprint, Pending, Stripe, Striped, Stripes};
use crate::environment::texels::Encoding;
use crate::error::fault::Fault;
use crate::read::input::{Input, Reader};
use crate::sphere::layout::Layout;

/// The largest block that we decompress: 256 rows of 65536 RGBA floats.
const MAX_BLOCK_BYTES: usize = 256 << 20;

struct OpenExr<'a> {
    input: Input<'a>,
    meta: MetaData,
    part: usize,
    /// The positions in the channel list of red, green and blue, or of the one grey channel.
    channels: Vec<usize>,
    /// Where the part's offset table starts. The full-size level comes first in it, row by row.
    table_start: u64,
}

impl From<exr::error::Error> for Fault {
    fn from(error: exr::error::Error) -> Self {
        use exr::error::Error::*;
        match error {
            Io(error) => error.into(),
            Invalid(cause) if cause == "reference to missing bytes" => Self::Truncated,
            NotSupported(what) if what.contains("subsampling") => {
                Self::unsupported("luminance-chroma OpenEXR", CHROMA)
            }
            NotSupported(what) if what.contains("deep") => Self::unsupported(
                "deep OpenEXR",
                "flatten it with `oiiotool IN --flatten -o OUT.exr`",
            ),
            NotSupported(what) if what.contains("compression") => {
                Self::unsupported("this OpenEXR compression", RECOMPRESS)
            }
            NotSupported(what) => {
                Self::unsupported(format!("this kind of OpenEXR ({what})"), EXPORT)
            }
            error => Self::Damaged(error.to_string()),
        }
    }
}

const RECOMPRESS: &str = "convert it with a recent `oiiotool IN --compression zip -o OUT.exr`";
const CHROMA: &str = "export it again with R, G and B channels from the tool that made it";

pub(super) fn open<'a>(input: &Input<'a>) -> Result<Elements<'a>, Fault> {
    Ok(vec![Arc::new(OpenExr::new(input)?)])
}

impl<'a> OpenExr<'a> {
    fn new(input: &Input<'a>) -> Result<Self, Fault> {
        let mut file = BufReader::new(input.open_at(0)?);
        let meta = guard(|| exr::block::read(&mut file, false))??.into_meta_data();
        let (part, channels) = layers::colour_layer(&meta.headers)?;
        let header = &meta.headers[part];
        if matches!(header.compression, Compression::HTJ2K32 | Compression::HTJ2K256) {
            return Err(Fault::unsupported("HTJ2K compression", RECOMPRESS));
        }
        let Vec2(width, height) = header.max_block_pixel_size();
        if width.saturating_mul(height).saturating_mul(header.channels.bytes_per_pixel)
            > MAX_BLOCK_BYTES
        {
            return Err(Fault::unsupported(
                "an OpenEXR block of more than 256 MiB",
                "save it in smaller tiles",
            ));
        }
        let table_bytes = |headers: &[Header]| {
            headers.iter().map(|header| 8 * header.chunk_count as u64).sum::<u64>()
        };
        let tables_start = file.stream_position()?;
        if tables_start + table_bytes(&meta.headers) > input.length()? {
            return Err(Fault::Truncated);
        }
        Ok(Self {
            input: input.clone(),
            table_start: tables_start + table_bytes(&meta.headers[..part]),
            meta,
            part,
            channels,
        })
    }

    fn header(&self) -> &Header {
        &self.meta.headers[self.part]
    }

    /// The data window's corner in the picture, and the picture's part of the data window.
    fn visible(&self, axis: usize) -> (i64, Range<usize>) {
        let pick = |Vec2(x, y): Vec2<i32>| i64::from([x, y][axis]);
        let header = self.header();
        let corner = pick(header.own_attributes.layer_position)
            - pick(header.shared_attributes.display_window.position);
        let length = [header.layer_size.0, header.layer_size.1][axis] as i64;
        let clamp = |edge: i64| (edge - corner).clamp(0, length) as usize;
        (corner, clamp(0)..clamp(self.size()[axis] as i64))
    }

    /// Reads the blocks over a rectangle of the data window, each with the position that it must
    /// have.
    fn read_chunks(
        &self,
        file: &mut BufReader<Reader>,
        [columns, rows]: &[Range<usize>; 2],
    ) -> Result<Vec<(Vec2<usize>, Chunk)>, Fault> {
        let Vec2(width, height) = self.header().max_block_pixel_size();
        let (across, first) = (self.header().layer_size.0.div_ceil(width), columns.start / width);
        let mut places = Vec::new();
        for y in rows.start / height..rows.end.div_ceil(height) {
            let mut offsets = vec![0_u64; columns.end.div_ceil(width) - first];
            seek(file, self.table_start + 8 * (y * across + first) as u64)?;
            file.read_exact(bytemuck::cast_slice_mut(&mut offsets))?;
            places.extend(
                (first..).zip(offsets).map(|(x, offset)| (Vec2(x * width, y * height), offset)),
            );
        }
        let read = |(position, offset)| {
            // A writer that stops early leaves zeros in the table.
            if offset == 0 || offset > i64::MAX as u64 {
                return Err(Fault::Truncated);
            }
            seek(file, offset)?;
            Ok((position, guard(|| Chunk::read(file, &self.meta))??))
        };
        places.into_iter().map(read).collect()
    }

    /// Decompresses the blocks and keeps the colour channels of the rectangle.
    fn assemble(
        &self,
        chunks: Vec<(Vec2<usize>, Chunk)>,
        [columns, rows]: [Range<usize>; 2],
    ) -> Result<Stripe<'static>, Fault> {
        let list = &self.header().channels;
        let is_half = |&channel: &usize| list.list[channel].sample_type == SampleType::F16;
        let encoding =
            if self.channels.iter().all(is_half) { Encoding::Half } else { Encoding::Float };
        let mut joined =
            Joined::new([columns.clone(), rows.clone()], self.channels.len(), encoding);
        let mut side_by_side = Vec::new();
        for (position, chunk) in chunks {
            let tile = Tile::decompress(chunk, &self.meta, self.part, position, &self.channels)?;
            let ends_row = tile.columns.end >= columns.end;
            side_by_side.push(tile);
            if ends_row {
                joined.add(&std::mem::take(&mut side_by_side));
            }
        }
        let [x, y] = [(0, &columns), (1, &rows)]
            .map(|(axis, range)| (self.visible(axis).0 + range.start as i64) as usize);
        Ok(Stripe { x, y, image: joined.into_image() })
    }
}

impl Striped for OpenExr<'_> {
    fn size(&self) -> [usize; 2] {
        let Vec2(width, height) = self.header().shared_attributes.display_window.size;
        [width, height]
    }

    fn layout(&self) -> Option<Layout> {
        self.header().own_attributes.environment_map.map(|map| match map {
            EnvironmentMap::LatitudeLongitude => Layout::OpenExrPanorama,
            EnvironmentMap::Cube => Layout::OpenExrCube,
        })
    }

    fn meaning(&self) -> Meaning {
        colour_space::meaning_of(self.header())
    }

    /// A stripe is whole blocks of all channels, as stored, and then the colours. Decompressing a
    /// block takes up to four more of its size.
    fn footprint(&self, rows: usize) -> Footprint {
        let (header, Vec2(width, height)) = (self.header(), self.header().max_block_pixel_size());
        let block =
            Footprint::of_rows([width, height], height, header.channels.bytes_per_pixel).stripe;
        let stripe = Footprint::of_rows(
            [header.layer_size.0, header.layer_size.1],
            rows,
            header.channels.bytes_per_pixel,
        )
        .stripe;
        Footprint { pass: 0, stripe: 2 * stripe.max(block) + 4 * block }
    }

    fn stripes(&self, rows: usize) -> Result<Stripes<'_>, Fault> {
        let Vec2(width, height) = self.header().max_block_pixel_size();
        let rectangles = rectangles([0, 1].map(|axis| self.visible(axis).1), [width, height], rows);
        let mut file = BufReader::new(self.input.open_at(0)?);
        Ok(Box::new(rectangles.map(move |rectangle| {
            let chunks = self.read_chunks(&mut file, &rectangle)?;
            Ok(Box::new(move || self.assemble(chunks, rectangle)) as Pending)
        })))
    }
}

/// Seeks, keeping the buffer where it already holds `offset`.
fn seek(file: &mut BufReader<Reader>, offset: u64) -> std::io::Result<()> {
    match i32::try_from(i128::from(offset) - i128::from(file.stream_position()?)) {
        Ok(distance) => file.seek_relative(distance.into()),
        Err(_) => file.seek(SeekFrom::Start(offset)).map(drop),
    }
}
