//! What each released format stored still opens. The files in `tests/fixtures` never change.

use crate::helpers::catalogs::item;
use crate::helpers::indexes::{FIRST, assert_has};
use crate::helpers::networks::{page, run, seen};
use crate::helpers::shops::as_json;
use crate::support::{Client, Server};
use serde_json::json;
use std::fs;

fn server_from(file: &str) -> Server {
    let (name, config) =
        if file.ends_with(".rdb") { ("dump.rdb", "") } else { ("appendonly.aof", "appendonly yes") };
    let fixture = format!("{}/tests/fixtures/{file}", env!("CARGO_MANIFEST_DIR"));
    Server::prepared(config, |dir| _ = fs::copy(fixture, dir.join(name)).unwrap())
}

/// A server started from the fixture's RDB, and one from its AOF.
fn servers(fixture: &str) -> [Server; 2] {
    ["rdb", "aof"].map(|ending| server_from(&format!("{fixture}.{ending}")))
}

/// The servers of [`servers`], and one from the AOF that holds the fixture's writes as they were replicated.
fn servers_with_writes(fixture: &str) -> impl Iterator<Item = Server> {
    servers(fixture).into_iter().chain([server_from(&format!("{fixture}-writes.aof"))])
}

#[test]
fn shop_and_shopper_format_1_open_from_an_rdb_and_an_aof_and_their_writes_replay() {
    for server in servers_with_writes("shop-1") {
        let mut client = server.client();
        let ann = json!({
            "history": {"view": ["sku-2", "1"], "buy": ["3"]},
            "impressions": 1,
            "resting": [{"id": "4", "since": 1_767_268_800_004_i64}],
            "experiments": [{"name": "first", "arm": "b", "converted": 1}],
        });
        assert_has(&as_json(&mut client, "RECO.INFO ann"), ann);
        let stats = as_json(&mut client, "RECO.SHOP.STATS shop");
        assert_has(&stats["experiments"][0], json!({"name": "first", "running": 0}));
        assert_has(&stats["experiments"][0]["arms"][1], json!({"shoppers": 1, "converted": 1}));
        assert_eq!(stats["pages"][0]["days"], json!([{"day": "2026-01-01", "impressions": 3, "clicks": 1}]));
        assert_eq!(client.run("RECO.TOPN sold 9 JSON"), "[[6,1.0],[3,1.0]]");

        // The fingerprints still mean the same: the report is known, and the item's second impression starts a rest.
        client.run("RECO.TRACK shop ann shown 2 4 5 PAGE home AT 1767268800003");
        assert_eq!(
            client.run("RECO.PAGE shop home ann RECIPE @items ITEMS 4 3 4 5 7"),
            json!(["5", "7", "4"])
        );
        client.run("RECO.TRACK shop ann shown 1 5 PAGE home");
        assert_eq!(
            client.run("RECO.PAGE shop home ann RECIPE @items ITEMS 4 3 4 5 7"),
            json!(["7", "4", "5"])
        );
        assert_eq!(client.run("RECO.TRACK shop ann buy 2 6 8 AT 1767268800009"), 1);
    }
}

