//! Picks fields from an item's attributes. serde_json checks the whole object, and builds none of it.

use super::number::Number;
use super::value::{Scalar, Value};
use serde::de::{IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;
use smallvec::{SmallVec, smallvec};
use std::borrow::Cow;
use std::fmt;

const USUAL_FIELDS: usize = 4;

type Fields<T> = SmallVec<[T; USUAL_FIELDS]>;

/// The attributes as valid JSON. `None` for those that are no object, which count as absent.
pub fn as_object(attributes: &[u8]) -> Option<Cow<'_, [u8]>> {
    let is_object = |json: &[u8]| with_fields_of_json(json, &[], |_| ()).is_some();
    if is_object(attributes) {
        return Some(attributes.into());
    }
    with_null_for_nan(attributes).filter(|json| is_object(json)).map(Cow::Owned)
}

/// Python writes `NaN` and `Infinity`, which JSON lacks. Gives `None` if the text has neither outside its strings.
#[cold]
fn with_null_for_nan(mut text: &[u8]) -> Option<Vec<u8>> {
    const WORDS: [&[u8]; 3] = [b"NaN", b"Infinity", b"-Infinity"];
    let mut json = Vec::with_capacity(text.len() + 16);
    let (mut is_in_string, mut has_changed) = (false, false);
    while let Some(plain) = text.iter().position(|byte| matches!(byte, b'"' | b'\\' | b'N' | b'I' | b'-')) {
        let rest = &text[plain..];
        if !is_in_string && let Some(word) = WORDS.into_iter().find(|word| rest.starts_with(word)) {
            json.extend_from_slice(&text[..plain]);
            json.extend_from_slice(b"null");
            text = &rest[word.len()..];
            has_changed = true;
            continue;
        }
        is_in_string ^= rest[0] == b'"';
        let (copied, after) = text.split_at_checked(plain + if rest[0] == b'\\' { 2 } else { 1 })?;
        json.extend_from_slice(copied);
        text = after;
    }
    json.extend_from_slice(text);
    has_changed.then_some(json)
}

/// The groups that a field puts its item in: one, or for an array one for each element. A number is in the
/// group of the string that spells it.
pub fn groups_in(attributes: &[u8], field: &[u8]) -> SmallVec<[Vec<u8>; 1]> {
    let name_of = |value: &Value| match value {
        Value::Text(text) => Some(text.to_vec()),
        other => Some(other.as_number()?.to_string().into_bytes()),
    };
    let names_in = |values: &[Value]| match &values[0] {
        Value::List(elements) => elements.iter().filter_map(name_of).collect(),
        value => name_of(value).into_iter().collect(),
    };
    let mut groups: SmallVec<_> = with_fields(attributes, &[field], names_in).unwrap_or_default();
    groups.sort_unstable();
    groups.dedup();
    groups
}

/// Lends `read` a value for each name. `None` if the attributes are no object.
#[inline]
pub(super) fn with_fields<T>(attributes: &[u8], names: &[&[u8]], read: impl Fn(&[Value]) -> T) -> Option<T> {
    with_fields_of_json(attributes, names, &read)
        .or_else(|| with_fields_of_json(&with_null_for_nan(attributes)?, names, &read))
}

#[inline]
fn with_fields_of_json<T>(json: &[u8], names: &[&[u8]], read: impl FnOnce(&[Value]) -> T) -> Option<T> {
    let mut picked: Fields<_> = smallvec![None; names.len()];
    let mut json = serde_json::Deserializer::from_str(str::from_utf8(json).ok()?);
    json.deserialize_map(Picker { names, picked: &mut picked }).ok()?;
    json.end().ok()?;
    let mut values = Fields::new();
    for json in &picked {
        values.push(json.map_or(Value::UNKNOWN, |json| value_of(json.get())));
    }
    Some(read(&values))
}

#[inline]
fn value_of(json: &str) -> Value<'_> {
    if !json.starts_with('[') {
        return element_of(json);
    }
    let elements: Vec<&RawValue> = serde_json::from_str(json).unwrap_or_default();
    Value::List(elements.into_iter().map(|element| element_of(element.get())).collect())
}

#[inline]
fn element_of(json: &str) -> Value<'_> {
    match json.as_bytes() {
        [b'"', text @ .., b'"'] if !text.contains(&b'\\') => Value::Text(text.into()),
        // Half of a surrogate pair is no text.
        [b'"', ..] => serde_json::from_str::<String>(json)
            .map_or(Value::UNKNOWN, |text| Value::Text(text.into_bytes().into())),
        b"true" => Value::Scalar(Scalar::Boolean(true)),
        b"false" => Value::Scalar(Scalar::Boolean(false)),
        b"null" => Value::UNKNOWN,
        [b'[' | b'{', ..] => Value::Opaque,
        digits => Value::Scalar(Scalar::of_number(Number::spelled_by(digits))),
    }
}

#[derive(Deserialize)]
struct FieldName<'a>(#[serde(borrow)] Cow<'a, str>);

struct Picker<'p, 'de> {
    names: &'p [&'p [u8]],
    /// One for each name.
    picked: &'p mut [Option<&'de RawValue>],
}

impl<'de> Visitor<'de> for Picker<'_, 'de> {
    type Value = ();

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("an object")
    }

    #[inline]
    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<(), A::Error> {
        let Self { names, picked } = self;
        while let Some(FieldName(name)) = object.next_key()? {
            match names.iter().position(|wanted| *wanted == name.as_bytes()) {
                // Of two fields with one name, the first counts.
                Some(number) if picked[number].is_none() => picked[number] = Some(object.next_value()?),
                _ => _ = object.next_value::<IgnoredAny>()?,
            }
        }
        Ok(())
    }
}
