//! Reads the rows of one kept version, from all of its shards or from one of its copies.

use crate::index::Index;
use crate::server::{Node, Primaries, SAFE_IDLE_TIME};
use crate::versions::Labels;
use anyhow::Result;
use redis::{cmd, from_redis_value};
use std::time::Instant;

/// The server ends a page sooner if its rows are long.
const ROWS_A_PAGE: usize = 1000;

/// A row's key, and its entries as JSON.
pub type ScannedRow = (String, String);

pub fn each_page(
    primaries: &mut Primaries,
    index: &Index,
    labels: &Labels,
    mut take: impl FnMut(&[ScannedRow]) -> Result<()>,
) -> Result<()> {
    for node in &mut primaries.nodes {
        let parts: Vec<_> = index.parts_to_read().iter().filter(|part| part.node == node.name).collect();
        for part in parts {
            each_page_of_key(node, &part.key, Some(labels[&part.key]), &mut take)?;
        }
        node.hang_up();
    }
    Ok(())
}

/// A live index has no label.
pub fn each_page_of_key(
    node: &mut Node,
    key: &str,
    label: Option<&str>,
    mut take: impl FnMut(&[ScannedRow]) -> Result<()>,
) -> Result<()> {
    let mut cursor = 0;
    loop {
        let mut scan = cmd("RECO.SCAN");
        scan.arg(key).arg(cursor).arg("COUNT").arg(ROWS_A_PAGE).arg(label.map(|label| ("VERSION", label)));
        let (next, rows): (u64, Vec<ScannedRow>) = from_redis_value(node.call(&scan)?)?;
        let answered_at = Instant::now();
        take(&rows)?;
        if next == 0 {
            return Ok(());
        }
        if answered_at.elapsed() > SAFE_IDLE_TIME {
            node.hang_up();
        }
        cursor = next;
    }
}
