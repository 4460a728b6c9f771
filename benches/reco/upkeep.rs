//! How long removals hold the server, in networks of five million activities.

use crate::figures::{relate, state};
use crate::measure::{RUNS, cpu_seconds, longest_hold, median, seconds};
use crate::social::{HOUR, Social, fill, now};
use crate::support::{Client, Server, wait_until};

const AUTHORS: usize = 5;
const LISTINGS: usize = 1_000_000;

pub fn run() {
    let social = Social::generate(100_000, 100);
    let many_logs = social.follows().chain(social.posts());
    removals("100,000 users", many_logs, &[("`FORGET` of a user", "FORGET work user:0")]);

    let start = now() - 7 * 24 * HOUR;
    let post = move |number: usize| {
        let (author, listing, time) = (number % AUTHORS, number / AUTHORS, start + 120 * number as u64);
        format!("RECO.FEED.POST net user:{author} liked listing:{listing} AT {time}")
    };
    let owners = (0..LISTINGS).map(|listing| format!("RECO.FEED.ENTITY net listing:{listing} OWNER shop"));
    let fans = (0..LISTINGS).map(|fan| format!("RECO.FEED.FOLLOW net fan:{fan} user:0"));
    let keep = format!("RECO.FEED.CONFIG net KEEP {LISTINGS}");
    let long_logs = [keep].into_iter().chain(owners).chain(fans).chain((0..AUTHORS * LISTINGS).map(post));
    let others = [
        ("`CONFIG KEEP` a tenth lower", "CONFIG work KEEP 900000"),
        ("`FORGET` of an author", "FORGET work user:0"),
        ("`FORGET OWNED` of the shop", "FORGET work shop OWNED"),
    ];
    removals("five authors", long_logs, &others);
    growth_of_freeing();
}

fn removals(shape: &str, writes: impl Iterator<Item = String>, others: &[(&str, &str)]) {
    let server = Server::start();
    fill(&server, writes);
    let mut client = server.client();
    let configs =
        [("`CONFIG KEEP 2`", "CONFIG work KEEP 2"), ("`CONFIG MAXAGE` of a day", "CONFIG work MAXAGE 86400")];
    for (what, command) in configs.iter().chain(others) {
        client.run("COPY net work REPLACE");
        let is_freed = |client: &mut Client| client.map("RECO.INFO work")["reclaiming"] == 0;
        let mut hold = 0.0;
        let taken = seconds(|| hold = longest_hold(&mut client, &format!("RECO.FEED.{command}"), is_freed));
        let logged = |key| client.map(&format!("RECO.FEED.STATS {key} user:0"))["activities"].as_i64();
        let [before, after] = ["net", "work"].map(logged);
        assert!(after < before);
        state(&format!("{shape}: {what}"), hold, "ms");
        state("until its memory is freed", taken, "s");
    }
    client.run("DEL work");
    for (what, command) in [("`DEL`", "DEL work"), ("the key's TTL", "PEXPIRE work 50")] {
        client.run("COPY net work");
        let with_copy = client.stat("used_memory");
        let size = client.int("MEMORY USAGE work") as f64;
        let is_freed = |client: &mut Client| client.stat("used_memory") < with_copy - 0.8 * size;
        state(&format!("{shape}: {what}"), longest_hold(&mut client, command, is_freed), "ms");
    }
}

/// How the time to free a network's aged activities grows with their number. They were posted in no order of time.
fn growth_of_freeing() {
    let seconds_to_free = |activities: usize| {
        let (server, mut rng, end) = (Server::start(), fastrand::Rng::with_seed(1), now() - 48 * HOUR);
        let post = |_| {
            let (user, listing) = (rng.usize(..activities / 50), rng.usize(..activities / 5));
            format!(
                "RECO.FEED.POST net user:{user} liked listing:{listing} AT {}",
                end - rng.u64(..120 * HOUR)
            )
        };
        fill(&server, (0..activities).map(post));
        let mut client = server.client();
        let free_a_copy = |_| {
            client.run("COPY net work REPLACE");
            let before = cpu_seconds(&mut client);
            client.run("RECO.FEED.CONFIG work MAXAGE 86400");
            wait_until("the activities are freed", || client.map("RECO.INFO work")["reclaiming"] == 0);
            let taken = cpu_seconds(&mut client) - before;
            assert_eq!(client.map("RECO.INFO work")["activities"], 0);
            taken
        };
        median((0..RUNS).map(free_a_copy).collect())
    };
    relate(
        "freeing a million aged activities, over 100,000",
        seconds_to_free(1_000_000),
        seconds_to_free(100_000),
        "s",
    );
}
