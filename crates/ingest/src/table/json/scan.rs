//! Goes once through a line of JSON, and hands the wanted values to its caller.
//!
//! It reads the punctuation, plain strings and plain numbers itself, which takes less than half the time of serde_json.
//! Everything else goes to serde_json: escapes, other numbers, the values that nobody wants, and the search for the
//! fault in a broken line. A line that it accepts is not checked again, so it must accept nothing that is not JSON.

use crate::value::{Fault, bad, parse_score, trim};
use reco_base::error::quoted;
use reco_base::{digits, number};
use serde::de::{Deserialize, IgnoredAny};
use serde_json::value::RawValue;
use std::borrow::Cow;

/// An instruction on what to take from a JSON value. A `Leaf` tells the caller what a wanted value is for.
pub enum Pick<Leaf> {
    Value(Leaf),
    /// The value is an object, or an array of objects, and each of these fields has its own pick.
    Fields(Vec<(String, Pick<Leaf>)>),
}

impl<Leaf> Pick<Leaf> {
    /// Makes the pick that takes the fields at these paths.
    pub fn of<'a>(wanted: impl IntoIterator<Item = (&'a [String], Leaf)>) -> Self {
        let mut pick = Self::Fields(Vec::new());
        wanted.into_iter().for_each(|(path, leaf)| pick.add(path, leaf));
        pick
    }

    fn add(&mut self, path: &[String], leaf: Leaf) {
        let (Self::Fields(fields), [name, rest @ ..]) = (&mut *self, path) else {
            *self = Self::Value(leaf);
            return;
        };
        let at = fields.iter().position(|(own, _)| own == name).unwrap_or_else(|| {
            fields.push((name.clone(), Self::Fields(Vec::new())));
            fields.len() - 1
        });
        fields[at].1.add(rest, leaf);
    }
}

/// A cursor over one line of JSON. Each method reads one piece of the line, or returns `None` if that cannot be done.
#[derive(Default)]
pub struct Scanner<'a> {
    /// The text that has not been read yet. The white space after a piece is skipped with it.
    rest: &'a [u8],
    /// The position of the current element in the array around it, or `None` outside all arrays.
    pub position: Option<usize>,
    /// Whether a wanted value was null, or was an array or an object with nothing in it.
    pub has_an_empty_value: bool,
    /// Whether the line has a field that is not wanted.
    pub has_other_fields: bool,
    /// The reason why a value was refused, if that is what has stopped the scan.
    fault: Option<Fault>,
}

impl<'a> Scanner<'a> {
    /// Goes through a line, and calls `take` at each wanted value that is not null. `take` must read the whole value.
    /// Returns the scanner, which tells what else the line had.
    #[inline]
    pub fn scan<Leaf>(
        line: &'a [u8],
        pick: &Pick<Leaf>,
        take: &mut impl FnMut(&Leaf, &mut Self) -> Option<()>,
    ) -> Result<Self, Fault> {
        if !line.is_ascii() && str::from_utf8(line).is_err() {
            bad!("{} is not UTF-8; name the file's encoding, as in ENCODING gbk", quoted(line));
        }
        let mut scanner = Self { rest: trim(line), ..Self::default() };
        if scanner.starts_with(b'{') && scanner.value(pick, take).is_some() && scanner.rest.is_empty() {
            return Ok(scanner);
        }
        match (serde_json::from_slice::<IgnoredAny>(trim(line)), scanner.fault) {
            (Err(error), _) => bad!("{} is not JSON, at byte {}", quoted(line), error.column()),
            (Ok(_), Some(fault)) => Err(fault),
            (Ok(_), None) => bad!("{} has other fields than the first lines", quoted(line)),
        }
    }

    fn value<Leaf>(
        &mut self,
        pick: &Pick<Leaf>,
        take: &mut impl FnMut(&Leaf, &mut Self) -> Option<()>,
    ) -> Option<()> {
        if self.rest.starts_with(b"null") {
            self.has_an_empty_value = true;
            self.advance(4);
            return Some(());
        }
        let fields = match pick {
            Pick::Value(leaf) => return take(leaf, self),
            Pick::Fields(fields) => fields,
        };
        self.one_or_each(|scanner| {
            // Fields usually come in the same order on every line, so the search starts after the last one found.
            let mut next = 0;
            scanner.each_field(|name, scanner| {
                let is_it = |&at: &usize| fields[at].0.as_bytes() == name;
                let Some(at) = (next..fields.len()).find(is_it).or_else(|| (0..next).find(is_it)) else {
                    scanner.has_other_fields = true;
                    let plain = scanner.plain_string().or_else(|| scanner.plain_integer());
                    return plain.map(drop).or_else(|| scanner.parsed::<IgnoredAny>().map(drop));
                };
                next = at + 1;
                scanner.value(&fields[at].1, take)
            })
        })
    }

    /// Keeps the fault of a check, so that the scan stops and reports it.
    #[inline(always)]
    pub fn unless_faulty<T>(&mut self, checked: Result<T, Fault>) -> Option<T> {
        checked.map_err(|fault| self.fault = Some(fault)).ok()
    }

    #[inline(always)]
    pub fn starts_with(&self, mark: u8) -> bool {
        self.rest.first() == Some(&mark)
    }

    /// Moves past `len` bytes and any white space after them.
    #[inline(always)]
    fn advance(&mut self, len: usize) {
        self.rest = &self.rest[len..];
        while let [b' ' | b'\t' | b'\r', later @ ..] = self.rest {
            self.rest = later;
        }
    }

    /// Moves past the byte `mark`, such as a comma or a bracket, if that comes next.
    #[inline(always)]
    pub fn take(&mut self, mark: u8) -> Option<()> {
        self.starts_with(mark).then(|| self.advance(1))
    }

