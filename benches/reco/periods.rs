//! A window of seven periods with a million members, beside a plain board and beside a sorted set for each day.

use crate::figures::{compare, relate, state};
use crate::measure::{MB, Workload, cpu_micros, longest_hold};
use crate::support::{Client, Server};
use fastrand::Rng;

const MEMBERS: usize = 1_000_000;
const DAY_MILLIS: i64 = 86_400_000;

/// Some members are active in every period, and most in one or two.
fn active_member(rng: &mut Rng) -> usize {
    (rng.f64().powi(2) * MEMBERS as f64) as usize
}

/// The scores and members of the period that was `ago` before the current one, in batches. Every member is in one of
/// the five latest, so that the window keeps them all through two turns.
fn period(ago: usize, unit: &str) -> Vec<String> {
    let mut rng = Rng::with_seed(ago as u64);
    let mut members: Vec<_> = (0..150_000).map(|_| active_member(&mut rng)).collect();
    members.extend((ago..MEMBERS).step_by(5).filter(|_| ago < 5));
    rng.shuffle(&mut members);
    let mut pair = |member: &usize| format!(" {}{unit} user:{member}", rng.u32(1..100_000));
    members.chunks(1000).map(|members| members.iter().map(&mut pair).collect()).collect()
}

fn start_of_period(client: &mut Client, key: &str) -> i64 {
    client.map(&("RECO.INFO", key))["period_start"].as_i64().unwrap()
}

/// Fills the seven periods of a board. `unit` follows the digits of each amount.
fn fill(client: &mut Client, key: &str, period_millis: i64, unit: &str) {
    for ago in (0..7).rev() {
        let at = start_of_period(client, key) - ago as i64 * period_millis;
        client.run_all(
            period(ago, unit).iter().map(|pairs| format!("RECO.BOARD.ADD {key} INCR AT {at}{pairs}")),
        );
    }
}

fn workload(form: &str) -> Workload {
    let mut rng = Rng::with_seed(2);
    let count = if form.contains('#') { MEMBERS / 2 } else { 16 };
    Workload::of((0..count).map(|_| form.replace('#', &format!("user:{}", active_member(&mut rng)))))
}

/// Amounts in quarters add up exactly, so that the sorted sets' order of adding does not matter.
fn measure_reads_and_writes(server: &Server) {
    let mut client = server.client();
    client.run("RECO.BOARD.CREATE window EVERY DAY WINDOW 7");
    fill(&mut client, "window", DAY_MILLIS, ".25");
    let before = client.stat("used_memory");
    for ago in 0..7 {
        for pairs in period(ago, ".25") {
            let words: Vec<_> = pairs.split_whitespace().collect();
            client.run_all(words.chunks(2).map(|pair| format!("ZINCRBY day:{ago} {} {}", pair[0], pair[1])));
        }
    }
    let union = "ZUNIONSTORE week 7 day:0 day:1 day:2 day:3 day:4 day:5 day:6";
    let union_hold = longest_hold(&mut client, union, |_| true);
    let of_sets = client.stat("used_memory") - before;
    let of_window = client.map("RECO.INFO window")["bytes"].as_f64().unwrap();
    client.run("RECO.BOARD.CREATE plain FROM week");
    for key in ["window", "plain"] {
        let [ours, theirs] = [format!("RECO.TOPN {key} {MEMBERS}"), "ZREVRANGE week 0 -1".into()];
        assert!(client.run(&ours) == client.run(&theirs), "{key} differs from the union");
    }

    for (what, form) in [
        ("top 10 with scores", "RECO.TOPN @ 10 WITHSCORES"),
        ("rank", "RECO.RANK @ #"),
        ("`INCR`", "RECO.BOARD.ADD @ INCR 19.99 #"),
    ] {
        let [of_window, of_plain] = ["window", "plain"].map(|key| workload(&form.replace('@', key)));
        let [of_window, of_plain] = cpu_micros(server, [&of_window, &of_plain]);
        relate(&format!("{what} in the window, over a plain board"), &of_window, &of_plain, "µs");
    }
    compare("memory, against seven sorted sets and their union", of_window / MB, of_sets / MB, "MB");
    state("the hold of `ZUNIONSTORE` of those sets", union_hold, "ms");
}

/// A client reads and writes without a pause through two turns.
fn measure_turns(server: &Server) {
    const PERIOD_MILLIS: i64 = 30_000;
    let (mut client, mut rng) = (server.client(), Rng::with_seed(5));
    client.run_each(&format!(
        "FLUSHALL SYNC; RECO.BOARD.CREATE turning EVERY {} WINDOW 7",
        PERIOD_MILLIS / 1000
    ));
    // The board is filled at the start of a period, so that the filling is well over by the first turn.
    let now = || jiff::Timestamp::now().as_millisecond();
    std::thread::sleep(std::time::Duration::from_millis((PERIOD_MILLIS - now() % PERIOD_MILLIS) as u64));
    fill(&mut client, "turning", PERIOD_MILLIS, "");
    let end = start_of_period(&mut client, "turning") + 2 * PERIOD_MILLIS + 3000;
    let hold = longest_hold(&mut client, "PING", |client| {
        let write = format!("RECO.BOARD.ADD turning INCR 1 user:{}", active_member(&mut rng));
        client.run_all([write, "RECO.TOPN turning 10".into()]);
        now() > end
    });
    assert_eq!(client.int("RECO.COUNT turning"), MEMBERS as i64);
    state("longest hold through two turns", hold, "ms");
}

pub fn run() {
    let server = Server::start();
    measure_reads_and_writes(&server);
    measure_turns(&server);
}
