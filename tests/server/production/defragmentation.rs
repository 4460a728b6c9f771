//! Active defragmentation moves the types' memory, and changes nothing else.

use crate::helpers::indexes::assert_same_data;
use crate::helpers::tour::tour_with;
use crate::support::{Client, Server, not_tested, server_name, wait_until};

const EAGERLY: &str = "CONFIG SET hz 100 active-defrag-ignore-bytes 1 active-defrag-threshold-lower 0 \
                       active-defrag-cycle-min 40 active-defrag-cycle-max 50";

/// False for a server without Redis's own jemalloc, such as Debian's. `make test-all` runs these tests
/// on a Redis 7.0 that has it.
fn can_defragment() -> bool {
    let server = Server::start();
    let Err(refusal) = server.client().attempt("CONFIG SET activedefrag yes") else { return true };
    assert!(refusal.contains("modified Jemalloc"), "{refusal}");
    assert!(std::env::var_os("RECO_NEEDS_DEFRAG").is_none(), "{refusal}");
    not_tested(&format!("this build of {} cannot defragment", server_name()));
    false
}

#[test]
fn activedefrag() {
    if !can_defragment() {
        return;
    }
    let [primary, replica] = [(); 2].map(|()| Server::start());
    for server in [&primary, &replica] {
        server
            .client()
            .run_each(&format!("{EAGERLY} active-defrag-max-scan-fields 1; CONFIG SET activedefrag yes"));
    }
    tour_with(&primary, &replica, |_| primary.client());
    wait_until("it has looked at the keys", || primary.client().stat("active_defrag_misses") > 0.0);
}

/// Writes four values side by side and deletes three, which leaves the first spread thinly. Then
/// defragments while `write` goes on, and expects the allocator to get much of the waste back.
fn assert_defragments(count: usize, write: impl Fn(&str, usize) -> Vec<String>, keys: &str) {
    if !can_defragment() {
        return;
    }
    let server = Server::start();
    let mut client = server.client();
    let names = ["kept", "x", "y", "z"];
    for number in 0..count {
        let commands = names.map(|name| write(name, number)).concat();
        commands.iter().for_each(|command| _ = client.run(command));
    }
    let doomed = names[1..].iter().flat_map(|name| {
        let found = client.run(&format!("KEYS {}", keys.replace('#', name)));
        serde_json::from_value::<Vec<String>>(found).unwrap()
    });
    let doomed: Vec<_> = doomed.map(|key| format!("DEL {key}")).collect();
    client.run_all(doomed);
    let replica = server.replica();

    let waste = |client: &mut Client| client.stat("allocator_frag_bytes");
    wait_until("the memory is fragmented", || {
        client.stat("lazyfree_pending_objects") == 0.0 && waste(&mut client) > 10e6
    });
    client.run_each(&format!("{EAGERLY}; CONFIG SET activedefrag yes"));
    let mut number = 0;
    wait_until("half of the waste is gone", || {
        client.run_all(write("kept", number % count));
        number += 7;
        waste(&mut client) < 5e6
    });
    assert_same_data(&server, &replica);
}

#[test]
fn a_board_is_defragmented() {
    // Names of one length would share a few large blocks, which do not fragment.
    let add = |key: &str, number: usize| {
        vec![format!("RECO.BOARD.ADD {key} INCR {} {}", number % 977, "x".repeat(500 + number))]
    };
    assert_defragments(3_000, add, "#");
}

#[test]
fn a_periodic_board_is_defragmented() {
    let add = |key: &str, number: usize| {
        vec![
            format!("RECO.BOARD.CREATE {key} EVERY MONTH WINDOW 2 NX"),
            format!("RECO.BOARD.ADD {key} INCR {} {}", number % 977, "x".repeat(500 + number)),
        ]
    };
    assert_defragments(2_500, add, "#");
}

#[test]
fn small_boards_are_defragmented() {
    let pairs: String = (0..12).map(|member| format!(" 1 {member:0200}")).collect();
    let add = |key: &str, number: usize| vec![format!("RECO.BOARD.ADD {key}:{number} INCR{pairs}")];
    assert_defragments(3_000, add, "#:*");
}

#[test]
fn a_live_index_is_defragmented() {
    let add = |key: &str, number: usize| {
        let seeds: String = (1..=10).map(|seed| format!(" {}", (number + 97 * seed) % 3000)).collect();
        vec![format!("RECO.LIVE.ADD {key} {number:0500} SEEDS 10{seeds}")]
    };
    assert_defragments(8_000, add, "#");
}

#[test]
fn a_catalogue_is_defragmented() {
    let set = |key: &str, number: usize| {
        let text = format!("item-{number:0600}");
        vec![format!(
            r#"RECO.CATALOG.SET {key} {number} {{"title":"{text}","stock":{number},"tags":["a","{number}"]}}"#
        )]
    };
    assert_defragments(10_000, set, "#");
}

#[test]
fn a_network_is_defragmented() {
    let act = |key: &str, number: usize| {
        let (user, text) = (format!("a-user-with-a-long-name-{number}"), "x".repeat(500));
        vec![
            format!("RECO.FEED.ENTITY {key} {user} DATA {text}"),
            format!("RECO.FEED.FOLLOW {key} {user} star AFFINITY 0.5"),
            format!("RECO.FEED.POST {key} {user} likes cup{} DATA {text}", number % 50),
        ]
    };
    assert_defragments(4_000, act, "#");
}

#[test]
fn shoppers_are_defragmented() {
    let ids: String = (0..12).map(|item| format!(" {item:0200}")).collect();
    let shop = r#"{"events":["view"],"pages":{"top":{"recipe":"top"}}}"#;
    let track = |key: &str, number: usize| {
        vec![format!("RECO.SHOP.SET shop {shop}"), format!("RECO.TRACK shop {key}:{number} view 12{ids}")]
    };
    assert_defragments(3_000, track, "#:*");
}

#[test]
fn small_indexes_are_defragmented() {
    let ids = (0..600).map(|id| format!("item{id}")).collect::<Vec<_>>().join(",");
    let load = |key: &str, number: usize| {
        vec![format!("RECO.LOADINTEREST f {key}{number} NOKEYS DATA a:b,\"{ids}\"")]
    };
    assert_defragments(600, load, "reco:interest:#*");
}
