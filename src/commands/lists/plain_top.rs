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

/// The shape of the reply to a plain `RECO.TOPN`.
#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Ids,
    WithScores,
    Json,
}

/// A call of `RECO.TOPN` that is plain enough for the short path.
pub struct PlainTop<'a> {
    pub list: ListName<'a>,
    pub count: usize,
    pub form: Form,
}

impl<'a> PlainTop<'a> {
    /// Reads the arguments as a plain call for 1 to 100 entries. Gives `None` for any other call, valid or not.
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
        // Only counts up to 100 are taken. A longer read gains little here, and should not be held in memory.
        let digit = |byte: u8| char::from(byte).to_digit(10);
        let count = match *count.bytes() {
            [ones] => digit(ones)?,
            [tens, ones] => 10 * digit(tens)? + digit(ones)?,
            [b'1', b'0', b'0'] => 100,
            _ => return None,
        } as usize;
        if count == 0 {
            None
        } else {
            Some(Self { list: ListName { key, row, label: None, view: None, ago: None }, count, form })
        }
    }

    /// Replies with the first entries of the list. Gives `None`, having sent nothing, if the list has no shortcut to
    /// them.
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
