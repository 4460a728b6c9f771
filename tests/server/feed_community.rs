//! Feeds: blocking, filters, unread counts, privacy, profiles and erasure.

use crate::helpers::indexes::assert_has;
use crate::helpers::networks::{NOTHING, now, on_net, page, pages, run, seen, start};
use crate::support::{Client, Server, Words, wait_until};
use serde_json::{Value, json};

fn mark(client: &mut Client, read: &str) -> String {
    client.run(&on_net(&format!("{read} WITHMARK")))[2].as_str().unwrap().into()
}

#[test]
fn a_blocked_author_is_gone_by_every_path_and_from_every_kind_of_key() {
    let (_server, mut client) = start();
    run(
        &mut client,
        "ENTITY hat OWNER shop; ENTITY shop OWNER troll; FOLLOW me friend; POST troll insults x TO 1 friend AT 1;
         POST friend greets troll AT 2; POST friend likes hat AT 3; POST friend likes cup AT 4",
    );
    client.run_each(
        r#"SADD set troll; ZADD zset 1 troll; HSET hash troll x; RPUSH list troll; SET row ["troll"];
           RECO.BOARD.ADD board 1 troll; SADD cups cup"#,
    );
    client.run_all((0..5000).map(|other| format!("SADD large troll other{other}")));
    for cache in [0, 9999] {
        run(&mut client, &format!("CONFIG CACHE {cache}"));
        assert_eq!(seen(&mut client, "GET me NOTIN missing").len(), 4);
        for key in ["set", "zset", "hash", "list", "row", "board", "large"] {
            assert_eq!(seen(&mut client, &format!("GET me NOTIN {key}")), ["friend likes cup by_connection"]);
            assert_eq!(seen(&mut client, &format!("LOG friend NOTIN {key}")), ["friend likes cup by_viewer"]);
            assert_eq!(run(&mut client, &format!("COUNT me NOTIN {key} NOTIN cups")), json!([[0, 0]]));
        }
    }
    client.fails(&on_net("GET me NOTIN net"), "WRONGTYPE");
}

#[test]
fn a_flood_of_likes_leaves_an_accounts_own_post_in_its_log() {
    let (_server, mut client) = start();
    run(&mut client, "FOLLOW fan star; POST star posted song AT 1");
    client.run_all((2..1500).map(|time| on_net(&format!("POST u{time} likes star AT {time}"))));
    assert_eq!(seen(&mut client, "GET fan VERB posted"), ["star posted song by_connection"]);
    assert_eq!(client.map(&on_net("STATS star"))["activities"], 1001);
    run(&mut client, "CONFIG KEEP 19");
    assert_has(&client.map("RECO.INFO net"), json!({"reserve": 1}));
    assert_eq!(run(&mut client, "COUNT star LOG GROUP NONE"), json!([[20, 20]]));
    run(&mut client, "CONFIG RESERVE 0; CONFIG KEEP 1000");
    assert_has(&client.map("RECO.INFO net"), json!({"reserve": 0}));
    assert_eq!(seen(&mut client, "GET fan VERB posted"), NOTHING);
}

#[test]
fn hiding_a_common_verb_leaves_a_full_newsfeed_of_the_others() {
    let (_server, mut client) = start();
    run(&mut client, "CONFIG LENGTH 10; VERB views FLAG noise; VERB buys FLAG money; FOLLOW me a");
    let verb = |time| if time % 20 == 0 { "buys" } else { "views" };
    client.run_all((0..600).map(|time| on_net(&format!("POST a {} {time} AT {time}", verb(time)))));
    let expected: Vec<_> = (20..30).rev().map(|number| number * 20).collect();
    for cache in [0, 9999] {
        run(&mut client, &format!("CONFIG CACHE {cache}"));
        for filter in ["HIDE noise", "VERB buys VERB unknown", "ONLY money ONLY by_viewer"] {
            let stories = pages(&mut client, &format!("GET me GROUP NONE COUNT 3 {filter}"), |_| {});
            let times: Vec<_> =
                stories.iter().map(|story| story["activities"][0]["time"].as_i64().unwrap()).collect();
            assert_eq!(times, expected, "{filter} under CACHE {cache}");
            assert_eq!(run(&mut client, &format!("COUNT me {filter}")), json!([[10, 1]]));
        }
        assert_eq!(seen(&mut client, "GET me VERB unknown"), NOTHING);
        assert_eq!(seen(&mut client, "GET me ONLY unknown"), NOTHING);
    }
}

