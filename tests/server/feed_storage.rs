//! Feeds: persistence, replication, memory and the bound on the cache.

use crate::helpers::indexes::assert_same_data;
use crate::helpers::networks::{now, on_net, page, run, seen, start, unscored};
use crate::support::{Client, Server, wait_until};
use serde_json::{Value, json};

/// All that a server tells of `net`, apart from scores and the cache.
fn readings(server: &Server) -> Value {
    let mut client = Client::connect(server.port, 3);
    wait_until("its counts are final", || client.map("RECO.INFO net")["reclaiming"] == 0);
    let mut info = client.map("RECO.INFO net");
    info.as_object_mut()
        .unwrap()
        .retain(|name, _| !["bytes", "cached_feeds", "cache_bytes"].contains(&&name[..]));
    let mut readings = vec![info, client.run("DEBUG DIGEST-VALUE net"), client.run("PEXPIRETIME net")];
    for name in ["me", "a", "b", "shop"] {
        readings.push(run(
            &mut client,
            &format!("AGGREGATE {name}; FOLLOWING {name} WITHSCORES; FOLLOWERS {name}; STATS {name} a"),
        ));
        for read in ["GET", "LOG"] {
            let (cursor, stories) = page(&mut client, &format!("{read} {name} HYDRATE COUNT 5"));
            let next = page(&mut client, &format!("{read} {name} CURSOR {cursor}")).1;
            readings.push(json!([cursor, unscored(stories), unscored(next)]));
        }
    }
    readings.into()
}

#[test]
fn every_write_reaches_the_rdb_the_aof_a_replica_and_a_copy() {
    let mut server = Server::with("appendonly yes\naof-use-rdb-preamble no");
    let replica = Server::start();
    let large: Vec<_> = (0..5000)
        .map(|id| format!("POST u{} likes m{id} AT {} DATA {id:0200}", id % 7, id % 90 * 500))
        .collect();
    let writes = [
        "CONFIG KEEP 900 LENGTH 50 HALFLIFE 7.5 PERIOD 2 CACHE 9999 BOOST about_owned 3 BOOST chat 0.1;
         VERB meets MUTUAL WEIGHT 2.5; VERB says REPEAT FLAG chat; ENTITY hat OWNER shop DATA 帽子",
        "FOLLOW me a; FOLLOW me u1 AFFINITY 0.3; FOLLOW me shop; FOLLOW b a; FOLLOW me u2 AFFINITY 0.5",
        &large.join(";"),
        "POST a says hat DATA one; POST a says hat DATA two; POST b buys hat PRIVATE TO 1 me",
        "POST a meets b AT 7; POST b meets a AT 7; POST a meets b AT 7 DATA again; ENTITY hat OWNER b",
        "POST a likes x AT 9; POST a likes y AT 9; RETRACT a likes y AT 9; RETRACT u1 likes m1; UNFOLLOW b a",
        "CONFIG RESERVE 1; POST a likes x AT 9 PRIVATE; POST b meets a AT 7 XX DATA new; POST a no b AT 7 XX;
         ENTITY m5 OWNER u3; FORGET u3 OWNED",
        "FORGET u2; CONFIG KEEP 2; CONFIG KEEP 9; POST a likes z AT 9",
        "CONFIG MAXAGE 9999; POST a likes lost AT 9; POST a likes kept",
    ];
    for (number, write) in writes.into_iter().enumerate() {
        replica.follow(&server);
        let mut client = server.client();
        client.run_all(write.split(';').map(on_net));
        client.run("EXPIRE net 9999 NX");
        assert_same_data(&server, &replica);
        let expected = readings(&server);
        assert!(readings(&replica) == expected, "on the replica after {write:.50}");
        client.run("DEBUG RELOAD");
        assert!(readings(&server) == expected, "in the RDB after {write:.50}");
        if number % 2 == 0 {
            client.rewrite_aof();
        }
        server.restart();
        assert!(readings(&server) == expected, "in the AOF after {write:.50}");
    }

    let (mut client, expected) = (server.client(), readings(&server));
    let (dump, expiry) = (client.bytes("DUMP net"), client.int("PEXPIRETIME net"));
    client.run("COPY net copy");
    run(&mut client, "FORGET a");
    assert!(readings(&server) != expected);
    client.run("RENAME copy net");
    assert!(readings(&server) == expected);
    client.run(&vec![&b"RESTORE"[..], b"net", expiry.to_string().as_bytes(), &dump, b"REPLACE", b"ABSTTL"]);
    assert!(readings(&server) == expected);
}

#[test]
fn what_maxage_removes_does_not_depend_on_when_the_aof_is_replayed() {
    let mut server = Server::with("appendonly yes");
    let replica = server.replica();
    let mut client = Client::connect(server.port, 3);
    run(&mut client, &format!("CONFIG MAXAGE 0.2; POST a likes later AT {}", now() + 59_000));
    client.run_all((0..200).map(|item| on_net(&format!("POST a likes {item}"))));
    wait_until("they have aged", || seen(&mut client, "LOG a").len() == 1);
    run(&mut client, "FOLLOW me a");
    assert_same_data(&server, &replica);
    let expected = readings(&server);
    server.restart();
    assert_eq!(readings(&server), expected);
    assert_eq!(readings(&replica), expected);
}

