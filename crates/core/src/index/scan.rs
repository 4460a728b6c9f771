//! Reads the rows of one version a page at a time, for `RECO.SCAN`.
//!
//! The server keeps nothing between pages. A cursor holds the place of the next row in its low 32 bits, and a hash of
//! the version above them, so a scan stays with its version even if another becomes current. A cursor is always below
//! 2⁵³, for clients that hold it in a double. In a cursor, the segments of a version's patches are numbered on from
//! those of its full load.

use super::render::Renderer;
use super::value::Index;
use super::version::Version;
use super::view::{View, ViewRow};
use crate::list::ScanPage;
use reco_base::error::{Result, error, fail, quoted};
use xxhash_rust::xxh3::xxh3_64_with_seed;

const VERSION_HASH_BITS: u32 = 21;

/// The hash by which a cursor names a version. It is the same on a replica and after a restart. It is never 0, so only
/// a new scan has the cursor 0.
fn hash_of(version: &Version) -> u64 {
    let made_at = version.patch.as_ref().map_or(version.loaded_at, |patch| patch.patched_at);
    let seed = made_at as u64 ^ u64::from(version.table) << 48;
    (xxh3_64_with_seed(version.label.as_bytes(), seed) >> (64 - VERSION_HASH_BITS)).max(1)
}

/// Gives one page of `RECO.SCAN`, of up to `count` rows. `index` is `None` for a missing key. A new scan, with the
/// cursor 0, reads the version that `label` names, or else the current one.
pub fn scan<'a>(
    index: Option<&'a Index>,
    cursor: u64,
    count: usize,
    label: Option<&str>,
) -> Result<ScanPage<'a>> {
    let version = scanned_version(index, cursor, label)?;
    let (Some(index), Some(version)) = (index, version) else { return Ok(ScanPage::default()) };
    let rows = rows_from(index.view_of(version), cursor as u32)
        .ok_or_else(|| error!("no scan gave the cursor {cursor}"))?;

    let mut page = ScanPage::default();
    let mut renderer = Renderer::new(true);
    for (place, row) in rows {
        if page.is_full(count) {
            page.cursor = hash_of(version) << 32 | u64::from(place);
            break;
        }
        page.count_row(row.map_or(0, |row| row.len()));
        if let Some(row) = row.filter(ViewRow::is_shown) {
            page.rows.push((row.id(), renderer.render(&row).to_vec()));
        }
    }
    Ok(page)
}

/// Gives the page that has only the row with this id, or no row. `label` is as for [`scan`].
pub fn scan_row<'a>(index: Option<&'a Index>, id: &[u8], label: Option<&str>) -> Result<ScanPage<'a>> {
    let mut page = ScanPage::default();
    if let Some((index, version)) = index.zip(scanned_version(index, 0, label)?)
        && let Some(row) = index.view_of(version).row(id).filter(ViewRow::is_shown)
    {
        page.rows.push((row.id(), Renderer::new(true).render(&row).to_vec()));
    }
    Ok(page)
}

/// Iterates over what a version's tables hold from a cursor's place on, and gives each row with its place. A row that
/// is not part of the version comes as `None`, so that a page ends after a limited number of those too. The result is
/// `None` if no row starts at that place.
fn rows_from(view: &View, place: u32) -> Option<impl Iterator<Item = (u32, Option<ViewRow<'_>>)>> {
    let (mut layers, mut next_start) = (Vec::new(), 0);
    for (level, layer) in view.layers.iter().enumerate() {
        let start = next_start;
        next_start += layer.table.segments.len() << 16;
        if next_start > start.max(place as usize) {
            let rows = layer.table.rows_from(place.saturating_sub(start as u32))?;
            layers.push(rows.map(move |row| (start as u32 + row.0, view.in_view(level, row))));
        }
    }
    (place == 0 || !layers.is_empty()).then(|| layers.into_iter().flatten())
}

/// Finds the version that a scan reads: the cursor's, or for a new scan the labelled or the current one. Gives `None`
/// if a new scan without a label finds no current version.
fn scanned_version<'a>(
    index: Option<&'a Index>,
    cursor: u64,
    label: Option<&str>,
) -> Result<Option<&'a Version>> {
    let manifest = index.map(Index::manifest);
    if cursor != 0 {
        let mut kept = manifest.iter().flat_map(|manifest| &manifest.versions);
        let Some(version) = kept.find(|version| hash_of(version) == cursor >> 32) else {
            fail!("the version that this cursor reads is no longer kept; start again from cursor 0");
        };
        if label.is_some_and(|label| label != version.label) {
            fail!("this cursor reads version {}", quoted(&version.label));
        }
        return Ok(Some(version));
    }
    let Some(label) = label else { return Ok(manifest.and_then(|manifest| manifest.current())) };
    let Some(manifest) = manifest else { fail!("there is no version {}; the index keeps []", quoted(label)) };
    manifest.require_version(label).map(Some)
}
