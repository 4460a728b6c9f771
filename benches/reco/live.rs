//! A live index: learning an event, a page from 20 seeds, and both at ten times the size.

use crate::figures::{compare, relate, state};
use crate::measure::{MB, Wire, Workload, cpu_micros};
use crate::social::fill;
use crate::support::{Client, Server, Words};
use serde_json::Value;
use std::collections::HashMap;

const ITEMS: usize = 40_000;
const EVENTS: usize = 900_000;
/// The items that are alike.
const SHELF: usize = 200;
const DECAY: f64 = 0.75;

/// What `RECO.LIVE.ADD` adds for a pair, without its bound on a row, its correction or its loans.
const TWENTY_INCREMENTS: &str = "
    local weights = {1, 0.59, 0.44, 0.35, 0.30, 0.26, 0.23, 0.21, 0.19, 0.18}
    for at = 2, #KEYS do
        redis.call('ZINCRBY', KEYS[at], weights[at - 1], ARGV[1])
        redis.call('ZINCRBY', KEYS[1], 0.6 * weights[at - 1], ARGV[at])
    end";

struct Shop {
    items: usize,
    rng: fastrand::Rng,
}

impl Shop {
    fn new(items: usize) -> Self {
        Self { items, rng: fastrand::Rng::with_seed(1) }
    }

    /// The first are the likeliest.
    fn skewed(&mut self, below: usize) -> usize {
        (self.rng.f64().powi(2) * below as f64) as usize
    }

    /// Distinct items, newest first. After one view in ten, the shopper goes to another shelf.
    fn session(&mut self, len: usize) -> Vec<String> {
        let (mut session, mut shelf) = (Vec::new(), 0);
        while session.len() < len {
            if session.is_empty() || self.rng.u8(..10) == 0 {
                shelf = self.skewed(self.items / SHELF);
            }
            let item = (1_000_000 + self.skewed(SHELF) * (self.items / SHELF) + shelf).to_string();
            if !session.contains(&item) {
                session.insert(0, item);
            }
        }
        session
    }

    fn sessions(&mut self, count: usize, len: usize) -> Vec<Vec<String>> {
        (0..count).map(|_| self.session(len)).collect()
    }

    /// In sessions of 2 to 16 views, most of them short.
    fn teach(&mut self, server: &Server, key: &str, events: usize) {
        let (mut wire, mut taught) = (Wire::to(server), 0);
        while taught < events {
            let len = 2 + self.skewed(15);
            let session = self.session(len);
            let adds = (0..len - 1).rev().map(|at| add(key, &session[at..]).command().get_packed_command());
            wire.exchange(&adds.collect::<Vec<_>>().concat(), len - 1);
            taught += len;
        }
    }
}

/// The first item came after the others.
fn add(key: &str, session: &[String]) -> String {
    let seeds = &session[1..session.len().min(11)];
    format!("RECO.LIVE.ADD {key} {} SEEDS {} {}", session[0], seeds.len(), seeds.join(" "))
}

fn set_keys(prefix: &str, items: &[String]) -> String {
    items.iter().map(|item| format!("{prefix}:{item} ")).collect()
}

fn scripted_add(script: &str, prefix: &str, session: &[String]) -> String {
    format!("EVALSHA {script} 11 {}{}", set_keys(prefix, session), session.join(" "))
}

fn page(key: &str, seeds: &[String]) -> String {
    format!("RECO.RECOMMEND {key} SEEDS 20 {} DECAY {DECAY} KEEPSEEDS 0 COUNT 20", seeds.join(" "))
}

fn union(seeds: &[String]) -> Vec<String> {
    let weights: String = (0..20).map(|at| format!("{} ", DECAY.powi(at))).collect();
    vec![
        format!("ZUNIONSTORE out 20 {} WEIGHTS {weights}", set_keys("z", seeds)),
        "ZREVRANGE out 0 19".into(),
    ]
}

