//! Reads the runs of entities, owner links, connections and activities, and trusts none of them.

use super::tags::{IN_OBJECT_LOG, IN_SUBJECT_LOG, IS_PRIVATE, MARK_BITS};
use crate::feed::activity::{Activity, Tail};
use crate::feed::edges::Edge;
use crate::feed::limits::{LONGEST_CHAIN, MOST_NAMED_HOLDERS, MOST_NUMBERED};
use crate::feed::logs::Holders;
use crate::feed::network::Network;
use reco_base::error::Result;
use reco_base::prefetch::prefetch_one;
use reco_base::record::{Reader, damaged, require};
use reco_base::time::END_OF_TIME;

/// Entries are loaded this many at a time, so that their cache misses overlap.
const WARMED: usize = 32;

fn read_optional<'a>(reader: &mut Reader<'a>) -> Result<Option<&'a [u8]>> {
    match reader.uint::<usize>()? {
        0 => Ok(None),
        len_plus_one => reader.take(len_plus_one - 1).map(Some),
    }
}

impl Network {
    fn known_entity(&self, number: u64) -> Result<u32> {
        match u32::try_from(number) {
            Ok(number) if self.entities.has(number) => Ok(number),
            _ => Err(damaged("an entity's number")),
        }
    }

    pub(super) fn read_entity(&mut self, reader: &mut Reader) -> Result<()> {
        let name = reader.bytes()?;
        let data = read_optional(reader)?;
        self.entities.require_room(1)?;
        let next = self.entities.span();
        require(self.entities.intern(name) == next, "an entity is given twice")?;
        self.entities.set_data(next, data);
        Ok(())
    }

    /// A cycle would do no harm, since every walk up a chain is bounded.
    pub(super) fn read_owner(&mut self, reader: &mut Reader) -> Result<()> {
        let entity = self.known_entity(reader.uint()?)?;
        let owner = self.known_entity(reader.uint()?)?;
        self.entities.set_owner(entity, Some(owner));
        Ok(())
    }

    pub(super) fn read_connections(&mut self, reader: &mut Reader) -> Result<()> {
        let from = self.known_entity(reader.uint()?)?;
        let mut to = 0;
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
            self.entities.warm(followed.clone(), |entity| prefetch_one(&entity.links().followers));
            for entity in followed {
                self.entities[entity].links().followers.prefetch_ends();
            }
            for &edge in edges {
                let is_new =
                    from != edge.entity && self.entities[from].links().following.to(edge.entity).is_none();
                require(is_new && (0.0..=1.0).contains(&{ edge.affinity }), "a connection")?;
                self.connect(from, edge);
            }
        }
        Ok(())
    }

    pub(super) fn read_activities(&mut self, reader: &mut Reader) -> Result<()> {
        let mut activities = Vec::with_capacity(WARMED);
        while activities.len() < WARMED && !reader.rest.is_empty() {
            activities.push(self.read_activity(reader)?);
        }
        let objects = activities.iter().map(|activity| activity.object);
        self.entities.warm(objects.clone(), |entity| entity.log.prefetch_end());
        let logged = objects.flat_map(|object| self.entities[object].log.iter().rev().take(12));
        self.activities.prefetch_all(logged.map(|entry| entry.number()));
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
        let subject = self.known_entity(reader.uint()?)?;
        let verb = reader.uint()?;
        let object = self.known_entity(reader.uint()?)?;
        let time: i64 = reader.uint()?;
        let sequence: u64 = reader.uint()?;
        let marks: u64 = reader.uint()?;
        let other_count = (marks >> MARK_BITS) as usize;
        require(other_count <= MOST_NAMED_HOLDERS + LONGEST_CHAIN, "an activity's holders")?;
        let others =
            (0..other_count).map(|_| self.known_entity(reader.uint()?)).collect::<Result<Holders>>()?;
        let is_private = marks & IS_PRIVATE != 0;
        let in_subject_log = marks & IN_SUBJECT_LOG != 0;
        let in_object_log = marks & IN_OBJECT_LOG != 0;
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
        require(is_valid, "an activity")?;
        Ok(activity)
    }
}
