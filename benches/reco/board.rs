//! A board beside a sorted set with the same members, at one million and at ten.

use crate::figures::{compare, relate, state};
use crate::measure::{Wire, Workload, cpu_micros, long_commands};
use crate::support::{Client, Server, Words};
use std::ops::Range;

const MILLION: usize = 1_000_000;

/// Adds members one command at a time, and gives the memory that took, in bytes for each.
fn fill(server: &Server, command: &str, members: Range<usize>) -> f64 {
    let (mut wire, mut rng, before) =
        (Wire::to(server), fastrand::Rng::with_seed(1), server.client().stat("used_memory"));
    for first in members.clone().step_by(1000) {
        let add =
            |id| format!("{command} {} user:{id}", rng.u32(..100_000_000)).command().get_packed_command();
        wire.exchange(&(first..first + 1000).map(add).collect::<Vec<_>>().concat(), 1000);
    }
    (server.client().stat("used_memory") - before) / members.len() as f64
}

/// In a form, `$` stands for a random score and `#` for a random member.
fn commands(form: &str, members: usize, count: usize) -> impl Iterator<Item = String> {
    let mut rng = fastrand::Rng::with_seed(2);
    (0..count).map(move |_| {
        form.replace('$', &rng.u32(..100_000_000).to_string())
            .replace('#', &format!("user:{}", rng.usize(..members)))
    })
}

/// What, then the board's command, then the sorted set's.
const WORK: [(&str, &str, &str); 4] = [
    ("rank, against `ZREVRANK`", "RECO.RANK board #", "ZREVRANK zset #"),
    (
        "top 10 with scores, against `ZREVRANGE`",
        "RECO.TOPN board 10 WITHSCORES",
        "ZREVRANGE zset 0 9 WITHSCORES",
    ),
    ("update, against `ZADD`", "RECO.BOARD.ADD board $ #", "ZADD zset $ #"),
    ("increment, against `ZINCRBY`", "RECO.BOARD.ADD board INCR $ #", "ZINCRBY zset $ #"),
];

fn assert_equal_answers(client: &mut Client) {
    for (_, ours, theirs) in WORK.iter().rev() {
        let [our_replies, their_replies] =
            [ours, theirs].map(|form| client.run_all(commands(form, MILLION, 2000)));
        assert!(ours.contains("INCR") || our_replies == their_replies, "{ours}");
    }
}

/// More commands than a measurement gets through, so that no update finds its score already set.
fn workload(form: &str, members: usize) -> Workload {
    Workload::of(commands(form, members, if form.contains('#') { MILLION } else { 16 }))
}

/// The baselines are how a sorted set gives the same answers.
fn measure_filtered_reads(server: &Server) {
    let mut client = server.client();
    let friends: Vec<_> = commands("#", MILLION, 50).collect();
    client.run_each(&format!("SADD friends {}; SADD banned {}", friends.join(" "), friends[0]));
    let among = ["ZINTERSTORE out 2 zset friends WEIGHTS 1 0", "ZREVRANGE out 0 99"];
    let last_page = [format!("ZREVRANK zset {}", friends[0]), "ZREVRANGE zset -10 -1".into()];
    let reads = [
        ("top 100 `IN` 50 friends", "TOPN # 100 IN friends", among.map(String::from)),
        ("the last page with `NOTIN` a set of one", "TOPN # 10 OFFSET 999989 NOTIN banned", last_page),
    ];
    for (what, form, theirs) in reads {
        let ours = ["board", "zset"].map(|key| format!("RECO.{}", form.replace('#', key)));
        let expected = client.run_all(theirs.clone()).pop().unwrap();
        assert!(client.run_all(ours.clone()).iter().all(|answer| *answer == expected), "{form}");
        let [on_board, on_set] = ours.map(|read| Workload::of(vec![read; 16]));
        let [on_board, on_set, theirs] =
            cpu_micros(server, [&on_board, &on_set, &Workload::new(vec![theirs.to_vec(); 16])]);
        compare(&format!("{what}, against the sorted set's commands"), &on_board, &theirs, "µs");
        state("the same read of the sorted set", &on_set, "µs");
    }
    let [nobody] = cpu_micros(server, [&Workload::of(vec!["RECO.TOPN board 100 IN nobody".to_owned(); 16])]);
    state("top 100 `IN` a missing key", &nobody, "µs");
}

