//! `reco shop set` and `reco report`, and `learn`, `eval` and `check` on a shop.

use crate::helpers::Host;
use crate::support::{Client, Cluster, Server};
use serde_json::{Value, json};

const DEFINITION: &str = r#"
catalog = "products"
events = ["view", "purchase"]

[learn.together]
weights = { view = 1, purchase = 5 }

[count.sold]                      # a board
weights = { purchase = 1 }

[pages.product]
recipe = "together OF @item COUNT 2"

[pages.home]
experiment = "first"
goal = "purchase"
arms.live = { share = 50, recipe = "together RECENT @view 20 ELSE products BY stock COUNT 1" }
arms.als = { share = 50, recipe = "als OF $user ELSE sold COUNT 1" }
"#;
const PRODUCTS: &str = "id,stock\n1,9\n2,8\n3,7\n4,6\n";

/// Ann comes back after an hour and views 1 again. The catalogue lacks 99.
const EVENTS: &str = "user,item,event,time
ann,1,view,2026-01-01 10:00:00\nbob,1,View,2026-01-01 10:00:30\nann,2,view,2026-01-01 10:01:00
ann,2,order,2026-01-01 10:02:00\nbob,99,view,2026-01-01 10:02:30\nbob,3,view,2026-01-01 10:03:00
bob,3,remove_from_cart,2026-01-01 10:04:00\nann,1,view,2026-01-01 11:30:00\nann,4,view,2026-01-01 11:31:00\n";

/// A host with the three files, which has loaded the catalogue and set the shop. `options` go with both commands.
fn host_for(server: &Server, options: &str) -> Host {
    let host = Host::new();
    for (name, content) in [("shop.toml", DEFINITION), ("products.csv", PRODUCTS), ("events.csv", EVENTS)] {
        host.put(name, content);
    }
    host.run(server, &format!("catalog output/products.csv --catalog products -q {options}")).succeeds();
    host.run(server, &format!("shop set output/shop.toml --shop shop {options}")).succeeds();
    host
}

#[test]
fn set_shows_what_changes_and_takes_a_file_however_it_was_saved() {
    let server = Server::start();
    let (host, mut client) = (host_for(&server, ""), server.client());
    let windows = format!("\u{feff}{}", DEFINITION.replace('\n', "\r\n"));
    let utf16: Vec<_> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in [windows.into_bytes(), utf16, client.bytes("RECO.SHOP.GET shop")] {
        assert_eq!(host.pipe(&server, "shop set - --shop shop", saved).succeeds().out, "shop: unchanged\n");
    }

    let edited = DEFINITION.replace("view = 1,", "view = 2,") + "[rules]\nmax_shown = 5\n";
    let changes =
        "- learn.together.weights.view = 1\n+ learn.together.weights.view = 2\n+ rules.max_shown = 5\n";
    let set =
        |options: &str| host.pipe(&server, &format!("shop set - --shop shop {options}"), &edited).succeeds();
    assert_eq!(set("--dry-run").out, format!("shop: would change\n{changes}"));
    let last = json!({"setting": "rules.max_shown", "old": null, "new": 5});
    assert_eq!(set("--dry-run --json").json()["shops"][0]["changes"][1], last);
    assert_eq!([set("").out, set("").out], [format!("shop: changed\n{changes}"), "shop: unchanged\n".into()]);
}

#[test]
fn set_names_the_line_or_the_setting_of_a_fault_and_changes_nothing() {
    let server = Server::start();
    let (host, digest) = (host_for(&server, ""), server.client().run("DEBUG DIGEST"));
    let cases = [
        ("\"products\"", "products", "stdin: line 2: "),
        ("goal", "gaol", "stdin: pages.home: unknown setting \"gaol\""),
        ("COUNT 2", "FACTOR .price", "shop: pages.product.recipe: "),
        ("live = { share = 50", "live = { share = 60", "its shares cannot change"),
    ];
    for (right, wrong, error) in cases {
        host.pipe(&server, "shop set - --shop shop", DEFINITION.replace(right, wrong)).fails(error);
    }
    host.pipe(&server, "shop set - --shop shop", b"catalog = \"caf\xe9\"").fails("not UTF-8");
    host.run(&server, "shop set nothing.toml --shop shop").fails("nothing.toml: ");
    assert_eq!(server.client().run("DEBUG DIGEST"), digest);
}

