//! What the pages show, for good and bad addresses.

use super::shop::{RECO, filled, walk_through};
use crate::helpers::Host;
use crate::support::{Console, Server, wait_until};

#[test]
fn looking_at_every_page_changes_and_counts_nothing() {
    let server = filled(Server::start());
    let state = || server.client().run_each("DEBUG DIGEST; RECO.SHOP.STATS shop; RECO.INFO ann");
    let before = state();
    let console = Console::start(RECO, &server, "");
    walk_through(&console);
    console.view("/results").says("home 2 1 50.00%");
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

#[test]
fn the_catalog_option_comes_before_a_shops_and_a_misspelt_one_is_named() {
    let server = filled(Server::start());
    server.client().run(r#"RECO.CATALOG.SET toys 1 {"name":"Kite"}"#);
    let console = Console::start(RECO, &server, "--catalog toys");
    console.view("/item?id=1").says("Kite");
    console.view("/items").says("Kite");
    console.view("/shop?page=product&items=1").says("Green tea");
    let misspelt = Console::start(RECO, &server, "--catalog tyos");
    misspelt.get("/items").says("there is no catalogue \"tyos\"").says("--catalog");
}

#[test]
fn an_id_with_a_comma_or_bytes_that_are_not_text_breaks_no_page() {
    let server = filled(Server::start());
    let mut client = server.client();
    client.run(&("RECO.LOAD similar f PATCH DATA", r#"{"key":"a,b","entries":[[2,0.5]]}"#));
    let console = Console::start(RECO, &server, "");
    let link = "items=%5B%22a%2Cb%22%5D";
    assert!(console.view("/item?id=a%2Cb").html.contains(link));
    assert_eq!(console.view(&format!("/shop?page=product&{link}")).cards(), ["2"]);

    let binary: &[u8] = b"caf\xe9";
    client.run(&vec![&b"RECO.CATALOG.SET"[..], b"products", binary, br#"{"title":"Coffee"}"#]);
    client.run(&("RECO.LIVE.ADD together 1 SEEDS 1", binary));
    assert_eq!(console.view("/items?q=pot").cards(), ["2"]);
    console.view("/index?key=together").says("Rows 3");
    let export = Host::new().run(&server, "export products");
    assert!(export.err.contains("is not UTF-8"), "{}", export.err);
}

#[test]
fn long_and_dear_pages_say_so_and_the_overview_only_previews_them() {
    let server = Server::start();
    let mut client = server.client();
    client.run_all((0..30_000).map(|id| format!("RECO.BOARD.ADD sold {id} {id}")));
    let pages = r#"{"dear":{"recipe":"sold DEPTH 30000 AND sold DEPTH 30000"},"long":{"recipe":"sold COUNT 150"},
        "empty":{"recipe":"nothing"}}"#;
    client.run(&("RECO.SHOP.SET shop", format!(r#"{{"events":["view"],"pages":{pages}}}"#)));
    client.run_each("CONFIG SET slowlog-log-slower-than 0 slowlog-max-len 10000");
    let console = Console::start(RECO, &server, "");
    assert_eq!(console.view("/shop?page=long").says("These are the first 100").cards().len(), 100);
    console.get("/shop?page=dear").says("more work than a preview may");
    let overview = console.view("/").text();
    assert!(overview.contains("empty") && !overview.contains("dear"), "{overview}");

    let log = client.run("SLOWLOG GET -1");
    let calls = log.as_array().unwrap().iter().map(|entry| entry[3].to_string());
    let pages: Vec<_> = calls.filter(|call| call.contains("RECO.PAGE")).collect();
    assert!(pages.len() >= 5 && pages.iter().all(|call| call.contains("PREVIEW")), "{pages:?}");
}
