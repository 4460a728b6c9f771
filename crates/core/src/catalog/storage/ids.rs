//! The ids of a catalogue's items, in byte order and cut into segments.

use super::block::Recut;
use super::jagged::Jagged;
use crate::collections::first_not_before;
use crate::list::{QuickId, short_word};
use ahash::RandomState;
use reco_base::mover::Mover;
use reco_base::prefetch::prefetch_one;
use smallvec::SmallVec;

/// The most items in a segment. It is below 2^13, so that a bucket has bits to spare for a tag.
pub const LONGEST_SEGMENT: usize = 8000;
/// How many items a load puts into each segment, which leaves room for more.
pub const LOADED_SEGMENT: usize = 6144;

/// The bits of a bucket that hold its slot plus 1. The others hold a *tag*, which is a part of the id's hash.
const SLOT_BITS: u16 = (1 << 13) - 1;
/// A bucket whose id has been removed. It names no slot, but a search goes on past it.
const VACATED: u16 = !SLOT_BITS;

/// Where an item is. Items compare as their ids do, and an `Item` is valid until an item is added or removed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Item {
    pub segment: u32,
    pub slot: u16,
}

impl Item {
    /// An integer of 48 bits that sorts like the item.
    #[inline(always)]
    pub fn bits(self) -> u64 {
        u64::from(self.segment) << 16 | u64::from(self.slot)
    }

    /// The item whose [`Self::bits`] are the lowest 48 of these.
    #[inline(always)]
    pub fn of_bits(bits: u64) -> Self {
        Self { segment: (bits >> 16) as u32, slot: bits as u16 }
    }
}

/// The ids of one segment.
#[derive(Clone)]
struct Segment {
    /// The segment's first id when it was cut. No lower id belongs here, unless this is the first segment.
    fence: Box<[u8]>,
    ids: Jagged<u8>,
    /// A hash table of the slots, with linear probing. A free bucket is 0.
    buckets: Vec<u16>,
    /// How many buckets are not free.
    used_buckets: usize,
}

impl Segment {
    fn of(ids: &[&[u8]], hasher: &RandomState) -> Self {
        let fence = ids.first().copied().unwrap_or_default().into();
        let ids = Jagged::of(ids.iter().map(|id| id.iter().copied()));
        let mut segment = Self { fence, ids, buckets: Vec::new(), used_buckets: 0 };
        segment.hash_all(hasher);
        segment
    }

    fn hash_all(&mut self, hasher: &RandomState) {
        (self.buckets, self.used_buckets) = (vec![0; self.ids.len() * 3 / 2 + 2], 0);
        (0..self.ids.len()).for_each(|slot| self.hash(slot as u16, hasher));
    }

    /// The bucket at which the search for an id with this hash starts.
    #[inline(always)]
    fn first_bucket(&self, hash: u64) -> usize {
        (((hash >> 32) * self.buckets.len() as u64) >> 32) as usize
    }

    /// Searches the slots that have this hash's tag for one that `is_wanted`. Gives its bucket or, as the error, the
    /// free bucket where the search ended and the tag.
    #[inline(always)]
    fn search_by(&self, hash: u64, is_wanted: impl Fn(u16) -> bool) -> Result<usize, (usize, u16)> {
        let (tag, mut at) = (hash as u16 & !SLOT_BITS, self.first_bucket(hash));
        loop {
            let bucket = self.buckets[at];
            if bucket == 0 {
                return Err((at, tag));
            }
            let slot = (bucket ^ tag).wrapping_sub(1);
            if slot < SLOT_BITS && is_wanted(slot) {
                return Ok(at);
            }
            at = if at + 1 == self.buckets.len() { 0 } else { at + 1 };
        }
    }

    #[inline(always)]
    fn search(&self, id: &[u8], hasher: &RandomState) -> Result<usize, (usize, u16)> {
        self.search_by(hasher.hash_one(id), |slot| {
            QuickId::new(self.ids.get(slot.into())) == QuickId::new(id)
        })
    }

    #[inline(always)]
    fn slot_in(&self, bucket: usize) -> u16 {
        (self.buckets[bucket] & SLOT_BITS) - 1
    }

    /// Enters a slot into the hash table.
    fn hash(&mut self, slot: u16, hasher: &RandomState) {
        if let Err((free, tag)) = self.search(self.ids.get(slot.into()), hasher) {
            self.buckets[free] = tag | (slot + 1);
            self.used_buckets += 1;
        }
    }

