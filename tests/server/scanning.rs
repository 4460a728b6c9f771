//! `RECO.SCAN`.

use crate::helpers::indexes::{FIRST, INDEX, Night, ROWS, SECOND};
use crate::helpers::scans::{Rows, page, scan_on};
use crate::support::Server;
use serde_json::json;
use std::collections::BTreeSet;

#[test]
fn a_scan_gives_each_row_of_a_version_once() {
    let server = Server::start();
    let mut client = server.client();
    assert_eq!(client.run(&format!("RECO.SCAN {INDEX} 0")), json!(["0", []]));
    let large = Night { number: 3, items: 0..4000 };
    FIRST.load(&mut client, "");
    large.load(&mut client, "NOKEYS");
    for options in ["", "COUNT 1", "COUNT 777", "COUNT 9223372036854775807"] {
        assert!(scan_on(&mut client, "0".into(), options, Rows::new()) == large.rows(), "{options}");
    }
    assert!(scan_on(&mut client, "0".into(), "VERSION 20260101", Rows::new()) == FIRST.rows());
    client.fails(&format!("RECO.SCAN {INDEX} 0 VERSION x"), "there is no version \"x\"");
    client.run("SET text 1");
    client.fails("RECO.SCAN text 0", "WRONGTYPE");
}

#[test]
fn one_row_is_read_as_the_whole_scan_gives_it() {
    let server = Server::start();
    let mut client = server.client();
    assert_eq!(client.run(&format!("RECO.SCAN {INDEX} 0 ROW 1")), json!(["0", []]));
    FIRST.load(&mut client, "");
    SECOND.load(&mut client, "");
    let (first, second) = (FIRST.rows(), SECOND.rows());
    for (version, rows) in [("VERSION 20260101", &first), ("", &second)] {
        let mut read = Rows::new();
        for key in first.keys().chain(second.keys()).collect::<BTreeSet<_>>() {
            assert_eq!(
                page(&mut client, "0", &format!("{version} ROW {}", &key[ROWS.len()..]), &mut read),
                "0"
            );
        }
        assert!(read == *rows, "{version}");
    }
    client.run_each("RECO.LIVE.ADD live a SEEDS 1 b; RECO.CATALOG.SET products a {\"stock\":1}");
    client.fails(&format!("RECO.SCAN {INDEX} 1 ROW 1"), "ROW needs the cursor 0");
    client.fails("RECO.SCAN live 0 ROW a", "use RECO.TOPN");
    client.fails("RECO.SCAN products 0 ROW a", "use RECO.CATALOG.GET");
}

#[test]
fn a_scan_keeps_to_its_version_or_fails() {
    let server = Server::with("reco.keep-versions 2");
    let mut client = server.client();
    FIRST.load(&mut client, "");
    let mut rows = Rows::new();
    let cursor = page(&mut client, "0", "", &mut rows);
    assert_eq!(rows.len(), 10);
    SECOND.load(&mut client, "");
    client.run("DEBUG RELOAD");
    assert!(scan_on(&mut server.replica().client(), cursor.clone(), "COUNT 99", rows) == FIRST.rows());
    client.fails(&format!("RECO.SCAN {INDEX} {cursor} VERSION 20260102"), "reads version \"20260101\"");
    Night { number: 3, items: 0..600 }.load(&mut client, "");
    client.fails(&format!("RECO.SCAN {INDEX} {cursor}"), "no longer kept");
    client.run(&("RECO.DROP", INDEX));
    client.fails(&format!("RECO.SCAN {INDEX} {cursor}"), "no longer kept");
}

#[test]
fn a_made_up_cursor_gives_whole_rows_or_an_error() {
    let server = Server::start();
    let mut client = server.client();
    FIRST.load(&mut client, "");
    let real: u64 = page(&mut client, "0", "", &mut Rows::new()).parse().unwrap();
    let rows = FIRST.rows();
    let mut refused = 0;
    for cursor in (real..real + 300).chain([real | 0xffff_ffff, real ^ 1 << 20, 1]) {
        match client.attempt(&format!("RECO.SCAN {INDEX} {cursor} COUNT 1")) {
            Ok(reply) => {
                assert_eq!(reply[1][0][1], rows[&format!("{ROWS}{}", reply[1][0][0].as_str().unwrap())])
            }
            Err(_) => refused += 1,
        }
    }
    assert!(refused > 250);
}
