//! Redis Cluster: shards of an index, whole indexes, failover and resharding.

use crate::helpers::indexes::{FIRST, INDEX, Night, ROWS, SECOND, assert_has, assert_same_data, row_keys};
use crate::support::{Client, Cluster, Server, has_atomic_migration, wait_until};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::ops::Range;

const THIRD: Night = Night { number: 3, items: 200..800 };

fn load(cluster: &Cluster, night: &Night, options: &str) -> Vec<Value> {
    cluster.primaries().iter().map(|node| night.load(&mut node.client(), options)).collect()
}

fn index_keys(server: &Server) -> Vec<String> {
    serde_json::from_value(server.client().run("RECO.INDEXES")).unwrap()
}

fn shard(server: &Server) -> String {
    let [key] = index_keys(server).try_into().unwrap();
    key
}

/// Reading a key with `GET` also proves that it is on the node that owns its slot.
#[track_caller]
fn assert_published(cluster: &Cluster, night: &Night) {
    let mut rows = BTreeMap::new();
    for primary in cluster.primaries() {
        let (mut client, key) = (primary.client(), shard(primary));
        let own = row_keys(&mut client, ROWS);
        assert_has(
            &client.map(&("RECO.INFO", &key)),
            json!({"state": "ready", "rows": own.len(), "shard_of": INDEX}),
        );
        assert_eq!(client.map(&("RECO.VERIFY", &key))["ok"], own.len());
        rows.extend(own);
    }
    assert!(rows == night.rows(), "the row keys are not those of night {}", night.number);
}

#[test]
fn each_primary_keeps_the_rows_of_its_slots_and_its_replica_follows() {
    let (cluster, alone) = (Cluster::start(3, 1), Server::start());
    let big = Night { number: 1, items: 0..6000 };
    big.load(&mut alone.client(), "PREFIX big:");
    let whole = alone.client().int(&format!("MEMORY USAGE big:{INDEX}")) as f64;
    for (report, node) in load(&cluster, &big, "PREFIX big:").iter().zip(&cluster.nodes) {
        let (rows, key) = (report["rows"].as_u64().unwrap(), shard(node));
        assert!((1800..2200).contains(&rows));
        assert_has(report, json!({"index": key, "written": rows, "foreign": 6000 - rows}));
        assert!((node.client().int(&("MEMORY USAGE", &key)) as f64) < 0.5 * whole);
        assert_eq!(node.client().run(&("RECO.DROP", key)), rows);
        assert_eq!(node.client().run("DBSIZE"), 0);
    }

    load(&cluster, &FIRST, "");
    assert_published(&cluster, &FIRST);
    load(&cluster, &SECOND, "");
    assert_published(&cluster, &SECOND);
    for (primary, replica) in cluster.nodes.iter().zip(&cluster.nodes[3..]) {
        let (mut client, key) = (primary.client(), shard(primary));
        client.run(&("RECO.ROLLBACK", &key));
        client.fails(&format!("RECO.TOPN {key} 3 OF 1"), "one shard");
        client.fails(&format!("RECO.RECOMMEND {key} SEEDS 1 1"), "one shard");
        assert_eq!(
            client.run_all(["MULTI", "RECO.INDEXES", &format!("TYPE {key}"), "EXEC"].map(String::from))[3][0],
            json!([key])
        );
        client.run(&("RECO.LOADINTEREST short hot DATA", "a:b\t1\na:c\t2\na:d\t3"));
        assert_same_data(primary, replica);
        let mut reader = replica.client();
        reader.run("READONLY");
        for key in index_keys(replica) {
            let audit = reader.map(&("RECO.VERIFY", &key));
            assert_eq!(audit["ok"], client.map(&("RECO.INFO", &key))["rows"]);
        }
        let digest = client.run("DEBUG DIGEST");
        client.run("DEBUG RELOAD");
        assert_eq!(client.run("DEBUG DIGEST"), digest);
        client.run(&("RECO.DROP", &index_keys(primary)[1]));
    }
    assert_published(&cluster, &FIRST);
}

#[test]
fn all_primaries_judge_the_whole_file_alike() {
    let cluster = Cluster::start(3, 0);
    load(&cluster, &FIRST, "");
    for mut client in cluster.nodes.iter().map(Server::client) {
        client.fails(&Night { number: 2, items: 0..290 }.command(""), "from 600 to 290");
        client.fails(&FIRST.command("PREFIX a{"), "hash tag");
        assert_eq!(FIRST.load(&mut client, "VERSION again")["version"], "20260101");
        // One row changes, on one node.
        let edited = (FIRST.command("").0, FIRST.text().replacen(":0.9999", ":1", 1));
        assert_eq!(client.map(&edited)["version"], "20260101.2");
    }
}

