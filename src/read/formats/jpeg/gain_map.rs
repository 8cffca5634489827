//! UltraHDR: a second JPEG after the picture, which says how much brighter each texel truly is.
//!
//! A screen applies as much of the gain as it can show. Light needs all of it.

use std::sync::Arc;

use glam::{Mat3, Vec3};
use memchr::memmem;

use super::gain_law::{GainLaw, XMP_NAMESPACE};
use super::{Headers, Jpeg};
use crate::environment::meaning::{Decoding, Meaning, Transfer};
use crate::environment::stripes::{Footprint, Pending, Stripe, Striped, Stripes};
use crate::environment::texels::Image;
use crate::error::fault::Fault;
use crate::read::formats::check_decoded_size;
use crate::read::formats::whole::large_zeros;
use crate::read::input::Input;
use crate::sphere::spacing::centre;

const APPLE_NAMESPACE: &[u8] = b"http://ns.apple.com/HDRGainMap/";
const EXPORT: &str = "export it again as OpenEXR or UltraHDR";
/// Previews and depth maps may come first.
const MOST_IMAGES: usize = 16;
/// The steps between two of the map's numbers at which the gain is tabled, for interpolation.
const STEPS: usize = 32;

pub(super) struct UltraHdr<'a> {
    base: Jpeg<'a>,
    /// Gives the base's light.
    decoding: Decoding,
    /// From there to the primaries in which the gain applies, if they are others.
    to_map_primaries: Option<Mat3>,
    map: Jpeg<'a>,
    law: GainLaw,
}

/// The decoded map, and each channel's gain by its number.
struct Gains {
    bytes: Vec<u8>,
    tables: [Vec<f32>; 3],
    columns: Vec<Between>,
}

/// Where one of the picture's columns or rows lies among the map's.
#[derive(Clone, Copy)]
struct Between {
    before: usize,
    after: usize,
    share: f32,
}

/// The gain map of the picture with these headers, if it has one.
pub(super) fn find<'a>(
    input: &Input<'a>,
    headers: &Headers,
) -> Result<Option<(Jpeg<'a>, GainLaw)>, Fault> {
    let info = headers.info().unwrap_or_default();
    let names = |xmp: Option<&Vec<u8>>, name: &[u8]| {
        xmp.is_some_and(|xmp| memmem::find(xmp, name).is_some())
    };
    let is_announced =
        !info.gain_map_info.is_empty() || names(headers.xmp(), XMP_NAMESPACE.as_bytes());
    if !is_announced && info.multi_picture_information.is_none() {
        return Ok(None);
    }
    // Editors leave stale offsets in the index, but coded data never holds a JPEG's first marker.
    let (length, mut is_apples) = (input.length()?, false);
    for start in input.find_all(b"\xff\xd8\xff", MOST_IMAGES)?.into_iter().skip(1) {
        let part = input.part(start, length - start)?;
        let Ok(headers) = super::headers(&part) else { continue };
        if let Some(law) = law_in(&headers)? {
            return Ok(Some((Jpeg::new(&part, &headers)?, law)));
        }
        is_apples |= names(headers.xmp(), APPLE_NAMESPACE);
    }
    match (is_announced, is_apples) {
        (_, true) => Err(Fault::unsupported("Apple's own kind of gain map", EXPORT)),
        (true, _) => Err(Fault::damaged("it announces a gain map, and has none")),
        _ => Ok(None),
    }
}

fn law_in(headers: &Headers) -> Result<Option<GainLaw>, Fault> {
    let segments = headers.info().unwrap_or_default().gain_map_info;
    match segments.first().and_then(|segment| GainLaw::from_iso(&segment.data)) {
        Some(law) => Ok(Some(law)),
        None => headers.xmp().map_or(Ok(None), |xmp| GainLaw::from_xmp(xmp)),
    }
}

