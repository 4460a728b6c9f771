use crate::helpers::{Host, Run, i2i};
use crate::support::{Client, Cluster, Server, wait_until};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::io::Write;
use std::ops::Range;
use std::process::Stdio;

/// Asserts that the primaries together hold exactly the rows of `i2i(items, neighbour)`.
#[track_caller]
fn assert_rows(cluster: &Cluster, items: Range<u32>, neighbour: u32) {
    let mut found = BTreeMap::new();
    for primary in cluster.primaries() {
        let mut client = primary.client();
        let keys: Vec<String> = serde_json::from_value(client.run("KEYS item:*")).unwrap();
        let rows = client.run_all(keys.iter().map(|key| ("GET", key)));
        found.extend(keys.into_iter().zip(rows));
    }
    let row = |item| (format!("item:similar:swing:{item}"), json!(format!("[[{neighbour},0.5]]")));
    assert_eq!(found, items.map(row).collect::<BTreeMap<_, Value>>());
}

fn name(server: &Server) -> String {
    format!("127.0.0.1:{}", server.port)
}

#[test]
fn any_node_leads_to_every_primary() {
    let (host, cluster) = (Host::new(), Cluster::start(3, 1));
    let (primary, replica) = (&cluster.nodes[0], &cluster.nodes[4]);
    let run = host.load_swing(replica, 1, i2i(0..300, 1)).succeeds();
    assert_eq!(run.row("reco:i2i:swing")[..6], ["loaded", "20260101", "300", "0", "300", "0"]);
    host.load_swing(primary, 2, i2i(50..300, 2)).succeeds();
    assert_rows(&cluster, 50..300, 2);
    let run = host.run(primary, "status").succeeds();
    let row = run.row("reco:i2i:swing");
    assert_eq!((run.out.lines().count(), row[0], row[1], row[5]), (2, "20260102", "250", "ready"));

    cluster.fail_over(4);
    host.run(primary, "rollback swing").succeeds();
    assert_rows(&cluster, 0..300, 1);
    for key in (0..10).map(|item| format!("item:similar:swing:{item}")) {
        cluster.owner_of(&key).client().run(&("DEL", key));
    }
    host.run(primary, "check").says(2, "290 of 300 row keys");
    assert_eq!(host.run(primary, "repair").succeeds().row("reco:i2i:swing")[6], "10");
    host.run(replica, "check --expect swing").succeeds();
    assert_rows(&cluster, 0..300, 1);
}

#[test]
fn a_whole_index_lives_on_one_primary_and_shards_share_a_label() {
    let (host, cluster) = (Host::new(), Cluster::start(3, 0));
    let node = &cluster.nodes[0];
    for day in 1..=2 {
        host.put("i2i_swing.txt", i2i(0..30, day));
        for options in ["--prefix {t}", "--prefix n: --no-keys", ""] {
            let result =
                host.run(node, &format!("load output/i2i_swing.txt --json -q {options}")).succeeds().json();
            let index = &result["indexes"][0];
            let is_elsewhere = |report: &&Value| report["status"] == "elsewhere";
            let elsewhere = index["nodes"].as_array().unwrap().iter().filter(is_elsewhere).count();
            assert_eq!((&index["status"], &index["rows"]), (&json!("loaded"), &json!(30)));
            assert_eq!(elsewhere, if options.is_empty() { 0 } else { 2 });
        }
    }
    host.run(node, "rollback swing --prefix {t}").succeeds();
    assert_eq!(cluster.owner_of("{t}").client().run("GET {t}item:similar:swing:0"), "[[1,0.5]]");
    host.run(node, "check").says(0, "3 indexes, 90 rows");
}

