use crate::helpers::{Host, Run, i2i};
use crate::support::{Server, wait_until};
use serde_json::{Value, json};

const STEMS: [&str; 9] = [
    "i2i_swing",
    "i2i_session_w2v",
    "i2i_deepwalk",
    "i2i_content_name",
    "i2i_content_pic",
    "interest_aggregation_hot",
    "interest_aggregation_cart",
    "interest_aggregation_new",
    "interest_aggregation_global",
];

fn nine_files(date: &str) -> impl Iterator<Item = (String, String)> {
    let content =
        |stem: &str| if stem.starts_with("i2i") { i2i(0..3, 7) } else { "platform:pc\t1,2\n".into() };
    STEMS.into_iter().map(move |stem| (format!("{stem}_{date}.txt"), content(stem)))
}

fn indexes(server: &Server) -> usize {
    server.client().run("RECO.INDEXES").as_array().unwrap().len()
}

#[test]
fn the_script_s_flags_pick_a_day_and_a_kind() {
    let (host, server) = (Host::new(), Server::prepared("", |_| {}));
    nine_files("20251016").for_each(|(name, content)| host.put(&name, content));
    let run = host.run(&server, "load --date 20251016 --load-interest").succeeds();
    assert_eq!(run.row("reco:interest:hot")[..7], ["loaded", "20251016", "1", "0", "1", "0", "3d"]);
    assert_eq!(indexes(&server), 4);
    server.client().run("FLUSHALL");
    host.run(&server, "load --date=20251016 --load-i2i").succeeds();
    assert_eq!(indexes(&server), 5);
    host.run(&server, "load --date 20251016 --load-i2i --load-interest --expect all").succeeds();
    assert_eq!(indexes(&server), 9);
    assert_eq!(server.client().run("GET item:similar:w2v:2"), "[[7,0.5]]");
}

#[test]
fn the_date_is_today_s_in_the_host_s_time_zone() {
    let (host, server) = (Host::new(), Server::start());
    // These zones are 26 hours apart, so they never share a date.
    for (zone, hours) in [("EAST-14", 14), ("WEST12", -12)] {
        let zone_now = jiff::tz::TimeZone::fixed(jiff::tz::offset(hours));
        let today = || zone_now.to_datetime(jiff::Timestamp::now()).strftime("%Y%m%d").to_string();
        let before = today();
        let run = Run::of(host.against(&server, "load").env("TZ", zone)).fails("has no index file");
        assert!(run.err.contains(&before) || run.err.contains(&today()), "{run:?}");
    }
}

#[test]
fn an_upload_finds_and_loads_what_loadall_does() {
    let (host, uploaded, local) = (Host::new(), Server::start(), Server::start());
    let zstd = |text: &str| zstd::encode_all(text.as_bytes(), 1).unwrap();
    let gzip = |text: &str| {
        let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        std::io::Write::write_all(&mut encoder, text.as_bytes()).unwrap();
        encoder.finish().unwrap()
    };
    let mut files: Vec<_> =
        nine_files("20260101").skip(3).map(|(name, text)| (name, text.into_bytes())).collect();
    let others = [
        ("i2i_swing_20260101.txt.gz", gzip(&i2i(0..4, 1))),
        ("i2i_swing_20260101.txt.zst", zstd(&i2i(0..4, 2))),
        ("i2i_session_w2v_20260101.txt.zst", zstd(&i2i(0..4, 3))),
        ("i2i_deepwalk_20260101.txt/_SUCCESS", "done".into()),
        ("i2i_deepwalk_20260101.txt/part-0", "1\ta\t2:0.5".into()),
        ("i2i_deepwalk_20260101.txt/part-1.gz", gzip("\u{feff}2\tb\t3:0.5\n")),
        ("i2i_deepwalk_20260101.txt/part-2.zst", zstd("3\tc\t4:0.5\n")),
    ];
    files.extend(others.map(|(name, bytes)| (name.into(), bytes)));
    for (name, bytes) in &files {
        host.put(name, bytes);
        local.put(name, bytes);
    }
    host.run(&uploaded, "load --date 20260101 --expect all").succeeds();
    host.run(&local, "load --date 20260101 --expect all --server-side").succeeds();
    let rows = |server: &Server| {
        let mut client = server.client();
        let mut keys: Vec<String> = serde_json::from_value(client.run("KEYS i*")).unwrap();
        keys.sort();
        keys.into_iter().map(|key| (client.run(&("GET", &key)), key)).collect::<Vec<_>>()
    };
    assert_eq!(rows(&uploaded).len(), 21);
    assert_eq!(rows(&uploaded), rows(&local));
}

