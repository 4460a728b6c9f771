//! `RECO.LOAD`: an index under any key, with any row prefix or none.

use crate::helpers::configs::AOF;
use crate::helpers::indexes::{FIRST, INDEX, SECOND, assert_has, assert_same_data, row_keys};
use crate::support::{Client, Cluster, Server, wait_until};
use serde_json::{Value, json};

const PAIRS: &str = "1,2,0.5\n1,1,0.75\n2,3,0.25\n";
const OTHER_PAIRS: &str = "1,4,0.5\n3,5,0.25\n3,6,0.125\n";

fn command(arguments: &str, file: &str) -> (String, String) {
    (format!("RECO.LOAD {arguments} DATA"), file.into())
}

fn keys(client: &mut Client) -> Value {
    let mut keys: Vec<String> = serde_json::from_value(client.run("KEYS *")).unwrap();
    keys.sort();
    json!(keys)
}

#[test]
fn row_keys_are_written_only_with_a_prefix_and_expire_only_with_a_ttl() {
    let server = Server::start();
    let mut client = server.client();
    let report = client.map(&command("als f", PAIRS));
    assert_has(&report, json!({"index": "als", "written": 0, "ttl": 0, "items": 3, "changed": null}));
    assert_eq!(keys(&mut client), json!(["als"]));
    assert_eq!(client.run("RECO.TOPN als 9 OF 1 JSON"), "[[1,0.75],[2,0.5]]");

    client.run(&command("als f ROWPREFIX r: PREFIX shop:", PAIRS));
    assert_eq!(client.run("GET shop:r:1"), "[[1,0.75],[2,0.5]]");
    assert_eq!(client.run_each("TTL shop:als; TTL shop:r:1"), [-1, -1]);
    client.run(&command("als f ROWPREFIX r: PREFIX shop: IDSONLY TTL 500", PAIRS));
    assert_eq!(client.run("GET shop:r:1"), "[1,2]");
    assert!(client.int("TTL shop:als") > 400 && client.int("TTL shop:r:2") > 400);
    client.fails(&command("als f", "1,2,0.5"), "by 50% or more");
}

#[test]
fn a_load_without_a_row_prefix_keeps_the_live_version_s_choices() {
    let mut server = Server::with(AOF);
    let replica = server.replica();
    let mut client = server.client();
    client.run(&command("als f ROWPREFIX r: IDSONLY FOR USERS TTL 5000 PREFIX shop:", PAIRS));
    client.run(&command("als f PREFIX shop:", OTHER_PAIRS));
    assert_eq!(json!(row_keys(&mut client, "shop:r:")), json!({"shop:r:1": "[4]", "shop:r:3": "[5,6]"}));
    let kept = json!({"row_prefix": "shop:r:", "ids_only": 1, "for": "users", "ttl": 5000});
    assert_has(&client.map("RECO.INFO shop:als"), kept);
    assert!(client.int("TTL shop:r:3") > 4000);

    client.run(&command("shop:als f FOR ITEMS TTL 0", PAIRS));
    let changed = json!({"row_prefix": "shop:r:", "ids_only": 1, "for": "items", "ttl": 0});
    assert_has(&client.map("RECO.INFO shop:als"), changed.clone());
    assert_same_data(&server, &replica);
    server.restart();
    let mut client = server.client();
    client.run(&command("shop:als f", OTHER_PAIRS));
    assert_has(&client.map("RECO.INFO shop:als"), changed);

    assert_eq!(client.map(&command("shop:als f NOKEYS", PAIRS))["removed"], 2);
    client.run(&command("shop:als f", OTHER_PAIRS));
    assert_eq!(keys(&mut client), json!(["shop:als"]));
}

#[test]
fn a_user_s_row_may_hold_the_item_with_that_user_s_number() {
    let server = Server::start();
    let mut client = server.client();
    client.run(&command("index f FOR USERS", PAIRS));
    assert_eq!(client.run("RECO.RECOMMEND index SEEDS 1 1"), json!(["1", "2"]));
    client.run(&command("index f FOR ITEMS", PAIRS));
    assert_eq!(client.run("RECO.RECOMMEND index SEEDS 1 1"), json!(["2"]));
}

