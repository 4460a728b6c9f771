//! Reads and writes the JSON of a row key: `[[id,score],…]` or `[id,…]`, with any spacing.
//!
//! The reader does not use a JSON library, for two reasons. It stops as soon as it has the entries that were asked for.
//! And it keeps a numeric id as text, where a library would round a long one to a double.

use super::compact_json;
use super::entry::{Entry, Score, Spelling};
use super::head::{Head, HeadJson};
use super::ranked_list::{End, RankedList, Visit, go_on_if};
use reco_base::error::{Error, Result, error};
use reco_base::json::{append_json, put_string};
use reco_base::number;
use reco_base::reply::Reply;
use std::borrow::Cow;
use std::ops::ControlFlow;

/// The text of a row key, as a ranked list. It is parsed on each read, and only as far as the read goes.
pub struct JsonList<'a>(pub &'a [u8]);

impl RankedList for JsonList<'_> {
    fn len(&self) -> Result<usize> {
        let mut len = 0;
        self.read(|_| {
            len += 1;
            go_on_if(true)
        })?;
        Ok(len)
    }

    fn scan<'a>(&'a self, from: End, mut skip: usize, visit: Visit<Entry<'a>>) -> Result<()> {
        if from == End::Top {
            return self.read(|entry| {
                if skip == 0 {
                    return visit(entry);
                }
                skip -= 1;
                go_on_if(true)
            });
        }
        let mut entries = Vec::new();
        self.read(|entry| {
            entries.push(entry);
            go_on_if(true)
        })?;
        for entry in entries.into_iter().rev().skip(skip) {
            if visit(entry)?.is_break() {
                break;
            }
        }
        Ok(())
    }

    fn read_head<'a>(&'a self, count: usize, head: &mut Head<'a>) -> Option<()> {
        compact_json::read_head(self.0, count, head)
    }

    fn read_head_json(&self, count: usize, json: &mut HeadJson) -> Option<()> {
        compact_json::read_head_json(self.0, count, json)
    }
}

impl<'a> JsonList<'a> {
    /// Parses the entries from the top and visits each, until `visit` breaks off. It fails at the first byte that does
    /// not belong in such a list.
    #[inline]
    fn read(&self, mut visit: impl FnMut(Entry<'a>) -> Result<ControlFlow<()>>) -> Result<()> {
        let mut scanner = Scanner { text: self.0, at: 0 };
        if !scanner.take(b'[') {
            return Err(not_a_list(scanner.at));
        }
        let mut is_closed = scanner.take(b']');
        while !is_closed {
            let Some(entry) = scanner.entry() else { return Err(not_a_list(scanner.at)) };
            // An entry is visited only once its separator has been checked, so `[12x` never gives the id 12.
            is_closed = !scanner.take(b',');
            if is_closed && !scanner.take(b']') {
                return Err(not_a_list(scanner.at));
            }
            if visit(entry)?.is_break() {
                return Ok(());
            }
        }
        if scanner.peek().is_some() {
            return Err(not_a_list(scanner.at));
        }
        Ok(())
    }
}

#[cold]
fn not_a_list(at: usize) -> Error {
    error!(WrongType, "the string is not a JSON list of ids or [id,score] pairs (at byte {at})")
}

/// A reading position in a row key's text. Its methods give `None` or false if the text is not what they expect.
struct Scanner<'a> {
    text: &'a [u8],
    /// The offset of the next byte to read.
    at: usize,
}

impl<'a> Scanner<'a> {
    /// Skips white space, and gives the next byte without taking it.
    #[inline(always)]
    fn peek(&mut self) -> Option<u8> {
        loop {
            match *self.text.get(self.at)? {
                b' ' | b'\t' | b'\n' | b'\r' => self.at += 1,
                byte => return Some(byte),
            }
        }
    }

    /// Takes `byte` if it comes next after any white space, and gives whether it did.
    #[inline(always)]
    fn take(&mut self, byte: u8) -> bool {
        let found = self.text.get(self.at) == Some(&byte) || self.peek() == Some(byte);
        self.at += usize::from(found);
        found
    }

