//! One activity: its subject, verb, object and time, and whose logs hold it.

use reco_base::mover::Mover;
use reco_base::prefetch::prefetch;
use smallvec::SmallVec;

/// The numbers of entities whose logs hold one activity. The usual few need no allocation.
pub type Holders = SmallVec<[u32; 8]>;

/// Something that happened, as it is stored. Its subject, object and verb are given by their numbers.
#[derive(Clone, Default)]
pub struct Activity {
    /// When it happened, in Unix milliseconds.
    pub time: i64,
    /// Its place among all the network's posts, counted from 1. It is the same on every server.
    pub sequence: u64,
    pub subject: u32,
    pub object: u32,
    pub verb: u16,
    pub is_private: bool,
    /// True while the subject is one of its holders.
    pub in_subject_log: bool,
    /// True while the object is one of its holders. If the object is the subject, this is always false, so
    /// that the entity is not counted twice.
    pub in_object_log: bool,
    pub extras: Extras,
}

/// A subject, a verb and an object, by their numbers. Together with a time they identify an activity.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct NumberedTriple {
    pub subject: u32,
    pub verb: u16,
    pub object: u32,
}

/// How new an activity is: its time and, among equal times, the order of posting. The greater is the newer.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Recency {
    pub time: i64,
    sequence: u64,
}

impl Recency {
    /// Less than the recency of any activity.
    pub const BEFORE_ALL: Self = Self { time: -1, sequence: 0 };
}

impl Activity {
    #[inline]
    pub fn recency(&self) -> Recency {
        Recency { time: self.time, sequence: self.sequence }
    }

    #[inline]
    pub fn triple(&self) -> NumberedTriple {
        NumberedTriple { subject: self.subject, verb: self.verb, object: self.object }
    }

    /// The entities that the activity names as its holders, each once. Some of their logs may have lost it to
    /// a removal that is still in the backlog; `Visibility::holders` leaves those out.
    pub fn holders(&self) -> impl Iterator<Item = u32> {
        let own = [self.in_subject_log.then_some(self.subject), self.in_object_log.then_some(self.object)];
        own.into_iter().flatten().chain(self.extras.other_holders())
    }
}

/// The parts of an activity that vary in size: its holders besides the subject and the object, and its data.
///
/// They share one allocation, and an activity that has neither needs none. The bytes are:
///
/// 1. a header of two bytes: twice the number of holders, plus 1 if there is data, which may be empty;
/// 2. four bytes for each holder's number;
/// 3. the data.
#[derive(Clone, Default)]
pub struct Extras(Box<[u8]>);

impl Extras {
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

    /// The bytes of the holders' numbers, and the data.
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

    /// Starts fetching the first 128 bytes into the processor's cache.
    pub fn prefetch(&self) {
        prefetch(&self.0[..self.0.len().min(128)]);
    }

    /// The size of the allocation, rounded up as an allocator would.
    pub fn bytes(&self) -> usize {
        self.0.len().next_multiple_of(8)
    }
}
