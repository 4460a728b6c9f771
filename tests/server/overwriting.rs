//! A load over row keys of about the same length, which it writes where they are.

use crate::helpers::configs::AOF;
use crate::helpers::indexes::{assert_same_data, row_keys};
use crate::support::{Client, Server, wait_until};
use serde_json::json;

const LENGTHS: std::ops::Range<usize> = 100..1100;

/// A row of each length, and so on both sides of each of the allocator's sizes.
fn load_every_length(client: &mut Client, letter: &str, longer_by: usize, options: &str) {
    let line = |len: usize| {
        let id = letter.repeat((len + longer_by) / 5);
        let rest = letter.repeat((len + longer_by) % 5);
        format!("k:{len}\t{id}1,{id}2,{id}3,{id}4,{id}{rest}5\n")
    };
    let file: String = LENGTHS.map(line).collect();
    client.run(&(format!("RECO.LOADINTEREST f hot {options} DATA"), file));
}

fn memory_of_each(client: &mut Client) -> Vec<f64> {
    let usages = client.run_all(LENGTHS.map(|len| format!("MEMORY USAGE interest:hot:k:{len}")));
    usages.iter().map(|usage| usage.as_f64().unwrap()).collect()
}

#[test]
fn rows_that_grow_or_shrink_a_little_are_as_if_newly_written() {
    let (mut server, fresh) = (Server::with(AOF), Server::start());
    let replica = server.replica();
    let (mut client, mut fresh) = (server.client(), fresh.client());
    for (letter, longer_by) in [("a", 0), ("b", 1), ("c", 9), ("d", 9), ("e", 3), ("f", 40), ("g", 0)] {
        load_every_length(&mut client, letter, longer_by, "");
        fresh.run("FLUSHALL");
        load_every_length(&mut fresh, letter, longer_by, "");
        assert!(row_keys(&mut client, "interest:") == row_keys(&mut fresh, "interest:"), "night {letter}");
        for (used, least) in memory_of_each(&mut client).into_iter().zip(memory_of_each(&mut fresh)) {
            assert!(used <= least * 1.25, "night {letter}: {used} bytes, and {least} when new");
        }
        // Redis 8 counts its strings by their lengths.
        assert_eq!(client.run("INFO keysizes"), fresh.run("INFO keysizes"));
    }
    assert_same_data(&server, &replica);
    server.restart();
    assert!(row_keys(&mut server.client(), "interest:") == row_keys(&mut fresh, "interest:"));
}

#[test]
fn an_overwritten_row_has_the_new_versions_ttl() {
    let server = Server::start();
    let (replica, mut client) = (server.replica(), server.client());
    for (letter, ttl, left) in [("a", 900, 800..=900), ("b", 0, -1..=-1), ("c", 500, 400..=500)] {
        load_every_length(&mut client, letter, 0, &format!("TTL {ttl}"));
        assert_same_data(&server, &replica);
        for node in [&server, &replica] {
            assert!(left.contains(&node.client().int("TTL interest:hot:k:600")), "TTL {ttl}");
        }
    }
}

#[test]
fn a_value_that_is_still_being_sent_is_not_overwritten() {
    let server = Server::start();
    let (mut client, mut slow_reader) = (server.client(), server.client());
    // Newer servers send so long a value from where it is stored.
    let file = |letter: &str| {
        let ids: Vec<_> = (0..20_000).map(|number| format!("{letter}{number}")).collect();
        ("RECO.LOADINTEREST f hot DATA".to_owned(), format!("k:1\t{}\n", ids.join(",")))
    };
    client.run(&file("a"));
    let old = client.run("GET interest:hot:k:1");
    slow_reader.run("MULTI");
    for _ in 0..100 {
        slow_reader.run("GET interest:hot:k:1");
    }
    client.run("CONFIG RESETSTAT");
    slow_reader.send("EXEC");
    wait_until("the values have been read", || client.stat("keyspace_hits") == 100.0);
    client.run(&file("b"));
    assert!(client.run("GET interest:hot:k:1") != old);
    assert!(slow_reader.receive().unwrap() == json!(vec![old; 100]));
}
