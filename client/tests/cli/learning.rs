//! `reco learn` and `reco eval`, and what the other commands make of a live index.

use crate::helpers::{Host, Run};
use crate::support::{Cluster, Server};
use parquet::data_type::Int64Type;
use parquet::file::writer::SerializedFileWriter;
use serde_json::{Value, json};
use std::io::Write;

/// Two sessions that interleave, and are out of order: 11, 12, 13 and 11, 14.
const HISTORY: &str = "session,item,time\n1,13,1700000005\n2,11,1700000002\n1,11,1700000001\n\
                       2,14,1700000004\n1,12,1700000003\n";
const BY_HAND: &str =
    "RECO.LIVE.ADD # 12 SEEDS 1 11 AT 1700000003000; RECO.LIVE.ADD # 14 SEEDS 1 11 AT 1700000004000;
                       RECO.LIVE.ADD # 13 SEEDS 2 12 11 AT 1700000005000";

fn digest(server: &Server, key: &str) -> Value {
    server.client().run(&("DEBUG DIGEST-VALUE", key))
}

fn history_as_parquet() -> Vec<u8> {
    let schema =
        "message m { required int64 ts (TIMESTAMP(MILLIS,true)); required int64 sku; required int64 sid; }";
    let schema = parquet::schema::parser::parse_message_type(schema).unwrap().into();
    let mut file = SerializedFileWriter::new(Vec::new(), schema, Default::default()).unwrap();
    let mut group = file.next_row_group().unwrap();
    let times = [5, 2, 1, 4, 3].map(|second| (1_700_000_000 + second) * 1000);
    for values in [times, [13, 11, 11, 14, 12], [1, 2, 1, 2, 1]] {
        let mut column = group.next_column().unwrap().unwrap();
        column.typed::<Int64Type>().write_batch(&values, None, None).unwrap();
        column.close().unwrap();
    }
    group.close().unwrap();
    file.into_inner().unwrap()
}

#[test]
fn learn_does_what_an_application_would_from_any_kind_of_file() {
    let (host, server) = (Host::new(), Server::start());
    let mut client = server.client();
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(HISTORY.as_bytes()).unwrap();
    host.put("plain", HISTORY);
    host.put("gzip", gzip.finish().unwrap());
    host.put("parquet", history_as_parquet());
    host.put("parts/part-0.csv", "session,item,time\n1,13,1700000005\n2,11,1700000002");
    host.put("parts/part-1.csv", "session,item,time\n1,11,1700000001\n2,14,1700000004\n1,12,1700000003\n");
    client.run_each(&format!("RECO.LIVE.CREATE # HALFLIFE 2; {BY_HAND}").replace('#', "expected"));
    for key in ["plain", "gzip", "parquet", "parts", "pipe"] {
        client.run(&format!("RECO.LIVE.CREATE {key} HALFLIFE 2"));
        let file = if key == "pipe" { "-".into() } else { format!("output/{key}") };
        let run = host.pipe(&server, &format!("learn {file} --index {key}"), HISTORY).succeeds();
        run.says(0, "5 events, 2 sessions, 4 items").says(0, &format!("{key}: learned 3 events; 4 rows"));
        assert_eq!(digest(&server, key), digest(&server, "expected"), "{key}");
    }
}

#[test]
fn learn_counts_and_quotes_bad_lines_and_a_refused_file_changes_nothing() {
    let (host, server) = (Host::new(), Server::start());
    let learn =
        |options: &str, text: &str| host.pipe(&server, &format!("learn - -q --index {options}"), text);
    let flawed = format!("{HISTORY}2,15,soon\n");
    let report = learn("live --json --max-bad 20", &flawed).warns("line 7: the time \"soon\"").json();
    assert_eq!([&report["events"], &report["bad_lines"], &report["indexes"][0]["strengthened"]], [5, 1, 8]);

    server.client().run_each("SET text x; RECO.BOARD.ADD board 1 a; RECO.LIVE.CREATE fading HALFLIFE 60");
    let before = server.client().run("DEBUG DIGEST");
    learn("new", &flawed).fails("1 of 6 lines are bad (limit 1%)");
    learn("new", "1,11,5\n1,12,3\n").fails("see --columns");
    learn("new --columns time,item", HISTORY).fails("no session has two events");
    learn("text", HISTORY).fails("something else than a live index");
    learn("board", HISTORY).fails("something else than a live index");
    learn("fading", &format!("{HISTORY}2,15,4000000000\n")).fails("in the future");
    assert_eq!(server.client().run("DEBUG DIGEST"), before);

    learn("fading", "1,11\n1,12\n").warns("events without times");
    server.client().run("CONFIG SET maxmemory 1");
    learn("new", HISTORY).fails("has learned only about 0 of 3 events: OOM");
}

