//! A generated social network: who follows whom, and a week of activities on shared listings.

use crate::measure::Wire;
use crate::support::{Client, Server};
use serde_json::{Value, json};
use std::io::Write;
use std::time::{SystemTime, UNIX_EPOCH};

/// A newsfeed's default `LENGTH`, and a page's default `COUNT`.
pub const LENGTH: usize = 500;
pub const PAGE: usize = 20;
pub const HOUR: u64 = 3_600_000;
const WEEK: u64 = 7 * 24 * HOUR;
const ACTIVITIES_EACH: usize = 50;
const VERBS: [&str; 8] = ["liked", "liked", "liked", "liked", "liked", "shared", "shared", "bought"];

pub struct Activity {
    pub subject: usize,
    pub verb: &'static str,
    pub listing: usize,
    pub time: u64,
}

impl Activity {
    pub fn post(&self) -> String {
        let Self { subject, verb, listing, time } = self;
        format!("RECO.FEED.POST net user:{subject} {verb} listing:{listing} AT {time}")
    }

    pub fn body(&self) -> Value {
        let Self { subject, verb, listing, time } = self;
        json!({
            "subject": format!("user:{subject}"), "verb": verb,
            "object": format!("listing:{listing}"), "time": time,
        })
    }
}

/// No user acts twice on a listing and no two times are equal, so a baseline need not prune or break ties.
pub struct Social {
    pub following: Vec<Vec<usize>>,
    /// Oldest first. An activity's place here is its number.
    pub activities: Vec<Activity>,
    /// The numbers of each user's activities.
    pub logs: Vec<Vec<usize>>,
}

impl Social {
    pub fn generate(users: usize, connections_each: usize) -> Self {
        let mut rng = fastrand::Rng::with_seed(1);
        let connections = |user| distinct(connections_each, || (user + rng.usize(1..users)) % users);
        let following = (0..users).map(connections).collect();

        // Five activities to a listing on average, and many more on the popular ones.
        let total = users * ACTIVITIES_EACH;
        let mut listing = || (rng.f64().powi(2) * (total / 5) as f64) as usize;
        let mut acts: Vec<_> = (0..users)
            .flat_map(|user| distinct(ACTIVITIES_EACH, &mut listing).into_iter().map(move |on| (user, on)))
            .collect();
        rng.shuffle(&mut acts);

        let start = SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_millis() as u64 - WEEK;
        let (mut activities, mut logs) = (Vec::new(), vec![Vec::new(); users]);
        for (number, (subject, listing)) in acts.into_iter().enumerate() {
            let time = start + WEEK * number as u64 / total as u64;
            activities.push(Activity { subject, verb: VERBS[rng.usize(..VERBS.len())], listing, time });
            logs[subject].push(number);
        }
        Self { following, activities, logs }
    }

    pub fn users(&self) -> usize {
        self.following.len()
    }

    pub fn connections(&self) -> impl Iterator<Item = (usize, usize)> {
        self.following.iter().enumerate().flat_map(|(from, all)| all.iter().map(move |to| (from, *to)))
    }

    pub fn follows(&self) -> impl Iterator<Item = String> {
        self.connections().map(|(from, to)| format!("RECO.FEED.FOLLOW net user:{from} user:{to}"))
    }

    pub fn posts(&self) -> impl Iterator<Item = String> {
        self.activities.iter().map(Activity::post)
    }

    /// The same random users at each call.
    pub fn viewers(&self, count: usize) -> impl Iterator<Item = usize> {
        let mut rng = fastrand::Rng::with_seed(2);
        (0..count).map(move |_| rng.usize(..self.users()))
    }

    /// The numbers of the activities in a viewer's newsfeed, newest first.
    pub fn timeline(&self, viewer: usize) -> Vec<usize> {
        let owners = self.following[viewer].iter().chain([&viewer]);
        let mut numbers: Vec<_> = owners.flat_map(|owner| &self.logs[*owner]).copied().collect();
        numbers.sort_unstable_by(|a, b| b.cmp(a));
        numbers.truncate(LENGTH);
        numbers
    }

    /// What a first page holds without roll-ups.
    pub fn page(&self, viewer: usize) -> Vec<Value> {
        self.timeline(viewer)[..PAGE].iter().map(|number| self.activities[*number].body()).collect()
    }
}

fn distinct(count: usize, mut draw: impl FnMut() -> usize) -> Vec<usize> {
    let mut drawn = Vec::with_capacity(count);
    while drawn.len() < count {
        let next = draw();
        drawn.extend((!drawn.contains(&next)).then_some(next));
    }
    drawn
}

pub fn get(viewer: usize, options: &str) -> String {
    format!("RECO.FEED.GET net user:{viewer} {options}")
}

/// The best activity of each story on a first page, in the form of [`Activity::body`].
pub fn served_page(client: &mut Client, viewer: usize, options: &str) -> Vec<Value> {
    let page: Value =
        serde_json::from_slice(&client.bytes(&get(viewer, &format!("{options} JSON")))).unwrap();
    let body = |story: &Value| {
        let best = &story["activities"][0];
        json!({
            "subject": best["subject"], "verb": story["verb"],
            "object": best["object"], "time": best["time"],
        })
    };
    page["stories"].as_array().unwrap().iter().map(body).collect()
}

/// Pipelines millions of commands, split at spaces, and gives the memory that they took.
pub fn fill(server: &Server, commands: impl Iterator<Item = String>) -> f64 {
    let (mut commands, before) = (commands.peekable(), server.client().stat("used_memory"));
    let (mut wire, mut request) = (Wire::to(server), Vec::new());
    while commands.peek().is_some() {
        let encode = |command: &String| {
            write!(request, "*{}\r\n", command.split(' ').count()).unwrap();
            command.split(' ').for_each(|word| write!(request, "${}\r\n{word}\r\n", word.len()).unwrap());
        };
        let count = commands.by_ref().take(1000).inspect(encode).count();
        wire.exchange(&request, count);
        request.clear();
    }
    drop(wire);
    server.client().stat("used_memory") - before
}
