//! A generated social network: who follows whom, and a week of activities on shared listings.

use crate::measure::Wire;
use crate::support::{Client, Server, wait_until};
use serde_json::{Value, json};
use std::io::Write;
use std::time::{SystemTime, UNIX_EPOCH};

/// A newsfeed's default `LENGTH`, and a page's default `COUNT`.
pub const LENGTH: usize = 500;
pub const PAGE: usize = 20;
pub const HOUR: u64 = 3_600_000;
const WEEK: u64 = 7 * 24 * HOUR;
const ACTIVITIES_EACH: usize = 50;
/// The default `HALFLIFE`.
const DAY: u64 = 24 * HOUR;
/// Each with its share of the activities in percent, and its weight.
const VERBS: [(&str, u8, f64); 3] = [("liked", 90, 1.0), ("shared", 9, 2.0), ("bought", 1, 10.0)];

pub fn now() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_millis() as u64
}

/// The commands that give the verbs of the network under this key their weights.
pub fn weights(key: &str) -> [String; 3] {
    VERBS.map(|(verb, _, weight)| format!("RECO.FEED.VERB {key} {verb} WEIGHT {weight}"))
}

fn random_verb(rng: &mut fastrand::Rng) -> &'static str {
    let mut draws = VERBS.iter().flat_map(|&(verb, share, _)| std::iter::repeat_n(verb, share.into()));
    draws.nth(rng.usize(..100)).unwrap()
}

#[derive(Clone)]
pub struct Activity {
    pub subject: usize,
    pub verb: &'static str,
    pub listing: usize,
    pub time: u64,
}

impl Activity {
    /// The logarithm of its score, less a constant.
    fn merit(&self) -> f64 {
        let (_, _, weight) = VERBS.iter().find(|(verb, ..)| *verb == self.verb).unwrap();
        weight.log2() + self.time as f64 / DAY as f64
    }

    pub fn post(&self, key: &str) -> String {
        let Self { subject, verb, listing, time } = self;
        format!("RECO.FEED.POST {key} user:{subject} {verb} listing:{listing} AT {time}")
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
    /// Worst first, which without weights is oldest first. An activity's place here is its number.
    pub activities: Vec<Activity>,
    /// The numbers of each user's activities.
    pub logs: Vec<Vec<usize>>,
    /// The key of the network that has these weights.
    pub key: &'static str,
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

        let start = now() - WEEK;
        let activity = |(number, (subject, listing))| {
            let time = start + WEEK * number as u64 / total as u64;
            Activity { subject, verb: random_verb(&mut rng), listing, time }
        };
        Self::new(following, acts.into_iter().enumerate().map(activity).collect(), "net")
    }

    fn new(following: Vec<Vec<usize>>, activities: Vec<Activity>, key: &'static str) -> Self {
        let mut logs = vec![Vec::new(); following.len()];
        for (number, activity) in activities.iter().enumerate() {
            logs[activity.subject].push(number);
        }
        Self { following, activities, logs, key }
    }

    /// Copies the network on the server, and gives the copy's verbs their weights.
    pub fn weighted(&self, server: &Server) -> Self {
        let (mut client, key) = (server.client(), "weighted");
        client.run(&format!("COPY {} {key}", self.key));
        client.run_all(weights(key));
        wait_until("its logs are settled", || client.map(&("RECO.INFO", key))["reclaiming"] == 0);
        let mut activities = self.activities.clone();
        activities.sort_by(|a, b| a.merit().total_cmp(&b.merit()));
        Self::new(self.following.clone(), activities, key)
    }

    pub fn users(&self) -> usize {
        self.following.len()
    }

    pub fn connections(&self) -> impl Iterator<Item = (usize, usize)> {
        self.following.iter().enumerate().flat_map(|(from, all)| all.iter().map(move |to| (from, *to)))
    }

    pub fn follows(&self) -> impl Iterator<Item = String> {
        let key = self.key;
        self.connections().map(move |(from, to)| format!("RECO.FEED.FOLLOW {key} user:{from} user:{to}"))
    }

    pub fn posts(&self) -> impl Iterator<Item = String> {
        self.activities.iter().map(|activity| activity.post(self.key))
    }

    /// The same random users at each call.
    pub fn viewers(&self, count: usize) -> impl Iterator<Item = usize> {
        let mut rng = fastrand::Rng::with_seed(2);
        (0..count).map(move |_| rng.usize(..self.users()))
    }

    /// The numbers of the activities in a viewer's newsfeed, best first.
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

    pub fn get(&self, viewer: usize, options: &str) -> String {
        format!("RECO.FEED.GET {} user:{viewer} {options}", self.key)
    }

    /// The best activity of each story on a first page, in the form of [`Activity::body`].
    pub fn served_page(&self, client: &mut Client, viewer: usize, options: &str) -> Vec<Value> {
        let page: Value =
            serde_json::from_slice(&client.bytes(&self.get(viewer, &format!("{options} JSON")))).unwrap();
        let body = |story: &Value| {
            let best = &story["activities"][0];
            json!({
                "subject": best["subject"], "verb": story["verb"],
                "object": best["object"], "time": best["time"],
            })
        };
        page["stories"].as_array().unwrap().iter().map(body).collect()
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

/// Pipelines millions of commands, split at spaces, and gives the memory that they took.
pub fn fill(server: &Server, commands: impl Iterator<Item = String>) -> f64 {
    let before = server.client().stat("used_memory");
    pour(server.port, commands);
    server.client().stat("used_memory") - before
}

/// Appends a command, split at spaces, in its wire form.
pub fn encode(request: &mut Vec<u8>, command: &str) {
    write!(request, "*{}\r\n", command.split(' ').count()).unwrap();
    command.split(' ').for_each(|word| write!(request, "${}\r\n{word}\r\n", word.len()).unwrap());
}

/// Pipelines millions of commands, split at spaces, to whatever listens on this port.
pub fn pour(port: u16, commands: impl Iterator<Item = String>) {
    let (mut commands, mut wire, mut request) = (commands.peekable(), Wire::at(port), Vec::new());
    while commands.peek().is_some() {
        let count = commands.by_ref().take(1000).inspect(|command| encode(&mut request, command)).count();
        wire.exchange(&request, count);
        request.clear();
    }
}