#[test]
fn writes_are_announced_and_reads_are_not_writes() {
    let server = Server::with("notify-keyspace-events Kd");
    let (mut client, mut events) = (server.client(), server.client());
    events.run("SUBSCRIBE __keyspace@0__:net");
    let writes =
        "CONFIG CACHE 9; VERB likes REPEAT; ENTITY a DATA x; FOLLOW b a; UNFOLLOW b a; POST a likes b;
                  RETRACT a likes b; FORGET a";
    for write in writes.split(';') {
        run(&mut client, write);
        let event = format!("reco.feed.{}", write.split_whitespace().next().unwrap().to_lowercase());
        assert_eq!(events.receive().unwrap()[2], event);
        client.run("WATCH net");
        let changes = client.info("rdb_changes_since_last_save");
        run(&mut client, "GET a; GET b FRESH; LOG a; AGGREGATE a b; FOLLOWERS a; COUNT a; STATS a");
        assert_eq!(client.info("rdb_changes_since_last_save"), changes);
        assert_eq!(client.run_all(["MULTI", "EXEC"].map(String::from))[1], json!([]));
    }
}

#[test]
fn a_post_costs_no_memory_for_followers() {
    let (_server, mut client) = start();
    client.run_all((0..10_000).map(|fan| on_net(&format!("FOLLOW fan{fan} star"))));
    run(&mut client, "FOLLOW fan0 moon");
    client.run("COPY net before");
    let [star, moon] = ["star", "moon"].map(|subject| {
        client.run("COPY before net REPLACE");
        let before = client.int("MEMORY USAGE net");
        client.run_all((0..500).map(|time| on_net(&format!("POST {subject} sings song AT {time}"))));
        client.int("MEMORY USAGE net") - before
    });
    assert!(star > 0 && star == moon, "{star} bytes with followers, {moon} with one");
}

#[test]
fn memory_is_counted_and_returns() {
    let (_server, mut client) = start();
    let follow = |name| (0..20_000).map(move |id| on_net(&format!("{name} fan{id} u{}", id % 10)));
    let post = |id| on_net(&format!("POST u{} likes thing AT {id} DATA {id:0100}", id % 10));
    let before = client.stat("used_memory");
    run(&mut client, "CONFIG KEEP 2000 RESERVE 0");
    client.run_all(follow("FOLLOW").chain((0..20_000).map(post)));
    let (used, reported) = (client.stat("used_memory") - before, client.int("MEMORY USAGE net") as f64);
    assert!((0.75..1.25).contains(&(reported / used)), "{reported} reported, {used} used");

    client.run_all((20_000..60_000).map(post));
    let full = client.int("MEMORY USAGE net") as f64;
    assert!(full < reported * 1.2, "full logs grew from {reported} to {full}");

    client.run("COPY net copy");
    client.run_all(follow("UNFOLLOW"));
    run(&mut client, "CONFIG KEEP 1");
    wait_until("the trimmed are freed", || (client.int("MEMORY USAGE net") as f64) < used / 5.0);
    client.run("UNLINK copy");
    wait_until("it is freed in the background", || client.stat("used_memory") - before < used / 4.0);
}

#[test]
fn the_cache_of_all_networks_together_is_bounded() {
    let server = Server::with("reco.feed-cache-bytes 100000");
    let mut client = Client::connect(server.port, 3);
    run(&mut client, "CONFIG CACHE 9999");
    client.run_all((0..300).map(|id| on_net(&format!("FOLLOW fan{id} star"))));
    client.run_all((0..300).map(|id| on_net(&format!("POST star sings {id} AT {id}"))));
    client.run("COPY net other");
    let digest = client.run("DEBUG DIGEST");
    let read_all = |client: &mut Client, key| {
        let feeds = client.run_all((0..300).map(|id| format!("RECO.FEED.GET {key} fan{id} SHOW 0")));
        assert!(feeds.iter().all(|feed| feed[1][0]["count"] == 300));
        client.stat("reco_feed_cache_bytes")
    };
    for key in ["net", "other"] {
        let total = read_all(&mut client, key);
        let infos = ["net", "other"].map(|key| client.map(&format!("RECO.INFO {key}")));
        assert!((50_000.0..=100_000.0).contains(&total), "{total}");
        assert_eq!(infos.iter().map(|info| info["cache_bytes"].as_f64().unwrap()).sum::<f64>(), total);
        assert!((1..50).contains(&client.map(&format!("RECO.INFO {key}"))["cached_feeds"].as_i64().unwrap()));
    }
    assert_eq!(client.run("DEBUG DIGEST"), digest);
    client.run("CONFIG SET reco.feed-cache-bytes 20000");
    assert!(read_all(&mut client, "net") <= 20_000.0);
    client.run("DEBUG RELOAD");
    assert_eq!(client.stat("reco_feed_cache_bytes"), 0.0);
    assert!(read_all(&mut client, "net") > 0.0);
    client.run("UNLINK net");
    wait_until("its share returns", || client.stat("reco_feed_cache_bytes") == 0.0);
}