impl<'a> UltraHdr<'a> {
    pub fn new(base: Jpeg<'a>, mut map: Jpeg<'a>, law: GainLaw) -> Result<Self, Fault> {
        if law.is_base_hdr {
            return Err(Fault::unsupported("a gain map that leads from HDR", EXPORT));
        }
        if let Some(Transfer::Unusable(what)) = &base.meaning.curve {
            return Err(Fault::unsupported(format!("a gain map on {what},"), EXPORT));
        }
        if !law.is_valid() || map.size.contains(&0) {
            return Err(Fault::damaged("its gain map's numbers are out of range"));
        }
        check_decoded_size(3 * map.size[0] as u64 * map.size[1] as u64)?;
        let mut to_map_primaries = None;
        if law.has_base_primaries || map.meaning.curve.is_none() {
            map.meaning.primaries = base.meaning.primaries.clone();
        } else {
            let [from, to] = [&base, &map].map(|image| image.meaning.primaries.matrix());
            to_map_primaries =
                Some((to?.unwrap_or_default().inverse() * from?.unwrap_or_default()).as_mat3());
        }
        let decoding = Decoding::new(&base.meaning, None, None);
        Ok(Self { base, decoding, to_map_primaries, map, law })
    }

    fn gains(&self) -> Result<Gains, Fault> {
        let mut bytes = large_zeros(3 * self.map.size[0] * self.map.size[1]);
        self.map.read_rows(&mut self.map.decoder()?, &mut bytes, true)?;
        let table = |channel| {
            let numbers = (0..=255 * STEPS).map(|step| step as f32 / (255 * STEPS) as f32);
            numbers.map(|number| self.law.gain(channel, number)).collect()
        };
        let columns = (0..self.base.size[0]).map(|x| self.between(0, x)).collect();
        Ok(Gains { bytes, tables: [0, 1, 2].map(table), columns })
    }

    fn between(&self, axis: usize, i: usize) -> Between {
        let texels = self.map.size[axis];
        let at = (centre(i, self.base.size[axis]) + 1.0) / 2.0 * texels as f64 - 0.5;
        let at = at.clamp(0.0, (texels - 1) as f64);
        Between { before: at as usize, after: at.ceil() as usize, share: at.fract() as f32 }
    }

    fn brighten(
        &self,
        gains: &Gains,
        Stripe { x, y, image }: Stripe,
    ) -> Result<Stripe<'static>, Fault> {
        let width = image.width;
        let mut planes = self.decoding.apply(image)?.to_planes();
        let map_row = |y: usize| &gains.bytes[3 * self.map.size[0] * y..][..3 * self.map.size[0]];
        for (y, row) in (y..).zip(planes.chunks_mut(3 * width)) {
            if let Some(matrix) = self.to_map_primaries {
                for x in 0..width {
                    let colour = matrix * Vec3::new(row[x], row[width + x], row[2 * width + x]);
                    [row[x], row[width + x], row[2 * width + x]] = colour.into();
                }
            }
            let down = self.between(1, y);
            let steps: Vec<_> = map_row(down.before)
                .iter()
                .zip(map_row(down.after))
                .map(|(&above, &below)| down.mix(above.into(), below.into()) * STEPS as f32 + 0.5)
                .collect();
            for (channel, plane) in row.chunks_mut(width).enumerate() {
                let (base_offset, offset) =
                    (self.law.base_offset[channel], self.law.offset[channel]);
                for (value, across) in plane.iter_mut().zip(&gains.columns) {
                    let step = across
                        .mix(steps[3 * across.before + channel], steps[3 * across.after + channel]);
                    *value = (*value + base_offset) * gains.tables[channel][step as usize] - offset;
                }
            }
        }
        Ok(Stripe { x, y, image: Image::of_planes(planes, width) })
    }
}

impl Between {
    fn mix(self, before: f32, after: f32) -> f32 {
        before + self.share * (after - before)
    }
}

impl Striped for UltraHdr<'_> {
    fn size(&self) -> [usize; 2] {
        self.base.size
    }

    fn meaning(&self) -> Meaning {
        Meaning { primaries: self.map.meaning.primaries.clone(), ..Meaning::default() }
    }

    fn footprint(&self, rows: usize) -> Footprint {
        let map_bytes = 3 * self.map.size[0] as u64 * self.map.size[1] as u64;
        let pass = self.base.held_bytes + self.map.held_bytes + map_bytes;
        Footprint { pass, ..Footprint::of_rows(self.base.size, rows, 27) }
    }

    fn stripes(&self, rows: usize) -> Result<Stripes<'_>, Fault> {
        let gains = Arc::new(self.gains()?);
        Ok(Box::new(self.base.stripes(rows)?.map(move |pending| {
            let (finish, gains) = (pending?, gains.clone());
            Ok(Box::new(move || self.brighten(&gains, finish()?)) as Pending)
        })))
    }
}
