//! What the nightly run points out.

use crate::helpers::{Host, i2i};
use crate::support::{Cluster, Server};

#[test]
fn files_beyond_the_nine_are_warned_of_or_loaded() {
    let (host, server, cluster) = (Host::new(), Server::start(), Cluster::start(2, 0));
    for name in ["i2i_swing_20260101.txt", "i2i_als_20260101.txt"] {
        host.put(name, i2i(0..30, 7));
        cluster.nodes.iter().chain([&server]).for_each(|node| node.put(name, i2i(0..30, 7)));
    }
    for server in [&server, &cluster.nodes[0]] {
        for load in ["load --prefix a:", "load --server-side --prefix b:"] {
            let run = |rest: &str| host.run(server, &format!("{load} --date 20260101 {rest}"));
            assert!(!run("").warns("passed over i2i_als_20260101.txt").warns("--all").out.contains("als"));
            let expecting = run("--expect als");
            assert!(expecting.code == 1 && expecting.err.contains("als is expected"), "{expecting:?}");
            for _ in 0..2 {
                let all = run("--all --expect swing,als --json --quiet").succeeds().json();
                let indexes = all["indexes"].as_array().unwrap();
                assert_eq!((indexes.len(), &indexes[9]["rows"]), (10, &30.into()));
            }
            run("--all --expect bm25").fails("bm25 is expected, but has no file for 20260101");
        }
    }
}

#[test]
fn a_file_that_is_yesterday_s_or_older_is_warned_of() {
    let (host, server) = (Host::new(), Server::start());
    host.load_swing(&server, 2, i2i(0..3, 7)).succeeds();
    host.load_swing(&server, 2, i2i(0..3, 7)).succeeds();
    host.load_swing(&server, 3, i2i(0..3, 7))
        .warns("20260103 has the same content as the live version, 20260102");
    server.put("i2i_swing_20260104.txt", i2i(0..3, 7));
    host.run(&server, "load --server-side --date 20260104").warns("20260104 has the same content");
    host.load_swing(&server, 1, i2i(0..3, 8))
        .warns("20260101 is older than the version that was live, 20260102");
    host.load_swing(&server, 5, i2i(0..3, 9)).succeeds();
}

#[test]
fn the_table_shows_duplicates_and_skipped_lines_when_there_are_any() {
    let (host, server) = (Host::new(), Server::start());
    assert_eq!(host.load_swing(&server, 1, i2i(0..2, 7)).row("reco:i2i:swing")[8..], ["1,3"]);
    let run = host.load_swing(
        &server,
        2,
        "item_id\tname\tlist\n0\tx\t1:1\n0\tx\t7:1,8:1\n1\tx\t8:1\n#2\tx\t8:1".into(),
    );
    let run = run.succeeds().says(0, "DUPLICATES  SKIPPED  CHANGED").says(0, "swing: line 5: \"#2");
    assert_eq!(run.row("reco:i2i:swing")[8..], ["1", "2", "50.0%", "item_id,list"]);
}

#[test]
fn max_change_judges_all_shards_together() {
    let (host, server, cluster) = (Host::new(), Server::start(), Cluster::start(3, 0));
    // Most shards see none of this change, and one sees much more than the limit.
    let on_first = |item: &u32| cluster.place_of(&format!("item:similar:swing:{item}")) == 0;
    let changed: Vec<_> = (0..100).filter(on_first).take(20).collect();
    let drifted: String =
        (0..100).map(|item| i2i(item..item + 1, 7 + u32::from(changed.contains(&item)))).collect();
    host.put("i2i_swing_20260102.txt", drifted);
    for server in [&server, &cluster.nodes[0]] {
        host.load_swing(server, 1, i2i(0..100, 7)).succeeds();
        let load = |limit| host.run(server, &format!("load --date 20260102 --max-change {limit}"));
        assert_eq!(load(20).fails("20% of the ids").fails("reco diff").row("reco:i2i:swing")[0], "refused");
        assert_eq!(host.run(server, "status").row("reco:i2i:swing")[0], "20260101");
        assert_eq!(load(21).succeeds().row("reco:i2i:swing")[8], "20.0%");
        assert_eq!(host.run(server, "status").row("reco:i2i:swing")[0], "20260102");
    }
}
