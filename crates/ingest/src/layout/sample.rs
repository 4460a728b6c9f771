//! The lines that a layout is worked out from.

use crate::line::{
    MOST_BREAKS, cells, contains_any, has_digit, has_wide_gap, is_fraction, is_ignored, is_wrapped, trim,
};
use crate::text::Block;
use ahash::AHashSet;

const SAMPLE_LINES: usize = 100;
const SAMPLE_BYTES: usize = 64 << 10;
/// Among this many lines of shuffled pairs some key repeats, unless there are many millions of keys.
const LINES_FOR_REPEATS: usize = 10_000;

pub const MOST_HEADINGS: usize = 20;

/// In order of preference. The comma is late, because lists hold commas whatever the delimiter is.
pub const DELIMITERS: [u8; 6] = [b'\t', 1, b';', b'|', b',', b' '];

pub struct Sample<'a> {
    /// Without blank lines and comments.
    pub lines: Vec<Vec<u8>>,
    blocks: &'a [Block],
}

/// True if more than half of the items pass.
pub fn most<T>(items: impl IntoIterator<Item = T>, mut test: impl FnMut(T) -> bool) -> bool {
    let mut lead = 0;
    for item in items {
        lead += if test(item) { 1 } else { -1 };
    }
    lead > 0
}

/// True for lines such as `11;21,22`, whose commas come after the key and so belong to the list.
pub fn has_list_commas(lines: &[Vec<u8>]) -> bool {
    most(lines, |line| {
        let cells: Vec<_> = line.split(|&byte| byte == b',').collect();
        let is_csv = cells.iter().take(2).any(|cell| cell.starts_with(b"\""))
            || cells.last().is_some_and(|last| is_fraction(last));
        !is_csv && (contains_any(cells[0], b";|") || has_wide_gap(cells[0]))
    })
}

/// True if the line starts with an item, and ends inside a quoted name.
fn ends_inside_a_name(line: &[u8], delimiter: u8) -> bool {
    let mut cells = cells(line, delimiter);
    let key = cells.next().unwrap_or_default();
    let is_item = has_digit(&key) && !key.contains(&b' ') && line.contains(&delimiter);
    let has_list = cells.by_ref().any(|cell| cell.contains(&b':'));
    delimiter != b' ' && is_item && cells.left_open && !has_list
}

/// True if the last column or field has nothing in it.
fn ends_empty(line: &[u8]) -> bool {
    let line = line.strip_suffix(b"\r").unwrap_or(line);
    let endings = [",", "\t", ";", "|", "\"\"", "[]", "[]\"", "{}", "\\N", "NULL", "[]}", "null}"];
    endings.iter().any(|ending| line.ends_with(ending.as_bytes()))
}

impl<'a> Sample<'a> {
    pub fn of(blocks: &'a [Block]) -> Self {
        let mut lines = Self::records(data_lines(blocks));
        // Keys with nothing to show may have been sorted to the top.
        if lines.len() == SAMPLE_LINES && lines[MOST_HEADINGS..].iter().all(|line| ends_empty(line)) {
            let later =
                Self::records(data_lines(blocks).skip(SAMPLE_LINES).skip_while(|line| ends_empty(line)));
            if !later.is_empty() {
                lines.splice(MOST_HEADINGS.., later);
            }
        }
        Self { lines, blocks }
    }

    /// The lines of one record are joined, or the last of them could pass for a row with fewer columns.
    fn records(lines: impl Iterator<Item = &'a [u8]> + Clone) -> Vec<Vec<u8>> {
        let mut lines = lines.peekable();
        let (mut sample, mut bytes) = (Vec::new(), 0);
        while sample.len() < SAMPLE_LINES
            && bytes <= SAMPLE_BYTES
            && let Some(mut last) = lines.next()
        {
            let mut line = last.to_vec();
            let has_array = last.contains(&b'[');
            while has_array
                && is_wrapped(last)
                && let Some(next) = lines.next_if(|next| next.starts_with(b" "))
            {
                line.extend(next);
                last = next;
            }
            if line.contains(&b'"')
                && DELIMITERS.into_iter().any(|delimiter| ends_inside_a_name(&line, delimiter))
                && let Some(last) = lines.clone().take(MOST_BREAKS).position(|later| later.contains(&b'"'))
            {
                line.extend(lines.by_ref().take(last + 1).flatten());
            }
            bytes += line.len();
            sample.push(line);
        }
        sample
    }

    /// The comment right above the first line, without its `#`. NumPy writes a header there.
    pub fn last_comment(&self) -> Option<&'a [u8]> {
        let above = self.blocks.iter().flat_map(Block::lines).take_while(|line| is_ignored(line));
        above.filter_map(|line| trim(line).strip_prefix(b"#")).last()
    }

    /// Looks further than `lines`. The first `headings` of those are passed over wherever they stand.
    pub fn has_repeats(&self, delimiter: u8, column: usize, headings: usize) -> bool {
        let is_data = |line: &&[u8]| !self.lines[..headings].iter().any(|heading| heading == line);
        let mut seen = AHashSet::new();
        let lines = data_lines(self.blocks).take(LINES_FOR_REPEATS).filter(is_data);
        lines.filter_map(|line| cells(line, delimiter).nth(column)).any(|cell| !seen.insert(cell))
    }
}

fn data_lines(blocks: &[Block]) -> impl Iterator<Item = &[u8]> + Clone {
    blocks.iter().flat_map(Block::lines).filter(|line| !is_ignored(line))
}
