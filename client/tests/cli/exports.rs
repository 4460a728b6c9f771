//! Any model's export, under any name.

use crate::helpers::{Host, i2i};
use crate::support::{Cluster, Server};
use serde_json::json;
use std::process::Command;

#[test]
fn the_flags_reach_the_server() {
    let (host, server) = (Host::new(), Server::start());
    let file = "item,user,rank,note\n5,1,3,x\n1,1,1,x\n6,1,2,x\n7,1,4,x\n";
    host.put("als_20260101.csv", file);
    server.put("als_20260101.csv", file);
    let flags = "--index als --row-prefix u: --ids-only --for users --prefix shop: --columns user,item,rank";
    for load in ["load output/als_20260101.csv", "load --server-side als_20260101.csv"] {
        server.client().run("FLUSHALL");
        host.run(&server, &format!("{load} {flags}")).fails("(hint: add --ascending or --sort)");
        let run = host.run(&server, &format!("{load} {flags} --ascending --no-self --top 2 --layout pairs"));
        assert_eq!(run.succeeds().row("shop:als")[..3], ["loaded", "20260101", "1"]);
        assert_eq!(server.client().run("GET shop:u:1"), "[6,5]");
    }
    for command in ["status als", "check als --expect als", "repair als", "export als"] {
        host.run(&server, &format!("{command} --prefix shop:")).succeeds();
    }
}

#[test]
fn several_files_are_one_index_s_parts_however_each_is_saved() {
    let (host, server) = (Host::new(), Server::start());
    let utf16: Vec<_> =
        "\u{feff}user,item,score\r\n1,茶,0.5".encode_utf16().flat_map(u16::to_le_bytes).collect();
    host.put("a.csv", utf16);
    host.put("b.csv.zst", zstd::encode_all(&b"user,item,score\n1,\xcf\xe3,0.75\n"[..], 1).unwrap());
    host.put("more/day=1/part-0", "\u{feff}user,item,score\n1,4,0.25");
    host.put("more/day=1/.part-0.crc", "junk");
    let load = "load output/a.csv output/b.csv.zst output/more - --index x --encoding gbk";
    host.pipe(&server, load, "1,5,0.125").succeeds();
    assert_eq!(server.client().run("RECO.TOPN x 9 OF 1"), json!(["香", "茶", "4", "5"]));
    host.put("more/_temporary/0", "");
    host.run(&server, "load output/more --index x").fails("unfinished");
    host.run(&server, "load a b --index x --server-side").fails("one file or directory");
}

#[test]
fn without_an_index_each_file_s_name_gives_its_own() {
    let (host, server) = (Host::new(), Server::start());
    for name in ["i2i_als_20260101.txt", "i2i_als_20260102.txt", "i2i_bm25.csv", "recs.csv"] {
        host.put(name, i2i(0..3, 7));
    }
    host.run(&server, "load output/i2i_bm25.csv output/recs.csv").fails("--index");
    host.run(&server, "load output/i2i_als_20260101.txt output/i2i_als_20260102.txt").fails("both name");
    assert_eq!(server.client().int("DBSIZE"), 0);
    let run = host.run(&server, "load output/i2i_als_20260101.txt output/i2i_bm25.csv").succeeds();
    assert_eq!([run.row("reco:i2i:als")[1], run.row("reco:i2i:bm25")[0]], ["20260101", "loaded"]);
}

#[test]
fn a_named_pipe_is_read_as_it_is_written() {
    let (host, server) = (Host::new(), Server::start());
    assert!(Command::new("mkfifo").arg(host.file("fifo")).status().unwrap().success());
    let run = std::thread::scope(|scope| {
        scope.spawn(|| host.put("fifo", zstd::encode_all(i2i(0..9, 7).as_bytes(), 1).unwrap()));
        host.run(&server, "load output/fifo --index x")
    });
    assert_eq!(run.succeeds().row("x")[2], "9");
}

#[test]
fn a_whole_index_in_a_cluster_is_guarded_against_shards() {
    let (host, cluster) = (Host::new(), Cluster::start(3, 0));
    let load = |flags: &str, neighbour| {
        host.pipe(&cluster.nodes[0], &format!("load - {flags}"), i2i(0..50, neighbour))
    };
    load("--index whole", 7).succeeds();
    load("--index other --row-prefix who", 7).fails("covers the index key \"whole\"");
    load("--index whole --row-prefix r: --max-change 50", 8).fails("100% of the ids");
    assert_eq!(cluster.primaries().iter().map(|node| node.client().int("DBSIZE")).sum::<i64>(), 1);
}
