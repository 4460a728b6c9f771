//! Which columns, or JSON fields, hold an event's session, item and time.

use super::time::{is_date, is_likely_time};
use crate::line::has_digit;
use crate::names::{has_only_words, has_word, is_row_number_name};
use crate::options::ChosenColumns;
use reco_base::error::{Result, fail, quoted};

/// Each has groups of words, the most telling first.
const SESSIONS: &[&str] = &[
    "session sid visit",
    "user uid visitor customer client shopper member account cookie anonymous device",
    "order basket cart invoice transaction",
];
const ITEMS: &[&str] =
    &["item iid aid product sku article asin movie track listing stock", "variant content offer"];
const TIMES: &[&str] =
    &["time timestamp ts datetime eventtime", "created viewed clicked occurred", "date day eventdate"];
/// Words that may stand beside those, as in `user_session_id` and `event_time_ms`.
const BESIDE: &str = "id key no number code uuid hash hashed pseudo ga user event view click order invoice at \
                      stamp date utc unix epoch ms millis micros";

/// The first lines of a file, cut into cells.
pub struct Sample {
    /// Of a JSON field, its path.
    pub names: Option<Vec<String>>,
    pub width: usize,
    /// Each has `width` cells.
    pub rows: Vec<Vec<Vec<u8>>>,
}

/// Counted from 0.
#[derive(Clone, Copy)]
pub struct Columns {
    pub session: usize,
    pub item: usize,
    pub time: Option<usize>,
}

/// For a nested field, `product.id` is judged whole, and so is the last part of `context.session_id`.
fn is_named(name: &str, words: &str) -> bool {
    let last_part = name.rsplit('.').next().unwrap_or(name);
    let fits =
        |name: &[u8]| !has_digit(name) && has_word(name, words) && has_only_words(name, &[words, BESIDE]);
    fits(name.as_bytes()) || fits(last_part.as_bytes())
}

pub fn is_usual_name(name: &str) -> bool {
    [SESSIONS, ITEMS, TIMES].concat().iter().any(|words| is_named(name, words))
}

impl Sample {
    pub fn column(&self, at: usize) -> Vec<&[u8]> {
        self.rows.iter().map(|row| &row[at][..]).collect()
    }

    /// As `COLUMNS` would name it.
    pub fn name_of(&self, at: usize) -> String {
        self.names.as_ref().map_or((at + 1).to_string(), |names| names[at].clone())
    }

    fn description(&self) -> String {
        match (&self.names, self.rows.first()) {
            (Some(names), _) => format!("it has {}", quoted(names.join(", "))),
            (None, Some(row)) => {
                format!("it has no header, and a line such as {}", quoted(row.join(&b", "[..])))
            }
            (None, None) => "it has no header".into(),
        }
    }

    pub fn choose(&self, chosen: Option<&ChosenColumns>) -> Result<Columns> {
        let Some(chosen) = chosen else {
            let Some(columns) = self.guess() else {
                fail!(
                    "its columns cannot be told apart ({}); name them, as in COLUMNS session,item,time",
                    self.description()
                );
            };
            return Ok(columns);
        };
        let found = chosen.all().into_iter().map(|name| self.find(name)).collect::<Result<Vec<_>>>()?;
        if (1..found.len()).any(|at| found[..at].contains(&found[at])) {
            fail!("COLUMNS names one column twice");
        }
        Ok(Columns { session: found[0], item: found[1], time: found.get(2).copied() })
    }

    fn find(&self, name: &str) -> Result<usize> {
        let names = self.names.as_deref().unwrap_or_default();
        let named = names.iter().position(|own| own == name);
        let named = named.or_else(|| names.iter().position(|own| own.eq_ignore_ascii_case(name)));
        let numbered = name.parse().ok().filter(|number| (1..=self.width).contains(number));
        match named.or(numbered.map(|number: usize| number - 1)) {
            Some(at) => Ok(at),
            None => fail!("it has no column {} for COLUMNS; {}", quoted(name), self.description()),
        }
    }

    /// By their names, and what those leave open by the order session, item, time.
    fn guess(&self) -> Option<Columns> {
        let names = self.names.as_deref().unwrap_or_default();
        let is_row_number =
            |at: &usize| names.get(*at).is_some_and(|name| is_row_number_name(name.as_bytes()));
        let mut free: Vec<_> = (0..self.width).filter(|at| !is_row_number(at)).collect();
        let mut named = [None; 3];
        for (column, groups) in named.iter_mut().zip([SESSIONS, ITEMS, TIMES]) {
            let fitting = |words: &&str| -> Vec<usize> {
                free.iter()
                    .copied()
                    .filter(|&at| names.get(at).is_some_and(|name| is_named(name, words)))
                    .collect()
            };
            match groups.iter().map(fitting).find(|fitting| !fitting.is_empty()).as_deref() {
                None => {}
                Some(&[only]) => *column = Some(only),
                Some(_) => return None,
            }
            free.retain(|&at| Some(at) != *column);
        }

        let [session, item, mut time] = named;
        let unnamed = usize::from(session.is_none()) + usize::from(item.is_none());
        if time.is_none() {
            let dated: Vec<_> = free.iter().copied().filter(|&at| self.mostly(at, is_date)).collect();
            time = match (&dated[..], free.get(unnamed..)) {
                (&[only], _) => Some(only),
                ([], Some(&[last])) if self.mostly(last, is_likely_time) => Some(last),
                ([], _) => None,
                _ => return None,
            };
            free.retain(|&at| Some(at) != time);
        }
        if unnamed > 0 && free.len() != unnamed {
            return None;
        }
        let mut free = free.into_iter();
        Some(Columns { session: session.or_else(|| free.next())?, item: item.or_else(|| free.next())?, time })
    }

    fn mostly(&self, at: usize, test: fn(&[u8]) -> bool) -> bool {
        let cells = || self.rows.iter().take(20).map(|row| &row[at]);
        2 * cells().filter(|cell| test(cell)).count() > cells().count()
    }
}
