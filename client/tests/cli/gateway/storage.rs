//! Every write to a split network, through a replica, an RDB and an AOF; and the stored format.

use super::networks::*;
use crate::helpers::Host;
use crate::support::random::rounds;
use crate::support::{Server, wait_until};
use serde_json::{Value, json};

#[test]
fn every_write_reaches_a_replica_the_rdb_and_the_aof() {
    let mut server = Server::with("appendonly yes\naof-use-rdb-preamble no");
    let replica = Server::start();
    let mut rng = rounds(1).next().unwrap();
    let unusual =
        ["POST e1 says e2", "CONFIG KEEP 3 MAXAGE 1e9", "FORGET e3 OWNED", "CONFIG MAXAGE 1e8"].map(on_net);
    for (round, unusual) in unusual.into_iter().enumerate() {
        replica.follow(&server);
        let expected = {
            let gateway = gateway(&server, "");
            let mut client = gateway.client();
            client.run_all((0..300).map(|_| random_write(&mut rng)).chain([unusual]));
            if round == 2 {
                Host::new().run(&server, "-q feed split net copy --parts 2").succeeds();
                client.run_each("RECO.FEED.FOLLOW gone a b; DEL gone");
            }
            readings(&mut client)
        };
        let digest = |server: &Server| server.client().run("DEBUG DIGEST");
        wait_until("the replica has it all", || digest(&replica) == digest(&server));
        let before = digest(&server);
        server.client().run("DEBUG RELOAD");
        assert_eq!(digest(&server), before);
        if round % 2 == 1 {
            server.client().rewrite_aof();
        }
        server.restart();
        assert_eq!(digest(&server), before);
        assert_eq!(readings(&mut gateway(&server, "").client()), expected);
    }
}

/// The fixtures hold a network of three parts, with a kept `FORGET` and a follow that has not been delivered.
#[test]
fn part_format_1_opens_from_an_rdb_and_an_aof_and_its_writes_replay() {
    for file in ["part-1.rdb", "part-1.aof", "part-1-writes.aof"] {
        let (name, config) =
            if file.ends_with(".rdb") { ("dump.rdb", "") } else { ("appendonly.aof", "appendonly yes") };
        let fixture = format!("{}/../tests/fixtures/{file}", env!("CARGO_MANIFEST_DIR"));
        let server = Server::prepared(config, |dir| _ = std::fs::copy(fixture, dir.join(name)).unwrap());
        let gateway = gateway(&server, "");
        let mut client = gateway.client();
        wait_until("the follow is delivered", || {
            run(&mut client, "FOLLOWERS shop WITHSCORES") == json!(["late", "1", "ann", "1", "bob", "0.5"])
        });
        let page: Value =
            serde_json::from_str(run(&mut client, "GET ann HYDRATE JSON").as_str().unwrap()).unwrap();
        let told = |story: &Value| {
            json!([
                story["verb"],
                story["activities"][0]["flags"],
                story["activities"][0]["data"],
                story["activities"][0]["object_data"]
            ])
        };
        let stories: Vec<_> = page["stories"].as_array().unwrap().iter().map(told).collect();
        assert_eq!(
            json!(stories),
            json!([["buys", ["sale"], "edited", "茶杯"], ["asks", ["private"], null, "茶杯"]]),
            "{file}"
        );
        assert_eq!(
            json!([client.map("RECO.INFO net")["keep"], run(&mut client, "COUNT gone LOG")]),
            json!([7, [0, 0]])
        );
        assert_eq!(client.run("RECO.FEED.COUNT copy ann"), json!([2, 2]));
        Host::new().run(&server, "check").says(0, "2 networks");
    }
}
