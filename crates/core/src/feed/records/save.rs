//! Writes the runs of entities, owner links, connections and activities.

use super::tags::{ACTIVITIES, CONNECTIONS, ENTITIES, OWNERS};
use super::tags::{FACT_BITS, IN_OBJECT_LOG, IN_SUBJECT_LOG, IS_PRIVATE};
use crate::feed::removal::{Contents, EntityView, Survivors, Visibility};
use crate::feed::storage::{Activity, Holders};
use reco_base::record::Put;

/// A record takes no more entries once it has this many bytes.
const RECORD_BYTES: usize = 64 << 10;

/// Emits all the records that follow the header.
pub fn emit_runs(contents: &Contents, survivors: Survivors, emit: &mut dyn FnMut(&[u8])) {
    let numbering = Numbering::new(contents, survivors);
    numbering.put_entities(Run::new(ENTITIES, emit));
    numbering.put_owners(Run::new(OWNERS, emit));
    numbering.put_connections(Run::new(CONNECTIONS, emit));
    numbering.put_activities(Run::new(ACTIVITIES, emit));
}

/// A run of entries of one kind that is being written, and is cut into records with the same tag.
struct Run<'a> {
    record: Vec<u8>,
    emit: &'a mut dyn FnMut(&[u8]),
}

impl<'a> Run<'a> {
    fn new(tag: u8, emit: &'a mut dyn FnMut(&[u8])) -> Self {
        Self { record: vec![tag], emit }
    }

    /// The record to which the next entry is to be appended. A full record is emitted first.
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

/// Appends bytes that may be absent: 0 if they are, and otherwise their length plus 1, and then the bytes.
fn put_optional(record: &mut Vec<u8>, bytes: Option<&[u8]>) {
    record.put_uint(bytes.map_or(0, |bytes| bytes.len() as u64 + 1));
    record.extend_from_slice(bytes.unwrap_or_default());
}

/// The numbers that entities and verbs have in the records, which follow the order of their names.
struct Numbering<'a> {
    contents: &'a Contents,
    /// The numbers in memory of the entities that are saved, in the order of their names.
    by_name: Vec<u32>,
    /// Each entity's number in the records, indexed by its number in memory.
    entities: Vec<u32>,
    /// Each verb's number in the records, under its number in memory.
    verbs: ahash::AHashMap<u16, u16>,
}

impl<'a> Numbering<'a> {
    fn new(contents: &'a Contents, survivors: Survivors) -> Self {
        // The first 16 bytes of each name are copied beside its number, so that most comparisons miss no
        // cache.
        let name = |entity: u32| contents.name(entity);
        let start = |name: &[u8]| u128::from_be_bytes(std::array::from_fn(|at| *name.get(at).unwrap_or(&0)));
        let mut keyed: Vec<_> =
            survivors.entities.into_iter().map(|entity| (start(name(entity)), entity)).collect();
        keyed.sort_unstable_by(|a, b| a.0.cmp(&b.0).then_with(|| name(a.1).cmp(name(b.1))));
        let by_name: Vec<_> = keyed.into_iter().map(|(_, entity)| entity).collect();
        let mut entities = vec![0; contents.entity_span() as usize];
        for (&entity, stored) in by_name.iter().zip(0..) {
            entities[entity as usize] = stored;
        }
        Self { contents, by_name, entities, verbs: survivors.verbs.into_iter().zip(0..).collect() }
    }

    /// The number that the entity has in the records.
    fn of(&self, entity: u32) -> u64 {
        self.entities[entity as usize].into()
    }

    /// Writes each entity as its name and its optional data.
    fn put_entities(&self, mut run: Run) {
        for &entity in &self.by_name {
            let record = run.entry();
            record.put_bytes(self.contents.name(entity));
            put_optional(record, self.contents.data(entity));
        }
        run.finish();
    }

    /// Writes each owner link as the entity and its owner.
    fn put_owners(&self, mut run: Run) {
        for &entity in &self.by_name {
            if let Some(owner) = self.contents.owners(entity).next() {
                let record = run.entry();
                record.put_uint(self.of(entity));
                record.put_uint(self.of(owner));
            }
        }
        run.finish();
    }

    /// Writes the connections in entries of up to 4,096: a follower, a count, and those whom it follows in
    /// rising order. Each of those is written as twice the difference from the number before it, plus 1 if an
    /// affinity follows in eight bytes. Otherwise the affinity is 1.
    fn put_connections(&self, mut run: Run) {
        for &from in &self.by_name {
            let mut edges = Vec::new();
            EntityView::of(self.contents, from)
                .for_each_followed(|edge| edges.push((self.of(edge.entity), edge.affinity)));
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

    /// Writes the activities subject by subject, so that what one subject did lies together after loading.
    fn put_activities(&self, mut run: Run) {
        let visibility = Visibility::of(self.contents);
        for &subject in &self.by_name {
            for (activity, holders) in visibility.authored_by(subject) {
                self.put_activity(run.entry(), activity, &holders);
            }
        }
        run.finish();
    }

    /// Appends an activity: its subject, verb, object, time and sequence number, the integer that `tags`
    /// describes, its other holders in rising order, and its optional data.
    fn put_activity(&self, record: &mut Vec<u8>, activity: &Activity, holders: &[u32]) {
        let others =
            holders.iter().filter(|&&holder| holder != activity.subject && holder != activity.object);
        let mut others: Holders = others.map(|&other| self.of(other) as u32).collect();
        others.sort_unstable();
        let bit_if = |bit, holds| if holds { bit } else { 0 };
        let facts = bit_if(IS_PRIVATE, activity.is_private)
            | bit_if(IN_SUBJECT_LOG, holders.contains(&activity.subject))
            | bit_if(IN_OBJECT_LOG, activity.in_object_log && holders.contains(&activity.object));
        record.put_uint(self.of(activity.subject));
        record.put_uint(self.verbs[&activity.verb].into());
        record.put_uint(self.of(activity.object));
        record.put_uint(activity.time as u64);
        record.put_uint(activity.sequence);
        record.put_uint((others.len() as u64) << FACT_BITS | facts);
        for other in others {
            record.put_uint(other.into());
        }
        put_optional(record, activity.extras.data());
    }
}
