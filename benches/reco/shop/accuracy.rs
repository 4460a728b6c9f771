//! The hit rate at 20 of sessions that are learned and served through a shop, beside that of a bare live index.
//!
//! The sessions are generated, unless `SESSIONS` names a directory with `train.csv.gz` and `test.csv.gz`.

use super::market::Browsing;
use crate::figures::relate;
use crate::measure::reco;
use crate::support::Server;
use serde_json::{Value, json};
use std::fmt::Write;
use std::path::PathBuf;
use std::process::Command;

const OPTIONS: &str = "DECAY 0.75 KEEPSEEDS 1.5 COUNT 20";

fn generated(server: &Server) -> [PathBuf; 2] {
    let mut browsing = Browsing(fastrand::Rng::with_seed(7));
    [("train.csv", 100_000), ("test.csv", 8000)].map(|(name, sessions)| {
        let mut text = String::from("session,item\n");
        for session in 0..sessions {
            browsing.usual_visit().iter().for_each(|item| writeln!(text, "{session},{item}").unwrap());
        }
        server.put(name, text);
        server.file(name)
    })
}

pub fn against_a_live_index() {
    let server = Server::start();
    let given = std::env::var_os("SESSIONS").map(PathBuf::from);
    let sessions = if given.is_some() { "the given" } else { "generated" };
    let [train, test] = given.map_or_else(
        || generated(&server),
        |directory| ["train.csv.gz", "test.csv.gz"].map(|name| directory.join(name)),
    );
    let run = |command: &str, file: &PathBuf, options: &str| -> Value {
        let mut client = Command::new(reco());
        client
            .args(["--json", "--redis-url", &format!("redis://127.0.0.1:{}", server.port), command])
            .arg(file);
        let outcome = client.args(options.split(' ')).output().unwrap();
        assert!(outcome.status.success(), "{}", String::from_utf8_lossy(&outcome.stderr));
        serde_json::from_slice(&outcome.stdout).unwrap()
    };
    let definition = json!({
        "events": ["view"],
        "learn": {"together": {"weights": {"view": 1}}},
        "pages": {"home": {"recipe": format!("together RECENT @view 20 {OPTIONS}")}},
    });
    server.client().run(&("RECO.SHOP.SET shop", definition.to_string()));
    run("learn", &train, "--shop shop");
    run("learn", &train, "--index bare");
    let [ours, theirs] = [
        run("eval", &test, "--shop shop --page home"),
        run("eval", &test, &format!("-- bare {{seeds}} {OPTIONS}")),
    ];
    assert_eq!(ours["predictions"], theirs["predictions"]);
    let [ours, theirs] = [ours, theirs].map(|scores| scores["hit_rate"].as_f64().unwrap());
    relate(&format!("hit rate at 20 on {sessions} sessions, over a bare live index"), ours, theirs, "%");
}
