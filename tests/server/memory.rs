//! `maxmemory`, and memory that must come back.

use crate::helpers::indexes::Night;
use crate::support::{Server, wait_until};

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
