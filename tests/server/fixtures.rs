//! What each released format stored still opens. The files in `tests/fixtures` never change.

use crate::indexes::assert_has;
use crate::support::Server;
use serde_json::json;
use std::fs;

/// A server started from the fixture's RDB, and one from its AOF.
fn servers(fixture: &str) -> [Server; 2] {
    [("rdb", "dump.rdb", ""), ("aof", "appendonly.aof", "appendonly yes")].map(|(ending, name, config)| {
        let fixture = format!("{}/tests/fixtures/{fixture}.{ending}", env!("CARGO_MANIFEST_DIR"));
        Server::prepared(config, |dir| _ = fs::copy(fixture, dir.join(name)).unwrap())
    })
}

#[test]
fn board_format_1_opens_from_an_rdb_and_an_aof() {
    for server in servers("board-1") {
        let mut client = server.client();
        client.run("RECO.BOARD.ADD league 3,1 zz");
        let league = r#"[["z",[3,1]],["a",[3,1]],["zz",[3,1]],["b",[-9007199254740993,0]]]"#;
        assert_eq!(client.run("RECO.TOPN league 9 JSON"), league);
        assert_eq!(client.run("RECO.TOPN plain 9 WITHSCORES"), json!(["a", "0.5", "b", "-inf"]));
        assert_eq!(client.run("RECO.TOPN trend 9"), json!(["new", "old"]));
        assert_has(&client.map("RECO.INFO trend"), json!({"cap": 2, "halflife": "60"}));
    }
}

#[test]
fn index_format_1_opens_from_an_rdb_and_an_aof() {
    for server in servers("index-1") {
        let mut client = server.client();
        assert_has(
            &client.map("RECO.INFO reco:i2i:swing"),
            json!({"versions": ["b", "a"], "state": "interrupted", "staged_chunks": 1}),
        );
        assert_eq!(client.run("RECO.TOPN reco:interest:hot 9 OF a:b JSON"), r#"["1","2"]"#);
        assert_eq!(client.map("RECO.VERIFY reco:i2i:swing REPAIR")["ok"], 1);
        assert_eq!(
            client.run("GET item:similar:swing:1"),
            r#"[["BANK CHARGES",0.30000000000000004],[3,-1.0]]"#
        );
        client.run("RECO.ROLLBACK reco:i2i:swing");
        assert_eq!(client.run("GET item:similar:swing:1"), "[[2,0.5],[3,0.25]]");
    }
}
