//! All that a part holds.

use super::decrees::Decrees;
use super::imported::ImportedStamps;
use super::outbox::Outbox;
use crate::feed::info::Info;
use crate::feed::network::Network;
use crate::feed::removal::Contents;
use crate::feed::steps::{Inbox, LAST_STAMP, Number, PartId, Rules, Stage, Status};
use crate::feed::storage::{Horizon, MOST_PARTS, Share};
use reco_base::error::Result;
use reco_base::record::require;
use reco_base::reply::Writer;

/// One part of a split network.
#[derive(Clone)]
pub struct Part {
    pub(super) id: PartId,
    pub(super) stage: Stage,
    /// The part's own entities, and what it knows of others.
    pub(super) network: Network,
    pub(super) decrees: Decrees,
    /// The hash of the `Rules`, which every reply of candidates has. It is not saved.
    pub(super) rules_hash: u64,
    /// One for each part, by its index. The part's own stays empty.
    pub(super) outboxes: Vec<Outbox>,
    /// One for each part, by its index.
    pub(super) inboxes: Vec<Inbox>,
    /// The present epoch, and the last stamp that was given to a letter or to an arrival.
    pub(super) clock: Number,
    /// True if this server began the present epoch, and has taken nothing from a primary since. It is not saved.
    pub(super) owns_epoch: bool,
    pub(super) imported: ImportedStamps,
}

impl Part {
    /// A part with these contents, which must be empty, and with no letters or decrees.
    pub(super) fn new(id: PartId, stage: Stage, contents: Contents, horizon: Horizon) -> Result<Self> {
        let Share { index, parts } = id.share;
        require(index < parts && parts <= MOST_PARTS, "the number of a part")?;
        Ok(Self {
            id,
            stage,
            rules_hash: Rules::of(contents.config()).hash(),
            network: Network::with_contents(contents.into_part(id.share, horizon)),
            decrees: Decrees::default(),
            outboxes: vec![Outbox::default(); parts],
            inboxes: vec![Inbox::default(); parts],
            clock: Number::default(),
            owns_epoch: false,
            imported: ImportedStamps::default(),
        })
    }

    /// The network that holds the part's entities, for upkeep.
    pub fn network(&self) -> &Network {
        &self.network
    }

    pub fn network_mut(&mut self) -> &mut Network {
        &mut self.network
    }

    pub(super) fn contents(&self) -> &Contents {
        self.network.contents()
    }

    /// The stamp for the next letter or arrival. It is the present, `micros`, unless the clock has been set back.
    pub(super) fn next_stamp(&self, micros: u64) -> u64 {
        let last = self.clock.stamp.max(self.contents().last_post());
        micros.max(last + 1).min(LAST_STAMP)
    }

    /// `now` is the present in Unix milliseconds.
    pub(super) fn status(&self, now: i64) -> Status {
        Status {
            id: self.id,
            stage: self.stage,
            generation: self.decrees.generation(),
            has_mail: !self.outboxes.iter().all(Outbox::is_empty),
            has_old_decrees: self.decrees.old_until(now).is_some(),
            is_empty: self.network.counts().entities == 0,
        }
    }

    /// An estimate of the part's memory.
    pub(super) fn memory(&self) -> usize {
        let mail: usize = self.outboxes.iter().map(Outbox::bytes).sum();
        self.network.memory() + self.decrees.bytes() + mail + size_of_val(&self.inboxes[..])
    }

    /// Writes what `RECO.INFO` says of the part's own key.
    pub fn describe(&self, out: &mut dyn Writer) {
        let Share { index, parts } = self.id.share;
        self.info().write_as("part", &[("parts", &parts), ("part", &index)], out);
    }

    pub(super) fn info(&self) -> Info {
        Info { bytes: self.memory(), ..self.network.info() }
    }
}
