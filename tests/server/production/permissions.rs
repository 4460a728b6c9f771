//! Selectors, write-only users and Valkey's databases get what they get from a built-in.

use crate::helpers::configs::AOF;
use crate::helpers::indexes::{FIRST, INDEX, SECOND};
use crate::support::{Client, Server, is_valkey, not_tested, server_name};
use serde_json::json;

/// `rules` has `|` between a user's own rules and each of its selectors.
fn user(server: &Server, rules: &str) -> Client {
    let mut parts = rules.split('|');
    let own = format!("ACL SETUSER u reset on nopass {}", parts.next().unwrap());
    let selectors = parts.map(|selector| format!("({})", selector.trim()));
    server.client().run(&own.split_whitespace().map(String::from).chain(selectors).collect::<Vec<_>>());
    let mut client = server.client();
    client.run("AUTH u x");
    client
}

#[test]
fn a_load_needs_one_selector_for_the_command_and_all_its_keys() {
    let server = Server::start();
    let refused = [
        "+reco.loadi2i ~mine:* | +get ~*",
        "+reco.loadi2i ~reco:* | +set ~item:*",
        "| +reco.loadi2i ~reco:* | +reco.loadi2i ~item:*",
        "| +reco.loadi2i ~reco:* ~item:*[0-4] | +reco.loadi2i ~reco:* ~item:*[5-9]",
        "+reco.loadi2i ~reco:* %R~* | +get ~(*)",
    ];
    for rules in refused {
        user(&server, rules).fails(&FIRST.command(""), "NOPERM");
        assert_eq!(server.client().int("DBSIZE"), 0, "{rules}");
    }
    let allowed = [
        "| +reco.loadi2i ~*",
        "+get ~other | +reco.loadi2i ~reco:* | +reco.loadi2i ~reco:* ~item:*",
        "+reco.loadi2i %W~reco:* %W~item:* | +get ~(*)",
    ];
    for rules in allowed {
        assert_eq!(FIRST.load(&mut user(&server, rules), "")["status"], "loaded", "{rules}");
    }
}

#[test]
fn maintenance_and_listings_heed_selectors_too() {
    let server = Server::start();
    FIRST.load(&mut server.client(), "");
    SECOND.load(&mut server.client(), "");
    let mut client = user(&server, "+@all ~reco:* | +get +set ~*");
    for command in ["RECO.VERIFY #", "RECO.VERIFY # REPAIR", "RECO.ROLLBACK #", "RECO.DROP #"] {
        client.fails(&command.replace('#', INDEX), "NOPERM");
    }
    SECOND.assert_published(&mut server.client());

    server.client().run("ACL DELUSER u");
    let mut client = user(&server, "+@all ~other | +get ~*");
    assert_eq!(client.run("RECO.INDEXES"), json!([]));
    client.fails("RECO.JOBS 1", "no such job");
    assert_eq!(user(&server, "| +reco.indexes %R~reco:*").run("RECO.INDEXES"), json!([INDEX]));
}

#[test]
fn a_write_only_user_can_write_and_learns_nothing() {
    let server = Server::start();
    let mut client = user(&server, "+@all %W~* | +get ~*");
    FIRST.load(&mut client, "");
    SECOND.load(&mut client, "");
    client.run_each(&format!("RECO.ROLLBACK {INDEX}; RECO.DROP {INDEX}"));
    client.run_each("RECO.BOARD.CREATE b; RECO.BOARD.ADD b INCR 1 a 2 b; RECO.BOARD.REM b a");
    client.run_each("RECO.LIVE.CREATE l; RECO.LIVE.ADD l b SEEDS 1 a; RECO.LIVE.REM l a");
    client.fails("RECO.LIVE.ADD l c RECENT b 1", "NOPERM");
    client.run_each(r#"RECO.CATALOG.LOAD p f DATA {"id":1}; RECO.CATALOG.SET p 2 {}; RECO.CATALOG.REM p 1"#);
    client.fails("RECO.CATALOG.GET p 2", "NOPERM");
    client.fails("RECO.CATALOG.INCR p 2 stock 0", "NOPERM");
    crate::helpers::networks::run(
        &mut client,
        "CONFIG KEEP 5; VERB likes; ENTITY x DATA y; FOLLOW a b; UNFOLLOW a b; POST a likes x;
         RETRACT a likes x; FORGET x",
    );
    for read in
        ["RECO.TOPN b 1", "RECO.INFO b", "RECO.BOARD.ADD b WITHRANK 9 b", "RECO.BOARD.CREATE c FROM z"]
    {
        client.fails(read, "NOPERM");
    }
    assert_eq!(server.client().run("RECO.TOPN b 9 WITHSCORES"), json!(["b", "2"]));

    let mut client = user(&server, "+eval +reco.board.add ~b");
    let script = "return redis.call('RECO.BOARD.ADD', 'b', 'WITHRANK', 9, 'b')";
    assert_eq!(client.run(&vec!["EVAL", script, "0"]), json!([[0, "9"]]));
}

#[test]
fn the_default_users_rules_have_no_say_over_the_aof() {
    let mut server = Server::with(&format!("{AOF}\nuser default off -@all\nuser u on nopass ~* +@all"));
    let log_in = |server: &Server| {
        let mut client = server.client();
        client.run("AUTH u x");
        client
    };
    log_in(&server).run("RECO.BOARD.ADD b WITHRANK 1 a");
    server.restart();
    assert_eq!(log_in(&server).run("RECO.TOPN b 1"), json!(["a"]));
}

/// Only Valkey has such users; Redis is held to not knowing the rule.
#[test]
fn a_user_of_some_databases_stays_in_them() {
    let server = Server::start();
    let mut admin = server.client();
    if !is_valkey() {
        admin.fails("ACL SETUSER u db=1", "Syntax error");
        return not_tested(&format!("{} has no ACL rules for databases", server_name()));
    }
    let job = FIRST.load(&mut admin, "ASYNC NOKEYS RATE 1")["job"].clone();

    let mut client = user(&server, "+@all ~* db=1");
    client.fails(&FIRST.command(""), "NOPERM");
    client.run("SELECT 1");
    assert_eq!(client.run("RECO.JOBS"), json!([]));
    client.fails(&format!("RECO.CANCEL {job}"), "no such job");

    let mut client = user(&server, "+@all ~reco:* db=0,1 | +@all ~* db=1");
    client.fails(&FIRST.command("PREFIX other:"), "NOPERM");
    client.fails(&vec!["RECO.LOADI2I", "f", "als", "DATA", "1\tx\t2:1"], "NOPERM");
    client.run("SELECT 1");
    assert_eq!(FIRST.load(&mut client, "")["written"], 600);
}
