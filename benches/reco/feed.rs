//! A feed network beside pulled and pushed timelines, and a network of 100,000 users alone.

use crate::figures::{compare, state};
use crate::measure::{MB, RUNS, Wire, Workload, cpu_micros, cpu_seconds, median, percentile, seconds};
use crate::social::{Activity, HOUR, LENGTH, PAGE, Social, fill, get, served_page};
use crate::support::{Client, Server, Words};
use crate::timelines;
use ahash::AHashSet;
use serde_json::Value;

const VIEWERS: usize = 20_000;
const FOLLOWERS: usize = 10_000;

pub fn run() {
    let (server, social) = (Server::start(), Social::generate(2000, 200));
    let network = fill(&server, social.follows().chain(social.posts()));
    let shared = fill(&server, timelines::bodies(&social).chain(timelines::followers(&social)));
    let packed = shared + packed_timelines(&social);
    let pushed = shared + fill(&server, timelines::precomputed(&social));

    fresh_pages(&server, &social);
    server.client().run("RECO.FEED.CONFIG net CACHE 3600");
    let cache = fill(&server, (0..social.users()).map(aggregate));
    cached_pages(&server, &social);
    server.client().run("RECO.FEED.CONFIG net CACHE 0");
    weighted_pages(&server, &social);
    popular_post(&server, &social);

    compare("memory, against timelines with their bodies and followers", network / MB, pushed / MB, "MB");
    compare("with every newsfeed stored", (network + cache) / MB, pushed / MB, "MB");
    compare("with none stored, against timelines kept as listpacks", network / MB, packed / MB, "MB");
}

/// The memory of the timelines on a server that is tuned for their length.
fn packed_timelines(social: &Social) -> f64 {
    fill(&Server::with("zset-max-listpack-entries 512"), timelines::precomputed(social))
}

fn aggregate(viewer: usize) -> String {
    format!("RECO.FEED.AGGREGATE net user:{viewer}")
}

fn pages(social: &Social, options: &str) -> Workload {
    Workload::of(social.viewers(VIEWERS).map(|viewer| get(viewer, options)))
}

fn parse_bodies(reply: Value) -> Vec<Value> {
    let bodies: Vec<String> = serde_json::from_value(reply).unwrap();
    bodies.iter().map(|body| serde_json::from_str(body).unwrap()).collect()
}

fn timeline_page(client: &mut Client, viewer: usize) -> Vec<Value> {
    let fetch = timelines::fetch(client.run(&timelines::range(viewer)));
    parse_bodies(client.run(&fetch))
}

/// Checks the module's pages, plain and rolled up, against the generated network.
fn assert_served_pages(client: &mut Client, social: &Social) {
    for viewer in social.viewers(200) {
        assert_eq!(served_page(client, viewer, "GROUP NONE"), social.page(viewer));
        let mut stories = AHashSet::new();
        let activities = social.timeline(viewer).into_iter().map(|number| &social.activities[number]);
        let leading = activities.filter(|it| stories.insert((it.subject, it.verb, it.time / HOUR)));
        assert_eq!(
            served_page(client, viewer, ""),
            leading.take(PAGE).map(Activity::body).collect::<Vec<_>>()
        );
    }
}

fn fresh_pages(server: &Server, social: &Social) {
    let mut client = server.client();
    fill(server, timelines::logs(social).chain(timelines::following(social)));
    let script = client.load_script(timelines::PULL);
    assert_served_pages(&mut client, social);
    for viewer in social.viewers(200) {
        assert_eq!(parse_bodies(client.run(&timelines::pull(&script, viewer))), social.page(viewer));
    }
    let pulls = Workload::of(social.viewers(VIEWERS).map(|viewer| timelines::pull(&script, viewer)));
    let [plain, rolled_up, pulled] =
        cpu_micros(server, [&pages(social, "GROUP NONE JSON"), &pages(social, "JSON"), &pulls]);
    compare("fresh page, against a Lua pull", plain, pulled, "µs");
    compare("fresh page with roll-ups, against the same", rolled_up, pulled, "µs");
}

fn cached_pages(server: &Server, social: &Social) {
    let mut client = server.client();
    assert_served_pages(&mut client, social);
    for viewer in social.viewers(200) {
        assert_eq!(timeline_page(&mut client, viewer), social.page(viewer));
    }
    let read =
        |viewer| vec![timelines::range(viewer), timelines::fetch(client.run(&timelines::range(viewer)))];
    let reads = Workload::new(social.viewers(VIEWERS).map(read));
    let ours = ["GROUP NONE JSON", "JSON", ""].map(|options| pages(social, options));
    let [plain, rolled_up, maps, read] = cpu_micros(server, [&ours[0], &ours[1], &ours[2], &reads]);
    assert_served_pages(&mut client, social);
    compare("cached page, against `ZREVRANGE` and `HMGET`", plain, read, "µs");
    compare("cached page with roll-ups, against the same", rolled_up, read, "µs");
    compare("cached page with roll-ups as maps, against the same", maps, read, "µs");
}