    /// Moves past a word, such as `true`, if that comes next.
    #[inline(always)]
    pub fn take_word(&mut self, word: &str) -> Option<()> {
        self.rest.starts_with(word.as_bytes()).then(|| self.advance(word.len()))
    }

    /// Reads the bracket `open`, elements with commas between them, and the bracket `close`. The function `element` reads
    /// each element.
    #[inline(always)]
    fn each(
        &mut self,
        [open, close]: [u8; 2],
        mut element: impl FnMut(&mut Self) -> Option<()>,
    ) -> Option<()> {
        self.take(open)?;
        if self.starts_with(close) {
            self.has_an_empty_value = true;
            return self.take(close);
        }
        loop {
            element(self)?;
            if self.take(b',').is_none() {
                return self.take(close);
            }
        }
    }

    /// Calls `read` at each element of the next value if that is an array, and otherwise at the value itself.
    #[inline(always)]
    pub fn one_or_each(&mut self, mut read: impl FnMut(&mut Self) -> Option<()>) -> Option<()> {
        if !self.starts_with(b'[') {
            return read(self);
        }
        let (outer, mut positions) = (self.position, 0..);
        self.each(*b"[]", |scanner| {
            scanner.position = positions.next();
            read(scanner)
        })?;
        self.position = outer;
        Some(())
    }

    /// Reads an object, and calls `read` with the name of each field, at its value.
    #[inline(always)]
    pub fn each_field(&mut self, mut read: impl FnMut(&[u8], &mut Self) -> Option<()>) -> Option<()> {
        self.each(*b"{}", |scanner| {
            let name = match scanner.plain_string() {
                Some(name) => name.into(),
                None => Cow::Owned(scanner.parsed::<String>()?.into_bytes()),
            };
            scanner.take(b':')?;
            read(&name, scanner)
        })
    }

    /// Reads a string if it has no escapes, and returns its text.
    #[inline(always)]
    fn plain_string(&mut self) -> Option<&'a [u8]> {
        let inside = self.rest.strip_prefix(b"\"")?;
        let len = inside
            .iter()
            .position(|byte| matches!(byte, b'"' | b'\\' | ..0x20))
            .filter(|&len| inside[len] == b'"')?;
        self.advance(len + 2);
        Some(&inside[..len])
    }

    /// Reads the digits of an unsigned integer, if one comes next.
    #[inline(always)]
    pub fn plain_integer(&mut self) -> Option<&'a [u8]> {
        let (digits, after) = self.rest.split_at(digits::count(self.rest));
        if !matches!(digits, b"0" | [b'1'..=b'9', ..]) || matches!(after, [b'.' | b'e' | b'E', ..]) {
            return None;
        }
        self.advance(digits.len());
        Some(digits)
    }

    /// Reads the next value with serde_json.
    fn parsed<T: Deserialize<'a>>(&mut self) -> Option<T> {
        let mut values = serde_json::Deserializer::from_slice(self.rest).into_iter();
        let value = values.next()?.ok()?;
        self.advance(values.byte_offset());
        Some(value)
    }

    /// Reads a string or a number, and returns its text. For any other value, the fault's message calls it `what`.
    #[inline(always)]
    pub fn text(&mut self, what: &str) -> Option<Cow<'a, [u8]>> {
        if let Some(text) = self.plain_string().map(trim).or_else(|| self.plain_integer()) {
            return Some(text.into());
        }
        if self.starts_with(b'"') {
            let text = self.parsed::<String>()?.into_bytes();
            return Some(if trim(&text).len() == text.len() { text } else { trim(&text).to_vec() }.into());
        }
        let json = self.parsed::<&RawValue>()?.get();
        let fault = || Fault::Bad(format!("{what} {} is neither a string nor a number", quoted(json)));
        self.unless_faulty(text_of(json).ok_or_else(fault))
    }

    /// Reads a score, which is a number or a string that holds one.
    #[inline(always)]
    pub fn score(&mut self) -> Option<f64> {
        if matches!(self.rest, [b'1'..=b'9', ..] | [b'0', b'.', ..])
            && let Some((score, len)) = number::leading_decimal(self.rest)
            && matches!(self.rest[len - 1..], [b'0'..=b'9', b',' | b']' | b'}', ..])
        {
            self.advance(len);
            return Some(score);
        }
        let len = self.rest.iter().take_while(|byte| !b",]}".contains(byte)).count();
        if let Ok(score) = serde_json::from_slice(&self.rest[..len]) {
            self.advance(len);
            return Some(score);
        }
        let text = self.text("score")?;
        self.unless_faulty(parse_score(&text))
    }
}

/// Returns the first fields of a JSON object, at most `limit`, each with its unparsed value. Returns `None` unless the text
/// is exactly one object.
pub fn fields_in_written_order(json: &str, limit: usize) -> Option<Vec<(String, &RawValue)>> {
    let (mut scanner, mut fields) = (Scanner { rest: json.as_bytes(), ..Scanner::default() }, Vec::new());
    scanner.each_field(|name, scanner| {
        let value = scanner.parsed()?;
        fields.extend((fields.len() < limit).then(|| (String::from_utf8_lossy(name).into(), value)));
        Some(())
    })?;
    scanner.rest.is_empty().then_some(fields)
}

/// Returns the text of a JSON string, unescaped and trimmed, or a JSON number exactly as it is written, so that a long
/// integer keeps all its digits. Returns `None` for any other value.
pub fn text_of(json: &str) -> Option<Cow<'_, [u8]>> {
    match json.as_bytes() {
        number @ [b'0'..=b'9' | b'-', ..] => Some(number.into()),
        _ => Some(trim(serde_json::from_str::<String>(json).ok()?.as_bytes()).to_vec().into()),
    }
}