#[test]
fn a_primary_that_fails_is_named_and_the_others_go_on() {
    let (host, mut cluster) = (Host::new(), Cluster::start(3, 0));
    let (node, failing) = (&cluster.nodes[0], name(&cluster.nodes[2]));
    host.load_swing(node, 1, i2i(0..300, 1)).succeeds();
    cluster.nodes[2].client().run("CONFIG SET maxmemory 1");
    let run = host
        .load_swing(node, 2, i2i(0..300, 2))
        .fails(&format!("{failing}: i2i_swing_20260102.txt was not sent: OOM"));
    assert_eq!(run.row("reco:i2i:swing")[0], "partial");
    cluster.nodes[2].client().run("CONFIG SET maxmemory 0");
    assert_eq!(host.run(node, "status").row("reco:i2i:swing")[5], "mixed");
    host.run(node, "check").says(2, &format!("20260101 on {failing}"));
    host.run(node, "rollback swing 20260102").fails(&format!("{failing}: it keeps only"));
    host.run(node, "rollback swing").succeeds();
    assert_rows(&cluster, 0..300, 1);

    cluster.nodes[2].process.kill().unwrap();
    cluster.nodes[2].process.wait().unwrap();
    let (node, down) = (&cluster.nodes[0], format!("cannot connect to {failing}"));
    host.put("i2i_deepwalk_20260103.txt", i2i(0..300, 3));
    assert_eq!(host.load_swing(node, 3, i2i(0..300, 3)).fails(&down).row("reco:i2i:deepwalk")[0], "partial");
    host.run(node, "rollback swing").fails(&down).fails("Nothing was changed");
    assert_eq!(host.run(node, "repair").fails(&down).row("reco:i2i:swing")[0], "partial");
    assert_eq!(host.run(node, "status").fails(&down).row("reco:i2i:swing")[0], "20260103");
    host.run(node, "check").says(2, &down);
    assert_eq!(
        host.run(node, "check --prometheus").metric("reco_node_up", &format!("node=\"{failing}\"")),
        0.0
    );
}

#[test]
fn a_server_side_load_needs_the_file_on_every_primary() {
    let (host, cluster) = (Host::new(), Cluster::start(3, 0));
    let load = || host.run(&cluster.nodes[0], "load --server-side --date 20260101");
    cluster.nodes.iter().for_each(|node| node.put("i2i_deepwalk_20260101.txt", i2i(0..1, 1)));
    cluster.nodes[..2].iter().for_each(|node| node.put("i2i_swing_20260101.txt", i2i(0..300, 1)));
    load().fails(&format!("{}: no file for reco:i2i:swing", name(&cluster.nodes[2])));
    assert_eq!(host.run(&cluster.nodes[0], "status").row("reco:i2i:swing")[5], "incomplete");
    cluster.nodes[2].put("i2i_swing_20260101.txt", i2i(0..300, 1));
    load().succeeds();
    assert_eq!(host.run(&cluster.nodes[0], "check").succeeds().out, "RECO OK - 2 indexes, 301 rows\n");
}

/// Runs `work` while the server rejects every load.
fn while_full<R>(server: &Server, work: impl FnOnce() -> R) -> R {
    server.client().run("CONFIG SET maxmemory 1");
    let result = work();
    server.client().run("CONFIG SET maxmemory 0");
    result
}

#[test]
fn shards_are_compared_and_rolled_back_by_content_when_their_labels_differ() {
    let (host, cluster) = (Host::new(), Cluster::start(3, 0));
    let (node, behind) = (&cluster.nodes[0], &cluster.nodes[2]);
    cluster.nodes.iter().for_each(|node| _ = node.client().run("CONFIG SET reco.keep-versions 5"));
    host.load_swing(node, 1, i2i(0..300, 1)).succeeds();
    while_full(behind, || host.load_swing(node, 2, i2i(0..300, 9)).fails("OOM"));
    // The corrected file is 20260102 on the node that missed the first, and 20260102.2 on the others.
    host.load_swing(node, 2, i2i(0..300, 2)).succeeds();
    let run = host.run(node, "status").succeeds();
    let row = run.row("reco:i2i:swing");
    assert_eq!([row[0], row[5]], ["20260102,20260102.2", "ready"]);
    host.run(node, "check").succeeds();
    host.run(node, "rollback swing").fails("different files before the live one");

    host.load_swing(node, 3, i2i(0..300, 3)).succeeds();
    host.run(node, "rollback swing 20260102").fails("means different files").fails("Nothing was changed");
    assert_rows(&cluster, 0..300, 3);
    for rollback in ["rollback swing", "rollback swing 20260102.2"] {
        host.run(node, "rollback swing 20260103").succeeds();
        host.run(node, rollback).succeeds();
        assert_rows(&cluster, 0..300, 2);
        host.run(node, "check").succeeds();
    }

    for primary in cluster.primaries() {
        let shard = primary.client().run("RECO.INDEXES")[0].as_str().unwrap().to_string();
        primary.client().run(&(format!("RECO.ROLLBACK {shard}"), "20260102"));
    }
    assert_eq!(host.run(node, "status").row("reco:i2i:swing")[5], "mixed");
    host.run(node, "check").says(2, "its shards are of different files");
}

