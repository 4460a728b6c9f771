//! Reads the start of a file, and takes from it the text by which the whole file is judged.

use super::comments::{Comments, comment_in};
use super::delimiter::delimiter_of;
use super::header::{MOST_HEADINGS, Row, row_of};
use crate::files::Part;
use crate::text::{Block, Blocks, Dialect, lines, require_no_document};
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
    /// The last comment above the first other line, without its `#`. NumPy writes a header as such a comment.
    pub(super) last_comment: Option<Vec<u8>>,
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
        let (mut blocks, mut bytes, mut last_wave) = (Vec::new(), 0, 0);
        while let wave = source.next_wave(Vec::new())?
            && !wave.is_empty()
        {
            // The first lines may be headings, which show nothing either.
            let headings =
                if blocks.is_empty() { lines_of(&wave).skip(1).take(MOST_HEADINGS).count() } else { 0 };
            let has_entries = lines_of(&wave).skip(headings).any(|line| !shows_nothing(line, comments));
            bytes += wave.iter().map(|block| block.text.capacity()).sum::<usize>();
            last_wave = blocks.len();
            blocks.extend(wave);
            if has_entries || bytes > source.most_bytes_held() {
                break;
            }
        }
        let (text, last_comment) = text_to_sample(&blocks, last_wave, comments);
        let dialect = dialect_of(&text, comments, names, None)?;
        source.recut(&mut blocks, dialect);
        Ok(Self { blocks, dialect, comments, last_comment, text })
    }

    /// Does what [`Self::read`] does for a file that must have a header, which `is_header` recognises. The delimiter is
    /// then the one that cuts that line into the most cells, whatever the lines below it hold.
    pub fn read_with_header<'a>(
        source: &mut Blocks<'a, '_, impl Iterator<Item = Result<Part<'a>>>>,
        is_header: impl Fn(&Row) -> bool,
    ) -> Result<Self> {
        let (mut blocks, comments) = (source.next_wave(Vec::new())?, Comments::NotIds);
        let text = copy_of(lines_of(&blocks).skip_while(|line| comments.ignores(line)));
        let delimiter_in = |line| {
            let rows = b"\t\x01,;|".iter().map(|&delimiter| (row_of(line, delimiter), delimiter));
            rows.filter(|(row, _)| row.len() > 1 && is_header(row)).max_by_key(|(row, _)| row.len())
        };
        let delimiter =
            lines(&text).take(MOST_HEADINGS).find_map(delimiter_in).map(|(_, delimiter)| delimiter);
        let dialect = dialect_of(&text, comments, &[], delimiter)?;
        source.recut(&mut blocks, dialect);
        Ok(Self { blocks, dialect, comments, last_comment: None, text })
    }

    /// Returns the sample's records, including headings but without blank lines and comments.
    pub fn records(&self) -> Vec<&[u8]> {
        first_records(&self.text, self.dialect, self.comments)
    }

    /// Returns up to `count` records from the start of the file, less any blank lines and comments among them.
    pub fn more_records(&self, count: usize) -> impl Iterator<Item = &[u8]> {
        let records = self.blocks.iter().flat_map(|block| self.dialect.records(&block.text));
        records.take(count).filter(|record| !self.comments.ignores(record))
    }
}

/// Works out a sample's dialect. The `delimiter` is taken if it is known and the text is not JSON.
fn dialect_of(text: &[u8], comments: Comments, names: &[String], delimiter: Option<u8>) -> Result<Dialect> {
    let records = |dialect| first_records(text, dialect, comments);
    if are_json_objects(&records(Dialect::Json)) {
        return Ok(Dialect::Json);
    }
    require_no_document(lines(text).next().unwrap_or_default())?;
    let guess = || delimiter_of(|delimiter| records(Dialect::Delimited(delimiter)), names);
    Ok(Dialect::Delimited(delimiter.unwrap_or_else(guess)))
}

/// Copies the lines by which the file is judged, and the last comment above them. `last_wave` is the index of the first block
/// that may have entries.
fn text_to_sample(blocks: &[Block], last_wave: usize, comments: Comments) -> (Vec<u8>, Option<Vec<u8>>) {
    let (mut rest, mut last_comment) = (lines_of(blocks).peekable(), None);
    while let Some(line) = rest.next_if(|line| comments.ignores(line)) {
        last_comment = comment_in(line).or(last_comment);
    }
    let top: Vec<_> = rest.by_ref().take(MOST_HEADINGS).collect();
    // Rows with empty lists may have been sorted to the top. If the sample would have only such rows below its possible
    // headings, later lines take their place.
    let is_empty = |line: &&[u8]| shows_nothing(line, comments);
    if rest.clone().take(SAMPLE_RECORDS - MOST_HEADINGS).all(|line| is_empty(&line)) {
        let mut later = if last_wave == 0 { rest.clone() } else { lines_of(&blocks[last_wave..]).peekable() };
        while later.next_if(is_empty).is_some() {}
        if later.peek().is_some() {
            rest = later;
        }
    }
    (copy_of(top.into_iter().chain(rest)), last_comment.map(Vec::from))
}

/// Copies as many of the lines as a sample needs.
fn copy_of<'a>(mut lines: impl Iterator<Item = &'a [u8]>) -> Vec<u8> {
    let mut text = Vec::new();
    while text.len() < COPIED_BYTES
        && let Some(line) = lines.next()
    {
        text.extend([line, b"\n"].concat());
    }
    text
}

fn lines_of(blocks: &[Block]) -> impl Iterator<Item = &[u8]> + Clone {
    blocks.iter().flat_map(|block| lines(&block.text))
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

/// Guesses, before the file's dialect is known, whether a line is ignored or is a key without entries: it has only one value, or its
/// last one is empty. In JSON, any empty value counts, unless the line has a list with something in it.
fn shows_nothing(line: &[u8], comments: Comments) -> bool {
    let has = |text: &str| memchr::memmem::find(line, text.as_bytes()).is_some();
    if line.starts_with(b"{") {
        let has_a_full_list = line.windows(2).any(|pair| pair[0] == b'[' && pair[1] != b']');
        return !has_a_full_list && (!has(",") || ["[]", "{}", "null", "\"\""].into_iter().any(has));
    }
    const DELIMITERS: &[u8] = b"\t\x01,;| ";
    let last = line.rsplit(|byte| DELIMITERS.contains(byte)).next().unwrap_or_default();
    comments.ignores(line)
        || !contains_any(line, DELIMITERS)
        || is_null(last)
        || last.iter().all(|byte| b"\"[]{}".contains(byte))
}
