//! What can go wrong in the middle of a load. Each fault is tried in staging and in publishing.

use crate::helpers::indexes::{FIRST, INDEX, Night, ROWS, SECOND, assert_same_data, row_keys, state};
use crate::support::{Client, Server, wait_until};
use serde_json::{Value, json};

/// A server that has published the first night, and is stuck part of the way through the second.
///
/// It is held there by a replica that has stopped reading, with a very low limit on its buffer.
struct Midway {
    server: Server,
    client: Client,
    job: Value,
    has_switched: bool,
    blocker: Option<Client>,
}

fn in_both_phases(config: &str, test: impl Fn(Midway)) {
    for has_switched in [false, true] {
        // The server looks at its replicas after writing an eighth of the limit: here, a few chunks.
        let server = Server::with(&format!("reco.replica-buffer-bytes 128kb\n{config}"));
        let mut client = server.client();
        client.run("SELECT 2");
        FIRST.load(&mut client, "");
        let mut blocker = server.client();
        blocker.send("PSYNC ? -1");
        wait_until("the blocker is online", || client.info("slave0").contains("state=online"));
        // Until the socket's buffers are full. Only replicas get a PUBLISH.
        while !client
            .run("CLIENT LIST TYPE replica")
            .as_str()
            .unwrap()
            .split(' ')
            .any(|field| field.len() > 11 && field.starts_with("omem="))
        {
            client.run(&("PUBLISH filler", vec![0; 1 << 20]));
        }

        let job = if has_switched {
            client.run("CONFIG SET reco.replica-buffer-bytes 1gb");
            let job = SECOND.load(&mut client, "ASYNC RATE 300")["job"].clone();
            wait_until("it publishes", || client.map(&format!("RECO.JOBS {job}"))["written"] != 0);
            client.run("CONFIG SET reco.replica-buffer-bytes 1kb");
            job
        } else {
            SECOND.load(&mut client, "ASYNC")["job"].clone()
        };
        wait_until("it waits", || {
            client.map(&format!("RECO.JOBS {job}"))["waiting_for"] == "a replica to catch up"
        });
        assert_eq!(
            client.map(&format!("RECO.JOBS {job}"))["phase"],
            if has_switched { "publishing" } else { "staging" }
        );
        assert_eq!(client.map(&format!("RECO.INFO {INDEX}"))["staged_chunks"] == 0, has_switched);
        assert_eq!(state(&mut client), "publishing");
        test(Midway { server, client, job, has_switched, blocker: Some(blocker) });
    }
}

fn client_of(server: &Server) -> Client {
    let mut client = server.client();
    client.run("SELECT 2");
    client
}

/// Every row key is one night's whole row with a TTL, and no row that both nights have is missing.
fn assert_rows_are_whole(client: &mut Client) {
    let (rows, first, second) = (row_keys(client, ROWS), FIRST.rows(), SECOND.rows());
    assert!(rows.iter().all(|(key, row)| first.get(key) == Some(row) || second.get(key) == Some(row)));
    assert!(first.keys().all(|key| !second.contains_key(key) || rows.contains_key(key)));
    assert!(client.run_all(rows.keys().map(|key| ("TTL", key))).iter().all(|ttl| ttl.as_i64() > Some(0)));
}

impl Midway {
    fn release(&mut self) {
        self.blocker = None;
        self.client.run("CONFIG SET reco.replica-buffer-bytes 16mb");
    }

    fn assert_ends(&mut self, status: &str) {
        self.release();
        assert_eq!(self.client.finished(&self.job)["status"], status);
    }

    fn assert_finishes(&mut self) {
        self.assert_ends("loaded");
        SECOND.assert_published(&mut self.client);
    }

    fn assert_repairable(&self, server: &Server) {
        let mut client = client_of(server);
        assert_rows_are_whole(&mut client);
        assert_eq!(state(&mut client), "interrupted");
        client.run(&format!("RECO.VERIFY {INDEX} REPAIR"));
        if self.has_switched { SECOND } else { FIRST }.assert_published(&mut client);
    }

    /// For a server that has just become the primary. After the switch, it finishes the job by itself.
    fn assert_recovers(&self, server: &Server) {
        if !self.has_switched {
            return self.assert_repairable(server);
        }
        let mut client = client_of(server);
        wait_until("the row keys are finished", || state(&mut client) == "ready");
        SECOND.assert_published(&mut client);
    }

    fn restart_and_recover(mut self) {
        self.server.restart();
        self.assert_recovers(&self.server);
    }

    fn await_child(&mut self, field: &str) {
        wait_until("the child is done", || self.client.info(field) == "0");
    }
}