/// Copies each row to a sorted set.
fn copy_rows(client: &mut Client) {
    let mut cursor = "0".to_owned();
    loop {
        let scanned = client.run(&format!("RECO.SCAN usual {cursor} COUNT 500"));
        client.run_all(scanned[1].as_array().unwrap().iter().map(|row| {
            let entries: Vec<(u64, f64)> = serde_json::from_str(row[1].as_str().unwrap()).unwrap();
            let members: String = entries.iter().map(|(id, score)| format!("{score} {id} ")).collect();
            format!("ZADD z:{} {members}", row[0].as_str().unwrap())
        }));
        cursor = scanned[0].as_str().unwrap().into();
        if cursor == "0" {
            return;
        }
    }
}

/// From members and their scores, in turn.
fn scores(reply: &Value) -> Vec<f64> {
    reply
        .as_array()
        .unwrap()
        .iter()
        .skip(1)
        .step_by(2)
        .map(|score| score.as_str().unwrap().parse().unwrap())
        .collect()
}

fn assert_close(ours: &[f64], theirs: &[f64], tolerance: f64) {
    let is_close = |(ours, theirs): (&f64, &f64)| (ours - theirs).abs() < tolerance;
    assert!(!ours.is_empty() && ours.len() == theirs.len() && ours.iter().zip(theirs).all(is_close));
}

/// Ties may fall either way, so each of our items is looked up in the union.
fn check_page(client: &mut Client, seeds: &[String]) {
    let ours = client.run(&format!("{} WITHSCORES", page("usual", seeds)));
    client.run_all(union(seeds));
    assert_close(&scores(&ours), &scores(&client.run("ZREVRANGE out 0 19 WITHSCORES")), 1e-9);
    let ids =
        ours.as_array().unwrap().iter().step_by(2).map(|id| format!("ZSCORE out {}", id.as_str().unwrap()));
    let theirs: Vec<_> =
        client.run_all(ids).iter().map(|score| score.as_str().unwrap().parse().unwrap()).collect();
    assert_close(&scores(&ours), &theirs, 1e-9);
}

/// On new keys the two learn the same, as nothing is corrected, borrowed or dropped yet.
fn check_add(client: &mut Client, script: &str, session: &[String]) {
    assert_eq!(client.run(&add("fresh", session)), 20);
    client.run(&scripted_add(script, "fresh", session));
    for item in session {
        let ours = client.run(&format!("RECO.TOPN fresh 100 OF {item} WITHSCORES"));
        let theirs = client.run(&format!("ZREVRANGE fresh:{item} 0 -1 WITHSCORES"));
        let weights = scores(&theirs);
        assert_eq!(ours[0], theirs[0]);
        assert_close(
            &scores(&ours),
            &weights.iter().map(|weight| weight / weights[0]).collect::<Vec<_>>(),
            1e-6,
        );
    }
}

fn used_megabytes(client: &mut Client) -> f64 {
    let info = client.run("INFO memory");
    let used = info.as_str().unwrap().lines().find_map(|line| line.strip_prefix("used_memory:"));
    used.unwrap().parse::<f64>().unwrap() / MB
}

/// Teaches a new tenfold index. Gives the milliseconds of each call that took over 0.1, by its arguments.
fn teach_tenfold(server: &Server) -> (Shop, HashMap<String, f64>) {
    let (mut client, mut shop) = (server.client(), Shop::new(10 * ITEMS));
    client.run_each(
        "DEL tenfold; SLOWLOG RESET; CONFIG SET slowlog-log-slower-than 100 slowlog-max-len 1000000",
    );
    shop.teach(server, "tenfold", 10 * EVENTS);
    let log = client.run_each("CONFIG SET slowlog-log-slower-than -1; SLOWLOG GET -1").remove(1);
    let timed = |entry: &Value| (entry[3].to_string(), entry[2].as_f64().unwrap() / 1e3);
    (shop, log.as_array().unwrap().iter().map(timed).collect())
}

