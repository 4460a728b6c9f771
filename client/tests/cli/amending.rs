//! `reco load --patch`, `reco block`, `reco unblock` and `reco erase`.

use crate::helpers::{Host, Run, i2i};
use crate::support::{Cluster, Server};
use serde_json::{Value, json};

const SWING: &str = "reco:i2i:swing";

fn two_neighbours(items: std::ops::Range<u32>) -> String {
    items.map(|item| format!("{item}\tname\t900:0.5,{}:0.25\n", 1000 + item)).collect()
}

fn row_key(cluster: &Cluster, item: u32) -> Value {
    let key = format!("item:similar:swing:{item}");
    cluster.owner_of(&key).client().run(&("GET", key))
}

#[test]
fn a_block_reaches_every_index_and_an_erasure_those_of_users() {
    let (host, server) = (Host::new(), Server::start());
    host.run(&server, "block 900").fails("there are no indexes");
    host.load_swing(&server, 1, two_neighbours(0..30)).succeeds();
    host.run(&server, "erase 7").fails("name one with --index");
    host.pipe(&server, "load - --index als --row-prefix u: --for users", "7\t900,901\n8\t901\n").succeeds();
    let mut client = server.client();
    client.run_each("RECO.LIVE.ADD live 900 SEEDS 1 7; RECO.BOARD.ADD board 1 900");

    let run = host.run(&server, "block 900 999").succeeds().says(0, "NOTIN");
    assert_eq!(run.row(SWING), ["blocked", "1", "2", "30", "0"]);
    assert_eq!((run.row("als")[3], run.row("live")[0]), ("1", "blocked"));
    assert_eq!(client.run_each("GET u:7; RECO.TOPN live 9 OF 7"), [json!("[901]"), json!([])]);
    assert_eq!(host.run(&server, "status").succeeds().row("als").last(), Some(&"2"));
    let result = host.run(&server, "unblock 900 --index swing,live --json").succeeds().json();
    assert_eq!(result["indexes"].as_array().unwrap().len(), 2);
    assert_eq!(host.run(&server, "status live --json").succeeds().json()["indexes"][0]["blocked"], 1);

    host.run(&server, "erase als 7").fails("give an index with --index");
    assert_eq!(host.run(&server, "erase 7").succeeds().row("als"), ["erased", "1", "1", "0", "1"]);
    host.run(&server, "repair").succeeds();
    assert_eq!(client.run_each("EXISTS u:7; EXISTS item:similar:swing:7"), [0, 1]);

    client.run("ACL SETUSER narrow on nopass +@all ~als ~u:* %R~reco:* %R~live");
    let line = format!("block 901 --redis-url redis://narrow:any@127.0.0.1:{}", server.port);
    let run = Run::of(&mut host.command(&line)).says(1, "failed");
    assert_eq!((run.row("als")[0], run.err.lines().count()), ("blocked", 2));
}

#[test]
fn a_patch_neither_makes_an_index_younger_nor_hides_a_failed_load() {
    let (host, server) = (Host::new(), Server::start());
    host.load_swing(&server, 2, i2i(0..30, 1)).succeeds();
    let published_at = || server.client().map(&("RECO.INFO", SWING))["published_at"].clone();
    let before = published_at();
    host.put("i2i_swing_20260101.txt", i2i(0..2, 2));
    host.run(&server, "load output/i2i_swing_20260101.txt").fails("add --patch");
    for _ in 0..120 {
        server.client().run("RECO.LOADI2I f swing PATCH DATA 5,1,0.5");
    }
    let run = host.run(&server, "load output/i2i_swing_20260101.txt --patch").succeeds().says(0, "PATCHED");
    assert_eq!(run.row(SWING)[..5], ["loaded", "20260102+2", "30", "0", "2"]);
    assert_eq!(published_at(), before);
    host.run(&server, "check").says(1, "its last load failed");
    assert_eq!(host.run(&server, "export swing").succeeds().out.lines().count(), 30);
    host.run(&server, "diff swing").says(0, "20260102+1");
    assert_eq!(host.run(&server, "rollback swing").succeeds().row(SWING)[1], "20260102+1");
}

