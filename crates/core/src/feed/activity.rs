//! One activity: subject, verb, object and time, and whose logs hold it.

use crate::collections::NumberSet;
use reco_base::mover::Mover;
use reco_base::prefetch::prefetch;

#[derive(Clone, Default)]
pub struct Activity {
    pub time: i64,
    /// Counts the network's posts, from 1.
    pub sequence: u64,
    pub subject: u32,
    pub object: u32,
    pub verb: u16,
    pub is_private: bool,
    pub in_subject_log: bool,
    /// False if the object is the subject.
    pub in_object_log: bool,
    pub tail: Tail,
}

/// An activity's place in a log. The greater is the newer.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Age {
    pub time: i64,
    sequence: u64,
}

impl Age {
    pub const BEFORE_ALL: Self = Self { time: -1, sequence: 0 };
}

impl Activity {
    #[inline]
    pub fn age(&self) -> Age {
        Age { time: self.time, sequence: self.sequence }
    }

    /// True if its subject or its object is among these entities.
    #[inline]
    pub fn involves(&self, entities: &NumberSet) -> bool {
        entities.contains(self.subject) || entities.contains(self.object)
    }

    /// The entities whose logs hold it, each once.
    pub fn holders(&self) -> impl Iterator<Item = u32> {
        let own = [self.in_subject_log.then_some(self.subject), self.in_object_log.then_some(self.object)];
        own.into_iter().flatten().chain(self.tail.other_holders())
    }
}

/// The holders besides subject and object, and the data, in one allocation or none:
/// twice the number of holders plus 1 if there is data, in two bytes; four bytes a holder; the data.
#[derive(Clone, Default)]
pub struct Tail(Box<[u8]>);

impl Tail {
    pub fn defragment(&mut self, mover: &mut impl Mover) {
        mover.slice(&mut self.0);
    }

    pub fn new(other_holders: &[u32], data: Option<&[u8]>) -> Self {
        let header = 2 * other_holders.len() as u16 + u16::from(data.is_some());
        if header == 0 {
            return Self::default();
        }
        let data = data.unwrap_or_default();
        let mut bytes = Vec::with_capacity(2 + size_of_val(other_holders) + data.len());
        bytes.extend(header.to_le_bytes());
        bytes.extend(other_holders.iter().flat_map(|holder| holder.to_le_bytes()));
        bytes.extend_from_slice(data);
        Self(bytes.into())
    }

    #[inline]
    fn parts(&self) -> (&[u8], Option<&[u8]>) {
        let Some((header, rest)) = self.0.split_first_chunk() else { return (&[], None) };
        let header = usize::from(u16::from_le_bytes(*header));
        let (holders, data) = rest.split_at(4 * (header / 2));
        let has_data = header % 2 == 1;
        (holders, has_data.then_some(data))
    }

    pub fn other_holders(&self) -> impl Iterator<Item = u32> {
        self.parts().0.as_chunks().0.iter().map(|&holder| u32::from_le_bytes(holder))
    }

    #[inline]
    pub fn data(&self) -> Option<&[u8]> {
        self.parts().1
    }

    pub fn prefetch(&self) {
        prefetch(&self.0[..self.0.len().min(128)]);
    }

    pub fn bytes(&self) -> usize {
        self.0.len().next_multiple_of(8)
    }
}
