//! JSON laid out for people to read and to diff.

use serde::Serialize;
use serde_json::{Value, json};

/// JSON on one line, with spaces.
pub(crate) fn line(value: &impl Serialize) -> String {
    match json!(value) {
        Value::Array(items) => format!("[{}]", Vec::from_iter(items.iter().map(line)).join(", ")),
        Value::Object(fields) => {
            format!(
                "{{ {} }}",
                Vec::from_iter(fields.iter().map(|(name, value)| format!("{}: {}", json!(name), line(value))))
                    .join(", ")
            )
        }
        scalar => scalar.to_string(),
    }
}

/// A JSON array with an item on each line, which itself stands at `indent`.
pub(crate) fn rows(items: &[impl Serialize], indent: &str) -> String {
    format!(
        "[\n{}\n{indent}]",
        Vec::from_iter(items.iter().map(|item| format!("{indent}  {}", line(item)))).join(",\n")
    )
}

/// A whole file: a JSON object with a field on each line.
pub(crate) fn object(fields: &[(&str, String)]) -> String {
    format!(
        "{{\n{}\n}}\n",
        Vec::from_iter(fields.iter().map(|(name, value)| format!("  \"{name}\": {value}"))).join(",\n")
    )
}
