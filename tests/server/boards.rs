//! Boards.

use crate::helpers::indexes::{assert_has, assert_same_data};
use crate::support::{Client, Server, random::rounds, wait_until};
use serde_json::json;

fn run(client: &mut Client, lines: &[&str]) -> serde_json::Value {
    client.run_all(lines.iter().map(|line| line.to_string())).into()
}

#[test]
fn random_writes_leave_a_default_board_equal_to_a_sorted_set() {
    let server = Server::start();
    let mut client = Client::connect(server.port, 3);
    for mut rng in rounds(4) {
        let write = |_| match (rng.u8(..4), f64::from(rng.i8(-20..20)) / 4.0, rng.u32(..1500)) {
            (0, score, id) => [format!("ZADD z {score} {id}"), format!("RECO.BOARD.ADD b {score} {id}")],
            (1, score, id) => {
                [format!("ZADD z GT {score} {id}"), format!("RECO.BOARD.ADD b BEST {score} {id}")]
            }
            (2, score, id) => {
                [format!("ZINCRBY z {score} {id}"), format!("RECO.BOARD.ADD b INCR WITHRANK {score} {id}")]
            }
            (_, _, id) => [format!("ZREM z {id}"), format!("RECO.BOARD.REM b {id}")],
        };
        for replies in client.run_all((0..3000).flat_map(write)).chunks(2) {
            assert_eq!(&replies[0], if replies[1].is_array() { &replies[1][0][1] } else { &replies[1] });
        }
        assert_eq!(client.run("RECO.TOPN b 9999 WITHSCORES"), client.run("ZREVRANGE z 0 -1 WITHSCORES"));
        for query in [
            "TOPN # 50 OFFSET 300 BOTTOM MINSCORE 1 WITHRANKS SHARED",
            "TOPN # 9 AMONG 4 1 2 3 4",
            "MRANK # 3 5 6 7 SHARED WITHTOTAL",
            "AROUND # 8 70",
            "TOPN z 9999 IN #",
            "TOPN z 9 NOTIN #",
        ] {
            let [ours, theirs] =
                ["b", "z"].map(|key| client.run(&format!("RECO.{}", query.replace('#', key))));
            assert_eq!(ours, theirs, "{query}");
        }
    }
}

#[test]
fn random_conditions_act_as_those_of_zadd() {
    let server = Server::start();
    let mut client = server.client();
    for mut rng in rounds(600) {
        let (ours, theirs) =
            rng.choice([("", ""), ("NX", "NX"), ("XX", "XX"), ("XX BEST", "XX GT")]).unwrap();
        let counted = if rng.bool() { "CH" } else { "" };
        let pairs: String =
            (0..rng.usize(1..4)).map(|_| format!(" {} {}", rng.u8(..3), rng.u8(..200))).collect();
        let expected = client.run(&format!("ZADD z {theirs} {counted}{pairs}"));
        assert_eq!(
            client.run(&format!("RECO.BOARD.ADD b {ours} {counted}{pairs}")),
            expected,
            "{ours}{pairs}"
        );
    }
    assert_eq!(client.run("RECO.TOPN b 999 WITHSCORES"), client.run("ZREVRANGE z 0 -1 WITHSCORES"));
}

#[test]
fn conditions_leave_a_missing_board_missing() {
    let server = Server::start();
    let mut client = server.client();
    let adds =
        "RECO.BOARD.ADD b NOCREATE 1 a; RECO.BOARD.ADD b XX 1 a; RECO.BOARD.ADD b XX WITHRANK 1 a; EXISTS b";
    assert_eq!(client.run_each(adds), [json!(null), json!(0), json!([null]), json!(0)]);
    client.run_each("RECO.BOARD.CREATE b INT; RECO.BOARD.CREATE one CAP 1; RECO.BOARD.ADD one 5 a");
    assert_eq!(client.run("RECO.BOARD.ADD one CH 1 x 2 x"), 0);
    assert_eq!(client.run("RECO.BOARD.ADD b NOCREATE NX INCR 9223372036854775807 a 1 a"), 1);
    assert_eq!(
        client.run("RECO.BOARD.ADD b XX INCR WITHRANK -9223372036854775805 a 1 b"),
        json!([[0, 2], null])
    );
}

