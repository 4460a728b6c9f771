//! The changes that a step can make to a part. The primary makes each by `enact`, and notes it in a *journal*, which is
//! the record that replicas and the AOF get. They then make the same calls of `enact`.

use super::messages::{apply_decree, apply_fact, apply_message, without_forgotten};
use super::state::Part;
use crate::feed::removal::Contents;
use crate::feed::steps::{
    Decree, Delivery, Fact, Gap, Issued, LAST_STAMP, Letter, Number, PartId, Rules, Stage,
};
use crate::feed::steps::{decode, encode, encode_onto, require_time};
use crate::feed::storage::Horizon;
use reco_base::error::Result;
use reco_base::record::{Put, Reader, require};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// The first byte of a journal.
pub const JOURNAL: u8 = b'J';

/// One change to a part. The order of the variants and their fields is part of the stored format.
#[derive(Serialize, Deserialize)]
pub enum Effect<'a> {
    /// The part applies one of its own letters, and puts it into the outboxes of the parts `to`.
    Send {
        #[serde(borrow)]
        letter: Letter<'a>,
        to: Vec<u8>,
    },
    /// The letters to the part `to` have arrived, up to this number.
    Acknowledge {
        to: usize,
        delivered: Number,
    },
    /// The part applies the next letters from `origin`, at the time `micros`. `after` is the number that came before.
    Receive {
        origin: usize,
        after: Number,
        letters: Vec<Letter<'a>>,
        micros: u64,
    },
    Apply(Issued),
    Retire {
        generation: u64,
    },
    Advance(Stage),
    /// An empty part that was left of another network becomes this one.
    Replace(PartId, Stage),
    Import {
        facts: Vec<Fact<'a>>,
        newest: Option<i64>,
    },
    Mended {
        origin: usize,
    },
}

/// The effects of one step so far.
#[derive(Default)]
pub struct Journal {
    record: Vec<u8>,
    /// The buffer in which an effect is encoded.
    scratch: Vec<u8>,
}

impl Journal {
    /// Makes a change to the part, and notes it. Returns how many activities a decree has removed.
    pub fn enact(&mut self, part: &mut Part, effect: Effect) -> Result<usize> {
        self.scratch.clear();
        encode_onto(&mut self.scratch, &effect);
        let removed = part.enact(effect)?;
        if self.record.is_empty() {
            self.record.push(JOURNAL);
        }
        self.record.put_bytes(&self.scratch);
        Ok(removed)
    }

    /// The record to replicate, or `None` if nothing has changed.
    pub fn into_record(self) -> Option<Vec<u8>> {
        Some(self.record).filter(|record| !record.is_empty())
    }
}

impl Part {
    /// Makes the changes that a journal has after its first byte.
    pub(super) fn replay(&mut self, mut journal: Reader) -> Result<()> {
        self.owns_epoch = false;
        while !journal.rest.is_empty() {
            self.enact(decode(journal.bytes()?)?)?;
        }
        Ok(())
    }

    /// Checks an effect, and makes it. After an error, nothing has changed.
    fn enact(&mut self, effect: Effect) -> Result<usize> {
        match effect {
            Effect::Send { letter, to } => self.send(&letter, &to)?,
            Effect::Acknowledge { to, delivered } => {
                self.require_other(to)?;
                self.outboxes[to].acknowledge(delivered);
            }
            Effect::Receive { origin, after, letters, micros } => {
                self.receive(origin, after, letters, micros)?
            }
            Effect::Apply(issued) => {
                issued.check()?;
                let removed = apply_decree(&mut self.network, &issued.decree, issued.time);
                if !matches!(issued.decree, Decree::Forget(_)) {
                    self.rules_hash = Rules::of(self.contents().config()).hash();
                }
                if issued.generation != self.decrees.generation() + 1 {
                    // The decrees in between are lost to this part, so it may disagree with any other.
                    self.others().for_each(|origin| self.note_gap(origin, Gap { after: u64::MAX, until: 0 }));
                }
                self.decrees.push(issued);
                return Ok(removed);
            }
            Effect::Retire { generation } => self.decrees.drop_up_to(generation),
            Effect::Advance(stage) => self.stage = stage,
            Effect::Replace(id, stage) => {
                let blank = Self::new(id, stage, Contents::default(), Horizon::default())?;
                let identified = std::mem::replace(self, blank).network;
                self.network.take_identity(identified);
            }
            Effect::Import { facts, newest } => self.import(&facts, newest)?,
            Effect::Mended { origin } => {
                self.require_other(origin)?;
                self.inboxes[origin].gap = None;
            }
        }
        Ok(0)
    }

