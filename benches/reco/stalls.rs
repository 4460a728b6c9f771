//! Calls that could hold the server for long: large keys, dear rules, and pages that cannot be filled.

use crate::figures::{compare, relate, state};
use crate::measure::{RUNS, Workload, cpu_micros, long_commands, longest_hold, seconds};
use crate::social::{HOUR, fill, now};
use crate::support::{Client, Server, Words, wait_until};
use serde_json::{Value, json};
use std::fmt::Write;

pub fn run() {
    counts_in_large_sets();
    dear_rules();
    large_board();
    long_logs();
    many_ids();
}

/// The wall time of a call in each round, in milliseconds.
fn millis(mut call: impl FnMut()) -> Vec<f64> {
    (0..RUNS).map(|_| 1e3 * seconds(&mut call)).collect()
}

fn millis_until_refused(client: &mut Client, call: &(impl Words + ?Sized)) -> Vec<f64> {
    millis(|| _ = client.fails(call, "reco.max-filter-steps"))
}

fn counts_in_large_sets() {
    let server = Server::start();
    let mut client = server.client();
    let add =
        |id: usize| [format!("ZADD z {} item:{id}", id * 7919 % 1_000_003), format!("SADD all item:{id}")];
    let counts = ["RECO.COUNT z IN all", "ZINTERCARD 2 z all"];
    fill(&server, (0..1_000_000).flat_map(add));
    let refusals = millis_until_refused(&mut client, counts[0]);
    state("`COUNT` of a sorted set `IN` a set, a million in each, until it is refused", &refusals, "ms");
    client.run("CONFIG SET reco.max-filter-steps 100000000");
    assert_eq!(client.run(counts[0]), client.run(counts[1]));
    let [ours, theirs] = long_commands(&server, counts);
    compare("the same under a higher limit, against `ZINTERCARD`", &ours, &theirs, "ms");
}

fn dear_rules() {
    let server = Server::start();
    let mut client = server.client();
    let tags: Vec<_> = (0..30).map(|tag| format!("tag{tag}")).collect();
    let product = |id: usize| {
        let object = json!({"brand": id % 3, "tags": tags});
        [format!("ZADD z -{id} {id}"), format!("HSET products {id} {object}")]
    };
    fill(&server, (0..150_000).flat_map(product));
    let long_array = json!({"a": (0..2000).collect::<Vec<_>>()});
    fill(&server, (0..2000).map(|id| format!("HSET arrays {id} {long_array}")));

    let terms = ("RECO.COUNT z ATTRS arrays FILTER", vec!["-1 in .a"; 400].join("||"));
    let refusals = millis_until_refused(&mut client, &terms);
    state("a `FILTER` of 400 terms over arrays of 2,000, until it is refused", &refusals, "ms");
    let pages = [
        ("`PERFIELD` over 30 tags that 150,000 items share", "PERFIELD tags 2".to_owned(), 2),
        ("16 caps of two for each of three brands", ["PERFIELD brand 2"; 16].join(" "), 6),
    ];
    for (what, caps, len) in pages {
        let page = format!("RECO.RECOMMEND z COUNT 12 ATTRS products {caps}");
        let expected: Value = (0..len).map(|id| id.to_string()).collect();
        state(
            &format!("a page of 12 under {what}"),
            &millis(|| assert_eq!(client.run(&page), expected)),
            "ms",
        );
    }
}

