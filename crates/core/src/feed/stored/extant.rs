//! What of a network is saved: all that exists in effect, and nothing that only awaits being freed.

use crate::collections::NumberSet;
use crate::feed::holdings::Holdings;
use crate::feed::network::Network;
use crate::feed::verbs::Rule;

pub struct Extant {
    /// In the order of their numbers.
    pub entities: Vec<u32>,
    /// In the order of their names.
    pub verbs: Vec<u16>,
}

impl Extant {
    pub fn of(network: &Network) -> Self {
        let Network { entities, activities, verbs, backlog, .. } = network;
        if !backlog.hides_something() {
            return Self { entities: entities.numbers().collect(), verbs: verbs.numbers().collect() };
        }
        let mut holdings = Holdings::of(network);
        let (mut involved, mut used_verbs) = (NumberSet::default(), NumberSet::default());
        for number in activities.numbers() {
            let activity = &activities[number];
            let holders = holdings.holders(number);
            if !holders.is_empty() {
                for entity in holders.into_iter().chain([activity.subject, activity.object]) {
                    involved.insert(entity);
                }
                used_verbs.insert(activity.verb.into());
            }
        }
        let is_present = |entity: u32| !entities.forgotten().contains(entity);
        let is_referred_to = |number: u32| {
            let entity = &entities[number];
            let links = entity.links();
            let connected = links.following.iter().chain(links.followers.iter()).map(|edge| edge.entity);
            let mut related = connected.chain(links.owned.iter()).chain(entity.owner);
            involved.contains(number) || entity.data.is_some() || related.any(is_present)
        };
        let is_needed = |&verb: &u16| used_verbs.contains(verb.into()) || verbs[verb].rule != Rule::default();
        Self {
            entities: entities
                .numbers()
                .filter(|&entity| is_present(entity) && is_referred_to(entity))
                .collect(),
            verbs: verbs.numbers().filter(is_needed).collect(),
        }
    }
}