#[test]
fn the_row_keys_follow_the_live_version_s_prefix() {
    let server = Server::start();
    let mut client = server.client();
    client.run(&command("index f ROWPREFIX old: VERSION a", PAIRS));
    let moving = "index f ROWPREFIX new: IDSONLY VERSION b";
    assert_has(&client.map(&command(&format!("{moving} DRYRUN"), OTHER_PAIRS)), json!({"removed": 2}));
    assert_has(&client.map(&command(moving, OTHER_PAIRS)), json!({"written": 2, "removed": 2}));
    assert_eq!(keys(&mut client), json!(["index", "new:1", "new:3"]));
    client.run("RECO.ROLLBACK index");
    assert_eq!(keys(&mut client), json!(["index", "old:1", "old:2"]));
    assert_eq!(client.run("GET old:2"), "[[3,0.25]]");
    client.run(&command("index f ROWPREFIX same:", PAIRS));
    assert_eq!(keys(&mut client), json!(["index", "same:1", "same:2"]));
    client.run("DEL same:1");
    assert_eq!(client.map("RECO.VERIFY index REPAIR")["repaired"], 1);
    assert_eq!(client.run("RECO.DROP index"), 2);
    assert_eq!(keys(&mut client), json!([]));
}

#[test]
fn a_prefix_within_the_old_one_keeps_the_keys_that_both_name() {
    let server = Server::start();
    let mut client = server.client();
    client.run(&command("index f ROWPREFIX r:", "11,5\n2,6\n"));
    client.run(&command("index f ROWPREFIX r:1", "1,7\n3,8\n"));
    assert_eq!(json!(row_keys(&mut client, "r:")), json!({"r:11": "[7]", "r:13": "[8]"}));
    client.run("RECO.ROLLBACK index");
    assert_eq!(json!(row_keys(&mut client, "r:")), json!({"r:11": "[5]", "r:2": "[6]"}));
}

#[test]
fn an_interrupted_change_of_prefix_is_finished_after_a_restart() {
    let mut server = Server::start();
    let mut client = server.client();
    client.run(&command("index f ROWPREFIX old:", &FIRST.text()));
    client.run(&command("index f ROWPREFIX new: RATE 20 ASYNC", &SECOND.text()));
    wait_until("the load has switched", || client.map("RECO.INFO index")["row_prefix"] == "new:");
    client.fails(&command("other f ROWPREFIX old:", PAIRS), "overlaps");
    client.run("SAVE");
    server.restart();
    let mut client = server.client();
    wait_until("the row keys are finished", || client.map("RECO.INFO index")["state"] == "ready");
    assert_eq!([row_keys(&mut client, "old:").len(), row_keys(&mut client, "new:").len()], [0, 600]);
}

#[test]
fn no_two_indexes_write_the_same_key() {
    let server = Server::start();
    let mut client = server.client();
    FIRST.load(&mut client, "");
    client.run(&command("mine f ROWPREFIX rows:a:", PAIRS));
    client.run("SET taken text");
    let digest = client.run("DEBUG DIGEST");
    for (arguments, cause) in [
        ("x f ROWPREFIX item:", "overlaps the row keys of the index \"reco:i2i:swing\""),
        ("x f ROWPREFIX rows:a:1", "overlaps the row keys of the index \"mine\""),
        ("x f ROWPREFIX reco:", "covers the key"),
        ("x:1 f ROWPREFIX x:", "its own index key"),
        ("rows:a:9 f", "is among the row keys"),
        ("taken f", "WRONGTYPE"),
    ] {
        client.fails(&command(arguments, PAIRS), cause);
    }
    assert_eq!(client.run("DEBUG DIGEST"), digest);

    client.run_each(&format!("COPY mine copy; RENAME {INDEX} renamed"));
    client.run(&command("mine f ROWPREFIX rows:a:", OTHER_PAIRS));
    client.run(&command("x f ROWPREFIX item:", PAIRS));
    client.fails(&FIRST.command(""), "overlaps");
}

