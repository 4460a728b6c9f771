//! Reading on past a list's 200th entry.

use crate::support::{Client, Server};
use serde_json::{Value, json};

/// The ids from 0, best first.
fn add_sorted_set(client: &mut Client, key: &str, len: usize) {
    let members: Vec<_> = (0..len).map(|id| format!("{} {id}", len - id)).collect();
    client.run_all(members.chunks(1000).map(|members| format!("ZADD {key} {}", members.join(" "))));
}

#[test]
fn pages_of_a_long_list_follow_on_from_each_other() {
    let server = Server::start();
    let mut client = server.client();
    add_sorted_set(&mut client, "z", 9000);
    client.run(&("SET row", json!((0..9000).collect::<Vec<_>>()).to_string()));
    client.run_all((0..9000).step_by(300).map(|id| format!(r#"HSET products {id} {{"n":{id}}}"#)));
    for call in ["z", "row", "z FACTOR .n", "row FACTOR 1+(.n>4000)"] {
        let mut page = |offset: usize, count: usize| -> Vec<Value> {
            let query =
                format!("RECO.RECOMMEND {call} ATTRS products FILTER 1 OFFSET {offset} COUNT {count}");
            serde_json::from_value(client.run(&query)).unwrap()
        };
        let whole = page(0, 99);
        assert_eq!(whole.len(), 30);
        assert_eq!((0..8).flat_map(|number| page(4 * number, 4)).collect::<Vec<_>>(), whole, "{call}");
    }
    assert_eq!(client.run("RECO.RECOMMEND z DEPTH 200 IN products"), json!(["0"]));
}

#[test]
fn reading_on_counts_the_pages_that_a_limit_cuts_short_and_fails_for_a_broken_source() {
    let server = Server::with("rename-command ZREVRANGE \"\"");
    let mut client = server.client();
    add_sorted_set(&mut client, "z", 260_000);
    client.run("ZADD rare 0 7 0 99999 0 100000");
    assert_eq!(client.run("RECO.RECOMMEND z IN rare"), json!(["7", "99999", "100000"]));
    assert_eq!(client.stat("reco_pages_cut_short"), 0.0);
    client.run("CONFIG SET reco.max-filter-steps 100000");
    assert_eq!(client.run("RECO.RECOMMEND z IN rare ATTRS none FACTOR 1"), json!(["7"]));
    client.run("CONFIG SET reco.max-filter-steps 1000000");
    assert_eq!(client.stat("reco_pages_cut_short"), 1.0);
    assert_eq!(client.run("RECO.RECOMMEND z AMONG 2 259999 7"), json!(["7", "259999"]));

    let broken = format!("{},oops", json!((0..300).collect::<Vec<_>>()).to_string().trim_end_matches(']'));
    client.run(&("SET broken", broken));
    assert_eq!(client.run("RECO.RECOMMEND broken COUNT 1"), json!(["0"]));
    client.fails("RECO.RECOMMEND broken OFFSET 298", "WRONGTYPE");

    client.run_all((0..3000).map(|id| format!(r#"HSET products {id} {{"n":{id}}}"#)));
    let long_input =
        |call: &str| (format!("{call} ATTRS products FILTER .n%300==0||$q==1 PARAM q"), "x".repeat(100_000));
    assert_eq!(client.run(&long_input("RECO.RECOMMEND z")), json!(["0", "300", "600", "900"]));
    assert_eq!(client.stat("reco_pages_cut_short"), 2.0);
    for call in ["RECO.RECOMMEND z DEPTH 9000", "RECO.TOPN z 9"] {
        client.fails(&long_input(call), "reco.max-filter-steps");
    }
}
