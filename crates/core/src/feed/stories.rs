//! Roll-ups: a stream of activities, best first, becomes one page of stories with exact counts.

use super::activity::Activity;
use super::flags::{Flags, Item, built_in_flag};
use super::network::Network;
use super::query::{Group, Query};
use super::scoring::Rank;
use hashbrown::{HashMap, HashSet};
use smallvec::SmallVec;
use std::collections::BTreeSet;
use xxhash_rust::xxh3::xxh3_64_with_seed;

const HEX_DIGITS: &[u8; 16] = b"0123456789abcdef";

pub struct Story {
    pub best: Item,
    /// When its period began; under `GROUP NONE`, its time.
    pub start: i64,
    pub count: usize,
    pub subjects: usize,
    pub shown: SmallVec<[Item; 3]>,
}

/// The order in which the activities come.
#[derive(Clone, Copy, PartialEq)]
pub enum Order {
    Score,
    Time,
}

pub struct RollUp<'a> {
    network: &'a Network,
    query: &'a Query<'a>,
    group: Group,
    order: Order,
    pub stories: Vec<Story>,
    pub has_more: bool,
    /// Each story met so far, by its period, verb and entity: its place on the page, if it has one.
    places: HashMap<u128, Option<u32>, ahash::RandomState>,
    /// Each story's place with each of its subjects. Only `GROUP OBJECT` can have several.
    subjects: HashSet<(u32, u32), ahash::RandomState>,
    /// The period of the last activity, which is most often the next one's too.
    period: std::ops::Range<i64>,
    /// The rank of the last story of the page before, until the stream has passed it.
    resume_below: Option<Rank>,
}

impl Network {
    /// The group's letter and a hash in hexadecimal. It is made of names alone, so that it is the same
    /// on every server.
    #[inline(always)]
    pub(super) fn story_id(&self, group: Group, member: &Activity, start: i64) -> [u8; 17] {
        let Activity { subject, verb, object, .. } = *member;
        let mut hash = self.verbs[verb].name_hash.wrapping_add(start as u64);
        if group != Group::Object {
            hash = xxh3_64_with_seed(&self.entities[subject].name, hash);
        }
        if group != Group::Subject {
            hash = xxh3_64_with_seed(&self.entities[object].name, hash);
        }
        let mut id = [group as u8; 17];
        for (pair, byte) in id[1..].chunks_exact_mut(2).zip(hash.to_be_bytes()) {
            pair[0] = HEX_DIGITS[usize::from(byte >> 4)];
            pair[1] = HEX_DIGITS[usize::from(byte & 15)];
        }
        id
    }
}

impl<'a> RollUp<'a> {
    /// Reads `items` only until no later one can belong to the page.
    pub fn of(
        network: &'a Network,
        query: &'a Query,
        order: Order,
        items: impl Iterator<Item = Item>,
        oldest: i64,
    ) -> Self {
        let mut roll_up = Self::new(network, query, order);
        let hidden = Hidden::new(network, &query.hidden);
        // Nothing before this time matters to the page.
        let mut floor = query.since.max(oldest);
        let mut is_closed = false;
        for item in items {
            let activity = &network.activities[item.activity];
            if activity.time < floor {
                if roll_up.ranks_below_all_since(floor, item) {
                    break;
                }
                continue;
            }
            if hidden.covers(item.flags, activity.verb) {
                continue;
            }
            roll_up.add(item, activity, is_closed);
            if !is_closed && roll_up.has_all_its_stories() {
                if roll_up.group == Group::None {
                    break;
                }
                is_closed = true;
                floor = floor.max(roll_up.stories.iter().map(|story| story.start).min().unwrap_or(0));
            }
        }
        roll_up
    }

    #[inline]
    fn new(network: &'a Network, query: &'a Query, order: Order) -> Self {
        let group = query.grouping();
        let hasher = ahash::RandomState::new();
        let room = query.count.min(100);
        let room_for_places = if group == Group::None { 0 } else { 4 * room };
        Self {
            network,
            query,
            group,
            order,
            stories: Vec::with_capacity(room),
            has_more: false,
            period: 0..0,
            places: HashMap::with_capacity_and_hasher(room_for_places, hasher.clone()),
            subjects: HashSet::with_hasher(hasher),
            resume_below: query
                .cursor
                .map(|cursor| network.rank(cursor.weight, cursor.time, cursor.sequence)),
        }
    }

