//! Experiments, and the counts of `RECO.SHOP.STATS`.

use crate::helpers::indexes::assert_has;
use crate::helpers::shops::{DAY, NOON, as_json, define, definition, page, tea_shop, track, try_to_define};
use crate::support::Client;
use serde_json::{Value, json};

/// The position of a shopper's arm, which shows in the length of their page.
fn arm_of(client: &mut Client, shopper: &str) -> usize {
    page(client, &format!("home {shopper}")).split(' ').count() - 1
}

/// The name of a shopper without a key, whose arm is at this position.
fn shopper_in(client: &mut Client, arm: usize, prefix: &str) -> String {
    (0..).map(|number| format!("{prefix}{number}")).find(|name| arm_of(client, name) == arm).unwrap()
}

/// The shoppers and the conversions of each arm of the first experiment by name.
fn counts(client: &mut Client) -> Value {
    let arms = as_json(client, "RECO.SHOP.STATS shop")["experiments"][0]["arms"].take();
    arms.as_array().unwrap().iter().map(|arm| json!([arm["shoppers"], arm["converted"]])).collect()
}

#[test]
fn a_shoppers_arm_is_the_same_in_every_release_and_in_every_copy() {
    let (_server, mut client) = tea_shop();
    let arms: String = (0..24).map(|number| arm_of(&mut client, &format!("u{number}")).to_string()).collect();
    assert_eq!(arms, "111011010110010111111010");
    client.run_each("COPY top {7}top; COPY products {7}products");
    client.run(&("RECO.SHOP.SET {7}shop", definition().to_string()));
    for (number, arm) in arms.chars().enumerate() {
        let page = client.run(&format!("RECO.PAGE {{7}}shop home {{7}}u{number}"));
        assert_eq!((page.as_array().unwrap().len() - 1).to_string(), arm.to_string());
    }
    assert_eq!([page(&mut client, "home u0 ARM a"), page(&mut client, "home u0 ARM b")], ["101", "101 102"]);
    client.fails("RECO.PAGE shop home u0 ARM c", "unknown arm");
    client.fails("RECO.PAGE shop top u0 ARM a", "has no experiment");
}

#[test]
fn a_shopper_enters_at_the_first_impression_and_converts_once_at_a_goal_that_arrives_later() {
    let (_server, mut client) = tea_shop();
    let [ann, bob] = [0, 1].map(|arm| shopper_in(&mut client, arm, "u"));
    track(
        &mut client,
        &format!("{ann} purchase 1 401 AT {NOON}; {ann} shown 1 101 PAGE top; {bob} purchase 1 401"),
    );
    assert_eq!(counts(&mut client), json!([[0, 0], [0, 0]]));
    track(
        &mut client,
        &format!("{ann} shown 1 101 PAGE home; {ann} shown 1 102 PAGE home; {bob} shown 0 PAGE home"),
    );
    track(
        &mut client,
        &format!("{ann} purchase 1 401 AT {NOON}; {ann} view 1 101; {bob} purchase 1 401 UNDO"),
    );
    assert_eq!(counts(&mut client), json!([[1, 0], [1, 0]]));
    track(&mut client, &format!("{ann} purchase 1 unlisted AT {}; {ann} purchase 1 202", NOON - DAY));
    assert_eq!(counts(&mut client), json!([[1, 1], [1, 0]]));
    let entered = json!([{"name": "first", "arm": "a", "converted": 1}]);
    assert_eq!(as_json(&mut client, &format!("RECO.INFO {ann}"))["experiments"], entered);
    track(&mut client, &format!("{bob} purchase 0"));
    assert_eq!(counts(&mut client), json!([[1, 1], [1, 1]]));
}

#[test]
fn a_login_keeps_the_arm_that_was_entered_and_counts_nobody_again() {
    let (_server, mut client) = tea_shop();
    let (visitor, account) = (shopper_in(&mut client, 0, "visitor"), shopper_in(&mut client, 1, "account"));
    track(&mut client, &format!("{visitor} shown 0 PAGE home"));
    client.run(&format!("RECO.SHOP.MERGE shop {visitor} {account}"));
    assert_eq!(arm_of(&mut client, &account), 0);
    track(&mut client, &format!("{account} shown 0 PAGE home; {account} purchase 1 401"));
    assert_eq!(counts(&mut client), json!([[1, 1], [0, 0]]));

    let phone = shopper_in(&mut client, 1, "phone");
    track(&mut client, &format!("{phone} shown 0 PAGE home"));
    client.run(&format!("RECO.SHOP.MERGE shop {phone} {account}"));
    track(&mut client, &format!("{account} purchase 1 302"));
    assert_eq!((arm_of(&mut client, &account), counts(&mut client)), (0, json!([[1, 1], [1, 0]])));
}

