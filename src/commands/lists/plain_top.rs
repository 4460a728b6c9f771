//! The short path for the most frequent call, `RECO.TOPN key n [OF id] [WITHSCORES | JSON]`. It skips the parsing and
//! the filters that the other options need, and asks the list for its first entries in one loop. Any call that it does
//! not recognise, and so every error in the arguments, is left to `top`.
//!
//! Without this path, ten entries cost the server 12% more from an index, 17% more from a board and 27% more from a
//! row key. As JSON they cost 37% more from an index and 53% more from a row key.

use super::shared::ListName;
use reco_base::error::Result;
use reco_base::reply::{Bytes, Reply, Written};
use reco_core::list::{Head, HeadJson, RankedList};
use reco_server::{Call, Text};

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Ids,
    WithScores,
    Json,
}

pub struct PlainTop<'a> {
    pub list: ListName<'a>,
    pub count: usize,
    pub form: Form,
}

impl<'a> PlainTop<'a> {
    #[inline]
    pub fn recognise(arguments: &'a [Text]) -> Option<Self> {
        let is = |word: &Text, keyword: &[u8]| word.bytes().eq_ignore_ascii_case(keyword);
        let [key, count, options @ ..] = arguments else { return None };
        let (row, options) = match options {
            [of, id, rest @ ..] if is(of, b"OF") => (Some(id.bytes()), rest),
            _ => (None, options),
        };
        let form = match options {
            [] => Form::Ids,
            [word] if is(word, b"JSON") => Form::Json,
            [word] if is(word, b"WITHSCORES") => Form::WithScores,
            _ => return None,
        };
        // A longer read gains little, and should not be held in memory.
        let digit = |byte: u8| char::from(byte).to_digit(10);
        let count = match *count.bytes() {
            [ones] => digit(ones)?,
            [tens, ones] => 10 * digit(tens)? + digit(ones)?,
            [b'1', b'0', b'0'] => 100,
            _ => return None,
        } as usize;
        if count == 0 { None } else { Some(Self { list: ListName { key, row, label: None }, count, form }) }
    }

    /// `None`, with nothing replied, if this list has no quick way to its head.
    #[inline]
    pub fn reply(&self, call: &Call, list: &dyn RankedList) -> Option<Result<()>> {
        if self.form == Form::Json {
            let mut json = HeadJson::new();
            list.read_head_json(self.count, &mut json)?;
            return Some(call.reply(Bytes(&json)));
        }
        let mut head = Head { with_scores: self.form == Form::WithScores, ..Head::default() };
        list.read_head(self.count, &mut head)?;
        Some(call.reply(Written(|out| head.write(out))))
    }
}
