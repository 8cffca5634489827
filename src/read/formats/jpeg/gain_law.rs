//! What a gain map's numbers stand for, from its XMP or its ISO 21496-1 segment.

use glam::Vec3;

use crate::error::fault::Fault;

pub(super) const XMP_NAMESPACE: &str = "http://ns.adobe.com/hdr-gain-map/1.0/";

/// For each channel, with g from 0 to 1:
///
/// ```text
/// light = (base + base_offset) 2^(least + (most - least) g^(1/gamma)) - offset
/// ```
#[derive(Clone, Copy)]
pub(super) struct GainLaw {
    pub least: Vec3,
    pub most: Vec3,
    pub gamma: Vec3,
    pub base_offset: Vec3,
    pub offset: Vec3,
    /// The map then leads away from HDR.
    pub is_base_hdr: bool,
    /// If not, it applies in the primaries of the map's own profile.
    pub has_base_primaries: bool,
}

impl GainLaw {
    pub fn gain(&self, channel: usize, number: f32) -> f32 {
        let share = number.powf(self.gamma[channel].recip());
        self.least.lerp(self.most, share)[channel].exp2()
    }

    /// The defaults are those of Android's "Ultra HDR Image Format", version 1.1.
    pub fn from_xmp(xmp: &[u8]) -> Result<Option<Self>, Fault> {
        let text = String::from_utf8_lossy(xmp);
        if !text.contains(XMP_NAMESPACE) {
            return Ok(None);
        }
        let document =
            roxmltree::Document::parse(text.trim_matches('\0')).map_err(Fault::damaged)?;
        // A property is an attribute, or an element that holds one value or a list of three.
        let values = |name: &str| -> Vec<&str> {
            let mut values = Vec::new();
            for node in document.descendants() {
                values.extend(node.attribute((XMP_NAMESPACE, name)));
                if node.has_tag_name((XMP_NAMESPACE, name)) {
                    values.extend(
                        node.descendants()
                            .filter(|node| node.is_text())
                            .flat_map(|node| node.text()),
                    );
                }
            }
            values
                .into_iter()
                .flat_map(|text| text.split(','))
                .map(str::trim)
                .filter(|text| !text.is_empty())
                .collect()
        };
        let numbers = |name: &str, default: Option<f32>| {
            let numbers: Option<Vec<f32>> =
                values(name).iter().map(|text| text.parse().ok()).collect();
            match (numbers.as_deref(), default) {
                (Some(&[]), Some(all)) | (Some(&[all]), _) => Ok(Vec3::splat(all)),
                (Some(&[red, green, blue]), _) => Ok(Vec3::new(red, green, blue)),
                _ => Err(Fault::damaged(format!("its gain map has no valid {name}"))),
            }
        };
        Ok(Some(Self {
            least: numbers("GainMapMin", Some(0.0))?,
            most: numbers("GainMapMax", None)?,
            gamma: numbers("Gamma", Some(1.0))?,
            base_offset: numbers("OffsetSDR", Some(1.0 / 64.0))?,
            offset: numbers("OffsetHDR", Some(1.0 / 64.0))?,
            is_base_hdr: values("BaseRenditionIsHDR")
                .iter()
                .any(|text| text.eq_ignore_ascii_case("true")),
            has_base_primaries: true,
        }))
    }

    /// Two versions of 16 bits, a byte of flags, and big-endian fractions: both headrooms, and then
    /// five for each of one or three channels.
    pub fn from_iso(segment: &[u8]) -> Option<Self> {
        let (&[0, 0, _, _, flags], rest) = segment.split_first_chunk()? else { return None };
        let [has_three, has_base_primaries, shares_denominator, is_backward] =
            [128, 64, 8, 4].map(|bit| flags & bit != 0);
        let mut words = rest.as_chunks().0.iter().map(|&word| u32::from_be_bytes(word));
        let shared = if shares_denominator { Some(words.next()?) } else { None };
        let mut fraction = |is_signed: bool| {
            let word = words.next()?;
            let numerator = if is_signed { word.cast_signed() as f32 } else { word as f32 };
            Some(numerator / shared.or_else(|| words.next())? as f32)
        };
        let (base_headroom, other_headroom) = (fraction(false)?, fraction(false)?);
        let mut channel = || {
            Some([
                fraction(true)?,
                fraction(true)?,
                fraction(false)?,
                fraction(true)?,
                fraction(true)?,
            ])
        };
        let red = channel()?;
        let [green, blue] = if has_three { [channel()?, channel()?] } else { [red; 2] };
        let [least, most, gamma, base_offset, offset] =
            std::array::from_fn(|i| Vec3::new(red[i], green[i], blue[i]));
        let is_base_hdr = is_backward || base_headroom > other_headroom;
        Some(Self { least, most, gamma, base_offset, offset, is_base_hdr, has_base_primaries })
    }

    pub fn is_valid(&self) -> bool {
        let stops = self.least.abs().max(self.most.abs());
        let are_finite =
            (self.least + self.most + self.gamma + self.base_offset + self.offset).is_finite();
        are_finite && stops.max_element() <= 100.0 && self.gamma.min_element() > 0.0
    }
}
