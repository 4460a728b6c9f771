//! Picks fields from one item's JSON object. serde_json checks the whole object, and builds none of it.

use super::fields::{PerField, ReadValues};
use super::number::Number;
use super::value::{Scalar, Value};
use serde::de::{IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;
use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

/// For each wanted field, where its value is in the object's text. `None` for a field that the object lacks.
pub(super) type Places = PerField<Option<Range<u32>>>;

/// An item's attributes as valid JSON. `None` if they are no JSON object, and so count as absent.
pub fn as_object(attributes: &[u8]) -> Option<Cow<'_, [u8]>> {
    find_fields(attributes, &[], &mut Places::new())
}

/// Gives all the fields of an item's attributes, in the order in which they are written. `None` if the attributes are
/// no JSON object.
pub fn fields_of(attributes: &[u8]) -> Option<Vec<(String, Value<'static>)>> {
    let read = |json| {
        let mut parser = serde_json::Deserializer::from_slice(json);
        parser.deserialize_map(AllFields).ok().filter(|_| parser.end().is_ok())
    };
    read(attributes).or_else(|| fields_of(&with_null_for_nan(attributes)?))
}

/// Finds the named fields in an item's attributes, and fills `places` with one place for each name. Gives the valid
/// JSON in which those places lie, or `None` if the attributes are no JSON object.
#[inline]
pub(super) fn find_fields<'a>(
    attributes: &'a [u8],
    names: &[Box<[u8]>],
    places: &mut Places,
) -> Option<Cow<'a, [u8]>> {
    if find_in_json(attributes, names, places).is_some() {
        return Some(attributes.into());
    }
    let repaired = with_null_for_nan(attributes)?;
    find_in_json(&repaired, names, places)?;
    Some(repaired.into())
}

/// Lends `read` the values at these places of a valid JSON text. `json` is `None` for an item without attributes.
#[inline]
pub(super) fn lend_values<'p>(
    json: Option<&[u8]>,
    places: impl Iterator<Item = &'p Option<Range<u32>>>,
    read: ReadValues,
) -> reco_base::error::Result<()> {
    let Some(json) = json else { return read(None) };
    let mut values = PerField::new();
    for place in places {
        values.push(match place {
            Some(place) => value_of(&json[place.start as usize..place.end as usize]),
            None => Value::UNKNOWN,
        });
    }
    read(Some(&values))
}

/// Copies a JSON text with `null` in place of each `NaN` and `Infinity`, which Python writes although JSON lacks them.
/// Gives `None` if the text has neither word outside its strings.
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

/// Fills `places` with the places of the named fields in a JSON text. Gives `None` if the text is no valid object.
#[inline]
fn find_in_json(json: &[u8], names: &[Box<[u8]>], places: &mut Places) -> Option<()> {
    // A place is held in 32 bits.
    u32::try_from(json.len()).ok()?;
    places.clear();
    for _ in names {
        places.push(None);
    }
    let mut parser = serde_json::Deserializer::from_str(str::from_utf8(json).ok()?);
    parser.deserialize_map(Picker { json, names, places }).ok()?;
    parser.end().ok()
}

/// The value of a field, from its valid JSON text.
#[inline]
fn value_of(json: &[u8]) -> Value<'_> {
    if !json.starts_with(b"[") {
        return element_of(json);
    }
    let elements: Vec<&RawValue> = serde_json::from_slice(json).unwrap_or_default();
    Value::List(elements.into_iter().map(|element| element_of(element.get().as_bytes())).collect())
}

/// The value of a valid JSON text, without looking into an array.
#[inline]
fn element_of(json: &[u8]) -> Value<'_> {
    match json {
        [b'"', text @ .., b'"'] if !text.contains(&b'\\') => Value::Text(text.into()),
        // Half of a surrogate pair is no text.
        [b'"', ..] => serde_json::from_slice::<String>(json)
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

/// Goes through an object's fields for serde_json, and notes where the wanted ones are.
struct Picker<'p> {
    /// The whole text that is being parsed.
    json: &'p [u8],
    names: &'p [Box<[u8]>],
    places: &'p mut Places,
}

impl<'de> Visitor<'de> for Picker<'_> {
    type Value = ();

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("an object")
    }

    #[inline]
    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<(), A::Error> {
        let Self { json, names, places } = self;
        while let Some(FieldName(name)) = object.next_key()? {
            match names.iter().position(|wanted| **wanted == *name.as_bytes()) {
                // Of two fields with one name, the first counts.
                Some(number) if places[number].is_none() => {
                    let value = object.next_value::<&RawValue>()?.get();
                    let start = value.as_ptr().addr() - json.as_ptr().addr();
                    places[number] = Some(start as u32..(start + value.len()) as u32);
                }
                _ => _ = object.next_value::<IgnoredAny>()?,
            }
        }
        Ok(())
    }
}

/// Goes through an object's fields for serde_json, and copies them all.
struct AllFields;

impl<'de> Visitor<'de> for AllFields {
    type Value = Vec<(String, Value<'static>)>;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<Self::Value, A::Error> {
        let mut fields = Vec::new();
        while let Some((name, value)) = object.next_entry::<String, &RawValue>()? {
            fields.push((name, value_of(value.get().as_bytes()).to_static()));
        }
        Ok(fields)
    }
}
