//! A network as a stored value.

use super::tags::{ACTIVITIES, CONNECTIONS, ENTITIES, EXPIRY, OWNERS, SETTINGS};
use super::writing::emit_runs;
use crate::feed::network::Network;
use crate::feed::verbs::Rule;
use reco_base::error::Result;
use reco_base::mover::Mover;
use reco_base::record::{Put, Reader, Stored, damaged, require};

impl Network {
    pub fn expiry_record(count: usize) -> Vec<u8> {
        let mut record = vec![EXPIRY];
        record.put_uint(count as u64);
        record
    }
}

impl Stored for Network {
    const FORMAT: u32 = 1;

    fn records(&self, emit: &mut dyn FnMut(&[u8])) {
        let verbs: Vec<_> =
            self.verbs.numbers().map(|verb| (&self.verbs[verb].name, &self.verbs[verb].rule)).collect();
        emit(&serde_json::to_vec(&(self.last_post, verbs)).expect("rules are plain data"));
        emit_runs(self, emit);
        let mut settings = vec![SETTINGS];
        serde_json::to_writer(&mut settings, &self.settings).expect("settings are plain data");
        emit(&settings);
    }

    fn from_record(record: &[u8]) -> Result<Self> {
        let (last_post, verbs): (u64, Vec<(String, Rule)>) =
            serde_json::from_slice(record).map_err(|_| damaged("a network's verbs"))?;
        require(last_post < 1 << 55, "a network's last post")?;
        let mut network = Self { last_post, ..Self::default() };
        for (name, rule) in verbs {
            network.verbs.define(&name, rule)?;
        }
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
                let settings =
                    serde_json::from_slice(reader.rest).map_err(|_| damaged("a network's settings"))?;
                return self.configure(settings);
            }
            EXPIRY => {
                self.expire(reader.uint()?);
                return Ok(());
            }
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
        let lists = (self.counters.listed_bytes + 4 * self.by_age.len()) * 5 / 4;
        let parts = [self.entities.bytes(), self.activities.bytes(), self.verbs.bytes(), self.cache.size().1];
        size_of::<Self>() + lists + self.counters.tail_bytes + parts.iter().sum::<usize>()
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
