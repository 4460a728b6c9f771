//! Live indexes: persistence, replication, events and memory.

use crate::helpers::indexes::assert_same_data;
use crate::helpers::storage::assert_each_is_stored;
use crate::support::{Server, wait_until};
use serde_json::{Value, json};

/// The digest, the expiry and every row.
fn readings(server: &Server) -> Value {
    let reads = ["DEBUG DIGEST-VALUE live", "PEXPIRETIME live"].map(String::from);
    let rows = (0..900).map(|id| format!("RECO.TOPN live 99 OF {id} JSON"));
    server.client().run_all(reads.into_iter().chain(rows)).into()
}

fn events(seed: u64, options: &str) -> Vec<String> {
    let mut rng = fastrand::Rng::with_seed(seed);
    let mut id = || (rng.f64().powi(2) * 900.0) as usize;
    let event = |_| format!("RECO.LIVE.ADD live {} SEEDS 3 {} {} {} {options}", id(), id(), id(), id());
    (0..3000).map(event).collect()
}

#[test]
fn every_write_reaches_the_rdb_the_aof_a_replica_and_a_copy() {
    let mut server = Server::with("appendonly yes\naof-use-rdb-preamble no");
    let lines = |text: &str| text.split(';').map(String::from).collect::<Vec<_>>();
    let writes = [
        lines("RECO.LIVE.ADD live 1 SEEDS 0"),
        events(1, "WEIGHT 0.3"),
        lines("DEL live; RECO.LIVE.CREATE live KEEP 30 HALFLIFE 0.5 MAXROWS 700 TTL 9999"),
        events(2, "AT 1234"),
        events(3, ""),
        lines("RECO.LIVE.REM live 0 1 2 500 unknown"),
        lines("RECO.LIVE.ADD live 7 SEEDS 3 0 7 8 WEIGHT 5; RECO.LIVE.ADD live 1 SEEDS 0"),
        events(5, "WEIGHT 5"),
        lines("RPUSH recent 3 4 3 5; RECO.LIVE.ADD live 4 RECENT recent 9 WEIGHT 1e-3; DEL recent"),
        lines("RPUSH seen 7 8; RECO.LIVE.ADD live 899 RECENT seen 10 AT 0; DEL seen"),
        events(4, ""),
    ];
    assert_each_is_stored(&mut server, &writes, readings);

    let (mut client, expected) = (server.client(), readings(&server));
    let (dump, expiry) = (client.bytes("DUMP live"), client.int("PEXPIRETIME live"));
    client.run_each("COPY live copy; RECO.LIVE.REM live 3");
    assert!(readings(&server) != expected);
    client.run("RENAME copy live");
    assert!(readings(&server) == expected);
    client.run(&vec![&b"RESTORE"[..], b"live", expiry.to_string().as_bytes(), &dump, b"REPLACE", b"ABSTTL"]);
    assert!(readings(&server) == expected);
}

#[test]
fn a_replica_needs_neither_the_recent_key_nor_the_clock() {
    let server = Server::start();
    let replica = server.replica();
    let (mut client, mut behind) = (server.client(), replica.client());
    client.run_each("RECO.LIVE.CREATE live HALFLIFE 0.001; RPUSH recent a b");
    assert_same_data(&server, &replica);
    behind.run_each("CONFIG SET replica-read-only no; DEL recent");
    client.run_each("RECO.LIVE.ADD live c RECENT recent 2; RECO.LIVE.ADD live d SEEDS 1 c; DEL recent");
    assert_same_data(&server, &replica);
    assert_eq!(behind.run("RECO.TOPN live 9 OF a"), json!(["c"]));
}

#[test]
fn writes_are_announced_and_calls_that_change_nothing_are_not() {
    let server = Server::with("notify-keyspace-events Kd");
    let (mut client, mut events) = (server.client(), server.client());
    events.run("SUBSCRIBE __keyspace@0__:live");
    for (name, arguments) in [("create", ""), ("add", "b SEEDS 1 a"), ("rem", "a")] {
        client.run_each(&format!("WATCH live; RECO.LIVE.{name} live {arguments}"));
        assert_eq!(events.receive().unwrap()[2], format!("reco.live.{name}"));
        assert_eq!(client.run_each("MULTI; EXEC")[1], Value::Null);

        let changes = client.info("rdb_changes_since_last_save");
        client.run_each(
            "WATCH live; RECO.LIVE.ADD live b SEEDS 0; RECO.LIVE.REM missing z; RECO.TOPN live 1 OF b",
        );
        assert_eq!(client.info("rdb_changes_since_last_save"), changes);
        assert_eq!(client.run_each("MULTI; EXEC")[1], json!([]));
    }
}

#[test]
fn a_large_live_index_is_counted_and_bounded_and_its_memory_returns() {
    let server = Server::start();
    let mut client = server.client();
    let event = |number: usize| {
        let seeds: String = (1..=10).map(|back| format!(" product-number-{}", number + 10 - back)).collect();
        format!("RECO.LIVE.ADD live product-number-{} SEEDS 10{seeds}", number + 10)
    };
    let before = client.stat("used_memory");
    client.run("RECO.LIVE.CREATE live MAXROWS 20000");
    client.run_all((0..30_000).map(event));
    let (used, reported) = (client.stat("used_memory") - before, client.int("MEMORY USAGE live") as f64);
    assert!((0.85..1.15).contains(&(reported / used)), "{reported} reported, {used} used");

    client.run_all((30_000..90_000).map(event));
    let later = client.stat("used_memory") - before;
    assert!(later < used * 1.1, "it grew from {used} to {later}");
    client.run("UNLINK live");
    wait_until("it is freed in the background", || client.stat("lazyfreed_objects") == 1.0);
    assert!(client.stat("used_memory") - before < used / 10.0);
}

#[test]
fn over_maxmemory_it_can_be_read_and_pruned_but_learns_nothing() {
    let server = Server::start();
    let mut client = server.client();
    client.run_each("RECO.LIVE.ADD live c SEEDS 2 a b; CONFIG SET maxmemory 1");
    client.fails("RECO.LIVE.ADD live d SEEDS 1 a", "OOM");
    client.fails("RECO.LIVE.CREATE other", "OOM");
    assert_eq!(client.run_each("RECO.LIVE.REM live a; RECO.TOPN live 9 OF c"), [json!(1), json!(["b"])]);
}
