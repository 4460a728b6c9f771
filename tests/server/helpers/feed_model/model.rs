//! The model's state, and its answers.

use super::choices::*;
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};
use xxhash_rust::xxh3::xxh3_64_with_seed;

#[derive(Clone, Copy, Default)]
pub struct Verb {
    pub weight: Option<f64>,
    pub is_mutual: bool,
    pub repeats: bool,
    pub flag: Option<Name>,
}

pub struct Activity {
    pub triple: [Name; 3],
    pub time: i64,
    /// Counts the posts, from 1.
    pub number: usize,
    pub is_private: bool,
    pub data: Option<Name>,
    pub owners: BTreeSet<Name>,
    /// The owners whose logs still hold it.
    pub logs: BTreeSet<Name>,
}

#[derive(Default)]
pub struct Model {
    pub names: Vec<Name>,
    pub replicas: usize,
    pub keep: usize,
    pub reserve: Option<usize>,
    pub length: usize,
    pub oldest: i64,
    pub half_life: i64,
    pub period: i64,
    pub is_cached: bool,
    pub boosts: BTreeMap<Name, f64>,
    pub verbs: BTreeMap<Name, Verb>,
    pub owner: BTreeMap<Name, Name>,
    pub data: BTreeMap<Name, Name>,
    pub affinities: BTreeMap<(Name, Name), f64>,
    /// Newest first, then later posted first.
    pub activities: Vec<Activity>,
    pub posts: usize,
    /// Marks that the server gave, each with the number of posts made by then.
    pub marks: Vec<(String, usize)>,
}

#[derive(Default)]
pub struct Query {
    pub is_log: bool,
    /// Who reads a log. `None` is the public.
    pub visitor: Option<Name>,
    pub viewer: Name,
    pub group: Name,
    pub show: usize,
    pub since: i64,
    /// A number of posts.
    pub after: usize,
    pub hidden: Vec<Name>,
    pub only: Vec<Name>,
    pub verbs: Vec<Name>,
    pub blocked: Vec<Name>,
    pub per_subject: Option<usize>,
    pub hydrates: bool,
}

impl Model {
    pub fn new(entities: usize) -> Self {
        let names = NAMES.split(' ').take(entities).collect();
        Self { names, keep: 1000, length: 500, half_life: DAY, period: 3_600_000, ..Self::default() }
    }

    pub fn chain(&self, entity: Name) -> impl Iterator<Item = Name> {
        std::iter::successors(Some(entity), |entity| self.owner.get(entity).copied()).skip(1)
    }

    pub fn verb(&self, activity: &Activity) -> Verb {
        self.verbs.get(activity.triple[1]).copied().unwrap_or_default()
    }

    pub fn reserve(&self) -> usize {
        self.reserve.unwrap_or(self.keep / 10)
    }

    /// Drops what no log may hold any longer, and gives the number of activities that ceased to exist.
    pub fn trim(&mut self) -> usize {
        let reserve = self.reserve();
        let mut met: BTreeMap<Name, (usize, usize)> = BTreeMap::new();
        for Activity { triple: [subject, ..], logs, .. } in &mut self.activities {
            logs.retain(|log| {
                let (all, own) = met.entry(log).or_default();
                *all += 1;
                *own += usize::from(log == subject);
                *all <= self.keep || (log == subject && *own <= reserve)
            });
        }
        self.activities
            .extract_if(.., |activity| activity.logs.is_empty() || activity.time < self.oldest)
            .count()
    }

    pub fn reaches(&self, activity: &Activity, viewer: Name) -> bool {
        let is_chosen = |log: &Name| {
            let seed = xxh3_64_with_seed(viewer.as_bytes(), (activity.time / self.period) as u64);
            let draw = (xxh3_64_with_seed(log.as_bytes(), seed) >> 11) as f64 / (1_u64 << 53) as f64;
            self.affinities.get(&(viewer, log)).is_some_and(|&affinity| draw < affinity)
        };
        activity.logs.contains(viewer) || !activity.is_private && activity.logs.iter().any(is_chosen)
    }

    pub fn flags(&self, activity: &Activity, viewer: Name) -> Vec<Name> {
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

    pub fn score(&self, activity: &Activity, viewer: Name, at: i64) -> f64 {
        let boost: f64 =
            self.flags(activity, viewer).iter().filter_map(|flag| self.boosts.get(flag)).product();
        let decay = ((activity.time - at) as f64 / self.half_life as f64).exp2();
        self.verb(activity).weight.unwrap_or(1.0) * boost * decay
    }

    /// Before filters and the trim.
    pub fn newsfeed(&self, viewer: Name) -> Vec<&Activity> {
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
        feed
    }

    pub fn log(&self, holder: Name, visitor: Option<Name>) -> Vec<&Activity> {
        let is_shown = |activity: &&Activity| {
            let [subject, _, object] = activity.triple;
            let concerns = |name| name == subject || name == object || activity.logs.contains(name);
            activity.logs.contains(holder) && (!activity.is_private || visitor.is_some_and(concerns))
        };
        self.activities.iter().filter(is_shown).collect()
    }

    pub fn passes(&self, activity: &Activity, query: &Query) -> bool {
        let [subject, verb, object] = activity.triple;
        let flags = self.flags(activity, query.viewer);
        activity.time >= query.since
            && activity.number > query.after
            && !flags.iter().any(|flag| query.hidden.contains(flag))
            && (query.only.is_empty() || flags.iter().any(|flag| query.only.contains(flag)))
            && (query.verbs.is_empty() || query.verbs.contains(&verb))
            && !self.chain(object).chain([subject, object]).any(|name| query.blocked.contains(&name))
    }

    pub fn stories(&self, query: &Query) -> Vec<Vec<&Activity>> {
        let mut feed =
            if query.is_log { self.log(query.viewer, query.visitor) } else { self.newsfeed(query.viewer) };
        feed.retain(|activity| self.passes(activity, query));
        let mut subjects = Vec::new();
        feed.retain(|activity| {
            subjects.push(activity.triple[0]);
            let count = subjects.iter().filter(|&&subject| subject == activity.triple[0]).count();
            query.per_subject.is_none_or(|most| count <= most)
        });
        if !query.is_log {
            feed.truncate(self.length);
        }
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
    pub fn told(&self, story: &[&Activity], query: &Query) -> Value {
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
}
