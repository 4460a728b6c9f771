//! A file's layout, from its sample.

use super::headings::is_heading;
use super::keys::{MOST_HEADINGS, has_dimension_keys, is_key_ambiguous, is_key_column};
use super::sample::first_lines;
use super::splitters::best_splitter;
use crate::line::{Splitter, trim};
use crate::options::ReadOptions;
use crate::presets::Kind;
use crate::text::Block;
use reco_base::error::{Result, fail};

#[derive(Clone, Debug)]
pub struct Layout {
    pub splitter: Splitter,
    /// The lines above the data. Part files and joined files repeat them.
    headings: Vec<Vec<u8>>,
}

impl Layout {
    /// `None` if the blocks hold only blank lines and comments.
    pub fn of(blocks: &[Block], file_name: &str, options: &ReadOptions) -> Result<Option<Self>> {
        let sample = first_lines(blocks);
        let sample: Vec<&[u8]> = sample.iter().map(Vec::as_slice).collect();
        if sample.is_empty() {
            return Ok(None);
        }
        let (splitter, rows) = best_splitter(&sample, options.kind);
        let other = options.kind.other();
        if is_rather(other, &sample, file_name, rows) {
            fail!("it looks like an {} file; load it with {}", other.name(), other.load_command());
        }
        let mut headings = Vec::new();
        // With no row at all, the first lines are no headings but bad lines, whose causes the user needs.
        if rows == 0 {
            return Ok(Some(Self { splitter, headings }));
        }
        if is_key_ambiguous(&sample, &splitter) {
            fail!(
                "the item could be in its first or its second column; add a first line of column \
                 names with item_id among them"
            );
        }
        for (at, line) in sample.iter().enumerate().take(MOST_HEADINGS) {
            if !is_heading(line, &sample[at + 1..], &splitter) {
                break;
            }
            headings.push(trim(line).to_vec());
        }
        Ok(Some(Self { splitter, headings }))
    }

    #[inline]
    pub fn is_heading(&self, line: &[u8]) -> bool {
        let line = trim(line);
        if self.headings.iter().any(|heading| heading == line) {
            return true;
        }
        // Most lines are told from `item_id` and `dimension_key` by their first byte.
        let may_name_columns = matches!(line, [b'i' | b'I' | b'd' | b'D' | b'"', ..]);
        may_name_columns && is_key_column(&self.splitter.key_cell(line))
    }
}

/// True if the file is of the `other` kind, and not of the one asked for, as which it reads `rows`.
fn is_rather(other: Kind, sample: &[&[u8]], file_name: &str, rows: usize) -> bool {
    // An i2i file without names and an interest file with scores differ only in what they are called.
    let is_named_other = file_name.starts_with(other.file_prefix());
    if !is_named_other && rows * 2 > sample.len() {
        return false;
    }
    let (_, other_rows) = best_splitter(sample, other);
    let reads_as_other = other_rows * 2 > sample.len().saturating_sub(1);
    if is_named_other {
        return reads_as_other;
    }
    // Nearly any two columns read as an interest file, so its keys must look the part too.
    reads_as_other && other_rows > rows && (other == Kind::I2i || has_dimension_keys(sample))
}
