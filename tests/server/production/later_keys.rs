//! The keys that a call names after its first get the same checks, whoever finds them.

use crate::helpers::configs::io_threads;
use crate::helpers::indexes::{FIRST, INDEX};
use crate::support::{Client, Cluster, Server};
use serde_json::json;

/// Each names the key `#` after a first key that starts with `{a}`.
const CALLS: [&str; 24] = [
    "RECO.TOPN {a}z 1 NOTIN #",
    "RECO.TOPN {a}z 1 NOTIN {a}x NOTIN {a}y IN #",
    "RECO.RECOMMEND {a}z AND #",
    "RECO.RECOMMEND {a}z AND {a}z ELSE #",
    "RECO.RECOMMEND {a}index RECENT # 1",
    "RECO.RECOMMEND {a}z PERGROUP # 1",
    "RECO.RECOMMEND {a}z NOTIN #",
    "RECO.RANK {a}z a IN #",
    "RECO.MRANK {a}z 1 a NOTIN #",
    "RECO.AROUND {a}z a 1 IN #",
    "RECO.COUNT {a}z NOTIN #",
    "RECO.TOPN {a}z 1 in #",
    "RECO.TOPN {a}z 1 Attrs # WITHATTRS",
    "RECO.TOPN {a}z 1 AMONG 1 NOTIN IN #",
    "RECO.MRANK {a}z 0 IN #",
    "RECO.AROUND {a}z a 1 ATTRS # WITHATTRS",
    "RECO.COUNT {a}z IN #",
    "RECO.COUNT {a}z ATTRS # FILTER .stock",
    "RECO.FEED.GET {a}network a NOTIN #",
    "RECO.FEED.LOG {a}network a NOTIN #",
    "RECO.FEED.COUNT {a}network a NOTIN #",
    "RECO.BOARD.STORE {a}week 2 {a}z #",
    "RECO.BOARD.CREATE {a}board NX FROM #",
    "RECO.LIVE.ADD {a}live 1 RECENT # 1",
];

fn with_and_without_io_threads(test: impl Fn(&str)) {
    test("");
    test(&io_threads());
}

fn in_script(call: &str) -> Vec<&str> {
    ["EVAL", "return redis.call(unpack(ARGV))", "0"].into_iter().chain(call.split(' ')).collect()
}

#[test]
fn each_needs_permission() {
    with_and_without_io_threads(|config| {
        let server = Server::with(config);
        let mut client = server.client();
        client.run_each("ACL SETUSER u on nopass +@all ~{a}* %W~secret; AUTH u x; ZADD {a}z 1 IN");
        for call in CALLS {
            client.run(&call.replace('#', "{a}other"));
            client.fails(&call.replace('#', "secret"), "NOPERM");
            client.run(&in_script(&call.replace('#', "{a}other")));
            assert!(client.attempt(&in_script(&call.replace('#', "secret"))).is_err(), "{call}");
        }
        assert_eq!(client.maps("ACL LOG 1")[0]["object"], "secret");
        // An id that looks like an option names no key.
        assert_eq!(client.run("RECO.TOPN {a}z 1 AMONG 2 IN secret"), json!(["IN"]));
    });
}

#[test]
fn one_selector_must_allow_them_all() {
    with_and_without_io_threads(|config| {
        let server = Server::with(config);
        let mut client = server.client();
        let selectors = ["(+reco.topn +sunion ~a*)", "(+reco.topn +sunion ~b*)", "(+get ~*)"];
        client.run(&[&["ACL", "SETUSER", "u", "on", "nopass"][..], &selectors].concat());
        client.run("AUTH u x");
        for (first, second) in [("a1", "a2"), ("b1", "b2"), ("a1", "b1"), ("a1", "c1")] {
            let built_in = client.attempt(&format!("SUNION {first} {second}"));
            let ours = client.attempt(&format!("RECO.TOPN {first} 1 NOTIN {second}"));
            assert_eq!(ours.is_ok(), built_in.is_ok(), "{first} and {second}: {ours:?}");
        }
    });
}

#[test]
fn a_repair_needs_permission_to_write_the_index_key() {
    with_and_without_io_threads(|config| {
        let server = Server::with(config);
        let mut client = server.client();
        FIRST.load(&mut client, "");
        client.run_each("ACL SETUSER u on nopass +@all ~item:* %R~reco:*; AUTH u x");
        client.run(&format!("RECO.VERIFY {INDEX}"));
        client.fails(&format!("RECO.VERIFY {INDEX} REPAIR"), "NOPERM");
    });
}