#[test]
fn a_badge_counts_posts_of_one_millisecond_and_backdated_ones_on_a_replica_and_after_a_restart() {
    let mut server = Server::with("appendonly yes");
    let replica = server.replica();
    let mut client = Client::connect(server.port, 3);
    assert_eq!(mark(&mut client, "GET me"), "0");
    run(&mut client, "CONFIG CACHE 9999 LENGTH 1000; FOLLOW me a");
    let post = |item| on_net(&format!("POST a likes {item} AT 5000"));
    client.run_all((0..5).map(post));
    let read = mark(&mut client, "GET me");
    client.run_all((5..500).map(post));
    // The second is an edit, and the third is older than the activity that it repeats.
    run(&mut client, "POST a likes long-ago AT 1; POST a likes 0 AT 5000 DATA x; POST a likes 1 AT 2");
    assert_eq!(mark(&mut client, "GET me"), read, "the stored newsfeed has seen no more");
    client.run("WAIT 1 0");
    server.restart();
    for server in [&server, &replica] {
        let mut client = Client::connect(server.port, 3);
        let counts =
            run(&mut client, &format!("COUNT me AFTER {read}; COUNT a LOG AFTER {read}; COUNT me AFTER 0"));
        assert_eq!(counts, json!([[496, 1], [497, 1], [501, 1]]));
        assert_eq!(seen(&mut client, &format!("GET me AFTER {read}")).len(), 496);
        let text = client.run(&on_net(&format!("GET me AFTER {read} WITHMARK JSON")));
        let latest = serde_json::from_str::<Value>(text.as_str().unwrap()).unwrap()["mark"].clone();
        assert_eq!(
            run(&mut client, &format!("COUNT me AFTER {}", latest.as_str().unwrap())),
            json!([[0, 0]])
        );
    }
}

#[test]
fn a_later_page_has_the_mark_of_the_first() {
    let (_server, mut client) = start();
    run(&mut client, "POST a likes 1 AT 1; POST a likes 2 AT 2");
    let first = client.run(&on_net("GET a GROUP NONE COUNT 1 WITHMARK"));
    run(&mut client, "POST a likes 3 AT 3");
    let next = format!("GET a GROUP NONE CURSOR {}", first[0].as_str().unwrap());
    assert_eq!(mark(&mut client, &next), first[2]);
}

#[test]
fn a_post_after_anothers_burst_is_in_each_of_its_logs() {
    let (_server, mut client) = start();
    run(&mut client, "CONFIG KEEP 100; ENTITY room OWNER host");
    client.run_all((0..3000).map(|_| on_net("POST bot pings room TO 2 ann bob")));
    let time = client.int(&on_net("POST ann greets room TO 1 bob"));
    for log in ["ann", "room", "host", "bob"] {
        let newest = &page(&mut client, &format!("LOG {log} VERB greets")).1[0]["activities"][0];
        assert_has(newest, json!({"subject": "ann", "time": time}));
    }
    assert!(client.int(&on_net("POST cy greets hall")) <= now());
}

#[test]
fn a_burst_is_refused_once_it_is_a_minute_ahead() {
    let (_server, mut client) = start();
    client.run_all((0..50_000).map(|_| on_net("POST bot pings room")));
    let script = "for i = 1, 1e6 do redis.call('RECO.FEED.POST', 'net', 'bot', 'pings', 'room') end";
    if std::env::var_os("RECO_VALGRIND").is_some() {
        return crate::support::not_tested("valgrind is too slow for a burst");
    }
    client.fails(&vec!["EVAL", script, "1", "net"], "1,000 times a second");
}

