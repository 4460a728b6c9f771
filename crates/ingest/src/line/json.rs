//! Parses a line of JSON Lines into a row.
//!
//! The fast parser in `plain_json` is tried first. For any other line, serde_json goes through the text once, guided by
//! the file's [`Pick`]. The wanted values go straight into the batch, and no tree of values is built.

use super::entries::{EntryParser, Scoring, require_a_score_for_each_id};
use super::fault::{Fault, bad};
use super::list::parse_score;
use super::pick::Pick;
use super::plain_json;
use super::words::trim;
use reco_base::error::quoted;
use reco_core::index::Batch;
use serde::de::{self, DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;
use std::borrow::Cow;
use std::fmt;

/// The format of a file of JSON Lines: where in each object the key, the ids and the scores are.
#[derive(Clone, Debug, PartialEq)]
pub struct JsonFields {
    pub pick: Pick,
    pub scoring: Scoring,
    /// The path of the key's field, as messages name it.
    pub key_path: String,
    /// The path of the ids' field, as messages name it.
    pub ids_path: String,
}

impl JsonFields {
    /// Adds the line's entries to the batch's open row, and returns the line's key, which has not been checked yet.
    pub(super) fn parse<'a>(
        &self,
        line: &'a [u8],
        parser: &EntryParser,
        batch: &mut Batch,
    ) -> Result<Cow<'a, [u8]>, Fault> {
        let Ok(text) = str::from_utf8(line) else {
            bad!("{} is not UTF-8; name the file's encoding, as in ENCODING gbk", quoted(line));
        };
        if let Some(key) = plain_json::parse(text, &self.pick, parser, batch)
            && batch.open_row().0 > 0
            && self.scoring.is_met_by(batch)
        {
            return Ok(key.into());
        }
        batch.drop_row();
        self.parse_any(text, parser, batch)
    }

    /// Does the work of [`Self::parse`] with serde_json, which reads any JSON and so can also say what is wrong with a
    /// line.
    fn parse_any<'a>(
        &self,
        text: &'a str,
        parser: &EntryParser,
        batch: &mut Batch,
    ) -> Result<Cow<'a, [u8]>, Fault> {
        let line = text.as_bytes();
        let mut found =
            Found { parser, batch, key: None, has_empty_list: false, has_other_fields: false, fault: None };
        let mut json = serde_json::Deserializer::from_str(text);
        let read =
            Picking { pick: &self.pick, found: &mut found }.deserialize(&mut json).and_then(|()| json.end());
        if let Some(fault) = found.fault {
            return Err(fault);
        }
        if let Err(error) = read {
            let what = if error.is_data() { "has other fields than the first lines" } else { "is not JSON" };
            bad!("{} {what}, at byte {}", quoted(line), error.column());
        }
        let Some(key) = found.key else {
            bad!("{} lacks the field {}", quoted(line), quoted(&self.key_path))
        };
        // Spark leaves out a field that is null, so an object with nothing but its key is an empty list. If it has
        // other fields, the ids are probably under another name.
        if found.batch.open_row().0 == 0 && found.has_other_fields && !found.has_empty_list {
            bad!("{} lacks the field {}", quoted(line), quoted(&self.ids_path));
        }
        if !self.scoring.is_met_by(batch) {
            if self.scoring == Scoring::Absent {
                bad!("{} has scores, but the other lines have none", quoted(line));
            }
            require_a_score_for_each_id(batch)?;
        }
        Ok(key)
    }
}

/// The state of the parsing of one line: what has been found so far, and the batch that takes the entries.
struct Found<'de, 'b> {
    parser: &'b EntryParser<'b>,
    batch: &'b mut Batch,
    key: Option<Cow<'de, [u8]>>,
    /// Whether a picked value was null or was a list of some kind. If the line gives no entries, this shows that its
    /// list was empty and not missing.
    has_empty_list: bool,
    /// Whether the line has a field that is not picked.
    has_other_fields: bool,
    /// The fault that stopped the parsing. It is kept here because serde's errors cannot carry it.
    fault: Option<Fault>,
}

impl<'de> Found<'de, '_> {
    /// Runs `step`. If the step fails, its fault is kept in `self.fault`, and an empty serde error is returned to stop
    /// the parsing.
    #[inline]
    fn unless_faulty<E: de::Error>(
        &mut self,
        step: impl FnOnce(&mut Self) -> Result<(), Fault>,
    ) -> Result<(), E> {
        step(self).map_err(|fault| {
            self.fault = Some(fault);
            E::custom("")
        })
    }

    #[inline]
    fn add_id(&mut self, id: &RawValue) -> Result<(), Fault> {
        self.parser.add_lone_id(&json_text("id", id)?, self.batch)
    }

    #[inline]
    fn add_score(&mut self, score: &RawValue) -> Result<(), Fault> {
        self.batch.push_score(parse_score(&json_text("score", score)?)?);
        Ok(())
    }

    /// Takes one JSON value as the key, an id, a score or whatever else `pick` says it is. `is_element` says that the
    /// value is an element of an array, where a null is a fault and not an empty list.
    #[inline]
    fn take_scalar(&mut self, pick: &Pick, value: &'de RawValue, is_element: bool) -> Result<(), Fault> {
        match pick {
            Pick::Key => self.key = Some(json_text("key", value)?),
            _ if !is_element && value.get() == "null" => self.has_empty_list = true,
            Pick::Id => self.add_id(value)?,
            Pick::IdOrTuple => match serde_json::from_str(value.get()) {
                Ok((id, score)) => self.add_id(id).and_then(|()| self.add_score(score))?,
                Err(_) => self.add_id(value)?,
            },
            Pick::List(syntax, scoring) => {
                self.has_empty_list = true;
                self.parser.add_list(&json_text("list", value)?, *syntax, *scoring, self.batch)?;
            }
            _ => self.add_score(value)?,
        }
        Ok(())
    }
}

