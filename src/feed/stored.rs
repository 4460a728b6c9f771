//! A network's records. The first is JSON: the last post's number, and the verbs with their rules.
//! Each later one is a tag and a run of entities, owner links, connections or activities; the
//! settings come last. Verbs and entities are numbered in the order of their names.

use super::activity::{Activity, Tail};
use super::entities::LONGEST_CHAIN;
use super::graph::Edge;
use super::logs::Holders;
use super::{MOST_NAMED_OWNERS, MOST_NUMBERED, Network, Rule};
use crate::error::Result;
use crate::mover::Mover;
use crate::record::{Put, Reader, Stored, damaged, require};
use crate::time::END_OF_TIME;

const RECORD_BYTES: usize = 64 << 10;

/// Entries are loaded this many at a time, so that their cache misses overlap.
const WARMED: usize = 32;

const ENTITIES: u8 = b'E';
const OWNERS: u8 = b'O';
const CONNECTIONS: u8 = b'C';
const ACTIVITIES: u8 = b'A';
const SETTINGS: u8 = b'S';
/// Only replicated, never saved: remove this many of the oldest activities.
const EXPIRY: u8 = b'X';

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

fn read_optional<'a>(reader: &mut Reader<'a>) -> Result<Option<&'a [u8]>> {
    reader.uint::<usize>()?.checked_sub(1).map(|len| reader.take(len)).transpose()
}

/// The numbers that entities and verbs have in the records.
struct Numbering<'a> {
    network: &'a Network,
    by_name: Vec<u32>,
    entities: Vec<u32>,
    verbs: ahash::AHashMap<u16, u16>,
}

impl<'a> Numbering<'a> {
    fn new(network: &'a Network) -> Self {
        // Sorting by the names' first bytes, kept at hand, spares most of the cache misses.
        let name = |entity: u32| &network.entities[entity].name[..];
        let start = |name: &[u8]| u128::from_be_bytes(std::array::from_fn(|at| *name.get(at).unwrap_or(&0)));
        let mut keyed: Vec<_> =
            network.entities.numbers().map(|entity| (start(name(entity)), entity)).collect();
        keyed.sort_unstable_by(|a, b| a.0.cmp(&b.0).then_with(|| name(a.1).cmp(name(b.1))));
        let by_name: Vec<_> = keyed.into_iter().map(|(_, entity)| entity).collect();
        let mut entities = vec![0; network.entities.span() as usize];
        by_name.iter().zip(0..).for_each(|(&entity, stored)| entities[entity as usize] = stored);
        Self { network, by_name, entities, verbs: network.verbs.numbers().zip(0..).collect() }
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
            if let Some(owner) = self.network.entities[entity].owner {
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
            let mut edges: Vec<_> = following.map(|edge| (self.of(edge.entity), edge.affinity)).collect();
            edges.sort_unstable_by_key(|&(to, _)| to);
            for edges in edges.chunks(4096) {
                let (record, mut previous) = (run.entry(), 0);
                record.put_uint(self.of(from));
                record.put_uint(edges.len() as u64);
                for &(to, affinity) in edges {
                    record.put_uint(
                        (to - std::mem::replace(&mut previous, to)) * 2 + u64::from(affinity != 1.0),
                    );
                    record.extend((affinity != 1.0).then(|| affinity.to_le_bytes()).into_iter().flatten());
                }
            }
        }
        run.finish();
    }

    /// By subject, so that what one subject did lies together after loading.
    fn put_activities(&self, mut run: Run) {
        for &subject in &self.by_name {
            let authored = &self.network.entities[subject].links().authored;
            authored.iter().take(256).for_each(|number| self.network.activities.prefetch(number));
            let mut activities: Vec<_> =
                authored.iter().map(|number| &self.network.activities[number]).collect();
            activities.sort_unstable_by_key(|activity| (activity.time, activity.sequence));
            for activity in activities {
                let mut others: Holders =
                    activity.tail.other_holders().map(|other| self.of(other) as u32).collect();
                others.sort_unstable();
                let marks = [activity.is_private, activity.in_subject_log, activity.in_object_log];
                let marks =
                    marks.into_iter().fold(others.len() as u64, |marks, mark| marks << 1 | u64::from(mark));
                let (verb, time) = (self.verbs[&activity.verb].into(), activity.time as u64);
                let record = run.entry();
                for number in
                    [self.of(subject), verb, self.of(activity.object), time, activity.sequence, marks]
                {
                    record.put_uint(number);
                }
                others.into_iter().for_each(|other| record.put_uint(other.into()));
                put_optional(record, activity.tail.data());
            }
        }
        run.finish();
    }
}

