//! The console with a read-only user, a replica, a cluster, and a server that goes away.

use super::shop::{RECO, filled, load, post, track, walk_through};
use crate::helpers::Host;
use crate::support::{Cluster, Console, Gateway, Server};

/// The user that the manual suggests.
fn documented_user() -> &'static str {
    let manual = include_str!("../../../../docs/console.md");
    manual.lines().find(|line| line.starts_with("ACL SETUSER console ")).unwrap()
}

fn as_console_user(server: &Server) -> Console {
    let url = format!("redis://console:console-password@127.0.0.1:{}", server.port);
    Console::of(&mut Host::new().command(&format!("ui --redis-url {url}")))
}

#[test]
fn every_page_works_for_a_read_only_user() {
    let server = filled(Server::start());
    let mut client = server.client();
    client.run("RECO.LOAD keyed f ROWPREFIX row: DATA 1,2,0.5");
    client.run(documented_user());
    let console = as_console_user(&server);
    walk_through(&console);
    console.view("/").says("verified 1 row key");
    assert_eq!(client.run("ACL LOG").to_string(), "[]");

    // Redis 7.0 puts a module's commands in no category.
    let has_categories = client.run("ACL CAT read").to_string().to_lowercase().contains("reco.page");
    let only_reads = if has_categories { "-@all +@read" } else { "-reco.verify" };
    client.run(&format!("ACL SETUSER console {only_reads}"));
    let console = as_console_user(&server);
    walk_through(&console);
    console.view("/").says("+reco.verify");

    client.run("ACL SETUSER console -reco.indexes");
    assert_eq!(console.get("/").says("Not allowed").status, 403);
}

#[test]
fn every_page_works_on_a_replica() {
    let server = filled(Server::start());
    server.client().run("RECO.LOAD keyed f ROWPREFIX row: DATA 1,2,0.5");
    walk_through(&Console::start(RECO, &server.replica(), ""));
}

#[test]
fn every_page_works_on_a_cluster_with_copies_and_a_split_network() {
    let cluster = Cluster::start(3, 0);
    let node = cluster.primaries()[0];
    load(node, "--copies 3");
    let tags = Host::new().run(node, "tags 3").succeeds().out;
    let mut tags: Vec<_> = tags.lines().collect();
    tags.sort_unstable();
    for tag in &tags {
        track(&mut cluster.owner_of(tag).client(), tag);
    }
    post(&mut Gateway::start(RECO, node, "").client());
    for primary in cluster.primaries() {
        primary.client().run(documented_user());
    }
    let url = format!("redis://console:console-password@127.0.0.1:{}", node.port);
    let console = Console::of(&mut Host::new().command(&format!("ui --copies 3 --redis-url {url}")));
    walk_through(&console);

    // What one copy learns from its own shopper is shown as that copy's.
    let last = tags[2];
    let events = ["view 1 3", "view 1 4", "purchase 1 4"];
    cluster
        .owner_of(last)
        .client()
        .run_all(events.map(|event| format!("RECO.TRACK {last}shop {last}bob {event}")));
    let in_url = last.replace('{', "%7B").replace('}', "%7D");
    console.view("/").says("sold board 2 members");
    console.view("/results").says("home 6 3 50.00%");
    console.view("/board?key=sold").says("Members 1").says(&format!("{last}sold"));
    console.view(&format!("/board?key={in_url}sold")).says("Members 2");
    assert_eq!(console.view("/index?key=together&row=3").cards(), [""; 0]);
    assert_eq!(console.view(&format!("/index?key={in_url}together&row=3")).cards(), ["4"]);
    console
        .view("/item?id=4")
        .says(&format!("{}sold not on it", tags[0]))
        .says(&format!("{last}sold 1 of 2"));
    console.view("/shop?page=home&shopper=bob&arm=popular").says(&format!("{last}sold"));
}

#[test]
fn each_row_of_a_sharded_index_is_found() {
    let cluster = Cluster::start(3, 0);
    let node = cluster.primaries()[0];
    let rows: String = (1..=30).map(|id| format!("{id}\t{}:0.5\n", id + 100)).collect();
    Host::new().pipe(node, "load - --index similar --row-prefix row: --quiet", rows).succeeds();
    let console = Console::start(RECO, node, "");
    console.view("/index?key=similar").says("Rows 30").says("30 distinct ids");
    for id in 1..=30 {
        assert_eq!(console.view(&format!("/item?id={id}")).cards(), [(id + 100).to_string()]);
    }
}

#[test]
fn a_lost_server_gives_a_plain_message_until_it_is_back() {
    let mut server = filled(Server::with("unixsocket data/socket"));
    // A restarted server has another port, but the same socket.
    let line = format!("ui --redis-url unix://{}", server.file("socket").display());
    let console = Console::of(&mut Host::new().command(&line));
    server.client().run("SAVE");
    server.kill();
    let started_meanwhile = Console::of(&mut Host::new().command(&line));
    for path in ["/", "/shop", "/item?id=1"] {
        assert_eq!(console.get(path).says("The server cannot be reached").status, 503);
    }
    server.restart();
    walk_through(&console);
    started_meanwhile.view("/item?id=1").says("Green tea");
}

#[test]
fn with_a_primary_lost_no_page_passes_for_whole() {
    let mut cluster = Cluster::with(3, 0, "cluster-require-full-coverage no");
    let rows: String = (1..=30).map(|id| format!("{id}\t{}:0.5\n", id + 100)).collect();
    Host::new().pipe(&cluster.nodes[0], "load - --index similar --row-prefix row: --quiet", rows).succeeds();
    let console = Console::start(RECO, &cluster.nodes[0], "");
    cluster.nodes[1].kill();
    for path in ["/shop", "/index?key=similar", "/item?id=1"] {
        assert_eq!(console.get(path).says("The server cannot be reached").status, 503);
    }
    let overview = console.get("/");
    assert!(!overview.says("what it holds is left out").text().contains("ready"), "{}", overview.text());
}
