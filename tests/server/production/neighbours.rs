//! Reco beside the server's other work: other modules, other databases, saves and idle times.

use crate::helpers::configs::{AOF, disabled};
use crate::helpers::indexes::{FIRST, INDEX, ROWS, assert_same_data};
use crate::support::{Server, module, server_name, wait_until};
use serde_json::json;
use std::fs;
use std::path::Path;
use std::process::Command;

/// Builds one of `tests/modules` into the directory, as `NAME.so`.
fn compile(name: &str, dir: &Path) {
    let mut cc = Command::new("cc");
    cc.args(["-shared", "-fPIC", "-Wall", "-Wextra", "-Werror", &format!("tests/modules/{name}.c"), "-o"]);
    let output = cc.arg(dir.join(format!("{name}.so"))).output().expect("no C compiler");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

fn server_with_a_caller() -> Server {
    Server::prepared("loadmodule ./caller.so\nenable-module-command yes", |dir| compile("caller", dir))
}

#[test]
fn another_module_can_call_any_command() {
    let server = server_with_a_caller();
    let mut client = server.client();
    FIRST.load(&mut client, "");
    for job in ["RECO.LOADI2I f a", "RECO.LOADALL . ASYNC", "RECO.VERIFY x", "RECO.DROP x", "RECO.ROLLBACK x"]
    {
        client.fails(&format!("CALLER.RUN v {job}"), "runs in the background");
    }
    assert_eq!(client.run("CALLER.RUN v RECO.INDEXES"), json!([INDEX]));
    assert_eq!(client.maps("CALLER.RUN v RECO.JOBS").len(), 1);
    client.fails("CALLER.RUN v RECO.CANCEL 1", "has finished");
    assert_eq!(client.run("CALLER.RUN v RECO.BOARD.ADD b WITHRANK 1 a"), json!([[0, "1"]]));
    let script = "return redis.call('CALLER.RUN', 'v', 'RECO.INDEXES')";
    assert_eq!(client.run(&vec!["EVAL", script, "0"]), json!([INDEX]));

    // With "C", the module calls as its own caller's user.
    client.run_each("ACL SETUSER u on nopass +@all ~other; AUTH u x");
    assert_eq!(client.run("CALLER.RUN Cv RECO.INDEXES"), json!([]));
}

#[test]
fn a_rule_for_an_unloaded_modules_command_does_no_harm() {
    let server = server_with_a_caller();
    let mut client = server.client();
    // Redis 8 does not survive unloading a module that a rule names, with Reco or without.
    let rule = if server_name().starts_with("Redis 7.0") { "-caller.run" } else { "" };
    client.run_each(&format!("ACL SETUSER u on nopass +@all {rule} ~*; AUTH u x; MODULE UNLOAD caller"));
    assert_eq!(FIRST.load(&mut client, "")["status"], "loaded");
    assert_eq!(server.log().contains("a module has been unloaded"), !rule.is_empty());

    let server =
        Server::bare("loadmodule ./caller.so\nenable-module-command yes", |dir| compile("caller", dir));
    let mut client = server.client();
    client.run_each(&format!("ACL SETUSER u on nopass +@all {rule} ~*; AUTH u x; MODULE UNLOAD caller"));
    client.run(&("MODULE LOAD", module().display().to_string()));
    assert_eq!(FIRST.load(&mut client, "")["status"], "loaded");
}

#[test]
fn an_index_that_is_made_and_renamed_in_one_transaction_is_listed() {
    let server = Server::start();
    let (replica, mut client) = (server.replica(), server.client());
    FIRST.load(&mut client, "NOKEYS");
    client.run_each(&format!("MULTI; COPY {INDEX} draft; RENAME draft backup; EXEC"));
    assert_same_data(&server, &replica);
    for node in [&server, &replica] {
        assert_eq!(node.client().run("RECO.INDEXES"), json!(["backup", INDEX]));
    }
}

#[test]
fn a_panic_fails_the_save_and_leaves_the_last_good_files() {
    let config = format!("loadmodule ./saboteur.so {:?}\n{AOF}\naof-use-rdb-preamble no", module());
    let mut server = Server::bare(&config, |dir| compile("saboteur", dir));
    let mut client = server.client();
    client.run_each("RECO.BOARD.ADD board 1 a; SAVE; RECO.BOARD.ADD board 2 b");
    let snapshot = || fs::read(server.dir.path().join("dump.rdb")).unwrap();
    let (good, digest) = (snapshot(), client.run("DEBUG DIGEST"));

    client.run("SABOTAGE RedisModule_SaveUnsigned");
    assert!(client.attempt("SAVE").is_err());
    client.run("BGSAVE");
    wait_until("the save has ended", || client.info("rdb_bgsave_in_progress") == "0");
    assert_eq!(client.info("rdb_last_bgsave_status"), "err");
    assert_eq!(snapshot(), good);

    client.run("SABOTAGE RedisModule_CreateString");
    client.rewrite_aof();
    assert_eq!(client.info("aof_last_bgrewrite_status"), "err");
    assert!(server.log().contains("internal error"));
    server.clear_log();
    server.restart();
    assert_eq!(server.client().run("DEBUG DIGEST"), digest);
}

#[test]
fn copying_or_moving_a_key_leaves_the_client_in_its_database() {
    let server = Server::start();
    let mut client = server.client();
    FIRST.load(&mut client, "NOKEYS");
    for command in ["COPY b b DB 2", "MOVE b 3", &format!("COPY {INDEX} b DB 4"), &format!("MOVE {INDEX} 5")]
    {
        client.run_each(&format!("SET b 1; {command}"));
        assert!(client.run("CLIENT INFO").as_str().unwrap().contains(" db=0 "), "after {command}");
    }
    client.run("SELECT 5");
    assert_eq!(client.run("RECO.INDEXES"), json!([INDEX]));
}

#[test]
fn a_renamed_index_is_listed_however_it_was_renamed() {
    for (config, rename) in [("", "RENAME"), ("rename-command RENAME RELABEL", "RELABEL")] {
        let config = format!("{AOF}\n{config}");
        let (mut server, replica) = (Server::with(&config), Server::with(&config));
        replica.follow(&server);
        let mut client = server.client();
        client.run("SELECT 3");
        FIRST.load(&mut client, "NOKEYS");
        client.run_each(&format!("MULTI; {rename} {INDEX} a; RENAMENX a b; EXEC"));
        assert_eq!(client.run("RECO.INDEXES"), json!(["b"]));
        client.run(&vec!["EVAL", &format!("return redis.call('{rename}', 'b', 'c')"), "0"]);
        assert_eq!(client.run("RECO.INDEXES"), json!(["c"]));
        assert_same_data(&server, &replica);
        assert_eq!(replica.client().run_each("SELECT 3; RECO.INDEXES")[1], json!(["c"]));
        server.restart();
        assert_eq!(server.client().run_each("SELECT 3; RECO.INDEXES")[1], json!(["c"]));
    }
}

#[test]
fn watching_an_index_leaves_idle_times_and_frequencies_alone() {
    let measures = [("noeviction", "IDLETIME", "IDLETIME 5000"), ("allkeys-lfu", "FREQ", "FREQ 20")];
    for (policy, measure, restored) in measures {
        let config = format!("maxmemory-policy {policy}\nlfu-log-factor 0\nlfu-decay-time 0\n");
        for config in [config.clone(), config + &disabled("GET")] {
            let server = Server::with(&config);
            let mut client = server.client();
            // One row is short enough for the server to store it in another way.
            client.run(&("RECO.LOADI2I f swing TTL 0 DATA", FIRST.text() + "short\tx\t2:1\n"));
            let keys = [INDEX.into(), format!("{ROWS}1"), format!("{ROWS}short")];
            for key in &keys {
                let dump = client.bytes(&("DUMP", key));
                let restore = format!("RESTORE {key} 0").into_bytes();
                let mut words: Vec<&[u8]> = restore.split(|&byte| byte == b' ').collect();
                words.extend([&dump[..], b"REPLACE"]);
                words.extend(restored.split(' ').map(str::as_bytes));
                client.run(&words);
            }
            let hits = client.stat("keyspace_hits");
            assert_eq!(client.map(&format!("RECO.VERIFY {INDEX}"))["ok"], 601);
            assert_eq!(client.stat("keyspace_hits"), hits);
            client.run_each(&format!("RECO.INDEXES; RECO.JOBS; RECO.INFO {INDEX}"));
            for key in &keys {
                let value = client.int(&format!("OBJECT {measure} {key}"));
                assert!(if measure == "FREQ" { value == 20 } else { value >= 5000 }, "{key}: {value}");
            }
        }
    }
}

/// Valkey up to 9.1.0 can hang on a pipeline behind a blocking command, so the manual advises `ASYNC`.
#[test]
fn async_loads_can_be_pipelined() {
    let server = Server::start();
    let mut client = server.client();
    let reports = client.run_all((0..20).map(|number| FIRST.command(&format!("ASYNC PREFIX {number}:"))));
    assert_eq!(reports.len(), 20);
    wait_until("all have loaded", || client.stat("reco_loads_finished") == 20.0);
}
