//! `RECO.SHOP.SET` and `RECO.SHOP.GET`. The core's tests have the faults that need no keys.

use crate::helpers::indexes::assert_has;
use crate::helpers::shops::{as_json, define, definition, page, tea_shop, try_to_define};
use crate::support::Server;
use serde_json::{Value, json};

#[test]
fn a_definition_comes_back_as_it_was_set_and_a_new_one_holds_at_once() {
    let (_server, mut client) = tea_shop();
    assert_eq!(client.run("RECO.SHOP.GET shop"), definition().to_string());
    assert_eq!(client.run("RECO.SHOP.GET other"), Value::Null);
    assert_has(&as_json(&mut client, "RECO.INFO shop"), json!({"type": "shop", "pages": ["home", "top"]}));
    assert_eq!(client.run("RECO.INDEXES TYPE SHOP"), json!(["shop"]));
    define(&mut client, |shop| shop["pages"]["top"]["recipe"] = json!("products BY price COUNT 2"));
    assert_eq!(page(&mut client, "top ann"), "201 401");
    client.fails("RECO.SHOP.GET top", "WRONGTYPE");
    client.fails(&("RECO.SHOP.SET top", definition().to_string()), "WRONGTYPE");
    client.fails("RECO.PAGE other top ann", "no such shop");
    client.fails("RECO.TRACK other ann view 1 101", "no such shop");
}

#[test]
fn keys_that_do_not_exist_yet_are_allowed_and_those_that_learn_and_count_are_created() {
    let server = Server::start();
    let mut client = server.client();
    define(&mut client, |shop| {
        shop["learn"]["together"]["halflife"] = json!("30d");
        shop["count"]["week"] = json!({"weights": {"view": 1}, "window": "7d"});
        shop["count"]["trend"] = json!({"weights": {"view": 1}, "halflife": "6h"});
    });
    for _ in 0..2 {
        assert_has(
            &as_json(&mut client, "RECO.INFO together"),
            json!({"type": "live", "halflife": 2_592_000.0}),
        );
        assert_has(&as_json(&mut client, "RECO.INFO week"), json!({"every": "DAY", "window": 7}));
        assert_has(&as_json(&mut client, "RECO.INFO trend"), json!({"halflife": 21_600.0}));
        client.run_each("DEL together week trend; RECO.TRACK shop ann view 1 101");
    }
    assert_eq!(page(&mut client, "top ann"), "");
}

#[test]
fn a_fault_in_a_key_or_a_field_is_named_with_its_place_and_changes_nothing() {
    let (_server, mut client) = tea_shop();
    client.run_each(
        "XADD stream * a b; RECO.BOARD.CREATE capped CAP 9; RECO.BOARD.CREATE week EVERY DAY WINDOW 7",
    );
    let digest = client.run("DEBUG DIGEST");
    let counting = json!({"weights": {"view": 1}});
    let cases = [
        ("/rules/filter", json!(".stok > 0"), "ERR rules.filter: "),
        ("/rules/never", json!(["stream"]), "WRONGTYPE rules.never: "),
        ("/catalog", json!("stream"), "WRONGTYPE catalog: "),
        ("/pages/top/recipe", json!("top FACTOR .margin"), "ERR pages.top.recipe: "),
        ("/pages/top/recipe", json!("top PERFIELD maker 1"), "ERR pages.top.recipe: "),
        ("/pages/top/recipe", json!("top ELSE products OF @item ALIKE colour"), "ERR pages.top.recipe: "),
        ("/pages/top/recipe", json!("top OF @item"), "WRONGTYPE pages.top.recipe: "),
        ("/pages/top/recipe", json!("together RECENT stream 5"), "WRONGTYPE pages.top.recipe: "),
        ("/pages/top/recipe", json!("shop"), "ERR pages.top.recipe: \"shop\" is the shop's own key"),
        ("/learn", json!({"new": counting, "week": counting}), "WRONGTYPE learn.week: "),
        (
            "/learn",
            json!({"together": {"weights": {"view": 1}, "halflife": 9}}),
            "ERR learn.together: the live index exists",
        ),
        ("/count", json!({"new": counting, "stream": counting}), "WRONGTYPE count.stream: "),
        ("/count", json!({"capped": counting}), "ERR count.capped: the board \"capped\" must have"),
        ("/count", json!({"week": counting}), "ERR count.week: the board exists with another window"),
        (
            "/count",
            json!({"week": {"weights": {"view": 1}, "window": "30d"}}),
            "ERR count.week: the board exists",
        ),
        (
            "/count",
            json!({"together": counting}),
            "ERR count.together: this key is also that of learn.together",
        ),
    ];
    for (setting, value, start) in cases {
        let error =
            try_to_define(&mut client, |shop| *shop.pointer_mut(setting).unwrap() = value).unwrap_err();
        assert!(error.starts_with(start), "{setting}: {error}");
    }
    assert_eq!(client.run("DEBUG DIGEST"), digest);
}

#[test]
fn a_parameter_is_checked_without_a_value_and_an_own_board_may_cut_its_window_otherwise() {
    let (_server, mut client) = tea_shop();
    client.run("RECO.BOARD.CREATE week EVERY DAY ZONE Asia/Tokyo WINDOW 2");
    define(&mut client, |shop| {
        shop["count"]["week"] = json!({"weights": {"view": 1}, "window": "48h"});
        shop["pages"]["top"]["filter"] = json!(".added > $since and .brand == $brand and .price < $most");
    });
    assert_eq!(page(&mut client, "top ann PARAM since 2025-04-01 PARAM brand Fern PARAM most 9"), "102");
}
