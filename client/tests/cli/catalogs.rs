//! `reco catalog`, and what the other commands make of a catalogue.

use crate::helpers::{Host, Run};
use crate::support::{Cluster, Server};
use serde_json::json;

const PRODUCTS: &str = include_str!("../../../samples/products.csv");
const LOAD: &str = "catalog output/products.csv --catalog products";

fn host() -> Host {
    let host = Host::new();
    host.put("products.csv", PRODUCTS);
    host
}

#[test]
fn a_file_is_uploaded_patched_and_guarded() {
    let (host, server) = (host(), Server::start());
    host.run(&server, &format!("{LOAD} --dry-run")).says(0, "checked 9 items");
    assert_eq!(server.client().int("DBSIZE"), 0);
    let run = host.run(&server, LOAD).says(0, "products: loaded 9 items, with ids from the column ID");
    assert_eq!([run.row("price"), run.row("tags")], [["number"], ["list"]]);

    let patch = "catalog - --catalog products --patch";
    host.pipe(&server, patch, "id\tstock\n101\t0\n102\t3\n").says(0, "1 items changed");
    assert_eq!(server.client().int("RECO.COUNT products FILTER .stock==0"), 3);

    // Each refusal names the way out as the client spells it.
    host.put("products.csv", PRODUCTS.replace("Stock", "Qty"));
    host.run(&server, LOAD).fails("--fields");
    host.put("products.csv", PRODUCTS.replace(",12,", ",007,"));
    host.run(&server, LOAD).fails("--type FIELD=TYPE");
    let report = host.run(&server, &format!("{LOAD} --type stock=text --json -q")).succeeds().json();
    assert!(report.to_string().contains(r#""stock":"text""#), "{report}");

    server.put("there.csv", PRODUCTS);
    host.run(&server, "catalog there.csv --catalog products --server-side --prefix de:").succeeds();
    assert_eq!(server.client().int("RECO.COUNT de:products"), 9);
}

#[test]
fn each_flag_reaches_the_server() {
    let (host, server) = (host(), Server::start());
    host.run(&server, LOAD).succeeds();
    let flags = "--id nr --fields name --ids int --encoding windows-1252 --max-bad 50 --max-shrink 100";
    let file = b"nr,name,stock\n7.0,Caf\xe9,1\n,none,2\n";
    host.pipe(&server, &format!("catalog - --catalog products {flags}"), file).says(0, "1 bad lines");
    assert_eq!(server.client().run("RECO.SCAN products 0"), json!(["0", [["7", r#"{"name":"Café"}"#]]]));
}

#[test]
fn status_check_and_export_know_a_catalogue() {
    let (host, server) = (host(), Server::start());
    host.run(&server, &format!("{LOAD} --ttl 30d")).succeeds();
    assert_eq!(host.run(&server, "status products").succeeds().row("products")[..2], ["-", "9"]);
    host.run(&server, "check products").says(0, "OK");
    host.run(&server, "check products --critical-ttl 31d").says(2, "products");
    host.run(&server, "rollback products").fails("no index");

    let export = host.run(&server, "export products").succeeds().out;
    host.pipe(&server, "catalog - --catalog copy", &export).succeeds();
    let items = |key| server.client().run(&format!("RECO.SCAN {key} 0 COUNT 99"));
    assert_eq!(items("copy"), items("products"));
}

#[test]
fn each_tag_of_a_cluster_gets_a_copy() {
    let (host, cluster) = (host(), Cluster::start(3, 0));
    host.run(&cluster.nodes[0], LOAD).succeeds();
    assert_eq!(cluster.owner_of("products").client().int("RECO.COUNT products"), 9);

    host.run(&cluster.nodes[0], &format!("{LOAD} --copies 3")).says(0, "loaded 9 items");
    let patch = "catalog - --catalog products --patch --copies 3";
    host.pipe(&cluster.nodes[1], patch, "id,stock\n402,1\n").succeeds();
    for tag in Run::of(&mut host.command("tags 3")).succeeds().out.lines() {
        let newest = format!("RECO.TOPN {tag}products 1 BY added FILTER .stock>0");
        assert_eq!(cluster.owner_of(tag).client().run(&newest), json!(["402"]));
    }
    host.run(&cluster.nodes[2], "check products --copies 3").says(0, "OK");
}