#[test]
fn a_rollback_does_not_take_back_a_prefix_that_another_index_has_now() {
    let server = Server::start();
    let mut client = server.client();
    client.run(&command("a f ROWPREFIX one:", PAIRS));
    client.run(&command("a f ROWPREFIX two:", OTHER_PAIRS));
    client.run(&command("b f ROWPREFIX one:", OTHER_PAIRS));
    client.fails("RECO.ROLLBACK a", "overlaps");
    assert_eq!(client.run("GET one:1"), "[[4,0.5]]");
}

#[test]
fn of_two_loads_at_once_only_one_gets_a_prefix() {
    let server = Server::start();
    let mut client = server.client();
    for (index, night) in [("a", FIRST), ("b", SECOND)] {
        client.send(&command(&format!("{index} f ROWPREFIX r: ASYNC"), &night.text()));
    }
    let jobs = [client.receive(), client.receive()].map(|report| report.unwrap()[1].clone());
    let loaded = jobs.iter().filter(|job| client.finished(job)["status"] == "loaded").count();
    assert_eq!((loaded, client.int("DBSIZE")), (1, 601));
}

#[test]
fn a_user_needs_the_index_key_and_the_old_and_new_row_keys() {
    let server = Server::start();
    let mut client = server.client();
    client.run(&command("mine:index f ROWPREFIX theirs:", PAIRS));
    client.run_each("ACL SETUSER u on nopass +@all ~mine:*; AUTH u x");
    for arguments in ["other f", "mine:x f ROWPREFIX other:", "mine:index f ROWPREFIX mine:r:"] {
        client.fails(&command(arguments, PAIRS), "NOPERM");
    }
    client.fails("RECO.SCAN other 0", "NOPERM");
    assert_eq!(keys(&mut server.client()), json!(["mine:index", "theirs:1", "theirs:2"]));
}

#[test]
fn a_cluster_shards_an_index_unless_its_keys_share_a_slot() {
    let cluster = Cluster::start(3, 0);
    let pairs: String = (0..900).map(|line| format!("{},{line},0.5\n", line % 300)).collect();
    let load = |arguments: &str| -> Vec<u64> {
        let on_node =
            |node: &&Server| node.client().map(&command(arguments, &pairs))["rows"].as_u64().unwrap();
        let mut rows: Vec<_> = cluster.primaries().iter().map(on_node).collect();
        rows.sort();
        rows
    };
    let key_count = || cluster.primaries().iter().map(|node| node.client().int("DBSIZE")).sum::<i64>();
    for prefix in ["a:", "b:"] {
        let rows = load(&format!("index f ROWPREFIX {prefix}"));
        assert_eq!((rows[0] > 80, rows.iter().sum(), key_count()), (true, 300, 303));
    }
    assert_eq!(cluster.owner_of("b:7").client().run("GET b:7"), "[[7,0.5],[307,0.5],[607,0.5]]");
    let mut client = cluster.nodes[0].client();
    client.fails(&command("index f ROWPREFIX b: MAXCHANGE 50", &pairs), "reco load --max-change");
    client.fails(&command("{a}index f ROWPREFIX c:", &pairs), "hash tag");

    assert_eq!(load("index f ROWPREFIX {one}:"), [0, 0, 300]);
    assert_eq!(key_count(), 303);
    for node in cluster.primaries().into_iter().filter(|node| node.client().run("RECO.INDEXES") != json!([]))
    {
        node.client().fails(&command("index f", &pairs), "give its ROWPREFIX again, or NOKEYS");
    }
    assert_eq!((load("index f NOKEYS"), key_count()), (vec![0, 0, 300], 1));
    assert_eq!(load("{shop}index f ROWPREFIX {shop}r: MAXCHANGE 50"), [0, 0, 300]);
    assert_eq!(key_count(), 302);
}
