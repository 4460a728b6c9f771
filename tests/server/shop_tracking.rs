//! What `RECO.TRACK` does to the history, the live indexes and the boards, and `RECO.SHOP.MERGE`.

use crate::helpers::shops::{DAY, MINUTE, NOON, as_json, define, joined, page, tea_shop, track};
use crate::support::{Client, wait_until};
use serde_json::{Value, json};

fn history(client: &mut Client, shopper: &str, event: &str) -> String {
    joined(&as_json(client, &format!("RECO.INFO {shopper}"))["history"][event])
}

/// Asserts that `together` is what these calls of `RECO.LIVE.ADD`, which are separated by `;`, would make it.
#[track_caller]
fn assert_has_learned(client: &mut Client, key: &str, additions: &str) {
    client.run("DEL expected");
    client.run_all(additions.split(';').map(|addition| format!("RECO.LIVE.ADD expected {addition}")));
    let digests = client.run(&format!("DEBUG DIGEST-VALUE {key} expected"));
    assert_eq!(digests[0], digests[1]);
}

#[test]
fn an_event_enters_the_history_teaches_from_its_visit_and_counts() {
    let (_server, mut client) = tea_shop();
    let [later, next_visit] = [30, 61].map(|minutes| NOON + minutes * MINUTE);
    let events = format!(
        "ann view 1 101 AT {NOON}; ann view 1 102 AT {later}; ann purchase 2 201 202 AT {later};
         ann view 1 103 AT {next_visit}; ann basket 1 401 AT {next_visit}"
    );
    assert_eq!(track(&mut client, &events), [1, 1, 2, 1, 1]);
    let additions = "102 SEEDS 1 101; 201 SEEDS 2 102 101 WEIGHT 5;
                     202 SEEDS 3 201 102 101 WEIGHT 5; 401 SEEDS 1 103 WEIGHT 3";
    assert_has_learned(&mut client, "together", additions);
    assert_eq!(client.run("RECO.TOPN sold 9 JSON"), "[[202,1.0],[201,1.0]]");
    assert_eq!(history(&mut client, "ann", "view"), "103 102 101");
    assert_eq!(history(&mut client, "ann", "purchase"), "202 201");
}

#[test]
fn an_index_can_learn_from_some_events_alone() {
    let (_server, mut client) = tea_shop();
    define(&mut client, |shop| {
        shop["learn"]["bought"] = json!({"weights": {"purchase": 1}, "from": ["purchase"]})
    });
    track(&mut client, "ann view 1 101; ann purchase 1 201; ann view 1 102; ann purchase 2 202 103");
    assert_has_learned(&mut client, "bought", "202 SEEDS 1 201; 103 SEEDS 2 202 201");
}

#[test]
fn a_bot_counts_as_one_shopper_and_its_events_still_enter_the_history() {
    let (_server, mut client) = tea_shop();
    client.run_all((1000..1300).map(|id| format!("RECO.CATALOG.SET products {id} {{}}")));
    let repeated: Vec<_> = (0..4).map(|step| format!("bot purchase 2 101 102 AT {}", NOON + step)).collect();
    assert_eq!(track(&mut client, &repeated.join(";")), [2, 0, 0, 0]);
    assert_eq!(track(&mut client, &format!("bot purchase 2 made-up 103 AT {}", NOON + 9)), [1]);
    assert_has_learned(&mut client, "together", "102 SEEDS 1 101 WEIGHT 5; 103 SEEDS 2 102 101 WEIGHT 5");

    let flood: Vec<_> = (1000..1300).map(|id| format!("bot purchase 1 {id} AT {}", NOON + id)).collect();
    assert_eq!(track(&mut client, &flood.join(";")).iter().sum::<i64>(), 197);
    assert_eq!(client.run_each("RECO.COUNT sold; RECO.TOPN together 1 OF 1299"), [json!(200), json!([])]);
    assert_eq!(history(&mut client, "bot", "purchase").split(' ').count(), 304);
    assert_eq!(
        track(&mut client, &format!("bot purchase 1 101 AT {}; bob purchase 1 101 AT {NOON}", NOON + DAY)),
        [1, 1]
    );
    assert_eq!(client.run("RECO.TOPN sold 1 JSON"), "[[101,3.0]]");
}

