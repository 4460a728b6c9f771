use crate::helpers::{Host, Run, i2i};
use crate::support::{Cluster, Server, wait_until};
use std::io::Write;
use std::process::{Child, ChildStdin, Command, Stdio};

/// About 3 MB that no compressor can halve.
fn noise() -> String {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut name = || std::iter::repeat_with(|| rng.alphanumeric()).take(3000).collect::<String>();
    (0..1000).map(|item| format!("{item}\t{}\t7:0.5\n", name())).collect()
}

fn host_with_a_large_and_a_small_file() -> Host {
    let host = Host::new();
    host.put("i2i_swing_20260101.txt", noise());
    host.put("i2i_deepwalk_20260101.txt", i2i(0..3, 7));
    host
}

/// The rule names a command of the module, so it cannot be in the config.
fn without_pieces(config: &str) -> Server {
    let server = Server::with(config);
    server.client().run("ACL SETUSER default -reco.upload");
    server
}

#[test]
fn a_file_over_the_server_s_limit_goes_in_pieces() {
    let host = host_with_a_large_and_a_small_file();
    for limit in ["proto-max-bulk-len 1mb", "client-query-buffer-limit 1mb"] {
        for rule in ["", "user default on nopass ~* +@all -config"] {
            let run = host.run(&Server::with(&format!("{limit}\n{rule}")), "load --date 20260101");
            let run = run.succeeds().says(0, "i2i_swing_20260101.txt in pieces");
            assert_eq!([run.row("reco:i2i:swing")[2], run.row("reco:i2i:deepwalk")[2]], ["1000", "3"]);
        }
    }
}

#[test]
fn a_user_who_may_not_send_pieces_loads_what_fits_when_compressed() {
    let (host, server) = (Host::new(), without_pieces("proto-max-bulk-len 1mb"));
    let content = i2i(0..100_000, 7);
    assert!(content.len() > 1 << 20);
    host.pipe(&server, "load - --algorithm piped", &content).succeeds();
    assert_eq!(host.load_swing(&server, 1, content).succeeds().row("reco:i2i:swing")[2], "100000");

    let host = host_with_a_large_and_a_small_file();
    for limit in ["proto-max-bulk-len 1mb", "client-query-buffer-limit 2mb"] {
        let server = without_pieces(limit);
        let run = host.run(&server, "load --date 20260101").fails("RECO.UPLOAD").fails("was not sent");
        assert_eq!(run.row("reco:i2i:deepwalk")[0], "loaded");
        assert!(server.client().stat("total_net_input_bytes") < 10_000.0);
    }
    let server = without_pieces("proto-max-bulk-len 1mb\nuser default on nopass ~* +@all -config");
    host.run(&server, "load --date 20260101").fails("hung up").fails("--server-side");
}

#[test]
fn only_a_user_who_may_not_send_pieces_sends_one_argument() {
    let host = host_with_a_large_and_a_small_file();
    for (server, goes_in_pieces) in [(Server::start(), true), (without_pieces(""), false)] {
        // On newer servers, the module reads a setting when it starts.
        server.client().run("CONFIG RESETSTAT");
        let run = host.run(&server, "load --date 20260101").succeeds();
        assert_eq!(run.out.contains("in pieces"), goes_in_pieces, "{run:?}");
        let has_asked_for_limits = !server.client().info("cmdstat_config|get").is_empty();
        assert_eq!(has_asked_for_limits, !goes_in_pieces);
    }
}

#[test]
fn a_cluster_gets_a_large_file_from_a_host_without_a_temporary_directory() {
    let (host, cluster) = (host_with_a_large_and_a_small_file(), Cluster::start(2, 0));
    let mut load = host.against(&cluster.nodes[0], "load --date 20260101");
    assert_eq!(Run::of(load.env("TMPDIR", host.file("absent"))).succeeds().row("reco:i2i:swing")[2], "1000");
}

#[test]
fn a_pipe_reaches_every_primary_of_a_cluster() {
    let (host, cluster) = (Host::new(), Cluster::with(3, 0, "proto-max-bulk-len 1mb"));
    for flags in ["--row-prefix r: --max-change 50", "--no-keys"] {
        let run = host.pipe(&cluster.nodes[0], &format!("load - --index x {flags}"), noise()).succeeds();
        assert_eq!(run.row("x")[2], "1000");
    }
    assert_eq!(cluster.primaries().iter().map(|node| node.client().int("DBSIZE")).sum::<i64>(), 1);
}

#[test]
fn a_stream_that_is_refused_or_cannot_be_read_changes_nothing() {
    let (host, server) = (Host::new(), Server::with("reco.max-file-bytes 5mb"));
    host.pipe(&server, "load - --index x", noise().repeat(9)).fails("reco.max-file-bytes");
    host.pipe(&server, "load - --index x", "").fails("no good row");
    host.put("a", noise());
    host.put("b.zst", &zstd::encode_all(noise().as_bytes(), 1).unwrap()[..999]);
    host.run(&server, "load output/a output/b.zst --index x").fails("b.zst\" cannot be read");
    let mut client = server.client();
    assert_eq!((&client.finished(&3.into())["status"], client.int("DBSIZE")), (&"cancelled".into(), 0));
}