#[test]
fn learn_teaches_and_counts_as_track_does_and_writes_shoppers_only_if_asked() {
    let server = Server::start();
    let (host, mut client) = (host_for(&server, ""), server.client());
    let more = "[count.trend]\nweights = { view = 1 }\nhalflife = \"1h\"\n\
                [count.years]\nweights = { view = 1 }\nwindow = \"1000d\"\n";
    host.pipe(&server, "shop set - --shop shop", DEFINITION.to_owned() + more).succeeds();
    let learn = "learn output/events.csv --shop shop --kinds order=purchase -q";
    let mut outcome = |options: &str| {
        client.run("DEL together sold trend years");
        let learned = host.run(&server, &format!("{learn} {options} --json")).json();
        assert_eq!([&learned["shops"][0]["learned"], &learned["shops"][0]["unknown"]], [6, 1]);
        (client.run("DEBUG DIGEST-VALUE together sold trend years"), client.int("DBSIZE"))
    };
    let (digests, keys) = outcome("");
    assert_eq!(keys, 6);
    assert_eq!(outcome("--shopper-prefix u:"), (digests.clone(), 8));

    let by_hand = "2 SEEDS 1 1; 2 SEEDS 2 2 1 WEIGHT 5; 3 SEEDS 1 1; 4 SEEDS 1 1";
    client.run_all(by_hand.split(';').map(|addition| format!("RECO.LIVE.ADD expected {addition}")));
    assert_eq!(client.run("DEBUG DIGEST-VALUE expected")[0], digests[0]);
    assert_eq!(client.run("RECO.PAGE shop product u:ann RECIPE @view"), json!(["4", "1", "2"]));
}

#[test]
fn learn_says_what_keeps_events_from_teaching() {
    let server = Server::start();
    let host = host_for(&server, "");
    let learn = |events: &str| host.pipe(&server, "learn - --shop shop -q", events);
    host.run(&server, "learn output/events.csv --shop shop")
        .warns("the kind \"order\" is none of the shop's events");
    learn("1,1,pv,1700000000\n1,2,buy,1700000001\n").fails("add --kinds KIND=EVENT");
    learn("session,item\n1,a\n1,b\n").fails("the catalogue has none of the file's items");
    learn("session,item\n1,1\n2,2\n").says(0, "shop: 2 events taught or counted, in together, sold");
    host.run(&server, "learn output/events.csv --shop shop --kinds order=buy")
        .fails("--kinds: unknown event \"buy\"");
    server.client().run("RECO.TRACK shop u:ann shown 0 PAGE home");
    let backfill = "learn output/events.csv --shop shop --kinds order=purchase --shopper-prefix u: -q";
    host.run(&server, backfill).fails("\"u:ann\" has entered the experiment \"first\"");
    host.run(&server, "learn output/events.csv --shop other").fails("there is no shop \"other\"");
    for wrong in [
        "--shop shop --index a",
        "--shop shop --gap 1h",
        "--index a --shopper-prefix u",
        "--index a --kinds a=b",
        "",
    ] {
        assert_eq!(host.run(&server, &format!("learn output/events.csv {wrong}")).code, 2, "{wrong}");
    }
}

#[test]
fn eval_measures_a_page_or_each_arm_and_changes_nothing() {
    let server = Server::start();
    let (host, mut client) = (host_for(&server, ""), server.client());
    client.run_each("RECO.LIVE.ADD together 2 SEEDS 1 1; RECO.LOAD als f FOR USERS DATA bob,3,0.5");
    let before = client.run_each("DEBUG DIGEST; RECO.SHOP.STATS shop");
    let eval = |options: &str| {
        host.pipe(
            &server,
            &format!("eval - --shop shop {options}"),
            "user,item\nann,1\nann,2\nbob,4\nbob,3\nbob,3\nann,1\n",
        )
    };
    let product = eval("--page product --json").json();
    assert_eq!(
        [&product["predictions"], &product["hit_rate"], &product["short_pages"]],
        [&json!(4), &json!(50.0), &json!(4)]
    );
    let arms = eval("--page home --json").json()["arms"].take();
    let hit_rates: Vec<_> =
        arms.as_array().unwrap().iter().map(|arm| json!([arm["name"], arm["hit_rate"]])).collect();
    assert_eq!(hit_rates, [json!(["als", 50.0]), json!(["live", 25.0])]);
    assert_eq!(eval("--page home --param user=bob --count 4").row("live")[..2], ["4", "50.00"]);
    let funnel = "user,item,event\nann,1,view\nann,1,purchase\nann,2,view\n";
    let scores = host.pipe(&server, "eval - --shop shop --page product --json", funnel).json();
    assert_eq!([&scores["predictions"], &scores["popular"]["predictions"]], [1, 1]);
    eval("--page nowhere").fails("unknown page");
    assert_eq!(client.run_each("DEBUG DIGEST; RECO.SHOP.STATS shop"), before);
}

#[test]
fn check_tries_the_pages_and_looks_at_their_sources() {
    let server = Server::start();
    let (host, mut client) = (host_for(&server, ""), server.client());
    let check = || host.run(&server, "check shop");
    check().says(1, "shop: the source als does not exist");
    client.run(&("RECO.LOAD als f DATA", "u,SKU-1,0.5\nu,SKU-2,0.5\nu,3,0.5\n"));
    check().says(1, "66% of the ids in als are not in the catalogue, such as \"SKU-1\"");
    client.run(&("RECO.LOAD als f DATA", "u,1,0.5\nu,SKU-2,0.5\nu,3,0.5\n"));
    check().says(0, "RECO OK - 1 shop");
    assert!(client.run("RECO.SHOP.STATS shop JSON").as_str().unwrap().matches("\"served\":0").count() == 2);
    client.run("DEL products");
    check()
        .says(2, "the page home is empty for a new shopper in the arm live")
        .says(2, "the catalogue products does not exist");
    client.run("SET products text");
    check().says(2, "the page home fails: WRONGTYPE");
}

