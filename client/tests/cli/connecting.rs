use crate::helpers::{Host, Run, i2i};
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
    run("status --redis-host :s3cret@HOST", "").fails("--redis-url");
    for from_environment in ["", "other"] {
        run("status --redis-url redis://s3cret@HOST", from_environment).succeeds();
    }
    run("status --redis-url redis://HOST?password%3Ds3cret", "").fails("cannot be honoured");
    run("status --redis-url redis://s3cret!@HOST", "").fails("refuses the user or password");
    run("status --redis-url redis://HOST?username=ann&password=s3cret%2F2", "").succeeds();
    run("status --redis-url redis://ann@HOST/?pass=s3cret/2", "").succeeds();
    run("status --redis-url redis://HOST?password=1&s3cret", "").fails("cannot be honoured");
    run("status --redis-url redis://HOST?password=1#s3cret", "").fails("percent-encode");
    run("status --redis-url redis://:s3cret@HOST?password=s3cret2", "").fails("two different passwords");
    run("check --prometheus --redis-url redis://ann:s3cret@HOST", "").says(2, "reco_up");
    for url in ["redis://:s3cret@HOST", "redis://HOST/0?password=s3cret", "unix:///socket?pass=s3cret"] {
        for place in
            ["", "load", "status --json", "status --redis-host", "status --redis-uri", "load --prefix"]
        {
            let run = run(&format!("{place} {url}"), "");
            assert!(run.code == 2 && run.err.contains("give it to --redis-url"), "{run:?}");
        }
    }
}

#[test]
fn each_part_of_a_url_is_honoured_or_refused() {
    let (host, server) = (Host::new(), Server::with("user ro on >pw ~* +@all\nuser open on nopass ~* +@all"));
    let mut client = server.client();
    client.run_each("ACL SETUSER ro -reco.loadi2i; ACL SETUSER open -reco.loadi2i");
    host.put("i2i_swing_20260101.txt", i2i(0..3, 1));
    let load = |url: &str| {
        let url = url.replace("HOST", &format!("127.0.0.1:{}", server.port));
        Run::of(&mut host.command(&format!("load --date 20260101 --timeout 1 --redis-url {url}")))
    };
    load("redis://HOST?username=ro&password=pw").fails("NOPERM");
    load("redis://open:@HOST").fails("NOPERM");
    load("redis://open@HOST").fails("write `name:@` for a user");
    assert_eq!(load("redis://HOST?ssl=true --insecure").code, 1);
    load("redis://HOST/1?db=2").fails("two different databases");
    load("rediss://HOST?ssl=false").fails("two different TLS settings");
    load("redis://HOST?ssl=perhaps").fails("\"ssl\"");
    load("redis://HOST?ssl_cert_reqs=none").fails("\"ssl_cert_reqs\"");
    load("redis://HOST#insecure").fails("under TLS");
    assert_eq!(client.info("db0"), "");
    load("redis://HOST?db=2&protocol=3").succeeds();
    assert_eq!((client.info("db0").is_empty(), &client.info("db2")[..6]), (true, "keys=4"));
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
