//! How all of a file's lines are read, and where one record takes several lines.

use super::columns::{Columns, Content};
use super::json::JsonFields;
use super::list::Form;
use super::splitter::Splitter;

/// How many line breaks a quoted name may hold.
pub const MOST_BREAKS: usize = 8;

#[derive(Clone, Debug, PartialEq)]
pub enum Format {
    Lists(Splitter),
    Columns(Columns),
    Json(JsonFields),
}

/// True if the line ends inside a NumPy array, which goes on in a line that starts with a space.
pub fn is_wrapped(line: &[u8]) -> bool {
    match memchr::memrchr2(b'[', b']', line) {
        Some(bracket) => line[bracket] == b'[',
        None => line.starts_with(b" "),
    }
}

impl Format {
    pub fn may_wrap_arrays(&self) -> bool {
        let syntax = match self {
            Self::Lists(splitter) => splitter.syntax,
            Self::Columns(Columns {
                content: Content::List(ids, _) | Content::ListWithScoresIn { ids, .. },
                ..
            }) => *ids,
            Self::Columns(_) | Self::Json(_) => return false,
        };
        syntax.form == Form::Literal
    }

    /// True if the line ends inside a quoted name.
    pub fn is_continued(&self, line: &[u8]) -> bool {
        match self {
            Self::Lists(splitter) => splitter.is_continued(line),
            Self::Columns(columns) => columns.is_continued(line),
            Self::Json(_) => false,
        }
    }

    /// Where to end a block of whole lines so that no record is cut in two.
    pub fn safe_cut(&self, text: &[u8]) -> usize {
        let line_start = |end: usize| memchr::memrchr(b'\n', &text[..end - 1]).map_or(0, |at| at + 1);
        let mut cut = text.len();
        while self.may_wrap_arrays() && cut > 0 && is_wrapped(&text[line_start(cut)..cut]) {
            cut = line_start(cut);
            // This line starts the array. An open bracket in the line before it is a fault of that line.
            if text[cut] != b' ' {
                break;
            }
        }
        if cut < text.len() {
            return cut;
        }
        let mut end = cut;
        for start in memchr::memrchr_iter(b'\n', text).skip(1).take(MOST_BREAKS).map(|at| at + 1) {
            let line = &text[start..end];
            let is_in_array = self.may_wrap_arrays() && (line.starts_with(b" ") || is_wrapped(line));
            if !is_in_array && self.is_continued(line) {
                return start;
            }
            end = start;
        }
        cut
    }
}
