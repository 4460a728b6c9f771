//! The words with which programs write that a value is missing.

/// The words that are never a key or an id, since nobody would name anything so.
const NEVER_IDS: [&str; 4] = ["NaN", "nan", "\\N", "<NA>"];

/// Returns true if the text is empty, or is a word with which Hive, SQL exports, pandas, R, JavaScript, Google
/// Analytics or a spreadsheet writes a missing value. Some of them are ordinary words too: `NA` is also North America.
#[inline(always)]
pub fn is_null(text: &[u8]) -> bool {
    const NULLS: [&str; 10] =
        ["\\N", "null", "nan", "none", "NA", "N/A", "#N/A", "<NA>", "undefined", "(not set)"];
    match text {
        [] => true,
        [b'0'..=b'9' | 0x80.., ..] => false,
        _ if text.len() > "undefined".len() => false,
        _ => NULLS.iter().any(|null| text.eq_ignore_ascii_case(null.as_bytes())),
    }
}

/// Returns true if the text can only stand for a missing value, whatever the other ids of its file look like.
pub fn is_never_an_id(text: &[u8]) -> bool {
    NEVER_IDS.iter().any(|word| word.as_bytes() == text) || starts_with_spreadsheet_error(text)
}

/// Returns true if the text starts with what a spreadsheet saves for a formula that has failed, such as `#DIV/0!`.
pub fn starts_with_spreadsheet_error(text: &[u8]) -> bool {
    let Some(text) = text.strip_prefix(b"#") else {
        return matches!(text, [b'E', b'r', b'r', b':', b'5', _, _]);
    };
    // Each language has its own words, but they are all in capitals and, but for `N/A`, end with a mark.
    let word = text.split(|byte| b"\t\x01,;|\": ".contains(byte)).next().unwrap_or_default();
    let is_an_exclamation =
        matches!(word, [_, _, .., b'!' | b'?']) && !word.iter().any(u8::is_ascii_lowercase);
    is_an_exclamation || ["N/A", "N/D", "N/B", "NV", "Н/Д"].iter().any(|known| word == known.as_bytes())
}
