//! History, rollback, verification, repair and drop.

use crate::helpers::indexes::{FIRST, INDEX, Night, ROWS, SECOND, assert_has, row_keys};
use crate::support::Server;
use serde_json::json;

#[test]
fn rollback_restores_rows_the_new_version_removed() {
    let server = Server::start();
    let mut client = server.client();
    client.run(&format!("SET {ROWS}foreign [1]"));
    FIRST.load(&mut client, "");
    client.fails(&format!("RECO.ROLLBACK {INDEX}"), "no version older");
    assert_eq!(SECOND.load(&mut client, "")["removed"], 100);
    assert_has(
        &client.map(&format!("RECO.ROLLBACK {INDEX}")),
        json!({"version": "20260101", "written": 600, "removed": 100}),
    );
    assert_eq!(client.int(&format!("DEL {ROWS}foreign")), 1);
    FIRST.assert_published(&mut client);
    client.run(&format!("RECO.ROLLBACK {INDEX} 20260102"));
    SECOND.assert_published(&mut client);
    client.fails(&format!("RECO.ROLLBACK {INDEX} x"), "20260101");
    client.fails("RECO.ROLLBACK nothing", "no such index");
}

#[test]
fn the_same_content_only_renews_and_mends() {
    let server = Server::start();
    let mut client = server.client();
    FIRST.load(&mut client, "TTL 1000 VERSION v");
    client.run(&format!("DEL {ROWS}1"));
    assert_has(&FIRST.load(&mut client, "VERSION other"), json!({"version": "v", "written": 1}));
    assert!(client.int(&format!("TTL {ROWS}2")) > 1000);
    FIRST.assert_published(&mut client);
    assert_eq!(SECOND.load(&mut client, "VERSION v")["version"], "v.2");
    assert_eq!(client.map(&format!("RECO.INFO {INDEX}"))["versions"], json!(["v.2", "v"]));
}

#[test]
fn repair_mends_what_verify_finds_and_drop_removes_it_all() {
    let server = Server::start();
    let mut client = server.client();
    FIRST.load(&mut client, "");
    client
        .run_all(["DEL #1 #2", "SET #3 x", "HSET #2 a b", "PERSIST #4"].map(|line| line.replace('#', ROWS)));
    let found = json!({"rows": 600, "ok": 596, "missing": 1, "different": 2, "no_ttl": 1});
    for (option, repaired) in [("", 0), ("REPAIR", 4)] {
        let audit = client.map(&format!("RECO.VERIFY {INDEX} {option}"));
        assert_has(&audit, found.clone());
        assert_eq!(audit["repaired"], repaired);
    }
    FIRST.assert_published(&mut client);
    assert_eq!([0; 2].map(|_| client.int(&format!("RECO.DROP {INDEX}"))), [600, 0]);
    assert_eq!((client.int("DBSIZE"), client.run("RECO.INDEXES")), (0, json!([])));
}

#[test]
fn a_renamed_or_copied_index_is_readable_but_writes_no_row_keys() {
    let server = Server::start();
    let mut client = server.client();
    FIRST.load(&mut client, "");
    client.run_all([format!("COPY {INDEX} copy"), format!("RENAME {INDEX} moved")]);
    assert_eq!(client.run("RECO.INDEXES"), json!(["copy", "moved"]));
    assert_eq!(client.run("RECO.TOPN copy 1 OF 0"), json!(["1"]));
    client.fails("RECO.VERIFY moved REPAIR", "was loaded as");
    assert_eq!(client.int("RECO.DROP copy"), 0);
    client.run(&format!("RENAME moved {INDEX}"));
    FIRST.assert_published(&mut client);
}

#[test]
fn random_histories_leave_the_row_keys_equal_to_the_live_version() {
    let server = Server::start();
    let mut client = server.client();
    for mut rng in crate::support::random::rounds(5) {
        client.run_all(["FLUSHALL".into(), format!("CONFIG SET reco.keep-versions {}", rng.usize(1..4))]);
        let mut nights = std::collections::HashMap::new();
        for _ in 0..25 {
            let version = match client.attempt(&format!("RECO.INFO {INDEX}")).is_ok() && rng.u8(..3) == 0 {
                true => {
                    let versions =
                        client.map(&format!("RECO.INFO {INDEX}"))["versions"].as_array().unwrap().clone();
                    client.map(&(
                        "RECO.ROLLBACK reco:i2i:swing",
                        rng.choice(&versions).unwrap().as_str().unwrap(),
                    ))["version"]
                        .clone()
                }
                false => {
                    let (night, no_keys) = (
                        Night { number: rng.usize(1..3), items: rng.usize(..3)..rng.usize(4..7) },
                        rng.u8(..4) == 0,
                    );
                    let report = night
                        .load(&mut client, if no_keys { "MAXSHRINK 100 NOKEYS" } else { "MAXSHRINK 100" });
                    nights.insert(
                        report["version"].clone(),
                        if no_keys { Default::default() } else { night.rows() },
                    );
                    report["version"].clone()
                }
            };
            assert_eq!(row_keys(&mut client, ROWS), nights[&version]);
        }
    }
}

#[test]
fn a_load_keeps_an_index_that_was_made_to_outlive_its_rows() {
    let server = Server::start();
    let mut client = server.client();
    FIRST.load(&mut client, "TTL 3");
    assert_eq!(client.int(&format!("PERSIST {INDEX}")), 1);
    crate::support::wait_until("the rows expire", || client.int(&format!("EXISTS {ROWS}1")) == 0);
    SECOND.load(&mut client, "");
    SECOND.assert_published(&mut client);
    assert_eq!(client.map(&format!("RECO.INFO {INDEX}"))["versions"], json!(["20260102", "20260101"]));
}
