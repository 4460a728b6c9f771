//! `RECO.RECOMMEND`.

use crate::support::{Client, Server, random::rounds};
use serde_json::{Value, json};
use std::collections::HashMap;

type List = Vec<(String, Option<f64>)>;
type Scores = Vec<(String, f64)>;

/// A source with its lists already fetched: each with its seed and boost.
struct Source {
    key: String,
    lists: Vec<(Option<String>, f64, List)>,
    weight: f64,
    depth: usize,
}

fn add(scores: &mut Scores, id: &str, score: f64, merge: &str) {
    match scores.iter_mut().find(|(other, _)| other == id) {
        Some((_, total)) => *total = if merge == "MAX" { total.max(score) } else { *total + score },
        None => scores.push((id.into(), score)),
    }
}

fn sorted(mut scores: Scores) -> Scores {
    scores.sort_by(|a, b| b.1.partial_cmp(&a.1).unwrap());
    scores
}

/// The steps of the manual, one after another, with nothing lazy. Gives every item as `EXPLAIN` does.
fn oracle(
    sources: &[Source],
    merged: usize,
    merge: &str,
    normalize: bool,
    passes: impl Fn(&str) -> bool,
) -> Vec<Value> {
    let is_seed =
        |id: &str| sources.iter().flat_map(|source| &source.lists).any(|list| list.0.as_deref() == Some(id));
    let (mut first_read, mut reasons, mut scored) = (Vec::new(), Vec::new(), Vec::new());
    for (number, source) in sources.iter().enumerate() {
        let mut scores = Scores::new();
        for (seed, boost, list) in &source.lists {
            for (at, (id, score)) in list.iter().enumerate().take(source.depth) {
                if passes(id) && !is_seed(id) && !list[..at].iter().any(|earlier| earlier.0 == *id) {
                    let score = score.unwrap_or(1.0 / (1 + at) as f64);
                    add(&mut scores, id, boost * score, merge);
                    first_read.push(id);
                    reasons.push((id, number, json!([source.key, seed, score])));
                }
            }
        }
        let largest = scores.iter().map(|entry| entry.1).fold(0.0, f64::max);
        scores.iter_mut().filter(|_| normalize && largest > 0.0).for_each(|entry| entry.1 /= largest);
        scored.push(sorted(scores));
    }
    let mut taken: Vec<(String, f64, std::ops::Range<usize>)> = Vec::new();
    let take = |taken: &mut Vec<(String, f64, _)>, number: usize, most: usize| {
        let fresh =
            scored[number].iter().filter(|entry| !taken.iter().any(|other| other.0 == entry.0)).take(most);
        let fresh: Vec<_> = fresh.map(|(id, score)| (id.clone(), *score, number..number + 1)).collect();
        taken.extend(fresh);
    };
    if merge == "INTERLEAVE" {
        (0..first_read.len() * merged)
            .for_each(|turn| take(&mut taken, turn % merged, sources[turn % merged].weight as usize));
    } else {
        let mut totals = Scores::new();
        for (source, scores) in sources.iter().zip(&scored).take(merged) {
            for (at, (id, score)) in scores.iter().enumerate() {
                add(
                    &mut totals,
                    id,
                    if merge == "RRF" { source.weight / (61 + at) as f64 } else { source.weight * score },
                    merge,
                );
            }
        }
        totals.sort_by_cached_key(|entry| first_read.iter().position(|id| **id == entry.0));
        taken.extend(sorted(totals).into_iter().map(|(id, score)| (id, score, 0..merged)));
    }
    (merged..sources.len()).for_each(|number| take(&mut taken, number, usize::MAX));
    let explain = |(id, score, from): (String, f64, std::ops::Range<usize>)| {
        let from: Vec<_> = reasons
            .iter()
            .filter(|reason| *reason.0 == id && from.contains(&reason.1))
            .map(|reason| &reason.2)
            .collect();
        json!({"id": id, "score": score, "from": from})
    };
    taken.into_iter().map(explain).collect()
}

