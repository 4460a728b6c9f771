//! `RECO.PAGE`: blanks, rules, resting items, the options for tools, and `WHY`.

use crate::helpers::indexes::assert_has;
use crate::helpers::shops::{DAY, as_json, define, joined, page, tea_shop, track};
use crate::support::Client;
use crate::support::random::rounds;
use serde_json::{Value, json};

/// The ids on the page `top` for `ann`, with this recipe in place of its own.
#[track_caller]
fn tried(client: &mut Client, recipe: &str, options: &str) -> String {
    joined(&client.run(&(format!("RECO.PAGE shop top ann {options} RECIPE"), recipe)))
}

fn now(client: &mut Client) -> i64 {
    1000 * client.run("TIME")[0].as_str().unwrap().parse::<i64>().unwrap()
}

#[test]
fn random_pages_equal_the_call_written_out_and_why_agrees_with_them() {
    let (_server, mut client) = tea_shop();
    let item = |id: usize| {
        format!(r#"RECO.CATALOG.SET products {id} {{"stock":{},"brand":"b{}","price":{id}}}"#, id % 7, id % 9)
    };
    client.run_all(
        (1..60).map(item).chain((1..50).map(|id| format!("RECO.BOARD.ADD top {} {id}", id * 37 % 50))),
    );
    let sources = [
        "together OF @item",
        "together RECENT @view 5 DECAY 0.5",
        "together RECENT @items 3 KEEPSEEDS 2",
        "top",
        "products OF $x ALIKE brand",
    ];
    let options = [
        "",
        "MERGE RRF",
        "MERGE INTERLEAVE",
        "FACTOR .price",
        "PERFIELD brand 1",
        "NOTIN @basket",
        "IN @view",
        "EXCLUDE 1 $x",
    ];
    for (mut rng, number) in rounds(150).zip(0..) {
        let shopper = format!("u{number}");
        for event in ["view", "view", "view", "basket", "purchase", "shown", "shown", "shown"] {
            let ids: Vec<_> = (0..rng.usize(1..15)).map(|_| rng.usize(1..60).to_string()).collect();
            track(&mut client, &format!("{shopper} {event} {} {} PAGE top", ids.len(), ids.join(" ")));
        }
        let info = as_json(&mut client, &format!("RECO.INFO {shopper}"));
        client.run_each("DEL view basket purchase items; RPUSH items 7 8 9");
        for event in ["view", "basket", "purchase"] {
            client.run(&format!("RPUSH {event} {}", joined(&info["history"][event])));
        }
        let resting: Vec<_> =
            info["resting"].as_array().unwrap().iter().map(|rest| rest["id"].as_str().unwrap()).collect();
        let [first, second, last] = [(); 3].map(|()| sources[rng.usize(..sources.len())]);
        let recipe = format!("{first} AND {second} ELSE {last} {}", options[rng.usize(..options.len())]);
        let written_out =
            recipe.replace("@items", "items").replace("@item", "7").replace("$x", "11").replace('@', "");
        let mut expected = |count: usize| {
            let rules = format!(
                "ATTRS products FILTER .stock>0 NOTIN purchase EXCLUDE {} {}",
                resting.len(),
                resting.join(" ")
            );
            client
                .run(&format!("RECO.RECOMMEND {written_out} {rules} COUNT {count} WITHSCORES"))
                .as_array()
                .unwrap()
                .clone()
        };
        let count = rng.usize(1..30);
        let (expected, endless) = (expected(count), expected(1000));
        let call = format!("RECO.PAGE shop top {shopper} ITEMS 3 7 8 9 PARAM x 11 COUNT {count}");
        let served = client.run(&(format!("{call} WITHSCORES RECIPE"), &recipe)).as_array().unwrap().clone();
        assert_eq!(served[..expected.len()], expected, "{recipe}");
        assert!(served.len() <= 2 * count);
        assert!(
            served[expected.len()..].iter().step_by(2).all(|id| resting.contains(&id.as_str().unwrap())),
            "{recipe}"
        );

        for id in (0..10).map(|_| rng.usize(1..60).to_string()) {
            let why = client.map(&(format!("{call} WHY {id} RECIPE"), &recipe));
            let place_in = |page: &[Value]| page.iter().step_by(2).position(|own| *own == id);
            match (place_in(&served), place_in(&endless)) {
                (Some(place), _) => assert_has(
                    &why,
                    json!({"verdict": "listed", "place": place, "score": served[2 * place + 1]}),
                ),
                (None, Some(place)) => assert_has(
                    &why,
                    json!({"verdict": "outranked", "place": place, "score": endless[2 * place + 1]}),
                ),
                (None, None) => {
                    assert!(why["verdict"] != "listed" && why["verdict"] != "outranked", "{recipe}: {why}")
                }
            }
        }
    }
}

#[test]
fn blanks_stand_for_the_histories_the_items_and_the_parameters() {
    let (_server, mut client) = tea_shop();
    track(&mut client, "ann view 3 101 201 102; ann basket 1 201");
    assert_eq!(tried(&mut client, "@view NOTIN @basket", ""), "102 101");
    assert_eq!(tried(&mut client, "@view", "HISTORY view 2 302 401"), "302 401");
    assert_eq!(
        tried(&mut client, "top IN @items PIN 0 @item PIN 1 $x", "ITEMS 2 202 103 PARAM x 202"),
        "202 103"
    );
    assert_eq!(tried(&mut client, "top IN @items", ""), "");
    assert_eq!(tried(&mut client, "top FILTER '.price < $most' PARAM most 3", ""), "302");
    assert_eq!(tried(&mut client, "top FILTER '.price < $most' PARAM most 3", "PARAM most 3.5"), "202 302");
    client.fails(&("RECO.PAGE shop top ann RECIPE", "together OF $user"), "RECIPE needs PARAM user");
    client.fails(&("RECO.PAGE shop top ann ITEMS 0 RECIPE", "together OF @item"), "RECIPE needs ITEMS");
    client.fails("RECO.PAGE shop top ann HISTORY viewed 0", "unknown event");
    client.fails("RECO.PAGE shop top ann OFFSET 3", "unexpected argument");
}

#[test]
fn what_a_caller_passes_is_only_ever_an_id() {
    let (_server, mut client) = tea_shop();
    track(&mut client, "ann view 1 101");
    for text in ["@view", "$x", "101 ELSE top", "ELSE", "\" or true or \""] {
        for recipe in ["together OF $x AND together OF @item", "top FILTER '.brand == $x'"] {
            let call = vec![
                "RECO.PAGE",
                "shop",
                "top",
                "ann",
                "PARAM",
                "x",
                text,
                "ITEMS",
                "1",
                text,
                "RECIPE",
                recipe,
            ];
            assert_eq!(client.run(&call), json!([]), "{text}");
        }
    }
}

#[test]
fn a_pages_rules_add_to_the_shops_and_without_lifts_one() {
    let (_server, mut client) = tea_shop();
    define(&mut client, |shop| {
        shop["pages"]["all"] = json!({"recipe": "top"});
        shop["pages"]["strict"] = json!({
            "recipe": "top FILTER '.price > 2 or .price > 99'",
            "filter": ".brand != 'Fern'",
            "never": ["@view"],
        });
        shop["pages"]["again"] = json!({"recipe": "top", "without": ["@purchase"]});
        shop["pages"]["wishes"] = json!({"recipe": "top", "rules": {"without": ["filter", "recalled"]}});
    });
    client.run("SADD recalled 102");
    track(&mut client, "ann purchase 1 101; ann view 1 201");
    assert_eq!(page(&mut client, "all ann"), "103 201 202 302 401");
    assert_eq!(page(&mut client, "all nobody EXCLUDE 2 103 201 COUNT 2"), "101 202");
    assert_eq!(page(&mut client, "strict ann"), "103 202");
    assert_eq!(page(&mut client, "again ann"), "101 103 201 202 302 401");
    assert_eq!(page(&mut client, "wishes ann"), "102 103 201 202 301 302 401 402");
    assert_eq!(client.run("EXISTS nobody"), 0);
}

#[test]
fn the_reply_has_the_shapes_of_a_recommendation() {
    let (server, mut client) = tea_shop();
    for client in [&mut client, &mut Client::connect(server.port, 3)] {
        for options in ["", "WITHSCORES", "EXPLAIN", "WITHATTRS", "WITHSCORES WITHATTRS JSON", "EXPLAIN JSON"]
        {
            let expected = client.run(&format!("RECO.RECOMMEND top COUNT 3 ATTRS products {options}"));
            assert_eq!(client.run(&format!("RECO.PAGE shop top ann {options}")), expected);
        }
    }
}

#[test]
fn an_item_rests_from_the_impression_that_reaches_the_limit_and_then_only_fills_a_short_page() {
    let (_server, mut client) = tea_shop();
    track(&mut client, "ann shown 2 101 102 PAGE top");
    assert_eq!(page(&mut client, "top ann"), "101 102 103");
    track(
        &mut client,
        "ann view 1 102; ann shown 4 101 102 301 202 PAGE home; ann shown 2 301 202 PAGE home",
    );
    assert_eq!(page(&mut client, "top ann"), "102 103 201");
    assert_eq!(page(&mut client, "top ann COUNT 6"), "102 103 201 302 401 101");
    assert_eq!(page(&mut client, "top ann COUNT 9 EXCLUDE 1 101"), "102 103 201 302 401 202");
    assert_eq!(tried(&mut client, "top PERFIELD brand 2", ""), "102 103 201 302 401 202");
    assert_eq!(tried(&mut client, "top PIN 1 101 COUNT 2", ""), "102 101");
    track(&mut client, "ann basket 1 101");
    assert_eq!(page(&mut client, "top ann"), "101 102 103");
}

#[test]
fn a_rest_ends_on_time_however_often_the_item_fills_a_page_meanwhile() {
    let (_server, mut client) = tea_shop();
    let now = now(&mut client);
    for (ids, days_ago) in [("2 101 102", 30), ("1 101", 8), ("2 101 102", 6), ("2 101 102", 2)] {
        track(&mut client, &format!("ann shown {ids} PAGE top AT {}", now - days_ago * DAY));
    }
    assert_eq!(page(&mut client, "top ann"), "101 103 201");
    track(&mut client, "ann shown 1 101 PAGE top");
    assert_eq!(page(&mut client, "top ann"), "101 103 201");
}

#[test]
fn a_page_can_have_its_own_limit_on_impressions_or_none() {
    let (_server, mut client) = tea_shop();
    define(&mut client, |shop| {
        shop["pages"]["mail"] = json!({"recipe": "top COUNT 1", "max_shown": 1});
        shop["pages"]["chart"] = json!({"recipe": "top COUNT 1", "without": ["max_shown"]});
    });
    track(&mut client, "ann shown 2 101 102 PAGE mail; ann shown 1 101 PAGE top");
    let firsts = ["chart", "top", "mail"].map(|name| page(&mut client, &format!("{name} ann COUNT 1")));
    assert_eq!(firsts, ["101", "102", "103"]);
}

#[test]
fn why_gives_each_verdict_with_its_rule() {
    let (_server, mut client) = tea_shop();
    let recipe = "top AND together OF @item PERFIELD brand 1 COUNT 1 FILTER '.price < 100' MERGE MAX";
    define(&mut client, |shop| shop["pages"]["top"]["recipe"] = json!(recipe));
    client.run("SADD recalled 302");
    client.run(r#"RECO.CATALOG.SET products 500 {"stock":1,"price":1} 501 {"stock":1,"price":500}"#);
    track(&mut client, "ann purchase 1 102; ann shown 1 401 PAGE top; ann shown 1 401 PAGE top");
    let cases = [
        (
            "103",
            json!({"verdict": "listed", "place": 0, "score": 7.0, "from": [["top", null, 7.0]], "rule": null}),
        ),
        ("201", json!({"verdict": "outranked", "place": 1, "score": 6.0, "from": [["top", null, 6.0]]})),
        ("202", json!({"verdict": "capped", "rule": "PERFIELD brand 1", "score": 5.0, "place": null})),
        ("101", json!({"verdict": "seed"})),
        (
            "102",
            json!({"verdict": "excluded", "rule": "rules.never: @purchase", "from": [["top", null, 8.0]]}),
        ),
        ("302", json!({"verdict": "excluded", "rule": "rules.never: recalled"})),
        ("103 EXCLUDE 1 103", json!({"verdict": "excluded", "rule": "EXCLUDE"})),
        ("301", json!({"verdict": "filtered", "rule": "rules.filter: .stock > 0"})),
        ("501", json!({"verdict": "filtered", "rule": "pages.top.recipe: .price < 100", "from": []})),
        ("401", json!({"verdict": "resting", "rule": "max_shown"})),
        ("401 COUNT 9", json!({"verdict": "listed", "rule": "max_shown", "place": 2})),
        ("500", json!({"verdict": "absent", "from": []})),
        ("unheard-of", json!({"verdict": "absent"})),
    ];
    for (asked, expected) in cases {
        assert_has(
            &as_json(&mut client, &format!("RECO.PAGE shop top ann ITEMS 1 101 WHY {asked}")),
            expected,
        );
    }
    assert_has(
        &as_json(&mut client, "RECO.PAGE shop home ann ARM b WHY 103"),
        json!({"arm": "b", "place": 1}),
    );
}

#[test]
fn a_preview_is_the_shoppers_page_and_is_not_counted() {
    let (_server, mut client) = tea_shop();
    let stats = client.run("RECO.SHOP.STATS shop");
    let preview = as_json(&mut client, "RECO.PAGE shop top ann PREVIEW EXPLAIN");
    assert_eq!(client.run("RECO.SHOP.STATS shop"), stats);
    let items = as_json(&mut client, "RECO.PAGE shop top ann EXPLAIN");
    assert_ne!(items, json!([]));
    assert_eq!(preview, json!({"arm": null, "cut_short": 0, "items": items}));
}

#[test]
fn a_preview_refuses_work_that_a_shoppers_page_may_do() {
    let (_server, mut client) = tea_shop();
    client.run_all((0..30_000).map(|id| format!("ZADD long {id} {id}")));
    let deep = "long DEPTH 30000 AND long DEPTH 30000";
    assert_ne!(tried(&mut client, deep, ""), "");
    client.fails(&("RECO.PAGE shop top ann PREVIEW RECIPE", deep), "more work than a preview may");
}
