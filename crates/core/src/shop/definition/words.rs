//! Cuts a recipe's text into words, and tells the blanks among them from plain text.

use crate::expression::is_parameter_name;
use reco_base::error::{Result, fail, quoted};

/// The name in the blank that stands for all the ids of a call's `ITEMS`.
pub const ITEMS: &str = "items";
/// The name in the blank that stands for the first of those ids.
pub const ITEM: &str = "item";

/// Cuts a text at white space. A word that starts with a quote runs up to the next quote of that kind. Within it, a
/// backslash before that quote or before a backslash makes that an ordinary character.
pub fn split(text: &[u8]) -> Result<Vec<Vec<u8>>> {
    let (mut words, mut rest) = (Vec::new(), text.trim_ascii());
    while let Some(&first) = rest.first() {
        let (word, after) = if matches!(first, b'\'' | b'"') {
            first_quoted(rest)?
        } else {
            let (word, after) =
                rest.split_at(rest.iter().position(u8::is_ascii_whitespace).unwrap_or(rest.len()));
            (word.to_vec(), after)
        };
        words.push(word);
        rest = after.trim_ascii_start();
    }
    Ok(words)
}

/// Reads the quoted word at the start of a text, and gives it with the text that follows.
fn first_quoted(text: &[u8]) -> Result<(Vec<u8>, &[u8])> {
    let (quote, mut rest, mut word) = (text[0], &text[1..], Vec::new());
    loop {
        rest = match rest {
            [b'\\', escaped, after @ ..] if [quote, b'\\'].contains(escaped) => {
                word.push(*escaped);
                after
            }
            [last, after @ ..] if *last == quote => {
                if after.first().is_some_and(|next| !next.is_ascii_whitespace()) {
                    fail!("a space must follow the closing quote, before {}", quoted(after));
                }
                return Ok((word, after));
            }
            [byte, after @ ..] => {
                word.push(*byte);
                after
            }
            [] => fail!("the quote before {} is not closed", quoted(&text[1..])),
        };
    }
}

/// What a word means that stands where a key, an id or a name is expected.
pub enum Meaning<'a> {
    Plain(Vec<u8>),
    /// `@` and a name: an event, [`ITEMS`] or [`ITEM`].
    At(&'a [u8]),
    /// `$` and the name of a parameter.
    Parameter(&'a [u8]),
}

/// Fails for a word such as `viewed:$user`. It would be taken as it is written, which is surely not what was meant.
pub fn meaning_of(word: &[u8]) -> Result<Meaning<'_>> {
    match word {
        [b'@', name @ ..] if !name.is_empty() && name[0] != b'@' => return Ok(Meaning::At(name)),
        [b'$', name @ ..] if is_parameter_name(name) => return Ok(Meaning::Parameter(name)),
        _ => {}
    }
    let (mut plain, mut bytes) = (Vec::new(), word.iter());
    while let Some(&byte) = bytes.next() {
        if matches!(byte, b'@' | b'$') && bytes.next() != Some(&byte) {
            fail!(
                "a blank must be a whole word, not a part of {}; write @@ or $$ for the sign itself",
                quoted(word)
            );
        }
        plain.push(byte);
    }
    Ok(Meaning::Plain(plain))
}