    /// The indexes of all the other parts.
    pub(super) fn others(&self) -> impl Iterator<Item = usize> + use<> {
        let share = self.id.share;
        (0..share.parts).filter(move |&part| part != share.index)
    }

    pub(super) fn require_other(&self, part: usize) -> Result<()> {
        require(part < self.id.share.parts && part != self.id.share.index, "the number of a part")
    }

    fn send(&mut self, letter: &Letter, to: &[u8]) -> Result<()> {
        letter.message.check()?;
        require(letter.number.stamp.max(letter.number.epoch) <= LAST_STAMP, "a letter's number")?;
        to.iter().try_for_each(|&part| self.require_other(part.into()))?;
        let is_next = |&part: &u8| letter.number > self.outboxes[usize::from(part)].last();
        require(to.iter().all(is_next) && to.is_sorted_by(|one, next| one < next), "a letter's number")?;
        apply_message(&mut self.network, &letter.message, letter.number.stamp)?;
        self.clock = letter.number;
        if !to.is_empty() {
            let bytes: Arc<[u8]> = encode(letter).into();
            to.iter().for_each(|&part| self.outboxes[usize::from(part)].push(letter.number, bytes.clone()));
        }
        Ok(())
    }

    /// The effect of the letters in a delivery that the part has not applied yet. `None` if it has applied them all.
    pub(super) fn receipt<'a>(&self, delivery: &Delivery<'a>, micros: u64) -> Result<Option<Effect<'a>>> {
        let Delivery { origin, mut after, .. } = *delivery;
        self.require_other(origin)?;
        let mut letters = Vec::with_capacity(delivery.letters.len());
        for &bytes in &delivery.letters {
            let letter: Letter = decode(bytes)?;
            if letter.number <= self.inboxes[origin].received {
                after = letter.number;
            } else {
                letters.push(letter);
            }
        }
        Ok(if letters.is_empty() { None } else { Some(Effect::Receive { origin, after, letters, micros }) })
    }

    fn receive(&mut self, origin: usize, after: Number, letters: Vec<Letter>, micros: u64) -> Result<()> {
        self.require_other(origin)?;
        letters.iter().try_for_each(|letter| letter.message.check())?;
        let received = self.inboxes[origin].received;
        if after != received {
            self.note_gap(origin, Gap { after: received.stamp, until: after.stamp });
        }
        for Letter { number, generation, message } in letters {
            self.inboxes[origin].received = number;
            self.clock.stamp = self.next_stamp(micros);
            if let Some(message) = without_forgotten(message, generation, &self.decrees)
                && apply_message(&mut self.network, &message, self.clock.stamp).is_err()
            {
                // The part is full. To refuse the letter would hold up the removals behind it, which could make room.
                self.note_gap(origin, Gap { after: number.stamp.saturating_sub(1), until: number.stamp });
            }
        }
        Ok(())
    }

    fn note_gap(&mut self, origin: usize, new: Gap) {
        let gap = self.inboxes[origin].gap.get_or_insert(new);
        *gap = Gap { after: gap.after.min(new.after), until: gap.until.max(new.until) };
    }

    fn import(&mut self, facts: &[Fact], newest: Option<i64>) -> Result<()> {
        require_time(newest.unwrap_or(0))?;
        for fact in facts {
            fact.check()?;
            require(self.id.share.has(fact.id), "a fact of another part")?;
        }
        for (index, fact) in facts.iter().enumerate() {
            const AHEAD: usize = 8;
            facts
                .get(index + AHEAD)
                .into_iter()
                .flat_map(Fact::other_names)
                .for_each(|name| self.contents().prefetch_lookup(name));
            // A fact for which there is no room is left out, and the comparison after the copy finds that.
            _ = apply_fact(&mut self.network, fact);
        }
        // The facts do not tell which activities their subjects' logs have dropped.
        self.network.change(|change| change.note_dropped(newest));
        Ok(())
    }
}
