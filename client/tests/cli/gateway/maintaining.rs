//! `reco feed split`, and `reco check` and `reco repair` of a split network.

use super::networks::*;
use crate::helpers::{Host, Run};
use crate::support::random::rounds;
use crate::support::{Client, Cluster, Server};
use serde_json::json;

fn fill(client: &mut Client, writes: usize) {
    let mut rng = rounds(1).next().unwrap();
    client.run_all((0..writes).map(|_| random_write(&mut rng)));
}

#[test]
fn a_network_is_copied_into_parts_and_then_into_more_and_keeps_its_marks() {
    let (host, cluster, oracle) = (Host::new(), Cluster::start(3, 0), Server::start());
    let mut one_key = oracle.client();
    fill(&mut one_key, 1000);
    let mark = run(&mut one_key, "LOG nobody WITHMARK")[2].as_str().unwrap().to_owned();
    // The lists of `e0` and `e1` are longer than one slice of the copy.
    one_key.run_all(
        (0..3000)
            .flat_map(|fan| [format!("FOLLOW fan{fan} e0"), format!("POST fan{fan} likes e1 AT {fan}")])
            .map(|line| on_net(&line)),
    );
    run(&mut one_key, "FOLLOW e2 e1; POST e1 says e1 AT 1700000000000; CONFIG CACHE 9");
    cluster.owner_of("old").client().run(&("RESTORE old 0", one_key.bytes("DUMP net")));
    run(&mut one_key, "CONFIG CACHE 0");

    let server = &cluster.nodes[0];
    host.run(server, "-q feed split old few --parts 3").warns("CACHE").says(0, "few: 3 parts, equal to old");
    assert_eq!(host.run(server, "-q feed split few net --json").succeeds().json()["copied"]["parts"], 16);
    let gateway = gateway(server, "");
    assert_same_readings(&mut gateway.client(), &mut one_key);
    let unread = format!("COUNT e2 AFTER {mark}");
    assert_eq!(run(&mut gateway.client(), &unread), run(&mut one_key, &unread));
    host.run(server, "check").says(0, "2 networks");

    host.run(server, "feed split old net").fails("exists already");
    host.run(server, "feed split none new").fails("there is no network");
    host.run(server, "feed split old old").fails("another name");
    host.run(server, "feed split old {a}").fails("hash tag");
}

#[test]
fn a_copy_of_a_network_that_is_written_to_is_refused_and_can_be_made_again() {
    let (host, server) = (Host::new(), Server::start());
    let mut client = server.client();
    client.run_all((0..20_000).map(|user| format!("RECO.FEED.FOLLOW old user{user} star")));
    let mut copying = host.against(&server, "-q feed split old net").spawn().unwrap();
    for change in 0.. {
        client.run(&format!("RECO.FEED.ENTITY old user0 DATA {change}"));
        if copying.try_wait().unwrap().is_some() {
            break;
        }
    }
    Run::from(copying.wait_with_output().unwrap()).fails("pause its writes");
    let gateway = gateway(&server, "");
    gateway.client().fails(&on_net("STATS star"), "has not finished copying");
    host.run(&server, "check").says(1, "has not finished copying");
    host.run(&server, "-q feed split old net").succeeds();
    assert_eq!(run(&mut gateway.client(), "STATS star")[1], 20_000);
}

#[test]
fn writes_that_a_part_has_lost_are_found_and_mended() {
    let (host, server) = (Host::new(), Server::start());
    let gateway = gateway(&server, "");
    let (mut client, mut direct) = (gateway.client(), server.client());
    let [ann, bob, cup] = [1, 2, 3].map(name_in);
    run(
        &mut client,
        &format!("POST {ann} regrets {bob} AT 1; POST {ann} hides {bob} AT 2; POST {cup} greets {bob} AT 3"),
    );
    host.run(&server, "check net").says(0, "1 network");
    assert_eq!(host.run(&server, "repair").succeeds().row("net"), ["intact", "0"]);

    let saved = direct.bytes(&("DUMP", key_of_part(2)));
    let lost = format!(
        "RETRACT {ann} regrets {bob}; POST {ann} hides {bob} AT 2 PRIVATE; FOLLOW {ann} {bob}; POST {ann} likes {bob} AT 4; FORGET {cup}; FOLLOW {bob} {ann}"
    );
    run(&mut client, &lost);
    direct.run(&vec![b"RESTORE".to_vec(), key_of_part(2).into(), b"0".into(), saved, b"REPLACE".into()]);
    host.run(&server, "check").says(2, "disagree, since writes were lost");
    assert_eq!(
        host.run(&server, "-q repair net --json").succeeds().json()["networks"][0]["status"],
        "repaired"
    );
    host.run(&server, "check").says(0, "1 network");
    let log = run(&mut client, &format!("LOG {bob}"));
    assert_eq!(json!([log[1].as_array().unwrap().len(), log[1][0][3]]), json!([1, "likes"]));
    assert_eq!(run(&mut client, &format!("FOLLOWERS {bob}")), json!([ann]));
    assert_eq!(run(&mut client, &format!("FOLLOWERS {ann}")), json!([]));
}

#[test]
fn a_missing_part_is_never_taken_for_an_empty_one() {
    let (host, server) = (Host::new(), Server::start());
    let gateway = gateway(&server, "");
    let (mut client, mut direct) = (gateway.client(), server.client());
    fill(&mut client, 300);
    for part in [7, 0] {
        direct.run(&("DEL", key_of_part(part)));
        client.fails(&on_net("GET e1"), &format!("part {part}, the key"));
        client.fails(&on_net(&format!("FOLLOW {} e99", name_in(part))), "missing");
        host.run(&server, "check").says(2, &format!("part {part}, the key"));
        host.run(&server, "-q repair").fails("name the network");
        host.run(&server, "-q repair net").succeeds();
        host.run(&server, "check").says(0, "1 network");
        run(&mut client, "GET e1");
    }
    direct.run("DEL net");
    assert_eq!((client.int("DEL net"), direct.int("DBSIZE")), (1, 0));
}

#[test]
fn a_full_server_refuses_new_writes_and_takes_removals() {
    let server = Server::start();
    let gateway = gateway(&server, "");
    let mut client = gateway.client();
    run(&mut client, "FOLLOW a b; POST a likes b; POST c likes d");
    server.client().run("CONFIG SET maxmemory 1");
    for line in [
        "RECO.FEED.POST net a likes c",
        "RECO.FEED.FOLLOW net a c",
        "RECO.FEED.ENTITY net a DATA x",
        "RECO.FEED.CONFIG new",
    ] {
        client.fails(line, "OOM");
    }
    let removals = ["RETRACT a likes b", "UNFOLLOW a b", "FORGET c", "CONFIG KEEP 1"].map(on_net);
    assert_eq!(json!(client.run_all(removals)), json!([1, 1, 1, "OK"]));
    assert_eq!(client.int("DEL net"), 1);
}
