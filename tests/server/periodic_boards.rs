//! Boards with `EVERY`, on a real clock. The core's tests cover the turns with the clock passed in.

use crate::helpers::indexes::{assert_has, assert_same_data};
use crate::helpers::storage::assert_each_is_stored;
use crate::support::random::rounds;
use crate::support::{Client, Server, wait_until};
use serde_json::{Value, json};

/// A period of ten years, in seconds. Five have gone by since 1970.
const DECADE: i64 = 315_576_000;

fn now() -> i64 {
    jiff::Timestamp::now().as_millisecond()
}

/// A time in the period that was `ago` decades before the current one.
fn decades_ago(ago: i64) -> i64 {
    now() - ago * DECADE * 1000
}

#[test]
fn random_writes_read_as_the_union_of_a_sorted_set_for_each_period() {
    let server = Server::start();
    let mut client = Client::connect(server.port, 3);
    for mut rng in rounds(8) {
        let (window, is_best) = (rng.i64(1..=4), rng.bool());
        let (ours, theirs) = if is_best { ("BEST", "MAX") } else { ("SUM", "SUM") };
        client.run("FLUSHALL");
        client.run(&format!(
            "RECO.BOARD.CREATE board EVERY {DECADE} WINDOW {window} AGGREGATE {ours} HISTORY 3"
        ));
        for _ in 0..1500 {
            let (ago, score, member) = (rng.i64(0..5), f64::from(rng.i32(-9..40)) / 4.0, rng.u32(..400));
            let at = if ago == 0 { String::new() } else { format!("AT {}", decades_ago(ago)) };
            if rng.u8(..20) == 0 {
                let was_in = (0..4).map(|ago| client.int(&format!("ZREM {ago} {member}"))).max();
                assert_eq!(Some(client.int(&format!("RECO.BOARD.REM board {member}"))), was_in);
                continue;
            }
            let (mode, of_set) = rng
                .choice([("INCR", "INCR"), ("BEST CH", "GT CH"), ("NX", "NX"), ("XX CH", "XX CH")])
                .unwrap();
            let reply = client.run(&format!("RECO.BOARD.ADD board {mode} {at} {score} {member}"));
            let expected =
                if ago < 4 { client.run(&format!("ZADD {ago} {of_set} {score} {member}")) } else { json!(0) };
            assert!(mode == "INCR" || reply == expected);
        }
        let sets: String = (0..window).map(|ago| format!(" {ago}")).collect();
        client.run(&format!("ZUNIONSTORE union {window}{sets} AGGREGATE {theirs}"));
        client.run("ZADD all 1 1 2 2 3 3 4 4 5 5 6 6 7 7 8 8 9 9");
        let ago = rng.i64(0..4);
        for read in [
            "TOPN @ 999 WITHSCORES #",
            "RANK @ 7 SHARED WITHSCORE WITHTOTAL #",
            "AROUND @ 7 2 #",
            "COUNT @ MINSCORE 3 #",
            "RECOMMEND @ # WITHSCORES",
            "TOPN all 9 NOTIN @",
            "TOPN all 9 IN @",
        ] {
            let mut run = |key: &str, more: &str| {
                client.run(&format!("RECO.{}", read.replace('@', key).replace('#', more)))
            };
            assert_eq!(run("board", ""), run("union", ""), "{read}");
            assert!(
                !read.contains('#') || run("board", &format!("AGO {ago}")) == run(&ago.to_string(), ""),
                "{read}"
            );
        }
        client.run_each("RECO.BOARD.STORE stored 1 board ZSET; RECO.BOARD.CREATE copy FROM board");
        let expected = client.run("ZREVRANGE union 0 -1 WITHSCORES");
        assert_eq!(
            client.run_each("ZREVRANGE stored 0 -1 WITHSCORES; RECO.TOPN copy 999 WITHSCORES"),
            vec![expected; 2]
        );
    }
}