#[test]
fn random_blends_agree_with_a_brute_force_oracle() {
    let server = Server::start();
    let mut client = Client::connect(server.port, 3);
    for mut rng in rounds(15) {
        let items = [12, 300][rng.usize(..2)];
        let id = |number: usize| {
            if number.is_multiple_of(7) { format!("long-id-{number}") } else { number.to_string() }
        };
        let mut list = |scored: bool| -> List {
            (0..rng.usize(1..50))
                .map(|_| (id(rng.usize(..items)), scored.then(|| f64::from(rng.i8(-2..9)) / 4.0)))
                .collect()
        };
        let rows: HashMap<_, _> = (0..10).map(|seed| (id(seed), list(true))).collect();
        let (unscored, members) = (list(false), list(true).into_iter().collect::<HashMap<_, _>>());
        let mut members: List = members.into_iter().collect();
        members.sort_by(|a, b| b.1.partial_cmp(&a.1).unwrap().then(b.0.cmp(&a.0)));
        let line = |(seed, row): (&String, &List)| {
            format!(
                "{seed}\tx\t{}\n",
                row.iter().map(|(id, score)| format!("{id}:{},", score.unwrap())).collect::<String>()
            )
        };
        client.run("FLUSHALL");
        client.run(&("RECO.LOADI2I f a DATA", rows.iter().map(line).collect::<String>()));
        client
            .run(&("SET ids", json!(unscored.iter().map(|entry| &entry.0).collect::<Vec<_>>()).to_string()));
        client.run_all(members.iter().map(|(id, score)| format!("ZADD z {} {id}", score.unwrap())));
        client.run_all((0..items).step_by(3).map(|number| format!("SADD thirds {}", id(number))));
        client.run_all(
            (0..items).step_by(2).map(|number| format!("HSET groups {} {}", id(number), number % 3)),
        );
        client.run_all(
            ["RPUSH viewed 1 2 1 11 3", "ZADD liked 3 4 2 5 1 6", "RECO.BOARD.CREATE board FROM z"]
                .map(String::from),
        );
        let number = |id: &str| id.trim_start_matches("long-id-").parse::<usize>().unwrap();

        for _ in 0..40 {
            let (merged, merge) = (rng.usize(1..4), ["SUM", "MAX", "RRF", "INTERLEAVE"][rng.usize(..4)]);
            let (mut sources, mut query) = (Vec::new(), String::from("RECO.RECOMMEND"));
            for at in 0..merged + rng.usize(..3) {
                let seeded = |seeds: &[(&str, f64)]| {
                    seeds
                        .iter()
                        .map(|&(seed, boost)| {
                            (Some(seed.into()), boost, rows.get(seed).cloned().unwrap_or_default())
                        })
                        .collect()
                };
                let (key, options, lists) = match rng.u8(..7) {
                    0 => ("ids", "", vec![(None, 1.0, unscored.clone())]),
                    1 => (["z", "board"][at % 2], "", vec![(None, 1.0, members.clone())]),
                    2 => ("item:similar:a:8", "", vec![(None, 1.0, rows["8"].clone())]),
                    3 => ("reco:i2i:a", "OF 9", seeded(&[("9", 1.0)])),
                    4 => ("reco:i2i:a", "RECENT viewed 4", seeded(&[("1", 1.0), ("2", 1.0), ("11", 1.0)])),
                    5 => ("reco:i2i:a", "RECENT liked 2", seeded(&[("4", 1.0), ("5", 1.0)])),
                    _ => (
                        "reco:i2i:a",
                        "SEEDS 5 1 3 1 6 8 BOOSTS 2 0.3 9 1 -1",
                        seeded(&[("1", 2.0), ("3", 0.3), ("6", 1.0), ("8", -1.0)]),
                    ),
                };
                let (weight, depth) = (
                    [1.0, 1.0, 2.0, 0.7, -1.0][rng.usize(..if merge == "INTERLEAVE" { 3 } else { 5 })],
                    [5, 200][rng.usize(..2)],
                );
                let joint = if at == 0 {
                    ""
                } else if at < merged {
                    "AND"
                } else {
                    "ELSE"
                };
                query += &format!(" {joint} {key} {options} WEIGHT {weight} DEPTH {depth}");
                sources.push(Source { key: key.into(), lists, weight, depth });
            }
            let (filter, normalize, varies, offset, count) =
                (rng.usize(..4), rng.bool(), rng.bool(), rng.usize(..4), [3, 10, 500][rng.usize(..3)]);
            let passes = |id: &str| [true, number(id) % 3 != 0, number(id) % 3 == 0, id != "10"][filter];
            let mut expected = oracle(&sources, merged, merge, normalize, passes);
            let mut sizes = [0; 3];
            expected.retain(|item| {
                let number = number(item["id"].as_str().unwrap());
                sizes[number % 3] += usize::from(number % 2 == 0);
                !varies || number % 2 == 1 || sizes[number % 3] <= 2
            });
            let default_merge = if merged == 1 { "SUM" } else { "RRF" };
            for (option, is_given) in [
                ("NORMALIZE", normalize),
                ("PERGROUP groups 2", varies),
                (&format!("MERGE {merge}"), merge != default_merge),
            ] {
                query += &format!(" {}", if is_given { option } else { "" });
            }
            query += &format!(
                " {} OFFSET {offset} COUNT {count} EXPLAIN",
                ["", "NOTIN thirds", "IN thirds", "EXCLUDE 1 10"][filter]
            );
            assert_eq!(
                client.run(&query),
                expected.into_iter().skip(offset).take(count).collect::<Value>(),
                "{query}"
            );
        }
    }
}

