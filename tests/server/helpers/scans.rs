//! Reads the usual index with `RECO.SCAN`.

use super::indexes::{INDEX, ROWS};
use crate::support::Client;
use std::collections::BTreeMap;

pub type Rows = BTreeMap<String, String>;

/// Adds one page's rows under their row keys, and gives the next cursor.
pub fn page(client: &mut Client, cursor: &str, options: &str, rows: &mut Rows) -> String {
    let reply = client.run(&format!("RECO.SCAN {INDEX} {cursor} {options}"));
    let (cursor, page): (String, Vec<(String, String)>) = serde_json::from_value(reply).unwrap();
    for (key, row) in page {
        assert!(rows.insert(format!("{ROWS}{key}"), row).is_none(), "{key} came twice");
    }
    cursor
}

pub fn scan_on(client: &mut Client, mut cursor: String, options: &str, mut rows: Rows) -> Rows {
    loop {
        cursor = page(client, &cursor, options, &mut rows);
        if cursor == "0" {
            return rows;
        }
    }
}