#[test]
fn every_write_is_stored_and_replicated() {
    let mut server = Server::with("appendonly yes\nappendfsync always");
    let many: String = (0..900).map(|member| format!(" {} m{member}", member % 7)).collect();
    let writes = [
        vec![
            format!("RECO.BOARD.CREATE window EVERY {DECADE} WINDOW 2 HISTORY 2 TIES FIRST INT"),
            format!("RECO.BOARD.ADD window AT {}{many}", decades_ago(1)),
            format!("RECO.BOARD.ADD window AT {} 5 old", decades_ago(2)),
        ],
        vec!["RECO.BOARD.ADD window INCR 1 m5 6 new".into(), "RECO.BOARD.REM window m6".into()],
        vec!["RECO.BOARD.REMRANGE window RANK 200 -1".into(), "RECO.BOARD.STORE stored 1 window".into()],
        vec![
            format!("RECO.BOARD.CREATE capped EVERY {DECADE} CAP 3 FROM window"),
            "RECO.BOARD.ADD capped 9 z".into(),
        ],
        vec!["RECO.BOARD.REMRANGE window RANK 0 -1".into(), "RECO.BOARD.ADD window 1 afresh".into()],
    ];
    assert_each_is_stored(&mut server, &writes, |server| {
        let reads = "RECO.TOPN window 999 WITHSCORES; RECO.TOPN window 9 AGO 2; RECO.TOPN stored 999; RECO.TOPN capped 9";
        json!(server.client().run_each(reads))
    });
    assert_eq!(server.client().run("RECO.TOPN window 9"), json!(["afresh"]));
    let reads = "RECO.COUNT stored; RECO.TOPN window 9 AGO 2; RECO.TOPN capped 9";
    assert_eq!(server.client().run_each(reads), [json!(200), json!(["old"]), json!(["z", "m13", "m20"])]);
}

/// Gives the server's second and the reply of a read in it, or `None` if the second ended meanwhile.
fn read_within_one_second(client: &mut Client, read: &str) -> Option<(i64, Value)> {
    let replies = client.run_all(["TIME", read, "TIME"].map(String::from));
    (replies[0][0] == replies[2][0])
        .then(|| (replies[0][0].as_str().unwrap().parse().unwrap(), replies[1].clone()))
}

#[test]
fn a_window_turns_with_no_write_on_a_replica_that_hears_nothing_and_then_frees_its_memory() {
    let server = Server::with("appendonly yes\nappendfsync always");
    let (mut client, replica) = (server.client(), server.replica());
    client.run("RECO.BOARD.CREATE board EVERY 1 WINDOW 2");
    let bytes = |client: &mut Client| client.map("RECO.INFO board")["bytes"].as_u64().unwrap();
    let nearly_empty = bytes(&mut client) + 1000;
    // Ahead of the clock, each of three seconds gets 500 members of its own.
    let first = now() / 1000 + 4;
    for second in first..first + 3 {
        let pairs: String = (0..500).map(|member| format!(" 1 {second}:{member}")).collect();
        client.run(&format!("RECO.BOARD.ADD board AT {}{pairs}", 1000 * second));
    }
    assert_same_data(&server, &replica);
    client.run("CLIENT PAUSE 100000 WRITE");
    let mut readers = [server.client(), replica.client()];
    wait_until("the window has passed over all the members", || {
        readers.iter_mut().filter_map(|reader| read_within_one_second(reader, "RECO.COUNT board")).any(
            |(second, count)| {
                let covered =
                    (first..first + 3).filter(|written| (second - 1..=second).contains(written)).count();
                assert_eq!(count, 500 * covered, "{} seconds after the first", second - first);
                second > first + 3
            },
        )
    });
    client.run_each("CLIENT UNPAUSE; RECO.BOARD.ADD board 1 last");
    assert_eq!(
        client.run(&format!("RECO.BOARD.ADD board AT {} WITHRANK 1 late", 1000 * first)),
        json!([null])
    );
    for reader in &mut readers {
        wait_until("the periods are freed", || bytes(reader) < nearly_empty);
    }
    assert_same_data(&server, &replica);
}