/// Compares `ADD` with the script when a few of 50,000 items take most of the views, by a Pareto law.
fn popular_items() {
    const SHAPE: f64 = 0.35;
    let (server, mut rng) = (Server::start(), fastrand::Rng::with_seed(3));
    let mut session = |_| {
        let mut items = Vec::new();
        while items.len() < 11 {
            let rank = (1.0 - rng.f64()).powf(-1.0 / SHAPE) as usize;
            if rank <= 50_000 && !items.contains(&rank.to_string()) {
                items.push(rank.to_string());
            }
        }
        items
    };
    let events: Vec<_> = (0..300_000).map(&mut session).collect();
    let (earlier, later) = events.split_at(100_000);
    let script = server.client().load_script(TWENTY_INCREMENTS);
    fill(
        &server,
        earlier.iter().flat_map(|session| [add("live", session), scripted_add(&script, "z", session)]),
    );
    let adds = Workload::of(later.iter().map(|session| add("live", session)));
    let scripts = Workload::of(later.iter().map(|session| scripted_add(&script, "z", session)));
    let [added, scripted] = cpu_micros(&server, [&adds, &scripts]);
    compare("the same when popular items dominate", &added, &scripted, "µs");
}

pub fn run() {
    let server = Server::start();
    let mut client = server.client();
    let script = client.load_script(TWENTY_INCREMENTS);
    let mut usual = Shop::new(ITEMS);
    check_add(&mut client, &script, &usual.session(11));

    let empty = used_megabytes(&mut client);
    usual.teach(&server, "usual", EVENTS);
    let with_index = used_megabytes(&mut client);
    copy_rows(&mut client);
    let with_sets = used_megabytes(&mut client);

    // A pause of the index's own comes at the same call each time, and one of the machine's does not.
    let [(_, first), (mut tenfold, second)] = [(); 2].map(|()| teach_tenfold(&server));
    let longest = first.values().chain(second.values()).copied().fold(0.0, f64::max);
    let in_both = first.iter().filter_map(|(call, millis)| Some(millis.min(*second.get(call)?)));
    let longest_in_both = in_both.fold(0.1, f64::max);

    let shoppers = usual.sessions(10_000, 20);
    shoppers[..200].iter().for_each(|seeds| check_page(&mut client, seeds));
    let pages = Workload::of(shoppers.iter().map(|seeds| page("usual", seeds)));
    let unions = Workload::new(shoppers.iter().map(|seeds| union(seeds)));
    let tenfold_pages = Workload::of(tenfold.sessions(10_000, 20).iter().map(|seeds| page("tenfold", seeds)));
    let [page, union, tenfold_page] = cpu_micros(&server, [&pages, &unions, &tenfold_pages]);

    // So many that none is learned twice, which would be cheaper.
    let events = usual.sessions(400_000, 11);
    let adds = Workload::of(events.iter().map(|session| add("usual", session)));
    let scripts = Workload::of(events[..100_000].iter().map(|session| scripted_add(&script, "z", session)));
    let tenfold_adds =
        Workload::of(tenfold.sessions(400_000, 11).iter().map(|session| add("tenfold", session)));
    let [add, scripted, tenfold_add] = cpu_micros(&server, [&adds, &scripts, &tenfold_adds]);

    compare("`ADD` with ten seeds, against Lua with 20 `ZINCRBY`", &add, &scripted, "µs");
    popular_items();
    compare("a page from 20 seeds, against `ZUNIONSTORE` and `ZREVRANGE`", &page, &union, "µs");
    compare("memory, against the rows as sorted sets", with_index - empty, with_sets - with_index, "MB");
    relate("`ADD` at ten times the size, over the usual", &tenfold_add, &add, "µs");
    relate("a page at ten times the size, over the usual", &tenfold_page, &page, "µs");
    state("the longest `ADD` in two runs to that size", longest, "ms");
    state("the longest that one `ADD` took in both runs, at most", longest_in_both, "ms");
}
