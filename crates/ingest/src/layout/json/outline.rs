//! Reduces one line of JSON to its shape, keeping its fields in the order in which they are written.

use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;
use std::fmt;

/// How many levels of nesting an outline has. `COLUMNS` cannot name a field that lies deeper.
const DEEPEST: usize = 8;
/// How many fields of one object are kept. `COLUMNS` cannot name a later field.
const MOST_FIELDS: usize = 1000;

/// The shape of a JSON value: its type, and as much of its content as is needed to work out a layout.
pub enum Outline {
    /// A null, or an array or an object with nothing in it.
    Empty,
    /// A number. `is_fraction` is true if it is written with a decimal point or an exponent.
    Number {
        is_fraction: bool,
    },
    Text(String),
    /// An array, with the outlines of its first few elements. There is at least one.
    Array(Vec<Outline>),
    /// An object, with its fields in written order. There is at least one.
    Object(Vec<(String, Outline)>),
    /// A boolean, or an array or an object that is nested too deeply.
    Other,
}

impl Outline {
    /// Returns the outline of a line, or `None` if the line is not JSON.
    pub fn of_line(line: &[u8]) -> Option<Self> {
        Self::of(serde_json::from_slice(line).ok()?, DEEPEST)
    }

    /// Returns the outline of a value, going at most `depth` levels into its arrays and objects.
    fn of(value: &RawValue, depth: usize) -> Option<Self> {
        let json = value.get();
        let inner = |value| Self::of(value, depth - 1);
        let outline = match json.as_bytes().first()? {
            b'n' => Self::Empty,
            b'"' => Self::Text(serde_json::from_str(json).ok()?),
            b'-' | b'0'..=b'9' => Self::Number { is_fraction: json.contains(['.', 'e', 'E']) },
            b'[' if depth > 0 => {
                let elements: Vec<&RawValue> = serde_json::from_str(json).ok()?;
                Self::Array(elements.into_iter().take(3).map(inner).collect::<Option<_>>()?)
            }
            b'{' if depth > 0 => {
                let fields = fields_in_written_order(json)?;
                Self::Object(
                    fields
                        .into_iter()
                        .map(|(name, value)| Some((name, inner(value)?)))
                        .collect::<Option<_>>()?,
                )
            }
            _ => Self::Other,
        };
        Some(match outline {
            Self::Array(elements) if elements.is_empty() => Self::Empty,
            Self::Object(fields) if fields.is_empty() => Self::Empty,
            outline => outline,
        })
    }

    pub fn is_scalar(&self) -> bool {
        matches!(self, Self::Number { .. } | Self::Text(_))
    }

    /// Returns true for a number, and for a string that holds one, such as `"0.9"`.
    pub fn is_numeric(&self) -> bool {
        match self {
            Self::Number { .. } => true,
            Self::Text(text) => text.parse::<f64>().is_ok(),
            _ => false,
        }
    }

    /// Returns the fields of an object. Any other value has none.
    pub fn fields(&self) -> &[(String, Outline)] {
        if let Self::Object(fields) = self { fields } else { &[] }
    }

    /// Returns the paths, such as `input.itemId`, of the first few fields that are not objects themselves. Messages
    /// list them, to show the user what `COLUMNS` could name.
    pub fn leaves(&self) -> Vec<String> {
        let mut leaves = Vec::new();
        for (name, value) in self.fields() {
            if leaves.len() >= 8 {
                break;
            }
            match value.leaves() {
                inner if inner.is_empty() => leaves.push(name.clone()),
                inner => leaves.extend(inner.iter().map(|path| format!("{name}.{path}"))),
            }
        }
        leaves
    }
}

/// Returns the fields of a JSON object in the order in which they are written, each with its unparsed value. Returns
/// `None` unless the text is exactly one object.
pub fn fields_in_written_order(json: &str) -> Option<Vec<(String, &RawValue)>> {
    let mut deserializer = serde_json::Deserializer::from_str(json);
    let fields = deserializer.deserialize_map(InWrittenOrder).ok()?;
    deserializer.end().ok().map(|()| fields)
}

/// A serde visitor that collects an object's fields into a vector, and so keeps their order.
struct InWrittenOrder;

impl<'de> Visitor<'de> for InWrittenOrder {
    type Value = Vec<(String, &'de RawValue)>;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut fields = Vec::new();
        while let Some(field) = map.next_entry()? {
            if fields.len() < MOST_FIELDS {
                fields.push(field);
            }
        }
        Ok(fields)
    }
}
