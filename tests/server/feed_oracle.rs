//! Feeds against a model that keeps everything in plain lists and rebuilds every answer from nothing.

use crate::feeds::{now, on_net, page, pages, start, unscored};
use crate::indexes::assert_has;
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

    /// Applies a random write, and gives its command and its reply, which is nil for a refusal.
    fn write(&mut self, rng: &mut Rng) -> (String, Value) {
        let (mut triple, mut time) =
            ([pick(rng, &self.names), pick(rng, &VERBS), pick(rng, &self.names)], some_time(rng));
        if !self.activities.is_empty() && rng.u8(..3) == 0 {
            let earlier = &self.activities[rng.usize(..self.activities.len())];
            (triple, time) = (earlier.triple, if rng.bool() { earlier.time } else { time });
            if rng.u8(..3) == 0 {
                triple.reverse();
            }
        }
        let [subject, verb, object] = triple;
        match rng.u8(..50) {
            0..3 => self.configure(rng),
            3..6 => {
                let mut line = format!("VERB {verb}");
                let settings = Verb {
                    weight: option(rng, &mut line, 2, "WEIGHT", &WEIGHTS),
                    is_mutual: switch(rng, &mut line, 2, "MUTUAL"),
                    repeats: switch(rng, &mut line, 2, "REPEAT"),
                    flag: option(rng, &mut line, 2, "FLAG", &FLAGS[5..]),
                };
                self.verbs.insert(verb, settings);
                (line, json!("OK"))
            }
            6..10 => self.describe(rng, subject, object),
            10..18 => self.follow(rng, subject, object),
            18..20 => {
                let existed = self.affinities.remove(&(subject, object)).is_some();
                (format!("UNFOLLOW {subject} {object}"), json!(u8::from(existed)))
            }
            20..23 => {
                let mut line = format!("RETRACT {subject} {verb} {object}");
                let at = option(rng, &mut line, 2, "AT", &[time]);
                let is_meant =
                    |old: &mut Activity| old.triple == triple && at.is_none_or(|at| at == old.time);
                (line, json!(self.activities.extract_if(.., is_meant).count()))
            }
            23 => (format!("FORGET {subject}"), json!(self.forget(subject))),
            _ => (self.post(rng, triple, time), json!(time)),
        }
    }

    fn configure(&mut self, rng: &mut Rng) -> (String, Value) {
        let (flag, boost) = (pick(rng, &FLAGS), pick(rng, &WEIGHTS));
        let mut command = format!("CONFIG BOOST {flag} {boost}");
        let line = &mut command;
        self.boosts.insert(flag, boost);
        self.keep = option(rng, line, 3, "KEEP", &[1, 3, 8, 20, 99]).unwrap_or(self.keep);
        self.length = option(rng, line, 3, "LENGTH", &[1, 4, 10, 99]).unwrap_or(self.length);
        self.is_cached = option(rng, line, 3, "CACHE", &[0, 9999]).map_or(self.is_cached, |cache| cache > 0);
        for (name, millis) in [("HALFLIFE", &mut self.half_life), ("PERIOD", &mut self.period)] {
            let seconds = option(rng, line, 3, name, &[1, 86_400, 4 * 86_400, 30 * 86_400]);
            *millis = seconds.map_or(*millis, |seconds| seconds * 1000);
        }
        // The limit falls at noon, so that no activity crosses it while the test runs.
        let noon = FIRST_DAY + rng.i64(0..6) * DAY + DAY / 2;
        if let Some(age) = option(rng, line, 3, "MAXAGE", &[0, 0, (now() - noon) / 1000]) {
            self.oldest = if age == 0 { 0 } else { noon };
        }
        self.trim();
        (command, json!("OK"))
    }

    fn describe(&mut self, rng: &mut Rng, entity: Name, owner: Name) -> (String, Value) {
        let mut line = format!("ENTITY {entity}");
        let data = option(rng, &mut line, 2, "DATA", &DATA);
        if data.is_none() || rng.bool() {
            if rng.u8(..4) == 0 {
                line += " OWNER \"\"";
                self.owner.remove(entity);
            } else {
                line += &format!(" OWNER {owner}");
                if owner == entity || self.chain(owner).any(|above| above == entity) {
                    return (line, Value::Null);
                }
                self.owner.insert(entity, owner);
            }
        }
        self.data.extend(data.map(|data| (entity, data)));
        (line, json!("OK"))
    }

    fn follow(&mut self, rng: &mut Rng, from: Name, to: Name) -> (String, Value) {
        let mut line = format!("FOLLOW {from} {to}");
        let affinity = option(rng, &mut line, 2, "AFFINITY", &[0.0, 0.3, 0.7, 1.0]).unwrap_or(1.0);
        let is_new = (from != to).then(|| self.affinities.insert((from, to), affinity).is_none());
        (line, json!(is_new.map(u8::from)))
    }

    fn post(&mut self, rng: &mut Rng, triple: [Name; 3], time: i64) -> String {
        let mut line = format!("POST {} AT {time}", triple.join(" "));
        let mut owners: BTreeSet<_> = self.chain(triple[2]).chain([triple[0], triple[2]]).collect();
        if rng.u8(..4) == 0 {
            let more = [pick(rng, &self.names), pick(rng, &self.names)];
            line += &format!(" TO 2 {}", more.join(" "));
            owners.extend(more);
        }
        let is_private = switch(rng, &mut line, 5, "PRIVATE");
        let data = option(rng, &mut line, 2, "DATA", &DATA);
        match self.activities.iter_mut().find(|old| (old.triple, old.time) == (triple, time)) {
            Some(old) => old.data = data,
            None => self
                .activities
                .insert(0, Activity { triple, time, is_private, data, logs: owners.clone(), owners }),
        }
        self.activities.sort_by_key(|activity| Reverse(activity.time));
        self.trim();
        line
    }

    fn forget(&mut self, entity: Name) -> usize {
        self.data.remove(entity);
        self.owner.retain(|owned, owner| ![*owned, *owner].contains(&entity));
        self.affinities.retain(|(from, to), _| ![*from, *to].contains(&entity));
        for Activity { triple: [subject, _, object], logs, .. } in &mut self.activities {
            logs.retain(|log| ![*subject, *object, *log].contains(&entity));
        }
        self.trim()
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

    /// A stored newsfeed may be out of date, but holds nothing removed and nothing private to others.
    fn check_stored_newsfeed(&self, client: &mut Client, viewer: Name) {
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

    fn check_stories(&self, client: &mut Client, rng: &mut Rng, viewer: Name) {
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

    fn check_connections(&self, client: &mut Client, rng: &mut Rng, entity: Name) {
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

    fn check_counts(&self, client: &mut Client) {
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
