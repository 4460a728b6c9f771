//! A feed network beside pulled and pushed timelines, and a network of 100,000 users alone.

use crate::figures::{compare, relate, state};
use crate::measure::{MB, RUNS, Wire, Workload, cpu_micros, cpu_seconds, median, percentile, seconds};
use crate::social::{Activity, HOUR, LENGTH, PAGE, Social, fill};
use crate::support::{Client, Server, Words};
use crate::timelines;
use ahash::AHashSet;
use serde_json::Value;

const VIEWERS: usize = 20_000;
const FOLLOWERS: usize = 10_000;
const BLOCKED: usize = 100;

pub fn run() {
    let (server, equal) = (Server::start(), Social::generate(2000, 200));
    let network = fill(&server, equal.follows().chain(equal.posts()));
    let social = equal.weighted(&server);
    let shared = fill(&server, timelines::bodies(&social).chain(timelines::followers(&social)));
    let packed = shared + packed_timelines(&social);
    let pushed = shared + fill(&server, timelines::precomputed(&social));

    fresh_pages(&server, &social);
    cost_of_weights(&server, &social, &equal);
    with_many_connections();
    filtered_reads(&server, &social);
    server.client().run("RECO.FEED.CONFIG weighted CACHE 3600");
    let cache = fill(&server, (0..social.users()).map(aggregate));
    cached_pages(&server, &social);
    server.client().run("RECO.FEED.CONFIG weighted CACHE 0");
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
    format!("RECO.FEED.AGGREGATE weighted user:{viewer}")
}

