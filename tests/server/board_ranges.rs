//! Whole boards and ranges: `STORE`, `REMRANGE` and `FROM`.

use crate::helpers::indexes::assert_has;
use crate::support::random::rounds;
use crate::support::{Client, Server};
use serde_json::{Value, json};

fn entries(client: &mut Client, key: &str) -> Value {
    serde_json::from_str(client.run(&format!("RECO.TOPN {key} 99 JSON")).as_str().unwrap()).unwrap()
}

#[test]
fn random_stores_and_range_removals_agree_with_sorted_sets() {
    let server = Server::start();
    let mut client = Client::connect(server.port, 3);
    for mut rng in rounds(60) {
        client.run("FLUSHALL");
        for day in 0..3 {
            let members = rng.choice([9, 200, 200, 900, 900]).unwrap();
            for _ in 0..rng.usize(..3) {
                let pairs: String = (0..members)
                    .map(|_| format!(" {} {}", f64::from(rng.i8(..)) / 4.0, rng.usize(..members)))
                    .collect();
                client.run_each(&format!("ZADD z{day}{pairs}; RECO.BOARD.ADD b{day}{pairs}"));
            }
        }
        let days: Vec<_> = (0..rng.usize(1..5)).map(|_| rng.usize(..3)).collect();
        let weights: String = days.iter().map(|_| format!(" {}", f64::from(rng.i8(-4..5)) / 2.0)).collect();
        let sources: String =
            days.iter().map(|day| format!(" {}{day}", rng.choice(["b", "b", "z"]).unwrap())).collect();
        let (ours, theirs) = rng.choice([("SUM", "SUM"), ("BEST", "MAX")]).unwrap();
        let (inter, command) = rng.choice([("", "ZUNIONSTORE"), ("INTER", "ZINTERSTORE")]).unwrap();
        let start = format!("{}{sources} WEIGHTS{weights} AGGREGATE", days.len());
        let len = client.run(&format!("{command} expected {} {theirs}", start.replace('b', "z")));
        assert_eq!(client.run(&format!("RECO.BOARD.STORE set {start} {ours} {inter} ZSET")), len);
        assert_eq!(client.run("ZRANGE set 0 -1 WITHSCORES"), client.run("ZRANGE expected 0 -1 WITHSCORES"));
        assert_eq!(client.run(&format!("RECO.BOARD.STORE b0 {start} {ours} {inter}")), len);

        for _ in 0..4 {
            assert_eq!(
                client.run("RECO.TOPN b0 999 WITHSCORES"),
                client.run("ZREVRANGE expected 0 -1 WITHSCORES")
            );
            let [one, other] = [(); 2].map(|()| rng.i32(-60..60));
            let (ours, theirs) = if rng.bool() {
                (format!("RANK {one} {other}"), format!("RANK expected {} {}", -1 - other, -1 - one))
            } else {
                let bounds = format!("{}{one} {}{other}", &"("[rng.usize(..2)..], &"("[rng.usize(..2)..]);
                (format!("SCORE {bounds}"), format!("SCORE expected {bounds}"))
            };
            let removed = client.run(&format!("RECO.BOARD.REMRANGE b0 {ours}"));
            assert_eq!(removed, client.run(&format!("ZREMRANGEBY{theirs}")), "{ours}");
        }
    }
}

/// A copy without a cap reads every member, so its top is the oracle.
#[test]
fn random_capped_copies_are_the_top_of_a_whole_copy() {
    let server = Server::start();
    let mut client = server.client();
    for mut rng in rounds(150) {
        let columns = rng.usize(1..3);
        let [from, into] = [(); 2].map(|()| {
            let order: Vec<_> = (0..columns).map(|_| rng.choice(["ASC", "DESC"]).unwrap()).collect();
            let (ties, int) = (rng.choice(["MEMBER", "FIRST"]).unwrap(), rng.choice(["", "INT"]).unwrap());
            format!("ORDER {} TIES {ties} {int}", order.join(","))
        });
        client.run_each(&format!("FLUSHALL; RECO.BOARD.CREATE source {from}"));
        let spread = rng.choice([2, 30]).unwrap();
        client.run_all((0..rng.choice([5, 300]).unwrap()).map(|_| {
            let score: Vec<_> = (0..columns).map(|_| rng.u8(..spread).to_string()).collect();
            format!("RECO.BOARD.ADD source {} {}", score.join(","), rng.u16(..))
        }));
        let cap = rng.usize(1..60);
        client.run(&format!("RECO.BOARD.CREATE whole {into} FROM source"));
        client.run(&format!("RECO.BOARD.CREATE capped {into} CAP {cap} FROM source"));
        let top = client.run(&format!("RECO.TOPN whole {cap} WITHSCORES"));
        assert_eq!(client.run("RECO.TOPN capped 99 WITHSCORES"), top, "{from} into {into}");
    }
}

