//! Reads all the rows of an index, or all the items of a catalogue.

use crate::client::Client;
use crate::datasets::versions::{self, Choice};
use crate::datasets::{Row, Survey, scan, unlisted};
use crate::servers::Primaries;
use anyhow::{Context, Result, bail};

/// Gives `take_page` all the rows of the index with this key or short name, a page at a time. It reads the kept
/// version that has `label` or, without one, what reads see. An error of `take_page` ends the export, and can be
/// found again in the returned error by downcasting.
pub fn run(
    client: &Client,
    name: &str,
    label: Option<&str>,
    mut take_page: impl FnMut(&[Row]) -> Result<()>,
) -> Result<()> {
    let mut primaries = Primaries::find(&client.connection)?;
    let survey = Survey::take(&mut primaries, &client.scope)?;
    let index = match unlisted::find_by_name(name, &mut primaries, &client.scope) {
        Some(index) => index,
        None => survey.find(name)?.clone(),
    };
    let failure = || format!("cannot export {}", index.key);
    let choice = label.map_or(Choice::Current, Choice::Labelled);
    let labels = versions::labels(&survey, &index, choice).with_context(failure)?;
    let take_text = |rows: &[Row]| match rows.iter().find(|row| row.has_binary_key) {
        Some(row) => bail!("the id {:?} is not UTF-8, which JSON cannot hold", row.key),
        None => take_page(rows),
    };
    scan::each_page(&index, &labels, &mut primaries, client.cancellation, take_text).with_context(failure)
}
