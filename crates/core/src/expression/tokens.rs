//! Cuts the text of an expression into tokens.

use super::number::Number;
use super::operators::Operator;
use super::value::{Scalar, Value};
use std::borrow::Cow;

/// The tokens that are written with punctuation. Where one starts with another, as `**` does with `*`, the longer comes
/// first.
const MARKS: [(&str, Token); 21] = [
    ("??", Token::Otherwise),
    ("**", Token::Operator(Operator::Power)),
    (">=", Token::Operator(Operator::AtLeast)),
    ("<=", Token::Operator(Operator::AtMost)),
    ("==", Token::Operator(Operator::Equal)),
    ("!=", Token::Operator(Operator::Unequal)),
    ("&&", Token::Operator(Operator::And)),
    ("||", Token::Operator(Operator::Or)),
    ("*", Token::Operator(Operator::Times)),
    ("/", Token::Operator(Operator::Over)),
    ("%", Token::Operator(Operator::Remainder)),
    ("+", Token::Operator(Operator::Plus)),
    ("-", Token::Operator(Operator::Minus)),
    (">", Token::Operator(Operator::Greater)),
    ("<", Token::Operator(Operator::Less)),
    ("!", Token::Not),
    ("(", Token::Mark(b'(')),
    (")", Token::Mark(b')')),
    ("[", Token::Mark(b'[')),
    ("]", Token::Mark(b']')),
    (",", Token::Mark(b',')),
];

/// One word, number, string or sign of an expression.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Token<'a> {
    Literal(Value<'a>),
    /// A field, by its name without the leading `.`.
    Field(&'a [u8]),
    /// A parameter, by its name without the leading `$`.
    Parameter(&'a [u8]),
    Operator(Operator),
    Not,
    /// The name of the function `age`.
    Age,
    /// The operator `??`.
    Otherwise,
    /// A bracket or a comma.
    Mark(u8),
    End,
}

/// The token that starts a text, with its length in bytes. The error says why the text starts with no valid token.
type Cut<'a> = Result<(Token<'a>, usize), &'static str>;

fn is_name_byte(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || *byte == b'_'
}

/// Whether `$name` could refer to a parameter with this name: it has only ASCII letters, digits and `_`, and is not
/// empty.
pub fn is_parameter_name(name: &[u8]) -> bool {
    !name.is_empty() && name.iter().all(is_name_byte)
}

/// The longest start of the text in which every byte `belongs`.
fn leading(text: &[u8], belongs: impl Fn(&u8) -> bool) -> &[u8] {
    &text[..text.iter().take_while(|byte| belongs(byte)).count()]
}

/// Reads the token at the start of `text`, which must not begin with white space.
pub(super) fn first_token(text: &[u8]) -> Cut<'_> {
    match text {
        [] => Ok((Token::End, 0)),
        [b'0'..=b'9', ..] => first_number(text),
        [quote @ (b'"' | b'\''), inside @ ..] => first_string(inside, *quote),
        [b'.', rest @ ..] => {
            match leading(rest, |byte| is_name_byte(byte) || *byte == b'-' || !byte.is_ascii()) {
                [] => Err("a field's name must follow the dot"),
                name => Ok((Token::Field(name), 1 + name.len())),
            }
        }
        [b'$', rest @ ..] => match leading(rest, is_name_byte) {
            [] => Err("a parameter's name must follow the $"),
            name => Ok((Token::Parameter(name), 1 + name.len())),
        },
        [first, ..] if first.is_ascii_alphabetic() => first_word(text),
        _ => first_mark(text),
    }
}

fn first_mark(text: &[u8]) -> Cut<'_> {
    match MARKS.iter().find(|(mark, _)| text.starts_with(mark.as_bytes())) {
        Some((mark, token)) => Ok((token.clone(), mark.len())),
        None if text.starts_with(b"=") => Err("compare with =="),
        None => Err("this is no part of the language"),
    }
}

fn first_word(text: &[u8]) -> Cut<'_> {
    let word = leading(text, u8::is_ascii_alphabetic);
    let token = match word {
        b"and" => Token::Operator(Operator::And),
        b"or" => Token::Operator(Operator::Or),
        b"in" => Token::Operator(Operator::In),
        b"not" => Token::Not,
        b"age" => Token::Age,
        b"null" => Token::Literal(Value::UNKNOWN),
        b"true" => Token::Literal(Value::Scalar(Scalar::Boolean(true))),
        b"false" => Token::Literal(Value::Scalar(Scalar::Boolean(false))),
        _ => {
            return Err(
                "this word is unknown; a field starts with a dot, text is in quotes, and operators are in lower case",
            );
        }
    };
    Ok((token, word.len()))
}

fn first_number(text: &[u8]) -> Cut<'_> {
    let goes_on = |at: usize| match text[at] {
        b'0'..=b'9' | b'.' | b'e' | b'E' => true,
        b'+' | b'-' => text[at - 1].eq_ignore_ascii_case(&b'e'),
        _ => false,
    };
    let len = (1..text.len()).find(|&at| !goes_on(at)).unwrap_or(text.len());
    let number = Number::spelled_by(&text[..len]).ok_or("this is not a number")?;
    Ok((Token::Literal(Value::Scalar(Scalar::Number(number))), len))
}

/// Reads a string, from the text that follows its opening quote. A backslash escapes a quote or another backslash, and
/// before any other byte stands for itself.
fn first_string(inside: &[u8], quote: u8) -> Cut<'_> {
    let mut text = Vec::new();
    let mut rest = inside;
    loop {
        match rest {
            [] => return Err("this string is not closed"),
            [byte, after @ ..] if *byte == quote => {
                return Ok((Token::Literal(Value::Text(Cow::Owned(text))), 1 + inside.len() - after.len()));
            }
            [b'\\', byte @ (b'"' | b'\'' | b'\\'), after @ ..] | [byte, after @ ..] => {
                text.push(*byte);
                rest = after;
            }
        }
    }
}
