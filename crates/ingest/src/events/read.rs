//! Runs the read of a whole file of events: settles its columns, parses each record, and decides whether the file is accepted.

use super::columns::Columns;
use super::history::{BadLines, Event, History};
use super::kinds::{Kinds, Weights};
use super::numbering::Numbering;
use crate::files::{Part, Progress};
use crate::names::Role;
use crate::options::ReadOptions;
use crate::table::{Comments, Cut, Cutter, Headings, Sample, Table};
use crate::text::{Block, Blocks, Dialect};
use crate::value::{Fault, bad, check_lone, is_null};
use reco_base::error::{Result, fail, quoted};
use reco_protocol::options::IdMode;
use std::borrow::Cow;
use std::io::Read;

const BAD_LINES_QUOTED: usize = 10;

/// Reads a file of events, which may be compressed. Fails if its columns cannot be told, if it has no events, or if too many
/// lines are bad.
///
/// Of the options, it uses only `columns`, `ids`, `encoding`, and the limits on bad lines, size and memory.
pub fn read(bytes: impl Read + Send, options: &ReadOptions, weights: Option<&Weights>) -> Result<History> {
    let progress = Progress::default();
    let mut blocks = Blocks::new(Part::only(bytes), options, &progress, 1);
    let sample = Sample::read(&mut blocks, Comments::NotIds, &options.columns)?;
    let mut reading = Reading::start(&Table::of(&sample, &options.columns)?, options, weights)?;
    let mut wave = sample.blocks;
    while !wave.is_empty() {
        for block in &wave {
            reading.add(block)?;
        }
        wave = blocks.next_wave(wave)?;
    }
    reading.finish(options.max_bad_percent)
}

/// The state of a read: how the records are parsed, and the events so far.
struct Reading<'a> {
    dialect: Dialect,
    headings: Headings,
    cutter: Cutter,
    /// The number of columns that each record must have.
    width: usize,
    columns: Columns,
    id_mode: IdMode,
    /// How many lines come before the next block.
    lines: u64,
    /// How many records have been read without a fault.
    good_records: usize,
    sessions: Numbering,
    items: Numbering,
    kinds: Kinds<'a>,
    /// The events, the counts and the names of the columns. The ids and the kinds are added at the end.
    history: History,
}

impl<'a> Reading<'a> {
    /// Works out from the table of a file's first records how all of them are read. It adds no events.
    fn start(table: &Table, options: &ReadOptions, weights: Option<&'a Weights>) -> Result<Self> {
        if table.rows.is_empty() {
            fail!("it has no events");
        }
        if table.columns.len() < 2 {
            fail!(
                "a line such as {} has one column, but an event has a session and an item",
                table.first_record()
            );
        }
        let columns = Columns::of(table, &options.columns, weights)?;
        let named: Vec<_> = [columns.session, columns.item].into_iter().chain(columns.times()).collect();
        let wanted: Vec<_> = named.iter().copied().chain(columns.user).chain(columns.kind).collect();
        let history = History {
            columns: named.iter().map(|&column| table.name_of(column)).collect(),
            user_column: columns.user.map(|column| table.name_of(column)),
            kind_column: columns.kind.map(|column| table.name_of(column)),
            has_named_sessions: matches!(table.role(columns.session), Some(Role::Session | Role::Order)),
            has_exact_times: columns.clock.as_ref().is_some_and(|clock| !clock.has_unknown_unit),
            ..History::default()
        };
        Ok(Self {
            dialect: table.sample.dialect,
            headings: table.headings.clone(),
            cutter: Cutter::new(table, &wanted),
            width: table.usual_cells(),
            columns,
            id_mode: options.ids,
            lines: 0,
            good_records: 0,
            sessions: Numbering::default(),
            items: Numbering::default(),
            kinds: Kinds::new(weights),
            history,
        })
    }

    /// Adds the events of a block, and counts its bad lines. Fails at a line that refuses the whole file.
    fn add(&mut self, block: &Block) -> Result<()> {
        let (mut records, mut cut) = (self.dialect.records(&block.text), Cut::default());
        while let (line, Some(record)) = (self.lines + records.lines + 1, records.next()) {
            match self.add_record(record, &mut cut) {
                Ok(()) => {}
                Err(Fault::Fatal(cause)) => fail!("line {line}: {cause}"),
                Err(Fault::Bad(cause)) => {
                    let BadLines { count, quoted } = &mut self.history.bad_lines;
                    *count += 1;
                    quoted.extend((*count <= BAD_LINES_QUOTED).then(|| format!("line {line}: {cause}")));
                }
            }
        }
        self.lines += records.lines;
        Ok(())
    }

