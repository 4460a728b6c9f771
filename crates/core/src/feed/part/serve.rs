//! Serves one step: checks that the key holds the part that is meant, does the work, and encodes the reply.

use super::effects::{Effect, Journal};
use super::imported::ImportedStamps;
use super::occasion::Occasion;
use super::origin::Origin;
use super::state::Part;
use super::{candidates, facts, lookups};
use crate::feed::network::Network;
use crate::feed::removal::Contents;
use crate::feed::steps::{
    Decree, DecreeRequest, Delivery, Envelope, Issued, Number, Originated, OwnersRequest, Parcel,
};
use crate::feed::steps::{PartId, Request, Rules, Stage, Unserved, WritesRequest, decode, encode};
use crate::feed::storage::Horizon;
use reco_base::error::{Result, fail};
use reco_base::record::require;
use serde::Serialize;

/// A reply of decrees takes no more once it has this many bytes.
const DECREE_BYTES: usize = 64 << 10;

/// The reply of a step that has done its work.
pub fn served(reply: impl Serialize) -> Result<Vec<u8>> {
    Ok(encode(&Ok::<_, Unserved>(reply)))
}

/// The reply of a step that has done nothing.
pub fn unserved(reason: Unserved) -> Result<Vec<u8>> {
    Ok(encode(&Err::<(), _>(reason)))
}

/// Serves a step that only reads, and which `Occasion::admit` has let in. The key holds `part`, or `whole`, or nothing.
pub fn read_step(
    part: Option<&Part>,
    whole: Option<&Network>,
    envelope: Envelope,
    occasion: &Occasion,
) -> Result<Vec<u8>> {
    if let Some(network) = whole {
        return match (envelope.part, envelope.request) {
            (None, Request::Facts(position)) => served(facts::facts(network.contents(), position)),
            (None, Request::Rules) => served(Rules::of(network.contents().config())),
            (None, Request::Info) => served(network.info()),
            _ => unserved(Unserved::OneKey),
        };
    }
    match part {
        Some(part) if part.serves(envelope.part, &envelope.request) => part.read(envelope.request, occasion),
        _ => unserved(Unserved::Missing),
    }
}

/// What a step has done to its key, and what replicas and the AOF must be told.
pub enum PartChange {
    None,
    /// The part has changed, as this record says.
    Record(Vec<u8>),
    /// The key is missing, and is to hold this part.
    Create(Box<Part>),
    /// The key is to be deleted.
    Remove,
}

/// Serves a step of any kind, which `Occasion::admit` has let in. A step that fails may have changed something first.
pub fn write_step(
    part: Option<&mut Part>,
    envelope: Envelope,
    occasion: &Occasion,
) -> (Result<Vec<u8>>, PartChange) {
    match (part, envelope.request) {
        (None, Request::Create(id, stage)) => match create(id, stage, occasion) {
            Ok(part) => (served(part.status(occasion.now())), PartChange::Create(Box::new(part))),
            Err(error) => (Err(error), PartChange::None),
        },
        (Some(part), request) if part.serves(envelope.part, &request) => {
            if matches!(request, Request::Remove) {
                return (served(()), PartChange::Remove);
            }
            let mut journal = Journal::default();
            let reply = part.write(request, &mut journal, occasion);
            (reply, journal.into_record().map_or(PartChange::None, PartChange::Record))
        }
        _ => (unserved(Unserved::Missing), PartChange::None),
    }
}

fn create(mut id: PartId, stage: Stage, occasion: &Occasion) -> Result<Part> {
    occasion.require_memory()?;
    if id.network == 0 {
        id.network = occasion.micros;
    }
    Part::new(id, stage, Contents::default(), Horizon::default())
}

impl Part {
    /// True if this is the part that a step is meant for. A part that is still being created holds nothing for anyone.
    fn serves(&self, meant: Option<PartId>, request: &Request) -> bool {
        let is_about_its_life =
            matches!(request, Request::Status | Request::Create(..) | Request::Advance(_) | Request::Remove);
        meant.is_none_or(|id| id == self.id) && (is_about_its_life || self.stage != Stage::Creating)
    }

