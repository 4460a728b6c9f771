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
    /// A stored newsfeed may be out of date, but holds nothing removed and nothing private to others.
    pub(super) fn check_stored_newsfeed(&self, client: &mut Client, viewer: Name) {
        for story in page(client, &format!("GET {viewer} GROUP NONE COUNT 9999")).1 {
            let shown = &story["activities"][0];
            let triple =
                [&shown["subject"], &story["verb"], &shown["object"]].map(|name| name.as_str().unwrap());
            let time = shown["time"].as_i64().unwrap();
            let activity = self.activities.iter().find(|old| (old.time, old.triple) == (time, triple));
            assert!(
                activity.is_some_and(|old| !old.is_private || old.owners.contains(viewer)),
                "{viewer}: {story}"
            );
        }
    }

    pub(super) fn check_stories(&self, client: &mut Client, rng: &mut Rng, viewer: Name) {
        let is_log = rng.u8(..4) == 0;
        let mut read = format!("{} {viewer}", if is_log { "LOG" } else { "GET" });
        let mut grouping = String::new();
        let since = some_time(rng);
        let query = Query {
            is_log,
            viewer,
            group: option(rng, &mut grouping, 1, "GROUP", &["SUBJECT", "OBJECT", "NONE"]).unwrap(),
            show: option(rng, &mut read, 2, "SHOW", &[0, 1, 99]).unwrap_or(3),
            since: option(rng, &mut read, 4, "SINCE", &[since]).unwrap_or(0),
            hidden: (0..2).filter_map(|_| option(rng, &mut read, 5, "HIDE", &FLAGS)).collect(),
            hydrates: switch(rng, &mut read, 2, "HYDRATE"),
        };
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

    pub(super) fn check_counts(&self, client: &mut Client) {
        let mut entities: BTreeSet<Name> = self.data.keys().copied().collect();
        entities.extend(self.owner.iter().flat_map(|(owned, owner)| [owned, owner]));
        entities.extend(self.affinities.keys().flat_map(|(from, to)| [from, to]));
        for Activity { triple: [subject, _, object], logs, .. } in &self.activities {
            entities.extend(logs.iter().chain([subject, object]));
        }
        let counts = json!({
            "entities": entities.len(), "connections": self.affinities.len(), "activities": self.activities.len(),
            "keep": self.keep, "length": self.length
        });
        assert_has(&client.map("RECO.INFO net"), counts);
    }
}
