//! Shops and shoppers: persistence, replication, events and memory.

use crate::helpers::catalogs::SAMPLE;
use crate::helpers::indexes::assert_same_data;
use crate::helpers::shops::{NOON, TOP, as_a_word, as_json, definition, page, tea_shop, track};
use crate::helpers::storage::assert_each_is_stored;
use crate::support::Server;
use serde_json::{Value, json};

/// The digest, and what the shop and each shopper answer.
fn readings(server: &Server) -> Value {
    let mut client = server.client();
    let mut readings =
        vec![client.run("DEBUG DIGEST"), as_json(&mut client, "RECO.SHOP.STATS shop")["experiments"].take()];
    for shopper in ["ann", "bob", "cy"] {
        readings.extend(client.run_each(&format!(
            "PEXPIRETIME {shopper}; RECO.PAGE shop top {shopper}; RECO.PAGE shop home {shopper}"
        )));
    }
    readings.into()
}

/// The command that sets the usual definition with boards of all kinds, and with this name for its experiment.
fn setting(experiment: &str) -> String {
    let mut definition = definition();
    definition["pages"]["home"]["experiment"] = json!(experiment);
    definition["learn"]["fading"] = json!({"weights": {"view": 0.3}, "halflife": "1s"});
    definition["count"]["trend"] = json!({"weights": {"view": 0.1}, "halflife": "1s"});
    definition["count"]["week"] = json!({"weights": {"view": 2}, "window": "7d"});
    format!("RECO.SHOP.SET shop {}", as_a_word(&definition))
}

#[test]
fn every_write_reaches_the_rdb_the_aof_a_replica_and_a_copy() {
    let mut server = Server::with("appendonly yes\naof-use-rdb-preamble no");
    server.client().run(&("RECO.CATALOG.LOAD products f DATA", SAMPLE));
    let tracks =
        |events: &str| events.split(';').map(|event| format!("RECO.TRACK shop {event}")).collect::<Vec<_>>();
    let writes = [
        vec![format!("RECO.BOARD.ADD top {TOP}"), setting("first")],
        tracks("ann view 1 101; ann view 2 102 unknown; ann view 1 101; ann basket 2 201 202"),
        tracks("ann shown 2 101 102 PAGE home; ann shown 1 101 PAGE home; bob shown 1 103 PAGE home"),
        tracks(&format!("bob view 2 103 302 PAGE home AT {NOON}; bob shown 1 103 PAGE top AT {NOON}")),
        tracks("ann basket 1 201 UNDO; ann purchase 2 102 202"),
        vec![setting("second")],
        [
            vec!["DEL together fading trend week sold".into()],
            tracks("bob view 1 401; bob purchase 1 401; bob shown 0 PAGE home"),
        ]
        .concat(),
        vec!["RECO.SHOP.MERGE shop bob ann".into()],
        vec!["RECO.SHOP.MERGE shop ann cy".into()],
    ];
    assert_each_is_stored(&mut server, &writes, readings);

    let (mut client, expected) = (server.client(), readings(&server));
    for key in ["shop", "cy"] {
        let (dump, expiry) =
            (client.bytes(&("DUMP", key)), client.int(&("PEXPIRETIME", key)).max(0).to_string());
        client.run_each(&format!("COPY {key} copy; DEL {key}; RENAME copy {key}"));
        assert_eq!(readings(&server), expected);
        client.run(&vec![&b"RESTORE"[..], key.as_bytes(), expiry.as_bytes(), &dump, b"REPLACE", b"ABSTTL"]);
        assert_eq!(readings(&server), expected);
    }
}

#[test]
fn a_replica_needs_no_catalogue_to_follow_and_counts_its_own_pages() {
    let (server, mut client) = tea_shop();
    let replica = server.replica();
    let mut behind = replica.client();
    track(&mut client, "ann purchase 1 101");
    assert_same_data(&server, &replica);
    assert_eq!(page(&mut behind, "top ann"), "102 103 201");
    behind.fails("RECO.TRACK shop ann view 1 101", "READONLY");
    let served = [&mut client, &mut behind]
        .map(|client| as_json(client, "RECO.SHOP.STATS shop")["pages"][1]["served"].take());
    assert_eq!(served, [0, 1]);

    behind.run_each("CONFIG SET replica-read-only no; DEL products");
    client.run_all((0..50).map(|_| String::from("RECO.TRACK shop ann purchase 2 102 103 PAGE top")));
    client.run("DEL products");
    assert_same_data(&server, &replica);
}

#[test]
fn writes_are_announced_but_for_the_shops_counts() {
    let (server, mut client) = tea_shop();
    let mut events = server.client();
    client.run("CONFIG SET notify-keyspace-events Ed");
    events.run("PSUBSCRIBE __keyevent@0__:*");
    client.run_each(
        "WATCH shop; RECO.TRACK shop ann purchase 2 101 102 PAGE top; RECO.SHOP.MERGE shop ann bob",
    );
    assert_eq!(client.run_each("MULTI; EXEC")[1], json!([]));
    client.run(&("RECO.SHOP.SET shop", definition().to_string()));
    let expected = [
        ("track", "ann"),
        ("live.add", "together"),
        ("board.add", "sold"),
        ("shop.merge", "bob"),
        ("shop.set", "shop"),
    ];
    for (event, key) in expected {
        let message = events.receive().unwrap();
        assert_eq!([&message[2], &message[3]], [&format!("__keyevent@0__:reco.{event}"), key]);
    }
}

#[test]
fn a_large_number_of_shoppers_take_the_memory_that_they_report() {
    let (_server, mut client) = tea_shop();
    let ids: String = (0..100).map(|id| format!(" sku-{id}")).collect();
    let before = client.stat("used_memory");
    client.run_all((0..5000).map(|shopper| format!("RECO.TRACK shop u{shopper} view 100{ids}")));
    let (used, reported) =
        ((client.stat("used_memory") - before) / 5000.0, client.int("MEMORY USAGE u1") as f64);
    assert!((0.7..1.1).contains(&(reported / used)), "{reported} reported, {used} used");
}

#[test]
fn over_maxmemory_pages_are_served_and_events_refused() {
    let (_server, mut client) = tea_shop();
    client.run("CONFIG SET maxmemory 1");
    client.fails("RECO.TRACK shop ann view 1 101", "OOM");
    assert_eq!(page(&mut client, "top ann"), "101 102 103");
}