#[test]
fn events_that_are_sent_again_with_their_times_change_nothing() {
    let (_server, mut client) = tea_shop();
    let events = [
        "shown 2 101 102 PAGE home",
        "view 1 101 PAGE home",
        "basket 1 101",
        "basket 1 101 UNDO",
        "purchase 1 102",
        "basket 1 101",
        "shown 1 101 PAGE top",
        "purchase 1 102",
        "view 1 101 PAGE top",
    ];
    let timed =
        events.iter().zip(0..).map(|(event, step)| format!("ann {event} AT {}", NOON + step * DAY / 3));
    let events = timed.collect::<Vec<_>>().join(";");
    track(&mut client, &events);
    let before = [client.run("DEBUG DIGEST"), client.info("rdb_changes_since_last_save").into()];
    assert_eq!(track(&mut client, &events), [0; 9]);
    assert_eq!([client.run("DEBUG DIGEST"), client.info("rdb_changes_since_last_save").into()], before);
}

#[test]
fn without_a_time_every_call_is_new_even_within_a_millisecond() {
    let (_server, mut client) = tea_shop();
    client.run_all(
        (0..200).flat_map(|_| {
            ["view", "shown"].map(|event| format!("RECO.TRACK shop ann {event} 1 101 PAGE top"))
        }),
    );
    let days = as_json(&mut client, "RECO.SHOP.STATS shop")["pages"][1]["days"].take();
    let sum =
        |field: &str| days.as_array().unwrap().iter().map(|day| day[field].as_i64().unwrap()).sum::<i64>();
    assert_eq!([sum("impressions"), sum("clicks")], [200, 200]);
}

#[test]
fn undo_takes_items_out_of_one_history_and_putting_them_back_counts_nothing() {
    let (_server, mut client) = tea_shop();
    let events =
        format!("ann view 1 101 AT {NOON}; ann basket 3 101 102 103 AT {NOON}; ann basket 2 101 103 UNDO");
    assert_eq!(track(&mut client, &events), [1, 3, 0]);
    assert_eq!([history(&mut client, "ann", "basket"), history(&mut client, "ann", "view")], ["102", "101"]);
    assert_eq!(
        track(&mut client, &format!("ann basket 1 103 AT {}; bob basket 1 101 UNDO", NOON + 1)),
        [0, 0]
    );
    assert_eq!(history(&mut client, "ann", "basket"), "103 102");
}

#[test]
fn events_that_overtake_each_other_are_put_in_order() {
    let (_server, mut client) = tea_shop();
    define(&mut client, |shop| shop["rules"]["rest"] = json!("36500d"));
    let events = [
        ("view 1 102", 9),
        ("view 1 101", 5),
        ("basket 1 103 UNDO", 7),
        ("shown 1 101 PAGE top", 1),
        ("shown 1 101 PAGE top", 2),
    ];
    for (event, step) in events {
        track(&mut client, &format!("ann {event} AT {}", NOON + step));
    }
    assert_has_learned(&mut client, "together", "101 SEEDS 1 102");
    assert_eq!(page(&mut client, "top ann"), "101 102 103");
    track(&mut client, &format!("ann basket 1 103 AT {}", NOON + 6));
    assert_eq!([history(&mut client, "ann", "view"), history(&mut client, "ann", "basket")], ["102 101", ""]);
}

#[test]
fn a_call_with_more_ids_than_a_history_keeps_counts_once_too() {
    let (_server, mut client) = tea_shop();
    let event = format!(
        "ann view 1000{} PAGE top AT {NOON}",
        (0..1000).map(|id| format!(" {id}")).collect::<String>()
    );
    track(&mut client, &event);
    let digest = client.run("DEBUG DIGEST");
    track(&mut client, &event);
    assert_eq!(client.run("DEBUG DIGEST"), digest);
}

#[test]
fn what_a_visitor_took_out_of_the_basket_stays_out_after_a_login() {
    let (_server, mut client) = tea_shop();
    track(
        &mut client,
        &format!("account basket 2 101 102 AT {NOON}; visitor basket 1 101; visitor basket 1 101 UNDO"),
    );
    client.run("RECO.SHOP.MERGE shop visitor account");
    assert_eq!(history(&mut client, "account", "basket"), "102");
    client.fails("RECO.SHOP.MERGE shop account recalled", "one of the shop's own");
}

