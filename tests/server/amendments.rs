//! Patches, blocks and erasures: what changes an index between its full loads.

use crate::helpers::indexes::{FIRST, INDEX, ROWS, SECOND, assert_has, assert_same_data, row_keys, state};
use crate::helpers::scans::scan_on;
use crate::helpers::storage::assert_each_is_stored;
use crate::support::random::rounds;
use crate::support::{Client, Server, wait_until};
use fastrand::Rng;
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};

/// Each row's entries. In a patch, an empty row is a removal.
type Rows = BTreeMap<u8, Vec<(u8, f64)>>;

fn rows_at_random(rng: &mut Rng, count: usize) -> Rows {
    let entry = |(place, id): (usize, u8)| (id, (9 - place) as f64 / 10.0);
    let row = |rng: &mut Rng| {
        let len = rng.usize(..5);
        rng.choose_multiple(1..16, len).into_iter().enumerate().map(entry).collect()
    };
    (0..count).map(|_| (rng.u8(1..50), row(rng))).collect()
}

fn file_of(rows: &Rows) -> String {
    let list = |row: &[(u8, f64)]| {
        row.iter().map(|(id, score)| format!("{id}:{score}")).collect::<Vec<_>>().join(",")
    };
    rows.iter().map(|(key, row)| format!("{key}\tname\t{}\n", list(row))).collect()
}

/// What every version was made of, the live one's label, and the blocked ids.
#[derive(Default)]
struct Model {
    versions: BTreeMap<String, Rows>,
    live: String,
    blocked: BTreeSet<u8>,
}

impl Model {
    /// The JSON of each row of a version that a reader gets.
    fn shown(&self, label: &str) -> BTreeMap<String, String> {
        let shown = |(key, row): (&u8, &Vec<(u8, f64)>)| {
            let row: Vec<_> = row.iter().filter(|(id, _)| !self.blocked.contains(id)).collect();
            (!row.is_empty()).then(|| (format!("{ROWS}{key}"), json!(row).to_string()))
        };
        self.versions.get(label).into_iter().flatten().filter_map(shown).collect()
    }

    /// Notes the version that a report names. A load of the live content keeps its label.
    fn switch(&mut self, report: &Value, rows: Rows) {
        self.live = report["version"].as_str().unwrap().into();
        self.versions.insert(self.live.clone(), rows);
    }

    /// Makes a random change to the server and to the model, and gives the server's report.
    fn change(&mut self, rng: &mut Rng, client: &mut Client) -> Value {
        let ids: Vec<_> = (0..rng.usize(1..5)).map(|_| rng.u8(1..18)).collect();
        let words = ids.iter().map(u8::to_string).collect::<Vec<_>>().join(" ");
        let mut load = |options: &str, rows: &Rows| {
            client.map(&(format!("RECO.LOADI2I f swing MAXSHRINK 100 {options} DATA"), file_of(rows)))
        };
        match if self.versions.is_empty() { 0 } else { rng.u8(..12) } {
            0 => {
                let rows = rows_at_random(rng, 99);
                let report = load(&format!("VERSION v{}", rng.u32(..)), &rows);
                self.switch(&report, rows);
                report
            }
            1..6 => {
                let count = rng.usize(1..9);
                let patch = rows_at_random(rng, count);
                let report = load("PATCH", &patch);
                self.switch(&report, self.versions[&self.live].clone().into_iter().chain(patch).collect());
                report
            }
            6..8 => {
                let versions = client.map(&("RECO.INFO", INDEX))["versions"].clone();
                self.live = rng.choice(versions.as_array().unwrap()).unwrap().as_str().unwrap().into();
                client.map(&format!("RECO.ROLLBACK {INDEX} {}", self.live))
            }
            8 => {
                self.versions.values_mut().for_each(|rows| rows.retain(|key, _| !ids.contains(key)));
                client.map(&format!("RECO.ERASE {INDEX} {words}"))
            }
            action => {
                let (before, is_block) = (self.blocked.len(), action < 10);
                self.blocked.retain(|id| !ids.contains(id));
                self.blocked.extend(ids.iter().filter(|_| is_block));
                let report =
                    client.map(&format!("RECO.{}BLOCK {INDEX} {words}", if is_block { "" } else { "UN" }));
                assert_eq!(report["affected"], self.blocked.len().abs_diff(before));
                report
            }
        }
    }

