//! Writes the runs of entities, owner links, connections and activities.

use super::extant::Extant;
use super::tags::{
    ACTIVITIES, CONNECTIONS, ENTITIES, IN_OBJECT_LOG, IN_SUBJECT_LOG, IS_PRIVATE, MARK_BITS, OWNERS,
};
use crate::feed::activity::Activity;
use crate::feed::holdings::Holdings;
use crate::feed::logs::Holders;
use crate::feed::network::Network;
use reco_base::record::Put;

const RECORD_BYTES: usize = 64 << 10;

pub fn emit_runs(network: &Network, extant: Extant, emit: &mut dyn FnMut(&[u8])) {
    let numbering = Numbering::new(network, extant);
    numbering.put_entities(Run::new(ENTITIES, emit));
    numbering.put_owners(Run::new(OWNERS, emit));
    numbering.put_connections(Run::new(CONNECTIONS, emit));
    numbering.put_activities(Run::new(ACTIVITIES, emit));
}

/// Cuts a run of entries into records of one tag.
struct Run<'a> {
    record: Vec<u8>,
    emit: &'a mut dyn FnMut(&[u8]),
}

impl<'a> Run<'a> {
    fn new(tag: u8, emit: &'a mut dyn FnMut(&[u8])) -> Self {
        Self { record: vec![tag], emit }
    }

    fn entry(&mut self) -> &mut Vec<u8> {
        if self.record.len() >= RECORD_BYTES {
            (self.emit)(&self.record);
            self.record.truncate(1);
        }
        &mut self.record
    }

    fn finish(self) {
        if self.record.len() > 1 {
            (self.emit)(&self.record);
        }
    }
}

fn put_optional(record: &mut Vec<u8>, bytes: Option<&[u8]>) {
    record.put_uint(bytes.map_or(0, |bytes| bytes.len() as u64 + 1));
    record.extend_from_slice(bytes.unwrap_or_default());
}

/// The numbers that entities and verbs have in the records.
struct Numbering<'a> {
    network: &'a Network,
    by_name: Vec<u32>,
    entities: Vec<u32>,
    verbs: ahash::AHashMap<u16, u16>,
}

impl<'a> Numbering<'a> {
    fn new(network: &'a Network, extant: Extant) -> Self {
        // Sorting by the names' first bytes, kept at hand, spares most of the cache misses.
        let name = |entity: u32| &network.entities[entity].name[..];
        let start = |name: &[u8]| u128::from_be_bytes(std::array::from_fn(|at| *name.get(at).unwrap_or(&0)));
        let mut keyed: Vec<_> =
            extant.entities.into_iter().map(|entity| (start(name(entity)), entity)).collect();
        keyed.sort_unstable_by(|a, b| a.0.cmp(&b.0).then_with(|| name(a.1).cmp(name(b.1))));
        let by_name: Vec<_> = keyed.into_iter().map(|(_, entity)| entity).collect();
        let mut entities = vec![0; network.entities.span() as usize];
        for (&entity, stored) in by_name.iter().zip(0..) {
            entities[entity as usize] = stored;
        }
        Self { network, by_name, entities, verbs: extant.verbs.into_iter().zip(0..).collect() }
    }

    fn of(&self, entity: u32) -> u64 {
        self.entities[entity as usize].into()
    }

    fn put_entities(&self, mut run: Run) {
        for entity in self.by_name.iter().map(|&entity| &self.network.entities[entity]) {
            let record = run.entry();
            record.put_bytes(&entity.name);
            put_optional(record, entity.data.as_deref());
        }
        run.finish();
    }

    fn put_owners(&self, mut run: Run) {
        for &entity in &self.by_name {
            if let Some(owner) = self.network.entities.chain(entity).next() {
                let record = run.entry();
                record.put_uint(self.of(entity));
                record.put_uint(self.of(owner));
            }
        }
        run.finish();
    }

    /// A follower and a count; then for each edge, twice its distance from the one before, plus 1 if
    /// an affinity follows.
    fn put_connections(&self, mut run: Run) {
        for &from in &self.by_name {
            let following = self.network.entities[from].links().following.iter();
            let following = following.filter(|edge| !self.network.entities.forgotten().contains(edge.entity));
            let mut edges: Vec<_> = following.map(|edge| (self.of(edge.entity), edge.affinity)).collect();
            edges.sort_unstable_by_key(|&(to, _)| to);
            for edges in edges.chunks(4096) {
                let record = run.entry();
                record.put_uint(self.of(from));
                record.put_uint(edges.len() as u64);
                let mut previous = 0;
                for &(to, affinity) in edges {
                    let has_affinity = affinity != 1.0;
                    record.put_uint((to - previous) * 2 + u64::from(has_affinity));
                    if has_affinity {
                        record.extend(affinity.to_le_bytes());
                    }
                    previous = to;
                }
            }
        }
        run.finish();
    }

    /// By subject, so that what one subject did lies together after loading.
    fn put_activities(&self, mut run: Run) {
        let mut holdings = Holdings::of(self.network);
        for &subject in &self.by_name {
            let authored = &self.network.entities[subject].links().authored;
            for number in authored.iter().take(256) {
                self.network.activities.prefetch(number);
            }
            let mut numbers: Vec<_> = authored.iter().collect();
            numbers.sort_unstable_by_key(|&number| self.network.activities[number].age());
            for number in numbers {
                let holders = holdings.holders(number);
                if !holders.is_empty() {
                    self.put_activity(run.entry(), &self.network.activities[number], &holders);
                }
            }
        }
        run.finish();
    }

    fn put_activity(&self, record: &mut Vec<u8>, activity: &Activity, holders: &[u32]) {
        let others =
            holders.iter().filter(|&&holder| holder != activity.subject && holder != activity.object);
        let mut others: Holders = others.map(|&other| self.of(other) as u32).collect();
        others.sort_unstable();
        let mark_if = |mark, holds| if holds { mark } else { 0 };
        let marks = mark_if(IS_PRIVATE, activity.is_private)
            | mark_if(IN_SUBJECT_LOG, holders.contains(&activity.subject))
            | mark_if(IN_OBJECT_LOG, activity.in_object_log && holders.contains(&activity.object));
        record.put_uint(self.of(activity.subject));
        record.put_uint(self.verbs[&activity.verb].into());
        record.put_uint(self.of(activity.object));
        record.put_uint(activity.time as u64);
        record.put_uint(activity.sequence);
        record.put_uint((others.len() as u64) << MARK_BITS | marks);
        for other in others {
            record.put_uint(other.into());
        }
        put_optional(record, activity.tail.data());
    }
}
