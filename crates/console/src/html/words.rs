//! Spells numbers, times and texts for people.

use jiff::Timestamp;
use maud::{Markup, html};
use reco_client::messages::units::duration;

/// What stands where there is no value.
pub const NOTHING: &str = "–";

/// Spells a whole number with commas, as in `1,250,000`.
pub fn count(number: impl ToString) -> String {
    let digits = number.to_string();
    let mut spelled = String::new();
    for (at, digit) in digits.chars().enumerate() {
        if at > 0 && (digits.len() - at).is_multiple_of(3) && spelled != "-" {
            spelled.push(',');
        }
        spelled.push(digit);
    }
    spelled
}

/// Spells a number with its noun, as in `1 row` or `2 rows`.
pub fn counted(number: impl ToString, one: &str, several: &str) -> String {
    let number = count(number);
    format!("{number} {}", if number == "1" { one } else { several })
}

/// Spells a score with four significant digits, or with all those before its point.
pub fn score(score: f64) -> String {
    let size = score.abs();
    if !score.is_finite() || score == 0.0 {
        score.to_string()
    } else if !(1e-4..1e15).contains(&size) {
        format!("{score:.3e}").replace(".000e", "e")
    } else if size >= 1000.0 {
        count(score.round())
    } else {
        let decimals = (3 - size.log10().floor() as i32) as usize;
        format!("{score:.decimals$}").trim_end_matches('0').trim_end_matches('.').into()
    }
}

/// Spells a part of a whole as a percentage. Only all is `100%`, and only none is `0%`.
pub fn share(part: u64, whole: u64) -> String {
    match part {
        0 => "0%".into(),
        _ if part == whole => "100%".into(),
        _ => format!("{:.1}%", (100.0 * part as f64 / whole as f64).clamp(0.1, 99.9)),
    }
}

/// Says how long ago a time in Unix milliseconds was, with the time itself as a tooltip.
pub fn ago(millis: i64) -> Markup {
    let time = Timestamp::from_millisecond(millis).unwrap_or_default();
    let seconds = Timestamp::now().as_second() - time.as_second();
    html! {
        time datetime=(time) title=(time.strftime("%Y-%m-%d %H:%M:%S UTC")) {
            @if seconds > 0 { (duration(seconds.unsigned_abs())) " ago" } @else { "just now" }
        }
    }
}

/// The start of a text that may be of any length.
pub fn shortened(text: &str, most_characters: usize) -> String {
    match text.char_indices().nth(most_characters) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_keep_their_sign_and_their_size() {
        assert_eq!([0, 999, 1000, -100, -1234567].map(count), ["0", "999", "1,000", "-100", "-1,234,567"]);
        let scores = [0.91, 100.0, 999.99, 1.697183, -0.00012345, 12345.6, 5e-7, f64::INFINITY];
        assert_eq!(
            scores.map(score),
            ["0.91", "100", "1000", "1.697", "-0.0001234", "12,346", "5e-7", "inf"]
        );
        assert_eq!([0, 1, 99_999, 100_000].map(|part| share(part, 100_000)), ["0%", "0.1%", "99.9%", "100%"]);
    }
}