impl Network {
    pub fn expiry_record(count: usize) -> Vec<u8> {
        let mut record = vec![EXPIRY];
        record.put_uint(count as u64);
        record
    }

    fn known_entity(&self, number: u64) -> Result<u32> {
        u32::try_from(number)
            .ok()
            .filter(|&number| self.entities.has(number))
            .ok_or_else(|| damaged("an entity's number"))
    }

    fn read_entity(&mut self, reader: &mut Reader) -> Result<()> {
        let (name, data) = (reader.bytes()?, read_optional(reader)?);
        self.entities.require_room(1)?;
        let next = self.entities.span();
        require(self.entities.intern(name) == next, "an entity is given twice")?;
        self.entities.set_data(next, data);
        Ok(())
    }

    /// A cycle would do no harm, since every walk up a chain is bounded.
    fn read_owner(&mut self, reader: &mut Reader) -> Result<()> {
        let (entity, owner) = (self.known_entity(reader.uint()?)?, self.known_entity(reader.uint()?)?);
        self.entities.set_owner(entity, Some(owner));
        Ok(())
    }

    fn read_connections(&mut self, reader: &mut Reader) -> Result<()> {
        let (from, mut to) = (self.known_entity(reader.uint()?)?, 0);
        let mut edges = Vec::new();
        for _ in 0..reader.uint::<u16>()? {
            let step: u64 = reader.uint()?;
            to = self.known_entity(u64::from(to) + step / 2)?;
            edges.push(Edge {
                entity: to,
                affinity: if step % 2 == 1 { f64::from_le_bytes(reader.array()?) } else { 1.0 },
            });
        }
        for edges in edges.chunks(WARMED) {
            let followed = edges.iter().map(|edge| edge.entity);
            self.entities.warm(followed.clone(), |entity| crate::prefetch_one(&entity.links().followers));
            followed.for_each(|entity| self.entities[entity].links().followers.prefetch_ends());
            for &edge in edges {
                let is_new =
                    from != edge.entity && self.entities[from].links().following.to(edge.entity).is_none();
                require(is_new && (0.0..=1.0).contains(&{ edge.affinity }), "a connection")?;
                self.connect(from, edge);
            }
        }
        Ok(())
    }

    fn read_activities(&mut self, reader: &mut Reader) -> Result<()> {
        let mut activities = Vec::with_capacity(WARMED);
        while activities.len() < WARMED && !reader.rest.is_empty() {
            activities.push(self.read_activity(reader)?);
        }
        let objects = activities.iter().map(|activity| activity.object);
        self.entities.warm(objects.clone(), |entity| entity.log.prefetch_end());
        let logged = objects.flat_map(|object| self.entities[object].log.iter().rev().take(12));
        logged.for_each(|number| self.activities.prefetch(number));
        for activity in activities {
            let is_new = self
                .place_by_triple(activity.subject, (activity.object, activity.verb, activity.time))
                .is_err();
            require(is_new && self.activities.len() < MOST_NUMBERED, "an activity is given twice")?;
            self.insert(activity);
        }
        Ok(())
    }