#[test]
fn a_refused_or_unreadable_file_does_not_stop_the_others() {
    let (host, server) = (Host::new(), Server::start());
    host.put("i2i_swing_20260101.txt", "1\ta\t2:0.5\n2\tb\t3:nan\n");
    std::os::unix::fs::symlink("nowhere", host.file("i2i_deepwalk_20260101.txt")).unwrap();
    host.put("interest_aggregation_hot_20260101.txt", "platform:pc\t1,2\n");
    let run = host.run(&server, "load --date 20260101 --json --quiet");
    let result = run.json();
    let statuses = [0, 1, 2, 5].map(|place| result["indexes"][place]["status"].as_str().unwrap());
    assert_eq!(
        (run.code, &result["ok"], statuses),
        (1, &json!(false), ["refused", "missing", "failed", "loaded"])
    );
    assert!(run.err.starts_with("reco: i2i_swing_20260101.txt refused: 1 of 2 lines are bad"), "{run:?}");
    assert_eq!(server.client().run("GET interest:hot:platform:pc"), "[1,2]");
}

#[test]
fn no_file_or_an_absent_expected_one_is_a_failure() {
    let (host, server) = (Host::new(), Server::start());
    host.put("i2i_swing_20260101.txt", i2i(0..3, 7));
    server.put("i2i_swing_20260101.txt", i2i(0..3, 7));
    host.run(&server, "load --dir absent").fails("cannot read the directory \"absent\"");
    for load in ["load", "load --server-side"] {
        let run = |rest| host.run(&server, &format!("{load} {rest}"));
        run("--date 20260102").fails("the newest dates there are 20260101");
        run("--date 20260101 --load-i2i --expect hot").fails("none of the indexes to load");
        assert_eq!(indexes(&server), 0);
        run("--date 20260101 --expect swing,session_w2v").fails("reco:i2i:w2v is expected");
        assert_eq!(indexes(&server), 1);
        server.client().run("FLUSHALL");
    }
    assert_eq!(host.run(&server, "load --date 20260230").code, 2);
}