#[test]
fn kinds_of_event_are_counted_picked_and_weighed() {
    let (host, server) = (Host::new(), Server::start());
    let log =
        "session,event_type,item\n1,view,11\n1,page_view,\n1,remove_from_cart,12\n1,Purchase,13\n1,cart,14\n";
    let learn = |options: &str| host.pipe(&server, &format!("learn - --index {options}"), log);
    server.client().run_each(
        "RECO.LIVE.ADD usual 13 SEEDS 1 11; RECO.LIVE.ADD usual 14 SEEDS 2 13 11; RECO.LIVE.ADD weighed 13 SEEDS 1 11 WEIGHT 5",
    );
    let run = learn("a").succeeds().says(0, "3 events").says(0, "1 without an item left out");
    run.says(0, r#"by column event_type, 1 "view", 1 "remove_from_cart" left out, 1 "Purchase", 1 "cart""#);
    assert_eq!(digest(&server, "a"), digest(&server, "usual"));
    let report = learn("b -q --json --weights view=1,purchase=5,buy=9")
        .warns("no event is of the kind \"buy\"")
        .json();
    assert_eq!(report["kinds"][2], json!({"kind": "Purchase", "events": 1, "weight": 5.0}));
    assert_eq!(digest(&server, "b"), digest(&server, "weighed"));

    learn("c --weights click=1").fails("its kinds are \"view,remove_from_cart,Purchase,cart\"");
    assert_eq!(learn("c --weights view=-1").code, 2);
    host.pipe(&server, "learn - --index c --weights view=1", HISTORY).fails("no column has the kinds");
    assert_eq!(server.client().int("EXISTS c"), 0);
}

#[test]
fn a_users_months_of_events_are_noticed_and_split_by_a_gap() {
    let (host, server) = (Host::new(), Server::start());
    let log = "user_id,item,time\n7,11,2026-01-01 10:00\n7,12,2026-01-01 10:30\n7,13,2026-03-01 10:00\n7,14,2026-03-01 10:01\n";
    host.pipe(&server, "learn - --index whole", log).warns("add --gap 30m").says(0, "1 sessions");
    host.pipe(&server, "learn - --index split --gap 30m", log).succeeds().says(0, "2 sessions");
    server.client().run_each("RECO.LIVE.ADD expected 12 SEEDS 1 11; RECO.LIVE.ADD expected 14 SEEDS 1 13");
    assert_eq!(digest(&server, "split"), digest(&server, "expected"));
    host.pipe(&server, "learn - --index named", log.replace("user_id", "session")).succeeds();
    host.pipe(&server, "learn - --index none --gap 30m", "7,11\n7,12\n").fails("needs a column of times");
}

#[test]
fn eval_scores_a_call_under_any_options_and_writes_nothing() {
    let (host, server) = (Host::new(), Server::start());
    let mut client = server.client();
    client.run(&vec!["RECO.LOAD", "model", "f", "DATA", "11,14,0.9\n11,12,0.5\n12,11,0.9\n12,15,0.8\n"]);
    client.run("SADD seen:1 14");
    host.put("test", HISTORY);
    let before = client.run("DEBUG DIGEST");
    let eval = |line: &str| host.run(&server, &format!("eval output/test --json {line}"));
    let measures = |report: &Value| {
        ["predictions", "hit_rate", "mrr", "coverage", "short_pages"]
            .map(|name| report[name].as_f64().unwrap().round())
    };

    // The pages are 14, 12 twice, and then 14, 15.
    for options in
        ["", "WITHSCORES", "EXPLAIN", "JSON", "JSON EXPLAIN", "WITHSCORES JSON", "ATTRS a WITHATTRS"]
    {
        let report = eval(&format!("-- model {{seeds}} COUNT 2 {options}")).succeeds().json();
        assert_eq!(measures(&report), [3.0, 67.0, 50.0, 3.0, 0.0], "{options}");
        assert_eq!(measures(&report["popular"]), [3.0, 33.0, 17.0, 2.0, 0.0]);
    }
    let report = eval("--seeds 1 -- RECO.RECOMMEND model {seeds} NOTIN seen:{session}").succeeds().json();
    assert_eq!(measures(&report), [3.0, 67.0, 67.0, 4.0, 3.0]);
    eval("-- model {seeds} AND typo {seeds}").warns("no key \"typo\"");
    eval("-- model OF {session}").warns("every page was empty");
    eval("--learn live -- model {seeds} COUNT").fails("COUNT needs a value");
    eval("--copies 2 -- model {seeds}").fails("neither --copies");
    assert_eq!(client.run("DEBUG DIGEST"), before);
}

#[test]
fn eval_can_learn_each_event_after_predicting_it() {
    let (host, server) = (Host::new(), Server::start());
    let sessions: String =
        (0..600).map(|session| format!("{session},a{0}\n{session},b{0}\n", session / 2)).collect();
    let run = host.pipe(&server, "eval - --learn live -- live {seeds} COUNT 1", &sessions).succeeds();
    assert_eq!([run.row("hit_rate")[0], run.row("short_pages")[0]], ["50.00", "300"]);
    host.pipe(&server, "learn - --index same", &sessions).succeeds();
    assert_eq!(digest(&server, "live"), digest(&server, "same"));
}

#[test]
fn status_shows_a_live_index_when_named_and_its_export_loads() {
    let (host, server) = (Host::new(), Server::start());
    host.pipe(&server, "learn - --index live --prefix shop:", HISTORY).succeeds();
    host.run(&server, "status").says(0, "no indexes");
    let exported = host.run(&server, "export shop:live").succeeds().out;
    host.pipe(&server, "load - --index frozen", exported).succeeds();
    let mut client = server.client();
    assert_eq!(client.run("RECO.TOPN frozen 9 OF 11 JSON"), client.run("RECO.TOPN shop:live 9 OF 11 JSON"));

    client.run("EXPIRE shop:live 7000");
    let status = host.run(&server, "status shop:live frozen").succeeds();
    let row = status.row("shop:live");
    assert_eq!([row[1], row[3], row[5], status.row("frozen")[5]], ["4", "1h 56m", "live", "ready"]);
    let listed = host.run(&server, "status live --prefix shop: --json").succeeds().json();
    assert_eq!([&listed["indexes"][0]["type"], &listed["indexes"][1]], [&json!("live"), &Value::Null]);
}

#[test]
fn in_a_cluster_each_copy_learns_and_a_call_goes_to_its_own_node() {
    let (host, cluster) = (Host::new(), Cluster::start(3, 0));
    let run = |line: &str| host.pipe(&cluster.nodes[0], line, HISTORY).succeeds();
    run("learn - --index live --copies 3");
    let tags = Run::of(&mut host.command("tags 3")).out;
    let keys: Vec<_> = tags.lines().map(|tag| format!("{tag}live")).collect();
    cluster.owner_of("expected").client().run_each(&BY_HAND.replace('#', "expected"));
    for key in &keys {
        assert_eq!(digest(cluster.owner_of(key), key), digest(cluster.owner_of("expected"), "expected"));
        assert_eq!(run(&format!("eval - --learn other -- {key} {{seeds}}")).row("hit_rate")[0], "100.00");
    }
    assert_eq!(run("status live --copies 3").row("live")[5], "live");
    assert_eq!(run("export live --copies 3").out.lines().count(), 4);
    cluster.owner_of(&keys[2]).client().run(&("DEL", &keys[2]));
    run("status live --copies 3").says(0, "incomplete").says(0, &format!("no copy {}", keys[2]));
}