#[test]
fn a_client_side_cache_tracks_them() {
    with_and_without_io_threads(|config| {
        let server = Server::with(config);
        let [mut reader, mut writer, mut invalidations] = [(); 3].map(|()| server.client());
        let id = invalidations.int("CLIENT ID");
        invalidations.run("SUBSCRIBE __redis__:invalidate");
        reader.run(&format!("CLIENT TRACKING ON REDIRECT {id}"));
        let reads = CALLS.iter().filter(|call| !call.contains("BOARD") && !call.contains("LIVE"));
        for (number, call) in reads.enumerate() {
            let key = format!("key{number}");
            reader.run(&call.replace('#', &key));
            writer.run(&format!("SET {key} 1"));
            assert_eq!(invalidations.receive().unwrap()[2], json!([key]), "{call}");
        }
    });
}

#[test]
fn they_must_share_a_slot_and_be_on_one_node() {
    with_and_without_io_threads(|config| {
        let cluster = Cluster::with(2, 0, config);
        let (from, slot) = (cluster.place_of("{a}"), cluster.slot_of("{a}"));
        let (mut source, target) = (cluster.nodes[from].client(), &cluster.nodes[1 - from]);
        for call in CALLS {
            source.run(&call.replace('#', "{a}other"));
            source.fails(&call.replace('#', "{b}other"), "CROSSSLOT");
        }

        // With its filter gone ahead, a read must not answer as if that were empty.
        source.run_each("ZADD {a}z 1 bought; SADD {a}set bought");
        cluster.begin_moving(from, 1 - from, slot..slot + 1);
        source.run(&format!("MIGRATE 127.0.0.1 {} {{a}}set 0 60000", target.port));
        source.fails("RECO.TOPN {a}z 1 NOTIN {a}set", "TRYAGAIN");
        cluster.finish_moving(from, 1 - from, slot..slot + 1);
        assert_eq!(target.client().run("RECO.TOPN {a}z 1 NOTIN {a}set"), json!([]));
    });
}

#[test]
fn a_cluster_replica_reads_them() {
    let cluster = Cluster::with(1, 1, &io_threads());
    cluster.nodes[0].client().run_each("ZADD {a}z 1 a 2 b; SADD {a}set b; WAIT 1 60000");
    let mut replica = cluster.nodes[1].client();
    replica.run("READONLY");
    let read = "RECO.TOPN {a}z 1 NOTIN {a}set";
    assert_eq!(replica.run(read), json!(["a"]));
    let script = ["EVAL_RO", "return redis.call(unpack(ARGV))", "1", "{a}z"];
    assert_eq!(replica.run(&script.into_iter().chain(read.split(' ')).collect::<Vec<_>>()), json!(["a"]));
}

#[test]
fn a_read_tells_clients_which_words_bring_later_keys() {
    let server = Server::start();
    let specs = Client::connect(server.port, 3).run("COMMAND INFO RECO.TOPN")[0][8].clone();
    let later = &specs.as_array().unwrap()[1..];
    let keywords: Vec<_> = later.iter().map(|spec| &spec["begin_search"]["spec"]["keyword"]).collect();
    assert_eq!(keywords, ["NOTIN", "IN", "ATTRS"]);
    assert!(later.iter().all(|spec| spec["find_keys"]["type"] == "unknown"));
}

#[test]
fn commands_carry_tips_for_cluster_clients() {
    let server = Server::start();
    let mut client = Client::connect(server.port, 3);
    let mut tips = |name: &str| client.run(&("COMMAND INFO", name))[0][7].to_string();
    for name in ["LOADI2I", "LOADINTEREST", "LOADALL", "INDEXES"] {
        assert!(tips(&format!("RECO.{name}")).contains("request_policy:all_shards"), "{name}");
    }
    assert!(tips("RECO.JOBS").contains("request_policy:all_nodes"));
    assert_eq!(tips("RECO.CANCEL"), r#"["request_policy:special"]"#);
    for name in ["ROLLBACK", "VERIFY", "INFO", "FEED.POST", "FEED.GET", "FEED.LOG", "FEED.AGGREGATE"] {
        assert_eq!(tips(&format!("RECO.{name}")), r#"["nondeterministic_output"]"#, "{name}");
    }
    for name in ["DROP", "TOPN", "RECOMMEND", "BOARD.ADD", "FEED.FOLLOW"] {
        assert_eq!(tips(&format!("RECO.{name}")), "[]", "{name}");
    }
}
