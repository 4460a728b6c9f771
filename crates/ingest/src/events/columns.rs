//! Which columns, or JSON fields, hold an event's session, item and time.

use super::time::{is_date, is_likely_time};
use crate::line::has_digit;
use crate::names::{has_only_words, has_word, is_row_number_name};
use reco_base::error::{Result, fail, quoted};
use reco_protocol::options::ChosenColumns;

/// A column has a usual name if that has one of the `words`, and no others but those that may stand `beside` them.
struct Naming {
    words: &'static str,
    beside: &'static str,
}

/// Not `number`, since `visit_number` counts one visitor's visits.
const BESIDE_VISITORS: &str = "id key uuid hash hashed pseudo ga full user";
const BESIDE_THINGS: &str = "id key uuid hash hashed no number code";
const BESIDE_TIMES: &str = "at stamp date utc unix epoch ms millis micros event view click order invoice";

/// In each, the most telling come first.
const SESSIONS: &[Naming] = &[
    Naming { words: "session sid visit", beside: BESIDE_VISITORS },
    Naming {
        words: "user uid visitor customer client shopper member account cookie anonymous deviceid",
        beside: BESIDE_VISITORS,
    },
    Naming { words: "order basket cart invoice transaction", beside: BESIDE_THINGS },
];
const ITEMS: &[Naming] = &[
    Naming {
        words: "item iid aid product sku article asin movie track listing stockcode",
        beside: BESIDE_THINGS,
    },
    Naming { words: "variant content offer", beside: BESIDE_THINGS },
];
const DATE: Naming = Naming { words: "date day eventdate", beside: BESIDE_TIMES };
const TIMES: &[Naming] = &[
    Naming { words: "time timestamp ts datetime eventtime", beside: BESIDE_TIMES },
    Naming { words: "created viewed clicked occurred sent received", beside: BESIDE_TIMES },
    DATE,
];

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

impl Naming {
    /// For a nested field, `product.id` is judged whole, and so is the last part of `context.session_id`.
    fn fits(&self, name: &str) -> bool {
        let last_part = name.rsplit('.').next().unwrap_or(name);
        let as_one_word = last_part.replace(['_', ' '], "").to_lowercase();
        [name, last_part, &as_one_word].into_iter().map(str::as_bytes).any(|name| {
            !has_digit(name) && has_word(name, self.words) && has_only_words(name, &[self.words, self.beside])
        })
    }
}

pub fn is_usual_name(name: &str) -> bool {
    SESSIONS.iter().chain(ITEMS).chain(TIMES).any(|naming| naming.fits(name))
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
            self.require_date_and_time_together(columns)?;
            return Ok(columns);
        };
        let found = chosen.all().into_iter().map(|name| self.find(name)).collect::<Result<Vec<_>>>()?;
        if (1..found.len()).any(|at| found[..at].contains(&found[at])) {
            fail!("COLUMNS names one column twice");
        }
        Ok(Columns { session: found[0], item: found[1], time: found.get(2).copied() })
    }

    /// By the time of day alone, the events would be put out of order.
    fn require_date_and_time_together(&self, columns: Columns) -> Result<()> {
        let (Some(time), Some(names)) = (columns.time, &self.names) else { return Ok(()) };
        let date = (0..self.width).find(|&at| at != time && DATE.fits(&names[at]));
        if let Some(date) = date
            && !self.mostly(time, is_date)
            && !self.mostly(time, is_likely_time)
        {
            fail!(
                "its times are split into {} and {}; join them in one column, or name only the session and the item \
                 with COLUMNS if the lines are in order",
                quoted(&names[date]),
                quoted(&names[time])
            );
        }
        Ok(())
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
            let fitting = |naming: &Naming| -> Vec<usize> {
                free.iter()
                    .copied()
                    .filter(|&at| names.get(at).is_some_and(|name| naming.fits(name)))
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