#[test]
fn random_sums_and_maxima_equal_zunionstore() {
    let server = Server::start();
    let mut client = Client::connect(server.port, 3);
    for mut rng in rounds(30) {
        client.run("FLUSHALL");
        let score = |rng: &mut fastrand::Rng| {
            if rng.u8(..20) == 0 {
                [f64::INFINITY, f64::NEG_INFINITY][rng.usize(..2)]
            } else {
                rng.f64() - 0.3
            }
        };
        client.run_all(
            (0..100).map(|at| format!("ZADD {} {} {}", ["a", "b"][at % 2], score(&mut rng), rng.u8(..60))),
        );
        for merge in ["SUM", "MAX"] {
            client.run(&format!("ZUNIONSTORE union 2 a b WEIGHTS 0.3 2 AGGREGATE {merge}"));
            let queries = [
                "ZRANGE union 0 -1 WITHSCORES".into(),
                format!("RECO.RECOMMEND a WEIGHT 0.3 AND b WEIGHT 2 MERGE {merge} COUNT 99 WITHSCORES"),
            ];
            let [theirs, ours] = queries.map(|query| {
                let mut pairs = client.run(&query).as_array().unwrap().clone();
                pairs.sort_by_key(|pair| pair[0].to_string());
                pairs
            });
            assert_eq!(ours, theirs);
        }
    }
}

#[test]
fn only_candidates_that_could_reach_the_page_are_probed() {
    let server = Server::start();
    let mut client = server.client();
    client.run_all((0..1000).map(|id| format!("ZADD {} {id} {id}", ["a", "b"][id % 2])));
    client.run("SADD bought 999");
    for merge in ["SUM", "MAX", "RRF", "INTERLEAVE", "SUM NORMALIZE"] {
        let mut monitor = server.client();
        monitor.run("MONITOR");
        assert_eq!(
            client
                .run(&format!("RECO.RECOMMEND a AND b NOTIN bought MERGE {merge}"))
                .as_array()
                .unwrap()
                .len(),
            10
        );
        client.run("ECHO over");
        let lines = std::iter::repeat_with(|| monitor.receive().unwrap().as_str().unwrap().to_owned())
            .take_while(|line| !line.contains("over"));
        let probes: usize =
            lines.filter_map(|line| Some(line.split_once("ISMEMBER")?.1.matches(' ').count() - 1)).sum();
        assert!((10..=25).contains(&probes), "{merge} probed {probes} of 400 candidates");
    }
}

#[test]
fn replies_keys_errors_and_limits() {
    let server = Server::start();
    let mut client = server.client();
    client.run_all(["SET a [[1,0.5],[2,0.25]]", "SADD set 1"].map(String::from));
    assert_eq!(client.run("RECO.RECOMMEND a WITHSCORES"), json!(["1", "0.5", "2", "0.25"]));
    assert_eq!(client.run("RECO.RECOMMEND none SEEDS 1 1 ELSE a JSON"), r#"["2"]"#);
    assert_eq!(
        client.run("RECO.RECOMMEND a COUNT 1 EXPLAIN JSON"),
        r#"[{"id":"1","score":0.5,"from":[["a",null,0.5]]}]"#
    );
    let keys = client
        .run("COMMAND GETKEYS RECO.RECOMMEND a RECENT b 2 AND c SEEDS 2 AND x ELSE d IN e PERGROUP f 1");
    assert_eq!(keys, json!(["a", "b", "c", "d", "e", "f"]));
    for options in ["OF 1", "ELSE set", "PERGROUP set 1", "AND none RECENT set 1"] {
        client.fails(&format!("RECO.RECOMMEND a {options}"), "WRONGTYPE");
    }
    let faults = [
        ("OF 1 SEEDS 0", "only once"),
        ("BOOSTS 1", "BOOSTS"),
        ("SEEDS 2 1 2 BOOSTS 1", "BOOSTS"),
        ("WEIGHT nan", "WEIGHT"),
        ("WEIGHT 0.5 MERGE INTERLEAVE", "WEIGHT"),
        ("EXPLAIN WITHSCORES", "together"),
        ("RECENT k 1001", "1000"),
        (&"AND a ".repeat(32), "at most 32"),
    ];
    for (options, fault) in faults {
        client.fails(&format!("RECO.RECOMMEND none {options}"), fault);
    }
    client.run(&("SET long", json!(vec![1; 250_001]).to_string()));
    client.fails("RECO.RECOMMEND long DEPTH 999999", "at most 250000 entries");
}