    fn assert_holds(&self, client: &mut Client) {
        assert_eq!(row_keys(client, ROWS), self.shown(&self.live));
        for label in client.map(&("RECO.INFO", INDEX))["versions"].as_array().unwrap() {
            let label = label.as_str().unwrap();
            let read = client
                .run_all((1..50).map(|key| format!("RECO.TOPN {INDEX} 9 OF {key} VERSION {label} JSON")));
            let shown = self.shown(label);
            let expected =
                (1..50).map(|key| json!(shown.get(&format!("{ROWS}{key}")).map_or("[]", |row| row)));
            assert_eq!(read, Vec::from_iter(expected), "in {label}");
        }
        let blocked: BTreeSet<_> = self.blocked.iter().map(u8::to_string).collect();
        assert_eq!(client.run(&("RECO.BLOCKED", INDEX)), json!(blocked));
        let three_after: Vec<_> = blocked.iter().filter(|id| id.as_str() > "2").take(3).collect();
        assert_eq!(client.run(&format!("RECO.BLOCKED {INDEX} AFTER 2 COUNT 3")), json!(three_after));
        let audit = client.map(&("RECO.VERIFY", INDEX));
        assert_has(&audit, json!({"ok": self.shown(&self.live).len(), "rows": audit["ok"], "stale": 0}));
    }
}

#[test]
fn random_changes_agree_with_plain_maps_on_a_replica_and_after_a_restart() {
    for mut rng in rounds(3) {
        let (mut server, mut model) = (Server::with("appendonly yes\nappendfsync always"), Model::default());
        let replica = server.replica();
        for step in 0..70 {
            let mut client = server.client();
            let before = model.shown(&model.live);
            let report = model.change(&mut rng, &mut client);
            let after = model.shown(&model.live);
            let written = after.iter().filter(|(key, row)| before.get(*key) != Some(row)).count();
            let removed = before.keys().filter(|key| !after.contains_key(*key)).count();
            assert_has(&report, json!({"written": written, "removed": removed}));
            model.assert_holds(&mut client);
            match step % 23 {
                7 => _ = client.run("DEBUG RELOAD"),
                14 => client.rewrite_aof(),
                22 => {
                    assert_same_data(&server, &replica);
                    model.assert_holds(&mut replica.client());
                    server.restart();
                    model.assert_holds(&mut server.client());
                    replica.follow(&server);
                }
                _ => {}
            }
        }
    }
}

fn patch(client: &mut Client, options: &str, file: &str) -> Result<Value, String> {
    client.attempt_map(&(format!("RECO.LOADI2I fix_20260109.txt swing PATCH {options} DATA"), file))
}

fn expiries(client: &mut Client) -> Vec<Value> {
    let mut times = client.run_all([INDEX, &format!("{ROWS}5")].map(|key| format!("PEXPIRETIME {key}")));
    times.push(client.map(&("RECO.INFO", INDEX))["published_at"].clone());
    times
}

#[test]
fn a_patch_and_its_undoing_leave_the_ttl_and_the_kept_loads_alone() {
    let server = Server::start();
    let mut client = server.client();
    FIRST.load(&mut client, "");
    let mut first_patched = FIRST.rows();
    patch(&mut client, "", "5\tname\t1:0.5\n").unwrap();
    first_patched.insert(format!("{ROWS}5"), "[[1,0.5]]".into());
    SECOND.load(&mut client, "");
    client.run(&("RECO.ROLLBACK", INDEX));
    assert!(row_keys(&mut client, ROWS) == first_patched);

    let before = expiries(&mut client);
    for number in 2..9 {
        let report = patch(&mut client, "", &format!("5\tname\t{number}:0.5\n")).unwrap();
        assert_has(&report, json!({"version": format!("20260101+{number}"), "rows": 600, "affected": 1}));
    }
    // A patch that is sent again is still the last one.
    assert_has(
        &patch(&mut client, "", "5\tname\t8:0.5\n").unwrap(),
        json!({"version": "20260101+8", "written": 0}),
    );
    assert_has(&client.map(&("RECO.ROLLBACK", INDEX)), json!({"version": "20260101+7", "written": 1}));
    assert_eq!(expiries(&mut client), before);
    for night in [SECOND, FIRST] {
        client.run(&format!("RECO.ROLLBACK {INDEX} 2026010{}", night.number));
        night.assert_published(&mut client);
    }
}