#[test]
fn shards_give_way_to_a_whole_index_only_once_its_owner_has_it() {
    let (host, cluster) = (Host::new(), Cluster::start(3, 0));
    let (node, owner) = (&cluster.nodes[0], cluster.owner_of("reco:i2i:swing"));
    host.load_swing(node, 1, i2i(0..300, 1)).succeeds();
    cluster.nodes.iter().for_each(|node| node.put("i2i_swing_20260101.txt", i2i(0..300, 1)));
    let by_name = "load i2i_swing_20260101.txt --server-side --no-keys";
    for load in ["load --date 20260101 --no-keys", by_name] {
        while_full(owner, || host.run(node, load).fails(&name(owner)).fails("OOM"));
    }
    host.run(node, "load --date 20260101 --server-side --no-keys").fails("load each file by name");
    assert_rows(&cluster, 0..300, 1);
    host.run(node, "check").succeeds();

    host.run(node, by_name).succeeds();
    assert_rows(&cluster, 0..0, 1);
    host.run(node, "load --date 20260101 --server-side --no-keys").succeeds();
    host.run(node, "check").says(0, "1 index, 300 rows");
}

#[test]
fn an_error_of_every_primary_is_told_once_and_lasts_until_a_mistyped_index_is_dropped() {
    let (host, cluster) = (Host::new(), Cluster::start(3, 0));
    let node = &cluster.nodes[0];
    host.load_swing(node, 1, i2i(0..30, 1)).succeeds();
    host.put("bad.txt", "1\ta\t2:0.5\n2\tb\t3:nan\n");
    let load = host.run(node, "load output/bad.txt --algorithm swign").fails("reco: bad.txt refused");
    let check = host.run(node, "check").says(1, "swign: its last load failed: bad.txt refused");
    for text in [load.err, check.out] {
        assert!(text.matches("refused").count() == 1 && !text.contains("127.0.0.1"), "{text}");
    }
    let report = host.run(node, "load output/bad.txt --algorithm swign --dry-run --json -q").json();
    for report in report["indexes"][0]["nodes"].as_array().unwrap() {
        let key = report["index"].as_str().unwrap();
        cluster.owner_of(key).client().run(&("RECO.DROP", key));
    }
    host.run(node, "check").succeeds();
}

/// Two versions on two primaries, after which a third has taken some slots, but no shard.
fn grown() -> (Host, Cluster) {
    let (host, mut cluster) = (Host::new(), Cluster::start(2, 0));
    host.load_swing(&cluster.nodes[0], 1, i2i(0..1000, 1)).succeeds();
    host.load_swing(&cluster.nodes[0], 2, i2i(0..1000, 2)).succeeds();
    let new = cluster.add_node();
    host.run(&cluster.nodes[new], "check").succeeds();
    let shard = cluster.slot_of(cluster.nodes[0].client().run("RECO.INDEXES")[0].as_str().unwrap());
    cluster.move_slots(0, new, if shard < 1000 { 1000..2000 } else { 0..1000 });
    assert_eq!(cluster.nodes[new].client().run("RECO.INDEXES"), json!([]));
    (host, cluster)
}

#[test]
fn a_load_after_a_resharding_removes_stale_keys_from_a_new_primary() {
    let (host, cluster) = grown();
    let (node, new) = (&cluster.nodes[0], &cluster.nodes[2]);
    host.run(node, "status").says(0, "have changed since its load").says(0, &name(node));
    host.run(node, "check").says(1, &name(new));
    assert_eq!(host.run(node, "export swing").succeeds().out.lines().count(), 1000);
    host.run(node, "rollback swing").fails("have changed since that load").fails("has no shard");
    assert_eq!(host.run(node, "repair").code, 1);
    assert_rows(&cluster, 0..1000, 2);

    host.run(node, "load --date 20260101 --dry-run").warns("is older than");
    assert_eq!(host.load_swing(node, 3, "rubbish".into()).code, 1);
    assert_eq!(new.client().run("RECO.INDEXES"), json!([]));
    host.load_swing(node, 3, i2i(400..1000, 3)).succeeds();
    assert_rows(&cluster, 400..1000, 3);
    host.run(node, "check").succeeds();
}

#[test]
fn a_resharding_is_told_once_for_all_indexes() {
    let (host, cluster) = (Host::new(), Cluster::start(2, 0));
    host.put("i2i_deepwalk_20260101.txt", i2i(0..30, 1));
    host.load_swing(&cluster.nodes[0], 1, i2i(0..30, 1)).succeeds();
    cluster.move_slots(0, 1, 0..10);
    let finding = "reco:i2i:deepwalk, reco:i2i:swing: the slots of";
    assert_eq!(host.run(&cluster.nodes[0], "check").says(1, finding).out.lines().count(), 1);
    host.run(&cluster.nodes[0], "status").says(0, finding);
    let findings = host.run(&cluster.nodes[0], "check --json").json()["findings"].clone();
    assert_eq!([0, 1].map(|place| &findings[place]["index"]), ["reco:i2i:deepwalk", "reco:i2i:swing"]);
}

