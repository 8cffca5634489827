//! Telling `shproj`'s own files from all others, by their form alone.
//!
//! A text is ours if it differs from one of our exports only in its numbers and its spaces. So a
//! file that someone has added to, even by a comment, is theirs.

use std::collections::HashSet;
use std::sync::LazyLock;

use serde::Deserialize;
use serde_json::Value;
use strum::VariantArray;

use super::export::Target;
use super::npy::{is_own_array, stack_length};
use crate::lighting::saved::Saved;
use crate::lighting::sun::Sun;
use crate::sh::Sh;
use crate::sh::quantity::Quantity;
use crate::sphere::basis::count;

/// A kind of file that `shproj` writes.
///
/// ```
/// use shproj::{Form, Saved, Sh, Target};
///
/// let shader = Target::Wgsl.export(&Saved::from(Sh::ambient([1.0; 3], 2)?))?.data;
/// assert_eq!(Form::of(&shader), Some(Form::Export));
/// assert_eq!(Form::of(&[&shader[..], b"fn mine() {}"].concat()), None);
/// # Ok::<(), shproj::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Form {
    /// Coefficients, for any [`Target`].
    Export,
    /// An [`Export::sun`](crate::Export::sun) that holds a light.
    Sun,
    /// One that holds none: [`Export::NO_SUN`](crate::Export::NO_SUN).
    NoSun,
    /// An [`NpyStack`](crate::NpyStack) of so many arrays.
    Stack(usize),
}

impl Form {
    /// No file but a stack is longer than this, and a stack is known by its start.
    pub const MAX_BYTES: u64 = super::saved_format::MAX_BYTES;

    /// The form of a file with these bytes, if it is one of ours.
    pub fn of(bytes: &[u8]) -> Option<Self> {
        if let Some(length) = stack_length(bytes) {
            return Some(Self::Stack(length));
        }
        if is_own_array(bytes) {
            return Some(Self::Export);
        }
        let text = str::from_utf8(bytes).ok()?;
        if is_saved(text) {
            return Some(Self::Export);
        }
        if let Some(form) = form_of_sun(text) {
            return Some(form);
        }
        let outline = outline(text);
        let is_export = PATTERNS.engines.contains(&outline) || PATTERNS.is_shader(&outline);
        is_export.then_some(Self::Export)
    }
}

fn form_of_sun(text: &str) -> Option<Form> {
    let value = serde_json::from_str::<Value>(text).ok()?;
    let Some(sun) = Option::<Sun>::deserialize(&value).ok()? else { return Some(Form::NoSun) };
    let fields = |value: &Value| value.as_object().map(serde_json::Map::len);
    (fields(&value) == fields(&serde_json::json!(sun))).then_some(Form::Sun)
}

/// Whether it opens, and has nothing that would be lost by saving it again.
fn is_saved(text: &str) -> bool {
    let value = |text: &str| serde_json::from_str::<Value>(text).ok();
    Saved::from_json(text).is_ok_and(|saved| value(&saved.to_json()) == value(text))
}

/// A text's lines that are not blank, without spaces or semicolons, and with `#` for each number.
type Outline = Vec<String>;

fn outline(text: &str) -> Outline {
    text.lines().map(outline_of_line).filter(|line| !line.is_empty()).collect()
}

fn outline_of_line(line: &str) -> String {
    let kept: Vec<_> = line.chars().filter(|&c| !c.is_whitespace() && c != ';').collect();
    let is_numeric = |c: &char| c.is_ascii_digit() || "+-.e".contains(*c);
    let mut outline = String::new();
    for run in kept.chunk_by(|a, b| is_numeric(a) == is_numeric(b)) {
        if run.iter().any(char::is_ascii_digit) {
            outline.push('#');
        } else {
            outline.extend(run);
        }
    }
    outline
}

/// The outlines of our exports, with a sun, with none and with no split.
#[derive(Default)]
struct Patterns {
    engines: Vec<Outline>,
    /// A shader has as many of these lines as its degree and its light need.
    shader_lines: HashSet<String>,
}

static PATTERNS: LazyLock<Patterns> = LazyLock::new(|| {
    let sun = Sun { direction: [0.0, 1.0, 0.0], irradiance: [1.0; 3], angular_radius: 0.01 };
    let mut patterns = Patterns::default();
    for &target in
        Target::VARIANTS.iter().filter(|target| !matches!(target, Target::Json | Target::Npy))
    {
        // Any such coefficients leave no term out.
        let rows: Vec<_> =
            (1..=count(target.max_degree())).map(|i| [(i as f64).sqrt(); 3]).collect();
        let saved = Saved::from(Sh::new(&rows, Quantity::Radiance).expect("a whole degree"));
        for saved in [saved.clone().with_sun(Some(sun)), saved.clone().with_sun(None), saved] {
            patterns.learn(target, &saved);
        }
    }
    patterns
});

impl Patterns {
    fn learn(&mut self, target: Target, saved: &Saved) {
        let export = target.export(saved).expect("the target holds that degree");
        let lines = outline(&String::from_utf8_lossy(&export.data));
        if target.is_engine() {
            self.engines.push(lines);
        } else {
            self.shader_lines.extend(lines);
        }
    }

    fn is_shader(&self, outline: &Outline) -> bool {
        let starts_with_comment = outline.first().is_some_and(|line| line.starts_with("//"));
        let ends_function = outline.last().is_some_and(|line| line == "}");
        starts_with_comment
            && ends_function
            && outline.iter().all(|line| self.shader_lines.contains(line))
    }
}
