//! Reads the start of a file, and takes from it the text by which the whole file is judged.

use super::comments::{Comments, comment_in};
use super::delimiter::delimiter_of;
use super::header::MOST_HEADINGS;
use crate::files::Part;
use crate::text::{Block, Blocks, Dialect, require_no_document};
use crate::value::{contains_any, is_null, trim};
use reco_base::error::Result;

/// The number of records at which a sample ends.
const SAMPLE_RECORDS: usize = 100;
/// The size after which a sample ends, even if it has few records.
const SAMPLE_BYTES: usize = 64 << 10;
/// How much text is copied for the sample. It leaves room for the last record to have many lines.
const COPIED_BYTES: usize = 5 * SAMPLE_BYTES;

/// The start of a file.
pub struct Sample {
    /// The blocks that have been read. The caller must parse them like all that follow.
    pub blocks: Vec<Block>,
    pub dialect: Dialect,
    pub comments: Comments,
    /// A copy of the lines from which the sample's records are taken.
    text: Vec<u8>,
}

impl Sample {
    /// Reads blocks until they show what the file's data looks like, and works out the dialect. `names` are those of the
    /// columns that the user has chosen, which help to find it. Fails if the file is no table.
    pub fn read<'a>(
        source: &mut Blocks<'a, '_, impl Iterator<Item = Result<Part<'a>>>>,
        comments: Comments,
        names: &[String],
    ) -> Result<Self> {
        let shows_nothing = |line: &&[u8]| comments.ignores(line) || may_have_an_empty_list(line);
        let (mut blocks, mut bytes) = (Vec::new(), 0);
        loop {
            let wave = source.next_wave(Vec::new())?;
            let headings =
                if blocks.is_empty() { lines_of(&wave).skip(1).take(MOST_HEADINGS).count() } else { 0 };
            let is_enough =
                wave.is_empty() || !lines_of(&wave).skip(headings).all(|line| shows_nothing(&line));
            bytes += wave.iter().map(|block| block.text.capacity()).sum::<usize>();
            blocks.extend(wave);
            if is_enough || bytes > source.most_bytes_held() {
                break;
            }
        }

        // Rows with empty lists may have been sorted to the top. If the sample would have only such rows below its
        // possible headings, later lines take their place.
        let lines = || lines_of(&blocks).skip_while(|line| comments.ignores(line));
        let first_full = lines().skip(MOST_HEADINGS).position(|line| !shows_nothing(&line));
        let passed_over = first_full.filter(|&at| at + MOST_HEADINGS >= SAMPLE_RECORDS).unwrap_or(0);
        let mut text = Vec::new();
        for line in lines().take(MOST_HEADINGS).chain(lines().skip(MOST_HEADINGS + passed_over)) {
            if text.len() > COPIED_BYTES {
                break;
            }
            text.extend([line, b"\n"].concat());
        }

        let records = |dialect| first_records(&text, dialect, comments);
        let dialect = if are_json_objects(&records(Dialect::Json)) {
            Dialect::Json
        } else {
            require_no_document(lines().next().unwrap_or_default())?;
            Dialect::Delimited(delimiter_of(|delimiter| records(Dialect::Delimited(delimiter)), names))
        };
        source.recut(&mut blocks, dialect);
        Ok(Self { blocks, dialect, comments, text })
    }

    /// Returns the sample's records, including headings but without blank lines and comments.
    pub fn records(&self) -> Vec<&[u8]> {
        first_records(&self.text, self.dialect, self.comments)
    }

    /// Returns all the records of the blocks that have been read, without blank lines and comments.
    pub fn all_records(&self) -> impl Iterator<Item = &[u8]> {
        let records = self.blocks.iter().flat_map(|block| self.dialect.records(&block.text));
        records.filter(|record| !self.comments.ignores(record))
    }

    /// Returns the last comment above the file's first other line, without its `#`. NumPy writes a file's header as
    /// such a comment.
    pub(super) fn last_comment(&self) -> Option<&[u8]> {
        lines_of(&self.blocks).take_while(|line| self.comments.ignores(line)).filter_map(comment_in).last()
    }
}

fn lines_of(blocks: &[Block]) -> impl Iterator<Item = &[u8]> {
    blocks.iter().flat_map(Block::lines)
}

fn first_records(text: &[u8], dialect: Dialect, comments: Comments) -> Vec<&[u8]> {
    let mut bytes = 0;
    let fits = |record: &&[u8]| {
        bytes += record.len();
        bytes - record.len() <= SAMPLE_BYTES
    };
    dialect
        .records(text)
        .filter(|record| !comments.ignores(record))
        .take(SAMPLE_RECORDS)
        .take_while(fits)
        .collect()
}

/// Returns true if the records look like JSON Lines: at least half of them start with `{`, and at least one is a whole
/// object. A first line of only one bracket rules it out, because a JSON document starts that way.
fn are_json_objects(records: &[&[u8]]) -> bool {
    let objects = || records.iter().map(|record| trim(record)).filter(|record| record.starts_with(b"{"));
    objects().count() * 2 >= records.len()
        && objects().any(|record| serde_json::from_slice::<serde::de::IgnoredAny>(record).is_ok())
        && trim(records[0]).len() > 1
}

/// Guesses, before the file's dialect is known, whether a line is a key without entries: it has only one value, or its
/// last one is empty. In JSON, any empty value counts, unless the line has a list with something in it.
fn may_have_an_empty_list(line: &[u8]) -> bool {
    let has = |text: &str| memchr::memmem::find(line, text.as_bytes()).is_some();
    if line.starts_with(b"{") {
        let has_a_full_list = line.windows(2).any(|pair| pair[0] == b'[' && pair[1] != b']');
        return !has_a_full_list && (!has(",") || ["[]", "{}", "null", "\"\""].into_iter().any(has));
    }
    const DELIMITERS: &[u8] = b"\t\x01,;| ";
    let last = line.rsplit(|byte| DELIMITERS.contains(byte)).next().unwrap_or_default();
    !contains_any(line, DELIMITERS) || is_null(last) || last.iter().all(|byte| b"\"[]{}".contains(byte))
}
