use crate::helpers::{Host, Run, i2i, trusting};
use crate::support::{Certificates, Client, Server, free_port, server_binary, wait_until};
use serde_json::json;
use std::fs;
use std::process::{Child, Command, Stdio};

/// A Sentinel that monitors one primary as `shop`.
struct Sentinel {
    port: u16,
    tls_port: u16,
    process: Child,
    _dir: tempfile::TempDir,
}

impl Sentinel {
    fn start(primary: &Server, config: &str) -> Self {
        // Another test can take a port first.
        for _ in 0..5 {
            let (dir, port) = (tempfile::tempdir().unwrap(), free_port());
            let tls_port = if primary.tls_port.is_some() { free_port() } else { 0 };
            let lines = format!(
                "bind 127.0.0.1\nport {port}\ntls-port {tls_port}\nlogfile log\n\
                 sentinel monitor shop 127.0.0.1 {} 1\n{config}\n",
                primary.port_for_servers()
            );
            fs::write(dir.path().join("sentinel.conf"), lines).unwrap();
            let mut command = Command::new(server_binary());
            command.current_dir(&dir).args(["sentinel.conf", "--sentinel"]).stdout(Stdio::null());
            let log = dir.path().join("log");
            let mut sentinel = Self { port, tls_port, process: command.spawn().unwrap(), _dir: dir };
            let is_up = || fs::read_to_string(&log).is_ok_and(|log| log.contains("+monitor"));
            wait_until("it is up, or gone", || is_up() || sentinel.process.try_wait().unwrap().is_some());
            if is_up() {
                return sentinel;
            }
        }
        panic!("the Sentinel did not start");
    }
}

impl Drop for Sentinel {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

#[test]
fn a_load_follows_the_primary_through_a_failover() {
    let (host, mut primary) = (Host::new(), Server::start());
    let replica = primary.replica();
    wait_until("the primary lists its replica", || primary.client().info("slave0").contains("online"));
    let sentinel = Sentinel::start(&primary, "sentinel down-after-milliseconds shop 2000");
    let mut gone = Server::start();
    gone.kill();
    let through =
        format!("--sentinel 127.0.0.1:{},127.0.0.1:{} --sentinel-master shop", gone.port, sentinel.port);
    let run =
        |line: &str| Run::of(&mut host.command(&format!("{line} {through} --redis-db 2 --timeout 100")));
    host.put("i2i_swing_20260101.txt", i2i(0..3, 1));
    host.put("i2i_swing_20260102.txt", i2i(0..3, 2));
    run("load --date 20260101").succeeds();
    wait_until("the replica has it", || replica.client().info("db2").starts_with("keys=4,"));
    wait_until("the Sentinel knows the replica", || {
        Client::connect(sentinel.port, 2)
            .run("SENTINEL REPLICAS shop")
            .to_string()
            .contains(r#""master-link-status","ok""#)
    });

    primary.kill();
    run("load --date 20260102").succeeds();
    let row = || replica.client().run_each("SELECT 2; GET item:similar:swing:1").remove(1);
    assert_eq!(row(), json!("[[2,0.5]]"));
    run("rollback swing").succeeds();
    assert_eq!(row(), json!("[[1,0.5]]"));
    run("check --prometheus").says(0, r#"server="shop""#);
}

#[test]
fn each_mistake_gets_one_line() {
    let (host, primary) = (Host::new(), Server::start());
    let (sentinel, stale) = (Sentinel::start(&primary, ""), primary.replica());
    let status = |options: &str| Run::of(&mut host.command(&format!("status {options}")));
    let at = |port: u16| format!("--sentinel 127.0.0.1:{port} --sentinel-master");
    status(&format!("{} other", at(sentinel.port))).fails("does not monitor it");
    status(&format!("{} shop", at(primary.port))).fails("is no Sentinel");
    status(&format!("{} shop --redis-port 1", at(sentinel.port))).fails("give either");
    status("--sentinel 127.0.0.1/0 --sentinel-master shop").fails("HOST:PORT");
    status(&format!("--redis-host 127.0.0.1 --redis-port {}", sentinel.port)).fails("is a Sentinel");
    assert_eq!(status("--sentinel 127.0.0.1").code, 2);

    let behind = Sentinel::start(&stale, "");
    status(&format!("{} shop --timeout 1", at(behind.port))).fails("is a replica");
    let both = format!("--sentinel 127.0.0.1:{} {} shop", behind.port, at(sentinel.port));
    status(&both).succeeds();
}

#[test]
fn sentinels_and_servers_have_their_own_passwords_over_tls() {
    let (host, certificates) = (Host::new(), Certificates::new("DNS:localhost"));
    let primary = Server::with(&format!("{}requirepass s3cret-1", certificates.config()));
    let config = format!("{}sentinel auth-pass shop s3cret-1\nrequirepass s3cret-2", certificates.config());
    let sentinel = Sentinel::start(&primary, &config);
    let status = |servers: &str, sentinels: &str| {
        let through = format!("--sentinel localhost:{} --sentinel-master shop", sentinel.tls_port);
        let line = format!("status {through} --redis-url rediss://shop {}", trusting(&certificates));
        let run =
            Run::of(host.command(&line).env("REDISCLI_AUTH", servers).env("RECO_SENTINEL_AUTH", sentinels));
        assert!(!format!("{run:?}").contains("s3cret"), "{run:?}");
        run
    };
    status("s3cret-1", "s3cret-2").succeeds();
    status("s3cret-1", "").fails("set RECO_SENTINEL_AUTH");
    status("s3cret-3", "s3cret-2").fails("refuses the user or password");
}
