//! Generated indexes, and checks of their row keys, for the other tests.

use crate::support::{Client, Server, wait_until};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::ops::Range;

pub const INDEX: &str = "reco:i2i:swing";
pub const ROWS: &str = "item:similar:swing:";

/// One night's file. Every row differs from that of any other night.
pub struct Night {
    pub number: usize,
    pub items: Range<usize>,
}

/// Each has rows that the other lacks.
pub const FIRST: Night = Night { number: 1, items: 0..600 };
pub const SECOND: Night = Night { number: 2, items: 100..700 };

impl Night {
    fn entries(&self, item: usize) -> impl Iterator<Item = (usize, f64)> {
        (0..30).map(move |at| ((item * 31 + at * 977 + self.number) % 9000, (9999 - 300 * at) as f64 / 1e4))
    }

    pub fn text(&self) -> String {
        let list = |item| {
            self.entries(item).map(|(id, score)| format!("{id}:{score}")).collect::<Vec<_>>().join(",")
        };
        self.items.clone().map(|item| format!("{item}\tname\t{}\n", list(item))).collect()
    }

    pub fn rows(&self) -> BTreeMap<String, String> {
        let json = |item| json!(self.entries(item).collect::<Vec<_>>()).to_string();
        self.items.clone().map(|item| (format!("{ROWS}{item}"), json(item))).collect()
    }

    pub fn command(&self, options: &str) -> (String, String) {
        (format!("RECO.LOADI2I i2i_swing_2026010{}.txt swing {options} DATA", self.number), self.text())
    }

    #[track_caller]
    pub fn load(&self, client: &mut Client, options: &str) -> Value {
        client.map(&self.command(options))
    }

    /// Asserts that this night is live, and that the row keys are exactly its rows.
    #[track_caller]
    pub fn assert_published(&self, client: &mut Client) {
        assert!(row_keys(client, ROWS) == self.rows(), "the row keys are not those of night {}", self.number);
        assert_eq!(state(client), "ready");
        let audit = client.map(&format!("RECO.VERIFY {INDEX}"));
        assert_eq!((&audit["ok"], &audit["rows"]), (&json!(self.items.len()), &json!(self.items.len())));
    }
}

pub fn row_keys(client: &mut Client, prefix: &str) -> BTreeMap<String, String> {
    let keys: Vec<String> = serde_json::from_value(client.run(&format!("KEYS {prefix}*"))).unwrap();
    let values = client.run_all(keys.iter().map(|key| ("GET", key)));
    keys.into_iter().zip(values).map(|(key, value)| (key, value.as_str().unwrap().into())).collect()
}

pub fn state(client: &mut Client) -> Value {
    client.map(&format!("RECO.INFO {INDEX}"))["state"].clone()
}

/// Asserts that the named fields have these values.
#[track_caller]
pub fn assert_has(map: &Value, expected: Value) {
    for (name, value) in expected.as_object().unwrap() {
        assert_eq!(&map[name], value, "{name} in {map}");
    }
}

pub fn assert_same_data(primary: &Server, replica: &Server) {
    let (mut primary, mut replica) = (primary.client(), replica.client());
    wait_until("the digests match", || primary.run("DEBUG DIGEST") == replica.run("DEBUG DIGEST"));
}
