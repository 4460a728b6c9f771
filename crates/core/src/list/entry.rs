//! One entry of a ranked list: an id, and its score if it has one.

use crate::decay::TimeScaled;
use reco_base::reply::{Reply, Writer};
use std::borrow::Cow;

/// The score of an entry, in any of the forms that a ranked list can give.
#[derive(Clone, Debug, PartialEq)]
pub enum Score {
    /// The entry has no score, as in a row of bare ids.
    None,
    Float(f64),
    /// An exact integer, from a board with `INT`.
    Int(i64),
    /// The scores of a board with several columns, in the order of the columns.
    Columns(Box<[Score]>),
    /// A score that fades: its value at the time of the read, and its value as stored. The stored value tells scores
    /// apart that have both faded to 0.
    Decayed(f64, Box<TimeScaled>),
}

impl Score {
    /// The score as one double: its only value, or its first column. `None` if there is no score.
    #[inline]
    pub fn first_column(&self) -> Option<f64> {
        let column = match self {
            Self::Columns(columns) => columns.first()?,
            only => only,
        };
        match *column {
            Self::None | Self::Columns(_) => None,
            Self::Float(value) | Self::Decayed(value, _) => Some(value),
            Self::Int(value) => Some(value as f64),
        }
    }

    /// Whether two entries with these scores share a rank. Entries without scores never do.
    pub(super) fn ties_with(&self, other: &Self) -> bool {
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
    /// As a number if the id is a plain integer, and otherwise as a string.
    Auto,
    Number,
    String,
}

/// One entry of a ranked list. Its id is borrowed from the list where the list can lend it.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry<'a> {
    pub id: Cow<'a, [u8]>,
    pub spelling: Spelling,
    pub score: Score,
}