fn large_board() {
    const MEMBERS: usize = 500_000;
    let (server, mut rng) = (Server::start(), fastrand::Rng::with_seed(1));
    let mut client = server.client();
    let adds = (0..MEMBERS).flat_map(|id| {
        let score = id * 7919 % MEMBERS;
        ["RECO.BOARD.ADD board", "ZADD zset"].map(|add| format!("{add} {score} user:{id}"))
    });
    fill(&server, adds);
    let mut members =
        |count| rng.choose_multiple(0..MEMBERS, count).into_iter().map(|id| format!("user:{id}"));
    fill(&server, members(10_000).map(|member| format!("SADD banned {member}")));
    fill(
        &server,
        members(50)
            .flat_map(|member| ["RECO.BOARD.ADD few", "ZADD zfew"].map(|add| format!("{add} 1 {member}"))),
    );

    // No two scores are equal, so dense ranks are the plain ones.
    let ranks = format!("RECO.MRANK board 500 {} NOTIN banned", members(500).collect::<Vec<_>>().join(" "));
    let dense = format!("{ranks} DENSE");
    assert_eq!(client.run(&dense), client.run(&ranks));
    state(
        "`MRANK` of 500 with `DENSE` and `NOTIN` a set of 10,000",
        &millis(|| _ = client.run(&dense)),
        "ms",
    );

    let copies = [
        (
            "`STORE … INTER` with a board of 50, against `ZINTERSTORE`",
            "RECO.BOARD.STORE out 2 board few INTER",
            "ZINTERSTORE zout 2 zset zfew",
        ),
        (
            "`CREATE … CAP 100 FROM`, against `ZRANGESTORE`",
            "RECO.BOARD.CREATE out CAP 100 FROM board",
            "ZRANGESTORE zout zset 0 99 REV",
        ),
    ];
    for (what, ours, theirs) in copies {
        let [ours, theirs] = [["DEL out", ours], ["DEL zout", theirs]]
            .map(|commands| Workload::new([commands.map(String::from).to_vec()]));
        let [ours, theirs] = cpu_micros(&server, [&ours, &theirs]);
        assert_eq!(client.run("RECO.TOPN out 999 WITHSCORES"), client.run("ZREVRANGE zout 0 -1 WITHSCORES"));
        compare(what, &ours, &theirs, "µs");
    }
}

/// One viewer follows 1,000 users, whose logs are full.
fn long_logs() {
    let (server, mut rng, end) = (Server::start(), fastrand::Rng::with_seed(1), now());
    let mut client = server.client();
    fill(&server, (0..1000).map(|user| format!("RECO.FEED.FOLLOW net viewer user:{user}")));
    let post = |number: u64| {
        let (verb, time) =
            (if rng.u8(..100) == 0 { "bought" } else { "liked" }, end - 140 * HOUR + 500 * number);
        format!("RECO.FEED.POST net user:{} {verb} listing:{number} AT {time}", number % 1000)
    };
    fill(&server, (0..1_000_000).map(post));

    let page = |options: &str| Workload::of([format!("RECO.FEED.GET net viewer JSON {options}")]);
    let [private, plain] = cpu_micros(&server, [&page("ONLY private"), &page("")]);
    relate("a feed page with `ONLY private`, over one without", &private, &plain, "µs");

    let hundred_pages = vec!["RECO.FEED.GET net viewer JSON".to_owned(); 100];
    let (mut just_after, mut later) = (Vec::new(), Vec::new());
    for round in 0..RUNS {
        client.run(&format!("RECO.FEED.VERB net bought WEIGHT {}", 10 << round));
        just_after.push(10.0 * seconds(|| _ = client.run_all(hundred_pages.clone())));
        wait_until("the logs are settled", || client.map("RECO.INFO net")["reclaiming"] == 0);
        later.push(10.0 * seconds(|| _ = client.run_all(hundred_pages.clone())));
    }
    relate(
        "each of the first 100 pages after `VERB` raises a weight, over a later one",
        &just_after,
        &later,
        "ms",
    );
}

fn many_ids() {
    let primary = Server::start();
    let (replica, mut client) = (primary.replica(), primary.client());
    let mut pairs = String::new();
    (0..3_000_000).for_each(|id| writeln!(pairs, "user{},item{id},0.5", id / 30).unwrap());
    primary.put("pairs.csv", pairs);
    client.run("RECO.LOAD index pairs.csv ASYNC");
    let has_arrived = |replica: &mut Client| replica.run("RECO.TOPN index 1 OF user0") == json!(["item0"]);
    let hold = longest_hold(&mut replica.client(), "PING", has_arrived);
    state("the longest wait on a replica that takes 3 million distinct ids", hold, "ms");
    drop(replica);

    fill(&primary, (0..1_000_000).map(|id| format!("RECO.LIVE.ADD live a{id} SEEDS 1 b{id}")));
    client.run_each("CONFIG SET slowlog-log-slower-than 100 slowlog-max-len 100000; SLOWLOG RESET");
    fill(&primary, (0..1_000_000).map(|id| format!("RECO.LIVE.REM live a{id} b{id}")));
    let slow = client.run("SLOWLOG GET -1");
    let longest =
        slow.as_array().unwrap().iter().map(|entry| entry[2].as_f64().unwrap()).fold(100.0, f64::max);
    state("the longest `LIVE.REM` while 2 million items are removed", longest / 1e3, "ms");
}