/// Lets shoppers enter the experiment. `converts` is given each one's arm and number.
fn run_experiment(
    client: &mut Client,
    tag: &str,
    shoppers: usize,
    converts: impl Fn(&str, usize) -> Option<bool>,
) {
    let ask = |number| format!("RECO.PAGE {tag}shop home {tag}u{number} PARAM user 1 WHY 1");
    let mut events = Vec::new();
    for (number, why) in client.run_all((0..shoppers).map(ask)).iter().enumerate() {
        let Some(converts) = converts(why[13].as_str().unwrap(), number) else { continue };
        events.push(format!("RECO.TRACK {tag}shop {tag}u{number} shown 2 1 2 PAGE home"));
        events
            .extend(converts.then(|| format!("RECO.TRACK {tag}shop {tag}u{number} purchase 1 1 PAGE home")));
    }
    client.run_all(events);
}

fn sum_over_arms(report: &Value, field: &str) -> u64 {
    report["experiments"][0]["arms"].as_array().unwrap().iter().map(|arm| arm[field].as_u64().unwrap()).sum()
}

#[test]
fn report_gives_a_verdict_only_when_the_counts_bear_it_out() {
    let server = Server::start();
    let (host, mut client) = (host_for(&server, ""), server.client());
    let report = |options: &str| host.run(&server, &format!("report --shop shop {options}"));
    assert_eq!(
        report("").succeeds().says(0, "no winner yet").row("live"),
        ["50.00%", "0", "0", "-", "0.00% to 100.00%"]
    );

    run_experiment(&mut client, "", 2000, |_, number| Some(number % 10 == 0));
    let equal = report("--json").succeeds().json();
    assert_eq!(
        [&equal["experiments"][0]["name"], &equal["experiments"][0]["winner"]],
        [&json!("first"), &Value::Null]
    );
    assert_eq!([sum_over_arms(&equal, "shoppers"), sum_over_arms(&equal, "converted")], [2000, 200]);
    assert_eq!(report("").row("home")[1..4], ["4000", "200", "5.00%"]);

    run_experiment(&mut client, "", 2000, |arm, number| Some(arm == "live" && number % 10 == 1));
    assert_eq!(report("--json").succeeds().json()["experiments"][0]["winner"], "live");
    report("").succeeds().says(0, "verdict: live wins");
    run_experiment(&mut client, "", 3000, |arm, _| (arm == "als").then_some(false));
    report("").warns("first: the arms' sizes contradict their shares");
    host.run(&server, "report --shop other").fails("no such shop");
}

#[test]
fn copies_in_a_cluster_are_set_taught_reported_and_checked_together() {
    let cluster = Cluster::start(2, 0);
    let server = &cluster.nodes[0];
    let host = host_for(server, "--copies 2");
    let run = |line: &str| host.run(server, &format!("{line} --copies 2"));
    host.put("als.csv", "u,1,0.5\n");
    run("load output/als.csv --index als -q").succeeds();
    run("learn output/events.csv --shop shop --kinds order=purchase --shopper-prefix u: -q").succeeds();
    run("eval output/events.csv --shop shop --kinds order=purchase --page product -q").succeeds();
    run("check shop").says(0, "1 shop");
    let tags = host.run(server, "tags 2").out;
    let tags: Vec<_> = tags.lines().map(|line| line.split_whitespace().next().unwrap()).collect();
    for tag in &tags {
        let mut client = cluster.owner_of(tag).client();
        assert_eq!(
            client.run(&format!("RECO.PAGE {tag}shop product {tag}u:ann RECIPE @purchase")),
            json!(["2"])
        );
        run_experiment(&mut client, tag, 50, |_, number| Some(number < 5));
    }
    let report = run("report --shop shop --json").succeeds().json();
    assert_eq!([sum_over_arms(&report, "shoppers"), sum_over_arms(&report, "converted")], [100, 10]);

    host.pipe(
        server,
        &format!("shop set - --shop {}shop", tags[0]),
        DEFINITION.replace("COUNT 2", "COUNT 3"),
    )
    .succeeds();
    run("check shop").says(2, "its copies have different definitions");
    run("shop set output/shop.toml --shop shop").says(0, &format!("{}shop: unchanged", tags[1]));
    cluster.owner_of(tags[1]).client().run(&format!("DEL {}shop", tags[1]));
    assert_eq!(run("check shop").code, 2);
    assert_eq!(
        sum_over_arms(&run("report --shop shop --json").says(1, "no such shop").json(), "shoppers"),
        50
    );
}
