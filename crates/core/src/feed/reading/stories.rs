//! Rolls a stream of activities, best first, up into one page of stories.
//!
//! A story takes the place of its best activity, but its count must cover all its activities. So the stream
//! is read on after the page has all its stories, until it has come down to a priority that no activity of
//! those stories can have. A story lies within one period, so that is usually not much further.

use super::cursor::Cursor;
use super::query::{Group, Query};
use super::scoring::Rank;
use super::source::Source;
use crate::feed::storage::{Activity, Config, Item, ROUNDING_MILLIS};
use hashbrown::{HashMap, HashSet};
use smallvec::SmallVec;
use std::ops::ControlFlow;
use xxhash_rust::xxh3::xxh3_64_with_seed;

const HEX_DIGITS: &[u8; 16] = b"0123456789abcdef";

/// A group of similar activities on a page, as in "3 people liked this".
pub struct Story {
    /// The story's first activity in the stream, which gives the story its place and its score.
    pub best: Item,
    /// The time at which the story's period began or, under `GROUP NONE`, the time of its one activity.
    pub start: i64,
    /// How many activities the story has, shown or not.
    pub count: usize,
    /// How many different subjects those activities have.
    pub subjects: usize,
    /// The story's first few activities, as many as the query's `show`.
    pub shown: SmallVec<[Item; 3]>,
}

/// The order of the stream that is rolled up: by score for a newsfeed, and newest first for a log.
#[derive(Clone, Copy, PartialEq)]
pub enum StoryOrder {
    Score,
    Time,
}

/// The stories of one page, and the state by which they are gathered from a stream.
pub struct RollUp<'a, S> {
    source: &'a S,
    query: &'a Query<'a>,
    group: Group,
    order: StoryOrder,
    pub stories: Vec<Story>,
    /// True if the stream had another story, which did not fit on the page.
    has_more: bool,
    /// True if the roll-up stopped before the stream ended, because no later activity could change the page.
    pub is_complete: bool,
    /// Each story that has been met, under its `story_key`: its index in `stories`, or `None` if it is not on
    /// this page.
    places: HashMap<u128, Option<u32>, ahash::RandomState>,
    /// Each pair of a story's index and a subject of that story. It is filled only under `GROUP OBJECT`,
    /// where a story can have several subjects.
    subjects: HashSet<(u32, u32), ahash::RandomState>,
    /// The times of the last activity's period. The next activity is usually in it too, which spares a
    /// division.
    period: std::ops::Range<i64>,
    /// The rank of the last story of the page before. It is cleared once the stream has come below it.
    resume_below: Option<Rank>,
    /// The priority below which no activity can join a story of the page. It is `None` until the page has all
    /// its stories.
    floor: Option<i64>,
}

/// What the activities of one story have in common, as one number: the period, the subject or the object, and
/// the verb. The group must not be `Group::None`.
#[inline(always)]
fn story_key(group: Group, activity: &Activity, period_start: i64) -> u128 {
    let entity = if group == Group::Subject { activity.subject } else { activity.object };
    (period_start as u128) << 64 | u128::from(entity) << 16 | u128::from(activity.verb)
}

/// Reads a whole stream, and returns the number of its activities and the number of stories that they make.
pub fn count_stories(source: &impl Source, group: Group, items: impl Iterator<Item = Item>) -> [usize; 2] {
    if group == Group::None {
        return [items.count(); 2];
    }
    let period = source.config().settings.period_millis;
    let mut keys = HashSet::with_hasher(ahash::RandomState::new());
    let mut count = 0;
    for item in items {
        let activity = source.activity(item.activity);
        keys.insert(story_key(group, activity, activity.time - activity.time % period));
        count += 1;
    }
    [count, keys.len()]
}

/// The id of the story that has the activity `member`, and that starts at the time `start`. It is the group's
/// letter and a hash in hexadecimal. The hash is made from names and not from numbers, so that it is the same
/// on every server.
#[inline(always)]
pub fn story_id(source: &impl Source, group: Group, member: &Activity, start: i64) -> [u8; 17] {
    let Activity { subject, verb, object, .. } = *member;
    let mut hash = source.config().verbs[verb].name_hash.wrapping_add(start as u64);
    if group != Group::Object {
        hash = xxh3_64_with_seed(source.name(subject), hash);
    }
    if group != Group::Subject {
        hash = xxh3_64_with_seed(source.name(object), hash);
    }
    let mut id = [group as u8; 17];
    for (pair, byte) in id[1..].chunks_exact_mut(2).zip(hash.to_be_bytes()) {
        pair[0] = HEX_DIGITS[usize::from(byte >> 4)];
        pair[1] = HEX_DIGITS[usize::from(byte & 15)];
    }
    id
}