#[test]
fn an_experiment_cannot_change_under_its_name_and_keeps_its_counts_when_it_ends() {
    let (_server, mut client) = tea_shop();
    let ann = shopper_in(&mut client, 0, "u");
    track(&mut client, &format!("{ann} shown 0 PAGE home"));
    let arm = json!({"share": 50, "recipe": "top COUNT 1"});
    let changes = [
        ("/arms/a/share", json!(40), "shares"),
        ("/arms", json!({"a": arm, "c": arm}), "arms"),
        ("/arms/b/recipe", json!("sold"), "arms' recipes"),
        ("/goal", json!("view"), "goal"),
    ];
    for has_ended in [false, true] {
        for (setting, value, what) in changes.clone() {
            let error = try_to_define(&mut client, |shop| {
                *shop["pages"]["home"].pointer_mut(setting).unwrap() = value
            });
            let expected =
                format!("pages.home: the experiment \"first\" has begun, so its {what} cannot change");
            assert!(error.unwrap_err().contains(&expected));
        }
        let first = &as_json(&mut client, "RECO.SHOP.STATS shop")["experiments"][0];
        assert_has(
            first,
            json!({"name": "first", "page": "home", "goal": "purchase", "running": i32::from(!has_ended)}),
        );
        define(&mut client, |shop| shop["pages"]["home"]["experiment"] = json!("second"));
    }
    track(&mut client, &format!("{ann} purchase 1 101"));
    assert_eq!(counts(&mut client), json!([[1, 0], [0, 0]]));
    define(&mut client, |shop| {
        shop["pages"]["home"]["arms"]["a"]["recipe"] = json!("top  'COUNT' 1");
        shop["rules"]["max_shown"] = json!(9);
    });
    track(&mut client, &format!("{ann} shown 0 PAGE home; {ann} purchase 1 102"));
    assert_eq!(counts(&mut client), json!([[1, 1], [0, 0]]));
}

#[test]
fn a_shop_that_is_deleted_and_set_again_starts_its_experiments_afresh() {
    let (_server, mut client) = tea_shop();
    let ann = shopper_in(&mut client, 0, "u");
    track(&mut client, &format!("{ann} shown 0 PAGE home"));
    let started_at =
        |client: &mut Client| as_json(client, "RECO.SHOP.STATS shop")["experiments"][0]["started_at"].take();
    let first = started_at(&mut client);
    crate::support::wait_until("the clock has moved on", || {
        client.run("DEL shop");
        define(&mut client, |_| {});
        started_at(&mut client) != first
    });
    track(&mut client, &format!("{ann} purchase 1 101; {ann} shown 0 PAGE home"));
    assert_eq!(counts(&mut client), json!([[1, 0], [0, 0]]));
}

#[test]
fn pages_count_impressions_and_clicks_by_day_and_how_often_shoppers_got_too_few_items() {
    let (_server, mut client) = tea_shop();
    let tomorrow = NOON + DAY;
    track(
        &mut client,
        &format!("ann shown 3 101 102 101 PAGE top AT {NOON}; bob shown 1 101 PAGE top AT {NOON}"),
    );
    track(
        &mut client,
        &format!(
            "ann basket 2 101 102 PAGE top AT {tomorrow}; ann basket 1 101 PAGE top UNDO; ann view 1 103"
        ),
    );
    let everything = "EXCLUDE 7 101 102 103 201 202 302 401";
    for options in ["", "COUNT 9", everything, "COUNT 0", "COUNT 9 HISTORY view 0", "RECIPE sold", "WHY 101"]
    {
        client.run(&format!("RECO.PAGE shop top ann {options}"));
    }
    define(&mut client, |shop| _ = shop["pages"].as_object_mut().unwrap().remove("top"));
    let days = json!([
        {"day": "2026-01-01", "impressions": 3, "clicks": 0},
        {"day": "2026-01-02", "impressions": 0, "clicks": 2},
    ]);
    let top = json!({"name": "top", "served": 4, "short": 2, "empty": 1, "days": days});
    assert_eq!(as_json(&mut client, "RECO.SHOP.STATS shop")["pages"][1], top);

    client.run_all(
        (0..120).map(|day| format!("RECO.TRACK shop ann shown 1 101 PAGE home AT {}", NOON - day * DAY)),
    );
    let days = as_json(&mut client, "RECO.SHOP.STATS shop")["pages"][0]["days"].take();
    assert_eq!((days.as_array().unwrap().len(), &days[99]["day"]), (100, &json!("2026-01-01")));
}
