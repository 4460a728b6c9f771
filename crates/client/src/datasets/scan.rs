//! Reads all the rows of an index of either kind, or the items of a catalogue, a page at a time.

use super::dataset::Dataset;
use super::part::{DatasetKind, Part, PartInfo};
use super::versions::Labels;
use crate::caller::{Cancellation, require_not_cancelled};
use crate::servers::{Primaries, SAFE_IDLE_TIME};
use anyhow::Result;
use reco_protocol::reports::CatalogInfo;
use redis::{cmd, from_redis_value};
use serde_json::json;
use std::collections::HashSet;
use std::sync::Arc;
use std::time::Instant;

/// How many rows are asked for at a time. The server ends a page sooner if its rows are long.
const ROWS_A_PAGE: usize = 1000;

/// One row of an index, or one item of a catalogue.
#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    pub key: String,
    /// Whether the key is not UTF-8, so that `key` only resembles it.
    pub has_binary_key: bool,
    /// The row's entries as the text of a JSON array, such as `[[201,0.91],[102,0.84]]`, or the item's JSON object.
    pub entries: String,
    /// For an item, the name under which its id belongs among its fields.
    pub id_column: Option<Arc<str>>,
}

impl Row {
    /// Spells the row as one line of a JSON Lines file that loads back to the same row, without the line's end.
    pub fn to_json(&self) -> String {
        let key = json!(self.key);
        match (&self.id_column, self.entries.strip_prefix('{')) {
            (Some(name), Some("}")) => format!("{{{}:{key}}}", json!(**name)),
            (Some(name), Some(fields)) => format!("{{{}:{key},{fields}", json!(**name)),
            _ => format!(r#"{{"key":{key},"entries":{}}}"#, self.entries),
        }
    }
}

/// The name under which a catalogue's ids are exported: that of the column they came from, unless a field has it.
fn id_column(info: &CatalogInfo) -> Arc<str> {
    let mut name = info.id_column.clone().unwrap_or("id".into());
    while info.fields.0.iter().any(|(field, _)| *field == name) {
        name.insert_str(0, "item_");
    }
    name.into()
}

/// How far a scan of the dataset has come after this many rows, in percent.
pub fn percent_of(dataset: &Dataset, rows_read: usize) -> u64 {
    (rows_read as u64 * 100 / dataset.rows().max(1)).min(100)
}

/// Gives `take` each page of an index's rows, from all of its shards or from one of its copies. `labels` says which
/// version to read in each part. An error of `take` ends the scan.
pub fn each_page(
    index: &Dataset,
    labels: &Labels,
    primaries: &mut Primaries,
    cancellation: &dyn Cancellation,
    mut take: impl FnMut(&[Row]) -> Result<()>,
) -> Result<()> {
    for part in index.parts_to_read() {
        scan_part(part, labels.get(&*part.key).copied(), primaries, cancellation, &mut take)?;
        primaries.hang_up();
    }
    Ok(())
}

/// Gives `take` each page of one part's rows, and follows the part's key if that moves to another node.
///
/// The cursor of a loaded version or a catalogue goes on working after a move. That of a live index
/// holds only on the node that gave it. Its scan then starts again, and leaves out the rows that it has given already.
fn scan_part(
    part: &Part,
    label: Option<&str>,
    primaries: &mut Primaries,
    cancellation: &dyn Cancellation,
    take: &mut dyn FnMut(&[Row]) -> Result<()>,
) -> Result<()> {
    let may_start_again = primaries.is_cluster && part.info.kind() == DatasetKind::LiveIndex;
    let id_column = if let PartInfo::Catalog(info) = &part.info { Some(id_column(info)) } else { None };
    let mut keys_given = HashSet::new();
    let (mut cursor, mut node_of_cursor) = ("0".to_owned(), None);
    loop {
        require_not_cancelled(cancellation)?;
        let mut scan = cmd("RECO.SCAN");
        scan.arg(&part.key)
            .arg(&cursor)
            .arg("COUNT")
            .arg(ROWS_A_PAGE)
            .arg(label.map(|label| ("VERSION", label)));
        let answer = primaries.call_at(part.key.as_bytes(), &scan)?;
        let has_moved = node_of_cursor.as_ref().is_some_and(|node| *node != answer.node);
        node_of_cursor = Some(answer.node);
        if may_start_again && has_moved && cursor != "0" {
            cursor = "0".into();
            continue;
        }

        let (next_cursor, pairs): (String, Vec<(Vec<u8>, String)>) = from_redis_value(answer.reply?)?;
        let row = |(key, entries): (Vec<u8>, String)| Row {
            key: String::from_utf8_lossy(&key).into(),
            has_binary_key: str::from_utf8(&key).is_err(),
            entries,
            id_column: id_column.clone(),
        };
        let mut rows: Vec<_> = pairs.into_iter().map(row).collect();
        if may_start_again {
            rows.retain(|row| keys_given.insert(row.key.clone()));
        }
        let answered_at = Instant::now();
        take(&rows)?;
        if answered_at.elapsed() > SAFE_IDLE_TIME {
            primaries.hang_up();
        }
        if next_cursor == "0" {
            return Ok(());
        }
        cursor = next_cursor;
    }
}
