//! Puts saved entities, links and activities back into a network, and refuses any that are there already.

use super::contents::Contents;
use super::log_writer::LogWriter;
use crate::feed::storage::{Activity, Direction, Edge, MOST_NUMBERED, Store};
use reco_base::error::Result;
use reco_base::record::{damaged, require};

/// The way to fill a network from its saved records.
///
/// Unlike a `Change`, it frees no unused entity, since the records that refer to an entity come after it. It
/// trims no log either, since what was saved was within its limits.
///
/// Records come in the order of followers and of subjects. To enter each connection and activity at its other end at
/// once would cost several cache misses. So that waits until the loader is finished or dropped, and is then done for
/// one entity after another.
pub struct Loader<'a> {
    contents: &'a mut Contents,
    /// The connections that the followed entity does not list yet, each with its follower as the item.
    new_followers: Vec<Delivery>,
    /// The activities that are stored, and in no list yet.
    new_activities: Vec<u32>,
}

/// Something that is to be entered in an entity's list. It is one word, which sorts by the entity and then the item.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Delivery(u64);

impl Delivery {
    /// Numbers have 31 bits, which leaves one for a mark. For a follower, the mark says that the affinity is below 1.
    fn new(entity: u32, item: u32, is_marked: bool) -> Self {
        Self(u64::from(entity) << 32 | u64::from(item) << 1 | u64::from(is_marked))
    }

    fn entity(self) -> u32 {
        (self.0 >> 32) as u32
    }

    fn item(self) -> u32 {
        self.0 as u32 >> 1
    }

    fn is_marked(self) -> bool {
        self.0 & 1 == 1
    }
}

/// How many deliveries ahead their items are fetched into the processor's cache.
const AHEAD: usize = 24;

/// Sorts the deliveries, and gives those for each entity together, with the few that come after them.
fn by_entity(deliveries: &mut [Delivery]) -> impl Iterator<Item = (u32, &[Delivery], &[Delivery])> {
    deliveries.sort_unstable();
    let mut ahead = deliveries.get(AHEAD..).unwrap_or_default();
    deliveries.chunk_by(|one, next| one.entity() == next.entity()).map(move |group| {
        let coming = ahead.split_off(..group.len().min(ahead.len())).unwrap_or_default();
        (group[0].entity(), group, coming)
    })
}

impl Drop for Loader<'_> {
    /// Leaves the network whole, also after a damaged record.
    fn drop(&mut self) {
        if !std::thread::panicking() {
            let _ = self.complete_lists();
        }
    }
}

impl<'a> Loader<'a> {
    pub fn of(contents: &'a mut Contents) -> Self {
        Self { contents, new_followers: Vec::new(), new_activities: Vec::new() }
    }

    /// What has been loaded so far.
    pub fn contents(&self) -> &Contents {
        self.contents
    }

    /// Checks that an entity's number from a record is that of an entity which has been loaded.
    pub fn known_entity(&self, number: u64) -> Result<u32> {
        match u32::try_from(number) {
            Ok(number) if self.contents.store.entities.has(number) => Ok(number),
            _ => Err(damaged("an entity's number")),
        }
    }

    /// Adds an entity under the next number, so that the entities get the numbers that the records use.
    pub fn add_entity(&mut self, name: &[u8], data: Option<&[u8]>) -> Result<()> {
        self.contents.require_room_for_entities(1)?;
        let known = self.contents.find_entity(name);
        let entities = &mut self.contents.store.entities;
        let next = entities.span();
        let number = known.unwrap_or_else(|| entities.add(name));
        require(number == next, "an entity is given twice")?;
        entities.set_data(number, data);
        Ok(())
    }

    /// Gives an entity its owner. A circle of owners would do no harm, since every walk up a chain is
    /// bounded.
    pub fn set_owner(&mut self, entity: u32, owner: u32) -> Result<()> {
        require(!(self.contents.is_remote(entity) && self.contents.is_remote(owner)), "an owner")?;
        self.contents.store.set_owner(entity, Some(owner));
        Ok(())
    }

    /// Makes `follower` follow the entities of these edges.
    pub fn add_connections(&mut self, follower: u32, edges: &[Edge]) -> Result<()> {
        let store = &mut self.contents.store;
        store.reserve_edges(
            follower,
            Direction::Following,
            edges.iter().filter(|edge| edge.is_full()).count(),
        );
        for &edge in edges {
            let is_new = follower != edge.entity && store.entities.edge(follower, edge.entity).is_none();
            let has_own_end = [follower, edge.entity].iter().any(|&end| store.entities.remote(end).is_none());
            require(is_new && has_own_end && (0.0..=1.0).contains(&{ edge.affinity }), "a connection")?;
            store.add_edge(follower, Direction::Following, edge);
            self.new_followers.push(Delivery::new(edge.entity, follower, !edge.is_full()));
        }
        Ok(())
    }

