use crate::helpers::{Host, i2i};
use crate::support::{Server, wait_until};

fn loaded() -> (Host, Server) {
    let (host, server) = (Host::new(), Server::start());
    host.load_swing(&server, 1, i2i(0..100, 7)).succeeds();
    (host, server)
}

#[test]
fn fewer_than_99_in_100_right_row_keys_are_critical() {
    let (host, server) = loaded();
    assert_eq!(host.run(&server, "check").succeeds().out, "RECO OK - 1 index, 100 rows\n");
    server.client().run("DEL item:similar:swing:0");
    host.run(&server, "check").succeeds();
    host.run(&server, "check --warn-rows 100").says(1, "RECO WARNING - reco:i2i:swing: 99 of 100");
    server.client().run("SET item:similar:swing:1 x");
    host.run(&server, "check").says(2, "98 of 100 row keys are right (1 missing, 1 different");
    assert_eq!(host.run(&server, "check --json").json()["findings"][0]["index"], "reco:i2i:swing");
    host.run(&server, "check --critical-rows 98").succeeds();
    host.run(&server, "check --no-verify").succeeds();
}

#[test]
fn age_and_nearness_of_expiry_have_two_thresholds_each() {
    let (host, server) = loaded();
    host.run(&server, "check --warn-ttl 8d").says(1, "expires in");
    host.run(&server, "check --critical-ttl 8d").says(2, "expires in");
    wait_until("the index is a second old", || host.run(&server, "check --warn-age 1s").code == 1);
    host.run(&server, "check --critical-age 1s").says(2, "last loaded");
    host.run(&server, "load --date 20260101 --ttl 0 --no-keys").succeeds();
    host.run(&server, "check --critical-ttl 8d --warn-age 0").succeeds();
}

#[test]
fn an_expected_index_must_be_there_under_its_own_prefix() {
    let (host, server) = (Host::new(), Server::start());
    host.run(&server, "check").says(1, "there are no indexes");
    host.put("i2i_swing_20260101.txt", i2i(0..3, 7));
    host.run(&server, "load --date 20260101 --prefix trial:").succeeds();
    host.run(&server, "check --expect swing").says(2, "- reco:i2i:swing: is expected, but absent");
    host.run(&server, "check --expect swing --prefix trial:").succeeds();
    host.run(&server, "check --expect trial:reco:i2i:swing").succeeds();
    host.run(&server, "check --expect all")
        .says(2, "reco:interest:hot, reco:interest:new: is expected, but absent\n");
    host.run(&server, "check als").says(2, "als: is expected");
}

#[test]
fn a_failed_load_counts_until_a_later_load_of_that_index_succeeds() {
    let (host, server) = loaded();
    host.load_swing(&server, 2, "rubbish".into()).fails("refused");
    host.put("i2i_deepwalk_20260103.txt", i2i(0..3, 7));
    for line in [
        "load --date 20260103",
        "load --date 20260101 --dry-run",
        "load --date 20260101 --redis-db 1",
        "repair",
    ] {
        host.run(&server, line).succeeds();
        host.run(&server, "check")
            .says(1, "reco:i2i:swing: its last load failed: i2i_swing_20260102.txt refused");
    }
    host.run(&server, "check deepwalk").succeeds();
    host.run(&server, "check --redis-db 1").succeeds();
    host.load_swing(&server, 2, i2i(0..100, 8)).succeeds();
    host.run(&server, "check").succeeds();

    host.run(&server, "load --server-side --date 20260104").fails("no index file");
    host.run(&server, "check").says(1, "no index file");
    host.run(&server, "load --date 20260102").succeeds();
    host.run(&server, "check").succeeds();
}

#[test]
fn a_running_load_is_fine_and_an_interrupted_one_critical_until_repaired() {
    let (host, server) = loaded();
    server.put("i2i_swing_20260102.txt", i2i(0..1000, 8));
    let mut client = server.client();
    client.run("RECO.LOADALL . DATE 20260102 RATE 1 ASYNC");
    wait_until("the load has switched", || client.map("RECO.INFO reco:i2i:swing")["version"] == "20260102");
    host.run(&server, "check").succeeds();
    client.run_each("SWAPDB 0 1; SWAPDB 0 1");
    wait_until("the load has ended", || client.stat("reco_jobs_running") == 0.0);
    host.run(&server, "check").says(2, "was interrupted; run `reco repair`");
    assert_eq!(host.run(&server, "status").row("reco:i2i:swing")[5], "interrupted");
    host.run(&server, "repair").succeeds();
    host.run(&server, "check").succeeds();
}

