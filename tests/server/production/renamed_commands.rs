//! What works, and what is refused, without one of the server's own commands.

use crate::helpers::configs::disabled;
use crate::helpers::indexes::{FIRST, INDEX, ROWS};
use crate::support::{Server, wait_until};
use serde_json::json;

#[test]
fn one_string_can_be_read_twice_in_a_call_without_get() {
    let server = Server::with(&disabled("GET"));
    let mut client = server.client();
    for len in 1..80 {
        let ids: Vec<_> = (0..len).map(|id| id.to_string()).collect();
        client.run(&format!("SET k [{}]", ids.join(",")));
        assert_eq!(client.run("RECO.RECOMMEND k AND k ELSE k COUNT 99"), json!(ids));
    }
    client.run("SET k 7");
    client.fails("RECO.RECOMMEND k AND k", "WRONGTYPE");
}

#[test]
fn short_row_keys_can_expire_while_they_are_verified() {
    let server = Server::start();
    let mut client = server.client();
    let file: String = (0..3000).map(|item| format!("{item}\tx\t2:1\n")).collect();
    client.run(&("RECO.LOADI2I f swing DATA", file));
    client.run("DEBUG SET-ACTIVE-EXPIRE 0");
    client.run_all((0..3000).map(|item| format!("PEXPIRE {ROWS}{item} {}", 1 + item / 10)));
    wait_until("all have expired", || {
        let audit = client.map(&format!("RECO.VERIFY {INDEX}"));
        assert_eq!((&audit["rows"], &audit["different"]), (&json!(3000), &json!(0)));
        audit["missing"] == 3000
    });
}

#[test]
fn what_needs_a_missing_command_is_refused_by_its_name_and_logged_at_the_start() {
    let needs = [
        ("SISMEMBER", "RECO.TOPN z 1 NOTIN set"),
        ("ZREVRANK", "RECO.RANK z 1"),
        ("ZRANK", "RECO.RANK z 1 BOTTOM"),
        ("ZCOUNT", "RECO.TOPN z 1 MINSCORE 5 BOTTOM"),
        ("ZREVRANGE", "RECO.TOPN z 1 OFFSET 50"),
        ("ZRANGE", "RECO.TOPN z 1 OFFSET 50 BOTTOM"),
    ];
    let server = Server::with(&disabled(&format!("SMISMEMBER {}", needs.map(|(name, _)| name).join(" "))));
    let mut client = server.client();
    client.run_all((0..100).map(|member| format!("ZADD z {member} {member}")));
    client.run("SADD set 1");
    assert_eq!(client.run("RECO.TOPN z 1"), json!(["99"]));
    for (name, call) in needs {
        let absence = format!("needs the command {name}, which this server has renamed or disabled");
        client.fails(call, &absence);
        assert!(server.log().contains(&absence));
    }
}

#[test]
fn a_sorted_set_is_counted_among_a_set_without_zintercard() {
    let server = Server::with(&disabled("ZINTERCARD"));
    let mut client = server.client();
    client.run_all((0..100).map(|member| format!("ZADD z {member} {member}")));
    client.run("SADD set 1 2 other");
    assert_eq!(client.run_each("RECO.COUNT z IN set; RECO.COUNT z NOTIN set"), [2, 98]);
}

#[test]
fn a_cluster_node_without_its_cluster_command_refuses_a_load() {
    let server = Server::with("cluster-enabled yes\nrename-command CLUSTER ADMIN");
    let mut client = server.client();
    client.run("ADMIN ADDSLOTSRANGE 0 16383");
    wait_until("the cluster is up", || client.attempt("RECO.BOARD.ADD board 1 a").is_ok());
    client.fails(&FIRST.command(""), "needs the command CLUSTER");
    assert_eq!(client.int("DBSIZE"), 1);
}

#[test]
fn a_load_waits_for_a_slow_replica_without_client() {
    // The backlog hides a replica's buffer in INFO, up to its own size.
    for backlog in ["16kb", "1gb"] {
        let limits = format!("repl-backlog-size {backlog}\nreco.replica-buffer-bytes 1mb\nrepl-timeout 600");
        let server = Server::with(&format!("{}{limits}", disabled("CLIENT")));
        let replica = server.replica();
        let mut client = server.client();
        let list = (0..10).map(|id| format!("{id}{}", "a".repeat(496))).collect::<Vec<_>>().join(",");
        server.put("f", (0..8000).map(|row| format!("a:{row}\t{list}\n")).collect::<String>());
        replica.signal("STOP");
        let job = client.map("RECO.LOADINTEREST f hot ASYNC")["job"].clone();
        wait_until("it waits", || {
            client.map(&format!("RECO.JOBS {job}"))["waiting_for"] == "a replica to catch up"
        });
        replica.signal("CONT");
        client.run("CONFIG SET reco.replica-buffer-bytes 64mb");
        assert_eq!(client.finished(&job)["written"], 8000);
        crate::helpers::indexes::assert_same_data(&server, &replica);
    }
}
