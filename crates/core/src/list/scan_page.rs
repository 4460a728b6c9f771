//! One page of a scan over an index's rows.

/// A page ends early once it has this many entries, or has passed this many rows.
const MOST_WORK: usize = 50_000;

#[derive(Default)]
pub struct ScanPage<'a> {
    /// 0 after the last row.
    pub cursor: u64,
    /// Each row's id, and its JSON.
    pub rows: Vec<(&'a [u8], Vec<u8>)>,
    work: usize,
}

impl ScanPage<'_> {
    /// `count` is the number of rows asked for.
    pub fn is_full(&self, count: usize) -> bool {
        self.rows.len() == count || self.work >= MOST_WORK
    }

    /// For each row that the scan comes to, also one that it leaves out for having no entries.
    pub fn count_row(&mut self, entries: usize) {
        self.work += entries.max(1);
    }
}
