//! Random reads of a server, each held to the model's answer.

use super::choices::*;
use super::model::*;
use crate::helpers::indexes::assert_has;
use crate::helpers::networks::{now, on_net, page, pages, unscored};
use crate::support::Client;
use fastrand::Rng;
use serde_json::{Value, json};
use std::collections::BTreeSet;

impl Model {
    pub(super) fn wait_for_replicas(&self, writer: &mut Client) {
        writer.run(&format!("WAIT {} 0", self.replicas));
    }

    /// Appends random filters to `read`, and fills the keys that it names.
    fn random_query(&self, writer: &mut Client, rng: &mut Rng, viewer: Name, read: &mut String) -> Query {
        let mut several = |odds, name, of: &[Name]| -> Vec<Name> {
            (0..2).filter_map(|_| option(rng, read, odds, name, of)).collect()
        };
        let (hidden, only, verbs) =
            (several(7, "HIDE", &FLAGS), several(5, "ONLY", &FLAGS), several(7, "VERB", &VERBS));
        let mut query = Query { viewer, hidden, only, verbs, group: "SUBJECT", ..Query::default() };
        query.per_subject = option(rng, read, 4, "PERSUBJECT", &[1, 2, 5]);
        let since = some_time(rng);
        query.since = option(rng, read, 5, "SINCE", &[since]).unwrap_or(0);
        if let Some((mark, posts)) = rng.choice(self.marks.iter().rev().take(30))
            && switch(rng, read, 4, &format!("AFTER {mark}"))
        {
            query.after = *posts;
        }
        for (key, add) in [("set", "SADD set"), ("zset", "ZADD zset 0")] {
            if switch(rng, read, 6, &format!("NOTIN {key}")) {
                query.blocked.push(pick(rng, &self.names));
                writer.run_each(&format!("DEL {key}; {add} {}", query.blocked.last().unwrap()));
                self.wait_for_replicas(writer);
            }
        }
        query
    }

    /// A stored newsfeed may be out of date, but holds nothing removed, nothing private to others, and
    /// nothing that its mark says was posted later.
    pub(super) fn check_stored_newsfeed(&self, client: &mut Client, viewer: Name) {
        let reply = client.run(&on_net(&format!("GET {viewer} GROUP NONE COUNT 9999 WITHMARK")));
        let posts =
            self.marks.iter().find(|(mark, _)| reply[2] == **mark).map_or(self.posts, |&(_, posts)| posts);
        for story in reply[1].as_array().unwrap() {
            let shown = &story["activities"][0];
            let triple =
                [&shown["subject"], &story["verb"], &shown["object"]].map(|name| name.as_str().unwrap());
            let time = shown["time"].as_i64().unwrap();
            let activity = self.activities.iter().find(|old| (old.time, old.triple) == (time, triple));
            let activity = activity.unwrap_or_else(|| panic!("{viewer}: {story} is gone"));
            assert!(!activity.is_private || activity.owners.contains(viewer), "{viewer}: {story}");
            assert!(activity.number <= posts, "{viewer}: {story} is after the mark");
        }
    }