#[test]
fn a_rollback_returns_to_what_was_live_even_past_a_newer_load() {
    let server = Server::with("reco.keep-versions 3");
    let mut client = server.client();
    client.run_each(
        "RECO.LOAD i good VERSION good DATA 1,2; RECO.LOAD i bad VERSION bad DATA 1,3; RECO.ROLLBACK i",
    );
    client.run("RECO.LOAD i new VERSION new DATA 1,4");
    assert_eq!(client.map("RECO.ROLLBACK i")["version"], "good");
}

#[test]
fn a_patch_is_judged_by_its_result_and_keeps_the_choices_of_its_index() {
    let server = Server::start();
    let mut client = server.client();
    assert!(
        patch(&mut client, "", "5\tname\t1:0.5\n")
            .unwrap_err()
            .contains("no index \"reco:i2i:swing\" to patch")
    );
    FIRST.load(&mut client, "");
    let refusal =
        client.fails(&("RECO.LOADI2I f swing DATA", "5\tname\t1:0.5\n"), "a load replaces every row");
    assert!(refusal.find("PATCH") < refusal.find("MAXSHRINK"));

    let digest = client.run("DEBUG DIGEST");
    let removals = |rows| (0..rows).map(|key| format!("{key}\tProduct {key}\t\n")).collect::<String>();
    for (options, file, cause) in [
        ("", removals(300), "rows would fall from 600 to 300"),
        ("MAXSHRINK 100", removals(600), "would leave no row"),
        ("MAXCHANGE 10", removals(60), "10% of the ids"),
        ("TTL 5", removals(1), "TTL differs"),
        ("NOKEYS", removals(1), "NOKEYS differs"),
        ("IDS TEXT", removals(1), "without IDS TEXT"),
        ("ASCENDING", "5\tname\t1:0.5\n".into(), "has no scores"),
        ("", "5\t1,2\t\n".into(), "has no score"),
        ("", "5\t1 2\t\n".into(), "has no score"),
        ("", "5\n6\n".into(), "put a tab after each key"),
        ("", format!("{}7\tname\tjunk\n", removals(5)), "has no score"),
    ] {
        let error = patch(&mut client, options, &file).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
    let dry_run = patch(&mut client, "DRYRUN TTL 604800", &removals(6)).unwrap();
    assert_has(&dry_run, json!({"status": "checked", "rows": 594, "removed": 6, "changed": "1"}));
    assert_eq!(client.run("DEBUG DIGEST"), digest);

    client.run(&("RECO.LOAD als f ROWPREFIX u: IDSONLY FOR USERS IDS TEXT DATA", "1\t1:0.5,7:0.4\n"));
    client.run_each("RECO.LOAD als f PATCH DATA 2,2,0.5; HSET u:3 name ann");
    assert_eq!(client.run_each("GET u:2; RECO.RECOMMEND als OF 2"), [json!(r#"["2"]"#), json!(["2"])]);
    client.fails("RECO.LOAD als f PATCH DATA 3,2,0.5", "add OVERWRITE");
    client.fails("RECO.LOAD als f PATCH ROWPREFIX v: DATA 2,2,0.5", "ROWPREFIX differs");
    client.fails("RECO.LOAD u:3 f PATCH DATA 2,2,0.5", "WRONGTYPE");
    client.fails("RECO.LOADALL . PATCH", "PATCH");
}

#[test]
fn replicas_are_sent_only_what_has_changed() {
    let server = Server::start();
    let (mut client, replica) = (server.client(), server.replica());
    let mut sent_by = |command: (String, String)| {
        let before = client.stat("master_repl_offset");
        (client.map(&command)["written"].clone(), client.stat("master_repl_offset") - before)
    };
    let (_, whole) = sent_by(FIRST.command("TTL 0"));
    let (written, of_patch) = sent_by(("RECO.LOADI2I f swing PATCH DATA".into(), "5\tname\t1:0.5\n".into()));
    assert!(written == 1 && of_patch < whole / 50.0, "{of_patch} of {whole}");
    let (written, of_load) =
        sent_by(("RECO.LOADI2I f swing TTL 0 DATA".into(), FIRST.text() + "600\tname\t1:0.5\n"));
    assert!(written == 2 && of_load < whole / 3.0, "{of_load} of {whole}");
    assert_same_data(&server, &replica);
}

#[test]
fn a_load_only_renews_the_ttl_of_a_row_key_that_is_right() {
    let server = Server::start();
    let mut client = server.client();
    client.run("SET r:1 [7]");
    assert_eq!(client.map(&("RECO.LOAD i f ROWPREFIX r: TTL 100 DATA", "1\t7\n2\t7\n3\t7\n"))["written"], 2);
    client.run("SET r:3 [9]");
    assert_eq!(client.map(&("RECO.LOAD i f TTL 9000 DATA", "1\t7\n2\t8\n3\t7\n"))["written"], 2);
    assert_eq!(client.map("RECO.VERIFY i")["ok"], 3);
    assert!(client.int("TTL r:1") > 100);
}

#[test]
fn a_blocked_item_comes_back_by_no_read() {
    let server = Server::start();
    let mut client = server.client();
    client.run(&("RECO.LOAD loaded f DATA", "a\tx:0.9,b:0.5,c:0.25\nx\tc:0.5\nonly\tx:1\n"));
    client.run_each("RECO.LIVE.ADD live c SEEDS 1 a; RECO.LIVE.ADD live b SEEDS 1 a WEIGHT 2");
    for index in ["loaded", "live"] {
        assert_has(
            &client.map(&format!("RECO.BLOCK {index} x x")),
            json!({"status": "blocked", "affected": 1}),
        );
    }
    client.run_each("RECO.LIVE.ADD live x SEEDS 1 a WEIGHT 4; RECO.LIVE.ADD live x SEEDS 1 only");
    client.run_each("COPY loaded copied; COPY live copied-live");
    for index in ["loaded", "live", "copied", "copied-live"] {
        for (read, expected) in [
            ("TOPN @ 1 OF a", json!(["b"])),
            ("TOPN @ 9 OF a OFFSET 1", json!(["c"])),
            ("TOPN @ 9 OF a BOTTOM", json!(["c", "b"])),
            ("TOPN @ 9 OF only", json!([])),
            ("MRANK @ 3 x b c OF a", json!([null, 0, 1])),
            ("COUNT @ OF a", json!(2)),
            ("RECOMMEND @ SEEDS 2 a only DEPTH 1", json!(["b"])),
            ("RECOMMEND @ SEEDS 1 x KEEPSEEDS 2 AMONG 1 x", json!([])),
            ("BLOCKED @", json!(["x"])),
        ] {
            assert_eq!(
                client.run(&format!("RECO.{}", read.replace('@', index))),
                expected,
                "{read} of {index}"
            );
        }
        assert!(client.int(&format!("RECO.COUNT {index} OF x")) > 0);
        assert!(!client.run(&format!("RECO.SCAN {index} 0")).to_string().contains(r#"\"x\""#));
        assert_eq!(client.map(&("RECO.INFO", index))["blocked"], 1);
        assert_eq!(client.map(&format!("RECO.UNBLOCK {index} x y"))["affected"], 1);
        assert_eq!(client.run(&format!("RECO.TOPN {index} 9 OF a")), json!(["x", "b", "c"]));
    }
    client.run_each("RECO.BLOCK loaded x; RECO.DROP loaded; SET text x");
    assert_eq!(client.run("RECO.BLOCKED loaded"), json!([]));
    client.fails("RECO.BLOCK loaded x", "no such index");
    client.fails("RECO.BLOCK text x", "WRONGTYPE");
    client.fails("RECO.ERASE live x", "RECO.LIVE.REM");
    client.fails(&("RECO.BLOCK live x", ""), "1 to 512 bytes");
}

#[test]
fn the_blocks_of_a_live_index_are_stored_and_replicated() {
    let mut server = Server::with("appendonly yes\nappendfsync always");
    let writes = [
        vec!["RECO.LIVE.ADD live a SEEDS 2 b c", "RECO.BLOCK live b a-longer-id"],
        vec!["RECO.LIVE.ADD live a-longer-id SEEDS 1 a", "RECO.BLOCK live c"],
        vec!["RECO.UNBLOCK live b c"],
    ];
    let readings =
        |server: &Server| json!(server.client().run_each("RECO.BLOCKED live; RECO.TOPN live 9 OF a"));
    assert_each_is_stored(
        &mut server,
        &writes.map(|group| group.into_iter().map(String::from).collect()),
        readings,
    );
    assert_eq!(readings(&server), json!([["a-longer-id"], ["b", "c"]]));
}

#[test]
fn an_erased_row_is_in_no_saved_copy_and_returns_only_with_a_file() {
    let server = Server::with("rdbcompression no");
    let mut client = server.client();
    let file = |id| format!("shopper-ann\t{id}\nshopper-bob\t{id}\n");
    (1..3).for_each(|id| {
        _ = client.run(&(format!("RECO.LOAD als f ROWPREFIX u: VERSION {id} DATA"), file(id)))
    });
    client.run_each("RECO.LOAD als f PATCH DATA shopper-ann,3; COPY als backup");
    let report = client.map("RECO.ERASE als shopper-ann nobody");
    assert_has(&report, json!({"status": "erased", "affected": 1, "removed": 1, "rows": 1}));
    assert_eq!(client.run("RECO.TOPN backup 9 OF shopper-ann"), json!(["3"]));
    assert_has(&client.map("RECO.ERASE backup shopper-bob"), json!({"affected": 1, "removed": 0}));
    assert!(!String::from_utf8_lossy(&client.bytes("DUMP als")).contains("shopper-ann"));
    for command in ["RECO.VERIFY als REPAIR", "RECO.ROLLBACK als", "RECO.ROLLBACK als"] {
        client.run(command);
        assert_eq!(client.run("KEYS u:*"), json!(["u:shopper-bob"]));
    }
    assert_eq!(client.map(&("RECO.LOAD als f DATA", file(1)))["written"], 1);
}

#[test]
fn a_block_goes_ahead_of_an_upload_and_an_erasure_waits_for_it() {
    let server = Server::start();
    let mut client = server.client();
    FIRST.load(&mut client, "");
    let upload = client.map("RECO.LOADI2I f swing STREAM")["job"].clone();
    assert!(client.map(&format!("RECO.BLOCK {INDEX} 1"))["written"].as_u64() > Some(0));
    let mut eraser = server.client();
    let erasure = std::thread::spawn(move || eraser.map(&format!("RECO.ERASE {INDEX} 150")));
    wait_until("the erasure waits", || {
        client.maps("RECO.JOBS").iter().any(|job| job["command"] == "RECO.ERASE")
    });
    client.run(&(format!("RECO.UPLOAD {upload} 0"), SECOND.text()));
    client.run(&(format!("RECO.UPLOAD {upload} {}", SECOND.text().len()), ""));
    assert_eq!(erasure.join().unwrap()["removed"], 1);
    assert!(client.maps("RECO.JOBS").iter().any(|job| job["job"] == upload && job["status"] == "loaded"));
    assert_eq!(client.int(&format!("EXISTS {ROWS}150 {ROWS}151")), 1);
}

#[test]
fn a_patch_that_is_cut_after_a_key_removes_nothing() {
    let server = Server::start();
    let mut client = server.client();
    FIRST.load(&mut client, "");
    let error = patch(&mut client, "", "1\tname\t7:0.5\n3\tname\t").unwrap_err();
    assert!(error.contains("cut off") && error.contains("\"3\""), "{error}");
    assert_eq!(patch(&mut client, "", "3\tname\t\n1\tname\t7:0.5").unwrap()["removed"], 1);
}

#[test]
fn undoing_a_patch_returns_to_its_full_load_although_that_was_loaded_again_since() {
    let server = Server::start();
    let mut client = server.client();
    client.run_each("RECO.LOAD i f VERSION z DATA 1,2; RECO.LOAD i f VERSION a DATA 1,3");
    client.run_each("RECO.LOAD i f PATCH DATA 4,5; RECO.LOAD i f VERSION a MAXSHRINK 100 DATA 1,3");
    assert_eq!([(); 2].map(|()| client.map("RECO.ROLLBACK i")["version"].clone()), ["a+1", "a"]);
}

#[test]
fn a_full_server_still_blocks_and_erases() {
    let server = Server::start();
    let mut client = server.client();
    FIRST.load(&mut client, "");
    client.run("CONFIG SET maxmemory 1");
    assert!(client.map(&format!("RECO.BLOCK {INDEX} 1"))["written"].as_u64() > Some(0));
    assert_eq!(client.map(&format!("RECO.ERASE {INDEX} 1"))["removed"], 1);
    client.fails(&format!("RECO.UNBLOCK {INDEX} 1"), "OOM");
}

#[test]
fn a_user_who_may_not_write_a_row_key_changes_nothing() {
    let server = Server::start();
    let mut client = server.client();
    FIRST.load(&mut client, "");
    let digest = client.run("DEBUG DIGEST");
    client.run(&format!("ACL SETUSER narrow on nopass +@all ~{INDEX} ~{ROWS}9"));
    let mut user = server.client();
    user.run("AUTH narrow any");
    for command in [
        format!("BLOCK {INDEX} 1"),
        format!("ERASE {INDEX} 9 1"),
        "LOADI2I f swing PATCH DATA 1,2,0.5".into(),
    ] {
        user.fails(&format!("RECO.{command}"), "NOPERM");
    }
    assert_eq!(client.run("DEBUG DIGEST"), digest);
    assert_eq!(user.map("RECO.LOADI2I f swing PATCH DATA 9,2,0.5")["written"], 1);
}

/// The AOF is cut at each of many places, as a kill at that moment would have left it.
#[test]
fn a_job_that_is_killed_midway_is_finished_or_has_changed_nothing() {
    let mut server = Server::with("appendonly yes\nappendfsync always\nreco.slice-micros 100");
    let mut client = server.client();
    FIRST.load(&mut client, "");
    let aof = server.file("../appendonlydir/appendonly.aof.1.incr.aof");
    let start = std::fs::read(&aof).unwrap().len();
    let words = |ids: std::ops::Range<u32>| ids.map(|id| format!(" {id}")).collect::<String>();
    let removals: String = (0..50).map(|key| format!("{key}\tname\t\n")).collect();
    patch(&mut client, "", &(SECOND.text() + &removals)).unwrap();
    client.run(&format!("RECO.BLOCK {INDEX}{}", words(0..900)));
    client.run(&format!("RECO.ERASE {INDEX}{}", words(200..600)));
    client.run(&format!("RECO.UNBLOCK {INDEX}{}", words(0..900)));
    let log = std::fs::read(&aof).unwrap();
    let mut repairs = 0;
    for twelfth in 1..12 {
        server.kill();
        std::fs::write(&aof, &log[..start + (log.len() - start) * twelfth / 12]).unwrap();
        server.restart();
        let mut client = server.client();
        wait_until("the row keys are finished", || {
            state(&mut client) == "ready" || client.map(&("RECO.INFO", INDEX))["staged_chunks"] != 0
        });
        repairs += client.maps("RECO.JOBS").len();
        let scanned = scan_on(&mut client, "0".into(), "COUNT 1000", BTreeMap::new());
        assert!(row_keys(&mut client, ROWS) == scanned);
    }
    assert!(repairs >= 3, "only {repairs} cuts fell within a job");
}

#[test]
fn keys_of_each_listed_type_are_followed_through_renames_and_restarts() {
    let mut server = Server::with("appendonly yes\nappendfsync always");
    let mut client = server.client();
    client.run_each("RECO.LOAD i f DATA 1,2; RECO.LIVE.ADD l a SEEDS 1 b; RECO.CATALOG.SET c a {}; RECO.FEED.FOLLOW f a b");
    let listed = |server: &Server| {
        server
            .client()
            .run_all(["index", "live", "catalog", "feed"].map(|kind| format!("RECO.INDEXES TYPE {kind}")))
    };
    assert_eq!(listed(&server), ["i", "l", "c", "f"].map(|key| json!([key])));
    for key in ["i", "l", "c", "f"] {
        client.run_each(&format!(
            "COPY {key} {key}2; RENAME {key} {key}1; COPY {key}1 {key}3 DB 1; SET {key} text"
        ));
    }
    for _ in 0..2 {
        assert_eq!(
            listed(&server),
            ["i", "l", "c", "f"].map(|key| json!([format!("{key}1"), format!("{key}2")]))
        );
        server.restart();
    }
    assert_eq!(server.client().run("RECO.INDEXES"), json!(["i1", "i2"]));
    server.client().fails("RECO.INDEXES TYPE board", "TYPE");
}
