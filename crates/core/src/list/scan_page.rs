//! Collects one page of `RECO.SCAN`, for a loaded or a live index.

/// The number of entries after which a page ends, even if it has fewer rows than were asked for. A row without entries
/// counts as one, so that a long stretch of such rows cannot hold the server up either.
const MOST_WORK: usize = 20_000;

/// One page of the rows of an index, with the cursor that leads to the next page.
#[derive(Default)]
pub struct ScanPage<'a> {
    /// Where the next page starts, or 0 if this page is the last.
    pub cursor: u64,
    /// Each row's id, and its JSON.
    pub rows: Vec<(&'a [u8], Vec<u8>)>,
    /// The entries counted so far against `MOST_WORK`.
    work: usize,
}

impl ScanPage<'_> {
    /// Whether the page must end here, because it has the `count` rows that were asked for, or too many entries.
    pub fn is_full(&self, count: usize) -> bool {
        self.rows.len() == count || self.work >= MOST_WORK
    }

    /// Counts a row's entries towards the limit of the page. A scan calls this for every row that it comes to, also for
    /// one that it leaves out for having no entries.
    pub fn count_row(&mut self, entries: usize) {
        self.work += entries.max(1);
    }
}
