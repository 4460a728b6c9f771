//! Feeds against a model that keeps everything in plain lists and rebuilds every answer from nothing.

mod checks;
mod writes;

use crate::indexes::assert_has;
use crate::networks::{now, on_net, page, pages, start, unscored};
use crate::support::{Client, random::rounds};
use fastrand::Rng;
use serde_json::{Value, json};
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use xxhash_rust::xxh3::xxh3_64_with_seed;

type Name = &'static str;

const NAMES: &str =
    "a b c d ab 10 9 店 an-entity-with-a-rather-long-name e f g h i j k l m n o p q r s t u v w";
const DATA: [Name; 3] = ["x", "{}", "你好"];
const VERBS: [Name; 3] = ["likes", "meets", "says"];
const FLAGS: [Name; 7] = ["by_viewer", "about_viewer", "about_owned", "by_connection", "private", "x", "y"];
/// Their products are exact, so that scores tie whatever the order of multiplication.
const WEIGHTS: [f64; 6] = [0.25, 1.0, 1.5, 2.0, 3.0, 16.0];
const DAY: i64 = 86_400_000;
const FIRST_DAY: i64 = 20_000 * DAY;

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

/// One time in `odds`, appends the option to the command and gives its value.
fn option<T: Copy + ToString>(rng: &mut Rng, line: &mut String, odds: u8, name: &str, of: &[T]) -> Option<T> {
    let value = (rng.u8(..odds) == 0).then(|| pick(rng, of))?;
    *line += &format!(" {name} {}", value.to_string());
    Some(value)
}

fn switch(rng: &mut Rng, line: &mut String, odds: u8, name: &str) -> bool {
    option(rng, line, odds, name, &[""]).is_some()
}

fn some_time(rng: &mut Rng) -> i64 {
    FIRST_DAY + rng.i64(0..12) * DAY + pick(rng, &[0, 0, 1, -1])
}

#[derive(Clone, Copy, Default)]
struct Verb {
    weight: Option<f64>,
    is_mutual: bool,
    repeats: bool,
    flag: Option<Name>,
}

struct Activity {
    triple: [Name; 3],
    time: i64,
    is_private: bool,
    data: Option<Name>,
    owners: BTreeSet<Name>,
    /// The owners whose logs still hold it.
    logs: BTreeSet<Name>,
}

#[derive(Default)]
struct Model {
    names: Vec<Name>,
    keep: usize,
    length: usize,
    oldest: i64,
    half_life: i64,
    period: i64,
    is_cached: bool,
    boosts: BTreeMap<Name, f64>,
    verbs: BTreeMap<Name, Verb>,
    owner: BTreeMap<Name, Name>,
    data: BTreeMap<Name, Name>,
    affinities: BTreeMap<(Name, Name), f64>,
    /// Newest first, then later posted first.
    activities: Vec<Activity>,
}

struct Query {
    is_log: bool,
    viewer: Name,
    group: Name,
    show: usize,
    since: i64,
    hidden: Vec<Name>,
    hydrates: bool,
}

impl Model {
    fn new(entities: usize) -> Self {
        let names = NAMES.split(' ').take(entities).collect();
        Self { names, keep: 1000, length: 500, half_life: DAY, period: 3_600_000, ..Self::default() }
    }

    fn chain(&self, entity: Name) -> impl Iterator<Item = Name> {
        std::iter::successors(Some(entity), |entity| self.owner.get(entity).copied()).skip(1)
    }

    fn verb(&self, activity: &Activity) -> Verb {
        self.verbs.get(activity.triple[1]).copied().unwrap_or_default()
    }

    /// Drops what no log may hold any longer, and gives the number of activities that ceased to exist.
    fn trim(&mut self) -> usize {
        let mut lengths = BTreeMap::new();
        for activity in &mut self.activities {
            activity
                .logs
                .retain(|owner| *lengths.entry(*owner).and_modify(|n| *n += 1).or_insert(1) <= self.keep);
        }
        self.activities
            .extract_if(.., |activity| activity.logs.is_empty() || activity.time < self.oldest)
            .count()
    }

    fn reaches(&self, activity: &Activity, viewer: Name) -> bool {
        let is_chosen = |log: &Name| {
            let seed = xxh3_64_with_seed(viewer.as_bytes(), (activity.time / self.period) as u64);
            let draw = (xxh3_64_with_seed(log.as_bytes(), seed) >> 11) as f64 / (1_u64 << 53) as f64;
            self.affinities.get(&(viewer, log)).is_some_and(|&affinity| draw < affinity)
        };
        activity.logs.contains(viewer) || !activity.is_private && activity.logs.iter().any(is_chosen)
    }

    fn flags(&self, activity: &Activity, viewer: Name) -> Vec<Name> {
        let [subject, _, object] = activity.triple;
        let holds = [
            subject == viewer,
            object == viewer,
            self.chain(object).any(|owner| owner == viewer),
            self.affinities.contains_key(&(viewer, subject)),
            activity.is_private,
        ];
        let built_in = FLAGS.into_iter().zip(holds).filter_map(|(flag, holds)| holds.then_some(flag));
        built_in.chain(self.verb(activity).flag).collect()
    }

