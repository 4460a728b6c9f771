//! Turns the ids of a batch into dictionary numbers, many at a time.
//!
//! Most of the cost of a look-up is one cache miss. So an id is not looked up when it is parsed. It waits as text until
//! many ids can be looked up together, with their cache misses overlapping.

use super::interner::{Interner, Tag};
use crate::budget::Budget;
use crate::host::give_way;
use crate::list::short_word;
use reco_base::error::Result;

/// The number of ids that are prefetched together, and then looked up.
const AT_ONCE: usize = 64;

/// A sequence of ids, of which some have their dictionary numbers and the others are still waiting for them.
#[derive(Default)]
pub(super) struct Numbering {
    /// The dictionary number of each id, in order. A waiting id has 0 here.
    numbers: Vec<u32>,
    /// The ids that have no number yet, in the order of their places in `numbers`.
    waiting: Vec<Waiting>,
    /// The text of the waiting ids that are longer than seven bytes, one after another.
    long: Vec<u8>,
}

/// An id that has no dictionary number yet.
#[derive(Clone, Copy)]
struct Waiting {
    /// The position in `Numbering::numbers` at which the id's number belongs.
    place: u32,
    /// A short id, as [`short_word`] packs it. For a long id, the first four bytes are its offset in `Numbering::long`,
    /// the next two are its length, and the last byte is 0.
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

/// Gives the tags of up to `AT_ONCE` waiting ids, and starts fetching the memory that their look-ups will read.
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

    /// The dictionary numbers of all the ids, in order. An id that is still waiting for its number has 0.
    #[inline]
    pub fn numbers(&self) -> &[u32] {
        &self.numbers
    }

    /// Appends ids whose dictionary numbers are known already.
    #[inline]
    pub fn push_numbers(&mut self, numbers: &[u32]) {
        self.numbers.extend_from_slice(numbers);
    }

    /// Appends an id as text, to be numbered later.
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

    /// Whether this id of at most seven bytes is waiting for its number at the place `start` or a later one.
    #[inline]
    pub fn is_waiting_from(&self, start: usize, id: &[u8]) -> bool {
        let word = short_word(id).map(u64::to_le_bytes);
        let mut later = self.waiting.iter().rev().take_while(|waiting| waiting.place as usize >= start);
        later.any(|waiting| Some(waiting.word) == word)
    }

    /// Of the ids from the place `start` on, keeps those that `is_kept` accepts. It is shown the text of an id that is
    /// waiting, and `None` for one that has its number.
    pub fn retain_from(&mut self, start: usize, mut is_kept: impl FnMut(Option<&[u8]>) -> bool) {
        let earlier = self.waiting.partition_point(|waiting| (waiting.place as usize) < start);
        let mut later = self.waiting.split_off(earlier).into_iter().peekable();
        for (place, number) in (start..).zip(self.numbers.split_off(start)) {
            let waiting = later.next_if(|waiting| waiting.place as usize == place);
            if is_kept(waiting.as_ref().map(|waiting| waiting.id(&self.long))) {
                let place = self.numbers.len() as u32;
                self.waiting.extend(waiting.map(|waiting| Waiting { place, ..waiting }));
                self.numbers.push(number);
            }
        }
    }

    pub fn truncate(&mut self, len: usize) {
        self.numbers.truncate(len);
        let kept = self.waiting.partition_point(|waiting| (waiting.place as usize) < len);
        self.waiting.truncate(kept);
        if self.waiting.is_empty() {
            self.long.clear();
        }
    }

    /// Numbers the waiting ids that the dictionary has already, and leaves the new ones waiting. This only reads the
    /// interner, so workers can do it side by side.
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

    /// Numbers all the ids that are still waiting, and adds the new ones to the dictionary.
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