fn pages(social: &Social, options: &str) -> Workload {
    Workload::of(social.viewers(VIEWERS).map(|viewer| social.get(viewer, options)))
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
pub fn assert_served_pages(client: &mut Client, social: &Social) {
    for viewer in social.viewers(200) {
        assert_eq!(social.served_page(client, viewer, "GROUP NONE"), social.page(viewer));
        let mut stories = AHashSet::new();
        let activities = social.timeline(viewer).into_iter().map(|number| &social.activities[number]);
        let leading = activities.filter(|it| stories.insert((it.subject, it.verb, it.time / HOUR)));
        assert_eq!(
            social.served_page(client, viewer, ""),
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
    compare("fresh page, against a Lua pull", &plain, &pulled, "µs");
    compare("fresh page with roll-ups, against the same", &rolled_up, &pulled, "µs");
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
    compare("cached page, against `ZREVRANGE` and `HMGET`", &plain, &read, "µs");
    compare("cached page with roll-ups, against the same", &rolled_up, &read, "µs");
    compare("cached page with roll-ups as maps, against the same", &maps, &read, "µs");
}

fn cost_of_weights(server: &Server, weighted: &Social, equal: &Social) {
    for social in [weighted, equal] {
        assert_served_pages(&mut server.client(), social);
    }
    let connections = equal.following[0].len();
    for (what, options) in [("fresh page", "GROUP NONE JSON"), ("the same with roll-ups", "JSON")] {
        let [ours, reference] = cpu_micros(server, [&pages(weighted, options), &pages(equal, options)]);
        relate(
            &format!("{what} from {connections} connections, over one without weights"),
            &ours,
            &reference,
            "µs",
        );
    }
}

fn with_many_connections() {
    let (server, equal) = (Server::start(), Social::generate(10_000, 1000));
    fill(&server, equal.follows().chain(equal.posts()));
    cost_of_weights(&server, &equal.weighted(&server), &equal);
}

/// Each viewer has blocked 100 users, and has not seen the last hour's posts.
fn filtered_reads(server: &Server, social: &Social) {
    let mut client = server.client();
    let blocked = |viewer: usize| (1..=BLOCKED).map(move |step| (viewer + 7 * step) % social.users());
    let block = |viewer| blocked(viewer).map(move |user| format!("SADD blocked:{viewer} user:{user}"));
    fill(server, (0..social.users()).flat_map(block));
    let mark =
        client.run("RECO.FEED.LOG weighted nobody WITHMARK")[2].as_str().unwrap().parse::<usize>().unwrap();
    let unseen = social.activities.len() / (7 * 24);
    let mut times: Vec<_> = social.activities.iter().map(|activity| activity.time).collect();
    times.sort_unstable();
    let badge = |viewer| format!("RECO.FEED.COUNT weighted user:{viewer} AFTER {}", mark - unseen);
    for viewer in social.viewers(200) {
        let timeline = || social.timeline(viewer).into_iter().map(|number| &social.activities[number]);
        let passing = timeline().filter(|activity| !blocked(viewer).any(|user| user == activity.subject));
        let page = social.served_page(&mut client, viewer, &format!("GROUP NONE NOTIN blocked:{viewer}"));
        assert_eq!(page, passing.take(PAGE).map(Activity::body).collect::<Vec<_>>());
        let unread = timeline().filter(|activity| activity.time >= times[times.len() - unseen]);
        assert_eq!(client.run(&badge(viewer))[0], unread.count());
    }
    let without_blocked = |viewer| social.get(viewer, &format!("JSON NOTIN blocked:{viewer}"));
    let workloads = [
        &Workload::of(social.viewers(VIEWERS).map(without_blocked)),
        &pages(social, "JSON"),
        &Workload::of(social.viewers(VIEWERS).map(badge)),
    ];
    let [filtered, plain, counted] = cpu_micros(server, workloads);
    relate("fresh page with `NOTIN` a set of 100, over one without", &filtered, &plain, "µs");
    state("`COUNT` of the last hour's posts, with `AFTER`", &counted, "µs");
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
            format!("RECO.FEED.FOLLOW weighted user:{follower} user:{star}"),
            format!("SADD followers:{star} {follower}"),
            format!("COPY timeline:{} timeline:{follower}", follower % social.users()),
        ]
    };
    fill(server, followers.iter().flat_map(join));

    let script = client.load_script(timelines::PUSH);
    let latest = social.activities.iter().map(|activity| activity.time).max().unwrap();
    let (mut scripted, mut pipelined) = (Vec::new(), Vec::new());
    for turn in 0..10 * RUNS {
        let number = social.activities.len() + turn;
        let activity =
            Activity { subject: star, verb: "bought", listing: turn, time: latest + 1 + turn as u64 };
        client.run(&activity.post(social.key));
        if turn % 2 == 0 {
            scripted.push(pipeline_micros(server, timelines::push_by_script(&script, number, &activity)));
        } else {
            pipelined
                .push(pipeline_micros(server, timelines::push_by_pipeline(&followers, number, &activity)));
        }
    }
    for &follower in followers.iter().step_by(50) {
        assert_eq!(
            social.served_page(&mut client, follower, "GROUP NONE"),
            timeline_page(&mut client, follower)
        );
        assert_eq!(client.int(&format!("ZCARD timeline:{follower}")), LENGTH as i64);
    }

    // Without `AT`, a repeated post is a new activity too.
    let posts =
        (0..10_000).map(|listing| format!("RECO.FEED.POST weighted user:{star} liked listing:{listing}"));
    let [post] = cpu_micros(server, [&Workload::of(posts)]);
    let (scripted, pipelined) = (median(scripted), median(pipelined));
    let how = if scripted < pipelined { "in Lua" } else { "in a pipeline" };
    compare(
        &format!("post with 10,000 followers, against a push {how}"),
        &post,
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

    let social = social.weighted(&server);
    let mut client = server.client();
    client.run("DEL net");
    assert_served_pages(&mut client, &social);
    rate_and_latency(
        &server,
        "fresh first page",
        social.viewers(VIEWERS).map(|viewer| social.get(viewer, "JSON")),
    );
    client.run("RECO.FEED.CONFIG weighted CACHE 3600");
    assert_eq!(client.run(&aggregate(0))[0], LENGTH);
    rate_and_latency(&server, "`AGGREGATE` of 500", social.viewers(VIEWERS).map(aggregate));

    state("`SAVE`", seconds(|| _ = client.run("SAVE")), "s");
    state("the saved file", server.dir.path().join("dump.rdb").metadata().unwrap().len() as f64 / MB, "MB");
    server.restart();
    let log = server.log();
    let (_, loaded) = log.rsplit_once("DB loaded from disk: ").unwrap();
    state("loading it at a restart", loaded.split(' ').next().unwrap().parse::<f64>().unwrap(), "s");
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
    state(&format!("{what}, by server CPU"), 1e6 / median(micros), "a second");
    state(&format!("{what}, p99 of a round trip"), percentile(&mut millis, 0.99), "ms");
}
