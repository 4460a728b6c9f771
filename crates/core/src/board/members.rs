//! Stores the names of a large board's members, and gives each member a number.
//!
//! Names of one length lie side by side in *chunks*, with no gaps, so a member takes only its name and four bytes
//! there. To keep the chunks free of gaps, a removal moves the last name of the same length into the hole. The member
//! that is moved gets a new number.

use crate::collections::Lookup;
use reco_base::mover::Mover;
use reco_base::prefetch::prefetch_address;

/// How many low bits of a member's number give its slot within a chunk. The higher bits are the chunk's number.
const SLOT_BITS: u32 = 10;
/// The most bytes in a chunk. A name that is longer than this gets a chunk to itself.
const LARGEST_CHUNK: usize = 256 << 10;
const LEAF_BYTES: usize = size_of::<u32>();

/// One allocation that holds members whose names all have the same length.
#[derive(Clone, Default)]
struct Chunk {
    /// One record for each member: the number of its leaf, and then its name. It is empty if the chunk is not in use.
    bytes: Vec<u8>,
    /// The length of each record, in bytes.
    record_len: u32,
    /// The number of the previous chunk for names of this length. That chunk is full.
    previous: Option<u32>,
}

impl Chunk {
    fn len(&self) -> usize {
        self.bytes.len() / self.record_len as usize
    }

    /// Returns the length that `bytes` has when the chunk is full.
    fn most_bytes(&self) -> usize {
        let record_len = self.record_len as usize;
        record_len * (LARGEST_CHUNK / record_len).clamp(1, 1 << SLOT_BITS)
    }
}

/// The members of a large board. It finds a member's number from its name, and from the number both the name and the
/// leaf of the tree that holds the member's entry.
#[derive(Clone, Default)]
pub struct Members {
    chunks: Vec<Chunk>,
    /// The numbers of the chunks that are not in use.
    free_chunks: Vec<u32>,
    /// For each length of name in use, that length and the number of its last chunk, sorted by length. Only the last
    /// chunk of a length can have room.
    last_chunks: Vec<(usize, u32)>,
    /// The hash table from names to members' numbers.
    lookup: Lookup,
    len: usize,
}

/// Splits a member's number into the index of its chunk and its slot within that chunk.
#[inline]
fn locate(number: u32) -> (usize, usize) {
    ((number >> SLOT_BITS) as usize, (number & ((1 << SLOT_BITS) - 1)) as usize)
}

/// Returns a member's bytes in its chunk: the number of its leaf, and then its name.
#[inline]
fn record_of(chunks: &[Chunk], number: u32) -> &[u8] {
    let (chunk, slot) = locate(number);
    let Chunk { bytes, record_len, .. } = &chunks[chunk];
    &bytes[slot * *record_len as usize..][..*record_len as usize]
}

