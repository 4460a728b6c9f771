//! `reco.max-filter-steps`: what stays far below it, and what it refuses.

use crate::helpers::networks::{on_net, seen};
use crate::support::{Client, Server};
use serde_json::{Value, json};

const REFUSAL: &str = "reco.max-filter-steps allows";

#[test]
fn a_filtered_read_takes_steps_by_its_smaller_side() {
    let server = Server::with("reco.max-filter-steps 500");
    let mut client = server.client();
    for add in ["RECO.BOARD.ADD board", "ZADD zset"] {
        client.run_all((0..20_000).map(|id| format!("{add} {id} {id}")));
    }
    client.run_each("SADD friends 5 7 19000 nobody; SADD banned 19999; HSET attrs 5 {}");
    client.run_all((0..10_000).map(|id| format!("SADD even {}", 2 * id)));
    let reads = [
        ("TOPN # 100 IN friends", json!(["19000", "7", "5"])),
        ("TOPN # 100 IN even IN friends", json!(["19000"])),
        ("TOPN # 100 IN missing", json!([])),
        ("TOPN # 2 IN even", json!(["19998", "19996"])),
        ("TOPN # 9 OFFSET 19997 NOTIN banned", json!(["1", "0"])),
        ("RANK # 5 IN friends WITHTOTAL", json!([2, 3])),
        ("RANK # 5 NOTIN banned EXCLUDE 1 6 SHARED WITHTOTAL", json!([19_992, 19_998])),
        ("RANK # 5 IN even", Value::Null),
        ("AROUND # 0 0 NOTIN friends", json!([["0", "0", 19_996]])),
        ("COUNT # MINSCORE (6 NOTIN friends", json!(19_991)),
        ("COUNT # MAXSCORE 1 IN even", json!(1)),
        ("MRANK # 0", json!([])),
    ];
    for key in ["board", "zset"] {
        for (read, expected) in &reads {
            assert_eq!(client.run(&format!("RECO.{}", read.replace('#', key))), *expected, "{read} on {key}");
        }
        assert_eq!(client.run(&format!("RECO.TOPN {key} 99999")).as_array().unwrap().len(), 20_000);
        let refused = [
            "COUNT # IN even",
            "RANK # 4 IN even",
            "TOPN # 99999 NOTIN banned",
            "TOPN # 1 OFFSET 9000 NOTIN even",
            "TOPN # 1 ATTRS attrs FILTER .n",
            "RECOMMEND # DEPTH 999 IN friends",
        ];
        for read in refused {
            client.fails(&format!("RECO.{}", read.replace('#', key)), "reco.max-filter-steps allows (500)");
        }
    }
    assert_eq!(client.run("RECO.RECOMMEND board DEPTH 10 COUNT 1 IN even"), json!(["19998"]));
    client.run("CONFIG SET reco.max-filter-steps 2000");
    assert_eq!(client.run("RECO.RECOMMEND board IN friends"), json!(["19000", "7", "5"]));
    assert_eq!(client.run("RECO.COUNT missing MINSCORE 1"), 0);
    client.fails("RECO.TOPN board 1 WITHIN IN friends", "WITHIN needs WITHRANKS");
}

#[test]
fn keys_that_are_read_whole_count_together() {
    let server = Server::with("reco.max-filter-steps 500000");
    let mut client = server.client();
    let ids: Vec<_> = (0..130_000).map(|id| id.to_string()).collect();
    for command in ["RPUSH list", "SADD set"] {
        client.run_all(ids.chunks(1000).map(|ids| format!("{command} {}", ids.join(" "))));
    }
    client.run(&("SET row", json!(ids).to_string()));
    client.run(&("RECO.LOAD index f DATA", "10,129999,0.5\n10,x,0.25\n2,y,0.5"));
    assert_eq!(client.run("RECO.RECOMMEND index RECENT set 3"), json!(["129999", "x"]));
    for key in ["list", "row"] {
        assert_eq!(client.run(&format!("RECO.TOPN index 9 OF 10 NOTIN {key}")), json!(["x"]));
        client.fails(&format!("RECO.RECOMMEND index RECENT set 3 IN {key}"), REFUSAL);
    }
    client.run("CONFIG SET reco.max-filter-steps 1000");
    client.fails("RECO.RECOMMEND index RECENT set 3", "RECENT has to read all of the key \"set\"");
    client.run("SET text hello");
    client.fails("RECO.TOPN index 9 OF 10 NOTIN text", "WRONGTYPE in the key \"text\"");
}