#[test]
fn a_whole_index_lives_on_the_primary_that_owns_its_key() {
    let cluster = Cluster::start(3, 0);
    let loaded_on = |reports: Vec<Value>| {
        assert_eq!(reports.iter().filter(|report| report["status"] == "elsewhere").count(), 2);
        reports.iter().position(|report| report["status"] == "loaded").unwrap()
    };
    load(&cluster, &FIRST, "");
    assert_eq!(loaded_on(load(&cluster, &SECOND, "NOKEYS")), cluster.place_of(INDEX));
    assert_eq!(cluster.nodes.iter().map(|node| node.client().int("DBSIZE")).sum::<i64>(), 1);
    assert_eq!(cluster.owner_of(INDEX).client().run(&format!("RECO.TOPN {INDEX} 1 OF 100")), json!(["3102"]));
    load(&cluster, &FIRST, "");
    assert_published(&cluster, &FIRST);

    assert_eq!(loaded_on(load(&cluster, &FIRST, "PREFIX {shop}")), cluster.place_of("shop"));
    let mut client = cluster.owner_of("shop").client();
    assert_eq!(row_keys(&mut client, &format!("{{shop}}{ROWS}")).len(), 600);
    let blend = format!("RECO.RECOMMEND {{shop}}{INDEX} SEEDS 1 0 ELSE {{shop}}{ROWS}1 COUNT 1");
    assert_eq!(client.run(&blend), json!(["1"]));
    client.fails(&format!("{blend} NOTIN bought"), "CROSSSLOT");
}

#[test]
fn the_load_after_a_resharding_puts_everything_right() {
    let cluster = Cluster::start(3, 0);
    load(&cluster, &FIRST, "");
    load(&cluster, &SECOND, "");
    cluster.move_slots(0, 1, 0..1500);
    for node in &cluster.nodes[..2] {
        let (mut client, key) = (node.client(), shard(node));
        client.fails(&("RECO.ROLLBACK", &key), "a new load");
        client.fails(&format!("RECO.VERIFY {key} REPAIR"), "a new load");
        assert_eq!(client.map(&("RECO.INFO", &key))["outdated"], json!(["20260102", "20260101"]));
    }
    assert!(load(&cluster, &SECOND, "").iter().all(|report| report["version"] == "20260102"));
    assert_published(&cluster, &SECOND);

    // Two nodes trade their shards.
    let [first, second] = [0, 1].map(|at| cluster.slot_of(&shard(&cluster.nodes[at])));
    cluster.move_slots(0, 1, first - 500..first + 1);
    cluster.move_slots(1, 0, second - 500..second + 1);
    load(&cluster, &THIRD, "");
    assert_published(&cluster, &THIRD);

    // One node is left with two shards, and another with none.
    let moved = cluster.slot_of(&shard(&cluster.nodes[2]));
    cluster.move_slots(2, 0, moved - 500..moved + 1);
    assert_eq!((index_keys(&cluster.nodes[0]).len(), index_keys(&cluster.nodes[2]).len()), (2, 0));
    let grown = Night { number: 4, items: 200..900 };
    load(&cluster, &grown, "");
    assert_published(&cluster, &grown);
}

#[test]
fn a_load_during_a_resharding_is_interrupted_and_writes_no_moving_slot() {
    let cluster = Cluster::start(3, 1);
    load(&cluster, &FIRST, "");
    let mut client = cluster.nodes[0].client();
    let job = SECOND.load(&mut client, "ASYNC RATE 40")["job"].clone();
    wait_until("rows are written", || client.map(&format!("RECO.JOBS {job}"))["written"] != 0);
    cluster.begin_moving(0, 1, 0..1);
    assert_has(&client.finished(&job), json!({"status": "interrupted"}));
    cluster.begin_moving(0, 1, 1..150);
    client.fails(&THIRD.command(""), "slots were moving");
    cluster.finish_moving(0, 1, 0..150);

    let slot = cluster.slot_of(&shard(&cluster.nodes[0]));
    cluster.begin_moving(0, 1, slot..slot + 1);
    client.fails(&THIRD.command(""), "being migrated");
    cluster.nodes[..2]
        .iter()
        .for_each(|node| _ = node.client().run(&format!("CLUSTER SETSLOT {slot} STABLE")));
    load(&cluster, &THIRD, "");
    assert_published(&cluster, &THIRD);
    (0..3).for_each(|at| assert_same_data(&cluster.nodes[at], &cluster.nodes[at + 3]));
}