/// Returns the text of a JSON string, unescaped and trimmed, or a JSON number exactly as it is written, so that a long
/// integer keeps all its digits. Fails for any other value, which the message calls `what`.
#[inline]
pub fn json_text<'a>(what: &str, value: &'a RawValue) -> Result<Cow<'a, [u8]>, Fault> {
    match value.get().as_bytes() {
        number @ [b'0'..=b'9' | b'-', ..] => Ok(number.into()),
        [b'"', text @ .., b'"'] if !text.contains(&b'\\') => Ok(trim(text).into()),
        json => match serde_json::from_slice::<String>(json) {
            Ok(text) => Ok(trim(text.as_bytes()).to_vec().into()),
            Err(_) => bad!("{what} {} is neither a string nor a number", quoted(json)),
        },
    }
}

/// The name of a field, borrowed from the line unless it has escapes.
#[derive(Deserialize)]
struct FieldName<'a>(#[serde(borrow)] Cow<'a, str>);

/// A serde visitor that reads one JSON value, and hands what `pick` wants of it to `found`.
struct Picking<'p, 'de, 'b> {
    pick: &'p Pick,
    found: &'p mut Found<'de, 'b>,
}

/// A [`Picking`] for an element of an array, where a null id or score is a fault and not an empty list.
struct PickingElement<'p, 'de, 'b>(Picking<'p, 'de, 'b>);

impl<'de> Picking<'_, 'de, '_> {
    #[inline]
    fn read<D: Deserializer<'de>>(self, json: D, is_element: bool) -> Result<(), D::Error> {
        match self.pick {
            Pick::Key | Pick::Id | Pick::IdOrTuple | Pick::Score | Pick::List(..) => {
                let value = <&RawValue>::deserialize(json)?;
                self.found.unless_faulty(|found| found.take_scalar(self.pick, value, is_element))
            }
            _ => json.deserialize_any(self),
        }
    }
}

impl<'de> DeserializeSeed<'de> for Picking<'_, 'de, '_> {
    type Value = ();

    #[inline]
    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<(), D::Error> {
        self.read(json, false)
    }
}

impl<'de> DeserializeSeed<'de> for PickingElement<'_, 'de, '_> {
    type Value = ();

    #[inline]
    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<(), D::Error> {
        self.0.read(json, true)
    }
}

impl<'de> Visitor<'de> for Picking<'_, 'de, '_> {
    type Value = ();

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("what the first lines have")
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        self.found.has_empty_list = true;
        Ok(())
    }

    #[inline]
    fn visit_seq<A: SeqAccess<'de>>(self, mut elements: A) -> Result<(), A::Error> {
        let Self { pick, found } = self;
        match pick {
            Pick::Each(pick) => {
                found.has_empty_list = true;
                while elements.next_element_seed(PickingElement(Picking { pick, found }))?.is_some() {}
            }
            Pick::Tuple => {
                if let Some(id) = elements.next_element()? {
                    found.unless_faulty(|found| found.add_id(id))?;
                }
                if let Some(score) = elements.next_element()? {
                    found.unless_faulty(|found| found.add_score(score))?;
                }
            }
            _ => return Err(de::Error::invalid_type(de::Unexpected::Seq, &"an object")),
        }
        Ok(())
    }

    #[inline]
    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<(), A::Error> {
        let Self { pick, found } = self;
        match pick {
            Pick::Fields(picks) => {
                while let Some(FieldName(name)) = fields.next_key()? {
                    if let Some((_, pick)) = picks.iter().find(|(wanted, _)| *wanted == name) {
                        fields.next_value_seed(Picking { pick, found })?;
                    } else {
                        found.has_other_fields = true;
                        fields.next_value::<IgnoredAny>()?;
                    }
                }
            }
            Pick::ScoresById => {
                found.has_empty_list = true;
                while let Some((FieldName(id), score)) = fields.next_entry()? {
                    found.unless_faulty(|found| {
                        found.parser.add_lone_id(trim(id.as_bytes()), found.batch)?;
                        found.add_score(score)
                    })?;
                }
            }
            _ => return Err(de::Error::invalid_type(de::Unexpected::Map, &"an array")),
        }
        Ok(())
    }
}
