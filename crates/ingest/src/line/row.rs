//! Parses one record in any format, and adds its row to a batch.

use super::columns::{Columns, Content};
use super::entries::EntryParser;
use super::json::JsonFields;
use super::padding::drop_padding;
use super::spaced::Spaced;
use crate::options::ReadOptions;
use crate::table::Cut;
use crate::value::{Fault, bad, check_key, check_lone_key, is_null};
use reco_base::error::quoted;
use reco_core::index::{Batch, Interner};
use reco_protocol::options::IdMode;

/// The way in which every record of one file gives a key and entries.
pub struct Format {
    pub syntax: Syntax,
    /// Whether most keys have digits, so that a key such as `n/a` is a missing value and not a word.
    pub has_coded_keys: bool,
    /// Whether most ids have digits, with the same effect.
    pub has_coded_ids: bool,
}

/// Where a record has its key and its entries.
pub enum Syntax {
    Columns(Columns),
    Json(JsonFields),
    Spaced(Spaced),
}

/// The way in which a row's scores go, from its first entry to its last.
#[derive(Clone, Copy, PartialEq)]
pub enum Slope {
    /// The row has no two scores that differ.
    Level,
    Falling,
    Rising,
    /// The scores both rise and fall.
    Mixed,
}

/// What a record without a fault has given.
pub struct Line {
    /// How many entries the record's row has, without its padding.
    pub entries: usize,
    /// How many entries were left out as padding.
    pub padding: usize,
    pub slope: Slope,
}

/// A parser for records of one file, which turns each into a row of a batch.
pub struct RowParser<'a> {
    format: &'a Format,
    options: &'a ReadOptions,
    entries: EntryParser<'a>,
    cut: Cut<'a>,
}

impl<'a> RowParser<'a> {
    pub fn new(format: &'a Format, options: &'a ReadOptions, mode: IdMode, interner: &'a Interner) -> Self {
        let entries = EntryParser { mode, has_coded_ids: format.has_coded_ids, interner };
        Self { format, options, entries, cut: Cut::default() }
    }

    /// Adds the record's row to the batch. If the record has a fault, the batch is left as it was.
    #[inline]
    pub fn parse(&mut self, record: &'a [u8], batch: &mut Batch) -> Result<Line, Fault> {
        self.add_row(record, batch).inspect_err(|_| batch.drop_row())
    }

    #[inline]
    fn add_row(&mut self, record: &'a [u8], batch: &mut Batch) -> Result<Line, Fault> {
        match &self.format.syntax {
            Syntax::Columns(columns) => {
                columns.cutter.cut(record, &mut self.cut)?;
                columns.add_entries(record, &self.cut, &self.entries, batch)?;
                let is_guessed = matches!(columns.content, Content::List { is_guessed: true, .. });
                self.end_row(columns.key.map(|key| self.cut.cell(key)), is_guessed, batch)
            }
            Syntax::Json(fields) => {
                let key = fields.parse(record, &self.entries, batch)?;
                self.end_row(key.as_deref(), false, batch)
            }
            Syntax::Spaced(spaced) => {
                let [key, list] = spaced.split(record)?;
                self.entries.add_list(&list, spaced.syntax, spaced.scoring, batch)?;
                self.end_row(Some(&key), true, batch)
            }
        }
    }

    /// Checks the key, and ends the batch's open row with it or, if there is none, with the key that `ROW` gives. A key
    /// whose place `is_guessed` must not look like a list.
    #[inline(always)]
    fn end_row(&self, key: Option<&[u8]>, is_guessed: bool, batch: &mut Batch) -> Result<Line, Fault> {
        let (preset, mode) = (self.options.preset, self.entries.mode);
        let key = match key {
            None => self.options.row.as_deref().unwrap_or_default().as_bytes().into(),
            Some(key @ [_, ..]) if self.format.has_coded_keys && is_null(key) => {
                bad!("key {} is a missing value", quoted(key))
            }
            Some(key) if is_guessed => check_key(key, preset, mode)?,
            Some(key) => check_lone_key(key, preset, mode)?,
        };
        let padding = drop_padding(batch);
        let (entries, scores) = batch.open_row();
        let steps = scores.iter().zip(scores.iter().skip(1));
        let slope = match steps.fold((true, true), |(never_rises, never_falls), (a, b)| {
            (never_rises & (a >= b), never_falls & (a <= b))
        }) {
            (true, true) => Slope::Level,
            (true, false) => Slope::Falling,
            (false, true) => Slope::Rising,
            (false, false) => Slope::Mixed,
        };
        batch.end_row(&key);
        Ok(Line { entries, padding, slope })
    }
}