#[test]
fn a_hash_that_the_server_searches_from_its_start_is_dearer_than_a_larger_one() {
    let server = Server::with("reco.max-filter-steps 5000");
    let mut client = server.client();
    client.run_all((0..1000).map(|id| format!("RECO.BOARD.ADD board {id} {id}")));
    client.run_all((0..500).map(|id| format!("HSET attrs {id} {{\"n\":1}}")));
    client.fails("RECO.COUNT board ATTRS attrs FILTER .n", REFUSAL);
    client.run_all((500..600).map(|id| format!("HSET attrs {id} {{\"n\":1}}")));
    assert_eq!(client.run("RECO.COUNT board ATTRS attrs FILTER .n"), 600);
}

/// How many of the server's commands, other than Reco's and `INFO`, have run since the statistics were reset.
fn built_in_calls(client: &mut Client) -> usize {
    let stats = client.run("INFO commandstats");
    let calls = |line: &str| line.split_once(":calls=")?.1.split(',').next()?.parse::<usize>().ok();
    let is_built_in = |line: &&str| !["reco.", "info", "config"].iter().any(|name| line.contains(name));
    stats.as_str().unwrap().lines().filter(is_built_in).filter_map(calls).sum()
}

#[test]
fn a_read_whose_sizes_exceed_the_limit_is_refused_before_it_probes() {
    let server = Server::with("reco.max-filter-steps 20000");
    let mut client = server.client();
    client.run_all((0..30_000).flat_map(|id| [format!("ZADD z {id} {id}"), format!("SADD all {id}")]));
    client.run("CONFIG RESETSTAT");
    for read in
        ["COUNT z IN all", "RANK z 29999 IN all WITHTOTAL", "RANK z 15000 IN all", "COUNT z NOTIN all"]
    {
        client.fails(&format!("RECO.{read}"), REFUSAL);
    }
    assert!(built_in_calls(&mut client) < 10);
    client.run("CONFIG SET reco.max-filter-steps 1000000");
    assert_eq!(client.run_each("RECO.COUNT z IN all; RECO.COUNT z NOTIN all"), [30_000, 0]);
}

#[test]
fn an_expression_costs_its_terms_times_the_size_of_their_fields() {
    let server = Server::start();
    let mut client = server.client();
    let object = json!({"tags": (0..2000).collect::<Vec<_>>()}).to_string();
    client
        .run_all((0..200).flat_map(|id| [format!("ZADD z {id} {id}"), format!("HSET attrs {id} {object}")]));
    let filter = |terms: usize| ("RECO.COUNT z ATTRS attrs FILTER", vec!["-1 in .tags"; terms].join("||"));
    assert_eq!(client.run(&filter(5)), 0);
    client.fails(&filter(200), REFUSAL);
}

#[test]
fn a_page_that_the_caps_cannot_fill_ends_long_before_the_limit() {
    let server = Server::start();
    let mut client = server.client();
    let item = |id: usize, brand: usize| [format!("ZADD z -{id} {id}"), format!("HSET brands {id} {brand}")];
    client.run_all((0..40_000).flat_map(|id| item(id, id % 3)).chain(item(1500, 3)).chain(item(39_999, 4)));
    let page = "RECO.RECOMMEND z COUNT 12 PERGROUP brands 2";
    assert_eq!(client.run(page), json!(["0", "1", "2", "3", "4", "5", "1500"]));
    assert_eq!(client.stat("reco_pages_cut_short"), 1.0);
    client.run_all(
        (0..300)
            .flat_map(|id| [format!("ZADD b -{id} b{id}"), format!("HSET brands b{id} {}", id / 250 * id)]),
    );
    assert_eq!(client.run(&page.replace(" z ", " z ELSE b "))[11], "b254");
    assert_eq!(client.stat("reco_pages_cut_short"), 1.0);
    // The last item is within the limit.
    assert_eq!(client.run(&page.replace(" z ", " z DEPTH 40000 "))[7], "39999");
}