/// Unequal weights make the merge read further back before it can stop.
fn weighted_pages(server: &Server, social: &Social) {
    let verbs = |[bought, shared]: [u8; 2]| {
        [
            format!("RECO.FEED.VERB net bought WEIGHT {bought}"),
            format!("RECO.FEED.VERB net shared WEIGHT {shared}"),
        ]
    };
    server.client().run_all(verbs([4, 2]));
    let [weighted] = cpu_micros(server, [&pages(social, "JSON")]);
    state("fresh page with roll-ups and verb weights of 1, 2 and 4", weighted, "µs");
    server.client().run_all(verbs([1, 1]));
}

/// The server's CPU time for one long pipeline, in microseconds.
fn pipeline_micros(server: &Server, commands: Vec<String>) -> f64 {
    let request: Vec<_> = commands.iter().flat_map(|words| words.command().get_packed_command()).collect();
    let (mut wire, mut client) = (Wire::to(server), server.client());
    let mut cpu = || cpu_seconds(&mut client);
    let before = cpu();
    wire.exchange(&request, commands.len());
    (cpu() - before) * 1e6
}

/// A new user posts to new followers, whose timelines are full. Each push is of a new activity.
fn popular_post(server: &Server, social: &Social) {
    let (mut client, star) = (server.client(), social.users());
    let followers: Vec<_> = (star + 1..=star + FOLLOWERS).collect();
    let join = |follower: &usize| {
        [
            format!("RECO.FEED.FOLLOW net user:{follower} user:{star}"),
            format!("SADD followers:{star} {follower}"),
            format!("COPY timeline:{} timeline:{follower}", follower % social.users()),
        ]
    };
    fill(server, followers.iter().flat_map(join));

    let script = client.load_script(timelines::PUSH);
    let latest = social.activities.last().unwrap().time;
    let (mut scripted, mut pipelined) = (Vec::new(), Vec::new());
    for turn in 0..10 * RUNS {
        let number = social.activities.len() + turn;
        let activity =
            Activity { subject: star, verb: "liked", listing: turn, time: latest + 1 + turn as u64 };
        client.run(&activity.post());
        if turn % 2 == 0 {
            scripted.push(pipeline_micros(server, timelines::push_by_script(&script, number, &activity)));
        } else {
            pipelined
                .push(pipeline_micros(server, timelines::push_by_pipeline(&followers, number, &activity)));
        }
    }
    for &follower in followers.iter().step_by(50) {
        assert_eq!(served_page(&mut client, follower, "GROUP NONE"), timeline_page(&mut client, follower));
        assert_eq!(client.int(&format!("ZCARD timeline:{follower}")), LENGTH as i64);
    }

    // Without `AT`, a repeated post is a new activity too.
    let posts = (0..10_000).map(|listing| format!("RECO.FEED.POST net user:{star} liked listing:{listing}"));
    let [post] = cpu_micros(server, [&Workload::of(posts)]);
    let (scripted, pipelined) = (median(scripted), median(pipelined));
    let how = if scripted < pipelined { "in Lua" } else { "in a pipeline" };
    compare(
        &format!("post with 10,000 followers, against a push {how}"),
        post,
        scripted.min(pipelined),
        "µs",
    );
}

pub fn run_at_scale() {
    let (mut server, social) = (Server::start(), Social::generate(100_000, 100));
    let connections = fill(&server, social.follows()) / social.connections().count() as f64;
    state("memory for each of 10 million connections, with the users", connections, "B");
    let activities = fill(&server, social.posts()) / social.activities.len() as f64;
    state("memory for each of 5 million activities, with the listings", activities, "B");

    let mut client = server.client();
    assert_served_pages(&mut client, &social);
    rate_and_latency(&server, "fresh first page", social.viewers(VIEWERS).map(|viewer| get(viewer, "JSON")));
    client.run("RECO.FEED.CONFIG net CACHE 3600");
    assert_eq!(client.run(&aggregate(0))[0], LENGTH);
    rate_and_latency(&server, "`AGGREGATE` of 500", social.viewers(VIEWERS).map(aggregate));

    state("`SAVE`", seconds(|| _ = client.run("SAVE")), "s");
    state("the saved file", server.dir.path().join("dump.rdb").metadata().unwrap().len() as f64 / MB, "MB");
    server.restart();
    let log = server.log();
    let (_, loaded) = log.rsplit_once("DB loaded from disk: ").unwrap();
    state("loading it at a restart", loaded.split(' ').next().unwrap().parse().unwrap(), "s");
    assert_served_pages(&mut server.client(), &social);
}

fn rate_and_latency(server: &Server, what: &str, commands: impl Iterator<Item = String>) {
    let (commands, mut wire) = (commands.collect::<Vec<_>>(), Wire::to(server));
    let round_trip = |words: &String| {
        let request = words.command().get_packed_command();
        seconds(|| wire.exchange(&request, 1)) * 1e3
    };
    let mut millis: Vec<_> = commands.iter().map(round_trip).collect();
    let [micros] = cpu_micros(server, [&Workload::of(commands)]);
    state(&format!("{what}, by server CPU"), 1e6 / micros, "a second");
    state(&format!("{what}, p99 of a round trip"), percentile(&mut millis, 0.99), "ms");
}
