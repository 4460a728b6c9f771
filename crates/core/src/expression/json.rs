//! Picks fields from one item's JSON object. serde_json checks the whole object, and builds none of it.

use super::fields::{PerField, ReadValues};
use super::number::Number;
use super::value::{Scalar, Value};
use serde::de::{IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;
use smallvec::smallvec;
use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

/// For each wanted field, where its value is in the object's text. `None` for a field that the object lacks.
type Places = PerField<Option<Range<u32>>>;

/// An item's attributes as valid JSON. `None` if they are no JSON object, and so count as absent.
pub fn as_object(attributes: &[u8]) -> Option<Cow<'_, [u8]>> {
    let is_object = |json: &[u8]| places_in(json, &[]).is_some();
    if is_object(attributes) {
        return Some(attributes.into());
    }
    with_null_for_nan(attributes).filter(|json| is_object(json)).map(Cow::Owned)
}

/// One item's attributes, parsed as far as to know where the wanted fields are.
pub(super) struct PickedObject<T> {
    /// The length of the stored text, or 0 if the item has none.
    pub stored_bytes: usize,
    text: ObjectText<T>,
    places: Places,
}

enum ObjectText<T> {
    /// The item has no attributes, or they are no JSON object.
    Absent,
    AsStored(T),
    /// A copy with `null` in place of each `NaN` and `Infinity`.
    Repaired(Vec<u8>),
}

impl<T: AsRef<[u8]>> PickedObject<T> {
    #[inline(always)]
    pub fn new(stored: Option<T>, names: &[Box<[u8]>]) -> Self {
        let stored_bytes = stored.as_ref().map_or(0, |text| text.as_ref().len());
        if let Some(stored) = stored {
            if let Some(places) = places_in(stored.as_ref(), names) {
                return Self { stored_bytes, text: ObjectText::AsStored(stored), places };
            }
            if let Some(repaired) = with_null_for_nan(stored.as_ref())
                && let Some(places) = places_in(&repaired, names)
            {
                return Self { stored_bytes, text: ObjectText::Repaired(repaired), places };
            }
        }
        Self { stored_bytes, text: ObjectText::Absent, places: Places::new() }
    }

    /// Lends `read` the values of some fields. `numbers` are their places among the names that were wanted.
    #[inline(always)]
    pub fn lend_values(&self, numbers: impl Iterator<Item = usize>, read: ReadValues) {
        let json = match &self.text {
            ObjectText::Absent => return read(None),
            ObjectText::AsStored(text) => text.as_ref(),
            ObjectText::Repaired(text) => text,
        };
        let mut values = PerField::new();
        for number in numbers {
            values.push(match &self.places[number] {
                Some(place) => value_of(&json[place.start as usize..place.end as usize]),
                None => Value::UNKNOWN,
            });
        }
        read(Some(&values));
    }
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

/// Finds the named fields in a JSON text. `None` if the text is no valid object.
#[inline]
fn places_in(json: &[u8], names: &[Box<[u8]>]) -> Option<Places> {
    // A place is held in 32 bits.
    u32::try_from(json.len()).ok()?;
    let mut places = smallvec![None; names.len()];
    let mut parser = serde_json::Deserializer::from_str(str::from_utf8(json).ok()?);
    parser.deserialize_map(Picker { json, names, places: &mut places }).ok()?;
    parser.end().ok()?;
    Some(places)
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
