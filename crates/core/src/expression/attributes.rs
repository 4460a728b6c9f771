//! Picks fields from an item's attributes. serde_json checks the whole object, and builds none of it.

use super::value::Value;
use reco_base::number;
use serde::de::{IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;
use smallvec::{SmallVec, smallvec};
use std::borrow::Cow;
use std::fmt;

const USUAL_FIELDS: usize = 4;

type Fields<T> = SmallVec<[T; USUAL_FIELDS]>;

/// Attributes that are anything else count as absent.
pub fn is_object(attributes: &[u8]) -> bool {
    with_fields(attributes, &[], |_| ()).is_some()
}

/// The groups that a field puts its item in: one, or for an array one for each element. A number is in the
/// group of the string that spells it.
pub fn groups_in(attributes: &[u8], field: &[u8]) -> SmallVec<[Vec<u8>; 1]> {
    // Adding 0 makes -0 and 0 one group.
    let name_of = |value: &Value| match value {
        Value::Text(text) => Some(text.to_vec()),
        Value::Number(number) => Some((number + 0.0).to_string().into_bytes()),
        Value::Null | Value::List(_) => None,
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

/// Lends `read` a value for each name. `None` if one is missing, or if the attributes are no object.
#[inline]
pub(super) fn with_fields<T>(
    attributes: &[u8],
    names: &[&[u8]],
    read: impl FnOnce(&[Value]) -> T,
) -> Option<T> {
    let mut picked: Fields<_> = smallvec![None; names.len()];
    let mut json = serde_json::Deserializer::from_str(str::from_utf8(attributes).ok()?);
    json.deserialize_map(Picker { names, picked: &mut picked }).ok()?;
    json.end().ok()?;
    let mut values = Fields::new();
    for json in &picked {
        values.push(value_of((*json)?.get())?);
    }
    Some(read(&values))
}

/// `None` for an object, and for an array that has one: the language has no such value.
#[inline]
fn value_of(json: &str) -> Option<Value<'_>> {
    if !json.starts_with('[') {
        return element_of(json);
    }
    let elements: Vec<&RawValue> = serde_json::from_str(json).ok()?;
    elements.into_iter().map(|element| element_of(element.get())).collect::<Option<_>>().map(Value::List)
}

#[inline]
fn element_of(json: &str) -> Option<Value<'_>> {
    Some(match json.as_bytes() {
        [b'"', text @ .., b'"'] if !text.contains(&b'\\') => Value::Text(text.into()),
        [b'"', ..] => Value::Text(serde_json::from_str::<String>(json).ok()?.into_bytes().into()),
        b"true" => Value::Number(1.0),
        b"false" => Value::Number(0.0),
        b"null" => Value::Null,
        // No operator looks into an array within an array.
        [b'[', ..] => Value::List(Vec::new()),
        digits => Value::Number(number::parse_likely_decimal(digits)?),
    })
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
