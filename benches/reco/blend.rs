//! `RECOMMEND` of 20 seeds × 2 indexes × 30 neighbours to a top 10, by weighted sum.

use crate::data::{self, DATE, FILES, ITEMS};
use crate::figures::{compare, relate, state};
use crate::measure::{RUNS, Workload, cpu_micros, seconds};
use crate::support::{Client, Server};
use ahash::AHashMap;
use serde_json::Value;

const INDEXES: [&str; 2] = ["swing", "w2v"];

/// Lua that adds up the row keys in `KEYS`, and drops the seeds in `ARGV`.
pub const TOTALS: &str = "
    local totals = {}
    for _, row in ipairs(redis.call('MGET', unpack(KEYS))) do
        row = cjson.decode(row)
        for i = 1, #row do
            local entry = row[i]
            totals[entry[1]] = (totals[entry[1]] or 0) + entry[2]
        end
    end
    for _, seed in ipairs(ARGV) do totals[tonumber(seed)] = nil end";

/// Keeps a running top 10, which is much cheaper than sorting every candidate.
const BEST_TEN: &str = "
    local top, floor = {}, -math.huge
    for id, total in pairs(totals) do
        if total > floor then
            local at = math.min(#top + 1, 10)
            while at > 1 and totals[top[at - 1]] < total do top[at] = top[at - 1]; at = at - 1 end
            top[at] = id
            if #top == 10 then floor = totals[top[10]] end
        end
    end
    return top";

fn keys(prefix: &str, seeds: &[String]) -> String {
    INDEXES
        .iter()
        .flat_map(|index| seeds.iter().map(move |seed| format!("{prefix}:{index}:{seed} ")))
        .collect()
}

pub fn scripted(script: &str, seeds: &[String]) -> String {
    format!("EVALSHA {script} 40 {} {}", keys("item:similar", seeds), seeds.join(" "))
}

/// Each one's seeds.
pub fn shoppers() -> Vec<Vec<String>> {
    let mut rng = fastrand::Rng::with_seed(1);
    let seeds =
        |_| rng.choose_multiple(0..ITEMS, 20).into_iter().map(|item| data::item(item).to_string()).collect();
    (0..4000).map(seeds).collect()
}

pub fn load_indexes(server: &Server, options: &str) {
    FILES[..2].iter().for_each(|file| _ = file.write(server, DATE, 1));
    server.client().run(&format!("RECO.LOADALL . DATE {DATE} {options}"));
}

fn recommend(seeds: &[String], options: &str) -> String {
    recommend_under("", seeds, options)
}

pub fn recommend_under(tag: &str, seeds: &[String], options: &str) -> String {
    format!(
        "RECO.RECOMMEND {tag}reco:i2i:swing SEEDS 20 {0} AND {tag}reco:i2i:w2v SEEDS 20 {0} {options}",
        seeds.join(" ")
    )
}

fn union(seeds: &[String]) -> Vec<String> {
    vec![
        format!("ZUNIONSTORE out 40 {}", keys("z", seeds)),
        format!("ZREM out {}", seeds.join(" ")),
        "ZREVRANGE out 0 9".into(),
    ]
}

/// What a service does today. Gives every candidate's total, the best ten first.
fn merge_in_client(client: &mut Client, seeds: &[String]) -> Vec<(u64, f64)> {
    let rows: Vec<Vec<u8>> = redis::cmd("MGET")
        .arg(keys("item:similar", seeds).split_whitespace().collect::<Vec<_>>())
        .query(&mut client.0)
        .unwrap();
    let mut totals = AHashMap::with_capacity(1200);
    for (id, score) in rows.iter().flat_map(|row| serde_json::from_slice::<Vec<(u64, f64)>>(row).unwrap()) {
        *totals.entry(id).or_insert(0.0) += score;
    }
    seeds.iter().for_each(|seed| _ = totals.remove(&seed.parse().unwrap()));
    let mut totals: Vec<_> = totals.into_iter().collect();
    totals.select_nth_unstable_by(10, |a, b| b.1.total_cmp(&a.1)).0.sort_by(|a, b| b.1.total_cmp(&a.1));
    totals
}

pub fn run() {
    let server = Server::start();
    let mut client = server.client();
    load_indexes(&server, "");
    for index in INDEXES {
        data::copy_to_sorted_sets(&mut client, index);
    }
    // Each set has a million members: a tenth of the items are bought, and nine tenths in stock.
    for (set, holds) in [("bought", 0..1), ("instock", 1..10)] {
        let members: Vec<_> = (0..)
            .filter(|n| *n >= ITEMS || holds.contains(&(n / 7 % 10)))
            .take(1_000_000)
            .map(|n| data::item(n).to_string())
            .collect();
        client.run_all(members.chunks(1000).map(|members| format!("SADD {set} {}", members.join(" "))));
    }
    let few: Vec<_> = (0..50).map(|n| data::item(n * ITEMS / 50).to_string()).collect();
    client.run(&format!("SADD few {}", few.join(" ")));
    let script = client.load_script(&format!("{TOTALS}{BEST_TEN}"));
    let shoppers = shoppers();

    // Ties may fall either way, so answers are compared by their totals.
    for seeds in &shoppers[..200] {
        let totals = merge_in_client(&mut client, seeds);
        let answers = [
            client.run(&recommend(seeds, "MERGE SUM")),
            client.run(&scripted(&script, seeds)),
            client.run_all(union(seeds)).remove(2),
        ];
        for answer in answers {
            let id = |id: &Value| id.as_u64().unwrap_or_else(|| id.as_str().unwrap().parse().unwrap());
            let ids: Vec<_> = answer.as_array().unwrap().iter().map(id).collect();
            let total = |id: u64| totals.iter().find(|entry| entry.0 == id).unwrap().1;
            assert!(
                ids.len() == 10
                    && ids.into_iter().zip(&totals).all(|(id, best)| (total(id) - best.1).abs() < 1e-9)
            );
        }
    }

    let ours = [
        "MERGE SUM",
        "MERGE RRF",
        "MERGE SUM NOTIN bought IN instock",
        "MERGE RRF NOTIN bought IN instock",
        "MERGE SUM NOTIN few",
        "MERGE RRF NOTIN few",
        "NOTIN bought IN instock",
    ];
    let ours = ours.map(|options| Workload::of(shoppers.iter().map(|seeds| recommend(seeds, options))));
    let (unions, scripts) = (
        Workload::new(shoppers.iter().map(|seeds| union(seeds))),
        Workload::of(shoppers.iter().map(|seeds| scripted(&script, seeds))),
    );
    let [sum, rrf, sum_filtered, rrf_filtered, sum_of_few, rrf_of_few, default_filtered, unions, scripts] =
        cpu_micros(
            &server,
            [&ours[0], &ours[1], &ours[2], &ours[3], &ours[4], &ours[5], &ours[6], &unions, &scripts],
        );
    compare("`RECOMMEND`, against `ZUNIONSTORE` and `ZREVRANGE`", &sum, &unions, "µs");
    compare("`RECOMMEND`, against Lua over the row keys", &sum, &scripts, "µs");
    state("with `NOTIN` and `IN` on sets of a million", &sum_filtered, "µs");
    relate(
        "the default merge with both filters, over `MERGE SUM` with them",
        &default_filtered,
        &sum_filtered,
        "µs",
    );
    state("with `MERGE RRF`", &rrf, "µs");
    relate("`MERGE RRF` with both filters, over `MERGE SUM` with them", &rrf_filtered, &sum_filtered, "µs");
    relate("the same with only `NOTIN` on a set of 50", &rrf_of_few, &sum_of_few, "µs");

    let mut each = |work: &dyn Fn(&mut Client, &[String])| {
        seconds(|| shoppers[..1000].iter().for_each(|seeds| work(&mut client, seeds))) * 1e3
    };
    let times = |_| {
        (
            each(&|client, seeds| _ = client.run(&recommend(seeds, "MERGE SUM"))),
            each(&|client, seeds| _ = merge_in_client(client, seeds)),
        )
    };
    let (ours, theirs): (Vec<_>, Vec<_>) = (0..RUNS).map(times).unzip();
    compare("end to end, against `MGET` and a merge in a Rust client", &ours, &theirs, "µs");
}