    fn insert(&mut self, slot: u16, id: &[u8], hasher: &RandomState) {
        self.ids.open(slot.into());
        self.ids.set(slot.into(), id);
        if 5 * (self.used_buckets + 1) > 4 * self.buckets.len() {
            return self.hash_all(hasher);
        }
        self.buckets.iter_mut().for_each(|bucket| *bucket += u16::from(*bucket & SLOT_BITS > slot));
        self.hash(slot, hasher);
    }

    fn remove(&mut self, slot: u16, hasher: &RandomState) {
        if let Ok(at) = self.search(self.ids.get(slot.into()), hasher) {
            self.buckets[at] = VACATED;
        }
        self.buckets.iter_mut().for_each(|bucket| *bucket -= u16::from(*bucket & SLOT_BITS > slot));
        self.ids.set(slot.into(), &[]);
        self.ids.close(slot.into());
        if 4 * self.ids.len() < self.buckets.len() {
            self.hash_all(hasher);
        }
    }
}

/// The ids of all the items. No segment is empty, except while an item is being added to it or taken from it.
#[derive(Clone, Default)]
pub struct Ids {
    segments: Vec<Segment>,
    /// The start that the fences of all the segments but the first share, such as `SKU-`.
    prefix: Vec<u8>,
    /// For each of those fences, its eight bytes after the prefix. Most searches for a segment need only these.
    fence_words: Vec<u64>,
    hasher: RandomState,
    len: usize,
}

impl Ids {
    /// The first eight bytes of a text, as an integer that never falls as texts rise.
    #[inline(always)]
    pub fn leading_word(text: &[u8]) -> u64 {
        match text.first_chunk() {
            Some(&word) => u64::from_be_bytes(word),
            // The lowest byte would be the length.
            None => short_word(text).map_or(0, |word| word.swap_bytes() & !0xff),
        }
    }

    /// Makes the ids of a whole table, as a load cuts them. They must be distinct, and in byte order.
    pub fn of_sorted(ids: &[&[u8]]) -> Self {
        let mut all = Self { len: ids.len(), ..Self::default() };
        all.segments = ids.chunks(LOADED_SEGMENT).map(|ids| Segment::of(ids, &all.hasher)).collect();
        all.note_fences();
        all
    }

    pub fn len(&self) -> usize {
        self.len
    }

    /// The number of items in each segment.
    pub fn segment_lens(&self) -> impl ExactSizeIterator<Item = usize> {
        self.segments.iter().map(|segment| segment.ids.len())
    }

    pub fn segment_len(&self, segment: usize) -> usize {
        self.segments[segment].ids.len()
    }

    /// The number of segments that a load would make. Prices go by this, since the real number differs between servers.
    pub fn nominal_segments(&self) -> usize {
        self.len.div_ceil(LOADED_SEGMENT)
    }

    #[inline(always)]
    pub fn id(&self, item: Item) -> &[u8] {
        self.segments[item.segment as usize].ids.get(item.slot.into())
    }

    /// The segment in which this id is, or would be.
    #[inline(always)]
    pub fn segment_for(&self, id: &[u8]) -> usize {
        let rest = if self.prefix.is_empty() { Some(id) } else { id.strip_prefix(&self.prefix[..]) };
        if let Some(word) = rest.map(Self::leading_word) {
            let passed = self.fence_words.partition_point(|&fence| fence < word);
            if self.fence_words.get(passed) != Some(&word) {
                return passed;
            }
        }
        self.segments.get(1..).unwrap_or_default().partition_point(|segment| *segment.fence <= *id)
    }

    #[inline]
    pub fn find(&self, id: &[u8]) -> Option<Item> {
        let number = self.segment_for(id);
        let segment = self.segments.get(number)?;
        Some(Item { segment: number as u32, slot: segment.slot_in(segment.search(id, &self.hasher).ok()?) })
    }

