//! Parses one line in any format and adds its row to a batch, and recognises the lines that hold no data.

use super::entries::EntryParser;
use super::fault::Fault;
use super::format::Format;
use super::ids::{check_key, check_lone_key};
use super::splitter::Splitter;
use super::words::trim;
use crate::options::ReadOptions;
use reco_core::index::{Batch, EntryOrder, Interner};
use reco_protocol::options::IdMode;
use reco_protocol::presets::Kind;

/// Returns true for a line that holds no data: a blank line, a spreadsheet's empty row such as `,,,`, or a comment that
/// starts with `#`. A line that starts with `#N/A` is no comment, because that is how a spreadsheet writes a missing
/// key.
#[inline]
pub fn is_ignored(line: &[u8]) -> bool {
    let line = trim(line);
    match line.strip_prefix(b"\"").unwrap_or(line) {
        comment @ [b'#', ..] => !comment.starts_with(b"#N/A"),
        _ => line.iter().all(|byte| b" \t,;\"\x01".contains(byte)),
    }
}

/// Returns true if a line that is ignored as a comment would also parse as a row, as `#summer⇥21,22` would. The report
/// mentions such lines, because the `#` may be part of a key.
pub fn commented_row(line: &[u8], parser: &RowParser) -> bool {
    let line = trim(line);
    let has_key =
        matches!(line.strip_prefix(b"\"").unwrap_or(line), [b'#', next, ..] if !b" #".contains(next));
    has_key && matches!(parser.parse(line, &mut Batch::default()), Ok(Line::Row { .. }))
}

/// The outcome of parsing a line that has no fault.
pub enum Line {
    /// The line has at least one entry. `is_sorted` is true if no score is better than one before it.
    Row { is_sorted: bool },
    /// The line has a key and an empty list.
    Empty,
}

/// A parser for the lines of one file, which turns each into a row of a batch.
pub struct RowParser<'a> {
    format: &'a Format,
    preset: Option<Kind>,
    /// Whether the lowest score is the best, as with `ASCENDING`.
    is_lowest_best: bool,
    entries: EntryParser<'a>,
}

impl<'a> RowParser<'a> {
    pub fn new(format: &'a Format, options: &ReadOptions, mode: IdMode, interner: &'a Interner) -> Self {
        let is_lowest_best = options.shaping.order == EntryOrder::LowestFirst;
        Self { format, preset: options.preset, is_lowest_best, entries: EntryParser { mode, interner } }
    }

    /// Adds the line's row to the batch. If the line has a fault, the batch is left as it was.
    #[inline]
    pub fn parse(&self, line: &[u8], batch: &mut Batch) -> Result<Line, Fault> {
        let parsed = self.add_row(line, batch);
        if parsed.is_err() {
            batch.drop_row();
        }
        parsed
    }

    fn add_row(&self, line: &[u8], batch: &mut Batch) -> Result<Line, Fault> {
        let key = match self.format {
            Format::Lists(splitter) => return self.add_key_and_list(line, splitter, batch),
            Format::Columns(columns) => columns.parse(line, &self.entries, batch)?,
            Format::Json(fields) => fields.parse(line, &self.entries, batch)?,
        };
        Ok(self.end_row(&check_lone_key(&key, self.preset, self.entries.mode)?, batch))
    }

    fn add_key_and_list(&self, line: &[u8], splitter: &Splitter, batch: &mut Batch) -> Result<Line, Fault> {
        let fields = splitter.split(line)?;
        let key = check_key(&fields.key, self.preset, self.entries.mode);
        if let Err(fault @ Fault::Bad(_)) = key {
            return Err(fault);
        }
        // A key that is too long refuses the whole file, but only if the line is otherwise good. So the list is parsed
        // before that fault is returned.
        self.entries.add_list(&fields.list, splitter.syntax, splitter.scoring, batch)?;
        Ok(self.end_row(&key?, batch))
    }

    /// Ends the batch's open row with this key, and says whether the row is empty and whether it is sorted.
    #[inline]
    fn end_row(&self, key: &[u8], batch: &mut Batch) -> Line {
        let (ids, scores) = batch.open_row();
        let is_sorted =
            if self.is_lowest_best { scores.is_sorted() } else { scores.is_sorted_by(|a, b| a >= b) };
        let line = if ids == 0 { Line::Empty } else { Line::Row { is_sorted } };
        batch.end_row(key);
        line
    }
}
