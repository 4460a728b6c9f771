//! The shape of one line of JSON, with its fields in written order.

use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;
use std::fmt;

/// Anything deeper, and any further field, is out of reach of `COLUMNS`.
const DEEPEST: usize = 8;
const MOST_FIELDS: usize = 1000;

pub enum Outline {
    /// Or an array or an object with nothing in it.
    Empty,
    Number {
        is_fraction: bool,
    },
    Text(String),
    /// With its first few elements. There is at least one.
    Array(Vec<Outline>),
    Object(Vec<(String, Outline)>),
    Other,
}

impl Outline {
    /// `None` if the line is not JSON.
    pub fn of_line(line: &[u8]) -> Option<Self> {
        Self::of(serde_json::from_slice(line).ok()?, DEEPEST)
    }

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

    /// True for a number, and for a string such as `"0.9"`.
    pub fn is_numeric(&self) -> bool {
        match self {
            Self::Number { .. } => true,
            Self::Text(text) => text.parse::<f64>().is_ok(),
            _ => false,
        }
    }

    pub fn fields(&self) -> &[(String, Outline)] {
        if let Self::Object(fields) = self { fields } else { &[] }
    }

    /// The first few paths of what is not an object.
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

/// `None` unless the text is one object.
pub fn fields_in_written_order(json: &str) -> Option<Vec<(String, &RawValue)>> {
    let mut deserializer = serde_json::Deserializer::from_str(json);
    let fields = deserializer.deserialize_map(InWrittenOrder).ok()?;
    deserializer.end().ok().map(|()| fields)
}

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
