//! What a gateway says to client libraries, and how it treats clients that break its limits.

use super::networks::*;
use crate::helpers::{Host, trusting};
use crate::support::{Certificates, Client, Gateway, Server, Words, wait_until};
use serde_json::json;
use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::Duration;

/// Sends these bytes, and gives all that the gateway says until it hangs up.
fn dialogue(gateway: &Gateway, request: &[u8]) -> String {
    let mut socket = TcpStream::connect(("127.0.0.1", gateway.port)).unwrap();
    socket.write_all(request).unwrap();
    let mut reply = String::new();
    socket.read_to_string(&mut reply).unwrap();
    reply
}

#[test]
fn it_answers_what_libraries_send_and_refuses_other_commands() {
    let server = Server::start();
    let gateway = gateway(&server, "");
    let mut client = Client::connect(gateway.port, 3);
    assert_eq!(client.map("HELLO 3 SETNAME web")["proto"], 3);
    let replies = client
        .run_each("CLIENT GETNAME; CLIENT SETINFO LIB-NAME x; SELECT 0; PING; ECHO a; COMMAND; COMMAND DOCS");
    assert_eq!(json!(replies), json!(["web", "OK", "OK", "PONG", "a", [], {}]));
    assert_eq!(client.info("loading"), "0");
    client.fails("HELLO 4", "NOPROTO");
    client.fails("SELECT 1", "only database 0");
    for line in ["GET a", "EVAL x 0", "FLUSHALL", "RECO.PART.READ net x", "CLUSTER SLOTS"] {
        client.fails(line, "a gateway serves only");
    }
    assert_eq!(
        dialogue(&gateway, b"\r\nPING\nRECO.FEED.FOLLOW net a b\r\nQUIT\r\nPING\r\n"),
        "+PONG\r\n:1\r\n+OK\r\n"
    );
}

#[test]
fn a_transaction_runs_nothing() {
    let server = Server::start();
    let gateway = gateway(&server, "");
    let replies = dialogue(&gateway, b"MULTI\nRECO.FEED.FOLLOW net a b\nEXEC\nEXISTS net\nQUIT\n");
    let starts: Vec<_> = replies.lines().map(|line| line.split(' ').next().unwrap()).collect();
    assert_eq!(starts, ["+OK", "-ERR", "-EXECABORT", ":0", "+OK"]);
}

#[test]
fn it_serves_the_database_that_it_was_started_with() {
    let server = Server::start();
    let gateway = gateway(&server, "--redis-db 2");
    gateway.client().run_each("SELECT 2; RECO.FEED.FOLLOW net a b");
    assert_eq!(json!(server.client().run_each("DBSIZE; SELECT 2; DBSIZE")), json!([0, "OK", 16]));
}

#[test]
fn a_request_beyond_the_limits_ends_the_connection_with_its_cause() {
    let server = Server::start();
    let gateway = gateway(&server, "");
    let cases: [(&[u8], &str); 6] = [
        (b"*10001\r\n", "10,000 words"),
        (b"*2\r\n$4\r\nECHO\r\n$1048576\r\n", "1 MiB"),
        (b"*1\r\n*1\r\n", "array of strings"),
        (b"*1\r\n$-1\r\n", "not a number"),
        (b"*1\r\n$1\r\nabc", "longer than"),
        (b"POST / HTTP/1.1\r\nRECO.FEED.FOLLOW net a b\r\n", "HTTP"),
    ];
    for (request, cause) in cases {
        let reply = dialogue(&gateway, &[b"PING\r\n", request].concat());
        assert!(reply.starts_with("+PONG\r\n-ERR Protocol error") && reply.contains(cause), "{reply}");
    }
    assert_eq!(server.client().int("DBSIZE"), 0);

    let names = (0..1000).map(|number| format!("{number:0512}"));
    let words =
        ["RECO.FEED.POST", "net", "a", "v", "b", "DATA", &"x".repeat(65_536), "TO", "1000"].map(String::from);
    gateway.client().run(&words.into_iter().chain(names).collect::<Vec<_>>());
    assert_eq!(run(&mut gateway.client(), &format!("COUNT {:0512} LOG", 999)), json!([1, 1]));
}

#[test]
fn a_client_beyond_the_limit_is_turned_away() {
    let server = Server::start();
    let gateway = gateway(&server, "--max-clients 1");
    let first = gateway.client();
    assert!(dialogue(&gateway, b"").contains("max number of clients"));
    drop(first);
    wait_until("the place is free", || {
        let mut socket = TcpStream::connect(("127.0.0.1", gateway.port)).unwrap();
        let mut reply = [0];
        socket.write_all(b"PING\r\n").and_then(|()| socket.read_exact(&mut reply)).is_ok() && reply == *b"+"
    });
}

#[test]
fn a_long_pipeline_is_answered_although_it_is_sent_before_any_reply_is_read() {
    let server = Server::start();
    let gateway = gateway(&server, "");
    let echo = ("ECHO", "x".repeat(1000)).command().get_packed_command();
    let reply = dialogue(&gateway, &[&echo.repeat(40_000), &b"QUIT\r\n"[..]].concat());
    assert_eq!(reply.len(), 40_000 * "$1000\r\n\r\n".len() + 40_000_000 + "+OK\r\n".len());
}

#[cfg(target_os = "linux")]
#[test]
fn a_client_that_reads_nothing_cannot_fill_the_memory() {
    let server = Server::start();
    let gateway = gateway(&server, "");
    let mut client = gateway.client();
    client.run_all((0..10).map(|post| (on_net(&format!("POST a made t{post} DATA")), "x".repeat(60_000))));
    let mut idle = TcpStream::connect(("127.0.0.1", gateway.port)).unwrap();
    idle.set_write_timeout(Some(Duration::from_secs(2))).unwrap();
    // Each thousand of these asks for 600 MB. The writes stall once the gateway has stopped reading.
    let reads = on_net("LOG a GROUP NONE").command().get_packed_command().repeat(1000);
    assert!((0..10_000).any(|_| idle.write_all(&reads).is_err()));
    assert_eq!(run(&mut client, "COUNT a LOG GROUP NONE"), json!([10, 10]));
    let peak = gateway.service.peak_bytes();
    assert!(peak < 256_000_000, "{peak}");
}

#[test]
fn tls_works_on_both_sides() {
    let certificates = Certificates::new("IP:127.0.0.1");
    let server = Server::with(&certificates.config());
    let [cert, key] = ["leaf.crt", "leaf.key"].map(|name| certificates.file(name).display().to_string());
    let url = format!("rediss://127.0.0.1:{}", server.tls_port.unwrap());
    let line = format!(
        "gateway --redis-url {url} {} --listen-cert {cert} --listen-key {key}",
        trusting(&certificates)
    );
    let host = Host::new();
    let gateway = Gateway::of(&mut host.command(&line));
    let mut client = Client::connect_with_tls(gateway.port, &certificates);
    client.run_all((0..20).map(|post| (on_net(&format!("POST a made t{post} DATA")), "x".repeat(60_000))));
    assert_eq!(run(&mut client, "LOG a GROUP NONE")[1].as_array().unwrap().len(), 20);
}