    fn read(&self, request: Request, occasion: &Occasion) -> Result<Vec<u8>> {
        let (contents, now) = (self.contents(), occasion.now());
        match request {
            Request::Status => served(self.status(now)),
            Request::Info => served(self.info()),
            Request::Rules => served(Rules::of(contents.config())),
            Request::Candidates(request) => served(candidates::candidates(self, &request, occasion)?),
            Request::Twins(reach, wanted) => served(lookups::twins(contents, reach, &wanted, now)?),
            Request::Owners(request) => served(lookups::owners(self, &request.entities)),
            Request::Owned { owners, most } => served(lookups::owned(contents, &owners, most)),
            Request::Data(entities) => served(lookups::data(contents, &entities)?),
            Request::Connections(request, direction) => {
                served(self.network.connections(request.id, direction, request.offset, request.count))
            }
            Request::Stats(request) => served(lookups::stats(self, request, now)),
            Request::Ledger => served(lookups::ledger(self, occasion)),
            Request::Facts(position) => served(facts::facts(contents, position)),
            Request::Decrees { after } => served(self.decrees_after(after, now)),
            _ => fail!("this step does not suit the command that it was sent with"),
        }
    }

    /// The next few decrees after this generation. If the part no longer has them, it gives its rules in their place.
    fn decrees_after(&self, after: u64, now: i64) -> Vec<Issued> {
        let generation = self.decrees.generation();
        let mut kept = self.decrees.after(after).peekable();
        if after < generation && kept.peek().is_none_or(|first| first.generation != after + 1) {
            return vec![Issued {
                generation,
                time: now,
                decree: Decree::Rules(Rules::of(self.contents().config())),
            }];
        }
        let mut bytes = 0;
        let fits = |issued: &&Issued| {
            let had_room = bytes < DECREE_BYTES;
            bytes += issued.decree.bytes();
            had_room
        };
        kept.take_while(fits).cloned().collect()
    }

    fn write(&mut self, request: Request, journal: &mut Journal, occasion: &Occasion) -> Result<Vec<u8>> {
        let now = occasion.now();
        match request {
            Request::Owners(request) => self.prepare_posts(&request, occasion),
            Request::Writes(request) => served(self.originate(request, journal, occasion)?),
            Request::Collect { delivered, to } => {
                self.acknowledge(&delivered, journal)?;
                served(self.parcels(to)?)
            }
            Request::Deliver(deliveries) => {
                let results =
                    deliveries.iter().map(|bytes| self.take_delivery(&decode(bytes)?, journal, occasion));
                served((results.collect::<Result<Vec<_>>>()?, occasion.is_full))
            }
            Request::Decree { generation, .. } if generation > self.decrees.generation() => {
                unserved(Unserved::Behind)
            }
            Request::Decree { request, .. } => served(self.decree(request, journal, occasion)?),
            Request::CatchUp(decrees) => self.catch_up(decrees, journal, occasion),
            Request::Retire { generation } => {
                if let Some(old) = self.decrees.old_until(now) {
                    journal.enact(self, Effect::Retire { generation: generation.min(old) })?;
                }
                served(())
            }
            Request::Create(id, stage) => {
                // A slow gateway can create a part after its network has been deleted.
                if id.share.index > 0 && id.network > self.id.network && self.status(now).is_empty {
                    journal.enact(self, Effect::Replace(id, stage))?;
                }
                served(self.status(now))
            }
            Request::Advance(stage) => {
                if stage > self.stage {
                    journal.enact(self, Effect::Advance(stage))?;
                }
                served(self.status(now))
            }
            Request::Import { mut facts, newest } => {
                occasion.require_memory()?;
                facts.iter_mut().for_each(|fact| self.imported.make_unique(fact));
                if newest.is_some() {
                    self.imported = ImportedStamps::default();
                }
                journal.enact(self, Effect::Import { facts, newest })?;
                served(())
            }
            Request::Mended { origin, gap } => {
                self.require_other(origin)?;
                if self.inboxes[origin].gap == Some(gap) {
                    journal.enact(self, Effect::Mended { origin })?;
                }
                served(())
            }
            request => self.read(request, occasion),
        }
    }

    /// Gives the owners of entities whose logs are about to get posts, and tells what would stop those posts. It may
    /// free removed things, and changes nothing that can be seen.
    fn prepare_posts(&mut self, request: &OwnersRequest, occasion: &Occasion) -> Result<Vec<u8>> {
        let (mut refused_verbs, mut times) = (Vec::new(), Vec::new());
        self.network.change(|change| {
            let mut new_verbs = 0;
            for (index, verb) in request.verbs.iter().enumerate() {
                let admitted = occasion.require_memory().and_then(|()| {
                    change.admit_verb(verb)?;
                    let verbs = &change.contents().config().verbs;
                    new_verbs += usize::from(verbs.find(verb).is_none());
                    if verbs.find(verb).is_some() { Ok(()) } else { verbs.require_room(new_verbs) }
                });
                refused_verbs.extend(admitted.err().map(|error| (index, error)));
            }
            for name in request.entities.iter().filter(|_| request.needs_times) {
                let holder = change
                    .contents()
                    .find_entity(name)
                    .filter(|&holder| !change.contents().is_remote(holder));
                times.push(
                    holder.and_then(|holder| change.log(holder).newest_time_if_full_after(occasion.now())),
                );
            }
        });
        let mut reply = lookups::owners(self, &request.entities);
        for ((_, not_before), time) in reply.links.iter_mut().zip(times) {
            *not_before = time.unwrap_or(0);
        }
        reply.refused_verbs = refused_verbs;
        served(reply)
    }

