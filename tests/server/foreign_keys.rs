//! A job must not replace a key of the application's that has a row key's name.

use crate::helpers::configs::AOF;
use crate::helpers::indexes::{FIRST, INDEX, ROWS, assert_same_data, state};
use crate::support::{Server, wait_until};
use serde_json::json;

fn load(options: &str, file: &'static str) -> (String, &'static str) {
    (format!("RECO.LOAD index f ROWPREFIX user: {options} DATA"), file)
}

#[test]
fn a_load_that_would_replace_another_key_is_refused_unless_it_is_forced() {
    let mut server = Server::with(AOF);
    let (replica, mut client) = (server.replica(), server.client());
    let others = [
        "HSET user:1 name Ann",
        "SET user:1 Ann",
        "SET user:1 42",
        r#"SET user:1 {"name":"Ann"}"#,
        r#"SET user:1 [{"name":"Ann"}]"#,
        "LPUSH user:1 7",
        "RECO.BOARD.ADD user:1 1 a",
    ];
    for other in others {
        client.run_all(["FLUSHALL".to_owned(), other.into()]);
        let digest = client.run("DEBUG DIGEST");
        for options in ["", "DRYRUN"] {
            client.fails(&load(options, "2,7\n1,8\n"), "it would replace the key \"user:1\"");
        }
        assert_eq!(client.run("DEBUG DIGEST"), digest, "{other}");
        client.run(&load("OVERWRITE", "2,7\n1,8\n"));
        assert_eq!(client.run("GET user:1"), "[8]");
    }
    assert_same_data(&server, &replica);
    server.restart();
    assert_eq!(server.client().run("GET user:1"), "[8]");
}

#[test]
fn the_lists_of_an_earlier_loader_are_taken_over_and_other_keys_under_the_prefix_stay() {
    let server = Server::start();
    let mut client = server.client();
    client.run_all([
        ("SET user:1", "[[5, 0.5], [6, 0.25]]"),
        ("SET user:2", r#"["a", 7]"#),
        ("SET user:3", "[]"),
    ]);
    client.run("HSET user:9 name Ann");
    client.run(&load("", "1,7\n2,8\n3,9\n"));
    assert_eq!(client.run("MGET user:1 user:2 user:3"), json!(["[7]", "[8]", "[9]"]));

    // A row key that has been damaged is still the index's own.
    client.run("SET user:1 damaged");
    client.run(&load("", "1,6\n2,8\n3,9\n"));
    client.fails(&load("", "1,6\n2,8\n9,9\n"), "\"user:9\"");
    assert_eq!(client.run_each("GET user:1; HGET user:9 name"), ["[6]", "Ann"]);
}

#[test]
fn a_rollback_does_not_take_back_a_name_that_the_application_has_now() {
    let server = Server::start();
    let mut client = server.client();
    client.run(&load("VERSION a", "1,7\n2,8\n"));
    client.run(&load("VERSION dryrun", "2,8\n3,9\n"));
    client.run("HSET user:1 name Ann");
    for options in ["", "DRYRUN"] {
        client.fails(&format!("RECO.ROLLBACK index {options}"), "it would replace the key \"user:1\"");
    }
    assert_eq!(client.map("RECO.ROLLBACK index DRYRUN OVERWRITE")["status"], "checked");
    assert_eq!(client.map("RECO.INFO index")["version"], "dryrun");
    client.run("RECO.ROLLBACK index OVERWRITE");
    client.run("HSET user:3 name Bob");
    client.run("RECO.ROLLBACK index dryrun OVERWRITE");
    assert_eq!(client.run("MGET user:1 user:3"), json!([null, "[9]"]));
}

#[test]
fn a_key_that_appears_during_a_load_is_spared_also_after_a_restart() {
    let mut server = Server::with(AOF);
    let mut client = server.client();
    let job = FIRST.load(&mut client, "ASYNC RATE 150")["job"].clone();
    wait_until("it publishes", || client.map(&format!("RECO.JOBS {job}"))["written"] != 0);
    let last = format!("{ROWS}599");
    client.run(&format!("SET {last} Ann"));
    let report = client.finished(&job);
    assert!(report["error"].as_str().is_some_and(|error| error.contains(&last)), "{report}");
    server.restart();
    let mut client = server.client();
    wait_until("the server has tried to finish", || !client.maps("RECO.JOBS").is_empty());
    client.finished(&json!(1));
    assert_eq!(
        (client.run(&format!("GET {last}")), state(&mut client)),
        (json!("Ann"), json!("interrupted"))
    );
    assert_eq!(client.int(&format!("RECO.DROP {INDEX}")), 599);
    assert_eq!(client.run("KEYS *"), json!([last]));
}
