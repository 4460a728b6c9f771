//! Live indexes: what they learn, and how they are read.

use crate::helpers::indexes::{FIRST, INDEX, assert_has};
use crate::support::{Client, Server};
use serde_json::{Value, json};

fn start() -> (Server, Client) {
    let server = Server::start();
    let client = Client::connect(server.port, 3);
    (server, client)
}

/// With scores rounded to two decimals.
fn row(client: &mut Client, id: &str) -> Value {
    let row = client.run(&format!("RECO.TOPN live 99 OF {id} WITHSCORES"));
    let rounded = |entry: &Value| json!([entry[0], (entry[1].as_f64().unwrap() * 100.0).round() / 100.0]);
    row.as_array().unwrap().iter().map(rounded).collect()
}

#[test]
fn an_event_strengthens_both_directions_by_distance() {
    let (_server, mut client) = start();
    assert_eq!(client.run("RECO.LIVE.ADD live c SEEDS 3 b a b"), 4);
    assert_eq!(row(&mut client, "c"), json!([["b", 1.0], ["a", 0.59]]));
    assert_eq!(client.run("RECO.LIVE.ADD live d SEEDS 1 c WEIGHT 2"), 2);
    assert_eq!(row(&mut client, "c"), json!([["d", 1.0], ["b", 0.3], ["a", 0.18]]));
    assert_eq!(client.run("RECO.COUNT live OF c"), 3);
    assert_eq!(client.run("RECO.COUNT live OF c MINSCORE 0.2"), 2);
    // An item that is viewed again keeps its distance, and counts a quarter.
    assert_eq!(client.run("RECO.LIVE.ADD live e SEEDS 2 e b"), 2);
    assert_eq!(row(&mut client, "b"), json!([["c", 1.0], ["e", 0.15]]));
    assert_eq!(client.run("RECO.LIVE.ADD live x SEEDS 12 1 2 3 4 5 6 7 8 9 10 11 12"), 20);
    assert_eq!(row(&mut client, "11"), json!([]));
}

#[test]
fn an_event_without_other_seeds_only_creates_the_key() {
    let (_server, mut client) = start();
    for seeds in ["SEEDS 0", "SEEDS 1 a", "RECENT nothing 5"] {
        assert_eq!(client.run(&format!("RECO.LIVE.ADD live a {seeds}")), 0);
    }
    let defaults = json!({"type": "live", "rows": 0, "keep": 100, "halflife": null, "maxrows": 10_000_000});
    assert_has(&client.map("RECO.INFO live"), defaults);
    assert_eq!(client.run("KEYS *"), json!(["live"]));
}

#[test]
fn recent_takes_seeds_from_a_key_and_leaves_it_alone() {
    let (_server, mut client) = start();
    client.run_each("RPUSH list b a z; ZADD zset 3 b 2 a 1 z; RECO.BOARD.ADD board 3 b 2 a 1 z");
    for key in ["list", "zset", "board"] {
        let digest = client.run(&("DEBUG DIGEST-VALUE", key));
        assert_eq!(client.run(&format!("RECO.LIVE.ADD live after-{key} RECENT {key} 2")), 4);
        assert_eq!(row(&mut client, &format!("after-{key}")), json!([["b", 1.0], ["a", 0.59]]));
        assert_eq!(client.run(&("DEBUG DIGEST-VALUE", key)), digest);
    }
}

