//! Decides which columns, or JSON fields, hold an event's session, its item and its time.

use super::time::{is_date, is_likely_time};
use crate::line::has_digit;
use crate::names::{has_only_words, has_word, is_row_number_name};
use reco_base::error::{Result, fail, quoted};
use reco_protocol::options::ChosenColumns;

/// A family of usual names for one column. A name belongs to the family if it has at least one of the `words`, and all
/// its other words are in `beside`. Both are lists of lower-case words with spaces between them.
struct Naming {
    words: &'static str,
    beside: &'static str,
}

/// The words that may accompany a word for a session or a visitor, as `id` does in `session_id`. `number` is not among
/// them, because `visit_number` counts one visitor's visits and identifies no session.
const BESIDE_VISITORS: &str = "id key uuid hash hashed pseudo ga full user";
/// The words that may accompany a word for an item or an order, as `code` does in `product_code`.
const BESIDE_THINGS: &str = "id key uuid hash hashed no number code";
/// The words that may accompany a word for a time, as `at` does in `created_at`.
const BESIDE_TIMES: &str = "at stamp date utc unix epoch ms millis micros event view click order invoice";

/// The usual names of the session's column, best first. A visitor or an order serves as the session only if no column
/// is named as a session.
const SESSIONS: &[Naming] = &[
    Naming { words: "session sid visit", beside: BESIDE_VISITORS },
    Naming {
        words: "user uid visitor customer client shopper member account cookie anonymous deviceid",
        beside: BESIDE_VISITORS,
    },
    Naming { words: "order basket cart invoice transaction", beside: BESIDE_THINGS },
];
/// The usual names of the item's column, best first.
const ITEMS: &[Naming] = &[
    Naming {
        words: "item iid aid product sku article asin movie track listing stockcode",
        beside: BESIDE_THINGS,
    },
    Naming { words: "variant content offer", beside: BESIDE_THINGS },
];
const DATE: Naming = Naming { words: "date day eventdate", beside: BESIDE_TIMES };
/// The usual names of the time's column, best first.
const TIMES: &[Naming] = &[
    Naming { words: "time timestamp ts datetime eventtime", beside: BESIDE_TIMES },
    Naming { words: "created viewed clicked occurred sent received", beside: BESIDE_TIMES },
    DATE,
];

/// The first lines of a file of events, cut into cells.
pub struct Sample {
    /// The names of the columns, or `None` if the file has no header. A JSON field is named by its path, such as
    /// `product.id`.
    pub names: Option<Vec<String>>,
    /// The number of columns.
    pub width: usize,
    /// The lines of data, each with `width` cells.
    pub rows: Vec<Vec<Vec<u8>>>,
}

/// The indexes of the columns that make an event, counted from 0.
#[derive(Clone, Copy)]
pub struct Columns {
    pub session: usize,
    pub item: usize,
    pub time: Option<usize>,
}

impl Naming {
    /// Returns true if a column's name belongs to this family. A nested field's path is tried both whole, as
    /// `product.id` needs, and by its last part, as `context.session_id` needs. The last part is also tried as one
    /// word, so that `Stock Code` matches `stockcode`. A name with a digit does not fit.
    fn fits(&self, name: &str) -> bool {
        let last_part = name.rsplit('.').next().unwrap_or(name);
        let as_one_word = last_part.replace(['_', ' '], "").to_lowercase();
        [name, last_part, &as_one_word].into_iter().map(str::as_bytes).any(|name| {
            !has_digit(name) && has_word(name, self.words) && has_only_words(name, &[self.words, self.beside])
        })
    }
}

/// Returns true for a usual name of the column of sessions, of items or of times.
pub fn is_usual_name(name: &str) -> bool {
    SESSIONS.iter().chain(ITEMS).chain(TIMES).any(|naming| naming.fits(name))
}

impl Sample {
    pub fn column(&self, at: usize) -> Vec<&[u8]> {
        self.rows.iter().map(|row| &row[at][..]).collect()
    }

    /// Returns what a user would call this column in `COLUMNS`: its name, or its number from 1 if there is no header.
    pub fn name_of(&self, at: usize) -> String {
        self.names.as_ref().map_or((at + 1).to_string(), |names| names[at].clone())
    }

    /// Describes the file's columns for an error message, by their names or else by a line of data.
    fn description(&self) -> String {
        match (&self.names, self.rows.first()) {
            (Some(names), _) => format!("it has {}", quoted(names.join(", "))),
            (None, Some(row)) => {
                format!("it has no header, and a line such as {}", quoted(row.join(&b", "[..])))
            }
            (None, None) => "it has no header".into(),
        }
    }

    /// Finds the columns of the session, the item and any time: those that the user has `chosen`, or else by a guess.
    /// Fails if a chosen column is missing or is named twice, or if there is no safe guess.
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

    /// Fails if the time's column seems to hold only a time of day, while another column holds the date. Sorting by the
    /// time of day alone would put the events out of order.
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

    /// Returns the index of the column that `COLUMNS` calls `name`. It tries the exact name, then the name in any case,
    /// and then a number from 1.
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

    /// Guesses the columns, first by their names. Failing a name, the time is a column whose values look like times,
    /// and the session and the item are the columns that are left, in that order. Returns `None` if several columns fit
    /// one role, or if the columns that are left do not match the open roles in number.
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

    /// Returns true if more than half of the first 20 cells in column `at` pass the test.
    fn mostly(&self, at: usize, test: fn(&[u8]) -> bool) -> bool {
        let cells = || self.rows.iter().take(20).map(|row| &row[at]);
        2 * cells().filter(|cell| test(cell)).count() > cells().count()
    }
}