impl<'a, S: Source> RollUp<'a, S> {
    /// Gathers the stories of the page that the query asks for. It reads `items` only until no later one can
    /// belong to that page.
    pub fn of(source: &'a S, query: &'a Query, order: StoryOrder, items: impl Iterator<Item = Item>) -> Self {
        let mut roll_up = Self::new(source, query, order);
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
        let activity = self.source.activity(item.activity);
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
    fn new(source: &'a S, query: &'a Query, order: StoryOrder) -> Self {
        let group = query.grouping();
        let hasher = ahash::RandomState::new();
        let room = query.count.min(100);
        let room_for_places = if group == Group::None { 0 } else { 4 * room };
        Self {
            source,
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
                .map(|cursor| source.config().rank(cursor.weight, cursor.time, cursor.sequence)),
        }
    }

    /// True once no new story can enter the page: one has been turned away, or the one that was asked for is
    /// found.
    #[inline]
    fn has_all_its_stories(&self) -> bool {
        self.has_more || (self.query.story.is_some() && !self.stories.is_empty())
    }

    /// Where the next page starts, or `None` if this is the last. `last_post` is the last post that the first page saw.
    pub fn next_cursor(&self, last_post: u64) -> Option<Cursor> {
        let last = self.stories.last().filter(|_| self.has_more)?;
        let Activity { time, sequence, .. } = *self.source.activity(last.best.activity);
        Some(Cursor { last_post, weight: self.weight(last.best), time, sequence })
    }

    /// The weight by which the stream orders this item. In a stream by time, every item weighs 1.
    fn weight(&self, item: Item) -> f64 {
        if self.order == StoryOrder::Time {
            return 1.0;
        }
        self.source.config().weight(self.source.activity(item.activity).verb, item.flags)
    }

    fn rank(&self, item: Item) -> Rank {
        let activity = self.source.activity(item.activity);
        self.source.config().rank(self.weight(item), activity.time, activity.sequence)
    }

    /// The priority by which the stream orders this item. In a stream by time, that is just its time.
    #[inline]
    fn priority(&self, activity: &Activity, item: Item) -> i64 {
        if self.order == StoryOrder::Time {
            activity.time
        } else {
            self.source.config().priority(activity, item.flags)
        }
    }

    /// The priority at which the story is sure to be complete: once the stream has given an activity below
    /// it, no activity of the story can follow.
    fn lowest_priority(&self, story: &Story) -> i64 {
        if self.order == StoryOrder::Time {
            return story.start;
        }
        let Config { verbs, weights, .. } = self.source.config();
        let verb = &verbs[self.source.activity(story.best.activity).verb];
        story.start + verb.head_start + weights.least_of_flags - ROUNDING_MILLIS
    }

    /// The time at which the period that contains `time` began.
    #[inline]
    fn period_start(&mut self, time: i64) -> i64 {
        if !self.period.contains(&time) {
            let length = self.source.config().settings.period_millis;
            self.period.start = time - time % length;
            self.period.end = self.period.start.saturating_add(length);
        }
        self.period.start
    }

    /// Adds the activity to its story, if that is on the page. The first activity of a story starts it,
    /// unless the page already has all its stories.
    #[inline(always)]
    fn add(&mut self, item: Item, activity: &Activity) {
        let place = if self.group == Group::None {
            self.start_story(item, activity.time)
        } else {
            let start = self.period_start(activity.time);
            let key = story_key(self.group, activity, start);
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

    /// Puts a new story on the page, and returns its index in `stories`. Returns `None` if the story belongs
    /// to an earlier or a later page, or is not the one that the query asks for.
    #[inline(always)]
    fn start_story(&mut self, best: Item, start: i64) -> Option<u32> {
        if let Some(reached) = self.resume_below {
            if self.rank(best) >= reached {
                return None;
            }
            self.resume_below = None;
        }
        let activity = self.source.activity(best.activity);
        if let Some(wanted) = self.query.story
            && wanted != story_id(self.source, self.group, activity, start)
        {
            return None;
        }
        if self.stories.len() == self.query.count {
            self.has_more = true;
            return None;
        }
        self.source.prefetch_entity_address(activity.object);
        self.stories.push(Story { best, start, count: 0, subjects: 0, shown: SmallVec::new() });
        Some(self.stories.len() as u32 - 1)
    }
}