#[test]
fn a_store_has_the_settings_of_the_first_board() {
    let server = Server::start();
    let mut client = server.client();
    client.run_each(
        "RECO.BOARD.CREATE race ORDER ASC INT TIES FIRST CAP 3; RECO.BOARD.ADD race 5 z 9007199254740993 big;
         ZADD z 5 a 5 b 7 z; SET out x EX 99",
    );
    assert_eq!(client.run("RECO.BOARD.STORE out 3 missing race z AGGREGATE BEST"), 3);
    assert_eq!(entries(&mut client, "out"), json!([["z", 5], ["a", 5], ["b", 5]]));
    assert_has(&client.map("RECO.INFO out"), json!({"order": "ASC", "ties": "FIRST", "int": 1, "cap": 3}));
    assert_eq!(client.run_each("TTL out; RECO.BOARD.ADD out 5 0"), [-1, 0]);
    client.run("RECO.BOARD.STORE out 2 race race WEIGHTS 2 1");
    assert_eq!(entries(&mut client, "out"), json!([["z", 15], ["big", 27_021_597_764_222_979_i64]]));
    assert_eq!(client.run("RECO.BOARD.REMRANGE race SCORE 9007199254740992 (9007199254740993"), 0);
    assert_eq!(client.run("RECO.BOARD.REMRANGE race SCORE (9007199254740992 +inf"), 1);

    client.run_each("RECO.BOARD.CREATE league ORDER DESC,ASC; RECO.BOARD.ADD league 3,1 a 3,0.5 b 1,inf c");
    client.run("RECO.BOARD.STORE out 2 league league WEIGHTS 2 -1");
    assert_eq!(entries(&mut client, "out"), json!([["b", [3.0, 0.5]], ["a", [3.0, 1.0]], ["c", [1.0, 0.0]]]));
    assert_eq!(client.run_each("RECO.BOARD.STORE out 2 race missing INTER; EXISTS out"), [0, 1]);
    assert_eq!(client.run_each("RECO.BOARD.STORE out 1 missing; EXISTS out"), [0, 0]);
    assert_eq!(client.run_each("RECO.BOARD.STORE out 1 missing ZSET AT 5; EXISTS out"), [0, 0]);
}

#[test]
fn trending_boards_add_up_at_their_own_times() {
    let server = Server::start();
    let mut client = server.client();
    client.run_each(
        "RECO.BOARD.CREATE one HALFLIFE 1; RECO.BOARD.ADD one AT 1000 8 a 2 b; RECO.BOARD.CREATE two FROM one;
         RECO.BOARD.ADD two AT 2000 4 b; RECO.BOARD.STORE sum 2 one two WEIGHTS 1 0.5;
         RECO.BOARD.STORE set 1 sum ZSET AT 3000",
    );
    assert_eq!(entries(&mut client, "set"), json!([["a", 3.0], ["b", 1.5]]));
    client.run("RECO.BOARD.ADD sum 5 fresh");
    assert_eq!(
        client.run_each("RECO.COUNT sum MAXSCORE 0.1; RECO.BOARD.REMRANGE sum SCORE -inf 0.1"),
        [2, 2]
    );
}

