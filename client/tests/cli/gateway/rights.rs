//! A gateway lends no rights.

use super::networks::*;
use crate::helpers::Host;
use crate::support::{Client, Gateway, Server, Words, wait_until};
use serde_json::json;

const MANUAL: &str = include_str!("../../../../docs/split.md");

/// A server whose default user is off, with the manual's users, and a gateway that has the manual's login.
fn start() -> (Server, Client, Gateway) {
    let server = Server::start();
    let mut admin = server.client();
    admin.run_all(MANUAL.lines().filter(|line| line.starts_with("ACL SETUSER")).map(String::from));
    admin.run_each("ACL SETUSER admin on >secret ~* +@all; AUTH admin secret; ACL SETUSER default off");
    let url = format!("redis://gateway:gateway-password@127.0.0.1:{}", server.port);
    let gateway = Gateway::of(Host::new().command(&format!("gateway --redis-url {url}")).current_dir("/"));
    (server, admin, gateway)
}

fn logged_in(gateway: &Gateway, login: &str) -> Client {
    let mut client = gateway.client();
    client.run(&format!("AUTH {login}"));
    client
}

#[test]
fn a_client_has_only_the_rights_of_its_own_login() {
    let (_server, mut admin, gateway) = start();
    let mut web = logged_in(&gateway, "web web-password");
    run(
        &mut web,
        "CONFIG KEEP 9; VERB v WEIGHT 2; ENTITY b OWNER c; FOLLOW a b; POST b v c; FORGET z OWNED; GET a HYDRATE NOTIN blocked:a",
    );
    web.fails("RECO.FEED.FOLLOW other a b", "NOPERM");
    web.fails(&on_net("GET a NOTIN secret"), "NOPERM");
    web.fails("DEL net", "NOPERM");

    let mut stranger = gateway.client();
    for line in ["RECO.FEED.GET net a", "EXISTS net", "PING", "HELLO 3"] {
        stranger.fails(line, "NOAUTH");
    }
    stranger.fails("AUTH web wrong", "WRONGPASS");
    stranger.fails("HELLO 3 AUTH gateway web-password", "WRONGPASS");
    stranger.run("HELLO 2 AUTH web web-password");
    assert_eq!(run(&mut stranger, "COUNT a"), json!([1, 1]));
    stranger.run("RESET");
    stranger.fails("PING", "NOAUTH");

    // The connections that are open under the old password must not let a new client in with it.
    admin.run("ACL SETUSER web resetpass >another");
    gateway.client().fails("AUTH web web-password", "WRONGPASS");
    admin.run("ACL DELUSER web");
    web.fails(&on_net("COUNT a"), "NOPERM");
}

#[test]
fn a_password_that_is_set_later_keeps_new_clients_out() {
    let server = Server::start();
    let gateway = gateway(&server, "");
    run(&mut gateway.client(), "FOLLOW a b");
    server.client().run("CONFIG SET requirepass secret");
    gateway.client().fails(&on_net("FOLLOWING a"), "NOAUTH");
    assert_eq!(run(&mut logged_in(&gateway, "secret"), "FOLLOWING a"), json!(["b"]));
    Host::new().run(&server, "gateway --listen 127.0.0.1:0").fails("needs a password");
}