    fn read_activity(&self, reader: &mut Reader) -> Result<Activity> {
        let (subject, verb, object) =
            (self.known_entity(reader.uint()?)?, reader.uint()?, self.known_entity(reader.uint()?)?);
        let (time, sequence, marks): (i64, u64, usize) = (reader.uint()?, reader.uint()?, reader.uint()?);
        require(marks >> 3 <= MOST_NAMED_OWNERS + LONGEST_CHAIN, "an activity's owners")?;
        let others =
            (0..marks >> 3).map(|_| self.known_entity(reader.uint()?)).collect::<Result<Holders>>()?;
        let [is_private, in_subject_log, in_object_log] = [4, 2, 1].map(|mark| marks & mark != 0);
        let tail = Tail::new(&others, read_optional(reader)?);
        let activity = Activity {
            time,
            sequence,
            subject,
            object,
            verb,
            is_private,
            in_subject_log,
            in_object_log,
            tail,
        };
        let is_valid = self.verbs.has(verb)
            && time < END_OF_TIME
            && sequence <= self.last_post
            && others.is_sorted_by(|a, b| a < b)
            && !others.contains(&subject)
            && !others.contains(&object)
            && !(in_object_log && subject == object)
            && activity.holders().next().is_some();
        require(is_valid, "an activity").map(|()| activity)
    }
}

impl Stored for Network {
    const FORMAT: u32 = 1;

    fn records(&self, emit: &mut dyn FnMut(&[u8])) {
        let verbs: Vec<_> =
            self.verbs.numbers().map(|verb| (&self.verbs[verb].name, &self.verbs[verb].rule)).collect();
        emit(&serde_json::to_vec(&(self.last_post, verbs)).expect("rules are plain data"));
        let numbering = Numbering::new(self);
        numbering.put_entities(Run::new(ENTITIES, emit));
        numbering.put_owners(Run::new(OWNERS, emit));
        numbering.put_connections(Run::new(CONNECTIONS, emit));
        numbering.put_activities(Run::new(ACTIVITIES, emit));
        let mut settings = vec![SETTINGS];
        serde_json::to_writer(&mut settings, &self.settings).expect("settings are plain data");
        emit(&settings);
    }

    fn from_record(record: &[u8]) -> Result<Self> {
        let (last_post, verbs): (u64, Vec<(String, Rule)>) =
            serde_json::from_slice(record).map_err(|_| damaged("a network's verbs"))?;
        require(last_post < 1 << 55, "a network's last post")?;
        let mut network = Self { last_post, ..Self::default() };
        verbs.into_iter().try_for_each(|(name, rule)| network.verbs.define(&name, rule).map(drop))?;
        network.rescore();
        Ok(network)
    }

    fn apply(&mut self, record: &[u8]) -> Result<()> {
        let mut reader = Reader::new(record);
        let read = match reader.byte()? {
            ENTITIES => Self::read_entity,
            OWNERS => Self::read_owner,
            CONNECTIONS => Self::read_connections,
            ACTIVITIES => Self::read_activities,
            SETTINGS => {
                return self.configure(
                    serde_json::from_slice(reader.rest).map_err(|_| damaged("a network's settings"))?,
                );
            }
            EXPIRY => return reader.uint().map(|count| self.expire(count)),
            _ => return Err(damaged("a record's tag")),
        };
        while !reader.rest.is_empty() {
            read(self, &mut reader)?;
        }
        Ok(())
    }

    fn duplicate(&self) -> Self {
        self.clone()
    }

    /// An estimate from counters. Lists grow by an eighth, and the allocator rounds up by as much.
    fn bytes(&self) -> usize {
        let lists = (self.tally.listed_bytes + 4 * self.by_age.len()) * 5 / 4;
        let parts = [self.entities.bytes(), self.activities.bytes(), self.verbs.bytes(), self.cache.size().1];
        size_of::<Self>() + lists + self.tally.tail_bytes + parts.iter().sum::<usize>()
    }

    fn allocations(&self) -> usize {
        3 * self.entities.len() + self.activities.len()
    }

    fn defragment(&mut self, step: u32, mover: &mut impl Mover) -> bool {
        self.entities.defragment(step, mover);
        self.by_age.defragment_run(step as usize, mover);
        if let Some(activity) = self.activities.defragment(step, mover) {
            activity.tail.defragment(mover);
        }
        step < self.entities.span().max(self.activities.span())
    }
}