/// An AOF may hold any time, so one with posts of the next hour stands for a clock that was set back.
#[test]
fn posts_go_on_after_the_clock_is_set_back() {
    let ahead = now() + 3_600_000;
    let lines = ["CONFIG KEEP 3".to_owned()]
        .into_iter()
        .chain((0..3).map(|step| format!("POST a says b AT {}", ahead + step)));
    let aof: Vec<u8> = lines.flat_map(|line| on_net(&line).command().get_packed_command()).collect();
    let server =
        Server::prepared("appendonly yes", |dir| std::fs::write(dir.join("appendonly.aof"), aof).unwrap());
    let mut client = Client::connect(server.port, 3);
    assert_eq!(
        run(&mut client, "POST a says b; POST a says b; POST c says b"),
        json!([ahead + 3, ahead + 4, ahead + 4])
    );
    assert_eq!(seen(&mut client, "LOG b")[0], "c says b about_viewer");
    let changes = format!("POST a says b AT {0} XX DATA x; RETRACT a says b AT {0}", ahead + 4);
    assert_eq!(run(&mut client, &changes), json!([ahead + 4, 1]));
}

#[test]
fn posting_again_as_private_hides_an_activity_at_once_and_for_good() {
    let mut server = Server::with("appendonly yes");
    let replica = server.replica();
    let mut client = Client::connect(server.port, 3);
    run(&mut client, "CONFIG CACHE 9999; FOLLOW nosy a; POST a buys ring AT 1; POST a buys cake AT 2");
    assert_eq!(seen(&mut client, "GET nosy").len(), 2);
    run(&mut client, "POST a buys ring AT 1 PRIVATE DATA secret; POST a buys cake AT 2 XX PRIVATE");
    assert_eq!(seen(&mut client, "GET nosy"), NOTHING);
    run(&mut client, "POST a buys ring AT 1 DATA open; POST a buys cake AT 2 XX");
    client.run("WAIT 1 0");
    server.restart();
    for server in [&server, &replica] {
        let mut client = Client::connect(server.port, 3);
        assert_eq!(seen(&mut client, "GET nosy"), NOTHING);
        assert_eq!(seen(&mut client, "LOG a AS a ONLY private").len(), 2);
    }
}

#[test]
fn an_edit_keeps_the_data_unless_it_gives_other_data_or_an_empty_one() {
    let mut server = Server::with("appendonly yes");
    let replica = server.replica();
    let mut client = Client::connect(server.port, 3);
    client.run_all((1..=5).map(|time| on_net(&format!("POST a says b AT {time} DATA text{time}"))));
    run(&mut client, "POST a says b AT 1; POST a says b AT 2 XX PRIVATE; POST a says b AT 3 DATA new");
    client.run_all(["POST a says b AT 4 DATA", "POST a says b AT 5 XX DATA"].map(|line| (on_net(line), "")));
    client.run("WAIT 1 0");
    server.restart();
    for server in [&server, &replica] {
        let stories = page(&mut Client::connect(server.port, 3), "LOG a AS a GROUP NONE").1;
        let data: Vec<_> = stories.iter().map(|story| &story["activities"][0]["data"]).collect();
        assert_eq!(json!(data), json!([null, null, "new", "text2", "text1"]));
    }
}

#[test]
fn an_edit_brings_back_nothing() {
    let (_server, mut client) = start();
    assert_eq!(run(&mut client, "POST a says b AT 1 XX"), json!([null]));
    assert_eq!(client.int("DBSIZE"), 0);
    let replies = run(
        &mut client,
        "POST a says b AT 1; POST a says b AT 1 XX; RETRACT a says b; POST a says b AT 1 XX",
    );
    assert_eq!(replies, json!([1, 1, 1, null]));
    run(&mut client, "CONFIG MAXAGE 0.05");
    let time = client.int(&on_net("POST a says b"));
    wait_until("it has aged", || seen(&mut client, "LOG a").is_empty());
    assert_eq!(run(&mut client, &format!("POST a says b AT {time} XX")), json!([null]));
}

