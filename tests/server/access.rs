//! Who may do what, from where, and who gets to see it.

use crate::helpers::indexes::{FIRST, INDEX, ROWS, SECOND};
use crate::support::{Client, Server, wait_until};
use serde_json::{Value, json};
use std::os::unix::fs::symlink;

#[test]
fn files_come_only_from_under_the_data_directory() {
    let server = Server::start();
    let mut client = server.client();
    server.put("in/f", "1\tx\t2:1\n");
    server.put("../secret", "1\tx\t2:1\n");
    symlink(server.file("../secret"), server.file("out")).unwrap();
    symlink("../../secret", server.file("in/part")).unwrap();
    symlink(server.file("in/f"), server.file("link")).unwrap();
    assert!(std::process::Command::new("mkfifo").arg(server.file("fifo")).status().unwrap().success());
    for path in ["in/f", "in/../in/f", "link", server.file("in/f").to_str().unwrap()] {
        client.run(&vec!["RECO.LOADI2I", path, "a"]);
    }
    for path in ["../secret", "../nothing", "out", "in", server.dir.path().join("secret").to_str().unwrap()] {
        client.fails(&vec!["RECO.LOADI2I", path, "a"], "outside reco.data-dir");
    }
    client.fails("RECO.LOADALL ..", "outside reco.data-dir");
    client.fails("RECO.LOADI2I fifo a", "not a regular file");
    client.fails("RECO.LOADI2I nothing a", "no such file");
    client.fails("CONFIG SET reco.data-dir in", "immutable");
    Server::prepared("", |_| {}).client().fails("RECO.LOADI2I f a", "reco.data-dir is not set");
}

#[test]
fn a_data_directory_that_systemd_would_hide_gets_a_hint() {
    let error_with = |dir: &str, command: &str| {
        let server = Server::prepared(&format!("reco.data-dir {dir}"), |_| {});
        server.client().attempt(command).unwrap_err()
    };
    let load = "RECO.LOADI2I no-such-reco-file a";
    assert!(error_with("/home/no-such-user/output", load).contains("ProtectHome hides"));
    assert!(error_with("/tmp/no-such-reco-output", "RECO.LOADALL .").contains("PrivateTmp hides"));
    assert!(error_with("/var/tmp", load).contains("PrivateTmp hides"));
    assert!(!error_with("/srv/no-such-reco-output", load).contains("systemd"));
}

fn user(server: &Server, name: &str, patterns: &str) -> Client {
    let mut client = server.client();
    client.run_all([format!("ACL SETUSER {name} on nopass +@all {patterns}"), format!("AUTH {name} x")]);
    client
}

#[test]
fn a_user_cannot_write_or_remove_row_keys_outside_its_patterns() {
    let server = Server::start();
    let mut admin = server.client();
    FIRST.load(&mut admin, "");
    SECOND.load(&mut admin, "");
    let digest = admin.run("DEBUG DIGEST");
    let mut limited = user(&server, "limited", &format!("~reco:* ~{ROWS}[0-5]* %R~item:* ~mine:*"));
    limited.fails(&FIRST.command(""), "NOPERM");
    limited.fails(&FIRST.command("NOKEYS"), "NOPERM");
    limited.fails(&FIRST.command("PREFIX theirs:"), "NOPERM");
    for command in [
        "RECO.ROLLBACK #",
        "RECO.DROP #",
        "RECO.VERIFY # REPAIR",
        "RECO.LOADALL . PREFIX theirs:",
        "RECO.TOPN mine:1 1 NOTIN theirs:1",
    ] {
        limited.fails(&command.replace('#', INDEX), "NOPERM");
    }
    limited.fails(&format!("RECO.APPLY {INDEX} recoindex 1 H"), "internal");
    assert_eq!(limited.map(&format!("RECO.VERIFY {INDEX}"))["ok"], 600);
    assert_eq!(admin.run("DEBUG DIGEST"), digest);
    assert!(!admin.maps("ACL LOG").is_empty());
    FIRST.load(&mut limited, "PREFIX mine:");

    let mut stranger = user(&server, "stranger", "~other:*");
    assert_eq!(stranger.run_all(["RECO.JOBS", "RECO.INDEXES"].map(String::from)), [json!([]), json!([])]);
    stranger.fails("RECO.CANCEL 1", "no such job");
}

#[test]
fn categories_are_set_where_the_server_allows() {
    let server = Server::start();
    let is_7_0 = server.client().info("redis_version").starts_with("7.0");
    let mut reader = user(&server, "reader", "~* -@all +@read +auth");
    assert_eq!(reader.attempt("RECO.TOPN k 1").is_ok(), !is_7_0);
    reader.fails(&FIRST.command(""), "NOPERM");
}

#[test]
fn loads_are_refused_in_multi_in_lua_and_on_replicas_where_reads_work() {
    let server = Server::start();
    let replica = server.replica();
    let mut client = server.client();
    FIRST.load(&mut client, "");
    client.run_all(["MULTI", "RECO.LOADALL . ASYNC"].map(String::from));
    client.fails("EXEC", "MULTI");
    client.fails(&vec!["EVAL", "return redis.call('RECO.LOADALL', '.')", "0"], "not allowed from script");
    crate::helpers::indexes::assert_same_data(&server, &replica);
    let mut client = replica.client();
    client.fails(&FIRST.command(""), "replica");
    client.fails(&format!("RECO.VERIFY {INDEX} REPAIR"), "replica");
    assert_eq!(
        client.run_all(["MULTI".into(), format!("RECO.TOPN {INDEX} 1 OF 0"), "EXEC".into()])[2],
        json!([["1"]])
    );
    assert_eq!(
        client.run(&vec!["EVAL_RO", "return redis.call('RECO.RANK', KEYS[1], 1, 'OF', 0)", "1", INDEX]),
        0
    );
}

#[test]
fn watch_tracking_and_keyspace_events_see_row_keys_change() {
    let server = Server::with("notify-keyspace-events KA");
    let [mut client, mut watcher, mut events, mut invalidations] = [(); 4].map(|()| server.client());
    FIRST.load(&mut client, "");
    let commit = |watcher: &mut Client| watcher.run_all(["MULTI", "EXEC"].map(String::from))[1].clone();
    watcher.run(&format!("WATCH {INDEX} {ROWS}100"));
    client.run(&format!("RECO.VERIFY {INDEX}"));
    assert_eq!(commit(&mut watcher), json!([]));

    let id = invalidations.int("CLIENT ID");
    invalidations.run("SUBSCRIBE __redis__:invalidate");
    watcher.run_all([
        format!("CLIENT TRACKING ON REDIRECT {id}"),
        format!("RECO.TOPN none 1 NOTIN {ROWS}650"),
        format!("WATCH {ROWS}100"),
    ]);
    events.run(&format!("PSUBSCRIBE __keyspace@0__:{ROWS}[15]00"));
    events.run(&format!("SUBSCRIBE __keyspace@0__:{ROWS}0"));
    SECOND.load(&mut client, "");
    assert_eq!(commit(&mut watcher), Value::Null);
    assert_eq!(invalidations.receive().unwrap()[2], json!([format!("{ROWS}650")]));
    let seen = [(); 5].map(|()| events.receive().unwrap().as_array().unwrap().last().unwrap().clone());
    assert_eq!(seen, ["set", "expire", "set", "expire", "del"]);
    wait_until("the changes count towards a save", || client.stat("rdb_changes_since_last_save") >= 1300.0);
}
