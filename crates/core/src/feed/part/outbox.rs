//! The letters that a part has written to one other part, until they are known to have arrived.

use crate::feed::steps::{Delivery, Number, OutboxState, Parcel, encode};
use serde_bytes::Bytes;
use std::collections::VecDeque;
use std::sync::Arc;

/// A delivery takes no more letters once it has this many bytes, so that applying it is a short step.
const DELIVERY_BYTES: usize = 128 << 10;
/// An outbox with more bytes than this takes no more letters. It only fills while its part cannot be reached.
const MOST_BYTES: usize = 16 << 20;

/// The letters to one part, oldest first.
#[derive(Clone, Default)]
pub struct Outbox {
    /// The last letter that was dropped because it had arrived.
    acknowledged: Number,
    /// Each encoded letter with its number. The outboxes of all its receivers share the bytes.
    letters: VecDeque<(Number, Arc<[u8]>)>,
    bytes: usize,
}

impl Outbox {
    pub fn after(acknowledged: Number) -> Self {
        Self { acknowledged, ..Self::default() }
    }

    pub fn letters(&self) -> impl Iterator<Item = &[u8]> {
        self.letters.iter().map(|(_, letter)| &letter[..])
    }

    pub fn is_empty(&self) -> bool {
        self.letters.is_empty()
    }

    pub fn is_full(&self) -> bool {
        self.bytes > MOST_BYTES
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>() + self.bytes + self.letters.capacity() * size_of::<(Number, Arc<[u8]>)>()
    }

    pub fn acknowledged(&self) -> Number {
        self.acknowledged
    }

    /// The number of the last letter that was written.
    pub fn last(&self) -> Number {
        self.letters.back().map_or(self.acknowledged, |&(number, _)| number)
    }

    pub fn push(&mut self, number: Number, letter: Arc<[u8]>) {
        self.bytes += letter.len();
        self.letters.push_back((number, letter));
    }

    /// True if `acknowledge` would drop a letter.
    pub fn has_letter_up_to(&self, delivered: Number) -> bool {
        self.letters.front().is_some_and(|&(first, _)| first <= delivered)
    }

    /// Drops the letters up to this number.
    pub fn acknowledge(&mut self, delivered: Number) {
        while self.has_letter_up_to(delivered)
            && let Some((number, letter)) = self.letters.pop_front()
        {
            self.acknowledged = number;
            self.bytes -= letter.len();
        }
        if self.letters.is_empty() {
            self.letters.shrink_to(16);
        }
    }

    /// The oldest letters, packed for the part `to`. `None` if there are none.
    pub fn parcel(&self, origin: usize, to: usize) -> Option<Parcel> {
        let (mut letters, mut last, mut bytes) = (Vec::new(), None, 0);
        for (number, letter) in &self.letters {
            if bytes >= DELIVERY_BYTES {
                break;
            }
            bytes += letter.len();
            last = Some(*number);
            letters.push(Bytes::new(letter));
        }
        let last = last?;
        let delivery = encode(&Delivery { origin, after: self.acknowledged, letters });
        Some(Parcel { to, last, last_written: self.last(), delivery })
    }

    /// `micros` is the present, in Unix microseconds.
    pub fn state(&self, micros: u64) -> OutboxState {
        let waited = self.letters.front().map_or(0, |(first, _)| micros.saturating_sub(first.stamp) / 1000);
        OutboxState { acknowledged: self.acknowledged, last: self.last(), waited: waited as i64 }
    }
}
