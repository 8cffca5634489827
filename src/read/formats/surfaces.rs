//! Texels that lie in a file row after row, perhaps in blocks: as in DDS, KTX, KTX2, PFM and npy.

use std::io::{BufReader, Read};
use std::sync::{Arc, Mutex};

use flate2::bufread::ZlibDecoder;
use zrip_decode::streaming::FrameDecoder;

use super::guard::Guarded;
use super::storage::{Storage, TEXTURE_REMEDY};
use super::{Elements, check_decoded_size, reverse_rows};
use crate::environment::meaning::Meaning;
use crate::environment::stripes::{Footprint, Pending, Stripe, Striped, Stripes};
use crate::environment::texels::Image;
use crate::error::fault::Fault;
use crate::exec::parallel::lock;
use crate::read::input::Input;
use crate::sphere::layout::Layout;

/// More than any graphics API allows in one texture.
const MAX_ELEMENTS: u64 = 1 << 16;
/// The zstd decoder refuses a frame that needs a larger window.
const MAX_WINDOW_BYTES: u64 = 128 << 20;

/// What a KTX2 file's texels are compressed with, as a whole.
#[derive(Clone, Copy)]
pub(super) enum Supercompression {
    Zstandard,
    Zlib,
}

/// A file's full-size images: one for each array element, or six if they are cubes.
pub(super) struct Surfaces<'a> {
    pub input: Input<'a>,
    pub size: [usize; 2],
    pub stored: Storage,
    pub is_cube: bool,
    pub elements: u64,
    /// Where the first starts in the file.
    pub start: u64,
    /// The distance between rows of blocks.
    pub row_stride: usize,
    /// What follows each image, such as its smaller mip levels.
    pub gap: u64,
    pub bottom_up: bool,
    pub big_endian: bool,
    /// What their numbers, which are then f32, are multiplied by.
    pub scale: Option<f32>,
    /// With the length of the stream that holds them.
    pub compressed: Option<(Supercompression, u64)>,
    pub meaning: Meaning,
}

/// One array element.
struct Element<'a> {
    surfaces: Arc<Surfaces<'a>>,
    number: u64,
    /// A compressed array is unpacked once and whole, since each element needs all before it.
    unpacked: Arc<Mutex<Option<Arc<[u8]>>>>,
}

impl<'a> Surfaces<'a> {
    /// One tightly packed image, top row first.
    pub fn new(input: &Input<'a>, size: [u32; 2], stored: Storage, start: u64) -> Self {
        let size = size.map(|length| length as usize);
        let row_stride = stored.row_bytes(size[0]);
        Self {
            input: input.clone(),
            size,
            stored,
            is_cube: false,
            elements: 1,
            start,
            row_stride,
            gap: 0,
            bottom_up: false,
            big_endian: false,
            scale: None,
            compressed: None,
            meaning: Meaning::default(),
        }
    }

    pub fn faces(&self) -> u64 {
        if self.is_cube { 6 } else { 1 }
    }

    /// The size of one image.
    pub fn image_bytes(&self) -> u64 {
        (self.size[1].div_ceil(self.stored.block_height()) as u64)
            .saturating_mul(self.row_stride as u64)
    }

    /// The distance from the start of the first image to the end of the last.
    pub fn total_bytes(&self) -> u64 {
        let stride = self.image_bytes().saturating_add(self.gap);
        stride
            .saturating_mul((self.elements * self.faces()).saturating_sub(1))
            .saturating_add(self.image_bytes())
    }

