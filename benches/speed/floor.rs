//! `speed floor FILE`: the seconds that one thread takes to decode a file and do nothing with it.
//! For an uncompressed file, and for Radiance, whose decoder is ours, that is the time to read it.
//! For OpenEXR it is the time of the `exr` crate, whatever the compression.

use std::fs::File;
use std::hint::black_box;
use std::io::{BufReader, Read, Seek, SeekFrom};

use exr::block::reader::ChunksReader;
use jxl::api::{Event, JxlDecoder, JxlOutputBuffer, JxlPixelFormat};

use crate::rig::{best_of, seconds};

type Result = std::result::Result<(), Box<dyn std::error::Error>>;

/// Where the texels start in the files that `benches/peers` makes.
const KTX2_START: usize = ktx2::Header::LENGTH + ktx2::LevelIndex::LENGTH;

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
        // A gain map is a second JPEG in the same file.
        let bytes = std::fs::read(path)?;
        for start in memchr::memmem::find_iter(&bytes, b"\xff\xd8\xff") {
            zune_jpeg::JpegDecoder::new(std::io::Cursor::new(&bytes[start..])).decode()?;
        }
    } else if path.ends_with(".webp") || path.ends_with("runs.tga") {
        let mut reader = image::ImageReader::open(path)?;
        reader.no_limits();
        reader.decode()?;
    } else if path.ends_with(".jxl") {
        decode_jpeg_xl(file)?;
    } else if path.ends_with(".env") {
        let bytes = std::fs::read(path)?;
        for start in memchr::memmem::find_iter(&bytes, b"\x89PNG\r\n") {
            let mut reader =
                png::Decoder::new(std::io::Cursor::new(&bytes[start..])).read_info()?;
            while reader.next_row()?.is_some() {}
        }
    } else if path.ends_with("etc2.ktx2") {
        let mut texels = [0; 16];
        for block in std::fs::read(path)?[KTX2_START..].chunks(8) {
            texture2ddecoder::decode_etc2_rgb_block(block, black_box(&mut texels));
        }
    } else if path.ends_with("astc.ktx2") {
        for block in std::fs::read(path)?[KTX2_START..].as_chunks().0 {
            let footprint = astc_decode::Footprint::new(4, 4);
            astc_decode::astc_decode_block(block, footprint, |_, _, texel| _ = black_box(texel));
        }
    } else if path.ends_with("zlib.ktx2") {
        file.seek(SeekFrom::Start(KTX2_START as u64))?;
        drain(flate2::bufread::ZlibDecoder::new(file))?;
    } else if path.ends_with(".tif") {
        let mut decoder = tiff::decoder::Decoder::new(file)?;
        (0..decoder.strip_count()?).try_for_each(|strip| decoder.read_chunk(strip).map(drop))?;
    } else if path.ends_with("zstd.ktx2") {
        file.seek(SeekFrom::Start(KTX2_START as u64))?;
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

fn decode_jpeg_xl(mut file: BufReader<File>) -> Result {
    let mut decoder = JxlDecoder::new(Default::default());
    decoder.process(&mut file, None, None)?;
    let (width, height) = decoder.basic_info().ok_or("it has no header")?.size;
    decoder.set_pixel_format(JxlPixelFormat::rgb8(0))?;
    let mut bytes = vec![0; 3 * width * height];
    let mut buffers = [JxlOutputBuffer::new(&mut bytes, height, 3 * width)];
    while decoder.process(&mut file, Some(&mut buffers), None)? == Event::FrameHeader {}
    Ok(())
}

fn drain(mut reader: impl Read) -> Result {
    let mut buffer = vec![0; 1 << 18];
    while reader.read(&mut buffer)? > 0 {}
    Ok(())
}