#[test]
fn erasing_a_user_takes_what_they_own_at_any_depth() {
    let (_server, mut client) = start();
    client.run_all((0..40).map(|link| on_net(&format!("ENTITY n{link} OWNER n{} DATA secret", link + 1))));
    run(
        &mut client,
        "ENTITY n40 OWNER club; FOLLOW fan n20; POST fan likes n20 AT 1; POST n0 joins club AT 2;
         POST fan joins club AT 3 TO 1 n5",
    );
    assert_eq!(run(&mut client, "FORGET n40 OWNED; FORGET n40 OWNED"), json!([2, 0]));
    assert_has(&client.map("RECO.INFO net"), json!({"entities": 2, "connections": 0, "activities": 1}));
    assert_has(&client.map(&on_net("STATS club")), json!({"owned": 0, "activities": 1}));
}

#[test]
fn a_profile_has_its_counts_and_its_ties_to_the_reader() {
    let (server, mut client) = start();
    let nothing =
        json!({"followers": 0, "following": 0, "activities": 0, "owner": null, "owned": 0, "data": null});
    assert_eq!(client.run(&on_net("STATS shop")), nothing);
    run(
        &mut client,
        "ENTITY shop OWNER ann DATA Fern; ENTITY hat OWNER shop; FOLLOW me shop AFFINITY 0.5; FOLLOW you shop;
         POST me likes hat",
    );
    #[rustfmt::skip]
    let flat = json!([
        "followers", 2, "following", 0, "activities", 1, "owner", "ann", "owned", 1, "data", "Fern",
        "follows", null, "followed_by", "0.5"
    ]);
    assert_eq!(server.client().run(&on_net("STATS shop me")), flat);
}

#[test]
fn a_client_side_cache_is_told_when_a_stored_newsfeed_is_renewed() {
    let (server, mut client) = start();
    let (mut reader, mut notices) = (server.client(), server.client());
    let listener = notices.int("CLIENT ID");
    notices.run("SUBSCRIBE __redis__:invalidate");
    reader.run(&format!("CLIENT TRACKING ON REDIRECT {listener}"));
    for (life, renewal) in [(9999, "AGGREGATE me"), (9999, "GET me FRESH"), (1, "STATS me")] {
        client.run("DEL net");
        run(&mut client, &format!("CONFIG CACHE {life}; FOLLOW me a"));
        client.run("MULTI");
        run(&mut client, "AGGREGATE me; POST a likes b");
        client.run("EXEC");
        if seen(&mut reader, "GET me JSON").is_empty() {
            run(&mut client, renewal);
            assert_eq!(notices.receive().unwrap()[2], json!(["net"]));
        } else {
            assert_eq!(life, 1, "only a slow machine outlasts a stored newsfeed");
        }
    }
}

#[test]
fn one_author_s_flood_leaves_room_for_the_others() {
    let (_server, mut client) = start();
    run(&mut client, "FOLLOW me quiet; FOLLOW me loud; POST quiet says hello AT 1");
    client.run_all((2..602).map(|time| on_net(&format!("POST loud says {time} AT {time}"))));
    for cache in [0, 9999] {
        run(&mut client, &format!("CONFIG CACHE {cache}"));
        assert!(seen(&mut client, "GET me").iter().all(|activity| activity.starts_with("loud")));
        let expected = ["loud says 601", "loud says 600", "quiet says hello"]
            .map(|seen| format!("{seen} by_connection"));
        assert_eq!(seen(&mut client, "GET me PERSUBJECT 2"), expected);
    }
}
