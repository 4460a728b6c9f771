//! Recognises the lines that hold no data: blank lines, a spreadsheet's empty rows such as `,,,`, and comments.

use crate::value::{starts_with_spreadsheet_error, trim};

/// The rule for which lines that start with `#` are comments. One that starts with `#N/A` or the like never is.
#[derive(Clone, Copy, PartialEq)]
pub enum Comments {
    Any,
    /// A `#` right before a digit or a letter starts no comment, because an order may be called `#1001`.
    NotIds,
}

impl Comments {
    /// Returns true for a line that holds no data.
    #[inline]
    pub fn ignores(self, line: &[u8]) -> bool {
        match comment_in(line) {
            None if line.first().is_some_and(u8::is_ascii_alphanumeric) => false,
            Some(text) => self == Self::Any || !text.first().is_some_and(u8::is_ascii_alphanumeric),
            None => trim(line).iter().all(|byte| b" \t,;\"\x01".contains(byte)),
        }
    }
}

/// Returns the text after the `#` with which the line starts, unless that is a spreadsheet's error.
#[inline]
pub fn comment_in(line: &[u8]) -> Option<&[u8]> {
    let line = trim(line);
    let line = line.strip_prefix(b"\"").unwrap_or(line);
    line.strip_prefix(b"#").filter(|_| !starts_with_spreadsheet_error(line))
}

/// Returns true if the `#` that starts a comment may be part of a key, as in `#summer⇥21,22`.
pub fn commented_key(line: &[u8]) -> bool {
    matches!(comment_in(line), Some([next, ..]) if !b" #".contains(next))
}
