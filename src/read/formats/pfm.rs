//! PFM: a short text header, then rows of f32 from the bottom up.
//!
//! The header is read here because `zune-ppm` cannot stream, and scrambles images of odd height.

use super::Elements;
use super::storage::Storage;
use super::surfaces::Surfaces;
use crate::environment::texels::Encoding;
use crate::error::fault::Fault;
use crate::read::input::Input;

pub(super) fn open<'a>(input: &Input<'a>) -> Result<Elements<'a>, Fault> {
    let header = input.start(1024)?;
    // The kind, the width, the height and a scale whose sign is the byte order.
    let (mut words, mut start) = (Vec::new(), 0);
    for line in
        header.split_inclusive(|&byte| byte == b'\n').take_while(|line| line.ends_with(b"\n"))
    {
        start += line.len() as u64;
        let line = String::from_utf8_lossy(line);
        words.extend(line.split('#').take(1).flat_map(str::split_whitespace).map(String::from));
        if words.len() >= 4 {
            break;
        }
    }
    let [kind, width, height, scale] = &words[..] else {
        return Err(if words.len() < 4 {
            Fault::Truncated
        } else {
            Fault::damaged("its header has too many words")
        });
    };
    let size = [width.parse().map_err(Fault::damaged)?, height.parse().map_err(Fault::damaged)?];
    let scale = scale.parse().ok().filter(|scale: &f32| scale.is_normal());
    let scale = scale.ok_or(Fault::damaged("its scale is zero or no number"))?;
    // pbrt and OpenImageIO multiply by its size.
    let (big_endian, scale) = (scale > 0.0, Some(scale.abs()).filter(|&size| size != 1.0));
    let stored = Storage::Plain(Encoding::Float, if kind == "PF" { 3 } else { 1 });
    Surfaces { bottom_up: true, big_endian, scale, ..Surfaces::new(input, size, stored, start) }
        .into_elements()
}
