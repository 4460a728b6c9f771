//! The ids that an index leaves out of all its rows, for `RECO.BLOCK`.
//!
//! Blocked entries stay in the rows and are skipped as a row is read. So a block takes effect at once, on a replica
//! too, and lifting it puts each entry back in its place. Nearly all entries are not blocked, and a sieve tells that
//! without a search.

use super::id_list::IdList;
use super::ranked_list::End;
use super::rows::{LONGEST_ID, RowHead};
use super::short_id::QuickId;
use crate::collections::Sieve;
use ahash::AHashSet;
use reco_base::error::{Result, fail};
use reco_base::record::{Put, Reader, require};

/// The most ids that one index may block.
pub const MOST_BLOCKED: usize = 100_000;
const SIEVE_BITS_PER_ID: usize = 64;
const IDS_PER_SAVED_RECORD: usize = 1024;

/// The direction of a change to the blocked ids. Its value is the first byte of the change's record.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(u8)]
pub enum Blocking {
    Block = b'B',
    Unblock = b'U',
}

impl Blocking {
    /// The direction of a record, or `None` if the record is not about blocked ids.
    pub fn of_record(record: &[u8]) -> Option<Self> {
        [Self::Block, Self::Unblock].into_iter().find(|&blocking| record.first() == Some(&(blocking as u8)))
    }

    /// Makes the record that blocks or unblocks these ids.
    pub fn record<'a>(self, ids: impl Iterator<Item = &'a [u8]>) -> Vec<u8> {
        record_of_ids(self as u8, ids)
    }
}

/// Makes a record of one byte that tells its kind, and then these ids.
pub(crate) fn record_of_ids<'a>(kind: u8, ids: impl Iterator<Item = &'a [u8]>) -> Vec<u8> {
    let mut record = vec![kind];
    ids.for_each(|id| record.put_bytes(id));
    record
}

/// Reads the ids that [`record_of_ids`] wrote. Fails if one of them could not be an id.
pub(crate) fn ids_of_record(record: &[u8]) -> Result<Vec<&[u8]>> {
    let mut reader = Reader::new(record);
    reader.byte()?;
    let mut ids = Vec::new();
    while !reader.rest.is_empty() {
        let id = reader.bytes()?;
        require((1..=LONGEST_ID).contains(&id.len()), "an id's length")?;
        ids.push(id);
    }
    Ok(ids)
}

/// The set of ids that one index blocks.
#[derive(Clone, Default)]
pub struct Blocked {
    /// The ids that fit in a word, as [`QuickId::Short`] has them.
    short: AHashSet<u64>,
    long: AHashSet<Box<[u8]>>,
    /// The bytes of all the long ids together.
    long_bytes: usize,
    /// It has no bits while nothing is blocked.
    sieve: Sieve,
    /// How many ids have been added to the sieve, including those that have been unblocked since.
    sifted: usize,
}

/// A hash that is quick to make, and good enough for the sieve.
#[inline(always)]
fn sieve_hash(id: QuickId) -> u32 {
    const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
    let word = match id {
        QuickId::Short(word) => word,
        QuickId::Long(id) => {
            let word_of = |bytes: Option<&[u8; 8]>| bytes.map_or(0, |&bytes| u64::from_le_bytes(bytes));
            // Ids often differ only in their last bytes, which a multiplication alone would not spread downwards.
            word_of(id.first_chunk()).wrapping_mul(GOLDEN_RATIO) ^ word_of(id.last_chunk()).swap_bytes()
        }
    };
    (word.wrapping_mul(GOLDEN_RATIO) >> 32) as u32
}

impl Blocked {
    /// The set of the ids in a record of either direction.
    pub fn named_in(record: &[u8]) -> Result<Self> {
        let mut named = Self::default();
        named.block(ids_of_record(record)?)?;
        named.make_sieve();
        Ok(named)
    }

    pub fn len(&self) -> usize {
        self.short.len() + self.long.len()
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.sieve.bits() == 0
    }

    #[inline(always)]
    pub fn has(&self, id: QuickId) -> bool {
        self.sieve.may_have(sieve_hash(id)) && self.has_exactly(id)
    }

    #[inline(never)]
    fn has_exactly(&self, id: QuickId) -> bool {
        match id {
            QuickId::Short(word) => self.short.contains(&word),
            QuickId::Long(id) => self.long.contains(id),
        }
    }

    /// The ids, in byte order.
    pub fn sorted(&self) -> IdList {
        self.first_after(b"", usize::MAX)
    }

    /// The first `count` of the ids that come after `after`, in byte order.
    pub fn first_after(&self, after: &[u8], count: usize) -> IdList {
        let words: Vec<_> = self.short.iter().map(|word| word.to_le_bytes()).collect();
        let short = words.iter().map(|word| &word[..word[7].into()]);
        let mut ids: Vec<_> = short.chain(self.long.iter().map(|id| &**id)).collect();
        ids.retain(|&id| id > after);
        if count < ids.len() {
            ids.select_nth_unstable(count);
            ids.truncate(count);
        }
        ids.sort_unstable();
        ids.into_iter().collect()
    }

