//! The load commands, their options, and the jobs that they start.

use crate::helpers::indexes::{FIRST, INDEX, ROWS, SECOND, assert_has, row_keys};
use crate::support::{Client, Server, wait_until};
use serde_json::json;

const DAY: i64 = 86_400;

fn put_nightly(server: &Server, date: &str) {
    for name in ["swing", "session_w2v", "deepwalk", "content_name", "content_pic"] {
        server.put(&format!("i2i_{name}_{date}.txt"), "1\tx\t2:0.5\n");
    }
    for name in ["hot", "cart", "new", "global"] {
        server.put(
            &format!("interest_aggregation_{name}_{date}.txt.zst"),
            zstd::encode_all(&b"a:b\t1,2\n"[..], 1).unwrap(),
        );
    }
}

#[test]
fn loadall_gives_the_nine_files_their_keys_and_ttls() {
    let server = Server::start();
    let mut client = server.client();
    put_nightly(&server, "20260101");
    assert!(client.maps("reco.loadall . date 20260101").iter().all(|report| report["status"] == "loaded"));
    let i2i = [("swing", 7), ("w2v", 7), ("deepwalk", 7), ("content_name", 30), ("content_pic", 30)];
    let i2i = i2i.map(|(name, days)| {
        (format!("item:similar:{name}:1"), format!("reco:i2i:{name}"), "[[2,0.5]]", days)
    });
    let interest = [("hot", 3), ("cart", 3), ("new", 3), ("global", 7)];
    let interest = interest
        .map(|(name, days)| (format!("interest:{name}:a:b"), format!("reco:interest:{name}"), "[1,2]", days));
    for (key, index, row, days) in i2i.into_iter().chain(interest) {
        assert_eq!(client.run(&("GET", &key)), row);
        assert!((days * DAY - 300..=days * DAY).contains(&client.int(&("TTL", &key))));
        assert_eq!(client.run(&("PEXPIRETIME", &index)), client.run(&("PEXPIRETIME", &key)));
        assert!(client.run("RECO.INDEXES").as_array().unwrap().contains(&json!(index)));
    }
    assert_eq!(client.int("DBSIZE"), 18);
}

#[test]
fn loadall_names_what_is_missing_and_what_was_refused() {
    let server = Server::start();
    let mut client = server.client();
    client.fails("RECO.LOADALL .", "no index file for any date");
    put_nightly(&server, "20200101");
    client.fails("RECO.LOADALL .", "dates there are 20200101");
    put_nightly(
        &server,
        &jiff::tz::TimeZone::system().to_datetime(jiff::Timestamp::now()).strftime("%Y%m%d").to_string(),
    );
    assert_eq!(client.maps("RECO.LOADALL . KIND interest DRYRUN").len(), 4);
    std::fs::remove_file(server.file("i2i_deepwalk_20200101.txt")).unwrap();
    let queued = client.maps("RECO.LOADALL . DATE 20200101 KIND I2I ASYNC DRYRUN");
    assert_eq!((&queued[0]["status"], &queued[2]["status"]), (&json!("queued"), &json!("missing")));
    server.put("i2i_swing_20200101.txt", "1\tx\t2:nan\n");
    let error = client.fails("RECO.LOADALL . DATE 20200101", "ERR i2i_swing_20200101.txt refused");
    assert!(
        error.contains("loaded: reco:i2i:w2v") && error.contains("missing: reco:i2i:deepwalk"),
        "{error}"
    );
    assert_eq!(client.int("DBSIZE"), 14);
}

#[test]
fn options_shape_what_is_written() {
    let server = Server::start();
    let mut client = Client::connect(server.port, 3);
    assert_has(&FIRST.load(&mut client, "DRYRUN"), json!({"status": "checked", "rows": 600, "written": 0}));
    assert_eq!(client.int("DBSIZE"), 0);
    let report = FIRST.load(&mut client, "PREFIX {t}: TTL 0 VERSION v1");
    assert_has(
        &report,
        json!({"index": "{t}:reco:i2i:swing", "version": "v1", "ttl": 0, "entries": 18_000, "written": 600}),
    );
    assert_eq!(
        client.run_all(["TTL {t}:reco:i2i:swing".to_owned(), "TTL {t}:item:similar:swing:5".into()]),
        [-1, -1]
    );
    FIRST.load(&mut client, "");
    assert_has(
        &SECOND.load(&mut client, "NOKEYS"),
        json!({"version": "20260102", "written": 0, "removed": 600}),
    );
    assert!(row_keys(&mut client, ROWS).is_empty());
    assert_eq!(
        client.run(&format!("RECO.TOPN {INDEX} 99 OF 650 JSON")),
        SECOND.rows()[&format!("{ROWS}650")]
    );
    for (options, fault) in [
        ("TTL -1", "TTL"),
        ("SORT SORT", "twice"),
        ("MAXBAD 101", "MAXBAD"),
        ("IDS x", "IDS"),
        ("ENCODING x", "ENCODING"),
        ("RATE 0", "RATE"),
        ("BOGUS", "BOGUS"),
    ] {
        client.fails(&FIRST.command(options), fault);
    }
    client.fails("RECO.LOADI2I f a:b", "algorithm");
    client.fails("RECO.LOADALL . DATE 20261301", "DATE");
    client.run("SET reco:i2i:other x");
    client.fails("RECO.LOADI2I f other DATA x", "WRONGTYPE");
}

