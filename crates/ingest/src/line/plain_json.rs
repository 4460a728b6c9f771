//! The tight loop for JSON Lines, which takes less than half the time of serde_json. It gives up at any
//! escape, null or fault, and leaves that line to serde_json, so it must take nothing that is not JSON.

use super::entries::EntryParser;
use super::pick::Pick;
use super::words::trim;
use reco_base::{digits, number};
use reco_core::index::Batch;
use reco_core::list::LONGEST_ID;
use serde::de::IgnoredAny;

/// Adds the line's entries to the batch's open row, and gives its key. `None` may leave some of them there.
pub fn parse<'a>(line: &'a str, pick: &Pick, parser: &EntryParser, batch: &mut Batch) -> Option<&'a [u8]> {
    let mut scanner = Scanner { rest: line.as_bytes(), parser, batch, key: None };
    scanner.value(pick)?;
    scanner.key.filter(|_| scanner.rest.is_empty())
}

struct Scanner<'a, 'b> {
    /// It never starts with a space, but at the start of the line.
    rest: &'a [u8],
    parser: &'b EntryParser<'b>,
    batch: &'b mut Batch,
    key: Option<&'a [u8]>,
}

impl<'a> Scanner<'a, '_> {
    #[inline(always)]
    fn advance(&mut self, len: usize) {
        self.rest = &self.rest[len..];
        while let [b' ', later @ ..] = self.rest {
            self.rest = later;
        }
    }

    #[inline(always)]
    fn take(&mut self, mark: u8) -> Option<()> {
        self.rest = self.rest.strip_prefix(&[mark])?;
        self.advance(0);
        Some(())
    }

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

    /// A string, or the digits of an integer. If a fraction follows, no mark will.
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

    /// One or more elements with commas between them, and the marks around them.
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
