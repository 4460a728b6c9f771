//! A run of ids on their way to dictionary numbers.
//!
//! A look-up is mostly a cache miss. So ids wait as text, and are looked up many at a time, in order
//! that the misses overlap.

use super::interner::{Interner, Tag};
use crate::budget::Budget;
use crate::host::give_way;
use crate::list::short_word;
use reco_base::error::Result;

const AT_ONCE: usize = 64;

#[derive(Default)]
pub(super) struct Numbering {
    numbers: Vec<u32>,
    /// In the order of their places.
    waiting: Vec<Waiting>,
    /// The text of the waiting ids that are not short.
    long: Vec<u8>,
}

#[derive(Clone, Copy)]
struct Waiting {
    /// In `numbers`.
    place: u32,
    /// A short id as [`short_word`] gives it. Otherwise the last byte is 0, and the first four and the
    /// next two are the id's offset and length in `long`.
    word: [u8; 8],
}

impl Waiting {
    #[inline]
    fn id<'a>(&'a self, long: &'a [u8]) -> &'a [u8] {
        let word = u64::from_le_bytes(self.word);
        match self.word[7] {
            0 => &long[word as u32 as usize..][..(word >> 32) as usize],
            len => &self.word[..len.into()],
        }
    }

    #[inline]
    fn tag(&self, long: &[u8], interner: &Interner) -> Tag {
        match self.word[7] {
            0 => interner.tag(self.id(long)),
            _ => Tag::of_short(u64::from_le_bytes(self.word)),
        }
    }
}

#[inline]
fn warmed_tags(some: &[Waiting], long: &[u8], interner: &Interner) -> [Tag; AT_ONCE] {
    let mut tags = [Tag::default(); AT_ONCE];
    for (tag, waiting) in tags.iter_mut().zip(some) {
        *tag = waiting.tag(long, interner);
        interner.warm(*tag);
    }
    tags
}

impl Numbering {
    #[inline]
    pub fn len(&self) -> usize {
        self.numbers.len()
    }

    /// A waiting id has the number 0.
    #[inline]
    pub fn numbers(&self) -> &[u32] {
        &self.numbers
    }

    #[inline]
    pub fn push_numbers(&mut self, numbers: &[u32]) {
        self.numbers.extend_from_slice(numbers);
    }

    #[inline]
    pub fn push_text(&mut self, id: &[u8]) {
        let word = short_word(id).unwrap_or_else(|| {
            let offset = self.long.len() as u64;
            self.long.extend_from_slice(id);
            offset | (id.len() as u64) << 32
        });
        self.waiting.push(Waiting { place: self.numbers.len() as u32, word: word.to_le_bytes() });
        self.numbers.push(0);
    }

    pub fn truncate(&mut self, len: usize) {
        self.numbers.truncate(len);
        let kept = self.waiting.partition_point(|waiting| (waiting.place as usize) < len);
        self.waiting.truncate(kept);
        if self.waiting.is_empty() {
            self.long.clear();
        }
    }

    /// Numbers the ids that the dictionary has. Workers do this side by side.
    pub fn look_up(&mut self, interner: &Interner) {
        let mut still_waiting = 0;
        for start in (0..self.waiting.len()).step_by(AT_ONCE) {
            give_way();
            let places = start..self.waiting.len().min(start + AT_ONCE);
            let tags = warmed_tags(&self.waiting[places.clone()], &self.long, interner);
            for (at, tag) in places.zip(tags) {
                let waiting = self.waiting[at];
                match interner.find(tag, waiting.id(&self.long)) {
                    Some(number) => self.numbers[waiting.place as usize] = number,
                    None => {
                        self.waiting[still_waiting] = waiting;
                        still_waiting += 1;
                    }
                }
            }
        }
        self.waiting.truncate(still_waiting);
    }

    /// Numbers all the ids that are left, adding them to the dictionary.
    pub fn intern(&mut self, interner: &mut Interner, budget: &Budget) -> Result<()> {
        let _claim = budget.claim(interner.most_growth(self.waiting.len(), self.long.len()))?;
        for some in self.waiting.chunks(AT_ONCE) {
            give_way();
            for (waiting, tag) in some.iter().zip(warmed_tags(some, &self.long, interner)) {
                self.numbers[waiting.place as usize] = interner.intern(tag, waiting.id(&self.long))?;
            }
        }
        self.waiting.clear();
        Ok(())
    }
}
