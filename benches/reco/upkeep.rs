//! How long removals hold the server, in networks of five million activities.

use crate::figures::state;
use crate::measure::seconds;
use crate::social::{HOUR, Social, fill, now};
use crate::support::{Client, Server};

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

fn main_thread_seconds(client: &mut Client) -> f64 {
    let info = client.run("INFO cpu");
    let field = |line: &str| line.split_once("_main_thread:")?.1.parse::<f64>().ok();
    info.as_str().unwrap().lines().filter_map(field).sum()
}

/// The longest that one client waits, from the command until its work is done, in milliseconds. A wait
/// counts for no more than the main thread's CPU time since the last, which leaves out the machine's pauses.
fn longest_hold(client: &mut Client, command: &str, is_done: impl Fn(&mut Client) -> bool) -> f64 {
    let mut cpu = main_thread_seconds(client);
    let mut hold_of = |client: &mut Client, request: &mut dyn FnMut(&mut Client)| {
        let before = cpu;
        let wait = seconds(|| {
            request(client);
            cpu = main_thread_seconds(client);
        });
        1e3 * wait.min(cpu - before)
    };
    let mut longest = hold_of(client, &mut |client| _ = client.run(command));
    let mut has_ended = false;
    while !has_ended {
        longest = longest.max(hold_of(client, &mut |client| has_ended = is_done(client)));
    }
    longest
}