    /// Adds the events of a record. If one of a list of events has a fault, those before it stay.
    fn add_record<'r>(&mut self, record: &'r [u8], cut: &mut Cut<'r>) -> Result<(), Fault> {
        if Comments::NotIds.ignores(record) || self.headings.include(record)? {
            return Ok(());
        }
        self.cutter.cut(record, cut)?;
        self.cutter.require_width(record, cut, self.width)?;
        if cut.elements.is_empty() {
            self.add_event(record, cut)?;
        }
        let mut elements = std::mem::take(&mut cut.elements);
        elements.sort_by_key(|&(position, ..)| position);
        for event in elements.chunk_by_mut(|a, b| a.0 == b.0) {
            event.iter_mut().for_each(|(_, column, value)| std::mem::swap(&mut cut.cells[*column], value));
            self.add_event(record, cut)?;
            event.iter().for_each(|&(_, column, _)| cut.cells[column] = Cow::default());
        }
        cut.elements = elements;
        self.good_records += 1;
        Ok(())
    }

    fn add_event(&mut self, record: &[u8], cut: &Cut) -> Result<(), Fault> {
        let Columns { session, user, item, ref clock, kind } = self.columns;
        let time = clock.as_ref().map_or(Ok(0), |clock| clock.read(cut, record));
        // A line that has lost its time as well as its item is a broken one. JSON shows by itself that it is whole.
        if is_null(cut.cell(item)) && (time.is_ok() || self.dialect == Dialect::Json) {
            self.history.without_item += 1;
            return Ok(());
        }
        // `IDS INT` is a rule for items, but it may also have to undo the floats of a column of sessions. `IDS TEXT` applies
        // to both, so that any session can be accepted.
        let session = match id_of("session", cut.cell(session), self.id_mode, record) {
            Ok(id) if self.id_mode != IdMode::Int || cut.cell(session).contains(&b'.') => id,
            _ => id_of(
                "session",
                cut.cell(session),
                if self.id_mode == IdMode::Text { IdMode::Text } else { IdMode::Auto },
                record,
            )?,
        };
        let (item, unix_micros) = (id_of("item", cut.cell(item), self.id_mode, record)?, time?);
        if self.history.events.len() == u32::MAX as usize {
            return Err(Fault::Fatal(format!("a file may have at most {} events", u32::MAX)));
        }
        let Some(kind) = kind.map_or(Some(0), |kind| self.kinds.count(cut.cell(kind))) else { return Ok(()) };
        let session = match user {
            Some(user) => self.sessions.number_of(&[cut.cell(user), &session].join(&b'.')),
            None => self.sessions.number_of(&session),
        };
        self.history.events.push(Event { session, item: self.items.number_of(&item), kind, unix_micros });
        Ok(())
    }

    /// Sorts the events by time, and returns them as a history. Fails if there are none, or if too many lines were bad.
    fn finish(self, max_bad_percent: f64) -> Result<History> {
        let is_for_a_shop = self.kinds.are_a_shops();
        let mut history = History {
            sessions: self.sessions.into_ids(),
            items: self.items.into_ids(),
            kinds: self.kinds.counts,
            ..self.history
        };
        let BadLines { count, quoted: first } = &history.bad_lines;
        let lines = self.good_records + count;
        if *count as f64 * 100.0 > max_bad_percent * lines as f64 {
            fail!("{count} of {lines} lines are bad (limit {max_bad_percent}%); {}", first[0]);
        }
        match &history.kinds[..] {
            _ if !history.events.is_empty() => {}
            [] => fail!("it has no events with an item in the column {}", quoted(&history.columns[1])),
            // The caller knows the shop's events, and so can say more.
            _ if is_for_a_shop => {}
            kinds => {
                let kinds: Vec<_> = kinds.iter().take(20).map(|count| &count.kind[..]).collect();
                fail!(
                    "it has no events of a kind that is to be learned; its kinds are {}",
                    quoted(kinds.join(","))
                )
            }
        }
        history.events.sort_by_key(|event| event.unix_micros);
        Ok(history)
    }
}

/// Checks the id of a session or an item, and returns the id as it is stored. `what` says which of the two it is, for
/// messages. A placeholder such as `NULL` or `undefined` makes the line bad, since all the visitors with that session would
/// otherwise count as one.
fn id_of<'a>(what: &str, cell: &'a [u8], mode: IdMode, record: &[u8]) -> Result<Cow<'a, [u8]>, Fault> {
    if is_null(cell) {
        bad!("{} has no {what}", quoted(record));
    }
    // An id that is too long refuses an index file, but in a log of events it only makes its line bad.
    check_lone(what, cell, mode).map_err(|(Fault::Bad(cause) | Fault::Fatal(cause))| Fault::Bad(cause))
}