#[test]
fn board_format_2_opens_from_an_rdb_and_an_aof_and_its_writes_replay() {
    for server in servers_with_writes("board-2") {
        let mut client = server.client();
        client.run("RECO.BOARD.ADD century 3 zz");
        assert_eq!(client.run("RECO.TOPN century 9 JSON"), r#"[["z",3],["a",3],["zz",3]]"#);
        assert_eq!(client.run("RECO.TOPN plain 9"), json!(["z", "a"]));
        assert_eq!(client.run("RECO.TOPN months 9 WITHSCORES"), json!(["b", "9", "a", "2"]));
        assert_has(
            &client.map("RECO.INFO months"),
            json!({"every": "MONTH", "zone": "Europe/Berlin", "history": 999}),
        );
    }
}

#[test]
fn board_format_1_opens_from_an_rdb_and_an_aof() {
    for server in servers("board-1") {
        let mut client = server.client();
        client.run("RECO.BOARD.ADD league 3,1 zz");
        let league = r#"[["z",[3,1]],["a",[3,1]],["zz",[3,1]],["b",[-9007199254740993,0]]]"#;
        assert_eq!(client.run("RECO.TOPN league 9 JSON"), league);
        assert_eq!(client.run("RECO.TOPN plain 9 WITHSCORES"), json!(["a", "0.5", "b", "-inf"]));
        assert_eq!(client.run("RECO.TOPN trend 9"), json!(["new", "old"]));
        assert_has(&client.map("RECO.INFO trend"), json!({"cap": 2, "halflife": "60"}));
    }
}

/// The third file has the records of loads and of a patch, and the commands as they were sent.
#[test]
fn catalog_format_1_opens_from_an_rdb_and_an_aof_and_its_writes_replay() {
    for server in servers_with_writes("catalog-1") {
        let mut client = server.client();
        let mug = json!({
            "name": "茶杯", "zip": "12", "price": 0.3, "ean": 18446744073709551615_u64, "sale": true,
            "added": "2026-01-31T10:30:00.25Z", "tags": ["a", "b"], "views": -2,
        });
        let jug = json!({"zip": "7", "price": -9007199254740993_i64, "added": "1965-03-01", "tags": [], "colour": "red"});
        assert_eq!(["mug", "jug", "gone"].map(|id| item(&mut client, id)), [mug, jug, json!(null)]);
        assert_eq!(client.run("RECO.TOPN products 9 BY price ASC"), json!(["jug", "mug"]));
        assert_has(&client.map("RECO.INFO products"), json!({"items": 2, "id_column": "sku"}));

        // It remembers which fields its file had, and which type was given.
        client.fails(&("RECO.CATALOG.LOAD products f DATA", "sku,zip\nmug,1\njug,2\n"), "lacks the field");
        client.run(&("RECO.CATALOG.LOAD products f FIELDS zip DATA", "sku,zip\nmug,1\njug,2\n"));
        assert_eq!(item(&mut client, "mug"), json!({"zip": "1", "views": -2}));
    }
}

#[test]
fn feed_format_1_opens_from_an_rdb_and_an_aof() {
    for server in servers("feed-1") {
        let mut client = Client::connect(server.port, 3);
        assert_has(
            &client.map("RECO.INFO net"),
            json!({"entities": 7, "connections": 3, "activities": 6, "keep": 5, "length": 9, "period": 60.0}),
        );
        assert_eq!(
            run(&mut client, "FOLLOWING me WITHSCORES"),
            json!([[["shop", 1.0], ["a", 1.0], ["b", 0.3]]])
        );
        run(&mut client, "POST a says hat AT 3000 DATA again; POST me likes cup AT 2000");
        let expected = [
            "b meets a by_connection",
            "a says hat by_connection chat",
            "me likes cup by_viewer",
            "b buys hat by_connection private",
            "a says hat by_connection chat",
            "a likes cup by_connection",
        ];
        assert_eq!(seen(&mut client, "GET me"), expected);
        assert_eq!(seen(&mut client, "LOG 店主 AS 店主").len(), 3);
        assert_has(&client.map("RECO.INFO net"), json!({"reserve": 0}));
        assert_has(
            &page(&mut client, "LOG hat AS hat HYDRATE").1[0]["activities"][1],
            json!({"time": 2000, "data": "你好", "subject_data": null, "object_data": "{\"price\":9}"}),
        );
    }
}

/// The file has a flood of likes, a post made again with `PRIVATE`, and an expiry by count.
#[test]
fn the_writes_of_feed_format_1_replay_as_they_did() {
    let mut server = server_from("feed-1-writes.aof");
    for _ in 0..2 {
        let mut client = Client::connect(server.port, 3);
        assert_has(&client.map("RECO.INFO net"), json!({"keep": 10, "reserve": 0}));
        let newsfeed = seen(&mut client, "GET fan");
        assert_eq!((newsfeed.len(), &newsfeed[0][..]), (10, "u10 liked star"));
        assert_eq!(client.run("RECO.FEED.COUNT aged a"), json!([1, 1]));
        client.rewrite_aof();
        server.restart();
    }
}

#[test]
fn feed_format_2_opens_from_an_rdb_and_an_aof() {
    for server in servers("feed-2") {
        let mut client = Client::connect(server.port, 3);
        assert_has(&client.map("RECO.INFO net"), json!({"entities": 7, "keep": 2, "reserve": 1}));
        let expected = ["star says hat by_connection chat", "b likes star"];
        assert_eq!(seen(&mut client, "GET me"), expected);
        assert_eq!(seen(&mut client, "LOG star AS star AFTER 3"), ["c likes star about_viewer private"]);
        assert_has(&client.map("RECO.INFO aged"), json!({"activities": 1, "reserve": 100}));
    }
}

/// The file has edits without `DATA` and with an empty one, and events whose times are in seconds.
#[test]
fn the_writes_of_feed_format_2_replay_as_they_did() {
    let server = server_from("feed-2-writes.aof");
    let mut client = Client::connect(server.port, 3);
    let stories = page(&mut client, "LOG a AS a GROUP NONE").1;
    let data: Vec<_> = stories.iter().map(|story| &story["activities"][0]["data"]).collect();
    assert_eq!(json!(data), json!(["four", "", null, null]));
    assert_eq!(seen(&mut client, "LOG a AS a ONLY private"), ["a says hidden by_viewer private"]);
    assert_eq!(client.run_each("RECO.TOPN live 9 OF a; ZSCORE stored a"), [json!(["b"]), json!(1.0)]);
    let edit_and_removal = "POST a says seconds AT 1767225600 PRIVATE; RETRACT a says seconds AT 1767225600";
    assert_eq!(run(&mut client, edit_and_removal), json!([1767225600, 1]));
}

#[test]
fn live_format_1_opens_from_an_rdb_and_an_aof() {
    for server in servers("live-1") {
        let mut client = server.client();
        let described = json!({"type": "live", "rows": 14, "keep": 30, "halflife": "60", "maxrows": 14});
        assert_has(&client.map("RECO.INFO live"), described);
        assert_eq!(client.run("RECO.TOPN plain 9 OF a JSON"), r#"[["c",1.0],["a-longer-id",0.5]]"#);
        assert_eq!(client.run("RECO.TOPN live 3 OF new"), json!(["hub", "1", "2"]));
        // The oldest gives way, and the loans go with their lender.
        client.run_each("RECO.LIVE.ADD live x SEEDS 1 new AT 60000; RECO.LIVE.REM live hub");
        assert_eq!(
            client.run_each("RECO.TOPN live 9 OF new; RECO.LIVE.REM live 11"),
            [json!(["x"]), json!(0)]
        );
    }
}

/// The file has a purchase of a viewed item, and a removed item that came back as a seed.
#[test]
fn the_writes_of_live_format_1_replay_as_they_did() {
    let server = server_from("live-1-writes.aof");
    let mut client = server.client();
    assert_eq!(client.run("RECO.TOPN live 9 OF a JSON"), r#"[["viewed",1.0],["bought",0.5]]"#);
    assert_eq!(client.run("RECO.TOPN live 9 OF b"), json!(["back"]));
    assert_eq!(client.run("RECO.LIVE.ADD live c SEEDS 2 back gone"), 2);
}

#[test]
fn live_format_2_opens_from_an_rdb_and_an_aof() {
    for server in servers("live-2") {
        let mut client = server.client();
        assert_eq!(client.run("RECO.TOPN live 9 OF a JSON"), r#"[["bought",1.0],["viewed",0.5]]"#);
        assert_eq!(client.run("RECO.LIVE.ADD live c SEEDS 3 gone unknown a"), 2);
    }
}

#[test]
fn live_format_3_opens_from_an_rdb_and_an_aof_and_its_writes_replay() {
    for server in servers_with_writes("live-3") {
        let mut client = server.client();
        assert_eq!(client.run("RECO.TOPN live 9 OF a"), json!(["b"]));
        client.run("RECO.UNBLOCK live a-longer-id");
        assert_eq!(client.run("RECO.TOPN live 9 OF a"), json!(["a-longer-id", "b"]));
    }
}

/// The index has had two patches, blocks the id 2, and has had the row 4 erased.
#[test]
fn index_format_5_opens_from_an_rdb_and_an_aof_and_its_writes_replay() {
    for server in servers_with_writes("index-5") {
        let mut client = server.client();
        let described = json!({"versions": ["a+2", "a+1", "a"], "rows": 4, "entries": 6, "blocked": 1});
        assert_has(&client.map("RECO.INFO als"), described);
        assert_has(&client.map("RECO.VERIFY als"), json!({"rows": 4, "ok": 4}));
        client.run("RECO.ROLLBACK als");
        let rows = json!(["[[3,0.25]]", null, "[[4,0.5]]", null, r#"[["a-longer-id",0.75]]"#]);
        assert_eq!(client.run("MGET u:1 u:2 u:3 u:4 u:6"), rows);
        client.run_each("RECO.ROLLBACK als; RECO.UNBLOCK als 2");
        assert_eq!(
            client.run("MGET u:1 u:2 u:4 u:6"),
            json!(["[[2,0.5],[3,0.25]]", "[[3,0.5]]", null, null])
        );
    }
}

#[test]
fn index_format_4_opens_from_an_rdb_and_an_aof() {
    for server in servers("index-4") {
        let mut client = server.client();
        assert_has(
            &client.map("RECO.INFO als"),
            json!({"versions": ["b", "a"], "row_prefix": "new:", "rows": 1}),
        );
        assert_eq!(client.run("RECO.RECOMMEND als SEEDS 1 1"), json!(["1", "x"]));
        client.run("RECO.ROLLBACK als");
        assert_eq!(client.run("MGET old:1 old:2 new:1"), json!(["[[2,0.5]]", "[[3,0.25]]", null]));
        assert_eq!(client.run("RECO.TOPN packed 9 OF k"), json!(["7", "8"]));
    }
}

#[test]
fn index_format_3_opens_from_an_rdb_and_an_aof() {
    for server in servers("index-3") {
        let mut client = server.client();
        let described = json!({"versions": ["b", "a"], "row_prefix": "shop:item:similar:swing:", "rows": 2});
        assert_has(&client.map("RECO.INFO shop:reco:i2i:swing"), described);
        assert_eq!(client.map("RECO.VERIFY reco:interest:hot")["ok"], 1);
        client.run("RECO.ROLLBACK shop:reco:i2i:swing");
        let rows = client.run("MGET shop:item:similar:swing:1 shop:item:similar:swing:4 interest:hot:a:b");
        assert_eq!(rows, json!(["[[2,0.5],[3,0.25]]", null, "[1,2]"]));
    }
}

#[test]
fn an_index_of_an_earlier_format_is_saved_in_the_newest_and_takes_new_loads() {
    for server in servers("index-1") {
        let mut client = server.client();
        let before = [client.run("DEBUG DIGEST"), client.map("RECO.INFO reco:i2i:swing")["versions"].clone()];
        client.run("DEBUG RELOAD");
        assert_eq!(
            [client.run("DEBUG DIGEST"), client.map("RECO.INFO reco:i2i:swing")["versions"].clone()],
            before
        );
        FIRST.load(&mut client, "");
        FIRST.assert_published(&mut client);
        assert_eq!(client.map("RECO.INFO reco:i2i:swing")["versions"], json!(["20260101", "b"]));
    }
}

#[test]
fn index_format_2_opens_from_an_rdb_and_an_aof() {
    for server in servers("index-2") {
        let (mut client, key) = (server.client(), "reco:i2i:swing{42163}");
        let shard = json!({"versions": ["b", "a"], "rows": 2, "foreign": 2, "outdated": ["b", "a"]});
        assert_has(&client.map(&("RECO.INFO", key)), shard);
        assert_eq!(client.map(&("RECO.VERIFY", key))["ok"], 2);
        client.fails(&("RECO.ROLLBACK", key), "a new load");
        assert_eq!(client.run(&("RECO.DROP", key)), 2);
    }
}

#[test]
fn index_format_1_opens_from_an_rdb_and_an_aof() {
    for server in servers("index-1") {
        let mut client = server.client();
        assert_has(
            &client.map("RECO.INFO reco:i2i:swing"),
            json!({"versions": ["b", "a"], "state": "interrupted", "staged_chunks": 1}),
        );
        assert_eq!(client.run("RECO.TOPN reco:interest:hot 9 OF a:b JSON"), r#"["1","2"]"#);
        assert_eq!(client.map("RECO.VERIFY reco:i2i:swing REPAIR")["ok"], 1);
        assert_eq!(
            client.run("GET item:similar:swing:1"),
            r#"[["BANK CHARGES",0.30000000000000004],[3,-1.0]]"#
        );
        client.run("RECO.ROLLBACK reco:i2i:swing");
        assert_eq!(client.run("GET item:similar:swing:1"), "[[2,0.5],[3,0.25]]");
    }
}

#[test]
fn key_format_1_replays_from_an_aof() {
    let fixture = format!("{}/tests/fixtures/key-1.aof", env!("CARGO_MANIFEST_DIR"));
    let server =
        Server::prepared("appendonly yes", |dir| _ = fs::copy(fixture, dir.join("appendonly.aof")).unwrap());
    let mut client = server.client();
    let rows = client.run("MGET item:similar:swing:1 item:similar:swing:2 interest:hot:a:b");
    assert_eq!(rows, json!(["[[3,0.25]]", null, "[1,2]"]));
    assert!(client.int("TTL item:similar:swing:1") > 2_000_000_000);
    assert_eq!(client.int("TTL interest:hot:a:b"), -1);
    assert_eq!(client.map("RECO.VERIFY reco:i2i:swing")["ok"], 1);
}
