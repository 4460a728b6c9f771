//! Runs the read of a whole file of events: settles its format, parses each line, and decides whether the file is
//! accepted.

use super::columns::Columns;
use super::delimited::Delimited;
use super::history::{BadLines, Event, History, Numbering};
use super::json;
use super::time::TimeForm;
use crate::files::{Part, Progress};
use crate::layout::{require_no_document, require_text};
use crate::line::{Fault, check_lone, is_ignored, is_null, trim};
use crate::options::ReadOptions;
use crate::text::{Block, Blocks};
use reco_base::error::{Result, fail, quoted};
use reco_protocol::options::IdMode;
use std::borrow::Cow;
use std::io::Read;

const BAD_LINES_QUOTED: usize = 10;

/// Reads a file of events, which may be compressed. Fails if its columns cannot be told, if it has no events, or if too
/// many lines are bad.
///
/// Of the options, it uses only `columns`, `ids`, `encoding`, and the limits on bad lines, size and memory.
pub fn read(bytes: impl Read + Send, options: &ReadOptions) -> Result<History> {
    let progress = Progress::default();
    let mut blocks = Blocks::new(Part::only(bytes), options, &progress, 1);
    let mut wave = blocks.next_wave(Vec::new(), None)?;
    let mut reading = Reading::start(&wave, options)?;
    while !wave.is_empty() {
        for block in &wave {
            reading.add(block)?;
        }
        wave = blocks.next_wave(wave, None)?;
    }
    reading.finish(options.max_bad_percent)
}

/// Returns true for a line that holds no event because it is blank or a comment. A `#` right before a digit or a letter
/// starts no comment, because a session may be called `#1001`, as orders often are.
fn is_blank_or_comment(line: &[u8]) -> bool {
    let line = trim(line);
    let may_be_an_id =
        matches!(line.strip_prefix(b"\"").unwrap_or(line), [b'#', b'0'..=b'9' | b'A'..=b'z', ..]);
    is_ignored(line) && !may_be_an_id
}

/// The way in which the lines of a file of events are cut into fields.
enum Syntax {
    Delimited(Delimited, Columns),
    Json,
}

/// The state of a read: how the lines are parsed, and the events so far.
struct Reading {
    syntax: Syntax,
    /// The names or numbers of the columns of the session, the item and any time. In JSON, they are the fields' paths.
    columns: Vec<String>,
    time_form: TimeForm,
    id_mode: IdMode,
    /// How many lines of titles and column names are still to be skipped.
    headings_left: usize,
    /// The number of the line that is being read, counted from 1.
    line_number: usize,
    sessions: Numbering,
    items: Numbering,
    events: Vec<Event>,
    bad_lines: BadLines,
}

impl Reading {
    /// Works out from a file's first blocks how all its lines are read. It adds no events, so these blocks must then be
    /// passed to [`Self::add`] like any others.
    fn start(first: &[Block], options: &ReadOptions) -> Result<Self> {
        let lines: Vec<_> =
            first.iter().flat_map(Block::lines).filter(|line| !is_blank_or_comment(line)).collect();
        if lines.is_empty() {
            fail!("it has no events");
        }
        require_text(&first[0].text)?;
        let chosen = options.columns.as_ref();
        let (delimited, sample, headings) = if json::are_objects(&lines) {
            (None, json::sample_of(&lines)?, 0)
        } else {
            require_no_document(lines[0])?;
            let (delimited, sample, headings) = Delimited::of(&lines, chosen)?;
            (Some(delimited), sample, headings)
        };
        let columns = sample.choose(chosen)?;
        let used = [columns.session, columns.item].into_iter().chain(columns.time);
        Ok(Self {
            syntax: delimited.map_or(Syntax::Json, |delimited| Syntax::Delimited(delimited, columns)),
            columns: used.map(|at| sample.name_of(at)).collect(),
            time_form: TimeForm::of(&columns.time.map_or(Vec::new(), |at| sample.column(at)))?,
            id_mode: options.ids,
            headings_left: headings,
            line_number: 0,
            sessions: Numbering::default(),
            items: Numbering::default(),
            events: Vec::new(),
            bad_lines: BadLines::default(),
        })
    }

