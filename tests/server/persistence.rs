//! Every write, through an RDB, an AOF and a replica.

use crate::helpers::indexes::{FIRST, INDEX, ROWS, SECOND, assert_same_data};
use crate::support::{Server, wait_until};

#[test]
fn every_write_reaches_the_rdb_the_aof_and_a_replica() {
    let mut server = Server::with("appendonly yes\naof-use-rdb-preamble no");
    let replica = Server::with("reco.keep-versions 1");
    let line = |text: &str| (text.to_owned(), INDEX.to_owned());
    let writes = [
        FIRST.command(""),
        SECOND.command("TTL 0"),
        SECOND.command("TTL 5000"),
        line("RECO.ROLLBACK"),
        ("DEL".into(), format!("{ROWS}1")),
        (format!("RECO.VERIFY {INDEX}"), "REPAIR".into()),
        SECOND.command("NOKEYS"),
        ("RECO.LOADINTEREST f hot DATA".into(), "a:b\t1:2,x:1".into()),
        (format!("RECO.LOAD {INDEX} f ROWPREFIX a: FOR USERS MAXSHRINK 100 DATA"), "1,2,0.5\n1,3,0.7".into()),
        (
            format!("RECO.LOAD {INDEX} f ROWPREFIX b: IDSONLY TTL 5000 DATA"),
            r#"{"a":1,"b":["x","y"]}"#.into(),
        ),
        line("RECO.ROLLBACK"),
        line("RECO.DROP"),
    ];
    for (number, write) in writes.iter().enumerate() {
        replica.follow(&server);
        let mut client = server.client();
        client.run(write);
        assert_same_data(&server, &replica);
        let (digest, expiry) = (client.run("DEBUG DIGEST"), client.run(&line("PEXPIRETIME")));
        assert_eq!(replica.client().run(&line("PEXPIRETIME")), expiry);
        client.run("DEBUG RELOAD");
        assert_eq!(client.run("DEBUG DIGEST"), digest);
        if number % 2 == 1 {
            client.rewrite_aof();
        }
        server.restart();
        assert_eq!(
            server.client().run_all([("DEBUG".into(), "DIGEST".into()), line("PEXPIRETIME")]),
            [digest, expiry]
        );
    }
    assert_eq!(server.client().run("RECO.INDEXES"), serde_json::json!(["reco:interest:hot"]));
}

#[test]
fn dump_and_restore_move_an_index_to_another_server() {
    let (from, to) = (Server::start(), Server::start());
    FIRST.load(&mut from.client(), "");
    let mut client = to.client();
    client.run(&(format!("RESTORE {INDEX} 0"), from.client().bytes(&("DUMP", INDEX))));
    assert_eq!(client.map(&format!("RECO.VERIFY {INDEX} REPAIR"))["repaired"], 600);
    FIRST.assert_published(&mut client);
    assert!(client.int(&format!("MEMORY USAGE {INDEX}")) > 50_000);
}

#[test]
fn a_replica_shows_that_its_primary_is_publishing() {
    let server = Server::start();
    let replica = server.replica();
    FIRST.load(&mut server.client(), "ASYNC RATE 20");
    let mut client = replica.client();
    wait_until("rows arrive", || client.int("DBSIZE") > 1);
    assert_eq!(crate::helpers::indexes::state(&mut client), "publishing");
}
