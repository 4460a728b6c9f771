//! Roll-ups: a stream of activities, best first, becomes one page of stories with exact counts.

use super::activity::Activity;
use super::flags::Item;
use super::network::Network;
use super::query::{Group, Query};
use super::scoring::Rank;
use super::weights::ROUNDING_MILLIS;
use hashbrown::{HashMap, HashSet};
use smallvec::SmallVec;
use std::ops::ControlFlow;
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
pub enum StoryOrder {
    Score,
    Time,
}

pub struct RollUp<'a> {
    network: &'a Network,
    query: &'a Query<'a>,
    group: Group,
    order: StoryOrder,
    pub stories: Vec<Story>,
    pub has_more: bool,
    /// True if it stopped reading by itself, so that more activities would change nothing.
    pub is_complete: bool,
    /// Each story met so far, by its theme: its place on the page, if it has one.
    places: HashMap<u128, Option<u32>, ahash::RandomState>,
    /// Each story's place with each of its subjects. Only `GROUP OBJECT` can have several.
    subjects: HashSet<(u32, u32), ahash::RandomState>,
    /// The period of the last activity, which is most often the next one's too.
    period: std::ops::Range<i64>,
    /// The rank of the last story of the page before, until the stream has passed it.
    resume_below: Option<Rank>,
    /// Once the page has all its stories, the priority below which no activity can join one.
    floor: Option<i64>,
}

/// What the activities of one story have in common. Not for `Group::None`.
#[inline(always)]
fn theme(group: Group, activity: &Activity, period_start: i64) -> u128 {
    let entity = if group == Group::Subject { activity.subject } else { activity.object };
    (period_start as u128) << 64 | u128::from(entity) << 16 | u128::from(activity.verb)
}

/// The number of activities, and of the stories that they make.
pub fn count_stories(network: &Network, group: Group, items: impl Iterator<Item = Item>) -> [usize; 2] {
    if group == Group::None {
        return [items.count(); 2];
    }
    let mut themes = HashSet::with_hasher(ahash::RandomState::new());
    let mut count = 0;
    for item in items {
        let activity = &network.activities[item.activity];
        themes.insert(theme(group, activity, activity.time - activity.time % network.settings.period_millis));
        count += 1;
    }
    [count, themes.len()]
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
        order: StoryOrder,
        items: impl Iterator<Item = Item>,
    ) -> Self {
        let mut roll_up = Self::new(network, query, order);
        for item in items {
            if roll_up.take(item).is_break() {
                roll_up.is_complete = true;
                break;
            }
        }
        roll_up
    }

    /// Takes the stream's next activity, and breaks once no later one can belong to the page.
    #[inline(always)]
    fn take(&mut self, item: Item) -> ControlFlow<()> {
        let activity = &self.network.activities[item.activity];
        if self.floor.is_some_and(|floor| self.priority(activity, item) < floor) {
            return ControlFlow::Break(());
        }
        self.add(item, activity);
        if self.floor.is_none() && self.has_all_its_stories() {
            if self.group == Group::None {
                return ControlFlow::Break(());
            }
            self.floor = self.stories.iter().map(|story| self.lowest_priority(story)).min();
        }
        ControlFlow::Continue(())
    }

    #[inline]
    fn new(network: &'a Network, query: &'a Query, order: StoryOrder) -> Self {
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
            is_complete: false,
            floor: None,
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
        if self.order == StoryOrder::Time { 1.0 } else { self.network.weight(item) }
    }

    fn rank(&self, item: Item) -> Rank {
        let activity = &self.network.activities[item.activity];
        self.network.rank(self.weight(item), activity.time, activity.sequence)
    }

    #[inline]
    fn priority(&self, activity: &Activity, item: Item) -> i64 {
        if self.order == StoryOrder::Time {
            activity.time
        } else {
            self.network.priority(activity, item.flags)
        }
    }

    /// None of a story's activities comes after one whose priority is below this.
    fn lowest_priority(&self, story: &Story) -> i64 {
        if self.order == StoryOrder::Time {
            return story.start;
        }
        let Network { activities, verbs, weights, .. } = self.network;
        let verb = &verbs[activities[story.best.activity].verb];
        story.start + verb.head_start + weights.least_of_flags - ROUNDING_MILLIS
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

    /// Once the page has all its stories, activities only join those.
    #[inline(always)]
    fn add(&mut self, item: Item, activity: &Activity) {
        let place = if self.group == Group::None {
            self.start_story(item, activity.time)
        } else {
            let start = self.period_start(activity.time);
            let key = theme(self.group, activity, start);
            match self.places.get(&key) {
                Some(&place) => place,
                None if self.floor.is_some() => None,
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