#[test]
fn kill_and_restart_from_rdb() {
    in_both_phases("", |mut load| {
        load.client.run("BGSAVE");
        load.await_child("rdb_bgsave_in_progress");
        load.restart_and_recover();
    });
}

#[test]
fn kill_and_restart_from_aof() {
    for preamble in ["yes", "no"] {
        let config = format!("appendonly yes\naof-use-rdb-preamble {preamble}");
        in_both_phases(&config, Midway::restart_and_recover);
        in_both_phases(&config, |mut load| {
            load.client.run("BGREWRITEAOF");
            load.await_child("aof_rewrite_in_progress");
            assert_eq!(load.client.info("aof_last_bgrewrite_status"), "ok");
            load.restart_and_recover();
        });
    }
}

#[test]
fn kill_during_an_aof_rewrite() {
    in_both_phases("appendonly yes", |mut load| {
        load.client.run_all(["CONFIG SET rdb-key-save-delay 100000".to_owned(), "BGREWRITEAOF".into()]);
        assert_eq!(load.client.info("aof_rewrite_in_progress"), "1");
        load.restart_and_recover();
    });
}

#[test]
fn sigterm_with_a_lagging_replica() {
    in_both_phases("save 3600 1000000\nshutdown-timeout 1", |mut load| {
        load.server.signal("TERM");
        wait_until("it pauses", || {
            load.client.map(&format!("RECO.JOBS {}", load.job))["waiting_for"] == "the end of a write pause"
        });
        load.client.run("CONFIG SET reco.replica-buffer-bytes 1gb");
        assert!(load.server.process.wait().unwrap().success());
        load.restart_and_recover();
    });
}

#[test]
fn a_replica_attaches_while_the_server_saves() {
    in_both_phases("", |mut load| {
        load.client.run("BGSAVE");
        let replica = load.server.replica();
        assert_same_data(&load.server, &replica);
        load.assert_finishes();
        assert_same_data(&load.server, &replica);
        SECOND.assert_published(&mut client_of(&replica));
    });
}

#[test]
fn a_replica_is_promoted() {
    in_both_phases("", |load| {
        let replica = load.server.replica();
        replica.client().run("REPLICAOF NO ONE");
        load.assert_recovers(&replica);
        let mut client = client_of(&replica);
        if load.has_switched {
            client.run(&format!("RECO.ROLLBACK {INDEX}"));
        }
        FIRST.assert_published(&mut client);
    });
}

#[test]
fn a_promoted_replica_finishes_the_row_keys_once_it_has_the_memory() {
    in_both_phases("", |load| {
        let replica = load.server.replica();
        let mut client = client_of(&replica);
        client.run_each("CONFIG SET maxmemory 1; REPLICAOF NO ONE");
        if load.has_switched {
            wait_until("its first try has failed", || client.info("reco_last_error").contains("OOM"));
        }
        client.run("CONFIG SET maxmemory 0");
        load.assert_recovers(&replica);
    });
}

#[test]
fn failover() {
    in_both_phases("", |mut load| {
        let replica = load.server.replica();
        wait_until("the replica is online", || load.client.info("slave1").contains("state=online"));
        load.client.run(&format!("FAILOVER TO 127.0.0.1 {}", replica.port));
        wait_until("the roles are swapped", || load.client.info("master_link_status") == "up");
        load.assert_ends("interrupted");
        load.assert_recovers(&replica);
        assert_same_data(&replica, &load.server);
    });
}

#[test]
fn the_primary_is_made_a_replica() {
    in_both_phases("", |mut load| {
        let other = Server::start();
        FIRST.load(&mut client_of(&other), "");
        load.server.follow(&other);
        load.assert_ends("interrupted");
        assert_same_data(&other, &load.server);
        FIRST.assert_published(&mut load.client);
    });
}

#[test]
fn a_write_pause_is_waited_out() {
    in_both_phases("appendonly yes", |mut load| {
        load.client.run("CLIENT PAUSE 100000 WRITE");
        load.release();
        wait_until("it waits", || {
            load.client.map(&format!("RECO.JOBS {}", load.job))["waiting_for"] == "the end of a write pause"
        });
        load.client.run("CLIENT UNPAUSE");
        load.assert_finishes();
    });
}

