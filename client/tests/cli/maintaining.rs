use crate::helpers::{Host, Run, i2i};
use crate::support::{Server, wait_until};
use serde_json::json;

#[test]
fn status_lists_each_index() {
    let (host, server) = (Host::new(), Server::start());
    host.run(&server, "status").says(0, "no indexes");
    host.load_swing(&server, 1, i2i(0..3, 7)).succeeds();
    host.run(&server, "load --date 20260101 --prefix t: --ttl 0").succeeds();
    let run = host.run(&server.replica(), "status").succeeds();
    let row = run.row("reco:i2i:swing");
    assert_eq!([row[0], row[1], row[5]], ["20260101", "3", "ready"]);
    assert!(["6d 23h", "7d"].contains(&row[3]) && row[4].ends_with('B'), "{row:?}");
    assert_eq!(run.row("t:reco:i2i:swing")[3], "none");
    let listed = host.run(&server, "status --json --prefix t:").succeeds().json()["indexes"].clone();
    assert_eq!(listed.as_array().unwrap().len(), 1);
    assert_eq!(listed[0]["bytes"], server.client().map("RECO.INFO t:reco:i2i:swing")["bytes"]);
}

#[test]
fn rollback_goes_to_the_previous_or_the_named_version() {
    let (host, server) = (Host::new(), Server::start());
    host.load_swing(&server, 1, i2i(0..3, 1)).succeeds();
    host.run(&server, "rollback swing").fails("no version older than the live one");
    host.load_swing(&server, 2, i2i(0..3, 2)).succeeds();
    assert_eq!(host.run(&server, "rollback swing").succeeds().row("reco:i2i:swing")[1], "20260101");
    assert_eq!(server.client().run("GET item:similar:swing:0"), "[[1,0.5]]");
    host.run(&server, "rollback swing 20250101").fails("keeps only");
    host.run(&server, "rollback deepwalk").fails("there is no index");
    host.run(&server.replica(), "rollback swing").fails("is a replica");

    host.run(&server, "load --date 20260101 --prefix t:").succeeds();
    host.run(&server, "rollback swing 20260102").fails("could be reco:i2i:swing or t:reco:i2i:swing");
    host.run(&server, "rollback reco:i2i:swing 20260102").succeeds();
    assert_eq!(server.client().run("GET item:similar:swing:0"), "[[2,0.5]]");
}

#[test]
fn repair_mends_the_named_index_or_all() {
    let (host, server) = (Host::new(), Server::start());
    host.put("interest_aggregation_hot_20260101.txt", "platform:pc\t1,2\n");
    host.load_swing(&server, 1, i2i(0..3, 7)).succeeds();
    let mut client = server.client();
    client.run_all(
        ["DEL item:similar:swing:0 interest:hot:platform:pc", "SET item:similar:swing:1 x"].map(String::from),
    );
    let run = host.run(&server, "repair swing").succeeds();
    assert_eq!(run.row("reco:i2i:swing"), ["repaired", "3", "1", "1", "0", "0", "2"]);
    assert_eq!(client.int("EXISTS interest:hot:platform:pc"), 0);
    let result = host.run(&server, "repair --json -q").succeeds().json();
    assert_eq!(
        [0, 1].map(|place| &result["indexes"][place]["status"]),
        [&json!("intact"), &json!("repaired")]
    );
    assert_eq!(client.run("GET interest:hot:platform:pc"), "[1,2]");
}

#[test]
fn a_repair_waits_past_the_timeout_but_not_for_a_silent_server() {
    let (host, server) = (Host::new(), Server::start());
    host.put("i2i_swing_20260101.txt", i2i(0..1000, 7));
    server.put("i2i_swing_20260101.txt", i2i(0..1000, 7));
    let mut client = server.client();
    client.run("RECO.LOADALL . DATE 20260101 RATE 1 ASYNC");
    wait_until("the load writes", || client.int("DBSIZE") > 1);
    let mut repair = host.against(&server, "repair --timeout 2s").spawn().unwrap();
    wait_until("the repair is queued", || client.stat("reco_jobs_queued") == 1.0);
    let written = client.int("DBSIZE");
    wait_until("the load has gone on for longer than the timeout", || client.int("DBSIZE") > written + 3);
    assert!(repair.try_wait().unwrap().is_none());
    server.signal("STOP");
    Run::from(repair.wait_with_output().unwrap()).fails("did not answer in 2s");
}
