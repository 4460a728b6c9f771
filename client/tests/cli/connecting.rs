use crate::host::{Host, Run, i2i};
use crate::support::{Server, server_binary, wait_until};
use std::process::{Command, Stdio};

#[test]
fn a_server_that_is_down_gets_one_line() {
    let (host, mut server) = (Host::new(), Server::start());
    server.process.kill().unwrap();
    server.process.wait().unwrap();
    for line in ["load", "status", "rollback swing", "repair"] {
        host.run(&server, line).fails(&format!("reco: cannot connect to 127.0.0.1:{}: ", server.port));
    }
    assert_eq!(host.run(&server, "load --json").json()["ok"], false);
}

#[test]
fn a_server_without_the_module_gets_one_line() {
    let host = Host::new();
    let socket = host.file("socket");
    let mut command = Command::new(server_binary());
    command.current_dir(&host.0).args(["--port", "0", "--unixsocket"]).arg(&socket).stdout(Stdio::null());
    let mut server = command.spawn().unwrap();
    wait_until("the server listens", || std::os::unix::net::UnixStream::connect(&socket).is_ok());
    let run = Run::of(&mut host.command(&format!("status --redis-url unix://{}", socket.display())));
    server.kill().unwrap();
    server.wait().unwrap();
    run.fails("does not have the Reco module");
}

#[test]
fn passwords_come_from_the_url_or_the_environment_and_are_never_shown() {
    let (host, server) = (Host::new(), Server::with("requirepass s3cret\nuser ann on >s3cret/2 ~* +@all"));
    let run = |line: &str, password: &str| {
        let line = line.replace("HOST", &format!("127.0.0.1:{}", server.port));
        let run = Run::of(host.command(&line).env("REDISCLI_AUTH", password));
        assert!(!format!("{run:?}").contains("s3cret"), "{run:?}");
        run
    };
    run("status --redis-url redis://HOST", "").fails("needs a password");
    run("status --redis-url redis://HOST", "s3cret").succeeds();
    run("status --redis-url redis://HOST", "s3cret!").fails("refuses the user or password");
    run("status --redis-url redis://:s3cret@HOST", "other").succeeds();
    run("status --redis-url redis://ann@HOST", "s3cret/2").succeeds();
    run("status --redis-url redis://ann:s3cret%2F2@HOST/2", "").succeeds();
    run("status --redis-url redis://ann:s3cret/2@HOST", "").fails("percent-encode");
    run("status --redis-url redis://:s3cret@HOST/99", "").fails("refuses database 99");
    run("status --redis-host redis://:s3cret@HOST", "").fails("--redis-url");
    run("status --json --redis-url redis://:s3cret@HOST redis://:s3cret@HOST", "").fails("there is no index");
    run("check --prometheus --redis-url redis://ann:s3cret@HOST", "").says(2, "reco_up");
    assert_eq!(run("redis://:s3cret@HOST", "").code, 2);
}

#[test]
fn the_manual_s_acl_rules_are_enough() {
    let (host, server) = (Host::new(), Server::start());
    let rules =
        include_str!("../../../docs/client.md").lines().filter(|line| line.starts_with("ACL SETUSER"));
    rules.for_each(|rule| _ = server.client().run(rule));
    let run = |user: &str, line: &str| {
        let url = format!("redis://{user}:{user}-password@127.0.0.1:{}/1", server.port);
        Run::of(&mut host.command(&format!("{line} --redis-url {url}")))
    };
    host.put("i2i_swing_20260101.txt", i2i(0..3, 1));
    server.put("i2i_swing_20260102.txt", i2i(0..3, 2));
    for line in ["load --date 20260101", "load --date 20260102 --server-side", "rollback swing", "repair"] {
        run("loader", line).succeeds();
    }
    run("monitor", "status").succeeds();
    run("monitor", "check").succeeds();
    run("monitor", "repair").fails("NOPERM");
}

/// A private CA, and a certificate from it that serves both the server and the client.
fn make_certificates(dir: &std::path::Path) {
    let common = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2";
    for own in [
        "-subj /CN=ca -keyout ca.key -out ca.crt",
        "-subj /CN=leaf -keyout leaf.key -out leaf.crt -CA ca.crt -CAkey ca.key \
         -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE",
    ] {
        let words = common.split_whitespace().chain(own.split_whitespace());
        let output = Command::new("openssl").current_dir(dir).args(words).output().expect("no openssl");
        assert!(output.status.success(), "{output:?}");
    }
}

#[test]
fn tls_trusts_a_private_ca_only_when_told_to() {
    let host = Host::new();
    make_certificates(host.0.path());
    let files = [("cert", "leaf.crt"), ("key", "leaf.key"), ("ca-cert", "ca.crt")];
    let config = files.map(|(what, name)| format!("tls-{what}-file {:?}\n", host.0.path().join(name)));
    let server = Server::with(&config.concat());
    let (mut client, mut port) = (server.client(), 0);
    // Another test can take the port first.
    wait_until("the server listens for TLS", || {
        port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        match client.attempt(&format!("CONFIG SET tls-port {port}")) {
            Err(error) if !error.contains("listen") => panic!("{error}"),
            reply => reply.is_ok(),
        }
    });
    let run =
        |line: &str| Run::of(&mut host.command(&format!("{line} --redis-url rediss://127.0.0.1:{port}")));
    host.put("i2i_swing_20260101.txt", i2i(0..50_000, 7));
    run("load --date 20260101 --cacert ca.crt --cert leaf.crt --key leaf.key").succeeds();
    assert_eq!(client.int("DBSIZE"), 50_001);
    run("status --cacert ca.crt").fails("cannot connect");
    client.run("CONFIG SET tls-auth-clients no");
    run("check --cacert ca.crt").succeeds();
    run("status").fails("invalid peer certificate");
    host.run(&server, "status --cacert ca.crt").fails("are for TLS");
}
