//! Catalogues: persistence, replication, events and memory.

use crate::helpers::catalogs::{product_file, shop};
use crate::helpers::storage::assert_each_is_stored;
use crate::support::{Server, wait_until};
use serde_json::{Value, json};

/// The digest, the expiry, and reads that use the index of each field.
fn readings(server: &Server) -> Value {
    let reads = "DEBUG DIGEST-VALUE products; PEXPIRETIME products; RECO.CATALOG.GET products p1 p8000 p9x new;
        RECO.TOPN products 50 BY price FILTER .sale&&'t1'in.tags JSON; RECO.TOPN products 50 BY added ASC JSON;
        RECO.TOPN products 50 OF p8191 ALIKE category,tags,stock JSON";
    server.client().run_each(reads).into()
}

#[test]
fn every_write_reaches_the_rdb_the_aof_a_replica_and_a_copy() {
    let mut server = Server::with("appendonly yes\naof-use-rdb-preamble no");
    server.put("first.csv", product_file(0..9000, 0));
    server.put("second.csv", product_file(1000..10_000, 1));
    server.put("patch.csv", "id,stock,colour\np8000,77,red\np8191,,\nnew,1,blue\n");
    let lines = |text: &str| text.split(';').map(String::from).collect::<Vec<_>>();
    let writes = [
        lines(
            r#"RECO.CATALOG.SET products p1 {"category":"a","stock":1,"price":1,"added":"2026-01-01"} p2 {"sale":true,"tags":[]}"#,
        ),
        lines("RECO.CATALOG.LOAD products first.csv TTL 9999"),
        (0..2500)
            .map(|id| format!(r#"RECO.CATALOG.SET products p{id}x {{"price":{id}.5,"note":"n{id}"}}"#))
            .collect(),
        lines("RECO.CATALOG.INCR products p8000 price 0.1; RECO.CATALOG.INCR products p8000 views -3"),
        lines("RECO.CATALOG.LOAD products patch.csv PATCH"),
        (0..7000).map(|id| format!("RECO.CATALOG.REM products p{id}")).collect(),
        lines("RECO.CATALOG.LOAD products second.csv TTL 0"),
    ];
    assert_each_is_stored(&mut server, &writes, readings);

    let (mut client, expected) = (server.client(), readings(&server));
    let dump = client.bytes("DUMP products");
    client.run_each("COPY products copy; RECO.CATALOG.REM products p8000");
    assert!(readings(&server) != expected);
    client.run("RENAME copy products");
    assert!(readings(&server) == expected);
    client.run(&vec![&b"RESTORE"[..], b"products", b"0", &dump, b"REPLACE"]);
    assert!(readings(&server) == expected);
}

#[test]
fn writes_are_announced_and_calls_that_change_nothing_are_not() {
    let (server, mut client) = shop();
    let mut events = server.client();
    client.run("CONFIG SET notify-keyspace-events Kd");
    events.run("SUBSCRIBE __keyspace@0__:products");
    let writes = [
        ("set", "a {}"),
        ("incr", "a n 1"),
        ("rem", "101"),
        ("load", "products.csv PATCH"),
        ("load", "products.csv"),
    ];
    for (name, arguments) in writes {
        client.run_each(&format!("WATCH products; RECO.CATALOG.{name} products {arguments}"));
        assert_eq!(events.receive().unwrap()[2], format!("reco.catalog.{name}"));
        assert_eq!(client.run_each("MULTI; EXEC")[1], Value::Null);

        let changes = client.info("rdb_changes_since_last_save");
        client.run_each(
            "WATCH products; RECO.CATALOG.REM products z; RECO.CATALOG.LOAD products products.csv DRYRUN",
        );
        assert_eq!(client.info("rdb_changes_since_last_save"), changes);
        assert_eq!(client.run_each("MULTI; EXEC")[1], json!([]));
    }
}

#[test]
fn a_large_catalogue_is_counted_and_its_memory_returns() {
    let (server, mut client) = shop();
    server.put("large.csv", product_file(0..200_000, 0));
    let before = client.stat("used_memory");
    for _ in 0..2 {
        client.run("RECO.CATALOG.LOAD large large.csv");
        let reported = client.int("MEMORY USAGE large") as f64;
        wait_until("the memory in use is what is reported", || {
            (0.8..1.15).contains(&(reported / (client.stat("used_memory") - before)))
        });
    }
    let used = client.stat("used_memory") - before;
    client.run("UNLINK large");
    wait_until("it is freed", || client.stat("used_memory") - before < used / 10.0);
}

#[test]
fn a_large_file_that_does_not_fit_under_maxmemory_is_refused() {
    let (server, mut client) = shop();
    server.put("large.csv", product_file(0..200_000, 0));
    let limit = client.stat("used_memory") + 3e6;
    client.run(&format!("CONFIG SET maxmemory {limit}"));
    client.fails("RECO.CATALOG.LOAD large large.csv", "OOM");
    assert_eq!(client.run("KEYS *"), json!(["products"]));
}

#[test]
fn over_maxmemory_it_can_be_read_and_pruned_but_not_grown() {
    let (_server, mut client) = shop();
    client.run("CONFIG SET maxmemory 1");
    for write in ["SET products a {}", "INCR products a n 1", "LOAD products products.csv"] {
        client.fails(&format!("RECO.CATALOG.{write}"), "OOM");
    }
    assert_eq!(client.run_each("RECO.CATALOG.REM products 101; RECO.COUNT products"), [1, 8]);
}
