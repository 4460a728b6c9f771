//! What the pages show, for good and bad addresses.

use super::shop::{RECO, filled, walk_through};
use crate::helpers::Host;
use crate::support::{Console, Server, wait_until};

#[test]
fn looking_at_every_page_changes_and_counts_nothing() {
    let server = filled(Server::start());
    let state = || server.client().run_each("DEBUG DIGEST; RECO.SHOP.STATS shop; RECO.INFO ann");
    let before = state();
    walk_through(&Console::start(RECO, &server, ""));
    assert_eq!(state(), before);
    assert!(!server.client().run("INFO commandstats").to_string().contains("cmdstat_keys"));
}

#[test]
fn an_empty_server_says_what_to_do_on_each_page() {
    let server = Server::start();
    let console = Console::start(RECO, &server, "");
    for (path, advice) in [
        ("/", "reco catalog products.csv"),
        ("/index", "reco load"),
        ("/items", "reco catalog"),
        ("/item?id=1", "reco load"),
        ("/shop", "reco shop set"),
        ("/results", "reco shop set"),
        ("/board", "Give a board's key"),
        ("/network", "RECO.FEED.POST"),
    ] {
        console.view(path).says(advice);
    }
}

#[test]
fn a_wrong_address_gets_its_cause() {
    let server = filled(Server::start());
    server.client().run_each("SET text secret; RPUSH sessions secret");
    let console = Console::start(RECO, &server, "");
    for (path, status, cause) in [
        ("/nowhere", 404, "no such page"),
        ("/index?key=gone", 404, "there is no index \"gone\""),
        ("/index?key=text", 404, "not one of Reco's"),
        ("/board?key=similar", 404, "there is no board"),
        ("/network?key=gone", 404, "there is no network"),
        ("/shop?page=gone", 404, "gone"),
        ("/index?key=similar&version=gone", 400, "version \"gone\""),
        ("/board?key=sold&skip=-1", 400, "skip must be a number"),
        ("/shop?shopper=nobody", 200, "There is no shopper \"nobody\""),
        ("/shop?shopper=sold", 200, "is no shopper"),
        ("/shop?recipe=sold+COUNT+many", 200, "COUNT must be"),
        ("/shop?recipe=sessions", 200, "cannot read \"sessions\""),
        ("/shop?recipe=sold+IN+sessions", 200, "cannot read \"sessions\""),
    ] {
        let page = console.get(path);
        assert_eq!(page.says(cause).status, status, "{path}");
        assert!(!page.html.contains("secret"), "{path}");
    }
}

#[test]
fn the_overview_has_findings_running_jobs_and_the_causes_of_refusals() {
    let server = filled(Server::start());
    let (console, mut client) = (Console::start(RECO, &server, ""), server.client());
    client.run("RECO.LOAD keyed f ROWPREFIX row: DATA 1,2,0.5");
    client.run("DEL row:1");
    Host::new().pipe(&server, "load - --index similar", "1\t2:0.9\n2\t1:0.8\n3\t1:high\n");
    let overview = console.view("/");
    overview.says("refused similar").says("1 bad line").says("line 3");
    let finding = &Host::new().run(&server, "check keyed --json").json()["findings"][0]["message"];
    overview.says(finding.as_str().unwrap());

    client.run("RECO.LOAD slow f STREAM");
    console.get("/").says("Running jobs").says("slow RECO.LOAD");
}

#[test]
fn options_name_the_fields_and_ids_do_without_a_catalogue() {
    let server = Server::start();
    let mut client = server.client();
    client.run("RECO.LOAD similar f DATA 1,2,0.5");
    let console =
        Console::start(RECO, &server, "--name-field Titel --picture-field bild --detail-fields preis");
    assert_eq!(console.view("/item?id=1").cards(), ["2"]);
    client
        .run(r#"RECO.CATALOG.SET waren 2 {"titel":"Becher","bild":"http://pictures.test/2.png","preis":4}"#);
    let page = console.view("/item?id=1");
    assert!(page.says("Becher #2 preis 4").html.contains(r#"src="http://pictures.test/2.png""#));

    assert_eq!(console.view("/items?q=bech").cards(), ["2"]);
    client.run(r#"RECO.CATALOG.SET waren 3 {"titel":"Eierbecher"}"#);
    wait_until("the new item is found", || console.view("/items?q=bech").cards() == ["2", "3"]);
}