fn measure_whole_reads(server: &Server) {
    let reads = ["RECO.TOPN board 99999999", "ZREVRANGE zset 0 -1"];
    assert!(server.client().run(reads[0]) == server.client().run(reads[1]));
    let [ours, theirs] = long_commands(server, reads);
    compare("all members, against `ZREVRANGE 0 -1`", &ours, &theirs, "ms");
}

fn measure_small_boards(server: &Server) {
    const BOARDS: usize = 5000;
    let mut client = server.client();
    let pairs: Vec<_> = commands("$ #", MILLION, 100 * BOARDS).collect();
    let [ours, theirs] = ["RECO.BOARD.ADD board", "ZADD zset"].map(|add| {
        let before = client.stat("used_memory");
        client.run_all(pairs.iter().enumerate().map(|(at, pair)| format!("{add}:{} {pair}", at % BOARDS)));
        (client.stat("used_memory") - before) / BOARDS as f64
    });
    assert_eq!(client.run("RECO.TOPN board:7 100"), client.run("ZREVRANGE zset:7 0 -1"));
    compare("memory for a board of 100 members", ours, theirs, "B");
}

/// On each day, 100,000 of 300,000 players score.
fn measure_store(server: &Server) {
    let (mut client, mut rng) = (server.client(), fastrand::Rng::with_seed(3));
    for day in 0..7 {
        let players = rng.choose_multiple(0..300_000, 100_000);
        let pairs: Vec<_> =
            players.iter().map(|player| format!("{} user:{player}", rng.u32(..100_000))).collect();
        for add in ["RECO.BOARD.ADD b", "ZADD z"] {
            client.run_all(pairs.chunks(1000).map(|pairs| format!("{add}{day} {}", pairs.join(" "))));
        }
    }
    let stores = ["RECO.BOARD.STORE week 7 b0 b1 b2 b3 b4 b5 b6", "ZUNIONSTORE zweek 7 z0 z1 z2 z3 z4 z5 z6"];
    let [ours, theirs] = long_commands(server, stores);
    assert!(client.run("RECO.TOPN week 999999 WITHSCORES") == client.run("ZREVRANGE zweek 0 -1 WITHSCORES"));
    compare("`STORE` of seven days, against `ZUNIONSTORE`", &ours, &theirs, "ms");
}

pub fn run() {
    let server = Server::with("slowlog-log-slower-than 200\nslowlog-max-len 100000");
    let mut client = server.client();
    let (board_bytes, zset_bytes) =
        (fill(&server, "RECO.BOARD.ADD board", 0..MILLION), fill(&server, "ZADD zset", 0..MILLION));
    assert_equal_answers(&mut client);
    // The timed updates leave the two with different scores.
    measure_filtered_reads(&server);
    measure_whole_reads(&server);
    let at_a_million = WORK.map(|(what, ours, theirs)| {
        let [ours, theirs] = cpu_micros(&server, [&workload(ours, MILLION), &workload(theirs, MILLION)]);
        compare(what, &ours, &theirs, "µs");
        ours
    });
    compare("memory for each member", board_bytes, zset_bytes, "B");
    client.run("FLUSHALL SYNC");
    measure_small_boards(&server);
    measure_store(&server);

    client.run_all(["FLUSHALL SYNC", "SLOWLOG RESET"].map(String::from));
    fill(&server, "RECO.BOARD.ADD board", 0..10 * MILLION);
    let slow = client.run("SLOWLOG GET -1");
    let adds = slow.as_array().unwrap().iter().filter(|entry| entry[3][0] == "RECO.BOARD.ADD");
    let longest = adds.map(|entry| entry[2].as_f64().unwrap()).fold(0.0, f64::max);
    for ((what, ours, _), smaller) in WORK.into_iter().zip(at_a_million) {
        let [larger] = cpu_micros(&server, [&workload(ours, 10 * MILLION)]);
        let what = what.split(',').next().unwrap();
        relate(&format!("{what} at ten million members, over that at one million"), &larger, &smaller, "µs");
    }
    state("longest of ten million adds", longest / 1e3, "ms");
}
