//! The tea shop of the samples, for tests of shops.

use super::catalogs;
use crate::support::{Client, Server};
use serde_json::{Value, json};

/// Noon on 1 January 2026, in Unix milliseconds.
pub const NOON: i64 = 1_767_268_800_000;
pub const MINUTE: i64 = 60_000;
pub const DAY: i64 = 1440 * MINUTE;

/// The board `top` lists all nine products in the order of their ids. 301 and 402 are sold out.
pub const TOP: &str = "9 101 8 102 7 103 6 201 5 202 4 301 3 302 2 401 1 402";

pub fn definition() -> Value {
    json!({
        "catalog": "products",
        "events": ["view", "basket", "purchase"],
        "learn": {"together": {"weights": {"view": 1, "basket": 3, "purchase": 5}}},
        "count": {"sold": {"weights": {"purchase": 1}}},
        "rules": {"filter": ".stock > 0", "never": ["@purchase", "recalled"], "max_shown": 2, "rest": "7d"},
        "pages": {
            "top": {"recipe": "top COUNT 3"},
            "home": {
                "experiment": "first",
                "goal": "purchase",
                "arms": {"a": {"share": 50, "recipe": "top COUNT 1"}, "b": {"share": 50, "recipe": "top COUNT 2"}},
            },
        },
    })
}

/// Writes a definition as JSON without a space, so that it can be a word of a command.
pub fn as_a_word(definition: &Value) -> String {
    definition.to_string().replace(' ', "\\u0020")
}

/// Sets the shop `shop` to the usual definition, after `edit` has changed that.
#[track_caller]
pub fn define(client: &mut Client, edit: impl FnOnce(&mut Value)) {
    try_to_define(client, edit).unwrap();
}

pub fn try_to_define(client: &mut Client, edit: impl FnOnce(&mut Value)) -> Result<Value, String> {
    let mut definition = definition();
    edit(&mut definition);
    client.attempt(&("RECO.SHOP.SET shop", definition.to_string()))
}

/// A server with the catalogue, the board `top` and the shop.
pub fn tea_shop() -> (Server, Client) {
    let (server, mut client) = catalogs::shop();
    client.run(&format!("RECO.BOARD.ADD top {TOP}"));
    define(&mut client, |_| {});
    (server, client)
}

/// Runs a command with `JSON`, and parses its reply.
#[track_caller]
pub fn as_json(client: &mut Client, command: &str) -> Value {
    serde_json::from_str(client.run(&format!("{command} JSON")).as_str().unwrap()).unwrap()
}

/// The ids in a reply, with spaces between them.
#[track_caller]
pub fn joined(ids: &Value) -> String {
    ids.as_array().unwrap().iter().map(|id| id.as_str().unwrap()).collect::<Vec<_>>().join(" ")
}

/// The ids on a page of `shop`. `call` starts with the page's name.
#[track_caller]
pub fn page(client: &mut Client, call: &str) -> String {
    joined(&client.run(&format!("RECO.PAGE shop {call}")))
}

/// Tracks events in `shop`, which are separated by `;` and each start with the shopper. Gives the replies.
#[track_caller]
pub fn track(client: &mut Client, events: &str) -> Vec<i64> {
    events.split(';').map(|event| client.int(&format!("RECO.TRACK shop {event}"))).collect()
}