#[test]
fn shards_take_patches_blocks_and_erasures_together() {
    let (host, mut cluster) = (Host::new(), Cluster::start(3, 1));
    let patch = |cluster: &Cluster, file: &str| {
        host.pipe(&cluster.nodes[0], "load - --algorithm swing --patch", file)
    };
    patch(&cluster, &i2i(0..3, 1)).fails("to patch");
    host.load_swing(&cluster.nodes[0], 1, two_neighbours(0..90)).succeeds();
    patch(&cluster, &i2i(0..90, 1)).fails("entries would fall from 180 to 90");
    let file = i2i(85..95, 900) + "0\tname\t\n1\tname\t\n";
    assert_eq!(
        patch(&cluster, &file).succeeds().row(SWING)[..6],
        ["loaded", "20260101+1", "93", "0", "10", "2"]
    );
    assert_eq!(
        host.run(&cluster.nodes[0], "block 900").succeeds().row(SWING),
        ["blocked", "3", "1", "83", "10"]
    );
    assert_eq!(
        host.run(&cluster.nodes[0], "erase 2 3 4 --index swing").succeeds().row(SWING)[2..],
        ["3", "0", "3"]
    );
    host.run(&cluster.nodes[0], "check").succeeds();

    cluster.fail_over(4);
    host.run(&cluster.nodes[0], "rollback swing").succeeds();
    assert_eq!(
        [0, 2, 94].map(|item| row_key(&cluster, item)),
        [json!("[[1000,0.25]]"), json!(null), json!(null)]
    );

    // One primary has got a patch and an unblocking alone. The same commands again bring the others in line.
    let mut alone = cluster.primaries()[0].client();
    alone.run(&("RECO.LOADI2I f swing PATCH DATA", i2i(5..9, 7)));
    let shard = alone.run("RECO.INDEXES")[0].clone();
    alone.run(&format!("RECO.BLOCK {} 1", shard.as_str().unwrap()));
    host.run(&cluster.nodes[0], "check").says(2, "different files").says(2, "blocks fewer ids");
    patch(&cluster, &i2i(5..9, 7)).succeeds();
    host.run(&cluster.nodes[0], "unblock 1").succeeds();
    host.run(&cluster.nodes[0], "check").succeeds();

    // The same patch under the same label, over another load, gets a label of its own.
    for (day, label) in [(3, "fix"), (4, "fix.2")] {
        host.load_swing(&cluster.nodes[0], day, two_neighbours(0..90)).succeeds();
        let line = "load - --algorithm swing --patch --version fix";
        assert_eq!(host.pipe(&cluster.nodes[0], line, i2i(5..9, 7)).succeeds().row(SWING)[1], label);
    }

    // After a resharding, a block says that it is incomplete, and the next load completes it on the new primary too.
    let (new_node, slot) = (cluster.add_node(), cluster.slot_of("item:similar:swing:50"));
    cluster.move_slots(cluster.place_of_slot(slot), new_node, slot..slot + 1);
    patch(&cluster, &i2i(5..9, 8)).fails("slots have changed");
    host.run(&cluster.nodes[0], "block 1050").fails("until the index is loaded again");
    host.load_swing(&cluster.nodes[0], 5, two_neighbours(0..90)).succeeds();
    assert_eq!([50, 51].map(|item| row_key(&cluster, item)), [json!(null), json!("[[1051,0.25]]")]);
    host.run(&cluster.nodes[0], "check").succeeds();

    // The blocks stay with the index as it becomes whole, and as it is split again.
    host.run(&cluster.nodes[0], "load --date 20260105 --no-keys").succeeds();
    assert_eq!(cluster.owner_of(SWING).client().run(&("RECO.BLOCKED", SWING)), json!(["1050", "900"]));
    patch(&cluster, &i2i(5..9, 8)).succeeds();
    host.run(&cluster.nodes[0], "load --date 20260105").succeeds();
    assert!((0..90).all(|item| !row_key(&cluster, item).to_string().contains("900")));
}

#[test]
fn copies_take_them_together_and_a_new_copy_gets_the_blocks() {
    let (host, cluster) = (Host::new(), Cluster::start(3, 0));
    let run = |line: &str| host.run(&cluster.nodes[0], &format!("{line} --copies 3"));
    let on_each_copy = |command: &str| {
        ["{21418}", "{8209}", "{16418}"]
            .map(|tag| cluster.owner_of(tag).client().run(&command.replace('#', tag)))
    };
    host.put("i2i_swing_20260101.txt", two_neighbours(0..30));
    host.put("fix", "5\tname\t900:0.5,7:0.25\n");
    run("load --date 20260101").succeeds();
    on_each_copy("RECO.LIVE.ADD #live 900 SEEDS 1 5");
    run("load output/fix --algorithm swing --patch").succeeds();
    assert_eq!(run("block 900").succeeds().row("live")[..2], ["blocked", "3"]);
    run("erase 6 --index swing").succeeds();
    let page = "RECO.RECOMMEND #reco:i2i:swing SEEDS 2 5 6 AND #live OF 5";
    assert_eq!(on_each_copy(page), [(); 3].map(|()| json!(["7"])));
    run("check").succeeds();

    cluster.owner_of("{8209}").client().run("DEL {8209}reco:i2i:swing");
    assert_eq!(run("block 1005").fails("no copy").row(SWING)[..2], ["partial", "2"]);
    host.put("i2i_swing_20260102.txt", two_neighbours(0..30));
    run("load --date 20260102").succeeds();
    assert_eq!(on_each_copy(page), [(); 3].map(|()| json!(["1006"])));

    // Another number of copies means other keys, which take the blocks over. A block then reaches the old copies too.
    host.run(&cluster.nodes[0], "load --date 20260102 --copies 2").succeeds();
    let blocked = |tag: &str| cluster.owner_of(tag).client().run(&format!("RECO.BLOCKED {tag}{SWING}"));
    let tags = host.run(&cluster.nodes[0], "tags 2").out;
    assert!(tags.lines().map(blocked).eq([(); 2].map(|()| json!(["1005", "900"]))));
    host.run(&cluster.nodes[0], "block 7 --copies 2").succeeds();
    assert!(tags.lines().chain(["{8209}"]).all(|tag| blocked(tag) == json!(["1005", "7", "900"])));

    // A load mends a copy that blocks less than the others.
    cluster.owner_of("{8209}").client().run(&format!("RECO.UNBLOCK {{8209}}{SWING} 7"));
    run("load --date 20260102").succeeds();
    assert_eq!(blocked("{8209}"), json!(["1005", "7", "900"]));
}
