//! One entry of a ranked list: an id, and its score if it has one.

use crate::decay::TimeScaled;
use reco_base::reply::{Reply, Writer};
use std::borrow::Cow;

#[derive(Clone, Debug, PartialEq)]
pub enum Score {
    None,
    Float(f64),
    Int(i64),
    Columns(Box<[Score]>),
    /// A trending value now, and as stored, which tells apart those that have faded to 0.
    Decayed(f64, Box<TimeScaled>),
}

impl Score {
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
