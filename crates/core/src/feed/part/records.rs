//! A part as a stored value. Its first record is a `Header`. Then come the records of its network, the decrees that it
//! keeps, and the letters in its outboxes.

use super::decrees::Decrees;
use super::effects::JOURNAL;
use super::outbox::Outbox;
use super::state::Part;
use crate::feed::records::contents_from_header;
use crate::feed::steps::{Inbox, Issued, LAST_STAMP, Letter, Number, PartId, Stage};
use crate::feed::steps::{decode, encode, encode_onto};
use crate::feed::storage::{Horizon, Tuning};
use reco_base::error::Result;
use reco_base::mover::Mover;
use reco_base::record::{Put, Reader, Stored, require};
use serde::{Deserialize, Serialize};

/// The first byte of a record that has one `Issued` decree.
const DECREE: u8 = b'D';
/// The first byte of a record that has the index of a part, and one letter to it.
const LETTER: u8 = b'L';

/// The first record. The order of its fields is part of the stored format.
#[derive(Serialize, Deserialize)]
struct Header<'a> {
    id: PartId,
    stage: Stage,
    horizon: Horizon,
    clock: Number,
    generation: u64,
    /// For each part, the last letter to it that has arrived, and what has been received from it.
    mail: Vec<(Number, Inbox)>,
    /// The first record of the part's network.
    network: &'a [u8],
}

impl Part {
    fn header<'a>(&self, network: &'a [u8]) -> Header<'a> {
        Header {
            id: self.id,
            stage: self.stage,
            horizon: self.contents().horizon(),
            clock: self.clock,
            generation: self.decrees.generation(),
            mail: self.outboxes.iter().map(Outbox::acknowledged).zip(self.inboxes.iter().copied()).collect(),
            network,
        }
    }

    /// Applies a record that is the part's own, and not its network's.
    fn apply_own(&mut self, record: &[u8]) -> Result<()> {
        let mut reader = Reader::new(record);
        match reader.byte()? {
            DECREE => {
                let issued: Issued = decode(reader.rest)?;
                issued.check()?;
                require(issued.generation <= self.decrees.generation(), "a decree's number")?;
                self.decrees.keep(issued);
            }
            LETTER => {
                let to = reader.uint()?;
                self.require_other(to)?;
                let letter: Letter = decode(reader.rest)?;
                letter.message.check()?;
                require(letter.number > self.outboxes[to].last(), "a letter's number")?;
                self.outboxes[to].push(letter.number, reader.rest.into());
            }
            _ => self.replay(reader)?,
        }
        Ok(())
    }
}

fn is_own(record: &[u8]) -> bool {
    matches!(record, [DECREE | LETTER | JOURNAL, ..])
}

impl Stored for Part {
    const FORMAT: u32 = 1;

    fn records(&self, emit: &mut dyn FnMut(&[u8])) {
        let mut is_first = true;
        self.network.records(&mut |record| {
            if std::mem::take(&mut is_first) { emit(&encode(&self.header(record))) } else { emit(record) }
        });
        for issued in self.decrees.after(0) {
            let mut record = vec![DECREE];
            encode_onto(&mut record, issued);
            emit(&record);
        }
        for (to, outbox) in self.outboxes.iter().enumerate() {
            for letter in outbox.letters() {
                let mut record = vec![LETTER];
                record.put_uint(to as u64);
                record.extend_from_slice(letter);
                emit(&record);
            }
        }
    }

    fn from_record(record: &[u8]) -> Result<Self> {
        let Header { id, stage, horizon, clock, generation, mail, network } = decode(record)?;
        let is_valid = mail.len() == id.share.parts
            && clock.stamp.max(clock.epoch) <= LAST_STAMP
            && generation < u64::MAX / 2;
        require(is_valid, "a part's header")?;
        let mut part = Self::new(id, stage, contents_from_header(network, Tuning::default())?, horizon)?;
        part.clock = clock;
        part.decrees = Decrees::at(generation);
        (part.outboxes, part.inboxes) =
            mail.into_iter().map(|(sent, inbox)| (Outbox::after(sent), inbox)).unzip();
        Ok(part)
    }

    fn apply(&mut self, record: &[u8]) -> Result<()> {
        if is_own(record) { self.apply_own(record) } else { self.network.apply(record) }
    }

    fn apply_all(&mut self, records: impl Iterator<Item = Result<impl AsRef<[u8]>>>) -> Result<()> {
        let mut records = records.peekable();
        let of_network =
            || records.next_if(|record| !record.as_ref().is_ok_and(|record| is_own(record.as_ref())));
        self.network.apply_all(std::iter::from_fn(of_network))?;
        records.try_for_each(|record| self.apply(record?.as_ref()))
    }

    fn duplicate(&self) -> Self {
        Self { owns_epoch: false, ..self.clone() }
    }

    fn bytes(&self) -> usize {
        self.memory()
    }

    fn allocations(&self) -> usize {
        self.network.allocations() + self.contents().entity_span() as usize
    }

    /// Letters and decrees are short-lived, so only the network is defragmented.
    fn defragment(&mut self, step: u32, mover: &mut impl Mover) -> bool {
        self.network.defragment(step, mover)
    }
}
