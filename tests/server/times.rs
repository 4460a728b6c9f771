//! A time in seconds, where milliseconds belong.

use crate::support::Server;

#[test]
fn a_new_event_in_seconds_is_refused_and_changes_nothing() {
    let server = Server::start();
    let mut client = server.client();
    client.run_each("RECO.BOARD.CREATE trend HALFLIFE 60; RECO.LIVE.CREATE live HALFLIFE 60; RECO.FEED.CONFIG aged MAXAGE 60");
    let commands = [
        "RECO.FEED.POST net a likes b AT #",
        "RECO.FEED.POST aged a likes b AT #",
        "RECO.LIVE.ADD live b SEEDS 1 a AT #",
        "RECO.BOARD.ADD trend INCR AT # 1 a",
        "RECO.BOARD.STORE copy 1 trend ZSET AT #",
        "RECO.FEED.COUNT net a SINCE #",
    ];
    let digest = client.run("DEBUG DIGEST");
    for command in commands {
        for seconds in ["1000000000", "1767225600", "10000000000"] {
            client.fails(&command.replace('#', seconds), "milliseconds");
        }
    }
    assert_eq!(client.run("DEBUG DIGEST"), digest);
    for command in commands {
        for millis in ["999999999", "10000000001", "1767225600000"] {
            client.run(&command.replace('#', millis));
        }
    }
}
