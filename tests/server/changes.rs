//! Models that have the right size and no bad line, and are ruined all the same.

use crate::helpers::indexes::assert_has;
use crate::support::Server;
use serde_json::json;

/// A hundred rows of thirty entries, where `id` gives the entry for a row and a place.
fn model(options: &str, id: impl Fn(usize, usize) -> usize) -> (String, String) {
    let line = |row, place| format!("{row},{},{}\n", id(row, place), 0.5 / (place + 1) as f64);
    let text = (0..100).flat_map(|row| (0..30).map(move |place| line(row, place))).collect();
    (format!("RECO.LOAD index f ROWPREFIX row: {options} DATA"), text)
}

fn sound(row: usize, place: usize) -> usize {
    row * 30 + place
}

#[test]
fn maxchange_stops_a_ruined_model_and_lets_a_day_s_drift_pass() {
    let server = Server::start();
    let mut client = server.client();
    assert_has(&client.map(&model("MAXCHANGE 0", sound)), json!({"changed": null, "items": 3000}));
    let digest = client.run("DEBUG DIGEST");
    let shuffled = |row, place| sound(row, place) * 7 % 3001;
    let same_for_all = |_, place| place;
    let reversed = |row, place| sound(row, 29 - place);
    for ruined in [
        model("MAXCHANGE 70", shuffled),
        model("MAXCHANGE 70", same_for_all),
        model("MAXCHANGE 70", reversed),
    ] {
        client.fails(&ruined, "first ten places would change (limit 70%)");
    }
    let drifted = |row, place| sound(row, place) + 2;
    client.fails(&model("MAXCHANGE 20", drifted), "20% of the ids");
    let trial = client.map(&model("DRYRUN", same_for_all));
    assert_has(&trial, json!({"changed": "99", "items": 30, "layout": "pairs"}));
    assert_eq!(client.run("DEBUG DIGEST"), digest);

    assert_eq!(client.map(&model("MAXCHANGE 20.5", drifted))["changed"], "20");
    assert_eq!(client.map(&model("", drifted))["changed"], "0");
}

#[test]
fn a_row_that_goes_loses_all_its_ids_and_a_new_one_counts_for_nothing() {
    let server = Server::start();
    let mut client = server.client();
    client.run(&("RECO.LOADINTEREST f hot DATA", "a:1\t1,2,3\na:2\t4\n"));
    let report = client.map(&("RECO.LOADINTEREST f hot DRYRUN DATA", "a:1\t3,2,1\na:3\t4,5\n"));
    assert_has(&report, json!({"changed": "25", "removed": 1, "written": 0}));
}