#[test]
fn metrics_say_the_same_and_hold_all_that_the_alert_rules_use() {
    let (host, server) = loaded();
    server.client().run("DEL item:similar:swing:0 item:similar:swing:1");
    let run = host.run(&server, "check --prometheus --expect hot");
    assert_eq!((run.code, run.metric("reco_check_status", ""), run.metric("reco_up", "")), (2, 2.0, 1.0));
    assert_eq!(run.metric("reco_index_row_keys_ok_ratio", r#"index="reco:i2i:swing""#), 0.98);
    assert_eq!(run.metric("reco_index_version_info", r#"version="20260101""#), 1.0);
    assert_eq!(run.metric("reco_index_present", "interest:hot"), 0.0);
    let time = |name| run.metric(&format!("reco_index_{name}_timestamp_seconds"), "swing");
    assert_eq!((time("expiry") - time("published")).round(), 604_800.0);

    let words =
        include_str!("../../../monitoring/alerts.yml").split(|c: char| !c.is_alphanumeric() && c != '_');
    let used: Vec<_> = words.filter(|word| word.starts_with("reco_")).collect();
    assert!(used.len() > 8);
    used.iter().for_each(|name| assert!(run.out.contains(&format!("# TYPE {name} gauge\n")), "{name}"));
    for name in run.out.lines().filter_map(|line| line.strip_prefix("# TYPE ")?.strip_suffix(" gauge")) {
        assert!(include_str!("../../../docs/client.md").contains(&format!("`{name}`")), "{name}");
    }
}

#[test]
fn a_server_that_is_down_is_critical_and_still_has_metrics() {
    let (host, server) = (Host::new(), Server::start());
    server.signal("STOP");
    host.run(&server, "check --timeout 1").says(2, "RECO CRITICAL - 127.0.0.1:");
    let run = host.run(&server, "check --prometheus --timeout 1");
    assert_eq!((run.code, run.metric("reco_check_status", ""), run.metric("reco_up", "")), (2, 2.0, 0.0));
    assert!(run.out.lines().all(|line| line.starts_with("# ") || line.starts_with("reco_")));
}

#[test]
fn checking_counts_as_no_use_of_a_key() {
    let (host, server) =
        (Host::new(), Server::with("maxmemory-policy allkeys-lfu\nlfu-log-factor 0\nlfu-decay-time 0"));
    host.load_swing(&server, 1, i2i(0..3, 7)).succeeds();
    let uses = || server.client().run_each("OBJECT FREQ reco:i2i:swing; OBJECT FREQ item:similar:swing:1");
    let before = uses();
    host.run(&server, "check").succeeds();
    host.run(&server, "status").succeeds();
    assert_eq!(uses(), before);
}

#[test]
fn live_indexes_boards_and_networks_are_judged_by_name() {
    let (host, server) = loaded();
    let mut client = server.client();
    client.run_each(
        "RECO.LIVE.ADD together 1 SEEDS 1 2; RECO.BOARD.ADD hot 1 a; RECO.FEED.FOLLOW net a b; SET text x",
    );
    let run = host.run(&server, "check swing together hot net").succeeds();
    assert_eq!(run.out, "RECO OK - 2 indexes, 102 rows, 1 board, 1 network\n");
    host.run(&server, "check --expect together,net").succeeds();
    host.run(&server, "check --expect hot").says(2, "reco:interest:hot: is expected, but absent");
    host.run(&server, "check gone").says(2, "gone: is expected, but absent");
    host.run(&server, "check text").says(2, "text: WRONGTYPE");
    for key in ["together", "hot", "net"] {
        client.run(&format!("EXPIRE {key} 600"));
        host.run(&server, &format!("check {key}")).says(2, &format!("{key}: expires in"));
        let run = host.run(&server, &format!("check {key} --prometheus"));
        assert_eq!(run.metric("reco_index_present", key), 1.0);
    }
    let tags = host.run(&server, "tags 2").out;
    let [first, second] = tags.lines().collect::<Vec<_>>()[..] else { panic!("{tags}") };
    client.run(&format!("RECO.LIVE.ADD {first}together 1 SEEDS 1 2"));
    host.run(&server, "check together --copies 2").says(2, &format!("no copy {second}together"));
}

#[test]
fn bad_arguments_are_unknown_and_not_critical() {
    let (host, server) = loaded();
    host.run(&server, "load output/i2i_swing_20260101.txt --prefix other:").succeeds();
    for arguments in
        ["--nonsense", "--warn-age soon", "--timeout 0", "--redis-url nonsense", "--sni x", "swing"]
    {
        assert_eq!(host.run(&server, &format!("check {arguments}")).code, 3, "{arguments}");
    }
    assert_eq!(host.run(&server, "--nonsense check").code, 3);
    host.run(&server, "check --timeout 0").says(3, "RECO UNKNOWN - --timeout must be");
    assert_eq!(host.run(&server, "status check --nonsense").code, 2);
}