#[test]
fn a_copy_of_a_board_keeps_the_settings_that_are_not_given_but_for_its_cap() {
    let server = Server::start();
    let mut client = server.client();
    client.run_each("RECO.BOARD.CREATE race ORDER ASC INT TIES FIRST CAP 9; RECO.BOARD.ADD race 2 z 2 a 1 m");
    client.run_each("RECO.BOARD.CREATE copy FROM race; RECO.BOARD.CREATE last ORDER DESC CAP 2 FROM race");
    assert_eq!(entries(&mut client, "copy"), entries(&mut client, "race"));
    assert_has(
        &client.map("RECO.INFO copy"),
        json!({"order": "ASC", "ties": "FIRST", "int": 1, "cap": null}),
    );
    assert_eq!(entries(&mut client, "last"), json!([["z", 2], ["a", 2]]));
}

#[test]
fn scores_that_cannot_be_mixed_are_refused_and_change_nothing() {
    let server = Server::start();
    let mut client = server.client();
    client.run_each(
        "RECO.BOARD.CREATE int INT; RECO.BOARD.ADD int 9223372036854775807 a; RECO.BOARD.CREATE asc ORDER ASC;
         RECO.BOARD.CREATE two ORDER DESC,DESC; RECO.BOARD.CREATE hour HALFLIFE 3600;
         RECO.BOARD.CREATE day HALFLIFE 86400; ZADD z 0.5 a; SADD set a; SET out x",
    );
    let digest = client.run("DEBUG DIGEST");
    let faults = [
        ("STORE out 2 int asc", "same ORDER"),
        ("STORE out 2 int two", "same columns"),
        ("STORE out 2 two z", "columns cannot be mixed"),
        ("STORE out 2 hour day", "same HALFLIFE"),
        ("STORE out 2 int hour", "cannot be mixed with plain"),
        ("STORE out 2 z hour", "cannot be mixed with plain"),
        ("STORE out 1 hour WEIGHTS 0", "positive"),
        ("STORE out 1 int WEIGHTS 0.5", "whole numbers"),
        ("STORE out 1 int WEIGHTS 9007199254740993", "below 2^53"),
        ("STORE out 2 int z", "0.5, which INT"),
        ("STORE out 2 int int", "overflow"),
        ("STORE out 1 int WEIGHTS 2", "overflow"),
        ("STORE out 1 two ZSET", "one column"),
        ("STORE out 1 z AT 5", "AT is only"),
        ("STORE out 2 z z WEIGHTS 1", "once for each key"),
        ("STORE out 0 z", "count must be"),
        ("STORE out 3 z z", "needs a value"),
        ("STORE out 1 set", "WRONGTYPE"),
        ("REMRANGE z RANK 0 -1", "WRONGTYPE"),
        ("REMRANGE int SCORE nan 1", "min must be"),
        ("REMRANGE int LEX a b", "RANK, SCORE"),
        ("CREATE new ORDER ASC FROM two", "columns"),
        ("CREATE new HALFLIFE 1 FROM asc", "HALFLIFE"),
    ];
    for (command, fault) in faults {
        client.fails(&format!("RECO.BOARD.{command}"), fault);
    }
    assert_eq!(client.run("DEBUG DIGEST"), digest);
    assert_eq!(client.run("COMMAND GETKEYS RECO.BOARD.STORE a 2 b c WEIGHTS 1 2"), json!(["a", "b", "c"]));
}

#[test]
fn a_board_that_shrinks_gives_its_memory_back() {
    let server = Server::start();
    let mut client = server.client();
    client.run_all((0..40_000).map(|id| format!("RECO.BOARD.ADD full {} member:{id}", id * 7919 % 40_000)));
    let before = client.stat("used_memory");
    let removals = [
        vec!["RECO.BOARD.REMRANGE board RANK 400 -1".to_owned()],
        vec!["RECO.BOARD.REMRANGE board RANK 0 395".to_owned(); 100],
        (400..40_000).map(|id| format!("RECO.BOARD.REM board member:{id}")).collect(),
    ];
    for removal in removals {
        client.run("COPY full board REPLACE");
        client.run_all(removal);
        assert_eq!(client.run("RECO.COUNT board"), 400);
        assert!(
            client.int("MEMORY USAGE board") < 400 * 80 && client.stat("used_memory") - before < 300_000.0
        );
    }
    client.run("RECO.BOARD.REMRANGE board RANK 100 -1");
    assert!(client.int("MEMORY USAGE board") < 100 * 26);
}