#[test]
fn a_failover_during_or_between_loads_loses_nothing() {
    let cluster = Cluster::start(3, 1);
    load(&cluster, &FIRST, "");
    cluster.fail_over(3);
    assert_published(&cluster, &FIRST);
    let mut client = cluster.nodes[1].client();
    let job = SECOND.load(&mut client, "ASYNC RATE 5")["job"].clone();
    wait_until("rows are written", || client.map(&format!("RECO.JOBS {job}"))["written"] != 0);
    cluster.fail_over(4);
    assert_eq!(client.finished(&job)["status"], "interrupted");
    let (mut promoted, key) = (cluster.nodes[4].client(), shard(&cluster.nodes[4]));
    promoted.run(&("RECO.ROLLBACK", key));
    assert_published(&cluster, &FIRST);
    load(&cluster, &THIRD, "");
    assert_published(&cluster, &THIRD);
}

#[test]
fn a_promoted_replica_finishes_its_shard_once_it_has_the_memory() {
    let cluster = Cluster::start(3, 1);
    let (mut primary, mut replica) = (cluster.nodes[1].client(), cluster.nodes[4].client());
    let job = FIRST.load(&mut primary, "ASYNC RATE 5")["job"].clone();
    wait_until("rows are written", || primary.map(&format!("RECO.JOBS {job}"))["written"] != 0);
    replica.run("CONFIG SET maxmemory 1");
    cluster.fail_over(4);
    wait_until("its first try has failed", || replica.info("reco_last_error").contains("OOM"));
    replica.run("CONFIG SET maxmemory 0");
    let key = shard(&cluster.nodes[4]);
    wait_until("the shard is finished", || replica.map(&("RECO.INFO", &key))["state"] == "ready");
    assert_eq!(replica.map(&("RECO.VERIFY", &key))["missing"], 0);
}

/// One key of each type in the slot of `{t}`, and the commands that read them.
fn fill_slot(client: &mut Client) -> [String; 4] {
    FIRST.load(client, "PREFIX {t}");
    client.run_all((0..3000).map(|id| format!("RECO.BOARD.ADD {{t}}board {} m{id}", id % 7)));
    client.run_all((0..3000).map(|id| format!("RECO.LIVE.ADD {{t}}live {id} SEEDS 1 {}", id % 7)));
    client.run_all((0..3000).map(|id| format!("RECO.CATALOG.INCR {{t}}items {id} stock {id}")));
    client.run("RECO.FEED.FOLLOW {t}net a b");
    client.run_all((0..3000).map(|id| format!("RECO.FEED.POST {{t}}net b liked {id}")));
    [
        format!("RECO.TOPN {{t}}{INDEX} 5 OF 7"),
        format!("DEBUG DIGEST-VALUE {{t}}{INDEX} {{t}}board {{t}}net {{t}}live {{t}}items"),
        "RECO.TOPN {t}board 50".into(),
        format!("RECO.VERIFY {{t}}{INDEX} REPAIR"),
    ]
}

/// Atomic, where the server has that.
fn start_migration(cluster: &Cluster, from: usize, to: usize, slots: Range<usize>) {
    if has_atomic_migration() {
        cluster.start_atomic_migration(from, to, slots);
    } else {
        cluster.move_slots(from, to, slots);
    }
}

#[test]
fn boards_networks_and_whole_indexes_migrate_with_their_slots() {
    let cluster = Cluster::start(2, 1);
    let (from, slot) = (cluster.place_of("t"), cluster.slot_of("t"));
    let reads = fill_slot(&mut cluster.nodes[from].client());
    let answers = |at: usize| reads.each_ref().map(|read| cluster.nodes[at].client().run(read));
    let expected = answers(from);
    cluster.move_slots(from, 1 - from, slot..slot + 1);
    assert_eq!(answers(1 - from), expected);
    assert_eq!(index_keys(&cluster.nodes[1 - from]), [format!("{{t}}{INDEX}")]);

    start_migration(&cluster, 1 - from, from, slot..slot + 1);
    cluster.await_owner(from, slot);
    assert_eq!(answers(from), expected);
    (0..2).for_each(|at| assert_same_data(&cluster.nodes[at], &cluster.nodes[at + 2]));
}

#[test]
fn a_load_and_an_atomic_migration_at_once_lose_nothing() {
    let cluster = Cluster::start(2, 1);
    load(&cluster, &FIRST, "");
    let mut source = cluster.nodes[0].client();
    let job = SECOND.load(&mut source, "ASYNC RATE 200")["job"].clone();
    wait_until("rows are written", || source.map(&format!("RECO.JOBS {job}"))["written"] != 0);
    start_migration(&cluster, 0, 1, 0..2000);
    cluster.await_owner(1, 0);
    source.finished(&job);
    cluster.await_agreement();
    load(&cluster, &THIRD, "");
    assert_published(&cluster, &THIRD);
}

