//! The activities that one read has gathered from the parts, with numbers of its own for them and for their entities.

use crate::feed::reading::Source;
use crate::feed::steps::Candidate;
use crate::feed::storage::{Activity, Config, Extras, LONGEST_CHAIN};
use crate::feed::writing::Triple;
use crate::list::IdList;
use ahash::AHashMap;
use hashbrown::HashTable;
use reco_base::error::{Result, fail};
use std::rc::Rc;

/// The most memory that one read may fill with activities.
const MOST_BYTES: usize = 256 << 20;
/// About what an activity takes besides its names and its data, with its entries in a read's tables.
const BYTES_OF_AN_ACTIVITY: usize = 160;
/// How many entities a usual page meets.
const USUAL_ENTITIES: usize = 400;

/// What one read knows of a split network.
pub struct Pool {
    /// The network's rules, with the verbs that have been met.
    pub config: Rc<Config>,
    activities: Vec<Activity>,
    names: IdList,
    /// The number of each entity, with the hash of its name.
    numbers: HashTable<(u32, u32)>,
    hasher: ahash::RandomState,
    /// The owner of each entity that is known to have one.
    owners: AHashMap<u32, u32>,
    data: AHashMap<u32, Box<[u8]>>,
    bytes: usize,
}

impl Pool {
    pub fn new(config: Rc<Config>) -> Self {
        Self {
            config,
            activities: Vec::with_capacity(USUAL_ENTITIES / 2),
            names: IdList::with_room_for(USUAL_ENTITIES),
            numbers: HashTable::with_capacity(USUAL_ENTITIES),
            hasher: ahash::RandomState::new(),
            owners: AHashMap::new(),
            data: AHashMap::new(),
            bytes: 0,
        }
    }

    /// The number of the entity of this name. Numbers are given out from 0 on.
    pub fn entity(&mut self, name: &[u8]) -> u32 {
        let hash = self.hasher.hash_one(name) as u32;
        let spread = |hash: u32| u64::from(hash) << 32 | u64::from(hash);
        let has_name = |&(number, _): &(u32, u32)| self.names.get(number as usize) == name;
        if let Some(&(number, _)) = self.numbers.find(spread(hash), has_name) {
            return number;
        }
        let number = self.names.len() as u32;
        self.names.push(name);
        self.numbers.insert_unique(spread(hash), (number, hash), |&(_, hash)| spread(hash));
        number
    }

    pub fn verb(&mut self, name: &str) -> Result<u16> {
        match self.config.verbs.find(name) {
            Some(number) => Ok(number),
            None => Rc::make_mut(&mut self.config).verbs.intern(name),
        }
    }

    /// Adds a candidate with the number of its verb and its place in the order of posting, and returns its number.
    pub fn add(&mut self, candidate: &Candidate, verb: u16, sequence: u64) -> Result<u32> {
        let Candidate { time, subject, object, is_private, data, .. } = *candidate;
        self.bytes += BYTES_OF_AN_ACTIVITY + subject.len() + object.len() + data.map_or(0, <[u8]>::len);
        if self.bytes > MOST_BYTES {
            fail!(
                "this read would gather more than 256 MiB from the parts; ask for less, or narrow it with SINCE"
            );
        }
        let (subject, object, extras) = (self.entity(subject), self.entity(object), Extras::new(&[], data));
        self.activities.push(Activity {
            time,
            sequence,
            subject,
            object,
            verb,
            is_private,
            extras,
            ..Activity::default()
        });
        Ok(self.activities.len() as u32 - 1)
    }

    pub fn triple(&self, activity: u32) -> Triple<'_> {
        let Activity { subject, verb, object, .. } = *self.activity(activity);
        Triple { subject: self.name(subject), verb: &self.config.verbs[verb].name, object: self.name(object) }
    }

    /// Notes the entity's owner, then that owner's owner, and so on.
    pub fn set_owners(&mut self, mut entity: u32, chain: &[Box<[u8]>]) {
        for name in chain {
            let owner = self.entity(name);
            self.owners.insert(entity, owner);
            entity = owner;
        }
    }

    pub fn set_data(&mut self, entity: u32, data: &[u8]) {
        self.data.insert(entity, data.into());
    }
}

impl Source for Pool {
    fn config(&self) -> &Config {
        &self.config
    }

    fn activity(&self, number: u32) -> &Activity {
        &self.activities[number as usize]
    }

    fn name(&self, entity: u32) -> &[u8] {
        self.names.get(entity as usize)
    }

    fn data(&self, entity: u32) -> Option<&[u8]> {
        self.data.get(&entity).map(|data| &data[..])
    }

    fn owners(&self, entity: u32) -> impl Iterator<Item = u32> {
        let owner_of = |entity: &u32| self.owners.get(entity).copied();
        std::iter::successors(owner_of(&entity), owner_of).take(LONGEST_CHAIN + 1)
    }
}
