//! Who gets an answer.

use super::shop::RECO;
use crate::helpers::{Host, Run};
use crate::support::{Console, Server};

#[test]
fn only_the_consoles_own_host_is_answered() {
    let server = Server::start();
    let console = Console::start(RECO, &server, "");
    for host in ["localhost", "LOCALHOST:8080", "127.0.0.1:1", "[::1]:6391"] {
        assert_eq!(console.send("GET /", &[&format!("Host: {host}")]).status, 200, "{host}");
    }
    for host in
        ["shop.test", "localhost.shop.test", "127.0.0.1.shop.test", "shop.test@localhost", "192.0.2.1", ""]
    {
        for path in ["/", "/console.css", "/nowhere"] {
            assert_eq!(
                console.send(&format!("GET {path}"), &[&format!("Host: {host}")]).status,
                403,
                "{host}"
            );
        }
    }
    assert_eq!(console.send("GET /", &[]).status, 403);
    assert_eq!(console.send("POST /shop", &["Host: localhost"]).status, 405);

    let from_elsewhere = |use_: &str| {
        let destination = format!("Sec-Fetch-Dest: {use_}");
        console.send("GET /", &["Host: localhost", "Sec-Fetch-Site: cross-site", &destination]).status
    };
    assert_eq!(["document", "image", "iframe"].map(from_elsewhere), [200, 403, 403]);
}

#[test]
fn every_answer_has_the_policy() {
    let server = Server::start();
    let console = Console::start(RECO, &server, "");
    for page in
        [console.get("/"), console.get("/icon.svg"), console.get("/nowhere"), console.send("GET /", &[])]
    {
        assert!(page.headers.contains("content-security-policy: default-src 'none'; script-src 'self';"));
        assert!(page.headers.contains("referrer-policy: no-referrer") && !page.headers.contains("unsafe"));
    }
}

#[test]
fn a_console_that_others_can_reach_needs_a_password() {
    let (server, host) = (Server::start(), Host::new());
    for line in ["ui --listen 0.0.0.0:0", "ui --listen 127.0.0.1:0 --allow-host reco.test"] {
        Run::of(host.against(&server, line).env("RECO_UI_PASSWORD", "")).fails("set RECO_UI_PASSWORD");
    }
    let console =
        Console::of(host.against(&server, "ui --allow-host reco.test").env("RECO_UI_PASSWORD", "a:b"));
    let status = |host: &str, login: &str| {
        console.send("GET /", &[&format!("Host: {host}"), &format!("Authorization: Basic {login}")]).status
    };
    // These are `ann:a:b`, `ann:a` and `ann:` in Base64.
    let [right, wrong, empty] = ["YW5uOmE6Yg==", "YW5uOmE=", "YW5uOg=="];
    assert_eq!([right, wrong, empty, "?"].map(|login| status("reco.test", login)), [200, 401, 401, 401]);
    assert_eq!(status("shop.test", right), 403);
    let unknown = console.get("/");
    assert!(unknown.status == 401 && unknown.headers.contains("www-authenticate: Basic"));
}
