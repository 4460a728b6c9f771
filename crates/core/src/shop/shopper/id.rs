//! Packs the ids in a history. Most ids are integers, which take about half as many bytes as their digits.

use crate::list::{IdList, LONGEST_ID};
use ahash::AHashMap;
use reco_base::error::Result;
use reco_base::record::{Put, Reader, require};

/// An item's id. Each id has only one such form.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Id<'a> {
    /// An id of up to 18 digits without a leading zero.
    Number(u64),
    Text(&'a [u8]),
}

impl<'a> Id<'a> {
    #[inline]
    pub fn new(id: &'a [u8]) -> Self {
        match id {
            [b'1'..=b'9', rest @ ..] if rest.len() < 18 && rest.iter().all(u8::is_ascii_digit) => {
                Self::Number(id.iter().fold(0, |number, digit| 10 * number + u64::from(digit - b'0')))
            }
            _ => Self::Text(id),
        }
    }

    /// Appends a number as twice that number, and a text as twice its length plus one, and then its bytes.
    #[inline]
    pub fn put(self, bytes: &mut Vec<u8>) {
        match self {
            Self::Number(number) => bytes.put_uint(number << 1),
            Self::Text(text) => {
                bytes.put_uint((text.len() as u64) << 1 | 1);
                bytes.extend_from_slice(text);
            }
        }
    }

    #[inline(always)]
    pub fn read(reader: &mut Reader<'a>) -> Result<Self> {
        let head: u64 = reader.uint()?;
        Ok(if head & 1 == 0 {
            Self::Number(head >> 1)
        } else {
            Self::Text(reader.take((head >> 1) as usize)?)
        })
    }

    /// Fails for a form that [`Self::new`] would not give to a valid id.
    pub fn check(self) -> Result<()> {
        let is_valid = match self {
            Self::Number(number) => (1..10u64.pow(18)).contains(&number),
            Self::Text(text) => (1..=LONGEST_ID).contains(&text.len()) && Self::new(text) == self,
        };
        require(is_valid, "an id in a history")
    }

    /// Appends the id's own bytes to a list.
    #[inline]
    pub fn spell_into(self, list: &mut IdList) {
        match self {
            Self::Number(number) => list.push(itoa::Buffer::new().format(number).as_bytes()),
            Self::Text(text) => list.push(text),
        }
    }
}

/// Finds ids among the distinct ids of one call. That is usually one id, but can be a thousand.
pub enum Positions<'a> {
    One(Id<'a>),
    Few(smallvec::SmallVec<[Id<'a>; 4]>),
    Many(AHashMap<Id<'a>, usize>),
}

impl<'a> Positions<'a> {
    #[inline]
    pub fn of(ids: impl ExactSizeIterator<Item = &'a [u8]>) -> Self {
        const FEW: usize = 8;
        if ids.len() > FEW {
            return Self::Many(ids.map(Id::new).zip(0..).collect());
        }
        let ids: smallvec::SmallVec<_> = ids.map(Id::new).collect();
        if let [only] = ids[..] { Self::One(only) } else { Self::Few(ids) }
    }

    #[inline(always)]
    pub fn find(&self, id: Id) -> Option<usize> {
        if let Self::One(only) = self { (*only == id).then_some(0) } else { self.search(id) }
    }

    fn search(&self, id: Id) -> Option<usize> {
        match self {
            Self::One(only) => (*only == id).then_some(0),
            Self::Few(ids) => ids.iter().position(|&own| own == id),
            Self::Many(positions) => positions.get(&id).copied(),
        }
    }
}