#[test]
fn settings_shape_scores_and_replies() {
    let server = Server::start();
    let mut client = server.client();
    let big = [
        "RECO.BOARD.CREATE big INT CAP 2",
        "RECO.BOARD.ADD big 9007199254740993 a 9007199254740992 b 1 c",
        "RECO.BOARD.ADD big WITHRANK 0 d 9007199254740994 b",
        "RECO.BOARD.CREATE big NX",
    ];
    assert_eq!(run(&mut client, &big), json!(["OK", 2, [null, [0, 9_007_199_254_740_994_i64]], null]));
    let race = [
        "RECO.BOARD.CREATE race ORDER asc,desc TIES FIRST TTL 100",
        "RECO.BOARD.ADD race 9.5,1 z 9.5,1 a 11,1 m 9.5,1 z",
        "RECO.TOPN race 1 WITHSCORES",
        "RECO.RANK race m DENSE",
        "RECO.RECOMMEND race COUNT 2 WITHSCORES",
        "RECO.BOARD.REM race z a m x",
    ];
    assert_eq!(run(&mut client, &race), json!(["OK", 3, ["z", ["9.5", "1"]], 1, ["z", "1", "a", "0.5"], 3]));
    assert_has(
        &client.map("RECO.INFO race"),
        json!({"type": "board", "members": 0, "order": "ASC,DESC", "ties": "FIRST", "cap": null}),
    );
    assert!(client.int("TTL race") > 0 && client.int("MEMORY USAGE big") < 1000);
    assert_eq!(client.run("COMMAND GETKEYS RECO.BOARD.CREATE a INT FROM b"), json!(["a", "b"]));
}

#[test]
fn a_refused_write_changes_nothing() {
    let server = Server::start();
    let mut client = server.client();
    run(
        &mut client,
        &[
            "RECO.BOARD.CREATE int INT",
            "RECO.BOARD.ADD int 9223372036854775806 a",
            "RECO.BOARD.ADD plain inf a",
            "RECO.BOARD.CREATE cap CAP 1",
            "RECO.BOARD.CREATE trend HALFLIFE 1",
            "ZADD z 0.5 a",
        ],
    );
    let digest = client.run("DEBUG DIGEST");
    let faults = [
        ("ADD int INCR 1 b 1 a 1 a", "overflow"),
        ("ADD int 1 b 0.5 c", "0.5"),
        ("ADD plain INCR 1 b -inf a", "NaN"),
        ("ADD new 1 a nan b", "nan"),
        ("ADD new 1,2 a", "one number"),
        ("ADD new 1 a 2", "member"),
        ("ADD new SET INCR 1 a", "only one"),
        ("ADD new AT 5 1 a", "HALFLIFE"),
        ("ADD cap INCR 1 a", "CAP"),
        ("ADD trend 0 a", "positive"),
        ("ADD trend AT 99999999999999 1 a", "60 s"),
        ("ADD z 1 a", "WRONGTYPE"),
        ("REM z a", "WRONGTYPE"),
        ("CREATE int", "exists"),
        ("CREATE new INT FROM z", "0.5"),
        ("ADD new GT 1 a", "BEST keeps"),
        ("ADD new XX LT CH 1 a", "BEST keeps"),
        ("ADD new INCRBY 1 a", "unknown option \"INCRBY\""),
        ("ADD new one a", "one number"),
        ("ADD new NX XX 1 a", "together"),
        ("ADD new NX BEST 1 a", "together"),
        ("CREATE new HALFLIFE 1 FROM z", "FROM"),
        ("CREATE new HALFLIFE 1 INT", "HALFLIFE"),
        ("CREATE new ORDER ASC,ASC,ASC,ASC,ASC,ASC", "ORDER"),
        ("CREATE int NX CAP 0", "CAP"),
    ];
    for (command, fault) in faults {
        client.fails(&format!("RECO.BOARD.{command}"), fault);
    }
    assert_eq!(client.run("DEBUG DIGEST"), digest);
}

