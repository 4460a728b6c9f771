//! The format that all the lines of a file share, and the rules for a row whose text takes several lines.
//!
//! The text of one row is a *record*. It goes on past a line end in two cases: inside a quoted name, and inside an
//! array that NumPy has wrapped.

use super::columns::{Columns, Content};
use super::json::JsonFields;
use super::list::Form;
use super::splitter::Splitter;

/// The most line breaks that a quoted name may hold.
pub const MOST_BREAKS: usize = 8;

/// The way in which every line of one file is cut into a key and entries.
#[derive(Clone, Debug, PartialEq)]
pub enum Format {
    /// A key, perhaps a name, and a list.
    Lists(Splitter),
    /// Columns with known numbers.
    Columns(Columns),
    /// One JSON object on each line.
    Json(JsonFields),
}

/// Returns true if the line seems to end inside a NumPy array: its last square bracket is an opening one, or it has
/// none and starts with a space. NumPy starts each further line of a long array with a space.
pub fn is_wrapped(line: &[u8]) -> bool {
    match memchr::memrchr2(b'[', b']', line) {
        Some(bracket) => line[bracket] == b'[',
        None => line.starts_with(b" "),
    }
}

impl Format {
    /// Returns true if this format's lists are in brackets, so that one may be a NumPy array that is wrapped over
    /// several lines.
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

    /// Returns true if the line ends inside a quoted name, so that its record may go on in the next line.
    pub fn is_continued(&self, line: &[u8]) -> bool {
        match self {
            Self::Lists(splitter) => splitter.is_continued(line),
            Self::Columns(columns) => columns.is_continued(line),
            Self::Json(_) => false,
        }
    }

    /// Returns the offset at which to end a block so that no record is cut in two. `text` must consist of whole lines.
    /// The result is its length, or else the start of a record near its end that may go on beyond it.
    pub fn safe_cut(&self, text: &[u8]) -> usize {
        let line_start = |end: usize| memchr::memrchr(b'\n', &text[..end - 1]).map_or(0, |at| at + 1);
        let mut cut = text.len();
        while self.may_wrap_arrays() && cut > 0 && is_wrapped(&text[line_start(cut)..cut]) {
            cut = line_start(cut);
            // A line without a leading space is where the array starts, so the search ends here. If the line before it
            // also leaves a bracket open, that is a fault of that line.
            if text[cut] != b' ' {
                break;
            }
        }
        if cut < text.len() {
            return cut;
        }
        // No array is open. Look among the last few lines for one that ends inside a quoted name.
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
