//! Reads all the rows of an index of either kind, a page at a time.

use super::dataset::Dataset;
use super::part::Part;
use super::versions::Labels;
use crate::caller::{Cancellation, require_not_cancelled};
use crate::servers::{Primaries, SAFE_IDLE_TIME};
use anyhow::Result;
use redis::{cmd, from_redis_value};
use std::collections::HashSet;
use std::time::Instant;

/// How many rows are asked for at a time. The server ends a page sooner if its rows are long.
const ROWS_A_PAGE: usize = 1000;

/// One row of an index.
#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    pub key: String,
    /// The row's entries as the text of a JSON array, such as `[[201,0.91],[102,0.84]]`.
    pub entries: String,
}

impl Row {
    /// Spells the row as one line of a JSON Lines file that loads back to the same row, without the line's end.
    pub fn to_json(&self) -> String {
        format!(r#"{{"key":{},"entries":{}}}"#, serde_json::json!(self.key), self.entries)
    }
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
/// A loaded version is the same on every node, so its cursor goes on working after a move. The cursor of a live index
/// holds only on the node that gave it. Its scan then starts again, and leaves out the rows that it has given already.
fn scan_part(
    part: &Part,
    label: Option<&str>,
    primaries: &mut Primaries,
    cancellation: &dyn Cancellation,
    take: &mut dyn FnMut(&[Row]) -> Result<()>,
) -> Result<()> {
    let may_start_again = primaries.is_cluster && !part.info.kind().is_loaded();
    let mut keys_given = HashSet::new();
    let (mut cursor, mut node_of_cursor) = (0_u64, None);
    loop {
        require_not_cancelled(cancellation)?;
        let mut scan = cmd("RECO.SCAN");
        scan.arg(&part.key)
            .arg(cursor)
            .arg("COUNT")
            .arg(ROWS_A_PAGE)
            .arg(label.map(|label| ("VERSION", label)));
        let answer = primaries.call_at(part.key.as_bytes(), &scan)?;
        let has_moved = node_of_cursor.as_ref().is_some_and(|node| *node != answer.node);
        node_of_cursor = Some(answer.node);
        if may_start_again && has_moved && cursor != 0 {
            cursor = 0;
            continue;
        }

        let (next_cursor, pairs): (u64, Vec<(String, String)>) = from_redis_value(answer.reply?)?;
        let mut rows: Vec<_> = pairs.into_iter().map(|(key, entries)| Row { key, entries }).collect();
        if may_start_again {
            rows.retain(|row| keys_given.insert(row.key.clone()));
        }
        let answered_at = Instant::now();
        take(&rows)?;
        if answered_at.elapsed() > SAFE_IDLE_TIME {
            primaries.hang_up();
        }
        if next_cursor == 0 {
            return Ok(());
        }
        cursor = next_cursor;
    }
}