    pub(super) fn check_stories(
        &self,
        writer: &mut Client,
        client: &mut Client,
        rng: &mut Rng,
        viewer: Name,
    ) {
        let (mut filters, mut grouping) = (String::new(), String::new());
        let mut query = self.random_query(writer, rng, viewer, &mut filters);
        query.is_log = rng.u8(..4) == 0;
        if query.is_log {
            let visitors = [viewer, pick(rng, &self.names)];
            query.visitor = option(rng, &mut filters, 2, "AS", &visitors);
        }
        query.group = option(rng, &mut grouping, 1, "GROUP", &["SUBJECT", "OBJECT", "NONE"]).unwrap();
        let count = format!("COUNT {viewer} {} {grouping} {filters}", if query.is_log { "LOG" } else { "" });
        let sizes: Vec<_> = self.stories(&query).iter().map(Vec::len).collect();
        assert_eq!(client.run(&on_net(&count)), json!([sizes.iter().sum::<usize>(), sizes.len()]), "{count}");

        let mut read = format!("{} {viewer} {filters}", if query.is_log { "LOG" } else { "GET" });
        query.show = option(rng, &mut read, 2, "SHOW", &[0, 1, 99]).unwrap_or(3);
        query.hydrates = switch(rng, &mut read, 2, "HYDRATE");
        switch(rng, &mut read, 2, "JSON");
        let fresh = if self.is_cached { "FRESH" } else { "" };
        let whole = page(client, &format!("{read} {grouping} {fresh} COUNT 9999")).1;
        let (expected, mut bare) = (self.stories(&query), unscored(whole.clone()));
        let ids: BTreeSet<_> = bare
            .iter_mut()
            .map(|story| story.as_object_mut().unwrap().remove("id").unwrap().to_string())
            .collect();
        let told: Value = expected.iter().map(|story| self.told(story, &query)).collect();
        assert!(json!(bare) == told, "{read} {grouping}\n   gave {}\ninstead {told}", json!(bare));
        assert_eq!(ids.len(), whole.len(), "{read} {grouping} repeats an id");
        for (story, activities) in whole.iter().zip(expected) {
            let (score, expected) =
                (story["score"].as_f64().unwrap(), self.score(activities[0], viewer, now()));
            assert!(
                (score - expected).abs() < expected / 100.0 + 1e-250,
                "{read}: {score} is not {expected}"
            );
        }

        let whole = unscored(whole);
        let paged = format!("{read} {grouping} COUNT {}", rng.usize(1..6) + whole.len() / 20);
        assert_eq!(unscored(pages(client, &paged, |_| {})), whole, "{paged}");
        if let Some(story) = rng.choice(&whole) {
            let one = format!("{read} STORY {}", story["id"].as_str().unwrap());
            assert_eq!(json!(unscored(page(client, &one).1)), json!([story]), "{one}");
        }
    }

    pub(super) fn check_connections(&self, client: &mut Client, rng: &mut Rng, entity: Name) {
        let is_forward = rng.bool();
        let mut read = format!("{} {entity}", if is_forward { "FOLLOWING" } else { "FOLLOWERS" });
        let mut others: Vec<_> = (self.names.iter().copied())
            .filter_map(|other| {
                Some((
                    *self.affinities.get(&if is_forward { (entity, other) } else { (other, entity) })?,
                    other,
                ))
            })
            .collect();
        others.sort_by(|a, b| b.partial_cmp(a).unwrap());
        let offset = option(rng, &mut read, 3, "OFFSET", &[0, 1, 3]).unwrap_or(0);
        let count = option(rng, &mut read, 3, "COUNT", &[1, 2, 99]).unwrap_or(99);
        let has_scores = switch(rng, &mut read, 2, "WITHSCORES");
        let entry = |(affinity, name)| if has_scores { json!([name, affinity]) } else { json!(name) };
        let expected: Value = others.into_iter().skip(offset).take(count).map(entry).collect();
        assert_eq!(client.run(&on_net(&read)), expected, "{read}");
    }

    pub(super) fn check_stats(&self, client: &mut Client, rng: &mut Rng, entity: Name, other: Name) {
        let mut read = format!("STATS {entity} {other}");
        let visitor = option(rng, &mut read, 2, "AS", &[entity, other]);
        let expected = json!({
            "followers": self.affinities.keys().filter(|(_, to)| *to == entity).count(),
            "following": self.affinities.keys().filter(|(from, _)| *from == entity).count(),
            "activities": self.log(entity, visitor).len(),
            "owner": self.owner.get(entity),
            "owned": self.owner.values().filter(|owner| **owner == entity).count(),
            "data": self.data.get(entity),
            "follows": self.affinities.get(&(entity, other)),
            "followed_by": self.affinities.get(&(other, entity)),
        });
        assert_eq!(client.run(&on_net(&read)), expected, "{read}");
    }

    pub fn check_counts(&self, client: &mut Client) {
        let mut entities: BTreeSet<Name> = self.data.keys().copied().collect();
        entities.extend(self.owner.iter().flat_map(|(owned, owner)| [owned, owner]));
        entities.extend(self.affinities.keys().flat_map(|(from, to)| [from, to]));
        for Activity { triple: [subject, _, object], logs, .. } in &self.activities {
            entities.extend(logs.iter().chain([subject, object]));
        }
        let counts = json!({
            "entities": entities.len(), "connections": self.affinities.len(), "activities": self.activities.len(),
            "keep": self.keep, "length": self.length, "reserve": self.reserve(), "reclaiming": 0
        });
        assert_has(&client.map("RECO.INFO net"), counts);
    }
}