    /// Prefetches what [`Self::find`] will read for these ids, and gives `visit` the item that each is likely to be.
    ///
    /// A search reads three places, each of which tells the next. So this takes three rounds over the ids.
    pub fn prefetch(&self, ids: &[&[u8]], mut visit: impl FnMut(Item)) {
        let (mut hashed, mut likely) = (SmallVec::<[_; 16]>::new(), SmallVec::<[_; 16]>::new());
        for id in ids {
            let (number, hash) = (self.segment_for(id), self.hasher.hash_one(id));
            let Some(segment) = self.segments.get(number) else { return };
            prefetch_one(&segment.buckets[segment.first_bucket(hash)]);
            hashed.push((number, hash));
        }
        for (number, hash) in hashed {
            let segment = &self.segments[number];
            let Ok(bucket) = segment.search_by(hash, |_| true) else { continue };
            let item = Item { segment: number as u32, slot: segment.slot_in(bucket) };
            segment.ids.prefetch_bounds(item.slot.into());
            visit(item);
            likely.push(item);
        }
        likely.into_iter().filter_map(|item| self.id(item).first()).for_each(prefetch_one);
    }

    /// The place after that of this id, whether or not the id is here. It may be just past the end of a segment.
    pub fn place_after(&self, id: &[u8]) -> Item {
        let number = self.segment_for(id);
        let after =
            |Segment { ids, .. }: &Segment| first_not_before(0..ids.len(), |slot| ids.get(slot) <= id);
        Item { segment: number as u32, slot: self.segments.get(number).map_or(0, after) as u16 }
    }

    /// The place of the item that has `count` others before it.
    pub fn place_at(&self, mut count: usize) -> Item {
        for (segment, len) in (0..).zip(self.segment_lens()) {
            if count < len {
                return Item { segment, slot: count as u16 };
            }
            count -= len;
        }
        Item { segment: self.segments.len() as u32, slot: 0 }
    }

    /// The items from this place on, in the order of their ids.
    pub fn items_from(&self, start: Item) -> impl Iterator<Item = Item> {
        (start.segment..self.segments.len() as u32).flat_map(move |segment| {
            let first = if segment == start.segment { start.slot } else { 0 };
            (first..self.segment_len(segment as usize) as u16).map(move |slot| Item { segment, slot })
        })
    }

    pub fn items(&self) -> impl Iterator<Item = Item> {
        self.items_from(Item::default())
    }

    pub fn last(&self) -> Option<&[u8]> {
        let Segment { ids, .. } = self.segments.last()?;
        Some(ids.get(ids.len() - 1))
    }

    /// Adds a segment at the end. Its ids must rise, and come after all the others.
    pub(super) fn append(&mut self, ids: &[&[u8]]) {
        self.segments.push(Segment::of(ids, &self.hasher));
        self.len += ids.len();
        self.note_fences();
    }

    /// Adds an id at the place that [`Self::place_after`] has given for it.
    pub(super) fn insert(&mut self, item: Item, id: &[u8]) {
        self.segments[item.segment as usize].insert(item.slot, id, &self.hasher);
        self.len += 1;
    }

    pub(super) fn remove(&mut self, item: Item) {
        self.segments[item.segment as usize].remove(item.slot, &self.hasher);
        self.len -= 1;
    }

    pub(super) fn recut(&mut self, recut: &Recut) {
        let old = self.segments[recut.segments.clone()].iter();
        let ids: Vec<_> = old.flat_map(|old| (0..old.ids.len()).map(|slot| old.ids.get(slot))).collect();
        let new: Vec<_> = recut.pieces(&ids).map(|ids| Segment::of(ids, &self.hasher)).collect();
        self.segments.splice(recut.segments.clone(), new);
        self.note_fences();
    }

    fn note_fences(&mut self) {
        let later = self.segments.get(1..).unwrap_or_default();
        self.prefix.clear();
        if let [first, .., last] = later {
            let shared = first.fence.iter().zip(&last.fence).take_while(|(one, other)| one == other);
            self.prefix.extend(shared.map(|(byte, _)| byte));
        }
        self.fence_words =
            later.iter().map(|segment| Self::leading_word(&segment.fence[self.prefix.len()..])).collect();
    }

    pub fn bytes(&self) -> usize {
        let of_segment =
            |segment: &Segment| segment.ids.bytes() + segment.buckets.capacity() * size_of::<u16>();
        self.segments.iter().map(|segment| size_of::<Segment>() + of_segment(segment)).sum()
    }

    pub(super) fn defragment(&mut self, step: u32, mover: &mut impl Mover) {
        if step == 0 {
            mover.vec(&mut self.segments);
            mover.vec(&mut self.prefix);
            mover.vec(&mut self.fence_words);
        }
        if let Some(segment) = self.segments.get_mut(step as usize) {
            mover.slice(&mut segment.fence);
            segment.ids.defragment(mover);
            mover.vec(&mut segment.buckets);
        }
    }
}
