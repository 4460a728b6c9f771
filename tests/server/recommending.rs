//! `RECO.RECOMMEND`.

use crate::support::{Client, Server, random::rounds};
use serde_json::json;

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
    for options in ["OF 1", "ELSE set", "PERGROUP set 1", "AND none RECENT a 1", "ATTRS set"] {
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
