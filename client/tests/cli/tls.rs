use crate::helpers::{Host, Run, i2i, trusting};
use crate::support::{Certificates, Cluster, Server};
use std::net::TcpListener;

fn run(host: &Host, name: &str, server: &Server, line: &str) -> Run {
    Run::of(&mut host.command(&format!("{line} --redis-url rediss://{name}:{}", server.port_for_servers())))
}

#[test]
fn a_private_ca_is_trusted_only_when_told_to() {
    let (host, certificates) = (Host::new(), Certificates::new("IP:127.0.0.1"));
    let server = Server::with(&certificates.config());
    let (mut client, cacert) =
        (server.client(), format!("--cacert {}", certificates.file("ca.crt").display()));
    let run = |line: &str| run(&host, "127.0.0.1", &server, line);
    host.put("i2i_swing_20260101.txt", i2i(0..50_000, 7));
    run(&format!("load --date 20260101 {}", trusting(&certificates))).succeeds();
    assert_eq!(client.int("DBSIZE"), 50_001);
    run(&format!("status {cacert}")).fails("cannot connect");
    client.run("CONFIG SET tls-auth-clients no");
    run(&format!("check {cacert}")).succeeds();
    let by_query =
        format!("check {cacert} --redis-url redis://127.0.0.1:{}?ssl=true", server.port_for_servers());
    Run::of(&mut host.command(&by_query)).succeeds();
    run("status").fails("invalid peer certificate");
    run("status --cacert output").fails("cannot read");
    for option in [&cacert[..], "--insecure", "--sni shop.test"] {
        host.run(&server, &format!("status {option}")).fails("are for TLS");
    }
}

#[test]
fn sni_names_the_certificate_and_insecure_takes_any() {
    let (host, certificates) = (Host::new(), Certificates::new("DNS:redis.shop.test"));
    let server = Server::with(&format!("{}tls-auth-clients no", certificates.config()));
    let status = |options: &str| run(&host, "127.0.0.1", &server, &format!("status {options}"));
    let trusting = trusting(&certificates);
    status(&trusting).fails("hint: --sni");
    status(&format!("{trusting} --sni redis.shop.test")).succeeds();
    status(&format!("{trusting} --sni other.shop.test")).fails("not valid for name");
    status("--sni redis.shop.test").fails("invalid peer certificate");
    status("--sni a/b").fails("--sni takes");
    status("--insecure").succeeds();
}

#[test]
fn sni_is_sent_for_a_proxy_to_route_by() {
    let (host, proxy) = (Host::new(), TcpListener::bind("127.0.0.1:0").unwrap());
    let line = format!(
        "status --insecure --sni redis.shop.test --redis-url rediss://{}",
        proxy.local_addr().unwrap()
    );
    let client = host.command(&line).spawn().unwrap();
    let (mut socket, mut acceptor) = (proxy.accept().unwrap().0, rustls::server::Acceptor::default());
    let greeting = loop {
        assert!(acceptor.read_tls(&mut socket).unwrap() > 0);
        if let Some(accepted) = acceptor.accept().ok().unwrap() {
            break accepted;
        }
    };
    assert_eq!(greeting.client_hello().server_name(), Some("redis.shop.test"));
    drop(socket);
    Run::from(client.wait_with_output().unwrap()).fails("cannot connect");
}

#[test]
fn a_cluster_that_announces_addresses_is_reached_by_its_name() {
    let (host, certificates) = (Host::new(), Certificates::new("DNS:localhost"));
    let cluster = Cluster::with(2, 0, &certificates.config());
    let run = |name: &str, line: &str| {
        run(&host, name, &cluster.nodes[0], &format!("{line} {}", trusting(&certificates)))
    };
    host.put("i2i_swing_20260101.txt", i2i(0..100, 7));
    run("localhost", "load --date 20260101").succeeds();
    assert_eq!(cluster.nodes.iter().map(|node| node.client().int("DBSIZE")).sum::<i64>(), 102);
    run("127.0.0.1", "check --sni localhost").succeeds();
    run("127.0.0.1", "status").fails("not valid for name");
}

#[test]
fn a_node_may_have_a_certificate_for_the_name_that_it_announces() {
    let (host, certificates) = (Host::new(), Certificates::new("DNS:localhost"));
    let cluster = Cluster::with(2, 0, &certificates.config());
    certificates.issue("second", "DNS:second.shop.test");
    let [cert, key] = ["second.crt", "second.key"].map(|name| certificates.file(name).display().to_string());
    cluster.nodes[1].client().run(&vec!["CONFIG", "SET", "tls-cert-file", &cert, "tls-key-file", &key]);
    let status =
        || run(&host, "localhost", &cluster.nodes[0], &format!("status {}", trusting(&certificates)));
    status().fails("not valid for name");
    cluster.nodes[1].client().run("CONFIG SET cluster-announce-hostname second.shop.test");
    crate::support::wait_until("the name is known", || {
        cluster.nodes[0].client().run("CLUSTER SLOTS").to_string().contains("second.shop.test")
    });
    status().succeeds();
}