#[test]
fn a_first_page_is_answered_if_either_a_scan_or_look_ups_are_within_the_limit() {
    let server = Server::start();
    let mut client = server.client();
    client.run_all((0..15_000).map(|id| format!("RECO.BOARD.ADD board -{id} {id}")));
    client
        .run_all((0..2000).flat_map(|id| [format!("SADD top {id}"), format!("SADD bottom {}", 13_000 + id)]));
    let mut answers_within = |steps: usize, read: &str| {
        client.run(&format!("CONFIG SET reco.max-filter-steps {steps}"));
        client.attempt(&format!("RECO.TOPN board 10 {read}")).is_ok()
    };
    assert!(answers_within(1000, "IN top"));
    let enough = (1000..).step_by(500).find(|&steps| answers_within(steps, "OFFSET 1900 IN bottom")).unwrap();
    for steps in (enough..4 * enough).step_by(500) {
        assert!(answers_within(steps, "IN bottom"), "{steps}");
    }
}

#[test]
fn dense_ranks_of_many_members_share_one_pass_over_the_excluded_ids() {
    let server = Server::with("reco.max-filter-steps 50000");
    let mut client = server.client();
    client.run_all((0..40_000).map(|id| format!("RECO.BOARD.ADD board -{} {id}", id / 2)));
    client.run_all((0..2000).map(|id| format!("SADD banned {id}")));
    let members: String = (39_500..40_000).map(|id| format!(" {id}")).collect();
    let ranks: Value = (39_500..40_000).map(|id| id / 2 - 1000).collect();
    assert_eq!(client.run(&format!("RECO.MRANK board 500{members} DENSE NOTIN banned")), ranks);
}

/// Makes `me` follow this many users, who have 5,000 posts between them.
fn follow_busy_users(client: &mut Client, users: usize) {
    client.run_all((0..users).map(|user| on_net(&format!("FOLLOW me user{user}"))));
    client.run_all((0..5000).map(|post| on_net(&format!("POST user{} likes item{post}", post % users))));
}

#[test]
fn a_feed_reads_other_logs_only_for_filters_that_need_them() {
    let server = Server::with("reco.max-filter-steps 1000");
    let mut client = Client::connect(server.port, 3);
    follow_busy_users(&mut client, 50);
    client
        .run_all(["ENTITY hat OWNER me", "POST user1 likes hat", "POST user2 greets me PRIVATE"].map(on_net));
    for (flag, stories) in [("private", 1), ("about_viewer", 1), ("about_owned", 1), ("by_viewer", 0)] {
        assert_eq!(seen(&mut client, &format!("GET me ONLY {flag}")).len(), stories, "{flag}");
    }
    for read in ["GET me HIDE by_connection COUNT 500", "COUNT me HIDE by_connection"] {
        client.fails(&on_net(read), REFUSAL);
    }
    assert_eq!(client.run(&on_net("COUNT me GROUP NONE")), json!([500, 500]));

    // A great boost makes a read merge all the logs before it can give its first story.
    client.run(&on_net("CONFIG BOOST about_viewer 1000"));
    client.fails(&on_net("GET me HIDE private"), REFUSAL);
    assert_eq!(client.run(&on_net("COUNT me GROUP NONE")), json!([500, 500]));
}

#[test]
fn a_sellers_many_quiet_listings_do_not_make_a_feed_read_all_its_logs() {
    let server = Server::with("reco.max-filter-steps 4000");
    let mut client = Client::connect(server.port, 3);
    follow_busy_users(&mut client, 10);
    client.run_all((0..500).map(|listing| on_net(&format!("ENTITY listing{listing} OWNER me"))));
    client.run(&on_net("POST user1 likes listing7"));
    assert_eq!(seen(&mut client, "GET me ONLY about_owned").len(), 1);
}
