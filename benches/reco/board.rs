//! A board beside a sorted set with the same members, at one million and at ten.

use crate::figures::{compare, relate, state};
use crate::measure::{Wire, Workload, cpu_micros};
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

pub fn run() {
    let server = Server::with("slowlog-log-slower-than 200\nslowlog-max-len 100000");
    let mut client = server.client();
    let (board_bytes, zset_bytes) =
        (fill(&server, "RECO.BOARD.ADD board", 0..MILLION), fill(&server, "ZADD zset", 0..MILLION));
    assert_equal_answers(&mut client);
    let at_a_million = WORK.map(|(what, ours, theirs)| {
        let [ours, theirs] = cpu_micros(&server, [&workload(ours, MILLION), &workload(theirs, MILLION)]);
        compare(what, ours, theirs, "µs");
        ours
    });
    compare("memory for each member", board_bytes, zset_bytes, "B");

    client.run_all(["FLUSHALL SYNC", "SLOWLOG RESET"].map(String::from));
    fill(&server, "RECO.BOARD.ADD board", 0..10 * MILLION);
    let slow = client.run("SLOWLOG GET -1");
    let adds = slow.as_array().unwrap().iter().filter(|entry| entry[3][0] == "RECO.BOARD.ADD");
    let longest = adds.map(|entry| entry[2].as_f64().unwrap()).fold(0.0, f64::max);
    for ((what, ours, _), smaller) in WORK.into_iter().zip(at_a_million) {
        let [larger] = cpu_micros(&server, [&workload(ours, 10 * MILLION)]);
        let what = what.split(',').next().unwrap();
        relate(&format!("{what} at ten million members, over that at one million"), larger, smaller, "µs");
    }
    state("longest of ten million adds", longest / 1e3, "ms");
}
