//! The ranked list: what `TOPN`, `RANK` and `AROUND` read, wherever it is kept.

mod filter;
mod json;
mod rank;
#[cfg(test)]
mod tests;
mod top;

pub use filter::{Filters, Membership};
pub use json::{JsonList, to_json};
pub use rank::{Ranked, Ranking, Ties, around, find, locate};
pub use top::Page;

use crate::decay::Grown;
use crate::error::Result;
use crate::reply::{Reply, Writer};
use std::borrow::Cow;
use std::ops::{ControlFlow, Range};

#[derive(Clone, Debug, PartialEq)]
pub enum Score {
    None,
    Float(f64),
    Int(i64),
    Columns(Box<[Score]>),
    /// A trending value now, and as stored, which tells apart those that have faded to 0.
    Decayed(f64, Box<Grown>),
}

impl Score {
    #[inline]
    pub fn first_column(&self) -> Option<f64> {
        match *if let Self::Columns(columns) = self { columns.first()? } else { self } {
            Self::None | Self::Columns(_) => None,
            Self::Float(value) | Self::Decayed(value, _) => Some(value),
            Self::Int(value) => Some(value as f64),
        }
    }

    fn ties_with(&self, other: &Self) -> bool {
        *self != Self::None && self == other
    }
}

impl Reply for Score {
    fn write(&self, out: &mut dyn Writer) {
        match *self {
            Self::None => out.nil(),
            Self::Float(value) | Self::Decayed(value, _) => out.double(value),
            Self::Int(value) => out.integer(value),
            Self::Columns(ref columns) => columns[..].write(out),
        }
    }
}

/// How an id is written in JSON.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Spelling {
    /// As a number if it is a plain integer.
    Auto,
    Number,
    String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Entry<'a> {
    pub id: Cow<'a, [u8]>,
    pub spelling: Spelling,
    pub score: Score,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum End {
    #[default]
    Top,
    Bottom,
}

pub type Visit<'v, T> = &'v mut dyn FnMut(T) -> Result<ControlFlow<()>>;

/// What a visitor returns to go on only while a condition holds.
#[inline]
pub fn go_on_if(condition: bool) -> Result<ControlFlow<()>> {
    Ok(if condition { ControlFlow::Continue(()) } else { ControlFlow::Break(()) })
}

pub trait RankedList {
    fn len(&self) -> Result<usize>;

    /// Visits the entries from one end, after the first `skip`.
    fn scan<'a>(&'a self, from: End, skip: usize, visit: Visit<Entry<'a>>) -> Result<()>;

    /// False if the best entry has the lowest first column, as in a race.
    fn higher_is_better(&self) -> bool {
        true
    }

    /// The shortcuts of a list that is kept in score order. Any other list is scanned.
    fn sorted(&self) -> Option<&dyn SortedList> {
        None
    }
}

/// A list in score order, with distinct members that it can find without a scan.
pub trait SortedList {
    /// A member's position from one end, and its score.
    fn find(&self, member: &[u8], from: End) -> Result<Option<(usize, Score)>>;

    /// The `SHARED` or `DENSE` rank of the entry at a position, which has this score.
    fn tied_rank(&self, position: usize, score: &Score, ranking: Ranking) -> Result<usize>;

    /// The positions, from the top, whose first column is `least` or more.
    fn at_least(&self, least: f64) -> Result<Range<usize>>;
}

/// A missing key or row.
pub struct Empty;

impl RankedList for Empty {
    fn len(&self) -> Result<usize> {
        Ok(0)
    }

    fn scan<'a>(&'a self, _: End, _: usize, _: Visit<Entry<'a>>) -> Result<()> {
        Ok(())
    }
}
