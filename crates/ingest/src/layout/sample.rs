//! Takes the sample of lines from which a file's layout is worked out, and has the helpers that all its readings share.

use crate::line::{
    MOST_BREAKS, cells, contains_any, has_digit, has_wide_gap, is_fraction, is_ignored, is_wrapped, trim,
};
use crate::text::Block;
use ahash::AHashSet;

/// The number of lines at which a sample ends.
const SAMPLE_LINES: usize = 100;
/// The size after which a sample ends, even if it has few lines.
const SAMPLE_BYTES: usize = 64 << 10;
/// How many lines are searched for a repeated key. Even if pairs are shuffled, some key repeats among so many, unless
/// the file has many millions of keys.
const LINES_FOR_REPEATS: usize = 10_000;

/// The most lines of titles and column names that a file may have above its data.
pub const MOST_HEADINGS: usize = 20;

/// The bytes that may separate columns, in order of preference. Byte 1 is Hive's. The comma comes late, because lists
/// hold commas whatever the delimiter is.
pub const DELIMITERS: [u8; 6] = [b'\t', 1, b';', b'|', b',', b' '];

/// The first lines of a file, from which its layout is worked out.
pub struct Sample<'a> {
    /// The sampled lines, including headings but without blank lines and comments. A row that takes several lines of
    /// the file is joined into one.
    pub lines: Vec<Vec<u8>>,
    /// The blocks from which the lines were taken, for the checks that look further.
    blocks: &'a [Block],
}

/// Returns true if more than half of the items pass the test. It is false if there are no items.
pub fn most<T>(items: impl IntoIterator<Item = T>, mut test: impl FnMut(T) -> bool) -> bool {
    let mut lead = 0;
    for item in items {
        lead += if test(item) { 1 } else { -1 };
    }
    lead > 0
}

/// Returns true if on most lines the commas belong to a list, and do not separate columns. That shows in another
/// delimiter before the first comma, as in `11;21,22`.
pub fn has_list_commas(lines: &[Vec<u8>]) -> bool {
    most(lines, |line| {
        let cells: Vec<_> = line.split(|&byte| byte == b',').collect();
        let is_csv = cells.iter().take(2).any(|cell| cell.starts_with(b"\""))
            || cells.last().is_some_and(|last| is_fraction(last));
        !is_csv && (contains_any(cells[0], b";|") || has_wide_gap(cells[0]))
    })
}

/// Returns true if the line, cut at `delimiter`, starts with an item's id and ends inside a quoted name, before any
/// list.
fn ends_inside_a_name(line: &[u8], delimiter: u8) -> bool {
    let mut cells = cells(line, delimiter);
    let key = cells.next().unwrap_or_default();
    let is_item = has_digit(&key) && !key.contains(&b' ') && line.contains(&delimiter);
    let has_list = cells.by_ref().any(|cell| cell.contains(&b':'));
    delimiter != b' ' && is_item && cells.left_open && !has_list
}

/// Returns true if the line's last column or JSON field is empty or null, as in a row with an empty list.
fn ends_empty(line: &[u8]) -> bool {
    let line = line.strip_suffix(b"\r").unwrap_or(line);
    let endings = [",", "\t", ";", "|", "\"\"", "[]", "[]\"", "{}", "\\N", "NULL", "[]}", "null}"];
    endings.iter().any(|ending| line.ends_with(ending.as_bytes()))
}

impl<'a> Sample<'a> {
    /// Takes the sample from a file's first blocks.
    pub fn of(blocks: &'a [Block]) -> Self {
        let mut lines = Self::records(data_lines(blocks));
        // Rows with empty lists may have been sorted to the top, and show nothing of the layout. If the sample has only
        // such rows below its possible headings, later lines take their place.
        if lines.len() == SAMPLE_LINES && lines[MOST_HEADINGS..].iter().all(|line| ends_empty(line)) {
            let later =
                Self::records(data_lines(blocks).skip(SAMPLE_LINES).skip_while(|line| ends_empty(line)));
            if !later.is_empty() {
                lines.splice(MOST_HEADINGS.., later);
            }
        }
        Self { lines, blocks }
    }

    /// Copies lines until the sample is full, and joins those that belong to one row: a wrapped NumPy array, or a
    /// quoted name with line breaks. Left apart, the last such line could pass for a row with fewer columns.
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

    /// Returns the last comment above the file's first other line, without its `#`. NumPy writes a file's header as
    /// such a comment.
    pub fn last_comment(&self) -> Option<&'a [u8]> {
        let above = self.blocks.iter().flat_map(Block::lines).take_while(|line| is_ignored(line));
        above.filter_map(|line| trim(line).strip_prefix(b"#")).last()
    }

    /// Returns true if some value appears twice in this column. It searches up to [`LINES_FOR_REPEATS`] lines, which is
    /// far more than the sample has. `headings` is how many of the sample's first lines are headings; copies of those
    /// are passed over wherever they stand.
    pub fn has_repeats(&self, delimiter: u8, column: usize, headings: usize) -> bool {
        let is_data = |line: &&[u8]| !self.lines[..headings].iter().any(|heading| heading == line);
        let mut seen = AHashSet::new();
        let lines = data_lines(self.blocks).take(LINES_FOR_REPEATS).filter(is_data);
        lines.filter_map(|line| cells(line, delimiter).nth(column)).any(|cell| !seen.insert(cell))
    }
}

/// Returns the blocks' lines, without blank lines and comments.
fn data_lines(blocks: &[Block]) -> impl Iterator<Item = &[u8]> + Clone {
    blocks.iter().flat_map(Block::lines).filter(|line| !is_ignored(line))
}
