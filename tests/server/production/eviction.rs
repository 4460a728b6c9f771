//! Evicting one large value must not cost the application its keys.

use crate::support::{Client, Server};

/// `fill` makes a key of over 10 MB that is the first to expire.
fn assert_only_it_is_evicted(fill: impl Fn(&Server, &mut Client)) {
    for lazy in ["no", "yes"] {
        // With so many samples, the first key to expire is sure to be found.
        let policy = "maxmemory-policy volatile-ttl\nmaxmemory-samples 64\nmaxmemory-eviction-tenacity 100";
        let server = Server::with(&format!("{policy}\nlazyfree-lazy-eviction {lazy}"));
        let mut client = server.client();
        fill(&server, &mut client);
        client.run("SELECT 1");
        client.run_all((0..5000).map(|number| format!("SET session:{number} x EX 100000")));
        let limit = client.stat("used_memory") as u64 - (5 << 20);
        client.run_each(&format!("CONFIG SET maxmemory {limit}; PING"));
        assert_eq!((client.stat("evicted_keys"), client.int("DBSIZE")), (1.0, 5000), "lazy: {lazy}");
    }
}

#[test]
fn a_large_index() {
    let list = (0..4000).map(|id| id.to_string()).collect::<Vec<_>>().join(",");
    let file = (0..3500).map(|row| format!("a:{row}\t{list}\n")).collect::<String>();
    assert_only_it_is_evicted(|server, client| {
        server.put("f", &file);
        client.run("RECO.LOADINTEREST f hot NOKEYS TTL 1000");
    });
}

#[test]
fn a_large_live_index() {
    assert_only_it_is_evicted(|_, client| {
        client.run("RECO.LIVE.CREATE live TTL 1000");
        client.run_all((0..25_000).map(|number| format!("RECO.LIVE.ADD live {number:0400} SEEDS 1 a")));
    });
}

#[test]
fn a_large_catalogue() {
    let lines: String = (0..30_000).map(|id| format!("{id},item {id:0400}\n")).collect();
    assert_only_it_is_evicted(|server, client| {
        server.put("f", format!("id,title\n{lines}"));
        client.run("RECO.CATALOG.LOAD products f TTL 1000");
    });
}

#[test]
fn a_large_board() {
    assert_only_it_is_evicted(|_, client| {
        client.run("RECO.BOARD.CREATE board TTL 1000");
        let pairs = |start: usize| {
            (start..start + 1000).map(|member| format!(" {member} {member}")).collect::<String>()
        };
        client.run_all((0..300).map(|batch| format!("RECO.BOARD.ADD board{}", pairs(batch * 1000))));
    });
}
