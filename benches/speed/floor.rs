//! `speed floor FILE`: the seconds that one thread takes to decode a file and do nothing with it.
//! For an uncompressed file, and for Radiance, whose decoder is ours, that is the time to read it.

use std::fs::File;
use std::io::{BufReader, Read, Seek, SeekFrom};

use exr::block::reader::ChunksReader;

use crate::rig::{best_of, seconds};

type Result = std::result::Result<(), Box<dyn std::error::Error>>;

pub fn run(path: &str) {
    println!("{}", best_of(3, || seconds(|| decode(path).unwrap())));
}

fn decode(path: &str) -> Result {
    let mut file = BufReader::with_capacity(1 << 17, File::open(path)?);
    if path.ends_with(".exr") {
        exr::block::read(file, false)?
            .all_chunks(false)?
            .decompress_sequential(false, |_, _| Ok(()))?;
    } else if path.ends_with(".png") {
        let mut reader = png::Decoder::new(file).read_info()?;
        while reader.next_row()?.is_some() {}
    } else if path.ends_with(".jpg") {
        zune_jpeg::JpegDecoder::new(std::io::Cursor::new(std::fs::read(path)?)).decode()?;
    } else if path.ends_with(".tif") {
        let mut decoder = tiff::decoder::Decoder::new(file)?;
        (0..decoder.strip_count()?).try_for_each(|strip| decoder.read_chunk(strip).map(drop))?;
    } else if path.ends_with("zstd.ktx2") {
        file.seek(SeekFrom::Start((ktx2::Header::LENGTH + ktx2::LevelIndex::LENGTH) as u64))?;
        drain(zrip_decode::streaming::FrameDecoder::with_limit(file, usize::MAX))?;
    } else if path.ends_with(".dds") && path.contains("/bc") {
        let decoder = dds::Decoder::new(&mut file)?;
        let (format, side) = (decoder.format(), decoder.main_size().width);
        let mut band = vec![0; 64 * side as usize * usize::from(format.color().bytes_per_pixel())];
        for _ in 0..6 * side / 64 {
            let view = dds::ImageViewMut::new(&mut band, dds::Size::new(side, 64), format.color())
                .unwrap();
            dds::decode(&mut file, view, format, &Default::default())?;
        }
    } else {
        drain(file)?;
    }
    Ok(())
}

fn drain(mut reader: impl Read) -> Result {
    let mut buffer = vec![0; 1 << 18];
    while reader.read(&mut buffer)? > 0 {}
    Ok(())
}