#[test]
fn a_step_needs_the_right_to_its_own_command() {
    let (_server, mut admin, gateway) = start();
    let lines = [
        "CONFIG KEEP 9",
        "VERB v WEIGHT 2",
        "ENTITY b OWNER c",
        "FOLLOW a b",
        "POST b v c",
        "GET a",
        "LOG b",
        "COUNT a",
        "AGGREGATE a",
        "STATS a",
        "FOLLOWING a",
        "FOLLOWERS b",
        "UNFOLLOW a b",
        "RETRACT b v c",
        "FORGET b OWNED",
    ];
    for (number, allowed) in lines.iter().enumerate() {
        let name = allowed.split(' ').next().unwrap();
        // A writer may not even read the keys, and a reader may not write them.
        let keys =
            if (5..12).contains(&number) { "%R~net* +reco.part.read" } else { "%W~net* +reco.part.write" };
        admin.run(&format!("ACL SETUSER only{number} on >x {keys} +reco.feed.{name}"));
        let mut client = logged_in(&gateway, &format!("only{number} x"));
        run(&mut client, allowed);
        for line in lines.iter().filter(|line| *line != allowed) {
            client.fails(&on_net(line), "NOPERM");
        }
    }
    admin.run("ACL SETUSER elsewhere on >x ~net* +reco.part.write (~other* +reco.feed.follow)");
    logged_in(&gateway, "elsewhere x").fails(&on_net("FOLLOW a b"), "NOPERM");

    let mut poster = logged_in(&gateway, "only4 x");
    let pipeline = ["POST a v b AT 5", "FOLLOW a b", "POST a v c AT 6"].map(on_net);
    pipeline.iter().for_each(|line| poster.send(line));
    assert_eq!(pipeline.map(|_| poster.receive().is_ok()), [true, false, true]);
}

#[test]
fn the_letters_of_other_users_do_not_hold_a_write_up() {
    let (_server, mut admin, gateway) = start();
    let (ann, bob) = (name_in(1), name_in(2));
    let mut web = logged_in(&gateway, "web web-password");
    run(&mut web, "CONFIG KEEP 9");
    // This user's follow is made at its origin, and cannot be delivered.
    admin.run(&format!("ACL SETUSER half on >x ~{} +reco.part.write +reco.feed.follow", key_of_part(1)));
    admin.run("ACL SETUSER poster on >x ~net* +reco.part.write +reco.feed.post");
    logged_in(&gateway, "half x").fails(&on_net(&format!("FOLLOW {ann} {bob}")), "will be finished later");
    run(&mut logged_in(&gateway, "poster x"), &format!("POST {ann} greets {bob}"));
    assert_eq!(run(&mut web, &format!("FOLLOWERS {bob}")), json!([ann]));

    // With no further write, the gateway's own user finishes it.
    let cy = name_in(3);
    logged_in(&gateway, "half x").fails(&on_net(&format!("FOLLOW {ann} {cy}")), "NOPERM");
    wait_until("the sweep has delivered it", || run(&mut web, &format!("FOLLOWERS {cy}")) == json!([ann]));
}

#[test]
fn a_post_fails_with_the_change_of_owner_that_it_counted_on() {
    let (_server, mut admin, gateway) = start();
    let mut web = logged_in(&gateway, "web web-password");
    run(&mut web, "ENTITY hat OWNER shop");
    admin.run("ACL SETUSER poster on >x ~net* +reco.part.write +reco.feed.post");
    let mut poster = logged_in(&gateway, "poster x");
    let pipeline = ["POST ann likes hat", "ENTITY hat OWNER thief", "POST bob likes hat"].map(on_net);
    poster
        .0
        .send_packed_command(&pipeline.each_ref().map(|line| line.command().get_packed_command()).concat())
        .unwrap();
    assert_eq!(pipeline.map(|_| poster.receive().is_ok()), [true, false, false]);
    assert_eq!(
        web.run_all(["COUNT thief LOG", "COUNT shop LOG"].map(on_net)),
        [json!([0, 0]), json!([1, 1])]
    );
}

#[test]
fn invented_logins_do_not_use_up_the_connections_of_a_server() {
    let server = Server::start();
    let gateway = gateway(&server, "");
    let mut client = gateway.client();
    client.run_all((0..600).map(|number| format!("AUTH default any{number}")));
    client.fails(&("AUTH default", "x".repeat(20_000)), "16 KiB");
    run(&mut client, "FOLLOW a b");
    wait_until("most are closed", || server.client().stat("connected_clients") < 140.0);
}