    fn acknowledge(&mut self, delivered: &[(usize, Number)], journal: &mut Journal) -> Result<()> {
        for &(to, delivered) in delivered {
            self.require_other(to)?;
            if self.outboxes[to].has_letter_up_to(delivered) {
                journal.enact(self, Effect::Acknowledge { to, delivered })?;
            }
        }
        Ok(())
    }

    fn parcels(&self, mut to: Vec<usize>) -> Result<Vec<Parcel>> {
        to.sort_unstable();
        to.dedup();
        to.iter().try_for_each(|&other| self.require_other(other))?;
        Ok(to
            .into_iter()
            .filter_map(|other| self.outboxes[other].parcel(self.id.share.index, other))
            .collect())
    }

    fn originate(
        &mut self,
        request: WritesRequest,
        journal: &mut Journal,
        occasion: &Occasion,
    ) -> Result<Originated> {
        let WritesRequest { delivered, owners_generation, writes } = request;
        self.acknowledge(&delivered, journal)?;
        let mut outcomes = Vec::with_capacity(writes.len());
        let mut is_concerned = vec![false; self.id.share.parts];
        for (write, elsewhere) in writes {
            let origin = Origin { part: self, journal, occasion, owners_generation, concerns: Vec::new() };
            let Some(outcome) = origin.make(write, elsewhere) else { break };
            outcome.concerns.iter().for_each(|&other| is_concerned[usize::from(other)] = true);
            outcomes.push(outcome);
        }
        let parcels = self.parcels(self.others().filter(|&other| is_concerned[other]).collect())?;
        Ok(Originated { outcomes, parcels })
    }

    /// Letters are taken even over `maxmemory`, since their writes have begun, and removals may wait behind them.
    fn take_delivery(
        &mut self,
        delivery: &Delivery,
        journal: &mut Journal,
        occasion: &Occasion,
    ) -> Result<Result<(), Unserved>> {
        let Some(effect) = self.receipt(delivery, occasion.micros)? else { return Ok(Ok(())) };
        if let Effect::Receive { letters, .. } = &effect {
            for letter in letters {
                if letter.generation > self.decrees.generation() {
                    return Ok(Err(Unserved::Behind));
                }
                if !letter.message.command().is_none_or(occasion.may_run) {
                    return Ok(Err(Unserved::OthersWork));
                }
            }
        }
        journal.enact(self, effect)?;
        Ok(Ok(()))
    }

    fn decree(
        &mut self,
        request: DecreeRequest,
        journal: &mut Journal,
        occasion: &Occasion,
    ) -> Result<(Issued, usize)> {
        require(self.id.share.index == 0, "a decree of another part than the first")?;
        let decree = match request {
            DecreeRequest::Configure(change) => Decree::Settings(change.applied_to(self.network.settings())),
            DecreeRequest::AsGiven(decree) => decree,
        };
        occasion.require_all(decree.commands())?;
        let issued = Issued { generation: self.decrees.generation() + 1, time: occasion.now(), decree };
        let removed = journal.enact(self, Effect::Apply(issued.clone()))?;
        Ok((issued, removed))
    }

    fn catch_up(
        &mut self,
        decrees: Vec<Issued>,
        journal: &mut Journal,
        occasion: &Occasion,
    ) -> Result<Vec<u8>> {
        let mut removed = 0;
        for issued in decrees {
            let generation = self.decrees.generation();
            let may_leap = matches!(issued.decree, Decree::Rules(_)) && issued.generation > generation;
            if issued.generation == generation + 1 || may_leap {
                if occasion.require_all(issued.decree.commands()).is_err() {
                    return unserved(Unserved::OthersWork);
                }
                removed = journal.enact(self, Effect::Apply(issued))?;
            }
        }
        served((self.decrees.generation(), removed))
    }
}
