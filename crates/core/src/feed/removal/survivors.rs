//! Works out which entities and verbs would be left if the whole backlog were freed, since only those are
//! saved.

use super::contents::Contents;
use super::visibility::Visibility;
use crate::collections::NumberSet;
use crate::feed::storage::{Relation, Rule, Store};

/// The entities and verbs of a network, without those that are in memory only because something that has
/// been removed refers to them.
pub struct Survivors {
    /// The entities' numbers, in rising order.
    pub entities: Vec<u32>,
    /// The verbs' numbers, in the order of their names.
    pub verbs: Vec<u16>,
}

impl Survivors {
    pub fn of(contents: &Contents) -> Self {
        let Store { entities, activities, config, .. } = &contents.store;
        let verbs = &config.verbs;
        if !contents.backlog.hides_something() {
            return Self { entities: entities.numbers().collect(), verbs: verbs.numbers().collect() };
        }
        let visibility = Visibility::of(contents);
        let (mut involved, mut used_verbs) = (NumberSet::default(), NumberSet::default());
        for number in activities.numbers() {
            let activity = &activities[number];
            let holders = visibility.holders(number);
            if !holders.is_empty() {
                for entity in holders.into_iter().chain([activity.subject, activity.object]) {
                    involved.insert(entity);
                }
                used_verbs.insert(activity.verb.into());
            }
        }
        let is_visible = |entity: u32| !contents.is_forgotten(entity);
        let is_referred_to = |number: u32| {
            if let Some(remote) = entities.remote(number) {
                let relations =
                    [Relation::Follows, Relation::IsFollowedBy, Relation::Owns, Relation::IsOwnedBy];
                return involved.contains(number)
                    || relations.into_iter().any(|relation| remote.related(relation).any(is_visible));
            }
            let entity = &entities[number];
            let links = entity.links();
            let connected = links.following.iter().chain(links.followers.iter()).map(|edge| edge.entity);
            let mut related = connected.chain(links.owned.iter()).chain(entity.owner);
            involved.contains(number) || entity.details.data.is_some() || related.any(is_visible)
        };
        let is_needed = |&verb: &u16| used_verbs.contains(verb.into()) || verbs[verb].rule != Rule::default();
        Self {
            entities: entities
                .numbers()
                .filter(|&entity| is_visible(entity) && is_referred_to(entity))
                .collect(),
            verbs: verbs.numbers().filter(is_needed).collect(),
        }
    }
}