    /// Takes one entry, which is a bare id or an `[id,score]` pair.
    #[inline(always)]
    fn entry(&mut self) -> Option<Entry<'a>> {
        let is_pair = self.take(b'[');
        let (id, spelling) = match self.peek()? {
            b'"' => (self.string()?, Spelling::String),
            _ => (self.number()?.into(), Spelling::Number),
        };
        let mut score = Score::None;
        if is_pair {
            if !self.take(b',') {
                return None;
            }
            score = self.score()?;
            if !self.take(b']') {
                return None;
            }
        }
        Some(Entry { id, spelling, score })
    }

    /// Takes a score. The usual kind, such as `0.25` right before the closing bracket, is parsed in a single pass.
    #[inline(always)]
    fn score(&mut self) -> Option<Score> {
        self.peek()?;
        let rest = &self.text[self.at..];
        if let [b'0', b'.', b'0'..=b'9', ..] = rest
            && let Some((value, len)) = number::leading_decimal(rest)
            && rest.get(len) == Some(&b']')
        {
            self.at += len;
            return Some(Score::Float(value));
        }
        self.unusual_score()
    }

    /// Takes a score that is any JSON number, or a word that stands for an infinite or missing one.
    fn unusual_score(&mut self) -> Option<Score> {
        // `NaN` and the infinities are not JSON, but Python's `json.dumps` writes them.
        let words = [
            ("null", Score::None),
            ("NaN", Score::None),
            ("Infinity", Score::Float(f64::INFINITY)),
            ("-Infinity", Score::Float(f64::NEG_INFINITY)),
        ];
        if let Some(text) = self.number() {
            return number::parse(text).map(Score::Float);
        }
        let (word, score) =
            words.into_iter().find(|(word, _)| self.text[self.at..].starts_with(word.as_bytes()))?;
        self.at += word.len();
        Some(score)
    }

    /// Takes a JSON number, and gives its text.
    #[inline(always)]
    fn number(&mut self) -> Option<&'a [u8]> {
        let rest = &self.text[self.at..];
        let digits_end = |start: usize| {
            let count = rest.get(start..)?.iter().take_while(|byte| byte.is_ascii_digit()).count();
            if count == 0 { None } else { Some(start + count) }
        };
        let sign = usize::from(rest.first() == Some(&b'-'));
        let mut end = digits_end(sign)?;
        if rest[sign] == b'0' && end > sign + 1 {
            return None;
        }
        if rest.get(end) == Some(&b'.') {
            end = digits_end(end + 1)?;
        }
        if let Some(b'e' | b'E') = rest.get(end) {
            let has_sign = matches!(rest.get(end + 1), Some(b'+' | b'-'));
            end = digits_end(end + 1 + usize::from(has_sign))?;
        }
        self.at += end;
        Some(&rest[..end])
    }

    /// Takes the JSON string whose opening quote comes next, and gives its content. Only one with escapes is copied.
    fn string(&mut self) -> Option<Cow<'a, [u8]>> {
        let rest = &self.text[self.at..];
        let end = 1 + rest[1..].iter().position(|&byte| matches!(byte, b'"' | b'\\' | ..b' '))?;
        if rest[end] == b'"' {
            self.at += end + 1;
            return Some(rest[1..end].into());
        }
        let mut strings = serde_json::Deserializer::from_slice(rest).into_iter::<String>();
        let unescaped = strings.next()?.ok()?;
        self.at += strings.byte_offset();
        Some(unescaped.into_bytes().into())
    }
}

/// The JSON of a row key while it is being written, one entry at a time.
pub struct JsonRow(Vec<u8>);

impl JsonRow {
    #[inline]
    pub fn with_room_for(entries: usize) -> Self {
        let mut text = Vec::with_capacity(2 + 20 * entries);
        text.push(b'[');
        Self(text)
    }

    /// Appends an entry. If `last` is given, it becomes a further element of the entry, as in `[id,score,last]`.
    #[inline]
    pub fn push(&mut self, Entry { id, spelling, score }: &Entry, last: Option<impl Reply>) {
        let mut out = std::mem::take(&mut self.0);
        if out.len() > 1 {
            out.push(b',');
        }
        let is_array = *score != Score::None || last.is_some();
        if is_array {
            out.push(b'[');
        }
        if *spelling == Spelling::Number || (*spelling == Spelling::Auto && number::is_plain_integer(id)) {
            out.extend_from_slice(id);
        } else {
            put_string(&mut out, id);
        }
        if *score != Score::None {
            out.push(b',');
            out = append_json(out, score);
        }
        if let Some(last) = last {
            out.push(b',');
            out = append_json(out, &last);
        }
        if is_array {
            out.push(b']');
        }
        self.0 = out;
    }

    /// Closes the list, and gives its text.
    #[inline]
    pub fn finish(mut self) -> Vec<u8> {
        self.0.push(b']');
        self.0
    }
}
