//! Texels that lie in a file row after row, perhaps in blocks: what DDS, KTX, KTX2 and PFM hold.

use std::io::{BufReader, Read};
use std::sync::{Arc, Mutex};

use dds::{ColorFormat, Format, PixelInfo, Precision};

use super::guard::{Guarded, guard};
use super::{Elements, check_decoded_size, reverse_rows};
use crate::environment::stripes::{Footprint, Pending, Stripe, Striped, Stripes};
use crate::environment::texels::{Encoding, Image};
use crate::error::fault::Fault;
use crate::exec::parallel::lock;
use crate::read::input::Input;
use crate::sphere::layout::Layout;

pub(super) const TEXTURE_REMEDY: &str =
    "export it again as RGBA16F, or convert it with `ktx transcode` or `texconv`";
/// More than any graphics API allows in one texture.
const MAX_ELEMENTS: u64 = 1 << 16;
/// The zstd decoder refuses a frame that needs a larger window.
const MAX_WINDOW_BYTES: u64 = 128 << 20;

/// How texels are stored.
#[derive(Clone, Copy)]
pub(super) enum Storage {
    /// As the projectors read them, with so many numbers to a texel.
    Plain(Encoding, usize),
    /// In a form for the `dds` crate to decode.
    Coded(Format),
}

impl Storage {
    /// The side of a block, and its size in bytes.
    fn block(self) -> (usize, usize) {
        match self {
            Self::Plain(encoding, numbers) => (1, numbers * encoding.bytes()),
            Self::Coded(format) => match PixelInfo::from(format) {
                PixelInfo::Block(block) => (4, block.bytes_per_block().into()),
                other => (1, other.bits_per_pixel() as usize / 8),
            },
        }
    }

    /// The bytes in a row of blocks, without padding.
    pub fn row_bytes(self, width: usize) -> usize {
        width.div_ceil(self.block().0) * self.block().1
    }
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
    /// The length of the Zstandard frame that holds them, if they are compressed.
    pub zstd: Option<u64>,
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
            zstd: None,
        }
    }

    fn faces(&self) -> u64 {
        if self.is_cube { 6 } else { 1 }
    }

    /// The size of one image.
    pub fn image_bytes(&self) -> u64 {
        (self.size[1].div_ceil(self.stored.block().0) as u64).saturating_mul(self.row_stride as u64)
    }

    /// The distance from the start of the first image to the end of the last.
    pub fn total_bytes(&self) -> u64 {
        let stride = self.image_bytes().saturating_add(self.gap);
        stride
            .saturating_mul((self.elements * self.faces()).saturating_sub(1))
            .saturating_add(self.image_bytes())
    }

    pub fn into_elements(self) -> Result<Elements<'a>, Fault> {
        if !(1..=MAX_ELEMENTS).contains(&self.elements)
            || self.is_cube && self.size[0] != self.size[1]
        {
            return Err(Fault::damaged(
                "its faces are not square, or it has no layers or more than 65536",
            ));
        }
        if self.bottom_up && self.stored.block().0 > 1 {
            return Err(Fault::unsupported(
                "a block-compressed texture stored bottom-up",
                TEXTURE_REMEDY,
            ));
        }
        if self.start.saturating_add(self.zstd.unwrap_or(self.total_bytes()))
            > self.input.length()?
        {
            return Err(Fault::Truncated);
        }
        if self.zstd.is_some() && self.elements > 1 {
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

    fn unpack(&self, length: u64) -> Result<impl Read + Send, Fault> {
        let frame = BufReader::with_capacity(1 << 17, self.input.open_at(self.start)?.take(length));
        // The reader takes no more than the texture holds.
        Ok(Guarded(zrip_decode::streaming::FrameDecoder::with_limit(frame, usize::MAX)))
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
        match self.stored {
            Storage::Plain(encoding, numbers) => {
                if self.big_endian {
                    encoding.swap_bytes(&mut bytes);
                }
                Ok(Image::packed(bytes, [width, rows], encoding, numbers))
            }
            Storage::Coded(format) => {
                let ColorFormat { channels, precision } = format.color();
                let encoding = match precision {
                    Precision::U8 => Encoding::Srgb8,
                    Precision::U16 => Encoding::Srgb16,
                    Precision::F32 => Encoding::Float,
                };
                let mut texels =
                    vec![0; width * rows * usize::from(format.color().bytes_per_pixel())];
                let view = dds::ImageViewMut::new(
                    &mut texels,
                    dds::Size::new(width as u32, rows as u32),
                    format.color(),
                );
                let view = view.expect("the buffer has the view's size");
                guard(|| dds::decode(&mut &bytes[..], view, format, &Default::default()))?
                    .map_err(Fault::damaged)?;
                Ok(Image::packed(texels, [width, rows], encoding, channels.count().into()))
            }
        }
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
        Ok(match (surfaces.zstd, earlier) {
            (None, _) => Box::new(surfaces.input.open_at(surfaces.start + offset)?),
            (Some(_), Some(earlier)) => earlier,
            (Some(length), None) if surfaces.elements == 1 => Box::new(surfaces.unpack(length)?),
            (Some(length), None) => {
                let mut unpacked = lock(&self.unpacked);
                if unpacked.is_none() {
                    let mut bytes = Vec::new();
                    surfaces
                        .unpack(length)?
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

    fn footprint(&self, rows: usize) -> Footprint {
        let surfaces = &*self.surfaces;
        let texel_bytes = match surfaces.stored {
            Storage::Plain(encoding, numbers) => numbers * encoding.bytes(),
            // Decoded, beside the stored form.
            Storage::Coded(format) => 2 * usize::from(format.color().bytes_per_pixel()),
        };
        let pass = match surfaces.zstd {
            None => 0,
            Some(_) if surfaces.elements == 1 => surfaces.total_bytes().min(MAX_WINDOW_BYTES),
            // It is copied once it is whole.
            Some(_) => 2 * surfaces.total_bytes(),
        };
        Footprint { pass, ..Footprint::of_rows(surfaces.size, rows, texel_bytes) }
    }

    fn stripes(&self, rows: usize) -> Result<Stripes<'_>, Fault> {
        let surfaces = &*self.surfaces;
        let (height, side) = (surfaces.size[1], surfaces.stored.block().0);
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