impl Members {
    pub fn with_room_for(len: usize) -> Self {
        Self { lookup: Lookup::with_room_for(len), ..Self::default() }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn name(&self, number: u32) -> &[u8] {
        &record_of(&self.chunks, number)[LEAF_BYTES..]
    }

    #[inline]
    pub fn prefetch(&self, number: u32) {
        prefetch_address(self.name(number).as_ptr());
    }

    /// Returns the number of the leaf that holds the member's entry.
    #[inline]
    pub fn leaf(&self, number: u32) -> u32 {
        u32::from_ne_bytes(record_of(&self.chunks, number).as_chunks().0[0])
    }

    #[inline]
    fn record_mut(&mut self, number: u32) -> &mut [u8] {
        let (chunk, slot) = locate(number);
        let Chunk { bytes, record_len, .. } = &mut self.chunks[chunk];
        &mut bytes[slot * *record_len as usize..][..*record_len as usize]
    }

    #[inline]
    pub fn set_leaf(&mut self, number: u32, to: u32) {
        self.record_mut(number)[..LEAF_BYTES].copy_from_slice(&to.to_ne_bytes());
    }

    #[inline]
    pub fn find(&self, name: &[u8]) -> Option<u32> {
        self.lookup.find(name, |number| self.name(number))
    }

    /// Starts loading into the processor's cache the part of the hash table in which this name would be found or added.
    #[inline]
    pub fn prefetch_search(&self, name: &[u8]) {
        self.lookup.prefetch(name);
    }

    /// Finds a member whose name has the same hash as `name`, without reading that name.
    #[inline]
    pub fn find_likely(&self, name: &[u8]) -> Option<u32> {
        self.lookup.find_by(name, |_| true)
    }

    /// Starts loading into the processor's cache the stored name that has the same hash as `name`, if there is one. A
    /// later [`Self::find`] has to compare the two.
    #[inline]
    pub fn prefetch_likely(&self, name: &[u8]) {
        if let Some(number) = self.find_likely(name) {
            self.prefetch(number);
        }
    }

    /// Returns the index in `last_chunks` for names of this length, or as an `Err` the index at which to insert one.
    fn search_last_chunks(&self, name_len: usize) -> Result<usize, usize> {
        self.last_chunks.binary_search_by_key(&name_len, |&(len, _)| len)
    }

    fn new_chunk(&mut self, name_len: usize, previous: Option<u32>) -> u32 {
        let chunk = Chunk { bytes: Vec::new(), record_len: (LEAF_BYTES + name_len) as u32, previous };
        let Some(number) = self.free_chunks.pop() else {
            // Running out of chunk numbers takes some tens of gigabytes of names, or two billion members.
            assert!(self.chunks.len() < 1 << (31 - SLOT_BITS), "a board has run out of numbers");
            self.chunks.push(chunk);
            return self.chunks.len() as u32 - 1;
        };
        self.chunks[number as usize] = chunk;
        number
    }

    /// Returns the number of a chunk that has room for one more name of this length, and starts a chunk if none has.
    fn chunk_with_room(&mut self, name_len: usize) -> u32 {
        let at = self.search_last_chunks(name_len).unwrap_or_else(|at| {
            let first = self.new_chunk(name_len, None);
            self.last_chunks.insert(at, (name_len, first));
            at
        });
        let last = self.last_chunks[at].1;
        let chunk = &self.chunks[last as usize];
        if chunk.bytes.len() == chunk.most_bytes() {
            self.last_chunks[at].1 = self.new_chunk(name_len, Some(last));
        }
        self.last_chunks[at].1
    }

    /// Adds a member whose entry is in `leaf`, and returns the member's number. No member may have this name yet.
    pub fn add(&mut self, name: &[u8], leaf: u32) -> u32 {
        let chunk_number = self.chunk_with_room(name.len());
        let chunk = &mut self.chunks[chunk_number as usize];
        let (number, used) = (chunk_number << SLOT_BITS | chunk.len() as u32, chunk.bytes.len());
        if used + chunk.record_len as usize > chunk.bytes.capacity() {
            let more = (used / 2).max(chunk.record_len as usize);
            chunk.bytes.reserve_exact(more.min(chunk.most_bytes() - used));
        }
        chunk.bytes.extend_from_slice(&leaf.to_ne_bytes());
        chunk.bytes.extend_from_slice(name);
        self.lookup.insert(name, number);
        self.len += 1;
        number
    }

    /// Returns the number of the last stored member whose name is as long as that of the member `number`. It may be the
    /// same member.
    pub fn last_of_same_length(&self, number: u32) -> u32 {
        let at = self.search_last_chunks(self.name(number).len()).expect("a member's length has a chunk");
        let chunk = self.last_chunks[at].1;
        chunk << SLOT_BITS | (self.chunks[chunk as usize].len() as u32 - 1)
    }

    /// Removes the member with this number. The member that [`Self::last_of_same_length`] names moves into the hole and
    /// takes over the number, so the caller must renumber that member wherever it is referred to.
    pub fn swap_remove(&mut self, number: u32) {
        let last = self.last_of_same_length(number);
        self.lookup.remove(&record_of(&self.chunks, number)[LEAF_BYTES..], number);
        let chunk = &mut self.chunks[locate(last).0];
        let moved = chunk.bytes.split_off(chunk.bytes.len() - chunk.record_len as usize);
        if chunk.bytes.len() <= chunk.bytes.capacity() / 3 {
            chunk.bytes.shrink_to_fit();
        }
        if chunk.bytes.is_empty() {
            self.free_chunk(last >> SLOT_BITS);
        }
        if number != last {
            self.lookup.remove(&moved[LEAF_BYTES..], last);
            self.lookup.insert(&moved[LEAF_BYTES..], number);
            self.record_mut(number).copy_from_slice(&moved);
        }
        self.len -= 1;
    }

    /// Frees a chunk that has become empty. The chunk before it, if any, becomes the last one for its length of name.
    fn free_chunk(&mut self, number: u32) {
        let Chunk { record_len, previous, .. } = std::mem::take(&mut self.chunks[number as usize]);
        let at = self.search_last_chunks(record_len as usize - LEAF_BYTES).expect("it was its length's last");
        match previous {
            Some(previous) => self.last_chunks[at].1 = previous,
            None => _ = self.last_chunks.remove(at),
        }
        self.free_chunks.push(number);
    }

    /// Offers the mover the chunk and the part of the hash table that have the index `step`. Returns false once `step`
    /// is past them all.
    pub fn defragment(&mut self, step: u32, mover: &mut impl Mover) -> bool {
        if step == 0 {
            mover.vec(&mut self.chunks);
            mover.vec(&mut self.free_chunks);
            mover.vec(&mut self.last_chunks);
        }
        self.lookup.defragment(step, mover);
        if let Some(chunk) = self.chunks.get_mut(step as usize) {
            mover.vec(&mut chunk.bytes);
        }
        (step as usize) < self.chunks.len().max(self.lookup.allocations())
    }

    pub fn bytes(&self) -> usize {
        let names: usize = self.chunks.iter().map(|chunk| chunk.bytes.capacity()).sum();
        names + self.chunks.capacity() * size_of::<Chunk>() + self.lookup.bytes()
    }

    pub fn allocations(&self) -> usize {
        self.lookup.allocations() + self.chunks.len()
    }
}