#[test]
fn a_wait_is_bounded() {
    in_both_phases("", |mut load| {
        load.client.run("CONFIG SET reco.max-wait-seconds 1");
        assert!(load.client.finished(&load.job)["error"].as_str().unwrap().contains("reco.max-wait-seconds"));
        load.assert_ends("interrupted");
        assert_eq!(load.client.info("reco_loads_interrupted"), "1");
        load.client.run("CONFIG SET reco.max-wait-seconds 300");
        assert_eq!(state(&mut load.client), if load.has_switched { "interrupted" } else { "ready" });
        load.client.run(&format!("RECO.ROLLBACK {INDEX} 20260101"));
        FIRST.assert_published(&mut load.client);
    });
}

#[test]
fn flushall() {
    in_both_phases("", |mut load| {
        load.client.run("FLUSHALL ASYNC");
        load.assert_ends("interrupted");
        assert_eq!(load.client.int("DBSIZE"), 0);
    });
}

#[test]
fn swapdb() {
    in_both_phases("", |mut load| {
        load.client.run("SWAPDB 2 3");
        load.assert_ends("interrupted");
        assert_eq!(load.client.int("DBSIZE"), 0);
        load.client.run("SWAPDB 2 3");
        load.assert_repairable(&load.server);
    });
}

#[test]
fn the_index_key_is_renamed() {
    in_both_phases("", |mut load| {
        load.client.run(&format!("RENAME {INDEX} away"));
        load.assert_ends("interrupted");
        load.client.run(&format!("RENAME away {INDEX}"));
        load.assert_repairable(&load.server);
    });
}

#[test]
fn the_index_key_is_copied() {
    in_both_phases("", |mut load| {
        load.client.run(&format!("COPY {INDEX} copy"));
        load.assert_finishes();
        assert_eq!(
            load.client.run("RECO.TOPN copy 1 OF 100"),
            json!([if load.has_switched { "3102" } else { "3101" }])
        );
    });
}

#[test]
fn the_index_key_is_deleted_expired_or_evicted() {
    let evict = [
        "EXPIRE # 100",
        "CONFIG SET maxmemory-samples 64 maxmemory-policy volatile-ttl maxmemory 1",
        "PING",
        "CONFIG SET maxmemory 0",
    ];
    for commands in [&["DEL #"][..], &["PEXPIRE # 1"], &evict] {
        in_both_phases("", |mut load| {
            load.client.run_all(commands.iter().map(|line| line.replace('#', INDEX)));
            wait_until("it is gone", || load.client.int(&format!("EXISTS {INDEX}")) == 0);
            load.assert_ends("interrupted");
            if commands.len() == 1 {
                assert_rows_are_whole(&mut load.client);
            }
            SECOND.load(&mut load.client, "");
            assert_eq!(load.client.map(&format!("RECO.VERIFY {INDEX}"))["ok"], 600);
        });
    }
}

#[test]
fn a_second_load_waits_its_turn_and_its_caller_may_leave() {
    in_both_phases("", |mut load| {
        let third = Night { number: 3, items: 200..800 };
        let mut caller = client_of(&load.server);
        caller.send(&third.command(""));
        wait_until("it is queued", || load.client.info("reco_jobs_queued") == "1");
        drop(caller);
        load.assert_ends("loaded");
        assert_eq!(load.client.finished(&json!(load.job.as_i64().unwrap() + 1))["status"], "loaded");
        third.assert_published(&mut load.client);
    });
}

#[test]
fn a_large_load_waits_for_a_slow_replica_and_forces_no_resync() {
    let server = Server::with("repl-timeout 600");
    let replica = server.replica();
    let mut client = server.client();
    // 750 MB of row keys, five times a usual night and three times the default hard limit.
    let ids: Vec<_> = (0..10).map(|id| format!("{id}{}", "a".repeat(496))).collect();
    let mut file =
        zstd::Encoder::new(std::fs::File::create(server.file("f")).unwrap(), 1).unwrap().auto_finish();
    let list = ids.join(",");
    (0..150_000).for_each(|row| {
        std::io::Write::write_all(&mut file, format!("a:{row}\t{list}\n").as_bytes()).unwrap()
    });
    drop(file);
    replica.signal("STOP");
    let job = client.map("RECO.LOADINTEREST f hot ASYNC")["job"].clone();
    wait_until("it waits", || {
        client.map(&format!("RECO.JOBS {job}"))["waiting_for"] == "a replica to catch up"
    });
    replica.signal("CONT");
    assert_eq!(client.finished(&job)["written"], 150_000);
    wait_until("the replica has it all", || {
        replica
            .client()
            .attempt("RECO.INFO reco:interest:hot JSON")
            .is_ok_and(|info| info.as_str().unwrap().contains("ready"))
    });
    assert_eq!(
        (client.stat("sync_full"), client.stat("sync_partial_ok"), replica.client().int("DBSIZE")),
        (1.0, 0.0, 150_001)
    );
}
