//! Compares the language with SQLite, on random expressions that are each written in both.
//!
//! SQLite orders any text after any number, where the language has rules of its own. So these expressions never compare
//! a number with a word, and `language` has the cases that do.

use crate::expression::parse;
use crate::random::rounds;
use fastrand::Rng;
use rusqlite::Connection;

const NUMBERS: [&str; 12] = [
    "0",
    "1",
    "2",
    "-3",
    "2.5",
    "0.1",
    "true",
    "false",
    "9007199254740992",
    "9007199254740993",
    "9007199254740992.0",
    "9223372036854775807",
];
const WORDS: [&str; 6] = ["", "a", "B", "é", "2026-07-01", "2026-10-01T10:00"];

/// One expression, written in Reco's language and in SQL.
pub struct Twins {
    pub ours: String,
    pub sql: String,
}

impl Twins {
    fn alike(text: impl Into<String>) -> Self {
        let text = text.into();
        Self { ours: text.clone(), sql: text }
    }

    fn field(name: &str) -> Self {
        Self { ours: format!(".{name}"), sql: name.into() }
    }

    /// Joins two expressions by a pattern for each language, in which `L` and `R` stand for the operands.
    fn joined([ours, sql]: [&str; 2], left: &Self, right: &Self) -> Self {
        let fill = |pattern: &str, left: &str, right: &str| {
            let filled =
                pattern.split('L').map(|part| part.replace('R', right)).collect::<Vec<_>>().join(left);
            format!("({filled})")
        };
        Self { ours: fill(ours, &left.ours, &right.ours), sql: fill(sql, &left.sql, &right.sql) }
    }
}

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

fn word(rng: &mut Rng, depth: usize) -> Twins {
    match rng.u8(..if depth == 0 { 2 } else { 3 }) {
        0 => Twins::alike(format!("'{}'", pick(rng, &WORDS))),
        1 => Twins::field(pick(rng, &["s", "t"])),
        _ => Twins::joined(["L ?? R", "coalesce(L, R)"], &word(rng, 0), &word(rng, 0)),
    }
}

fn number(rng: &mut Rng, depth: usize) -> Twins {
    let patterns = [
        ["L + R", "L + R"],
        ["L - R", "L - R"],
        ["L * R", "L * R"],
        ["L ?? R", "coalesce(L, R)"],
        ["- L ?? R", "- coalesce(L, R)"],
        ["L / 4 + R", "L / 4.0 + R"],
    ];
    match rng.u8(..if depth == 0 { 3 } else { 7 }) {
        0 => Twins::alike(format!("({})", pick(rng, &NUMBERS))),
        1 | 2 => Twins::field(pick(rng, &["a", "b", "c"])),
        3 => comparison(rng, depth - 1),
        _ => Twins::joined(pick(rng, &patterns), &number(rng, depth - 1), &number(rng, depth - 1)),
    }
}

fn comparison(rng: &mut Rng, depth: usize) -> Twins {
    let (operand, lists): (fn(&mut Rng, usize) -> Twins, _) = match rng.u8(..3) {
        0 => (word, ["'a', 'é'", "'B', null", ""]),
        _ => (number, ["1, 2.5, -3", "9007199254740993, null", ""]),
    };
    let (left, right) = (operand(rng, depth), operand(rng, depth));
    match rng.u8(..8) {
        0 => Twins::joined(
            pick(rng, &[["L == null", "L is null"], ["null != L", "L is not null"]]),
            &left,
            &right,
        ),
        1 => {
            let list = pick(rng, &lists);
            Twins::joined([&format!("L in [{list}]"), &format!("L in ({list})")], &left, &right)
        }
        _ => {
            let pattern = pick(rng, &["L < R", "L <= R", "L > R", "L >= R", "L == R", "L != R"]);
            Twins::joined([pattern; 2], &left, &right)
        }
    }
}

pub fn condition(rng: &mut Rng, depth: usize) -> Twins {
    match rng.u8(..if depth == 0 { 5 } else { 11 }) {
        0 => {
            let name = pick(rng, &["a", "b", "c"]);
            Twins { ours: format!(".{name}"), sql: format!("coalesce({name}, 0)") }
        }
        1..5 => comparison(rng, depth.min(2)),
        _ => {
            let pattern = pick(rng, &["L and R", "L or R", "not L", "not L or R", "L or R and not L"]);
            Twins::joined([pattern; 2], &condition(rng, depth - 1), &condition(rng, depth - 1))
        }
    }
}

/// Fills a table with random items, and gives the same items as JSON attributes, in the order of the table's rows.
pub fn stock(database: &Connection, rng: &mut Rng) -> Vec<String> {
    database.execute_batch("create table items (a, b, c, s, t)").unwrap();
    let mut item = || {
        let (mut fields, mut values) = (Vec::new(), Vec::new());
        for name in ["a", "b", "c", "s", "t"] {
            let (json, sql) = match rng.u8(..9) {
                0 => (None, "null".into()),
                1 => (Some(pick(rng, &["null", "NaN"]).into()), "null".into()),
                _ if name < "s" => {
                    let number = pick(rng, &NUMBERS).to_owned();
                    (Some(number.clone()), number)
                }
                _ => {
                    let word = pick(rng, &WORDS);
                    (Some(format!("\"{word}\"")), format!("'{word}'"))
                }
            };
            fields.extend(json.map(|json| format!("\"{name}\": {json}")));
            values.push(sql);
        }
        database.execute_batch(&format!("insert into items values ({})", values.join(", "))).unwrap();
        format!("{{{}}}", fields.join(", "))
    };
    (0..40).map(|_| item()).collect()
}

pub fn ask<T: rusqlite::types::FromSql>(database: &Connection, sql: &str) -> Vec<T> {
    let mut query = database.prepare(&format!("select {sql} from items order by rowid")).unwrap();
    query.query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
}

#[test]
fn random_filters_and_factors_give_what_sqlite_gives() {
    let (mut telling, mut unknown) = (0, 0);
    for mut rng in rounds(30) {
        let database = Connection::open_in_memory().unwrap();
        let items = stock(&database, &mut rng);
        for _ in 0..100 {
            let Twins { ours, sql } = condition(&mut rng, 3);
            let filter = parse("FILTER", ours.as_bytes(), &[]).unwrap();
            let truths: Vec<Option<f64>> = ask(&database, &sql);
            for (item, truth) in items.iter().zip(&truths) {
                let passes = truth.is_some_and(|truth| truth != 0.0);
                assert_eq!(filter.is_true_of(item.as_bytes()), passes, "{ours} of {item}");
            }
            telling += usize::from(truths.contains(&Some(0.0)) && truths.contains(&Some(1.0)));
            unknown += usize::from(truths.contains(&None));

            let Twins { ours, sql } = number(&mut rng, 3);
            let factor = parse("FACTOR", ours.as_bytes(), &[]).unwrap();
            for (item, expected) in items.iter().zip(ask::<Option<f64>>(&database, &sql)) {
                assert_eq!(factor.number_of(item.as_bytes()), expected, "{ours} of {item}");
            }
        }
    }
    assert!(
        telling > 1500 && unknown > 1500,
        "{telling} told the items apart, and {unknown} were unknown for some"
    );
}
