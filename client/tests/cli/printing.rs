use crate::helpers::{Host, Run, i2i};
use crate::support::Server;

#[test]
fn the_server_s_text_cannot_steer_a_terminal_or_break_a_label() {
    let (host, server) = (Host::new(), Server::start());
    let text = "a\u{1b}[2J\u{9b}\u{202e}\n\"\\|";
    host.put("i2i_swing_20260101.txt", i2i(0..3, 7));
    let load = Run::of(host.against(&server, "load --date 20260101").args(["--prefix", text])).succeeds();
    let lines = ["status", "repair", "check --warn-ttl 8d", "status --json", "check --prometheus"];
    let runs = lines.map(|line| host.run(&server, line));
    for run in runs.iter().chain([&load]) {
        assert!(run.out.contains("[2J") && !run.out.contains(['\u{1b}', '\u{9b}', '\u{202e}']), "{run:?}");
    }
    let [status, _, check, json, metrics] = runs;
    assert_eq!(status.out.lines().count(), 2);
    assert!(!check.out.contains('|'));
    assert_eq!(json.json()["indexes"][0]["index"], format!("{text}reco:i2i:swing"));
    let label = r#"index="a\\u{1b}[2J\\u{9b}\\u{202e}\\n\"\\|reco:i2i:swing"}"#;
    assert_eq!(metrics.metric("reco_index_rows", label), 3.0);
}

#[test]
fn a_closed_pipe_does_not_stop_a_load_but_a_full_disk_is_reported() {
    let (host, server) = (Host::new(), Server::start());
    host.put("i2i_swing_20260101.txt", i2i(0..3, 7));
    for line in ["load --date 20260101", "status --json", "check --prometheus", "--help"] {
        let (_, writer) = std::io::pipe().unwrap();
        Run::of(host.against(&server, line).stdout(writer)).succeeds();
    }
    assert_eq!(server.client().int("DBSIZE"), 4);
    if cfg!(target_os = "linux") {
        let full = std::fs::File::create("/dev/full").unwrap();
        Run::of(host.against(&server, "status").stdout(full)).fails("cannot write the output");
    }
}

#[test]
fn a_log_gets_plain_lines_that_stay_out_of_json() {
    let (host, server) = (Host::new(), Server::start());
    let run = host.load_swing(&server, 1, i2i(0..3, 7)).succeeds();
    assert!(run.out.starts_with("reco:i2i:swing: uploading i2i_swing_20260101.txt, 39 B\n"), "{run:?}");
    assert!(!run.out.contains(['\r', '\u{1b}']));
    assert!(host.run(&server, "load --date 20260101 --quiet").out.starts_with("INDEX"));
    let run = host.run(&server, "load --date 20260101 --json");
    assert!(run.json()["indexes"][0]["rows"] == 3 && run.err.contains("reco:i2i:swing: loaded\n"), "{run:?}");
}

#[test]
fn the_manual_names_every_option() {
    for command in ["load", "status", "diff", "export", "rollback", "repair", "check"] {
        let help = Run::of(&mut Host::new().command(&format!("{command} --help"))).succeeds().out;
        let options =
            help.split(|c: char| !c.is_alphanumeric() && c != '-').filter(|word| word.starts_with("--"));
        for option in options {
            assert!(include_str!("../../../docs/client.md").contains(option), "{option}");
        }
    }
}