#[test]
fn a_network_split_by_viewer_gives_the_stories_of_a_single_key() {
    let (cluster, mut rng) = (Cluster::start(3, 0), fastrand::Rng::with_seed(1));
    let keys = ["net:{a}", "net:{b}", "net:{c}", "whole"];
    let mut clients = keys.map(|key| cluster.owner_of(key).client());
    let places: std::collections::BTreeSet<_> = keys[..3].iter().map(|key| cluster.place_of(key)).collect();
    assert_eq!(places.len(), 3);
    let mut run =
        |at: usize, command: &str| clients[at].run(&format!("RECO.FEED.{}", command.replace('#', keys[at])));
    for step in 0..1500 {
        let (user, other) = (rng.usize(..30), rng.usize(30..60));
        let (command, to_all) = match rng.u8(..20) {
            _ if step == 0 => ("VERB # bought WEIGHT 3".into(), true),
            0 => (format!("ENTITY # item{} OWNER u{user}", other % 9), true),
            1..6 => (format!("FOLLOW # u{user} u{other} AFFINITY {}", [0.4, 1.0][rng.usize(..2)]), false),
            _ => {
                let (verb, at) =
                    (["liked", "bought"][rng.usize(..2)], 1_700_000_000_000 + rng.u64(..40_000_000));
                (format!("POST # u{} {verb} item{} AT {at}", rng.usize(..60), rng.usize(..40)), true)
            }
        };
        (0..4).filter(|&at| to_all || at == 3 || at == user % 3).for_each(|at| _ = run(at, &command));
    }
    for user in 0..30 {
        let [split, whole] = [user % 3, 3].map(|at| {
            let page = run(at, &format!("GET # u{user} COUNT 40 JSON"));
            let mut page: Value = serde_json::from_str(page.as_str().unwrap()).unwrap();
            // Scores fall as the clock runs.
            page["stories"].as_array_mut().unwrap().iter_mut().for_each(|story| story["score"] = Value::Null);
            page
        });
        assert!(split == whole && whole["stories"][39].is_object());
    }
}

#[test]
fn stale_keys_go_also_when_they_come_from_a_primary_that_missed_a_load() {
    let cluster = Cluster::start(2, 0);
    load(&cluster, &FIRST, "");
    THIRD.load(&mut cluster.nodes[1].client(), "");
    let digests = |at: usize| {
        cluster.nodes[at].client().map(&("RECO.INFO", shard(&cluster.nodes[at])))["digests"].clone()
    };
    assert!(digests(0)[0] == digests(1)[1] && digests(0)[0] != digests(1)[0]);
    cluster.move_slots(0, 1, 0..1000);
    load(&cluster, &THIRD, "");
    assert_published(&cluster, &THIRD);
}

#[test]
fn shards_stay_until_a_load_without_row_keys_can_remove_all_of_them() {
    let cluster = Cluster::start(2, 0);
    load(&cluster, &FIRST, "");
    let slot = (0..).map(|item| cluster.slot_of(&format!("{ROWS}{item}"))).find(|&slot| slot < 8000).unwrap();
    cluster.begin_moving(0, 1, slot..slot + 1);
    cluster
        .nodes
        .iter()
        .for_each(|node| _ = node.client().fails(&FIRST.command("NOKEYS"), "slots were moving"));
    cluster.finish_moving(0, 1, slot..slot + 1);
    load(&cluster, &FIRST, "NOKEYS");
    assert_eq!(cluster.nodes.iter().map(|node| node.client().int("DBSIZE")).sum::<i64>(), 1);
}

#[test]
fn a_split_index_is_not_read_as_missing_after_its_shard_has_moved_away() {
    let cluster = Cluster::start(2, 0);
    load(&cluster, &FIRST, "");
    let owner = cluster.place_of(INDEX);
    let (key, mut client) = (shard(&cluster.nodes[owner]), cluster.nodes[owner].client());
    let slot = cluster.slot_of(&key);
    start_migration(&cluster, owner, 1 - owner, slot..slot + 1);
    cluster.await_owner(1 - owner, slot);
    wait_until("the shard has left", || index_keys(&cluster.nodes[owner]).is_empty());
    let read = format!("RECO.TOPN {INDEX} 1 OF 5");
    client.fails(&read, "is split into shards");
    client.run_each(&format!("MULTI; EXISTS {INDEX}; {read}"));
    assert!(client.attempt("EXEC").unwrap_err().contains("is split into shards"));

    load(&cluster, &FIRST, "NOKEYS");
    assert_eq!(client.run(&read), json!(["156"]));
    client.run(&("RECO.DROP", INDEX));
    assert_eq!(client.run(&read), json!([]));
}
