//! A catalogue's fields: their names, their types and their limits.

use crate::expression::{FieldType, Scalar, Value};
use reco_base::error::{Result, fail, quoted};
use serde::{Deserialize, Serialize};
use std::borrow::Cow;

pub const MOST_FIELDS: usize = 1000;
/// The most texts in one item's list.
pub const MOST_ELEMENTS: usize = 256;
const LONGEST_NAME: usize = 256;

/// What a catalogue knows of one of its fields, apart from the values.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Field {
    /// The name, as [`field_name`] gives it.
    pub name: String,
    #[serde(rename = "type")]
    pub field_type: FieldType,
    /// True if the last full load's file had the field. Any other field is carried over to the next load.
    pub is_in_file: bool,
    /// True if a load has given the type with `TYPE`, so that later files are read by it without being told.
    pub is_declared: bool,
    /// How the last full load that showed it wrote the values. It settles a later file that leaves that open.
    pub notation: Option<Notation>,
}

/// A way to write numbers, dates or lists, where a cell alone may not tell which it is in.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Notation {
    HasDecimalComma(bool),
    IsDayFirst(bool),
    Separator(u8),
}

impl Field {
    /// A field that a write has made, and no file.
    pub fn written(name: &str, field_type: FieldType) -> Self {
        Self { name: name.into(), field_type, is_in_file: false, is_declared: false, notation: None }
    }
}

/// Makes a name usable in an expression: its letters and digits in lower case, with one `_` for anything between them.
/// So `In stock?` gives `in_stock`. Fails if nothing is left, or too much.
pub fn field_name(given: &[u8]) -> Result<Cow<'_, str>> {
    let is_word = |word: &[u8]| {
        !word.is_empty() && word.iter().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit())
    };
    let mut name = String::from_utf8_lossy(&given[..given.len().min(16 * LONGEST_NAME)]);
    if !given.split(|&byte| byte == b'_').all(is_word) {
        let lower = name.to_lowercase();
        let words: Vec<_> =
            lower.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
        name = words.join("_").into();
    }
    if name.is_empty() || name.len() > LONGEST_NAME {
        fail!(
            "a field's name needs a letter or a digit, and at most {LONGEST_NAME} bytes, unlike {}",
            quoted(given)
        );
    }
    Ok(name)
}

/// The type of a value, which is `Empty` for an absent one. `None` if no field can hold the value.
pub fn type_of(value: &Value) -> Option<FieldType> {
    match value {
        Value::Scalar(Scalar::Unknown) => Some(FieldType::Empty),
        Value::Scalar(Scalar::Boolean(_)) => Some(FieldType::Boolean),
        Value::Scalar(Scalar::Number(number)) => number.as_real().is_finite().then_some(FieldType::Number),
        Value::Text(_) => Some(FieldType::Text),
        Value::Date(_) => Some(FieldType::Date),
        Value::List(elements) => {
            let are_texts = elements.iter().all(|element| matches!(element, Value::Text(_)));
            (are_texts && elements.len() <= MOST_ELEMENTS).then_some(FieldType::List)
        }
        Value::Opaque => None,
    }
}
