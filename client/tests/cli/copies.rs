//! `reco tags` and `--copies`.

use crate::helpers::{Host, Run, i2i};
use crate::support::{Cluster, Server};
use serde_json::{Value, json};

const SWING: &str = "reco:i2i:swing";

fn tags(host: &Host, count: usize) -> Vec<String> {
    Run::of(&mut host.command(&format!("tags {count}"))).succeeds().out.lines().map(String::from).collect()
}

fn load(host: &Host, server: &Server, day: u32, copies: usize) -> Run {
    host.put(&format!("i2i_swing_2026010{day}.txt"), i2i(0..30, 100 + day));
    host.run(server, &format!("load -q --date 2026010{day} --copies {copies}"))
}

/// What each tag's shopper is shown, from the node that has the tag.
fn pages(cluster: &Cluster, tags: &[String]) -> Vec<Value> {
    let page = |tag: &String| {
        let mut client = cluster.owner_of(tag).client();
        client.run_each(&format!(r#"LPUSH {tag}viewed 7; HSET {tag}products 101 {{"n":1}} 102 {{"n":2}}"#));
        client.run(&format!("RECO.RECOMMEND {tag}{SWING} RECENT {tag}viewed 5 ATTRS {tag}products FILTER .n"))
    };
    tags.iter().map(page).collect()
}

#[test]
fn the_tags_never_change() {
    let host = Host::new();
    assert_eq!(tags(&host, 3), ["{21418}", "{8209}", "{16418}"]);
    assert_eq!(Run::of(&mut host.command("tags 1 --json")).succeeds().json()["tags"], json!(["{8209}"]));
    for line in ["tags 0", "tags 1025", "load f --index i --row-prefix r: --copies 2"] {
        assert_eq!(host.command(line).output().unwrap().status.code(), Some(2), "{line}");
    }
}

#[test]
fn copies_are_one_index_through_a_failover_and_a_resharding() {
    let (host, mut cluster) = (Host::new(), Cluster::start(3, 1));
    let tags = tags(&host, 6);
    assert_eq!(tags.iter().map(|tag| cluster.place_of(tag)).collect::<Vec<_>>(), [0, 0, 1, 1, 2, 2]);
    let run = load(&host, &cluster.nodes[4], 1, 6).succeeds();
    assert_eq!(run.row(SWING)[..5], ["loaded", "20260101", "30", "0", "0"]);
    assert_eq!(pages(&cluster, &tags), vec![json!(["101"]); 6]);
    load(&host, &cluster.nodes[0], 2, 6).succeeds();

    cluster.fail_over(4);
    let (new_node, slot) = (cluster.add_node(), cluster.slot_of(&tags[0]));
    cluster.begin_moving(0, 2, slot..slot + 1);
    load(&host, &cluster.nodes[0], 2, 6).fails("is being migrated");
    cluster.move_keys(0, 2, slot);
    assert_eq!(host.run(&cluster.nodes[0], "status --copies 6").succeeds().row(SWING)[5], "ready");
    cluster.finish_moving(0, 2, slot..slot + 1);
    cluster.move_slots(2, new_node, slot..slot + 1);
    assert_eq!(pages(&cluster, &tags), vec![json!(["102"]); 6]);

    let run = |line: &str| host.run(&cluster.nodes[2], &format!("{line} -q --copies 6")).succeeds();
    let status = run("status");
    assert_eq!((status.out.lines().count(), &status.row(SWING)[..2]), (2, &["20260102", "30"][..]));
    run("check --expect swing").says(0, "1 index, 30 rows");
    assert_eq!(run("repair").row(SWING)[0], "intact");
    assert_eq!(run("export swing").out.lines().count(), 30);
    assert_eq!(run("diff swing --json").json()["indexes"][0]["changed"], 100.0);
    assert_eq!(run("rollback swing").row(SWING)[1..3], ["20260101", "30"]);
    assert_eq!(pages(&cluster, &tags), vec![json!(["101"]); 6]);
    run("load --date 20260102");
    assert_eq!(pages(&cluster, &tags), vec![json!(["102"]); 6]);
}

#[test]
fn a_load_that_reaches_only_some_copies_says_so_and_the_check_is_critical_until_they_agree() {
    let (host, cluster) = (Host::new(), Cluster::start(3, 0));
    let (tags, node) = (tags(&host, 3), &cluster.nodes[0]);
    let run = |line: &str| host.run(node, &format!("{line} -q --copies 3"));
    load(&host, node, 1, 3).succeeds();

    cluster.nodes[1].client().run("CONFIG SET maxmemory 1");
    let partial = load(&host, node, 2, 3).fails("only 2 of the 3 copies").fails(&tags[1]);
    assert_eq!(partial.row(SWING)[0], "partial");
    cluster.nodes[1].client().run("CONFIG SET maxmemory 0");
    run("check").says(2, "its copies are of different files").says(2, &tags[1]);
    assert_eq!(run("status").succeeds().row(SWING)[5], "mixed");
    run("export swing").fails("different files");
    run("repair").fails("load it again or roll back");
    run("rollback swing").succeeds();
    run("check").succeeds();
    assert_eq!(pages(&cluster, &tags), vec![json!(["101"]); 3]);

    // The same label does not hide another file.
    load(&host, node, 2, 3).succeeds();
    let mut client = cluster.nodes[2].client();
    client.run(&format!("DEL {}{SWING}", tags[2]));
    run("check").says(2, "no copy on").says(2, &tags[2]);
    host.put("i2i_swing_20260103.txt", i2i(0..2, 7));
    let cut_short = run("load --date 20260103");
    assert!(cut_short.code == 1 && cut_short.err.contains("missing copy was left out"), "{cut_short:?}");
    assert_eq!(client.int(&format!("EXISTS {}{SWING}", tags[2])), 0);
    client.run(&(
        format!("RECO.LOADI2I f swing PREFIX {} NOKEYS VERSION 20260102 DATA", tags[2]),
        i2i(0..30, 9),
    ));
    run("check").says(2, "different files");
    let mended = load(&host, node, 2, 3);
    assert!(
        mended.code == 0 && mended.err.contains("call this version 20260102 and 20260102.2"),
        "{mended:?}"
    );
    run("check").succeeds();
    assert_eq!(pages(&cluster, &tags), vec![json!(["102"]); 3]);
}

#[test]
fn any_way_to_load_takes_copies_also_on_one_server() {
    let (host, server) = (Host::new(), Server::start());
    server.put("i2i_swing_20260101.txt", i2i(0..30, 1));
    host.run(&server, "load --server-side --date 20260101 --prefix de: --copies 2 --expect swing").succeeds();
    host.pipe(&server, "load - --index als --for users --copies 2", "u1,7,0.5\n").succeeds();
    host.run(&server, "load --server-side i2i_swing_20260101.txt --index other").succeeds();
    let mut client = server.client();
    for tag in tags(&host, 2) {
        assert_eq!(client.run(&format!("RECO.TOPN {tag}de:{SWING} 1 OF 5")), json!(["1"]));
        assert_eq!(client.run(&format!("RECO.TOPN {tag}als 1 OF u1")), json!(["7"]));
    }
    assert_eq!(client.int("DBSIZE"), 5);
    assert_eq!(host.run(&server, "status --copies 2").succeeds().out.lines().count(), 3);
    assert_eq!(host.run(&server, "status --copies 2 --prefix de:").succeeds().out.lines().count(), 2);

    host.pipe(&server, "load - --index als --copies 2", "<html>\n").fails("HTML");
    host.run(&server, "check --copies 2").says(1, "als: its last load failed");
}

#[test]
fn seeds_of_an_index_in_shards_are_an_error_that_says_what_to_do() {
    let (host, cluster) = (Host::new(), Cluster::start(2, 1));
    host.load_swing(&cluster.nodes[0], 1, i2i(0..30, 1)).succeeds();
    let reads = [format!("RECO.TOPN {SWING} 1 OF 5"), format!("RECO.RECOMMEND {SWING} SEEDS 1 5")];
    for _ in 0..2 {
        for read in &reads {
            cluster.owner_of(SWING).client().fails(read, "reco load --copies");
        }
        cluster.fail_over((cluster.place_of(SWING) + 2) % 4);
    }
    let mut client = cluster.owner_of(SWING).client();
    let shard = client.run("RECO.INDEXES")[0].clone();
    client.run(&("UNLINK", shard.as_str().unwrap()));
    assert_eq!(client.run(&reads[0]), json!([]));
}
