//! A network as a stored value.

use super::extant::Extant;
use super::tags::{ACTIVITIES, CONNECTIONS, ENTITIES, EXPIRY, EXPIRY_BY_COUNT, OWNERS, SETTINGS};
use super::writing::emit_runs;
use crate::feed::network::Network;
use crate::feed::settings::Settings;
use crate::feed::verbs::Rule;
use reco_base::error::Result;
use reco_base::mover::Mover;
use reco_base::record::{Put, Reader, Stored, damaged, require};
use serde::{Deserialize, Serialize};

/// The first record, which is an array of these.
#[derive(Serialize, Deserialize)]
struct Header(u64, Vec<(String, Rule)>, #[serde(default)] Option<Settings>);

impl Network {
    pub fn expiry_record(time: i64) -> Vec<u8> {
        let mut record = vec![EXPIRY];
        record.put_uint(time as u64);
        record
    }
}

impl Stored for Network {
    const FORMAT: u32 = 2;

    fn records(&self, emit: &mut dyn FnMut(&[u8])) {
        let extant = Extant::of(self);
        let rule_of = |&verb: &u16| (self.verbs[verb].name.clone(), self.verbs[verb].rule.clone());
        let rules = extant.verbs.iter().map(rule_of).collect();
        let header = Header(self.last_post, rules, Some(self.settings.clone()));
        emit(&serde_json::to_vec(&header).expect("rules and settings are plain data"));
        emit_runs(self, extant, emit);
    }

    fn from_record(record: &[u8]) -> Result<Self> {
        let Header(last_post, verbs, settings) =
            serde_json::from_slice(record).map_err(|_| damaged("a network's verbs and settings"))?;
        require(last_post < 1 << 55, "a network's last post")?;
        let mut network = Self { last_post, ..Self::without_reserve() };
        if let Some(settings) = settings {
            settings.check()?;
            network.settings = settings;
        }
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
                self.expire_before(reader.uint()?);
                return Ok(());
            }
            EXPIRY_BY_COUNT => {
                self.expire_oldest(reader.uint()?);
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
        let lists = self.counters.listed_bytes * 5 / 4 + self.ages.bytes();
        let parts = [self.entities.bytes(), self.activities.bytes(), self.verbs.bytes(), self.cache.size().1];
        size_of::<Self>() + lists + self.counters.tail_bytes + parts.iter().sum::<usize>()
    }

    fn allocations(&self) -> usize {
        3 * self.entities.len() + self.activities.len() + self.cache.size().0
    }

    fn defragment(&mut self, step: u32, mover: &mut impl Mover) -> bool {
        self.entities.defragment(step, mover);
        self.ages.defragment(step, mover);
        if let Some(activity) = self.activities.defragment(step, mover) {
            activity.tail.defragment(mover);
        }
        step < self.entities.span().max(self.activities.span())
    }
}
