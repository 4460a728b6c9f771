//! Commands that go on while slots move, or while the server pauses its writes.

use crate::helpers::{Host, Run, i2i};
use crate::support::{Cluster, Server, has_atomic_migration, signal, wait_until};
use std::io::Read;
use std::process::Child;

const EVENTS: usize = 60_000;

fn host_with_views() -> Host {
    let (host, mut rng) = (Host::new(), fastrand::Rng::with_seed(1));
    let views: String = (0..EVENTS).map(|view| format!("{},{}\n", view / 6, rng.u32(..3000))).collect();
    host.put("views.csv", format!("session,item\n{views}"));
    host
}

/// Of the key `live` on a server that nothing has disturbed.
fn undisturbed_digest(host: &Host) -> serde_json::Value {
    let server = Server::start();
    host.run(&server, "learn output/views.csv --index live").succeeds();
    server.client().run("DEBUG DIGEST-VALUE live")
}

/// The client stands still in the middle of its work, until [`finish`].
fn stopped_midway(host: &Host, server: &Server, line: &str) -> Child {
    let mut client = server.client();
    let child = host.against(server, line).spawn().unwrap();
    wait_until("it has begun", || client.attempt("EXISTS live") == Ok(1.into()));
    signal("STOP", &child.id().to_string());
    let calls = client.info("cmdstat_reco.live.add");
    let learned: usize = calls.split(['=', ',']).nth(1).unwrap().parse().unwrap();
    assert!(learned < EVENTS / 2, "it was nearly done");
    child
}

fn finish(child: Child) -> Run {
    signal("CONT", &child.id().to_string());
    child.wait_with_output().unwrap().into()
}

#[test]
fn learn_and_eval_follow_their_key_and_count_each_event_once() {
    let host = host_with_views();
    let expected = undisturbed_digest(&host);
    for line in ["learn output/views.csv --index live", "eval output/views.csv --learn live -- live {seeds}"]
    {
        for has_slot_moved in [true, false] {
            let cluster = Cluster::start(2, 0);
            let (from, slot) = (cluster.place_of("live"), cluster.slot_of("live"));
            let child = stopped_midway(&host, &cluster.nodes[from], line);
            cluster.begin_moving(from, 1 - from, slot..slot + 1);
            if has_slot_moved {
                cluster.finish_moving(from, 1 - from, slot..slot + 1);
            } else {
                cluster.move_keys(from, 1 - from, slot);
            }
            finish(child).succeeds();
            let mut target = cluster.nodes[1 - from].client();
            assert_eq!(target.run("DEBUG DIGEST-VALUE live"), expected, "{line}");
        }
    }
}

#[test]
fn learn_waits_out_a_pause_of_writes() {
    let (host, server) = (host_with_views(), Server::start());
    let child = stopped_midway(&host, &server, "learn output/views.csv --index live --timeout 20");
    let mut client = server.client();
    client.run("CLIENT PAUSE 100000 WRITE");
    signal("CONT", &child.id().to_string());
    wait_until("the client is held up", || client.stat("blocked_clients") == 1.0);
    client.run("CLIENT UNPAUSE");
    finish(child).succeeds();
    assert_eq!(client.run("DEBUG DIGEST-VALUE live"), undisturbed_digest(&host));
}

#[test]
fn an_export_follows_its_key_and_gives_each_row_once() {
    let (host, cluster) = (host_with_views(), Cluster::start(2, 0));
    let node = &cluster.nodes[0];
    host.run(node, "learn output/views.csv --index live").succeeds();
    host.pipe(node, "load - --index whole", i2i(0..30_000, 1)).succeeds();
    for key in ["live", "whole"] {
        let sorted = |text: &str| {
            let mut lines: Vec<_> = text.lines().map(String::from).collect();
            lines.sort();
            lines
        };
        let expected = sorted(&host.run(node, &format!("export {key}")).succeeds().out);
        let mut child = host.against(node, &format!("export {key}")).spawn().unwrap();
        // The client waits for this reader, with most of its pages still to ask for.
        let mut start = [0];
        child.stdout.as_mut().unwrap().read_exact(&mut start).unwrap();
        let (from, slot) = (cluster.place_of(key), cluster.slot_of(key));
        cluster.move_slots(from, 1 - from, slot..slot + 1);
        let rest = Run::from(child.wait_with_output().unwrap()).succeeds().out;
        assert!(sorted(&format!("{}{rest}", char::from(start[0]))) == expected, "{key}");
    }
}

#[test]
fn check_status_and_export_see_nothing_wrong_during_an_atomic_migration() {
    if !has_atomic_migration() {
        return;
    }
    let (host, cluster) = (Host::new(), Cluster::start(2, 0));
    let (source, target) = (&cluster.nodes[0], &cluster.nodes[1]);
    host.load_swing(source, 1, i2i(0..300, 1)).succeeds();
    let slot = cluster.slot_of(source.client().run("RECO.INDEXES")[0].as_str().unwrap());
    // The snapshot goes slot by slot, and is held in a later one than the shard's.
    cluster.move_slots(1, 0, slot + 1..slot + 2);
    host.load_swing(source, 1, i2i(0..300, 1)).succeeds();
    target.client().run("CONFIG RESETSTAT");
    let has_shard_arrived = || {
        ["cmdstat_reco.apply", "cmdstat_restore"].iter().any(|calls| !target.client().info(calls).is_empty())
    };
    let migration = cluster.hold_atomic_migration((0, 1), slot..slot + 2, has_shard_arrived);
    for node in [source, target] {
        assert_eq!(host.run(node, "check").succeeds().out, "RECO OK - 1 index, 300 rows\n");
        assert_eq!(host.run(node, "status").succeeds().row("reco:i2i:swing")[5], "ready");
        assert_eq!(host.run(node, "export swing").succeeds().out.lines().count(), 300);
    }
    migration.finish();
    host.run(source, "check").says(1, "have changed since its load");
    assert_eq!(host.run(source, "export swing").succeeds().out.lines().count(), 300);
}