#[test]
fn an_interrupted_index_that_is_outdated_needs_a_load_and_not_a_repair() {
    let (host, cluster) = (Host::new(), Cluster::start(2, 0));
    let node = &cluster.nodes[0];
    host.load_swing(node, 1, i2i(0..1000, 1)).succeeds();
    node.put("i2i_swing_20260102.txt", i2i(0..1000, 2));
    let mut client = node.client();
    let info = format!("RECO.INFO {}", client.run("RECO.INDEXES")[0].as_str().unwrap());
    client.run("RECO.LOADI2I i2i_swing_20260102.txt swing RATE 1 ASYNC");
    wait_until("the load has switched", || client.map(info.as_str())["version"] == "20260102");
    client.run("CONFIG SET reco.max-wait-seconds 1 min-replicas-to-write 1");
    wait_until("the load has given up", || client.map(info.as_str())["state"] == "interrupted");
    client.run("CONFIG SET reco.max-wait-seconds 300 min-replicas-to-write 0");
    cluster.move_slots(0, 1, 0..10);
    let run = host.run(node, "check").says(2, "was interrupted; load it again");
    assert!(!run.out.contains("reco repair"), "{run:?}");
    host.load_swing(node, 2, i2i(0..1000, 2)).succeeds();
    host.run(node, "check").succeeds();
}

#[test]
fn the_same_file_again_puts_a_resharded_index_right() {
    let (host, cluster) = grown();
    host.run(&cluster.nodes[0], "load --date 20260102").succeeds();
    host.run(&cluster.nodes[0], "check").succeeds();
    assert_rows(&cluster, 0..1000, 2);
}

#[test]
fn a_shard_that_cannot_be_copied_is_only_a_warning() {
    let (host, cluster) = grown();
    cluster.nodes[2].client().run("ACL SETUSER default -restore");
    let run = host.load_swing(&cluster.nodes[0], 3, i2i(0..1000, 3));
    assert!(run.code == 0 && run.err.starts_with("reco: warning: cannot copy a shard"), "{run:?}");
    assert!(run.err.contains("the shrink guard there has no live version"), "{run:?}");
    assert_rows(&cluster, 0..1000, 3);
}

fn key_count(cluster: &Cluster) -> i64 {
    cluster.primaries().iter().map(|node| node.client().int("DBSIZE")).sum()
}

#[test]
fn a_forgotten_row_prefix_is_kept_also_on_a_primary_that_has_no_shard() {
    let (host, mut cluster) = (Host::new(), Cluster::start(2, 0));
    let first = "load - --index als --row-prefix r: --ids-only --ttl 1h --prefix shop:";
    host.pipe(&cluster.nodes[0], first, i2i(0..300, 1)).succeeds();
    let new = cluster.add_node();
    cluster.move_slots(1, new, 16_000..16_384);
    host.pipe(&cluster.nodes[0], "load - --index als --prefix shop:", i2i(0..300, 2)).succeeds();
    assert_eq!(key_count(&cluster), 303);
    for key in (0..300).map(|item| format!("shop:r:{item}")) {
        let mut client = cluster.owner_of(&key).client();
        assert!(client.run(&("GET", &key)) == "[2]" && client.int(&("TTL", &key)) > 0, "{key}");
    }
}

#[test]
fn a_key_of_the_application_s_on_one_primary_stops_the_load_on_all() {
    let (host, cluster) = (Host::new(), Cluster::start(3, 0));
    cluster.owner_of("user:7").client().run("HSET user:7 name Ann");
    let load = |options: &str| {
        host.pipe(
            &cluster.nodes[0],
            &format!("load - --index als --row-prefix user: {options}"),
            i2i(0..300, 1),
        )
    };
    assert_eq!(load("").fails("\"user:7\"").fails("hint: add --overwrite").row("als")[0], "refused");
    assert_eq!(key_count(&cluster), 1);
    load("--overwrite").succeeds();
    assert_eq!(key_count(&cluster), 303);

    // New ids come every night, and old ones with a rollback.
    let node = &cluster.nodes[0];
    host.pipe(node, "load - --index als", i2i(10..300, 2)).succeeds();
    for key in ["user:7", "user:307"] {
        cluster.owner_of(key).client().run(&format!("HSET {key} name Ann"));
    }
    host.pipe(node, "load - --index als", i2i(10..310, 3)).fails("\"user:307\"");
    host.run(node, "rollback als").fails("\"user:7\"").fails("Nothing was changed");
    host.run(node, "check").succeeds();
    host.run(node, "rollback als --overwrite").succeeds();
}

