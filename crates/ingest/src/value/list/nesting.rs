//! Finds the *top level* of a text: the bytes that are outside all its brackets and quotes. In `(21, 0.9), 'a,b'`, only
//! the comma and the space between the two elements are at the top level.

use crate::value::fault::{Fault, bad};
use reco_base::error::quoted;

/// Calls `visit` with the offset of each byte that is outside all brackets and quotes. The brackets and quotes
/// themselves are not visited. Fails if they are unbalanced.
#[inline]
pub fn for_each_at_top(text: &[u8], mut visit: impl FnMut(usize) -> Result<(), Fault>) -> Result<(), Fault> {
    let mut depth = 0_usize;
    let mut at = 0;
    while let Some(&byte) = text.get(at) {
        match byte {
            b'[' | b'(' | b'{' => depth += 1,
            b']' | b')' | b'}' if depth == 0 => bad!("{} closes a bracket that is not open", quoted(text)),
            b']' | b')' | b'}' => depth -= 1,
            b'\'' | b'"' if may_start_a_string(&text[..at]) => match string_len(&text[at..]) {
                Some(len) => at += len - 1,
                None => bad!("{} leaves a quote open", quoted(text)),
            },
            _ if depth == 0 => visit(at)?,
            _ => {}
        }
        at += 1;
    }
    if depth > 0 {
        bad!("{} leaves a bracket open", quoted(text));
    }
    Ok(())
}

/// Returns true if a quote that follows the text `before` may open a string. It may at the start of a value, also after
/// Python's prefix `b` or `u`. The quotes in `Bob's` and `12" RULER` open none.
fn may_start_a_string(before: &[u8]) -> bool {
    let before = before.strip_suffix(b"b").or(before.strip_suffix(b"u")).unwrap_or(before);
    before.last().is_none_or(|byte| byte.is_ascii_whitespace() || b"[({,:=".contains(byte))
}

/// Returns the length of the quoted string at the start of `text`, including both quotes, or `None` if the string is
/// not closed. The first byte of `text` must be the opening quote.
pub fn string_len(text: &[u8]) -> Option<usize> {
    let quote = *text.first()?;
    let mut at = 1;
    loop {
        match *text.get(at)? {
            b'\\' => at += 2,
            byte if byte == quote => return Some(at + 1),
            _ => at += 1,
        }
    }
}

/// Splits the text at the separators that are outside all brackets and quotes, and calls `visit` with each piece,
/// trimmed. Blank pieces are passed over.
#[inline]
pub fn for_each_piece<'a>(
    text: &'a [u8],
    is_separator: impl Fn(u8) -> bool,
    mut visit: impl FnMut(&'a [u8]) -> Result<(), Fault>,
) -> Result<(), Fault> {
    let mut start = 0;
    let mut end_piece = |end: usize| {
        let piece = text[start..end].trim_ascii();
        start = end + 1;
        if piece.is_empty() { Ok(()) } else { visit(piece) }
    };
    for_each_at_top(text, |at| if is_separator(text[at]) { end_piece(at) } else { Ok(()) })?;
    end_piece(text.len())
}

/// Returns the text without its first and last bytes, if they are an opening and a closing bracket of the same kind.
pub fn inside_brackets(text: &[u8]) -> Option<&[u8]> {
    match text {
        [b'[', inside @ .., b']'] | [b'(', inside @ .., b')'] | [b'{', inside @ .., b'}'] => Some(inside),
        _ => None,
    }
}