    pub fn into_elements(self) -> Result<Elements<'a>, Fault> {
        if !(1..=MAX_ELEMENTS).contains(&self.elements) {
            let what = format!("an array of {} images", self.elements);
            return Err(Fault::unsupported(what, "save from 1 to 65536 in each file"));
        }
        if self.is_cube && self.size[0] != self.size[1] {
            return Err(Fault::damaged("its faces are not square"));
        }
        if self.bottom_up && self.stored.block_height() > 1 {
            return Err(Fault::unsupported(
                "a block-compressed texture stored bottom-up",
                TEXTURE_REMEDY,
            ));
        }
        if self
            .start
            .saturating_add(self.compressed.map_or(self.total_bytes(), |(_, length)| length))
            > self.input.length()?
        {
            return Err(Fault::Truncated);
        }
        if self.compressed.is_some() && self.elements > 1 {
            check_decoded_size(self.total_bytes())?;
        }
        let (surfaces, unpacked) = (Arc::new(self), Arc::default());
        let element = |number| {
            Arc::new(Element {
                surfaces: surfaces.clone(),
                number,
                unpacked: Arc::clone(&unpacked),
            }) as _
        };
        Ok((0..surfaces.elements).map(element).collect())
    }

    fn unpack(&self, (scheme, length): (Supercompression, u64)) -> Result<FaceReader<'_>, Fault> {
        let stream =
            BufReader::with_capacity(1 << 17, self.input.open_at(self.start)?.take(length));
        // The reader takes no more than the texture holds.
        Ok(match scheme {
            Supercompression::Zstandard => {
                Box::new(Guarded(FrameDecoder::with_limit(stream, usize::MAX)))
            }
            Supercompression::Zlib => Box::new(Guarded(ZlibDecoder::new(stream))),
        })
    }

    /// Turns the stored bytes of `rows` rows into an image.
    fn decode(&self, mut bytes: Vec<u8>, rows: usize) -> Result<Image<'static>, Fault> {
        let (width, row_bytes) = (self.size[0], self.stored.row_bytes(self.size[0]));
        if self.row_stride != row_bytes {
            bytes =
                Vec::from_iter(bytes.chunks(self.row_stride).map(|row| &row[..row_bytes])).concat();
        }
        if self.bottom_up {
            reverse_rows(&mut bytes, row_bytes);
        }
        if let (Storage::Plain(encoding, _), true) = (self.stored, self.big_endian) {
            encoding.swap_bytes(&mut bytes);
        }
        if let Some(scale) = self.scale {
            for number in bytes.as_chunks_mut().0 {
                *number = (f32::from_le_bytes(*number) * scale).to_le_bytes();
            }
        }
        self.stored.decode(bytes, [width, rows])
    }
}

type FaceReader<'a> = Box<dyn Read + Send + 'a>;

impl Element<'_> {
    /// The bytes of `face`. Compressed faces follow each other, so `earlier` goes on where it
    /// stopped.
    fn reader<'a>(
        &'a self,
        face: u64,
        earlier: Option<FaceReader<'a>>,
    ) -> Result<FaceReader<'a>, Fault> {
        let surfaces = &*self.surfaces;
        let offset =
            (self.number * surfaces.faces() + face) * (surfaces.image_bytes() + surfaces.gap);
        Ok(match (surfaces.compressed, earlier) {
            (None, _) => Box::new(surfaces.input.open_at(surfaces.start + offset)?),
            (Some(_), Some(earlier)) => earlier,
            (Some(stream), None) if surfaces.elements == 1 => surfaces.unpack(stream)?,
            (Some(stream), None) => {
                let mut unpacked = lock(&self.unpacked);
                if unpacked.is_none() {
                    let mut bytes = Vec::new();
                    surfaces
                        .unpack(stream)?
                        .take(surfaces.total_bytes())
                        .read_to_end(&mut bytes)?;
                    *unpacked = Some(bytes.into());
                }
                let mut cursor = std::io::Cursor::new(unpacked.clone().unwrap_or_default());
                cursor.set_position(offset);
                Box::new(cursor)
            }
        })
    }
}

impl Striped for Element<'_> {
    fn size(&self) -> [usize; 2] {
        [self.surfaces.size[0], self.surfaces.size[1] * self.surfaces.faces() as usize]
    }

    fn layout(&self) -> Option<Layout> {
        self.surfaces.is_cube.then_some(Layout::Faces)
    }

    fn meaning(&self) -> Meaning {
        self.surfaces.meaning.clone()
    }

    fn footprint(&self, rows: usize) -> Footprint {
        let surfaces = &*self.surfaces;
        let pass = match surfaces.compressed {
            None => 0,
            Some(_) if surfaces.elements == 1 => surfaces.total_bytes().min(MAX_WINDOW_BYTES),
            // It is copied once it is whole.
            Some(_) => 2 * surfaces.total_bytes(),
        };
        Footprint { pass, ..Footprint::of_rows(surfaces.size, rows, surfaces.stored.texel_bytes()) }
    }

    fn stripes(&self, rows: usize) -> Result<Stripes<'_>, Fault> {
        let surfaces = &*self.surfaces;
        let (height, side) = (surfaces.size[1], surfaces.stored.block_height());
        let step = rows.next_multiple_of(side);
        let starts = (0..surfaces.faces())
            .flat_map(move |face| (0..height).step_by(step).map(move |first| (face, first)));
        let mut reader = None;
        Ok(Box::new(starts.map(move |(face, first)| {
            let current = match reader.take() {
                Some(current) if first > 0 => current,
                earlier => self.reader(face, earlier)?,
            };
            let rows = step.min(height - first);
            let mut bytes = vec![0; rows.div_ceil(side) * surfaces.row_stride];
            reader.insert(current).read_exact(&mut bytes)?;
            let y = face as usize * height
                + if surfaces.bottom_up { height - first - rows } else { first };
            Ok(Box::new(move || Ok(Stripe { x: 0, y, image: surfaces.decode(bytes, rows)? }))
                as Pending)
        })))
    }
}