    fn score(&self, activity: &Activity, viewer: Name, at: i64) -> f64 {
        let boost: f64 =
            self.flags(activity, viewer).iter().filter_map(|flag| self.boosts.get(flag)).product();
        let decay = ((activity.time - at) as f64 / self.half_life as f64).exp2();
        self.verb(activity).weight.unwrap_or(1.0) * boost * decay
    }

    fn newsfeed(&self, viewer: Name) -> Vec<&Activity> {
        let mut met = BTreeSet::new();
        let is_first = |activity: &&Activity| {
            let (verb, mut triple) = (self.verb(activity), activity.triple);
            if verb.is_mutual && triple[0] > triple[2] {
                triple.reverse();
            }
            met.insert((triple, verb.repeats.then_some(activity.time)))
        };
        let collected = self.activities.iter().filter(|activity| self.reaches(activity, viewer));
        let mut feed: Vec<_> = collected.filter(is_first).collect();
        // Compared at the time of one of the two, since by now both may have decayed to 0.
        feed.sort_by(|a, b| self.score(b, viewer, a.time).total_cmp(&self.score(a, viewer, a.time)));
        feed.truncate(self.length);
        feed
    }

    fn stories(&self, query: &Query) -> Vec<Vec<&Activity>> {
        let mut feed = if query.is_log {
            self.activities.iter().filter(|activity| activity.logs.contains(query.viewer)).collect()
        } else {
            self.newsfeed(query.viewer)
        };
        feed.retain(|activity| activity.time >= query.since);
        feed.retain(|activity| {
            !self.flags(activity, query.viewer).iter().any(|flag| query.hidden.contains(flag))
        });
        let theme = |activity: &Activity| {
            let shared = activity.triple[if query.group == "OBJECT" { 2 } else { 0 }];
            (activity.time / self.period, activity.triple[1], shared)
        };
        let mut stories: Vec<Vec<&Activity>> = Vec::new();
        for activity in feed {
            match stories.iter_mut().find(|story| query.group != "NONE" && theme(story[0]) == theme(activity))
            {
                Some(story) => story.push(activity),
                None => stories.push(vec![activity]),
            }
        }
        stories
    }

    /// A story's map, without its `id` and `score`.
    fn told(&self, story: &[&Activity], query: &Query) -> Value {
        let shown = story.iter().take(query.show).map(|activity| {
            let [subject, _, object] = activity.triple;
            let mut map = json!({
                "subject": subject, "object": object, "time": activity.time,
                "flags": self.flags(activity, query.viewer), "data": activity.data
            });
            if query.hydrates {
                map["subject_data"] = json!(self.data.get(subject));
                map["object_data"] = json!(self.data.get(object));
            }
            map
        });
        let subjects: BTreeSet<_> = story.iter().map(|activity| activity.triple[0]).collect();
        json!({
            "verb": story[0].triple[1], "count": story.len(), "subjects": subjects.len(),
            "activities": shown.collect::<Value>()
        })
    }

    /// One random write, then random reads.
    fn step(&mut self, client: &mut Client, rng: &mut Rng) {
        let (line, expected) = self.write(rng);
        println!("{line}");
        let words: Vec<_> = on_net(&line).split_whitespace().map(|word| word.replace('"', "")).collect();
        assert_eq!(client.attempt(&words).unwrap_or_default(), expected, "{line}");
        if rng.u8(..60) == 0 {
            let digest = client.run("DEBUG DIGEST");
            client.run("DEBUG RELOAD");
            assert_eq!(client.run("DEBUG DIGEST"), digest);
        }
        let [viewer, other] = [(); 2].map(|()| pick(rng, &self.names));
        self.check_counts(client);
        if self.is_cached {
            self.check_stored_newsfeed(client, viewer);
        }
        self.check_stories(client, rng, viewer);
        self.check_connections(client, rng, viewer);
        let lengths = [viewer, other].map(|viewer| self.newsfeed(viewer).len());
        assert_eq!(client.run(&on_net(&format!("AGGREGATE {viewer} {other}"))), json!(lengths));
    }
}

#[test]
fn random_histories_give_the_answers_of_a_brute_force_model() {
    let (_server, mut client) = start();
    for mut rng in rounds(10) {
        let mut model = Model::new(9);
        client.run("DEL net");
        client.run(&on_net("CONFIG CACHE 0"));
        (0..300).for_each(|_| model.step(&mut client, &mut rng));
    }
}

/// Many connections for each viewer and one long log, until a small `KEEP` drops most of it.
#[test]
fn random_histories_of_a_crowded_network_give_the_same_answers() {
    let (_server, mut client) = start();
    for mut rng in rounds(2) {
        let (rng, mut model) = (&mut rng, Model::new(28));
        let mut lines = Vec::new();
        for _ in 0..1200 {
            let [from, to, object] = [(); 3].map(|()| pick(rng, &model.names));
            lines.extend((from != to).then(|| model.follow(rng, from, to).0));
            let (triple, time) = ([pick(rng, &["a", from]), pick(rng, &VERBS), object], some_time(rng));
            lines.push(model.post(rng, triple, time));
        }
        client.run("DEL net");
        client.run_all(lines.iter().map(|line| on_net(line)));
        (0..40).for_each(|_| model.step(&mut client, rng));
        client.run(&on_net("CONFIG KEEP 5"));
        model.keep = 5;
        model.trim();
        (0..40).for_each(|_| model.step(&mut client, rng));
    }
}
