//! While the server refuses writes, no job makes one.

use crate::helpers::indexes::{FIRST, INDEX, ROWS, SECOND};
use crate::support::{Client, Cluster, Server, wait_until};
use std::fs;

/// A state in which the server refuses writes.
struct Trouble<'a> {
    begin: &'a dyn Fn(&mut Client),
    end: &'a dyn Fn(&mut Client),
    error: &'a str,
    waiting_for: &'a str,
}

fn assert_no_job_writes(server: &Server, prefix: &str, trouble: Trouble) {
    let (mut client, index) = (server.client(), format!("{prefix}{INDEX}"));
    let options = if prefix.is_empty() { String::new() } else { format!("PREFIX {prefix}") };
    FIRST.load(&mut client, &options);
    client.run(&format!("DEL {prefix}{ROWS}1"));

    (trouble.begin)(&mut client);
    let digest = client.run("DEBUG DIGEST");
    client.fails(&format!("RECO.VERIFY {index} REPAIR"), trouble.error);
    client.fails(&SECOND.command(&options), trouble.error);
    assert_eq!(client.run("DEBUG DIGEST"), digest);
    (trouble.end)(&mut client);

    let job = SECOND.load(&mut client, &format!("{options} ASYNC RATE 200"))["job"].clone();
    let look = |client: &mut Client| client.map(&format!("RECO.JOBS {job}"));
    wait_until("it publishes", || look(&mut client)["written"] != 0);
    (trouble.begin)(&mut client);
    wait_until("it waits", || look(&mut client)["waiting_for"] == trouble.waiting_for);
    (trouble.end)(&mut client);
    assert_eq!(client.finished(&job)["status"], "loaded");
    assert_eq!(client.map(&format!("RECO.VERIFY {index}"))["ok"], 600);
}

const TOO_FEW_REPLICAS: Trouble = Trouble {
    begin: &|client| _ = client.run("CONFIG SET min-replicas-to-write 1"),
    end: &|client| _ = client.run("CONFIG SET min-replicas-to-write 0"),
    error: "NOREPLICAS",
    waiting_for: "enough replicas for min-replicas-to-write",
};

#[test]
fn too_few_replicas() {
    let server = Server::start();
    assert_no_job_writes(&server, "", TOO_FEW_REPLICAS);
    let mut client = server.client();
    (TOO_FEW_REPLICAS.begin)(&mut client);
    assert_eq!(client.map(&format!("RECO.VERIFY {INDEX}"))["ok"], 600);
}

#[test]
fn too_few_replicas_on_a_node_that_has_a_shard() {
    let cluster = Cluster::start(2, 0);
    let mut client = cluster.nodes[1 - cluster.place_of(INDEX)].client();
    let job = FIRST.load(&mut client, "ASYNC RATE 100")["job"].clone();
    (TOO_FEW_REPLICAS.begin)(&mut client);
    wait_until("it waits", || {
        client.map(&format!("RECO.JOBS {job}"))["waiting_for"] == TOO_FEW_REPLICAS.waiting_for
    });
}

#[test]
fn a_failed_save() {
    let server = Server::with("save 3600 1000000");
    let snapshot = server.dir.path().join("dump.rdb");
    let save = |client: &mut Client, status: &str| {
        client.run("BGSAVE");
        wait_until("the save has ended", || client.info("rdb_bgsave_in_progress") == "0");
        assert_eq!(client.info("rdb_last_bgsave_status"), status);
    };
    let trouble = Trouble {
        begin: &|client| {
            let _ = fs::remove_file(&snapshot);
            fs::create_dir(&snapshot).unwrap();
            save(client, "err");
        },
        end: &|client| {
            fs::remove_dir(&snapshot).unwrap();
            save(client, "ok");
        },
        error: "MISCONF",
        waiting_for: "the server to write to its disk again",
    };
    assert_no_job_writes(&server, "", trouble);
}

#[test]
fn a_cluster_that_is_down() {
    let cluster = Cluster::start(1, 0);
    let change = |client: &mut Client, command: &str, state: &str| {
        client.run(command);
        wait_until("the state changes", || client.run("CLUSTER INFO").as_str().unwrap().contains(state));
    };
    let trouble = Trouble {
        begin: &|client| change(client, "CLUSTER DELSLOTS 0", "cluster_state:fail"),
        end: &|client| change(client, "CLUSTER ADDSLOTS 0", "cluster_state:ok"),
        error: "CLUSTERDOWN",
        waiting_for: "the cluster to be up",
    };
    assert_no_job_writes(&cluster.nodes[0], "{a}", trouble);
}
