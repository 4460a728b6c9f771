//! The lines that a layout is worked out from.

use super::keys::DELIMITERS;
use super::splitters::candidates;
use crate::line::{MOST_BREAKS, Splitter, has_digit, is_ignored};
use crate::presets::Kind;
use crate::text::Block;

const SAMPLE_LINES: usize = 100;

const SAMPLE_BYTES: usize = 64 << 10;

/// The first lines. Those of a row whose quoted name has line breaks are joined, or the last of them
/// could pass for a row with fewer columns.
pub fn first_lines(blocks: &[Block]) -> Vec<Vec<u8>> {
    let breaks_off = |line: &[u8], delimiter| {
        let splitter = Splitter { list_column: 2, ..candidates(&[line], Kind::I2i, delimiter)[0] };
        let key = splitter.key_cell(line);
        splitter.is_continued(line) && has_digit(&key) && line.contains(&delimiter) && !key.contains(&b' ')
    };
    let mut lines = blocks.iter().flat_map(Block::lines).filter(|line| !is_ignored(line));
    let (mut sample, mut bytes) = (Vec::new(), 0);
    while sample.len() < SAMPLE_LINES
        && bytes <= SAMPLE_BYTES
        && let Some(line) = lines.next()
    {
        let mut line = line.to_vec();
        if line.contains(&b'"')
            && DELIMITERS.into_iter().any(|delimiter| breaks_off(&line, delimiter))
            && let Some(last) = lines.clone().take(MOST_BREAKS).position(|later| later.contains(&b'"'))
        {
            line.extend(lines.by_ref().take(last + 1).flatten());
        }
        bytes += line.len();
        sample.push(line);
    }
    sample
}
