//! Reads the rows of one kept version, from all of its shards or from one of its copies.

use crate::index::Index;
use crate::server::{Answer, Primaries, SAFE_IDLE_TIME};
use crate::versions::Labels;
use anyhow::Result;
use redis::{cmd, from_redis_value};
use std::collections::HashSet;
use std::time::Instant;

/// The server ends a page sooner if its rows are long.
const ROWS_A_PAGE: usize = 1000;

/// A row's key, and its entries as JSON.
pub type ScannedRow = (String, String);

fn ask_for_page(primaries: &mut Primaries, key: &str, label: Option<&str>, cursor: u64) -> Result<Answer> {
    let mut scan = cmd("RECO.SCAN");
    scan.arg(key).arg(cursor).arg("COUNT").arg(ROWS_A_PAGE).arg(label.map(|label| ("VERSION", label)));
    primaries.call_at(key.as_bytes(), &scan)
}

/// Gives the next cursor.
fn pass_on(
    primaries: &mut Primaries,
    answer: Answer,
    take: impl FnOnce(Vec<ScannedRow>) -> Result<()>,
) -> Result<u64> {
    let (next, rows) = from_redis_value(answer.reply?)?;
    let answered_at = Instant::now();
    take(rows)?;
    if answered_at.elapsed() > SAFE_IDLE_TIME {
        primaries.hang_up();
    }
    Ok(next)
}

/// A version's cursor also holds on a node that its key has moved to.
pub fn each_page(
    primaries: &mut Primaries,
    index: &Index,
    labels: &Labels,
    mut take: impl FnMut(&[ScannedRow]) -> Result<()>,
) -> Result<()> {
    for part in index.parts_to_read() {
        let mut cursor = 0;
        loop {
            let answer = ask_for_page(primaries, &part.key, Some(labels[&part.key]), cursor)?;
            cursor = pass_on(primaries, answer, |rows| take(&rows))?;
            if cursor == 0 {
                break;
            }
        }
        primaries.hang_up();
    }
    Ok(())
}

/// A live index's cursor holds only on the node that gave it. If the key moves, the scan starts again, and leaves
/// out the rows that it has given.
pub fn each_live_page(
    primaries: &mut Primaries,
    key: &str,
    label: Option<&str>,
    mut take: impl FnMut(&[ScannedRow]) -> Result<()>,
) -> Result<()> {
    let may_move = primaries.is_cluster;
    let mut given = HashSet::new();
    let (mut cursor, mut node_of_cursor) = (0, None);
    loop {
        let answer = ask_for_page(primaries, key, label, cursor)?;
        let has_moved = node_of_cursor.replace(answer.node.clone()).is_some_and(|node| node != answer.node);
        if has_moved && cursor != 0 {
            cursor = 0;
            continue;
        }
        cursor = pass_on(primaries, answer, |mut rows| {
            rows.retain(|(id, _)| !may_move || given.insert(id.clone()));
            take(&rows)
        })?;
        if cursor == 0 {
            return Ok(());
        }
    }
}
