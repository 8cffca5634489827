//! The saved format, `shproj/1`.

use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{Chart, Kind, Sh};

const FORMAT: &str = "shproj/1";
const CONVENTION: &str = "real SH, Condon-Shortley phase, index l(l+1)+m, polar axis +z";

/// The image that coefficients were projected from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Origin {
    /// Cube or panorama.
    pub kind: Kind,
    /// The width of the panorama or of one face.
    pub width: usize,
    /// The height of the panorama or of one face.
    pub height: usize,
}

impl From<Chart> for Origin {
    fn from(chart: Chart) -> Self {
        Self { kind: chart.kind(), width: chart.width(), height: chart.height() }
    }
}

/// Coefficients with the record of what they mean, as a saved file holds them.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Saved {
    /// The coefficients.
    pub sh: Sh,
    /// The image that they came from.
    pub source: Origin,
}

impl Saved {
    /// Coefficients just as they were projected from `source`.
    pub fn new(sh: Sh, source: impl Into<Origin>) -> Self {
        Self { sh, source: source.into() }
    }

    /// The file's text: one coefficient a line, each exact on reading back.
    pub fn to_json(&self) -> String {
        let rows: Vec<_> =
            self.sh.coefficients().iter().map(|rgb| rgb.map(|v| json!(v).to_string()).join(", ")).collect();
        let Origin { kind, width, height } = self.source;
        let fields = [
            ("format", json!(FORMAT).to_string()),
            ("degree", self.sh.degree().to_string()),
            ("quantity", json!(self.sh.quantity()).to_string()),
            ("convention", json!(CONVENTION).to_string()),
            ("source", format!(r#"{{ "kind": {}, "width": {width}, "height": {height} }}"#, json!(kind))),
            ("coefficients", format!("[\n    [{}]\n  ]", rows.join("],\n    ["))),
        ];
        format!("{{\n{}\n}}\n", fields.map(|(name, value)| format!("  \"{name}\": {value}")).join(",\n"))
    }
}
