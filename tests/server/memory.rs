//! `maxmemory`, and memory that must come back.

use crate::helpers::indexes::Night;
use crate::support::{Server, wait_until};
use serde_json::Value;
use std::collections::BTreeSet;

#[test]
fn a_load_that_will_not_fit_is_refused_before_it_writes_or_evicts() {
    let server = Server::with("maxmemory-policy allkeys-lru");
    let (mut client, mut other) = (server.client(), server.client());
    let night = |number| Night { number, items: 0..40_000 };
    server.put("1", night(1).text());
    server.put("2", night(2).text());
    client.run("DEBUG POPULATE 1000");
    let (digest, used) = (client.run("DEBUG DIGEST"), client.stat("used_memory") as u64);
    let mut attempt = |file, spare_mb: u64| {
        client.run(&format!("CONFIG SET maxmemory {}", used + (spare_mb << 20)));
        let job = client.map(&format!("RECO.LOADI2I {file} swing ASYNC"))["job"].clone();
        // Each of these commands would evict if the server were over its limit.
        client.finished(&job)["error"].as_str().map(String::from)
    };
    assert!(attempt(1, 2).unwrap().starts_with("OOM 1 refused: reading it"));
    assert!(attempt(1, 20).unwrap().starts_with("OOM 1 refused: its row keys"));
    assert_eq!(other.run("DEBUG DIGEST"), digest);
    assert_eq!(attempt(1, 50), None);
    // The second night fits only because it replaces the first.
    assert_eq!(attempt(2, 50), None);
    assert_eq!(other.stat("evicted_keys"), 0.0);
}

#[test]
fn a_large_index_is_counted_and_its_memory_returns_however_it_goes() {
    let server = Server::start();
    let mut client = server.client();
    let list = (0..4000).map(|id| id.to_string()).collect::<Vec<_>>().join(",");
    let file = (0..3500).map(|row| format!("a:{row}\t{list}\n")).collect::<String>();
    server.put("f", file);
    let before = client.stat("used_memory");
    for removal in ["RECO.DROP #", "DEL #", "PEXPIRE # 1"] {
        client.run("RECO.LOADINTEREST f hot NOKEYS");
        let bytes = client.map("RECO.INFO reco:interest:hot")["bytes"].as_f64().unwrap();
        assert!(bytes > 17e6 && client.stat("used_memory") - before > bytes * 0.99);
        client.run(&removal.replace('#', "reco:interest:hot"));
        wait_until("the memory returns", || client.stat("used_memory") < before + 2e6);
    }
}

/// Files that each take their memory in another way.
fn greedy_files() -> [(&'static str, String); 5] {
    let lines = |count: usize, line: &dyn Fn(usize) -> String| (0..count).map(line).collect::<String>();
    let long_list = (0..400_000).map(|id| format!("{id}:1")).collect::<Vec<_>>().join(",");
    [
        ("pairs", lines(1_500_000, &|line| format!("{},{},0.{line}\n", line % 40_000, line * 7 % 900_001))),
        ("long-ids", lines(100_000, &|line| format!("{},x{line:0399},0.5\n", line / 10))),
        ("many-keys", lines(500_000, &|line| format!("key{line},1\n"))),
        ("one-row", lines(900_000, &|line| format!("7,x{line},0.5\n"))),
        ("long-lines", lines(4, &|line| format!("{line}\t{long_list}\n"))),
    ]
}

#[test]
fn a_large_load_evicts_nothing_however_little_is_free() {
    let server = Server::with("maxmemory-policy allkeys-lru");
    let mut client = server.client();
    let mut outcomes = BTreeSet::new();
    for (name, text) in greedy_files() {
        server.put(name, text);
        for spare_mb in [2, 8, 20, 45, 70, 110, 300] {
            client.run_each("CONFIG SET maxmemory 0; FLUSHALL SYNC; DEBUG POPULATE 1000; CONFIG RESETSTAT");
            wait_until("the last load's memory is back", || client.stat("used_memory") < 4e6);
            let limit = client.stat("used_memory") as u64 + (spare_mb << 20);
            client.run(&format!("CONFIG SET maxmemory {limit}"));
            let job =
                client.map(&format!("RECO.LOAD index {name} ROWPREFIX row: TTL 999 ASYNC"))["job"].clone();
            // Each of these commands would evict if the server were over its limit.
            let mut report = Value::Null;
            while report["phase"] != "done" {
                report = client.map(&format!("RECO.JOBS {job}"));
            }
            assert_eq!(client.stat("evicted_keys"), 0.0, "{name} with {spare_mb} MB: {report}");
            assert!(report["error"].as_str().is_none_or(|error| error.starts_with("OOM")), "{report}");
            outcomes.insert((name, report["error"].is_null()));
        }
    }
    assert_eq!(outcomes.len(), 10, "each file must be refused once, and loaded once: {outcomes:?}");
}

#[test]
fn a_large_file_of_unclosed_lists_is_refused_in_memory_that_follows_its_size() {
    let server = Server::start();
    let mut client = server.client();
    let lists = ["[1, 2, 3", "[1 2 3", "\"[(1, 0.5), (2, 0.25)\"", "[[1,0.5],[2,0.25]", "['a', 'b'"];
    for list in lists {
        for (separator, good_lines) in [("\t", 0), (",", 0), ("\t", 5000)] {
            let closed = (0..good_lines).map(|line| format!("{line}\t[1 2 3]\n"));
            let unclosed =
                (0..16_000_000 / (list.len() + 8)).map(|line| format!("{line}{separator}{list}\n"));
            server.put("f", closed.chain(unclosed).collect::<String>());
            client.fails("RECO.LOAD index f", "refused");
            assert!(client.stat("used_memory_peak") < 80e6, "{list}: {}", client.info("used_memory_peak"));
        }
    }
}

#[test]
fn an_index_without_row_keys_is_rolled_back_on_a_full_cache() {
    let server = Server::with("maxmemory 20mb\nmaxmemory-policy volatile-lru");
    let mut client = server.client();
    client.run_each("RECO.LOAD index f DATA 1,2,0.5; RECO.LOAD index f DATA 1,3,0.5");
    client.run_all((0..30_000).map(|number| (format!("SETEX cached{number} 999"), [b'x'; 1000])));
    client.run("RECO.ROLLBACK index");
    assert_eq!(client.run("RECO.TOPN index 1 OF 1"), serde_json::json!(["2"]));
}
