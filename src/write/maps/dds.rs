//! DDS: a cube of RGBA16F, with each face's levels together.

use ::dds::Format;
use ::dds::header::Header;

use super::seal::BLANK;
use super::target::Container;
use super::texels::{BRIGHTEST_HALF, faces};
use crate::error::{Error, Result};
use crate::lighting::saved::Saved;
use crate::sphere::raster::Raster;

const FORMAT: Format = Format::R16G16B16A16_FLOAT;

pub(super) fn container(suffix: &'static str) -> Container {
    Container { suffix, brightest: BRIGHTEST_HALF, encode }
}

fn encode(levels: &[Raster], _: &Saved) -> Result<Vec<u8>> {
    let size = levels[0].chart().width() as u32;
    let header = Header::new_cube_map(size, size, FORMAT).with_mipmap_count(levels.len() as u32);
    let mut header = header.to_raw();
    // Writers leave their names in these words.
    for (word, &bytes) in header.reserved1.iter_mut().zip(BLANK.as_bytes().as_chunks().0) {
        *word = u32::from_le_bytes(bytes);
    }
    let mut file = Header::MAGIC.to_vec();
    header.write(&mut file).map_err(Error::encoder)?;
    let levels = levels.iter().map(|level| faces(level, FORMAT)).collect::<Result<Vec<_>>>()?;
    for face in 0..6 {
        for level in &levels {
            file.extend(&level[face]);
        }
    }
    Ok(file)
}