#[test]
fn a_history_is_bounded_and_expires_when_idle() {
    let (_server, mut client) = tea_shop();
    let ids = |ids: std::ops::Range<u32>| ids.map(|id| format!(" {id}")).collect::<String>();
    for event in ["view", "purchase"] {
        track(&mut client, &format!("ann {event} 1000{}; ann {event} 5{}", ids(0..1000), ids(1000..1005)));
    }
    let lengths = ["view", "purchase"].map(|event| history(&mut client, "ann", event).split(' ').count());
    assert_eq!(lengths, [100, 1000]);
    client.run_each("EXPIRE ann 100; RECO.TRACK shop ann shown 1 101 PAGE top");
    assert!((90 * 86_400 - 60..=90 * 86_400).contains(&client.int("TTL ann")));

    define(&mut client, |shop| shop["history"] = json!({"items": 2, "expire": "1s"}));
    let replies = client.run_each("MULTI; RECO.TRACK shop ann view 1 a; RECO.INFO ann JSON; EXEC");
    let info: Value = serde_json::from_str(replies[3][1].as_str().unwrap()).unwrap();
    assert_eq!(joined(&info["history"]["view"]), "a 1004");
    wait_until("the history has expired", || client.run("EXISTS ann") == 0);
}

#[test]
fn a_bad_event_or_a_key_of_the_wrong_type_changes_nothing() {
    let (_server, mut client) = tea_shop();
    client.run_each("DEL together; DEL sold; SET sold text");
    let digest = client.run("DEBUG DIGEST");
    let too_many = format!("ann view 1001{}", " 1".repeat(1001));
    let cases = [
        ("ann viewed 1 101", "unknown event \"viewed\"; the shop's events are view, basket, purchase"),
        ("ann shown 1 101", "needs PAGE"),
        ("ann shown 1 101 PAGE top UNDO", "cannot be undone"),
        ("ann view 1 101 PAGE nowhere", "unknown page \"nowhere\"; the shop has \"home\", \"top\""),
        ("ann view 1 101 102", "unexpected argument"),
        ("ann view 1 101 AT 1767268800", "looks like seconds"),
        (&format!("ann view 2 101 {}", "x".repeat(513)), "an id must have 1 to 512 bytes"),
        (&too_many, "at most 1000 ids"),
        ("ann purchase 1 101", "WRONGTYPE"),
        ("top view 1 101", "does not hold a shopper"),
        ("together view 1 101", "one of the shop's own"),
        ("recalled view 1 101", "one of the shop's own"),
    ];
    for (event, error) in cases {
        client.fails(&format!("RECO.TRACK shop {event}"), error);
    }
    client.fails(&vec!["RECO.TRACK", "shop", "", "view", "1", "101"], "the shopper's key is empty");
    assert_eq!(client.run("DEBUG DIGEST"), digest);
}

#[test]
fn a_login_joins_the_anonymous_history_to_the_accounts() {
    let (_server, mut client) = tea_shop();
    let events = [
        "account purchase 1 101",
        "account view 1 102",
        "account shown 1 202 PAGE top",
        "visitor view 1 103",
        "visitor view 1 102",
        "account view 1 201",
        "visitor shown 1 102 PAGE top",
        "visitor shown 1 102 PAGE top",
        "visitor shown 1 202 PAGE top",
    ];
    for (event, step) in events.iter().zip(0..) {
        track(&mut client, &format!("{event} AT {}", NOON + step));
    }
    define(&mut client, |shop| shop["rules"]["rest"] = json!("36500d"));
    assert_eq!(client.run_each("RECO.SHOP.MERGE shop visitor account; EXISTS visitor"), [1, 0]);
    assert_eq!(
        client.run_each("RECO.SHOP.MERGE shop visitor account; RECO.SHOP.MERGE shop account account"),
        [0, 0]
    );
    assert_eq!(history(&mut client, "account", "view"), "201 102 103");
    assert_eq!(
        track(
            &mut client,
            &format!("account view 1 103 AT {0}; account shown 1 202 PAGE top AT {0}", NOON + 99)
        ),
        [0, 0]
    );
    assert_eq!(page(&mut client, "top account"), "103 201 302");

    client.fails("RECO.SHOP.MERGE shop account top", "WRONGTYPE");
    assert_eq!(client.run("RECO.SHOP.MERGE shop account new"), 1);
    assert_eq!(page(&mut client, "top new"), "103 201 302");
    assert!(client.int("TTL new") > 0);
}