#[test]
fn keep_maxrows_and_halflife_bound_and_fade() {
    let (_server, mut client) = start();
    client.run("RECO.LIVE.CREATE live KEEP 2 MAXROWS 4 HALFLIFE 10 TTL 100");
    assert_eq!(client.run("RECO.LIVE.CREATE live KEEP 9 NX"), Value::Null);
    client.fails("RECO.LIVE.CREATE live", "exists already");
    client.run_each("RECO.LIVE.ADD live b SEEDS 1 a AT 0; RECO.LIVE.ADD live c SEEDS 1 a AT 10000");
    assert_eq!(row(&mut client, "a"), json!([["c", 1.0], ["b", 0.5]]));
    client.run("RECO.LIVE.ADD live d SEEDS 1 a AT 30000");
    assert_eq!(row(&mut client, "a"), json!([["d", 1.0], ["c", 0.25]]));
    client.run("RECO.LIVE.ADD live e SEEDS 1 f");
    assert_eq!([row(&mut client, "a"), row(&mut client, "b")], [json!([["d", 1.0]]), json!([])]);
    let expiry = client.run("PEXPIRETIME live");
    assert!(expiry.as_i64() > Some(0));
    let info = json!({"rows": 4, "keep": 2, "halflife": 10.0, "maxrows": 4, "expires_at": expiry});
    assert_has(&client.map("RECO.INFO live"), info);
}

