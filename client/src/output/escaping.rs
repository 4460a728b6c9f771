//! Makes other people's text safe to print.

/// Control characters, and those that reorder or break a line.
pub(super) fn steers_terminal(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Text that stays on its line and cannot steer a terminal.
pub fn printable(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    for c in text.chars() {
        if steers_terminal(c) { line.extend(c.escape_default()) } else { line.push(c) }
    }
    line
}

/// A URL given in the wrong place gets quoted as a file, an index or a stray argument.
pub(super) fn without_password(text: &str) -> String {
    let schemes = ["redis://", "rediss://", "valkey://", "valkeys://"];
    let start = schemes.iter().filter_map(|scheme| Some(text.find(scheme)? + scheme.len())).min();
    match start.zip(text.rfind('@')) {
        Some((start, end)) if start < end => format!("{}***{}", &text[..start], &text[end..]),
        _ => text.into(),
    }
}

pub(super) fn hide_passwords(value: &mut serde_json::Value) {
    match value {
        serde_json::Value::String(text) => *text = without_password(text),
        serde_json::Value::Array(items) => items.iter_mut().for_each(hide_passwords),
        serde_json::Value::Object(fields) => fields.values_mut().for_each(hide_passwords),
        _ => {}
    }
}

/// A label's value in Prometheus's text format, with its quotes.
pub fn metric_label(text: &str) -> String {
    format!("\"{}\"", printable(&without_password(text)).replace('\\', "\\\\").replace('"', "\\\""))
}