/// A client that has sent the start of its pipe.
fn in_mid_stream(host: &Host, server: &Server) -> (Child, ChildStdin) {
    let mut child = host.against(server, "load - --index x").stdin(Stdio::piped()).spawn().unwrap();
    let mut pipe = child.stdin.take().unwrap();
    pipe.write_all(noise().as_bytes()).unwrap();
    wait_until("the job runs", || server.client().maps("RECO.JOBS").len() == 1);
    (child, pipe)
}

#[test]
fn a_client_that_is_interrupted_cancels_its_stream() {
    for signal in ["-INT", "-TERM"] {
        let (host, server) = (Host::new(), Server::start());
        let (mut child, _pipe) = in_mid_stream(&host, &server);
        assert!(Command::new("kill").arg(signal).arg(child.id().to_string()).status().unwrap().success());
        assert!(!child.wait().unwrap().success());
        let mut client = server.client();
        assert_eq!(client.maps("RECO.JOBS").len(), 1);
        assert!(client.finished(&1.into())["error"].as_str().unwrap().contains("RECO.CANCEL"));
        assert_eq!(client.int("DBSIZE"), 0);
    }
}

#[test]
fn a_slow_pipe_outlasts_the_server_s_idle_timeout() {
    let (host, server) = (Host::new(), Server::with("timeout 1"));
    let (child, mut pipe) = in_mid_stream(&host, &server);
    wait_until("the server has hung up", || server.client().stat("connected_clients") == 1.0);
    pipe.write_all(b"1000\tlast\t7:0.5\n").unwrap();
    drop(pipe);
    assert_eq!(Run::from(child.wait_with_output().unwrap()).succeeds().row("x")[2], "1001");
}

#[test]
fn parts_may_be_padded_gzip_or_zstd_with_a_long_window() {
    let (host, server) = (Host::new(), Server::start());
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(i2i(0..3, 7).as_bytes()).unwrap();
    host.put("parts/0.gz", [gzip.finish().unwrap(), vec![0; 512]].concat());
    let mut zstd = zstd::Encoder::new(Vec::new(), 1).unwrap();
    zstd.window_log(31).unwrap();
    zstd.write_all(i2i(3..5, 7).as_bytes()).unwrap();
    host.put("parts/1.zst", zstd.finish().unwrap());
    assert_eq!(
        host.run(&server, "load output/parts --algorithm swing").succeeds().row("reco:i2i:swing")[2],
        "5"
    );
}

#[test]
fn under_maxmemory_an_upload_evicts_nothing() {
    let host = host_with_a_large_and_a_small_file();
    for (rule, spare_kb) in
        [("", 1200), ("-config", 1700), ("", 2200), ("-config", 3000), ("", 4500), ("", 7000)]
    {
        let server = Server::with("maxmemory-policy allkeys-lru");
        let mut client = server.client();
        client.run("DEBUG POPULATE 1000");
        let limit = client.stat("used_memory") as u64 + (spare_kb << 10);
        client.run(&format!("CONFIG SET maxmemory {limit}"));
        client.run(&format!("ACL SETUSER default {rule}"));
        let run = host.run(&server, "load --date 20260101");
        assert!(run.out.contains("i2i_swing_20260101.txt in pieces"), "{run:?}");
        assert_eq!(client.stat("evicted_keys"), 0.0, "with {spare_kb} KiB: {run:?}");
    }
}

#[test]
fn a_file_is_compressed_unless_the_server_is_known_to_be_on_this_host() {
    let (host, content) = (Host::new(), i2i(0..100_000, 7));
    host.put("i2i_swing_20260101.txt", &content);
    let share_sent = |config| {
        let server = Server::with(config);
        assert_eq!(host.run(&server, "load --date 20260101").succeeds().row("reco:i2i:swing")[2], "100000");
        server.client().stat("total_net_input_bytes") / content.len() as f64
    };
    assert!(share_sent("") > 1.0);
    assert!(share_sent("user default on nopass ~* &* +@all -client") < 0.5);
}

#[test]
fn files_that_overlap_on_the_server_each_get_their_own_outcome() {
    let host = Host::new();
    host.put("i2i_swing_20260101.txt", i2i(0..50_000, 7));
    host.put("i2i_session_w2v_20260101.txt", "not a row\n");
    host.put("i2i_deepwalk_20260101.txt", i2i(0..40_000, 8));
    host.put("i2i_content_name_20260101.txt", i2i(0..3, 9));
    for config in ["", "user default on nopass ~* &* +@all -info"] {
        let server = Server::with(config);
        let run = host.run(&server, "load --date 20260101").fails("w2v_20260101.txt refused");
        let rows = ["swing", "deepwalk", "content_name"].map(|name| run.row(&format!("reco:i2i:{name}"))[2]);
        assert_eq!((rows, run.row("reco:i2i:w2v")[0]), (["50000", "40000", "3"], "refused"));
        assert_eq!(server.client().int("DBSIZE"), 90_003 + 3);
    }
}
