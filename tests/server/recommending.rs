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
            if rng.u8(..20) == 0 { f64::INFINITY } else { rng.f64() }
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

fn with_index(file: &str) -> (Server, Client) {
    let server = Server::start();
    let mut client = Client::connect(server.port, 3);
    client.run(&("RECO.LOAD index f DATA", file));
    (server, client)
}

#[test]
fn and_gives_each_source_its_weight_whatever_its_scale() {
    let (_server, mut client) = with_index("1,a,20\n1,b,15\n1,c,10\n2,x,0.004\n2,y,0.003\n");
    let page = client.run("RECO.RECOMMEND index OF 1 WEIGHT 1.2 AND index OF 2 WITHSCORES");
    assert_eq!(page, json!([["a", 1.2], ["x", 1.0], ["b", 1.2 * 0.75], ["y", 0.75], ["c", 0.6]]));
}

#[test]
fn under_decay_the_newest_view_leads_whatever_the_scale_of_its_row() {
    let (_server, mut client) = with_index("old,a,20\nold,b,10\nnew,x,0.004\nnew,y,0.002\n");
    let mut page =
        |options: &str| client.run(&format!("RECO.RECOMMEND index SEEDS 2 new old {options} WITHSCORES"));
    assert_eq!(page("DECAY 0.75"), json!([["x", 1.0], ["a", 0.75], ["y", 0.5], ["b", 0.375]]));
    assert_eq!(page("DECAY 0.75 MINSCORE 0.003"), json!([["x", 1.0], ["a", 0.75], ["b", 0.375]]));
    assert_eq!(page("COUNT 1"), json!([["a", 20.0]]));
}

#[test]
fn negative_scores_count_by_place_unless_the_call_is_one_plain_list() {
    let (_server, mut client) = with_index("1,a,-1\n1,both,-2\n2,x,4\n2,both,3\n2,y,-9\n");
    client.run(r#"HSET products both {"lift":3}"#);
    let mut page =
        |call: &str| client.run(&format!("RECO.RECOMMEND index {call} ATTRS products COUNT 2 WITHSCORES"));
    assert_eq!(page("OF 1"), json!([["a", -1.0], ["both", -2.0]]));
    assert_eq!(page("OF 1 KEEPSEEDS 2"), json!([["1", -0.5], ["a", -1.0]]));
    assert_eq!(page("OF 1 FACTOR .lift"), json!([["both", 1.5], ["a", 1.0]]));
    assert_eq!(page("SEEDS 2 1 2 DECAY 0.75"), json!([["a", 1.0], ["both", 0.875]]));
    assert_eq!(page("SEEDS 2 1 2 MINSCORE 0"), json!([["x", 4.0], ["both", 3.0]]));
}

#[test]
fn an_infinite_score_leads_the_default_merge_and_spares_the_rest_of_its_source() {
    let (_server, mut client) = with_index("1,a,0.5\n1,b,0.125\n");
    client.run("ZADD hot +inf promoted 8 first 4 second");
    let page = client.run("RECO.RECOMMEND index OF 1 AND hot WEIGHT 0.75");
    assert_eq!(page, json!(["promoted", "a", "first", "second", "b"]));
}

#[test]
fn a_kept_seed_gets_no_entry_from_a_row_that_minscore_empties() {
    let (_server, mut client) = with_index("1,a,0.375\n2,b,4\n");
    let page = client.run("RECO.RECOMMEND index SEEDS 2 1 2 DECAY 0.5 KEEPSEEDS 2 MINSCORE 0.5 WITHSCORES");
    assert_eq!(page, json!([["2", 1.0], ["b", 0.5]]));
}

#[test]
fn a_seed_that_one_source_keeps_stays_unless_another_names_it_with_of() {
    let (_server, mut client) = with_index("1,a,0.5\n1,b,0.25\n2,c,0.25\n");
    client.run("RPUSH viewed 1 2");
    let mut page = |fallback: &str| {
        client.run(&format!("RECO.RECOMMEND index RECENT viewed 9 KEEPSEEDS 3 ELSE index {fallback} COUNT 2"))
    };
    assert_eq!([page("RECENT viewed 9"), page("OF 1")], [json!(["1", "2"]), json!(["2", "a"])]);
}

#[test]
fn among_several_sources_a_source_s_option_comes_before_those_of_the_call() {
    let (_server, mut client) = with_index("1,a,0.5\n1,b,0.25\n");
    let error = client.fails("RECO.RECOMMEND index OF 1 ELSE b notin seen COUNT 3 minscore 0.6", "MINSCORE");
    assert!(error.contains(r#"apply to "b" alone"#) && error.contains("before NOTIN"), "{error}");
    client.fails("RECO.RECOMMEND index COUNT 3 OF 1 AND b", "OF is an option of one source");
    for call in ["index NOTIN seen OF 1 MINSCORE 0.5", "b NOTIN seen ELSE index OF 1 MINSCORE 0.5"] {
        assert_eq!(client.run(&format!("RECO.RECOMMEND {call}")), json!(["a"]));
    }
}