    /// Gives the positions of the entries that are not blocked, in a row of `len` entries whose ids `id_at` gives. They
    /// start at the end `from`, and the first `skip` of them are left out.
    #[inline]
    pub(crate) fn shown_positions<'a>(
        &self,
        len: usize,
        (from, skip): (End, usize),
        id_at: impl Fn(usize) -> QuickId<'a>,
    ) -> impl Iterator<Item = usize> {
        let is_empty = self.is_empty();
        // Without blocks, the entries to skip need not be looked at.
        let (mut steps, mut to_skip) = if is_empty { (skip..len, 0) } else { (0..len, skip) };
        std::iter::from_fn(move || {
            loop {
                let step = steps.next()?;
                let position = if from == End::Top { step } else { len - 1 - step };
                if is_empty || !self.has(id_at(position)) {
                    let Some(fewer) = to_skip.checked_sub(1) else { return Some(position) };
                    to_skip = fewer;
                }
            }
        })
    }

    /// Removes the blocked entries from the head of a row, and puts as many of the row's `later` entries behind the
    /// rest.
    #[inline]
    pub(crate) fn leave_out_of<'a>(
        &self,
        head: &mut RowHead<'a>,
        later: impl Iterator<Item = (QuickId<'a>, Option<f64>)>,
    ) {
        if self.is_empty() {
            return;
        }
        let (depth, mut unchecked) = (head.ids.len(), 0);
        let mut kept = 0;
        // Each round moves up the run of entries before the next blocked one.
        while unchecked < depth {
            let run = head.ids[unchecked..].iter().take_while(|&&id| !self.has(id)).count();
            if kept < unchecked {
                head.ids.copy_within(unchecked..unchecked + run, kept);
                if !head.scores.is_empty() {
                    head.scores.copy_within(unchecked..unchecked + run, kept);
                }
            }
            kept += run;
            unchecked += run + 1;
        }
        head.ids.truncate(kept);
        head.scores.truncate(kept);
        for (id, score) in later.filter(|&(id, _)| !self.has(id)).take(depth - kept) {
            head.ids.push(id);
            head.scores.extend(score);
        }
    }

    /// Applies a record from [`Blocking::record`], and gives how many ids it has changed. After an error, nothing has
    /// changed.
    pub fn apply(&mut self, record: &[u8]) -> Result<usize> {
        let (ids, len_before) = (ids_of_record(record)?, self.len());
        if Blocking::of_record(record) == Some(Blocking::Block) {
            self.block(ids)?;
        } else {
            ids.into_iter().for_each(|id| self.unblock(id));
        }
        if self.sifted > 2 * self.len() || self.sifted * SIEVE_BITS_PER_ID > self.sieve.bits() {
            self.make_sieve();
        }
        Ok(self.len().abs_diff(len_before))
    }

    fn block(&mut self, ids: Vec<&[u8]>) -> Result<()> {
        let new: AHashSet<_> = ids.into_iter().filter(|&id| !self.has_exactly(QuickId::new(id))).collect();
        if self.len() + new.len() > MOST_BLOCKED {
            fail!(Limit, "an index can block at most {MOST_BLOCKED} ids, and this one has {}", self.len());
        }
        self.sifted += new.len();
        for id in new.into_iter().map(QuickId::new) {
            self.sieve.add(sieve_hash(id));
            match id {
                QuickId::Short(word) => _ = self.short.insert(word),
                QuickId::Long(id) => {
                    self.long_bytes += id.len();
                    self.long.insert(id.into());
                }
            }
        }
        Ok(())
    }

    fn unblock(&mut self, id: &[u8]) {
        match QuickId::new(id) {
            QuickId::Short(word) => _ = self.short.remove(&word),
            QuickId::Long(id) => self.long_bytes -= self.long.take(id).map_or(0, |id| id.len()),
        }
    }

    /// Makes the sieve anew, in a size that suits the number of ids.
    fn make_sieve(&mut self) {
        self.short.shrink_to_fit();
        self.long.shrink_to_fit();
        (self.sieve, self.sifted) = (Sieve::of_bits(self.len() * SIEVE_BITS_PER_ID), self.len());
        let short = self.short.iter().map(|&word| QuickId::Short(word));
        short
            .chain(self.long.iter().map(|id| QuickId::Long(id)))
            .for_each(|id| self.sieve.add(sieve_hash(id)));
    }

    /// Emits the records that block all these ids.
    pub(crate) fn records(&self, emit: &mut dyn FnMut(&[u8])) {
        let sorted = self.sorted();
        for ids in Vec::from_iter(sorted.iter()).chunks(IDS_PER_SAVED_RECORD) {
            emit(&Blocking::Block.record(ids.iter().copied()));
        }
    }

    pub(crate) fn bytes(&self) -> usize {
        let tables = self.short.capacity() * size_of::<u64>() + self.long.capacity() * size_of::<Box<[u8]>>();
        tables + self.long_bytes + self.sieve.bits() / 8
    }
}
