use crate::helpers::{Host, i2i};
use crate::support::Server;
use std::io::Write;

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

#[test]
fn a_file_over_the_server_s_limit_goes_compressed() {
    let (host, server) = (Host::new(), Server::with("proto-max-bulk-len 1mb"));
    let content = i2i(0..100_000, 7);
    assert!(content.len() > 1 << 20);
    assert_eq!(host.load_swing(&server, 1, content).succeeds().row("reco:i2i:swing")[2], "100000");
}

#[test]
fn a_file_too_large_even_compressed_is_not_sent() {
    let host = host_with_a_large_and_a_small_file();
    for limit in ["proto-max-bulk-len 1mb", "client-query-buffer-limit 2mb"] {
        let server = Server::with(limit);
        let run = host.run(&server, "load --date 20260101").fails("--server-side").fails("was not sent");
        assert_eq!(run.row("reco:i2i:deepwalk")[0], "loaded");
        assert!(server.client().stat("total_net_input_bytes") < 10_000.0);
    }
    host.run(&Server::start(), "load --date 20260101").succeeds();
}

#[test]
fn without_config_a_limit_is_learnt_from_the_server_s_hanging_up() {
    let host = host_with_a_large_and_a_small_file();
    for limit in ["proto-max-bulk-len 1mb", "client-query-buffer-limit 1mb"] {
        let server = Server::with(&format!("{limit}\nuser default on nopass ~* +@all -config"));
        let run = host.run(&server, "load --date 20260101").fails("--server-side");
        assert_eq!(run.row("reco:i2i:deepwalk")[0], "loaded");
    }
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