#[test]
fn jobs_on_one_index_run_in_order_and_can_be_cancelled_until_they_switch() {
    let server = Server::start();
    let mut client = server.client();
    let slow = FIRST.load(&mut client, "ASYNC NOKEYS RATE 1")["job"].clone();
    let cancelled = FIRST.load(&mut client, "ASYNC VERSION never")["job"].clone();
    let last = SECOND.load(&mut client, "ASYNC RATE 500");
    assert_eq!(last["status"], "queued");
    wait_until("it stages", || client.map(&format!("RECO.JOBS {slow}"))["waiting_for"] == "RATE");
    assert_eq!((client.info("reco_jobs_running"), client.info("reco_jobs_queued")), ("1".into(), "2".into()));
    for job in [cancelled, slow] {
        client.run(&format!("RECO.CANCEL {job}"));
        assert_eq!(client.finished(&job)["status"], "cancelled");
    }
    wait_until("it has switched", || client.int(&format!("EXISTS {ROWS}100")) == 1);
    client.fails(&format!("RECO.CANCEL {}", last["job"]), &format!("job {} has", last["job"]));
    assert_has(&client.finished(&last["job"]), json!({"status": "loaded", "progress": 100, "written": 600}));
    assert_eq!(client.map(&format!("RECO.INFO {INDEX}"))["versions"], json!(["20260102"]));
    assert_eq!(client.maps("RECO.JOBS").len(), 3);
    client.fails("RECO.JOBS 99", "no such job");
}

#[test]
fn a_load_goes_on_when_its_caller_disconnects() {
    let server = Server::start();
    let (mut caller, mut client) = (server.client(), server.client());
    caller.send(&FIRST.command("RATE 1000"));
    wait_until("it has begun", || !client.maps("RECO.JOBS").is_empty());
    drop(caller);
    assert_eq!(client.finished(&json!(1))["status"], "loaded");
    FIRST.assert_published(&mut client);
}

#[test]
fn info_and_the_log_account_for_every_job() {
    let server = Server::start();
    let mut client = server.client();
    FIRST.load(&mut client, "");
    client.fails(&vec!["RECO.LOADI2I", "香\r\nx=\0", "swing", "DATA", ""], "香\\r\\nx=\\0 refused");
    client.run_all([format!("RECO.TOPN {ROWS}1 1"), format!("RECO.RANK {INDEX} 1 OF none")]);
    let fields =
        ["loads_finished", "loads_refused", "loads_interrupted", "jobs_running", "list_hits", "list_misses"];
    assert_eq!(fields.map(|field| client.info(&format!("reco_{field}"))), ["1", "1", "0", "0", "1", "1"]);
    assert!(client.info("reco_last_error").ends_with("Nothing was changed"));
    assert!(client.stat("reco_last_error_time") > 1e9 && client.stat("reco_longest_slice_micros") > 0.0);
    assert_eq!(server.log().lines().filter(|line| line.contains("<reco> job ")).count(), 2);
    let info: serde_json::Value =
        serde_json::from_slice(&client.bytes(&format!("RECO.INFO {INDEX} JSON"))).unwrap();
    assert_eq!(info, client.map(&format!("RECO.INFO {INDEX}")));
}

#[test]
fn a_job_sent_after_loadall_runs_after_its_loads() {
    let server = Server::start();
    let (mut first, mut second) = (server.client(), server.client());
    put_nightly(&server, "20260101");
    // A long listing keeps the search going while the second command arrives.
    (0..5000).for_each(|number| server.put(&format!("other{number}"), ""));
    first.send("RECO.LOADALL . DATE 20260101");
    wait_until("it is submitted", || !second.maps("RECO.JOBS").is_empty());
    assert_eq!(second.int(&format!("RECO.DROP {INDEX}")), 1);
}

#[test]
fn verifications_do_not_push_a_failed_load_out_of_the_jobs() {
    let server = Server::start();
    let mut client = server.client();
    client.fails(&("RECO.LOADI2I f swing DRYRUN DATA", "nonsense"), "refused");
    client.run(&("RECO.LOADI2I f swing DATA", "1\tname\t2:1"));
    client.run_all((0..120).map(|_| "RECO.VERIFY reco:i2i:swing".to_owned()));
    let jobs = client.maps("RECO.JOBS");
    assert_eq!(jobs.len(), 102);
    assert_has(&jobs[0], json!({"status": "refused", "dry_run": 1}));
}

#[test]
fn loadall_tells_of_a_day_s_other_files_and_loads_them_with_all() {
    let server = Server::start();
    server.put("i2i_als_20260101.txt", "1\tx\t2:1");
    server.put("interest_aggregation_sale_20260101.csv", "a:b,1\na:b,2");
    server.put("i2i_als_20260102.txt", "1\tx\t3:1");
    let mut client = server.client();
    client.fails("RECO.LOADALL . DATE 20260101", "add ALL to load i2i_als_20260101.txt, interest_");
    server.put("i2i_swing_20260101.txt", "1\tx\t2:1");
    assert_eq!(client.maps("RECO.LOADALL . DATE 20260101").len(), 9);
    assert!(json!(client.maps("RECO.JOBS")).to_string().contains("passed over i2i_als_20260101.txt"));
    assert_eq!(client.maps("RECO.LOADALL . DATE 20260101 ALL KIND I2I")[5]["index"], "reco:i2i:als");
    assert_eq!(client.maps("RECO.LOADALL . DATE 20260101 ALL").len(), 11);
    assert_eq!(client.run("MGET item:similar:als:1 interest:sale:a:b"), json!(["[[2,1.0]]", "[1,2]"]));
}
