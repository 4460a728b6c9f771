//! What each released format stored still opens. The files in `tests/fixtures` never change.

use crate::indexes::assert_has;
use crate::support::Server;
use serde_json::json;
use std::fs;

#[test]
fn index_format_1_opens_from_an_rdb_and_an_aof() {
    for (fixture, name, config) in
        [("index-1.rdb", "dump.rdb", ""), ("index-1.aof", "appendonly.aof", "appendonly yes")]
    {
        let fixture = format!("{}/tests/fixtures/{fixture}", env!("CARGO_MANIFEST_DIR"));
        let server = Server::prepared(config, |dir| _ = fs::copy(fixture, dir.join(name)).unwrap());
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