    #[inline]
    fn has_all_its_stories(&self) -> bool {
        self.has_more || (self.query.story.is_some() && !self.stories.is_empty())
    }

    /// The weight by which the stream is ordered.
    pub fn weight(&self, item: Item) -> f64 {
        if self.order == Order::Time { 1.0 } else { self.network.weight(item) }
    }

    fn rank(&self, item: Item) -> Rank {
        let activity = &self.network.activities[item.activity];
        self.network.rank(self.weight(item), activity.time, activity.sequence)
    }

    fn ranks_below_all_since(&self, time: i64, item: Item) -> bool {
        self.order == Order::Time || self.rank(item) < self.network.rank(self.network.weights.least, time, 0)
    }

    #[inline]
    fn period_start(&mut self, time: i64) -> i64 {
        if !self.period.contains(&time) {
            let length = self.network.settings.period_millis;
            self.period.start = time - time % length;
            self.period.end = self.period.start.saturating_add(length);
        }
        self.period.start
    }

    /// Once the page is closed, activities only join the stories that are on it.
    #[inline(always)]
    fn add(&mut self, item: Item, activity: &Activity, is_closed: bool) {
        let place = if self.group == Group::None {
            self.start_story(item, activity.time)
        } else {
            let entity = if self.group == Group::Subject { activity.subject } else { activity.object };
            let start = self.period_start(activity.time);
            let key = (start as u128) << 64 | u128::from(entity) << 16 | u128::from(activity.verb);
            match self.places.get(&key) {
                Some(&place) => place,
                None if is_closed => None,
                None => {
                    let place = self.start_story(item, start);
                    self.places.insert(key, place);
                    place
                }
            }
        };
        let Some(place) = place else { return };
        let story = &mut self.stories[place as usize];
        story.count += 1;
        if story.shown.len() < self.query.show {
            story.shown.push(item);
        }
        match self.group {
            Group::Object => story.subjects += usize::from(self.subjects.insert((place, activity.subject))),
            _ => story.subjects = 1,
        }
    }

    /// Gives the place of a new story, unless it belongs to another page.
    #[inline(always)]
    fn start_story(&mut self, best: Item, start: i64) -> Option<u32> {
        if let Some(reached) = self.resume_below {
            if self.rank(best) >= reached {
                return None;
            }
            self.resume_below = None;
        }
        let activity = &self.network.activities[best.activity];
        if let Some(wanted) = self.query.story
            && wanted != self.network.story_id(self.group, activity, start)
        {
            return None;
        }
        if self.stories.len() == self.query.count {
            self.has_more = true;
            return None;
        }
        self.network.entities.prefetch(activity.object);
        self.stories.push(Story { best, start, count: 0, subjects: 0, shown: SmallVec::new() });
        Some(self.stories.len() as u32 - 1)
    }
}

/// What `HIDE` names.
struct Hidden {
    flags: Flags,
    /// Sorted.
    verbs: Vec<u16>,
}

impl Hidden {
    fn new(network: &Network, names: &[&str]) -> Self {
        let mut flags = 0;
        let mut flags_of_verbs = BTreeSet::new();
        for &name in names {
            match built_in_flag(name) {
                Some((flag, _)) => flags |= flag,
                None => _ = flags_of_verbs.insert(name),
            }
        }
        let mut verbs = Vec::new();
        if !flags_of_verbs.is_empty() {
            let is_hidden = |&verb: &u16| {
                network.verbs[verb].rule.flag.as_deref().is_some_and(|flag| flags_of_verbs.contains(flag))
            };
            verbs.extend(network.verbs.numbers().filter(is_hidden));
            verbs.sort_unstable();
        }
        Self { flags, verbs }
    }

    #[inline]
    fn covers(&self, flags: Flags, verb: u16) -> bool {
        flags & self.flags != 0 || self.verbs.binary_search(&verb).is_ok()
    }
}
