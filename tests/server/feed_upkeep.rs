//! Feeds: removals take effect at once, and their memory is freed in the background.

use crate::helpers::indexes::{assert_has, assert_same_data};
use crate::helpers::networks::{NOTHING, now, on_net, run, seen, start};
use crate::support::{Client, Server, wait_until};
use serde_json::{Value, json};

const POSTS: usize = 30_000;

/// A star likes the listings of a shop, one each millisecond from time 1, and has many fans.
fn fill(client: &mut Client) {
    run(
        client,
        &format!("CONFIG KEEP {POSTS} RESERVE 0; ENTITY shop OWNER keeper; FOLLOW me star; FOLLOW me shop"),
    );
    client.run_all((1..=POSTS).flat_map(|id| {
        [
            format!("ENTITY hat{id} OWNER shop"),
            format!("POST star likes hat{id} AT {id}"),
            format!("FOLLOW fan{id} star"),
        ]
        .map(|line| on_net(&line))
    }));
}

/// The replies to feed commands that run with no tick between them, and must leave a backlog.
#[track_caller]
fn at_once(client: &mut Client, lines: &str) -> Value {
    client.run("MULTI");
    run(client, lines);
    client.run("RECO.INFO net");
    let mut replies = client.run("EXEC");
    assert_eq!(replies.as_array_mut().unwrap().pop().unwrap()["reclaiming"], 1);
    replies
}

fn freed(server: &Server, key: &str) -> Value {
    let mut client = Client::connect(server.port, 3);
    wait_until("the backlog is freed", || client.map(&("RECO.INFO", key))["reclaiming"] == 0);
    client.map(&("RECO.INFO", key))
}

#[test]
fn a_large_removal_shows_at_once_and_is_saved_replicated_and_freed() {
    let mut server = Server::with("appendonly yes");
    let replica = Server::start();
    let max_age = format!("CONFIG MAXAGE {}; CONFIG MAXAGE 0", now() / 1000 - 3600);
    for (removal, reply, followers, entities) in [
        ("CONFIG KEEP 1; CONFIG KEEP 9; RETRACT star likes hat30000", json!(1), POSTS + 1, 2 * POSTS + 4),
        (&max_age[..], json!("OK"), POSTS + 1, 2 * POSTS + 4),
        ("FORGET star", json!(POSTS), 0, POSTS + 3),
        ("FORGET keeper OWNED", json!(POSTS), POSTS + 1, POSTS + 2),
    ] {
        replica.follow(&server);
        let mut client = Client::connect(server.port, 3);
        client.run("DEL net");
        fill(&mut client);
        let replies = at_once(
            &mut client,
            &format!("{removal}; COUNT me; STATS star; POST star likes hat1 AT 0; COUNT star LOG"),
        );
        let [.., last_reply, count, stats, _, log] = &replies.as_array().unwrap()[..] else {
            panic!("{replies}")
        };
        assert_eq!([last_reply, count, log], [&reply, &json!([0, 0]), &json!([1, 1])], "{removal}");
        assert_has(stats, json!({"followers": followers, "activities": 0}));
        run(&mut client, "RETRACT star likes hat1");

        client.run("WAIT 1 0");
        let digest = client.run("DEBUG DIGEST");
        for server in [&server, &replica] {
            assert_has(&freed(server, "net"), json!({"entities": entities}));
        }
        assert_eq!(client.run("DEBUG DIGEST"), digest, "{removal}");
        assert_same_data(&server, &replica);
        server.restart();
        assert_eq!(server.client().run("DEBUG DIGEST"), digest, "{removal}");
    }
}

#[test]
fn a_large_backlog_is_left_out_of_a_dump_and_is_freed_in_a_copy_and_during_a_write_pause() {
    let (server, mut client) = start();
    fill(&mut client);
    let before = client.int("MEMORY USAGE net");
    client.run_each("MULTI; RECO.FEED.FORGET net star; COPY net copy; DUMP net; CLIENT PAUSE 100000 WRITE");
    let (_, _, dump, _): (i64, i64, Vec<u8>, String) = redis::cmd("EXEC").query(&mut client.0).unwrap();
    for key in ["net", "copy"] {
        assert_has(&freed(&server, key), json!({"activities": 0, "connections": 1}));
        assert!(client.int(&("MEMORY USAGE", key)) < before / 2);
    }
    client.run("CLIENT UNPAUSE");
    assert!(client.bytes("DUMP net") == dump);
}