#[test]
fn shards_that_replace_a_whole_index_are_held_to_max_shrink() {
    let (host, cluster) = (Host::new(), Cluster::start(3, 0));
    let load = |options: &str, items| {
        host.pipe(&cluster.nodes[0], &format!("load - --algorithm swing {options}"), i2i(0..items, 1))
    };
    load("--no-keys", 300).succeeds();
    for options in ["", "--dry-run"] {
        load(options, 100).fails("its rows would fall from 300 to 100").fails("--max-shrink 100");
    }
    assert_eq!(key_count(&cluster), 1);
    load("", 200).succeeds();
    assert_rows(&cluster, 0..200, 1);
}

#[test]
fn shards_whose_rows_do_not_add_up_fail_the_load_the_check_and_the_export() {
    let (host, cluster) = (Host::new(), Cluster::start(2, 0));
    let (node, other) = (&cluster.nodes[0], &cluster.nodes[1]);
    host.load_swing(node, 1, i2i(0..1000, 1)).succeeds();
    // No primary takes the rows of a slot that is on its way.
    let slot =
        (0..).map(|item| cluster.slot_of(&format!("item:similar:swing:{item}"))).find(|&slot| slot > 9000);
    let slots = slot.map(|slot| slot..slot + 1).unwrap();
    cluster.begin_moving(1, 0, slots.clone());
    let run = host.run(other, "load --date 20260101 --dry-run").fails("and its file has 1000");
    assert_eq!(run.row("reco:i2i:swing")[0], "partial");
    assert_eq!(host.load_swing(node, 2, i2i(0..1000, 2)).code, 1);
    cluster.finish_moving(1, 0, slots);
    host.run(node, "check").says(2, "load it again");
    host.run(node, "export swing").fails("load the file again");
}

#[test]
fn a_slot_that_moves_while_the_client_waits_on_a_pipe_is_loaded_too() {
    let (host, mut cluster) = (Host::new(), Cluster::start(2, 0));
    let new = cluster.add_node();
    let mut command = host.against(&cluster.nodes[0], "load - --algorithm swing");
    let mut child = command.stdin(Stdio::piped()).spawn().unwrap();
    let mut pipe = child.stdin.take().unwrap();
    // More than the pipe holds, so the client has listed the primaries by the time that this is written.
    pipe.write_all(i2i(0..10_000, 1).as_bytes()).unwrap();
    cluster.move_slots(0, new, 0..500);
    drop(pipe);
    Run::from(child.wait_with_output().unwrap()).succeeds();
    assert_rows(&cluster, 0..10_000, 1);
}

/// Only Linux has more loopback addresses than one.
#[cfg(target_os = "linux")]
#[test]
fn primaries_that_share_a_port_and_announce_no_host_are_told_apart() {
    for endpoint_type in ["unknown-endpoint", "hostname"] {
        let (host, cluster) = (Host::new(), Cluster::start(2, 0));
        let node = &cluster.nodes[0];
        let (mut first, mut second) = (node.client(), cluster.nodes[1].client());
        let shared = format!("cluster-announce-port {}", node.port);
        second.run(&format!("CONFIG SET {shared}"));
        let listed = |client: &mut Client| client.run("CLUSTER SLOTS")[1][2].clone();
        wait_until("the port is known", || listed(&mut first)[1] == node.port);
        host.load_swing(node, 1, i2i(0..300, 1)).fails("are both announced as");

        second.run_each(&format!(
            "CONFIG SET bind 127.0.0.2; CONFIG SET port {}; CONFIG SET cluster-announce-ip 127.0.0.2",
            node.port
        ));
        wait_until("the address is known", || listed(&mut first)[0] == "127.0.0.2");
        for client in [&mut first, &mut second] {
            client.run(&format!("CONFIG SET cluster-preferred-endpoint-type {endpoint_type}"));
        }
        host.load_swing(node, 1, i2i(0..300, 1)).succeeds();
        assert_eq!(first.int("DBSIZE") + second.int("DBSIZE"), 302);
        assert_eq!(host.run(node, "export swing").succeeds().out.lines().count(), 300);
    }
}
