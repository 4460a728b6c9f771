//! The parsers of the values that more than one flag takes.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use reco_protocol::options::{ChosenColumns, is_percentage};

/// Makes the parser of a flag that takes the same words as one of the module's options. `choices` has each word
/// with its value. The help shows the words in lower case.
pub fn choice<T: Copy + Send + Sync>(choices: &'static [(&str, T)]) -> impl TypedValueParser<Value = T> {
    let words = PossibleValuesParser::new(choices.iter().map(|(word, _)| word.to_lowercase()));
    words.try_map(|given| {
        let chosen = choices.iter().find(|(word, _)| word.eq_ignore_ascii_case(&given));
        chosen.map(|&(_, value)| value).ok_or("expected one of the possible values")
    })
}

pub fn parse_columns(text: &str) -> Result<ChosenColumns, &'static str> {
    ChosenColumns::parse(text).map_err(|_| "expected different names, or numbers from 1")
}

/// Reads a percentage from 0 to 100, with or without a `%` after it.
pub fn parse_percent(text: &str) -> Result<f64, &'static str> {
    let percent = text.strip_suffix('%').unwrap_or(text).parse().ok();
    percent.filter(|&percent| is_percentage(percent)).ok_or("expected a percentage from 0 to 100")
}

/// Reads `NAME=VALUE`.
pub fn parse_assignment(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) =
        text.split_once('=').filter(|(name, _)| !name.is_empty()).ok_or("expected a name, = and a value")?;
    Ok((name.into(), value.into()))
}