#[test]
fn one_file_loads_with_every_option() {
    let (host, server) = (Host::new(), Server::start());
    host.put("list.txt", b"1\ta\t2:0.1,\xb2\xe8:0.9\n2\tb\t3:nan\n");
    host.run(&server, "load output/list.txt").fails("add --algorithm or --list-type");
    let load = "load output/list.txt --algorithm als --redis-db 3 --prefix t: --ttl 2h --version v1 --max-bad 50 \
                --ids text --sort --encoding gbk --rate 1000";
    assert_eq!(
        host.run(&server, &format!("{load} --dry-run")).succeeds().row("t:reco:i2i:als")[0],
        "checked"
    );
    let mut client = server.client();
    client.run("SELECT 3");
    assert_eq!(client.int("DBSIZE"), 0);
    let run = host.run(&server, load).succeeds().says(0, "t:reco:i2i:als: bad line 2");
    assert_eq!(run.row("t:reco:i2i:als")[..7], ["loaded", "v1", "1", "1", "1", "0", "2h"]);
    assert_eq!(client.run("GET t:item:similar:als:1"), r#"[["茶",0.9],["2",0.1]]"#);
    host.run(&server, &format!("{load} --no-keys")).succeeds();
    assert_eq!(client.run("GET t:item:similar:als:1"), Value::Null);

    server.put("i2i_swing.txt", i2i(0..10, 7));
    host.run(&server, "load i2i_swing.txt --server-side").succeeds();
    server.put("i2i_swing.txt", i2i(0..2, 7));
    host.run(&server, "load i2i_swing.txt --server-side").fails("would fall from 10 to 2");
    host.run(&server, "load i2i_swing.txt --server-side --max-shrink 100").succeeds();
}

#[test]
fn the_server_s_advice_gets_a_hint_in_the_client_s_terms() {
    let (host, server) = (Host::new(), Server::start());
    host.load_swing(&server, 1, i2i(0..10, 7)).succeeds();
    let cases: [(&[u8], _, _); 9] = [
        (b"1\ta\t2:0.5\n", "", "add --patch, or add --max-shrink 100"),
        (b"1\ta\t\xb2\xe8:0.5\n", "", "add --encoding gbk"),
        (b"1\ta\t2:0.5\n", "--encoding klingon", "see --encoding"),
        (b"1\ta\t2.0:0.5\n", "", "add --ids int"),
        (b"1\ta\ta:b:0.5,c:0.4\n", "", "add --ids text"),
        (b"1\ta\tx:0.5\n", "--ids int", "leave out --ids int"),
        (b"1\ta\t2:0.5\n2\tb\t3:nan\n", "", "--max-bad sets the limit"),
        (b"platform:pc\t1,2\n", "", "use `reco load FILE --list-type NAME`"),
        (b"1\ta\t2:0.5\n", "--list-type hot", "use `reco load FILE --algorithm NAME`"),
    ];
    for (content, options, hint) in cases {
        host.put("i2i_swing.txt", content);
        host.run(&server, &format!("load output/i2i_swing.txt {options}")).fails(&format!("(hint: {hint})"));
    }
    host.run(&Server::with("reco.data-dir \"\""), "load --server-side")
        .fails("(hint: leave out --server-side)");
}

#[test]
fn a_load_may_outlast_the_timeout() {
    let (host, server) = (Host::new(), Server::start());
    host.put("i2i_swing_20260101.txt", i2i(0..500, 7));
    host.run(&server, "load --date 20260101 --rate 100 --timeout 3s").succeeds().says(0, "swing: publishing");
}

#[test]
fn a_server_that_stops_answering_during_a_load_ends_the_wait() {
    let (host, server) = (Host::new(), Server::start());
    host.put("i2i_swing_20260101.txt", i2i(0..1000, 7));
    host.put("i2i_deepwalk_20260101.txt", i2i(0..10, 7));
    let load = host.against(&server, "load --date 20260101 --rate 1 --timeout 2s").spawn().unwrap();
    wait_until("the load writes", || server.client().int("DBSIZE") > 1);
    server.signal("STOP");
    let run = Run::from(load.wait_with_output().unwrap());
    assert!(
        run.code == 1 && run.err.contains("did not answer in 2s; the load's outcome is unknown"),
        "{run:?}"
    );
    assert_eq!(run.row("reco:i2i:deepwalk")[0], "failed");
}

#[test]
fn a_load_names_its_columns_and_its_doubts() {
    let (host, server) = (Host::new(), Server::start());
    let load = |options: &str, file: &str| host.pipe(&server, &format!("load - --index {options}"), file);
    let run = load("a", "itemId,userId,score\n21,7,0.9\n-1,7,-3.4028235e+38\n")
        .succeeds()
        .says(0, "PADDING  COLUMNS");
    assert!(run.row("a").ends_with(&["1", "userId,itemId,score"]));

    let one_list = "item_id,predicted_score\n21,4.5\n22,4.75\n";
    load("b", one_list).fails("(hint: add --row KEY)");
    load("b --row 7", one_list).succeeds();
    assert_eq!(server.client().run("RECO.TOPN b 9 OF 7"), serde_json::json!(["22", "21"]));

    let rising = |rows: u32| (0..rows).map(|key| format!("{key}\t21:0.2,22:0.9\n")).collect::<String>();
    load("c", &rising(10)).fails("(hint: add --sort, --ascending or --keep-order)");
    load("c", &rising(9)).warns("do not fall along 9 of its lists");
    load("d --keep-order", &rising(10)).succeeds();
}

#[test]
fn a_part_that_was_cut_off_is_noticed_wherever_it_stands() {
    let (host, server) = (Host::new(), Server::start());
    host.put("parts/0", i2i(0..50, 7));
    host.put("parts/1", i2i(50..100, 7));
    host.run(&server, "load output/parts --index x").succeeds();
    host.put("parts/0", i2i(0..20, 7).trim_end());
    host.run(&server, "load output/parts --index x").fails("seems to be cut off");
    host.run(&server, "load output/parts --index x --max-shrink 40").succeeds();
}
