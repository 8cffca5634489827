//! The saved format, `shproj/1`.

use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::json::{line, object, rows};
use super::shaping::Step;
use crate::{Chart, Error, Fault, Kind, Quantity, Result, Sh, Sun};

const FORMAT: &str = "shproj/1";
const CONVENTION: &str = "real SH, Condon-Shortley phase, index l(l+1)+m, polar axis +z";
/// Many times the size of degree 128, however it is indented.
const MAX_BYTES: u64 = 16 << 20;

/// The image that coefficients were projected from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Origin {
    /// Cube or panorama.
    pub kind: Kind,
    /// The width of the panorama or of one face, if it is known.
    pub width: Option<usize>,
    /// The height of the panorama or of one face, if it is known.
    pub height: Option<usize>,
}

impl From<Chart> for Origin {
    fn from(chart: Chart) -> Self {
        Self { kind: chart.kind(), width: Some(chart.width()), height: Some(chart.height()) }
    }
}

impl From<Kind> for Origin {
    fn from(kind: Kind) -> Self {
        Self { kind, width: None, height: None }
    }
}

/// Coefficients with the record of what they mean, as a saved file holds them.
///
/// ```
/// use shproj::{Chart, Saved, Sh};
///
/// let saved = Saved::new(Sh::ambient([0.1, 0.2, 0.3], 2)?, Chart::cube(64)?);
/// assert_eq!(Saved::from_json(&saved.to_json())?, saved);
/// # Ok::<(), shproj::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Saved {
    /// The coefficients.
    pub sh: Sh,
    /// The image that they came from.
    pub source: Origin,
    /// `None` if no sun was looked for, and `Some(None)` if there was none to split off.
    pub sun: Option<Option<Sun>>,
    pub(super) shaping: Vec<Step>,
}

#[derive(Deserialize)]
struct Stored {
    degree: usize,
    quantity: Quantity,
    source: Origin,
    sun: Option<Sun>,
    #[serde(default)]
    shaping: Vec<Step>,
    coefficients: Vec<[f64; 3]>,
}

impl Saved {
    /// Coefficients just as they were projected from `source`: a [`Chart`], or only a [`Kind`].
    pub fn new(sh: Sh, source: impl Into<Origin>) -> Self {
        Self { sh, source: source.into(), sun: None, shaping: Vec::new() }
    }

    /// Records what [`Projector::split_sun`](crate::Projector::split_sun) found.
    #[must_use]
    pub fn with_sun(self, sun: Option<Sun>) -> Self {
        Self { sun: Some(sun), ..self }
    }

    /// Reads a saved file, in UTF-8 or, with a byte-order mark, UTF-16.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let read = || {
            let mut bytes = Vec::new();
            std::io::Read::read_to_end(&mut std::io::Read::take(std::fs::File::open(&path)?, MAX_BYTES), &mut bytes)?;
            Self::parse(&encoding_rs::UTF_8.decode(&bytes).0)
        };
        read().map_err(|fault| fault.in_file(path.as_ref()))
    }

    /// Reads the text of a saved file.
    pub fn from_json(text: &str) -> Result<Self> {
        Self::parse(text).map_err(|fault| Error::Argument(fault.to_string()))
    }

    fn parse(text: &str) -> Result<Self, Fault> {
        let not_saved = || {
            Fault::unsupported(
                "a file other than shproj's saved JSON",
                "make it with `shproj project IMAGE -o FILE.json`",
            )
        };
        let fault = |error: serde_json::Error| {
            if error.is_eof() { Fault::Truncated } else { Fault::Damaged(error.to_string()) }
        };
        if !text.trim_start().starts_with('{') {
            return Err(not_saved());
        }
        let value: Value = serde_json::from_str(text).map_err(fault)?;
        match value["format"].as_str().ok_or_else(not_saved)? {
            FORMAT => {}
            other => {
                return Err(Fault::unsupported(
                    format!("the format {other:?}"),
                    "this version reads \"shproj/1\", so upgrade shproj",
                ));
            }
        }
        let Stored { degree, quantity, source, sun, shaping, coefficients } =
            serde_json::from_str(text).map_err(fault)?;
        let sh = Sh::new(&coefficients, quantity).map_err(|error| Fault::Damaged(error.to_string()))?;
        if sh.degree() != degree {
            return Err(Fault::Damaged(format!("it says degree {degree} and holds degree {}", sh.degree())));
        }
        Ok(Self { sh, source, sun: value.get("sun").map(|_| sun), shaping })
    }

    /// The file's text: one coefficient a line, each exact on reading back.
    pub fn to_json(&self) -> String {
        let mut fields = vec![
            ("format", line(&FORMAT)),
            ("degree", line(&self.sh.degree())),
            ("quantity", line(&self.sh.quantity())),
            ("convention", line(&CONVENTION)),
            ("source", line(&self.source)),
        ];
        fields.extend(self.sun.map(|sun| ("sun", line(&sun))));
        fields.extend((!self.shaping.is_empty()).then(|| ("shaping", line(&self.shaping))));
        fields.push(("coefficients", rows(self.sh.coefficients(), "  ")));
        object(&fields)
    }
}