#[test]
fn a_store_replays_as_of_its_own_period() {
    let mut server = Server::with("appendonly yes\nappendfsync always");
    let mut client = server.client();
    client.run("RECO.BOARD.CREATE board EVERY 1 WINDOW 2");
    wait_until("a store has seen the member", || {
        client.run_each("RECO.BOARD.ADD board 1 a; RECO.BOARD.STORE stored 1 board")[1] == 1
    });
    wait_until("the member has left the window", || client.int("RECO.COUNT board") == 0);
    server.restart();
    assert_eq!(server.client().run_each("RECO.TOPN stored 9; RECO.TOPN board 9"), [json!(["a"]), json!([])]);
}

#[test]
fn a_turn_invalidates_client_side_caches_on_a_replica_too() {
    let server = Server::start();
    let replica = server.replica();
    server.client().run_each(
        "RECO.BOARD.CREATE board EVERY 1 HISTORY 1000; RECO.BOARD.ADD board 1 a; RENAME board moved",
    );
    assert_same_data(&server, &replica);
    for server in [&server, &replica] {
        let [mut listener, mut reader] = [(); 2].map(|()| server.client());
        let id = listener.int("CLIENT ID");
        listener.run("SUBSCRIBE __redis__:invalidate");
        reader.run(&format!("CLIENT TRACKING ON REDIRECT {id}"));
        for _ in 0..2 {
            reader.run("RECO.TOPN moved 9");
            assert_eq!(listener.receive().unwrap()[2], json!(["moved"]));
        }
    }
}

#[test]
fn settings_are_shown_or_refused_with_the_reason() {
    let server = Server::start();
    let mut client = server.client();
    client.run_each(
        "RECO.BOARD.CREATE week EVERY week ZONE asia/kolkata WINDOW 4 INT; RECO.BOARD.ADD plain 1 a",
    );
    let info = client.map("RECO.INFO week");
    assert_has(
        &info,
        json!({"every": "WEEK", "zone": "Asia/Kolkata", "window": 4, "aggregate": "SUM", "history": 3}),
    );
    let [start, end] = ["period_start", "period_end"].map(|field| info[field].as_i64().unwrap());
    let start_in_india = jiff::Timestamp::from_millisecond(start).unwrap().in_tz("Asia/Kolkata").unwrap();
    assert_eq!(
        (start_in_india.strftime("%A %T").to_string(), end - start),
        ("Monday 00:00:00".into(), 604_800_000)
    );
    assert_eq!(client.run("RECO.TOPN missing 9 AGO 1"), json!([]));

    for (command, cause) in [
        ("BOARD.CREATE new EVERY DAY HALFLIFE 60", "HALFLIFE cannot be used with EVERY"),
        ("BOARD.CREATE new EVERY DAY WINDOW 7 CAP 9", "CAP cannot be used with WINDOW"),
        ("BOARD.CREATE new EVERY DAY WINDOW 7 HISTORY 5", "HISTORY of at least 6"),
        ("BOARD.CREATE new EVERY 3600 ZONE Europe/Paris", "ZONE needs EVERY DAY"),
        ("BOARD.CREATE new EVERY DAY ZONE Paris", "ZONE must be"),
        ("BOARD.CREATE new EVERY YEAR", "EVERY must be"),
        ("BOARD.CREATE new EVERY 0", "EVERY must be"),
        ("BOARD.CREATE new WINDOW 7", "need EVERY"),
        ("BOARD.CREATE new EVERY DAY AGGREGATE BEST", "needs WINDOW"),
        ("BOARD.ADD week 1 a 9223372036854775807 b", "overflow"),
        ("BOARD.ADD plain AT 5 1 a", "HALFLIFE or EVERY"),
        ("BOARD.STORE new 1 week ZSET AT 5", "read as it is now"),
        ("TOPN week 9 AGO 4", "HISTORY of 3"),
        ("RECOMMEND plain AGO 1", "a board with EVERY"),
        ("TOPN week 9 AGO 1 OF a", "AGO reads a board"),
        ("RECOMMEND week SEEDS 1 a AGO 1", "AGO reads a board"),
    ] {
        client.fails(&format!("RECO.{command}"), cause);
    }
    assert_eq!(client.run_each("EXISTS new; RECO.COUNT week"), [0, 0]);
}
