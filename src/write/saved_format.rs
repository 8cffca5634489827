//! The saved format, `shproj/1`.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use serde::Deserialize;
use serde_json::Value;

use super::json::{line, object, rows};
use crate::error::Result;
use crate::error::fault::Fault;
use crate::error::invalid::Invalid;
use crate::lighting::saved::{Change, Origin, Saved};
use crate::lighting::sun::Sun;
use crate::sh::Sh;
use crate::sh::quantity::Quantity;

const FORMAT: &str = "shproj/1";
const CONVENTION: &str = "real SH, Condon-Shortley phase, index l(l+1)+m, polar axis +z";
/// Many times the size of degree 128, however it is indented.
pub(super) const MAX_BYTES: u64 = 16 << 20;

#[derive(Deserialize)]
struct Fields {
    degree: usize,
    quantity: Quantity,
    source: Option<Origin>,
    sun: Option<Sun>,
    #[serde(default)]
    shaping: Vec<Change>,
    coefficients: Vec<[f64; 3]>,
}

impl Saved {
    /// Reads a saved file, in UTF-8 or, with a byte-order mark, UTF-16.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Self::parse(&text_of(path)?).map_err(|fault| fault.in_file(path))
    }

    /// Reads the text of a saved file.
    ///
    /// ```
    /// use shproj::{Chart, Saved, Sh};
    ///
    /// let saved = Saved::new(Sh::ambient([0.1, 0.2, 0.3], 2)?, Chart::cube(64)?);
    /// assert_eq!(Saved::from_json(&saved.to_json())?, saved);
    /// # Ok::<(), shproj::Error>(())
    /// ```
    pub fn from_json(text: &str) -> Result<Self> {
        Ok(Self::parse(text).map_err(Invalid::Saved)?)
    }

    fn parse(text: &str) -> Result<Self, Fault> {
        if !text.trim_start().starts_with('{') {
            return Err(Fault::NotSaved);
        }
        let value: Value = serde_json::from_str(text).map_err(fault)?;
        match value["format"].as_str() {
            Some(FORMAT) => {}
            Some(other) => return Err(Fault::LaterFormat(other.into())),
            None => return Err(Fault::NotSaved),
        }
        let Fields { degree, quantity, source, sun, shaping, coefficients } =
            serde_json::from_str(text).map_err(fault)?;
        let sh =
            Sh::new(&coefficients, quantity).map_err(|error| Fault::Damaged(error.to_string()))?;
        if sh.degree() != degree {
            return Err(Fault::Damaged(format!(
                "it says degree {degree} and holds degree {}",
                sh.degree()
            )));
        }
        let is_sunless = value.get("sun").is_some_and(Value::is_null);
        Ok(Self { sh, source, sun, is_sunless, changes: shaping })
    }

    /// The JSON of its sun, which may be `null`, if one was looked for.
    pub(super) fn sun_json(&self) -> Option<String> {
        self.is_split().then(|| line(&self.sun))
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
        fields.extend(self.sun_json().map(|sun| ("sun", sun)));
        if !self.changes.is_empty() {
            fields.push(("shaping", line(&self.changes)));
        }
        fields.push(("coefficients", rows(self.sh.coefficients(), "  ")));
        object(&fields)
    }
}

pub(super) fn bytes_of(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(MAX_BYTES).read_to_end(&mut bytes));
    read.map_err(|error| Fault::from(error).in_file(path))?;
    Ok(bytes)
}

pub(super) fn text_of(path: &Path) -> Result<String> {
    Ok(encoding_rs::UTF_8.decode(&bytes_of(path)?).0.into())
}

pub(super) fn fault(error: serde_json::Error) -> Fault {
    if error.is_eof() { Fault::Truncated } else { Fault::Damaged(error.to_string()) }
}
