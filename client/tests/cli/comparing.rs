//! `reco diff` and `reco export`.

use crate::helpers::{Host, i2i};
use crate::support::{Cluster, Server};
use serde_json::json;

const OLD: &str = "1,10,0.9\n1,11,0.8\n2,10,0.7\n3,12,-2\n";
const NEW: &str = "1,13,0.5\n1,14,0.4\n2,10,0.7\n2,13,0.6\n4,13,3\n5,13,1\n";

#[test]
fn a_diff_is_the_same_against_a_file_and_once_that_is_loaded() {
    let (host, server, cluster) = (Host::new(), Server::start(), Cluster::start(3, 0));
    host.put("new.csv", NEW);
    for server in [&server, &cluster.nodes[0]] {
        let load = |label, file| {
            host.pipe(server, &format!("load - --index x --row-prefix r: --version {label}"), file)
        };
        let diff = |other| {
            host.run(server, &format!("diff x {other} --json")).succeeds().json()["indexes"][0].clone()
        };
        let expected = |new_name| {
            let spread = |id, rows| json!({"id": id, "rows": rows});
            json!({
                "index": "x", "changed": 75.0,
                "added": {"rows": 2, "examples": ["4", "5"]}, "removed": {"rows": 1, "examples": ["3"]},
                "changed_most": [{"key": "1", "lost": 2, "old": ["10", "11"], "new": ["13", "14"]}],
                "old": {
                    "name": "a", "rows": 3, "entries": 4, "items": 3, "lowest_score": -2.0, "highest_score": 0.9,
                    "unsorted": 0, "in_most_rows": [spread("10", 2), spread("11", 1), spread("12", 1)],
                },
                "new": {
                    "name": new_name, "rows": 4, "entries": 6, "items": 3, "lowest_score": 0.4, "highest_score": 3.0,
                    "unsorted": 0, "in_most_rows": [spread("13", 4), spread("10", 1), spread("14", 1)],
                },
            })
        };
        load("a", OLD).succeeds();
        host.run(server, "diff x").fails("no version older");
        host.run(server, "diff x c").fails("neither a file nor one of its versions, [\"a\"]");
        assert_eq!(diff("output/new.csv"), expected("new.csv"));
        load("b", NEW).says(0, "75.0%");
        assert_eq!([diff(""), diff("a")], [expected("b"), expected("b")]);
        host.run(server, "rollback x").succeeds();
        assert_eq!(diff("b"), expected("b"));
        host.pipe(server, "diff x -", NEW).says(0, "changed: 75%").says(0, "1 lost 2 of 2\n  old: 10, 11");
    }
}

#[test]
fn a_diff_reads_a_file_as_a_load_would() {
    let (host, server) = (Host::new(), Server::start());
    host.load_swing(&server, 1, i2i(0..3, 7)).succeeds();
    host.pipe(&server, "diff swing -", "a:b\t1,2\n".repeat(200_000)).fails("looks like an interest file");
    host.pipe(&server, "diff swing - --columns 2,1,3", "7,0,1\n7,1,1\n7,2,1\n").says(0, "changed: 0%");
    host.pipe(&server, "diff swing - --max-bad 50", i2i(0..3, 7) + "3\tx\t7:nan").warns("stdin: line 4");
    host.put("cut.zst", &zstd::encode_all(i2i(0..900, 7).as_bytes(), 1).unwrap()[..99]);
    host.run(&server, "diff swing output/cut.zst").fails("cut or corrupt");
}

#[test]
fn an_export_loads_back_to_the_same_content() {
    let (host, server, cluster) = (Host::new(), Server::start(), Cluster::start(3, 0));
    let odd = r#"{"k":"a\"\\ 茶","l":[["redis://u:p@h",1e-300],["007",0.30000000000000004],[18446744073709551617,5],["x\u202e,y:1",-0.0]]}"#;
    let many: String = (0..3000).map(|key| format!("{key}\t{},x{key}\n", key % 7)).collect();
    for server in [&server, &cluster.nodes[0]] {
        for (number, file) in [odd, OLD, &many, "a,b\nc,d"].into_iter().enumerate() {
            let load = format!("load - --index i{number} --row-prefix r{number}: --keep-order");
            host.pipe(server, &format!("{load} --version first"), file).succeeds();
            let exported = host.run(server, &format!("export i{number}")).succeeds().out;
            assert!(!exported.contains('\u{202e}'));
            host.pipe(server, &format!("{load} --version again"), exported).warns("the same content");
        }
        host.pipe(server, "load - --index i1 --row-prefix r1:", NEW).succeeds();
        host.pipe(server, "load - --list-type mixed --version a", "a:1\t21:9,22:4\na:2\t21,x\n").succeeds();
        let mixed = host.run(server, "export mixed").succeeds().out;
        host.pipe(server, "load - --list-type mixed --version b", mixed).warns("the same content");
        let first = host.run(server, "export i1 --version first").succeeds().out;
        assert!(first.lines().any(|line| line == r#"{"key":"1","entries":[[10,0.9],[11,0.8]]}"#), "{first}");
        host.run(server, "export i1 --version none").fails("it keeps only");
    }
}

#[test]
fn an_export_ends_quietly_when_its_reader_does() {
    let (host, server) = (Host::new(), Server::start());
    host.load_swing(&server, 1, i2i(0..20_000, 7)).succeeds();
    let mut child = host.against(&server, "export swing").spawn().unwrap();
    drop(child.stdout.take());
    crate::helpers::Run::from(child.wait_with_output().unwrap()).succeeds();
}
