//! The fast parser for ordinary lines of JSON Lines, which takes less than half the time of serde_json.
//!
//! It gives up at any escape, null, empty list or fault in the values that it picks, and the caller then hands the line
//! to serde_json. A line that it accepts is not checked again, so it must accept nothing that is not valid JSON.

use super::entries::EntryParser;
use super::pick::Pick;
use super::words::trim;
use reco_base::{digits, number};
use reco_core::index::Batch;
use reco_core::list::LONGEST_ID;
use serde::de::IgnoredAny;

/// Adds the line's entries to the batch's open row, and returns the line's key. Returns `None` if it gives up, and the
/// caller must then drop any entries that have been added.
pub fn parse<'a>(line: &'a str, pick: &Pick, parser: &EntryParser, batch: &mut Batch) -> Option<&'a [u8]> {
    let mut scanner = Scanner { rest: line.as_bytes(), parser, batch, key: None };
    scanner.value(pick)?;
    scanner.key.filter(|_| scanner.rest.is_empty())
}

/// A cursor over one line of JSON. Each method reads one piece of the line, or returns `None` to give up.
struct Scanner<'a, 'b> {
    /// The text that has not been read yet. The spaces after a piece are skipped with it, so this starts with a space
    /// only if the line does.
    rest: &'a [u8],
    parser: &'b EntryParser<'b>,
    batch: &'b mut Batch,
    key: Option<&'a [u8]>,
}

impl<'a> Scanner<'a, '_> {
    /// Moves past `len` bytes and any spaces after them.
    #[inline(always)]
    fn advance(&mut self, len: usize) {
        self.rest = &self.rest[len..];
        while let [b' ', later @ ..] = self.rest {
            self.rest = later;
        }
    }

    /// Moves past the byte `mark`, such as a comma or a bracket, if that comes next.
    #[inline(always)]
    fn take(&mut self, mark: u8) -> Option<()> {
        self.rest = self.rest.strip_prefix(&[mark])?;
        self.advance(0);
        Some(())
    }

    /// Reads a string that has no escapes, and returns its text.
    #[inline(always)]
    fn string(&mut self) -> Option<&'a [u8]> {
        let inside = self.rest.strip_prefix(b"\"")?;
        let len = inside.iter().position(|byte| matches!(byte, b'"' | b'\\' | ..0x20))?;
        if inside[len] != b'"' {
            return None;
        }
        self.advance(len + 2);
        Some(&inside[..len])
    }

    /// Reads a key or an id: a string, or the digits of an unsigned integer. Of a number such as `1.5` it reads only
    /// the `1`, and the line is then given up because no comma or bracket comes next.
    #[inline(always)]
    fn id(&mut self) -> Option<&'a [u8]> {
        let len = match self.rest.first()? {
            b'"' => return self.string().map(trim),
            b'0' => 1,
            _ => digits::count(self.rest),
        };
        let digits = &self.rest[..len];
        self.advance(len);
        (len > 0).then_some(digits)
    }

    #[inline(always)]
    fn add_id(&mut self) -> Option<()> {
        let is_string = self.rest.starts_with(b"\"");
        let id = self.id()?;
        if is_string || id.len() > LONGEST_ID {
            return self.parser.add_lone_id(id, self.batch).ok();
        }
        self.batch.push_id(id);
        Some(())
    }

    /// Reads a number, and adds it to the open row as a score. A plain decimal is read here, and any other number by
    /// serde_json.
    #[inline(always)]
    fn add_score(&mut self) -> Option<()> {
        let starts_as_json = matches!(self.rest, [b'1'..=b'9', ..] | [b'0', b'.', ..]);
        let (score, len) = match number::leading_decimal(self.rest) {
            Some((score, len))
                if starts_as_json
                    && matches!(self.rest[len - 1..], [b'0'..=b'9', b',' | b']' | b'}', ..]) =>
            {
                (score, len)
            }
            _ => {
                let len = self.rest.iter().position(|byte| b",]}".contains(byte))?;
                (serde_json::from_slice(&self.rest[..len]).ok()?, len)
            }
        };
        self.batch.push_score(score);
        self.advance(len);
        Some(())
    }

    /// Reads an array or an object that is not empty: the bracket `open`, elements with commas between them, and the
    /// bracket `close`. The function `element` reads each element.
    #[inline(always)]
    fn each(
        &mut self,
        [open, close]: [u8; 2],
        mut element: impl FnMut(&mut Self) -> Option<()>,
    ) -> Option<()> {
        self.take(open)?;
        loop {
            element(self)?;
            if self.take(b',').is_none() {
                return self.take(close);
            }
        }
    }

    /// Reads a field's name and the colon after it, and returns the name.
    #[inline(always)]
    fn name(&mut self) -> Option<&'a [u8]> {
        let name = self.string()?;
        self.take(b':').map(|()| name)
    }

    fn skip_value(&mut self) -> Option<()> {
        let mut values = serde_json::Deserializer::from_slice(self.rest).into_iter::<IgnoredAny>();
        values.next()?.ok()?;
        self.advance(values.byte_offset());
        Some(())
    }

    /// Reads one JSON value, and takes from it what `pick` says.
    fn value(&mut self, pick: &Pick) -> Option<()> {
        match pick {
            Pick::Key => self.id().map(|key| self.key = Some(key)),
            Pick::Id => self.add_id(),
            Pick::Score => self.add_score(),
            Pick::Each(pick) => self.each(*b"[]", |scanner| scanner.value(pick)),
            Pick::Tuple => {
                self.take(b'[')?;
                self.add_id()?;
                self.take(b',')?;
                self.add_score()?;
                self.take(b']')
            }
            Pick::IdOrTuple => self.value(if self.rest.starts_with(b"[") { &Pick::Tuple } else { &Pick::Id }),
            Pick::Fields(picks) => self.each(*b"{}", |scanner| {
                let name = scanner.name()?;
                match picks.iter().find(|(wanted, _)| wanted.as_bytes() == name) {
                    Some((_, pick)) => scanner.value(pick),
                    None => scanner.skip_value(),
                }
            }),
            Pick::ScoresById => self.each(*b"{}", |scanner| {
                let id = trim(scanner.name()?);
                scanner.parser.add_lone_id(id, scanner.batch).ok()?;
                scanner.add_score()
            }),
            Pick::List(..) => None,
        }
    }
}