#[test]
fn an_idle_network_frees_what_has_aged_out_wherever_its_key_goes() {
    let mut server = Server::with("appendonly yes");
    let replica = server.replica();
    let mut client = Client::connect(server.port, 3);
    let age_out = |client: &mut Client, moves: &str| {
        client.run("MULTI");
        run(client, "CONFIG MAXAGE 0.5; POST a likes b; POST c likes d");
        client.run_each(&format!("{moves}; EXEC"));
    };
    let assert_emptied = |server: &Server, db: u8, key: &str| {
        let mut client = server.client();
        client.run(&format!("SELECT {db}"));
        wait_until("it is empty", || {
            client.attempt_map(&("RECO.INFO", key)).is_ok_and(|info| info["entities"] == 0)
        });
    };
    age_out(&mut client, "COPY net copy; RENAME net renamed");
    age_out(&mut client, "MOVE net 1; SWAPDB 1 2");
    for server in [&server, &replica] {
        for (db, key) in [(0, "copy"), (0, "renamed"), (2, "net")] {
            assert_emptied(server, db, key);
        }
    }
    age_out(&mut client, "RENAME net replayed");
    server.restart();
    assert_emptied(&server, 0, "replayed");
}

#[test]
fn only_a_primary_that_takes_writes_expires_activities() {
    let (server, mut client) = start();
    let replica = server.replica();
    client.run("MULTI");
    run(&mut client, "CONFIG MAXAGE 0.01; POST a likes b");
    client.run_each("CLIENT PAUSE 100000 WRITE; EXEC");
    let paused = now();
    wait_until("an expiry would have come", || now() > paused + 1500);
    for server in [&server, &replica] {
        let mut client = Client::connect(server.port, 3);
        assert_eq!(seen(&mut client, "LOG a"), NOTHING);
        assert_has(&client.map("RECO.INFO net"), json!({"activities": 1}));
    }
    let mut promoted = replica.client();
    promoted.run("REPLICAOF NO ONE");
    wait_until("the new primary has expired it", || promoted.map("RECO.INFO net")["activities"] == 0);
}

#[test]
fn upkeep_is_no_use_of_a_key() {
    let (_server, mut client) = start();
    run(&mut client, "CONFIG MAXAGE 1.5; POST a likes b");
    wait_until("it has expired", || client.map("RECO.INFO net")["activities"] == 0);
    assert!(client.int("OBJECT IDLETIME net") >= 1);
    assert_eq!(client.stat("keyspace_misses"), 0.0);
}

#[test]
fn a_large_network_that_is_deleted_or_expires_returns_its_memory() {
    let (_server, mut client) = start();
    let before = client.stat("used_memory");
    for removal in ["DEL net", "PEXPIRE net 1", "FLUSHALL"] {
        fill(&mut client);
        let used = client.stat("used_memory") - before;
        client.run(removal);
        wait_until("it is freed", || client.stat("used_memory") - before < used / 10.0);
    }
}

#[test]
fn a_large_backfill_from_before_maxage_leaves_nothing_to_free() {
    let (_server, mut client) = start();
    run(&mut client, "CONFIG MAXAGE 3600");
    client.run_all((0..10_000).map(|user| on_net(&format!("POST u{user} likes hat"))));
    client.run("MULTI");
    client.run_all((0..1000).map(|time| on_net(&format!("POST old likes hat AT {time}"))));
    client.run("RECO.INFO net");
    let replies = client.run("EXEC");
    assert_eq!(replies[999], 999);
    assert_has(&replies[1000], json!({"activities": 10_000, "reclaiming": 0}));
}

#[test]
fn a_large_erasure_counts_a_sellers_own_listings_once_and_frees_her_verbs() {
    let (_server, mut client) = start();
    client.run_all((0..40_000).flat_map(|id| {
        [format!("ENTITY hat{id} OWNER ann"), format!("POST ann v{} hat{id}", id % 1000)]
            .map(|line| on_net(&line))
    }));
    client.run("MULTI");
    run(&mut client, "FORGET ann OWNED; POST bob another verb AT 1");
    assert_eq!(client.run("EXEC"), json!([40_000, 1]));
}