    /// Adds an activity, for the logs of the holders that it names.
    pub fn add_activity(&mut self, activity: Activity) -> Result<()> {
        let store = &mut self.contents.store;
        require(store.activities.len() < MOST_NUMBERED, "too many activities")?;
        store.config.verbs.count_activities(activity.verb, 1);
        self.new_activities.push(store.keep_activity(activity));
        Ok(())
    }

    /// Enters all that has been added in the entities' lists. Fails if an activity has been given twice.
    pub fn finish(mut self) -> Result<()> {
        self.complete_lists()
    }

    fn complete_lists(&mut self) -> Result<()> {
        deliver_followers(&mut self.contents.store, std::mem::take(&mut self.new_followers));
        let mut activities = std::mem::take(&mut self.new_activities);
        let given = activities.len();
        list_as_authored(&mut self.contents.store, &mut activities);
        deliver_activities(self.contents, &activities);
        require(activities.len() == given, "an activity is given twice")
    }
}

fn deliver_followers(store: &mut Store, mut deliveries: Vec<Delivery>) {
    for (followed, group, _) in by_entity(&mut deliveries) {
        store.reserve_edges(
            followed,
            Direction::Followers,
            group.iter().filter(|one| !one.is_marked()).count(),
        );
        let followers: Vec<_> = group.iter().map(|delivery| delivery.item()).collect();
        for (at, delivery) in group.iter().enumerate() {
            // Followers are sorted by their names.
            store.entities.prefetch_ahead(&followers[at..]);
            let mut edge = Edge::full(delivery.item());
            if delivery.is_marked() {
                let other_end = store.entities.edge(edge.entity, followed);
                edge.affinity = other_end.expect("the follower lists the connection").affinity;
            }
            store.add_edge(followed, Direction::Followers, edge);
        }
    }
}

/// Enters the activities in their subjects' lists. One that is there already is freed, and taken out of `activities`.
fn list_as_authored(store: &mut Store, activities: &mut Vec<u32>) {
    let mut rest = &mut activities[..];
    let mut has_twins = false;
    while let Some(&first) = rest.first() {
        let subject = store.activities[first].subject;
        let len = rest.iter().take_while(|&&number| store.activities[number].subject == subject).count();
        let group = rest.split_off_mut(..len).unwrap_or_default();
        group.sort_unstable_by_key(|&number| store.authored_order(number));
        store.reserve_authored(subject, len);
        for &number in &*group {
            if !store.list_as_authored(number) {
                let twin = store.give_up_activity(number);
                store.config.verbs.count_activities(twin.verb, -1);
                has_twins = true;
            }
        }
    }
    if has_twins {
        activities.retain(|&number| store.activities.get(number).is_some());
    }
}

/// Enters the activities in their holders' logs and in their objects' lists.
fn deliver_activities(contents: &mut Contents, activities: &[u32]) {
    let mut deliveries = Vec::with_capacity(2 * activities.len());
    for &number in activities {
        let activity = contents.activity(number);
        deliveries.extend(activity.holders().map(|holder| Delivery::new(holder, number, false)));
        // Here the mark says that the entity is the activity's object, and does not hold it as such.
        if !activity.in_object_log {
            deliveries.push(Delivery::new(activity.object, number, true));
        }
    }
    let mut oldest_first = Vec::new();
    for (entity, group, coming) in by_entity(&mut deliveries) {
        let store = &mut contents.store;
        store.activities.prefetch_all(coming.iter().take(4 * AHEAD).map(|delivery| delivery.item()));
        oldest_first.clear();
        for delivery in group {
            let Activity { object, in_object_log, .. } = store.activities[delivery.item()];
            if delivery.is_marked() || (in_object_log && object == entity) {
                store.list_under_object(delivery.item());
            }
            if !delivery.is_marked() {
                oldest_first.push(store.log_order(delivery.item()));
            }
        }
        if oldest_first.is_empty() {
            continue;
        }
        oldest_first.sort_unstable();
        LogWriter::of(contents, entity).insert_all(oldest_first.iter().map(|&(_, number)| number));
    }
}
