//! Takes the settings of a definition out of its JSON, with errors that name their place.

use reco_base::error::{Error, Result, error, quoted};
use reco_base::time::{LONGEST_TTL, parse_seconds};
use serde_json::{Map, Value};
use std::fmt::Display;
use std::ops::RangeInclusive;

const LONGEST_NAME: usize = 64;
const LONGEST_KEY: usize = 256;

/// One value in a definition, with its place there, such as `pages.home.recipe`.
pub struct Node<'a> {
    pub place: String,
    value: &'a Value,
}

/// A JSON object whose settings are being taken.
pub struct Table<'a> {
    pub place: String,
    fields: &'a Map<String, Value>,
}

/// Makes the error for a fault at a place in a definition.
pub fn fault(place: &str, cause: impl Display) -> Error {
    error!("{}: {cause}", if place.is_empty() { "the definition" } else { place })
}

/// Gives the function that puts a place in a definition in front of an error.
pub fn at_place(place: &str) -> impl Fn(Error) -> Error {
    move |error| error.within(|cause| format!("{place}: {cause}"))
}

impl<'a> Node<'a> {
    pub fn root(value: &'a Value) -> Self {
        Self { place: String::new(), value }
    }

    pub fn fault(&self, cause: impl Display) -> Error {
        fault(&self.place, cause)
    }

    fn must_be(&self, expected: impl Display) -> Error {
        let given = match self.value {
            Value::Array(_) => "a list".into(),
            Value::Object(_) => "a table".into(),
            Value::String(text) => quoted(text),
            other => other.to_string(),
        };
        self.fault(format!("it must be {expected}, not {given}"))
    }

    pub fn text(&self) -> Result<&'a str> {
        self.value.as_str().ok_or_else(|| self.must_be("a string"))
    }

    /// Reads the name of a page, an arm or an experiment.
    pub fn name(&self) -> Result<&'a str> {
        self.require_name(self.text()?)
    }

    pub fn require_name<'n>(&self, name: &'n str) -> Result<&'n str> {
        if !(1..=LONGEST_NAME).contains(&name.len()) || name.contains(char::is_control) {
            return Err(
                self.fault(format!("a name must have 1 to {LONGEST_NAME} bytes, and no control character"))
            );
        }
        Ok(name)
    }

    pub fn require_key<'n>(&self, key: &'n str) -> Result<&'n str> {
        if !(1..=LONGEST_KEY).contains(&key.len()) {
            return Err(self.fault(format!("a key's name must have 1 to {LONGEST_KEY} bytes")));
        }
        Ok(key)
    }

    pub fn integer(&self, range: RangeInclusive<usize>) -> Result<usize> {
        let integer = self.value.as_u64().map(|integer| integer as usize);
        let expected = || self.must_be(format!("an integer from {} to {}", range.start(), range.end()));
        integer.filter(|integer| range.contains(integer)).ok_or_else(expected)
    }

    /// Reads a number for which `is_valid` holds. `valid` describes such numbers for the error.
    pub fn number(&self, valid: &str, is_valid: impl Fn(f64) -> bool) -> Result<f64> {
        self.value.as_f64().filter(|&number| is_valid(number)).ok_or_else(|| self.must_be(valid))
    }

    /// Reads a length of time, such as `"7d"` or a number of seconds, and gives it in milliseconds.
    pub fn millis(&self) -> Result<i64> {
        match self.value.as_u64().or_else(|| parse_seconds(self.value.as_str()?).ok()) {
            Some(seconds @ 1..=LONGEST_TTL) => Ok(1000 * seconds as i64),
            _ => Err(self.must_be("a length of time from a second to 100 years, such as 90s, 30m, 6h or 7d")),
        }
    }

    /// Reads a list of at most `most` strings.
    pub fn texts(&self, most: usize) -> Result<Vec<&'a str>> {
        let elements = self.value.as_array().ok_or_else(|| self.must_be("a list of strings"))?;
        if elements.len() > most {
            return Err(self.fault(format!("it may have at most {most} entries")));
        }
        let texts: Option<_> = elements.iter().map(Value::as_str).collect();
        texts.ok_or_else(|| self.fault("each of its entries must be a string"))
    }

    fn object(&self) -> Result<Table<'a>> {
        let fields = self.value.as_object().ok_or_else(|| self.must_be("a table"))?;
        Ok(Table { place: self.place.clone(), fields })
    }

    /// Reads a table that may have only these settings.
    pub fn table(&self, known: &[&str]) -> Result<Table<'a>> {
        let table = self.object()?;
        match table.fields.keys().find(|name| !known.contains(&name.as_str())) {
            Some(name) => {
                Err(self.fault(format!("unknown setting {}; there are {}", quoted(name), known.join(", "))))
            }
            None => Ok(table),
        }
    }

    /// Reads a table whose at most `most` names the user chooses. The entries are sorted by name, so their order in the
    /// JSON has no effect.
    pub fn entries(&self, most: usize) -> Result<Vec<(&'a str, Self)>> {
        let table = self.object()?;
        if table.fields.len() > most {
            return Err(self.fault(format!("it may have at most {most} entries")));
        }
        let mut entries: Vec<_> =
            table.fields.iter().map(|(name, value)| (&name[..], table.node(name, value))).collect();
        entries.sort_by_key(|&(name, _)| name);
        Ok(entries)
    }
}

impl<'a> Table<'a> {
    /// Makes the node of a field. As in TOML, a name that is not a plain word stands in quotes in the place.
    fn node(&self, name: &str, value: &'a Value) -> Node<'a> {
        let is_bare = |byte: u8| byte.is_ascii_alphanumeric() || b"_-".contains(&byte);
        let is_plain = (1..=LONGEST_NAME).contains(&name.len()) && name.bytes().all(is_bare);
        let dot = if self.place.is_empty() { "" } else { "." };
        Node {
            place: format!("{}{dot}{}", self.place, if is_plain { name.into() } else { quoted(name) }),
            value,
        }
    }

    pub fn get(&self, name: &str) -> Option<Node<'a>> {
        self.fields.get(name).map(|value| self.node(name, value))
    }

    pub fn require(&self, name: &str) -> Result<Node<'a>> {
        self.get(name).ok_or_else(|| fault(&self.place, format!("the setting {name} is missing")))
    }

    /// Reads a setting with `read`, if it is there.
    pub fn optional<T>(&self, name: &str, read: impl FnOnce(&Node<'a>) -> Result<T>) -> Result<Option<T>> {
        self.get(name).as_ref().map(read).transpose()
    }
}
