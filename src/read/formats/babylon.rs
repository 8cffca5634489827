//! Babylon.js's `.env`: a signature, JSON that ends in a zero byte, and a PNG or WebP for each face
//! of each level. The faces are RGBD, with their bottom row first.

use std::io::{BufRead, BufReader, Read};
use std::sync::Arc;

use serde_json::Value;

use super::{Elements, bitmaps, png};
use crate::environment::meaning::Meaning;
use crate::environment::packing::Packing;
use crate::environment::stripes::{Footprint, Pending, Stripe, Striped, Stripes};
use crate::error::fault::Fault;
use crate::read::input::Input;
use crate::sphere::layout::Layout;

pub(super) const SIGNATURE: &[u8] = b"\x86\x16\x87\x96\xf6\xd6\x96\x36";
const MAX_JSON_BYTES: u64 = 1 << 20;

/// The faces of the sharpest level.
struct Faces<'a>(Elements<'a>);

pub(super) fn open<'a>(input: &Input<'a>) -> Result<Elements<'a>, Fault> {
    let mut json = Vec::new();
    BufReader::new(input.open_at(SIGNATURE.len() as u64)?.take(MAX_JSON_BYTES))
        .read_until(0, &mut json)?;
    let images_start = (SIGNATURE.len() + json.len()) as u64;
    let manifest: Value = serde_json::from_slice(json.strip_suffix(b"\0").ok_or(Fault::Truncated)?)
        .map_err(Fault::damaged)?;
    let mut faces = Vec::new();
    for face in 0..6 {
        let entry = &manifest["specular"]["mipmaps"][face];
        let (Some(position), Some(length)) = (entry["position"].as_u64(), entry["length"].as_u64())
        else {
            return Err(Fault::damaged("it does not list six faces"));
        };
        let image = input.part(images_start.saturating_add(position), length)?;
        let is_webp = bitmaps::is_webp(&image.start(12)?);
        faces.extend(if is_webp { bitmaps::open_webp(&image)? } else { png::open(&image)? });
    }
    if faces.iter().any(|face| face.size() != [faces[0].size()[0]; 2]) {
        return Err(Fault::damaged("its faces are not equal squares"));
    }
    Ok(vec![Arc::new(Faces(faces))])
}

impl Striped for Faces<'_> {
    fn size(&self) -> [usize; 2] {
        let [side, _] = self.0[0].size();
        [side, 6 * side]
    }

    fn layout(&self) -> Option<Layout> {
        Some(Layout::Faces)
    }

    fn meaning(&self) -> Meaning {
        Meaning { packing: Some(Packing::Rgbd), ..Meaning::default() }
    }

    /// One face may start while the last is finished, and each stripe is copied as it is turned.
    fn footprint(&self, rows: usize) -> Footprint {
        let Footprint { pass, stripe } = self.0[0].footprint(rows);
        Footprint { pass: 2 * pass, stripe: 2 * stripe }
    }

    fn stripes(&self, rows: usize) -> Result<Stripes<'_>, Fault> {
        let side = self.size()[0];
        Ok(Box::new(self.0.iter().enumerate().flat_map(move |(face, image)| {
            image.stripes_or_fault(rows).map(move |pending| {
                let finish = pending?;
                Ok(Box::new(move || {
                    let Stripe { x, y, image } = finish()?;
                    Ok(Stripe {
                        x,
                        y: (face + 1) * side - y - image.height,
                        image: image.upside_down(),
                    })
                }) as Pending)
            })
        })))
    }
}