    /// Adds the events of a block, and counts its bad lines. Fails at a line that refuses the whole file.
    fn add(&mut self, block: &Block) -> Result<()> {
        let mut lines = block.lines();
        while let Some(line) = lines.next() {
            self.line_number += 1;
            if is_blank_or_comment(line) {
                continue;
            }
            if self.headings_left > 0 {
                self.headings_left -= 1;
                continue;
            }
            let continued = match &self.syntax {
                Syntax::Delimited(delimited, _) => delimited.continued(line, lines.clone()),
                Syntax::Json => None,
            };
            match self.add_line(continued.as_ref().map_or(line, |(whole, _)| whole)) {
                Ok(()) => {}
                Err(Fault::Bad(cause)) => self.count_bad_line(&cause),
                Err(Fault::Fatal(cause)) => fail!("line {}: {cause}", self.line_number),
            }
            if let Some((_, more)) = continued {
                lines.nth(more - 1);
                self.line_number += more;
            }
        }
        Ok(())
    }

    fn count_bad_line(&mut self, cause: &str) {
        self.bad_lines.count += 1;
        if self.bad_lines.quoted.len() < BAD_LINES_QUOTED {
            self.bad_lines.quoted.push(format!("line {}: {cause}", self.line_number));
        }
    }

    fn add_line(&mut self, line: &[u8]) -> Result<(), Fault> {
        let (cells, Columns { session, item, time }) = match &self.syntax {
            Syntax::Json => {
                let in_order = Columns { session: 0, item: 1, time: self.columns.get(2).map(|_| 2) };
                (json::fields(line, &self.columns)?, in_order)
            }
            Syntax::Delimited(delimited, columns) => {
                let cells = delimited.cells(line)?;
                if delimited.is_header_again(&cells)? {
                    return Ok(());
                }
                (cells, *columns)
            }
        };
        // `IDS INT` is a rule for items, and does not apply to sessions. `IDS TEXT` does, so that any session can be
        // accepted.
        let session_mode = if self.id_mode == IdMode::Text { IdMode::Text } else { IdMode::Auto };
        let session = id_of("session", &cells[session], session_mode, line)?;
        let item = id_of("item", &cells[item], self.id_mode, line)?;
        let unix_micros = time.map_or(Ok(0), |at| self.time_of(&cells[at], line))?;
        if self.events.len() == u32::MAX as usize {
            return Err(Fault::Fatal(format!("a file may have at most {} events", u32::MAX)));
        }
        let (session, item) = (self.sessions.number_of(&session), self.items.number_of(&item));
        self.events.push(Event { session, item, unix_micros });
        Ok(())
    }

    fn time_of(&self, text: &[u8], line: &[u8]) -> Result<i64, Fault> {
        self.time_form.read(text).ok_or_else(|| {
            let (text, line) = (quoted(text), quoted(line));
            Fault::Bad(format!(
                "the time {text} is neither a Unix time in full nor like 2026-01-31 23:59:59, in {line}"
            ))
        })
    }

    /// Sorts the events by time, and returns them as a history. Fails if there are none, or if too many lines were bad.
    fn finish(self, max_bad_percent: f64) -> Result<History> {
        let Self { mut events, bad_lines, columns, .. } = self;
        let lines = events.len() + bad_lines.count;
        if bad_lines.count as f64 * 100.0 > max_bad_percent * lines as f64 {
            let (count, first) = (bad_lines.count, &bad_lines.quoted[0]);
            fail!("{count} of {lines} lines are bad (limit {max_bad_percent}%); {first}");
        }
        if events.is_empty() {
            fail!("it has no events");
        }
        events.sort_by_key(|event| event.unix_micros);
        Ok(History {
            events,
            sessions: self.sessions.into_ids(),
            items: self.items.into_ids(),
            columns,
            bad_lines,
        })
    }
}

/// Checks the id of a session or an item, and returns the id as it is stored. `what` says which of the two it is, for
/// messages. A placeholder such as `NULL` or `undefined` makes the line bad, since all the visitors with that session
/// would otherwise count as one.
fn id_of<'a>(what: &str, cell: &'a [u8], mode: IdMode, line: &[u8]) -> Result<Cow<'a, [u8]>, Fault> {
    if is_null(cell) || cell == b"(not set)" || cell == b"undefined" {
        return Err(Fault::Bad(format!("{} has no {what}", quoted(line))));
    }
    // An id that is too long refuses an index file, but in a log of events it only makes its line bad.
    check_lone(what, cell, mode).map_err(|(Fault::Bad(cause) | Fault::Fatal(cause))| Fault::Bad(cause))
}