#[test]
fn every_write_reaches_the_rdb_the_aof_a_replica_and_a_copy() {
    let mut server = Server::with("appendonly yes\naof-use-rdb-preamble no");
    let replica = Server::start();
    let large = (0..9000).map(|id| format!("{} m{id} ", id % 5)).collect::<String>();
    let writes = [
        "ZADD z 1 a 1 b 2 c",
        "RECO.BOARD.CREATE first TIES FIRST FROM z TTL 9999",
        &format!("RECO.BOARD.ADD first INCR {large}"),
        "RECO.BOARD.REM first m1 a",
        "RECO.BOARD.ADD first 2 late",
        "RECO.BOARD.CREATE trend HALFLIFE 7 TIES FIRST CAP 2",
        "RECO.BOARD.ADD trend 1 a 2 b 3 c",
        "RECO.BOARD.ADD trend BEST AT 1000 1 lost",
        "RECO.BOARD.ADD trend 9 d",
        "RECO.BOARD.ADD new 1 a",
        "RECO.BOARD.ADD first XX CH NOCREATE 3 m2 3 nobody",
        "RECO.BOARD.STORE week 3 first z new WEIGHTS 1 2 3",
        "RECO.BOARD.STORE z 2 trend trend ZSET",
        "RECO.BOARD.STORE trend 2 trend trend WEIGHTS 1 0.3",
        "RECO.BOARD.REMRANGE trend SCORE -inf 5",
        "RECO.BOARD.REMRANGE week RANK 100 -1",
        "RECO.BOARD.CREATE archive CAP 500 FROM first",
        "COPY first copy",
    ];
    for (number, write) in writes.into_iter().enumerate() {
        replica.follow(&server);
        let mut client = server.client();
        client.run(write);
        assert_same_data(&server, &replica);
        let checks = [
            "DEBUG DIGEST",
            "RECO.TOPN first 9999 WITHRANKS DENSE",
            "PEXPIRETIME first",
            "RECO.TOPN trend 9",
        ];
        let expected = run(&mut client, &checks);
        assert!(run(&mut replica.client(), &checks) == expected);
        client.run("DEBUG RELOAD");
        assert!(run(&mut client, &checks) == expected);
        if number % 3 == 0 {
            client.rewrite_aof();
        }
        server.restart();
        assert!(run(&mut server.client(), &checks) == expected, "after {write:.50}");
    }
    let mut client = server.client();
    let dump = client.bytes("DUMP first");
    client.run(&("RESTORE restored 0", dump));
    assert_eq!(client.run("RECO.TOPN restored 9999"), client.run("RECO.TOPN copy 9999"));
}

#[test]
fn writes_are_announced_and_memory_returns() {
    let server = Server::with("notify-keyspace-events Kd");
    let (mut client, mut events) = (server.client(), server.client());
    events.run("SUBSCRIBE __keyspace@0__:small");
    run(
        &mut client,
        &[
            "RECO.BOARD.CREATE small",
            "RECO.BOARD.ADD small 1 a",
            "RECO.BOARD.ADD small 1 a",
            "RECO.BOARD.REM small a",
        ],
    );
    assert_eq!(
        [(); 3].map(|()| events.receive().unwrap()[2].clone()),
        ["reco.board.create", "reco.board.add", "reco.board.rem"]
    );
    client.run_each("RECO.BOARD.ADD source 1 a 2 b; RECO.BOARD.STORE small 1 source");
    assert_eq!(events.receive().unwrap()[2], "reco.board.store");
    assert_eq!(client.run("RECO.BOARD.REMRANGE small RANK 0 0"), 1);
    assert_eq!(events.receive().unwrap()[2], "reco.board.remrange");

    let before = client.stat("used_memory");
    client.run_all((0..50_000).map(|id| format!("RECO.BOARD.ADD large {} m{id}", id * 7919 % 1000)));
    let (used, reported) = (client.stat("used_memory") - before, client.int("MEMORY USAGE large") as f64);
    assert!((0.8..1.2).contains(&(reported / used)), "{reported} reported, {used} used");
    client.run("COPY large copy");
    client.run_all((100..50_000).map(|id| format!("RECO.BOARD.REM large m{id}")));
    assert!((client.int("MEMORY USAGE large") as f64) < used / 5.0);
    client.run("UNLINK copy");
    wait_until("it is freed in the background", || client.stat("lazyfreed_objects") == 1.0);
}