#[test]
fn a_removed_item_is_gone_from_every_row_at_once() {
    let (_server, mut client) = start();
    client.run_all((0..3000).map(|id| format!("RECO.LIVE.ADD live {id} SEEDS 2 bad good")));
    assert_eq!(client.run("RECO.LIVE.REM live bad bad unknown"), 1);
    assert_eq!(client.run("RECO.LIVE.REM missing a"), 0);
    client.run("RECO.LIVE.ADD live bad SEEDS 1 new");
    let rows = client.run_all((0..3000).map(|id| format!("RECO.TOPN live 1 OF {id} JSON")));
    assert!(rows.iter().all(|row| row == r#"[["good",1.0]]"#));
    assert_eq!(row(&mut client, "bad"), json!([["new", 1.0]]));
}

#[test]
fn a_removed_item_stays_out_until_it_is_the_item_of_an_event() {
    let (_server, mut client) = start();
    client.run_each(
        "RECO.LIVE.ADD live bad SEEDS 1 a; RECO.LIVE.REM live bad unknown; RPUSH viewed bad unknown a",
    );
    assert_eq!(client.run("RECO.LIVE.ADD live b RECENT viewed 9"), 2);
    assert_eq!([row(&mut client, "b"), row(&mut client, "bad")], [json!([["a", 1.0]]), json!([])]);
    client.run_each("RECO.LIVE.ADD live bad SEEDS 0; RECO.LIVE.ADD live c RECENT viewed 2");
    assert_eq!(row(&mut client, "c"), json!([["bad", 1.0]]));
}

#[test]
fn a_purchase_of_the_viewed_item_counts_in_full() {
    let (_server, mut client) = start();
    let events = ["viewed SEEDS 2 x a", "bought SEEDS 2 bought a WEIGHT 4", "revisited SEEDS 2 revisited a"];
    client.run_all(events.map(|event| format!("RECO.LIVE.ADD live {event}")));
    assert_eq!(row(&mut client, "a"), json!([["bought", 1.0], ["viewed", 0.25], ["revisited", 0.06]]));
}

#[test]
fn it_is_read_as_a_loaded_index_with_the_same_rows_is() {
    let (_server, mut client) = start();
    let mut rng = fastrand::Rng::with_seed(1);
    let mut id = || rng.usize(..60);
    client
        .run_all((0..900).map(|_| format!("RECO.LIVE.ADD live {} SEEDS 3 {} {} {}", id(), id(), id(), id())));
    let scanned = client.run("RECO.SCAN live 0 COUNT 99");
    let line = |row: &Value| format!("{{\"key\":{},\"entries\":{}}}\n", row[0], row[1].as_str().unwrap());
    let file: String = scanned[1].as_array().unwrap().iter().map(line).collect();
    client.run(&vec!["RECO.LOAD", "loaded", "f", "DATA", &file]);
    FIRST.load(&mut client, "");
    client.run_each(
        r#"SADD seen 1 2 3 4 5 6 7 8 9; RPUSH recent 3 1; HSET attrs 11 {"n":1} 12 {"n":2} 13 {"n":3}"#,
    );
    let reads = [
        "RECO.TOPN # 5 OF 7 WITHSCORES",
        "RECO.TOPN # 5 OF 7 BOTTOM OFFSET 2 WITHRANKS DENSE NOTIN seen",
        "RECO.TOPN # 99 OF 7 MINSCORE 0.5 JSON",
        "RECO.MRANK # 3 11 12 none OF 7 WITHSCORE WITHTOTAL",
        "RECO.AROUND # 12 2 OF 7",
        "RECO.RECOMMEND # SEEDS 3 1 none 2 DECAY 0.75 KEEPSEEDS 1.5 DEPTH 9 EXPLAIN",
        "RECO.RECOMMEND # RECENT recent 2 MINSCORE 0.1 ATTRS attrs FILTER .n>1 FACTOR .n WITHSCORES",
        &format!("RECO.RECOMMEND # OF 7 AND {INDEX} OF 1 ELSE # OF 8 NOTIN seen PIN 1 x WITHSCORES"),
    ];
    for read in reads {
        let [live, loaded] = ["live", "loaded"].map(|key| client.run(&read.replace('#', key)).to_string());
        assert!(live.len() > 10, "{read} gives {live}");
        assert_eq!(live.replace("live", "loaded"), loaded, "{read}");
    }
    assert_eq!(client.run("RECO.INDEXES"), json!(["loaded", INDEX]));
}

#[test]
fn bad_calls_are_refused_and_change_nothing() {
    let (_server, mut client) = start();
    client.run_each("RECO.LIVE.ADD live b SEEDS 1 a; SET text x");
    let digest = client.run("DEBUG DIGEST");
    let long = format!("RECO.LIVE.ADD new b SEEDS 2 a {}", "x".repeat(513));
    let refusals = [
        ("RECO.LIVE.CREATE new KEEP 0", "KEEP must be"),
        ("RECO.LIVE.CREATE new MAXROWS 1", "MAXROWS must be"),
        ("RECO.LIVE.CREATE new HALFLIFE 0", "HALFLIFE must be"),
        ("RECO.LIVE.ADD new b WEIGHT 2", "with SEEDS or RECENT"),
        ("RECO.LIVE.ADD new b SEEDS 1 a RECENT list 1", "only one of"),
        ("RECO.LIVE.ADD new b SEEDS 2 a", "counts 2 values"),
        ("RECO.LIVE.ADD new b SEEDS 1 a c", "unexpected argument"),
        ("RECO.LIVE.ADD new b SEEDS 1 a WEIGHT 0", "WEIGHT must be"),
        ("RECO.LIVE.ADD new b SEEDS 1 a WEIGHT inf", "WEIGHT must be"),
        ("RECO.LIVE.ADD new b SEEDS 1 a AT 99999999999999", "at most 60 s ahead"),
        (&long, "1 to 512 bytes"),
        ("RECO.LIVE.ADD new b RECENT text 1", "WRONGTYPE"),
        ("RECO.LIVE.ADD live b RECENT live 1", "WRONGTYPE"),
        ("RECO.LIVE.ADD text b SEEDS 1 a", "WRONGTYPE"),
        ("RECO.LIVE.REM text a", "WRONGTYPE"),
        ("RECO.TOPN live 1", "name a row with OF"),
        ("RECO.TOPN live 1 OF a VERSION 1", "no VERSION"),
        ("RECO.SCAN live 0 VERSION 1", "no VERSION"),
        ("RECO.SCAN live 99", "no scan gave"),
        ("RECO.LOAD live f DATA 1,2,0.5", "holds a live index"),
        ("RECO.ROLLBACK live", "holds a live index"),
        ("RECO.DROP live", "holds a live index"),
    ];
    for (call, cause) in refusals {
        client.fails(call, cause);
    }
    assert_eq!(client.run("DEBUG DIGEST"), digest);
}
