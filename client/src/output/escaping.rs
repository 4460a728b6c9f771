//! Makes other people's text safe to print.

/// Whether a character is a control character, or one that breaks a line or changes the order in which it is
/// shown.
pub(super) fn steers_terminal(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Escapes a text so that it stays on one line, and cannot steer a terminal.
pub fn printable(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    for c in text.chars() {
        if steers_terminal(c) { line.extend(c.escape_default()) } else { line.push(c) }
    }
    line
}

/// Spells a text as the value of a label in Prometheus's text format, with its quotes.
pub fn metric_label(text: &str) -> String {
    format!("\"{}\"", printable(text).replace('\\', "\\\\").replace('"', "\\\""))
}
