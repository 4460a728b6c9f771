//! What random commands are made of.

use fastrand::Rng;

pub type Name = &'static str;

pub const NAMES: &str =
    "a b c d ab 10 9 店 an-entity-with-a-rather-long-name e f g h i j k l m n o p q r s t u v w";
pub const DATA: [Name; 3] = ["x", "{}", "你好"];
/// It is sent without its quotes.
pub const NO_DATA: Name = "\"\"";
pub const VERBS: [Name; 3] = ["likes", "meets", "says"];
pub const FLAGS: [Name; 7] =
    ["by_viewer", "about_viewer", "about_owned", "by_connection", "private", "x", "y"];
/// Their products are exact, so that scores tie whatever the order of multiplication.
pub const WEIGHTS: [f64; 6] = [0.25, 1.0, 1.5, 2.0, 3.0, 16.0];
pub const DAY: i64 = 86_400_000;
pub const FIRST_DAY: i64 = 20_000 * DAY;

pub fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

/// One time in `odds`, appends the option to the command and gives its value.
pub fn option<T: Copy + ToString>(
    rng: &mut Rng,
    line: &mut String,
    odds: u8,
    name: &str,
    of: &[T],
) -> Option<T> {
    let value = (rng.u8(..odds) == 0).then(|| pick(rng, of))?;
    *line += &format!(" {name} {}", value.to_string());
    Some(value)
}

pub fn switch(rng: &mut Rng, line: &mut String, odds: u8, name: &str) -> bool {
    option(rng, line, odds, name, &[""]).is_some()
}

pub fn some_time(rng: &mut Rng) -> i64 {
    FIRST_DAY + rng.i64(0..12) * DAY + pick(rng, &[0, 0, 1, -1])
}
