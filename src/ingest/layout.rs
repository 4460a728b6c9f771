//! Decides, once for a file and from its first lines, how lines split and which are headings.
//!
//! Each possible layout is tried on the sample, and the one that reads the most rows wins.

use super::Options;
use super::blocks::Block;
use super::entries::ListParser;
use super::fields::{MOST_BREAKS, Splitter, cells};
use super::ids::{Fault, IdMode, has_digit, trim};
use super::lines::{Line, is_ignored, parse_line};
use crate::error::{Result, fail};
use crate::index::{Batch, Interner, Kind};
use crate::number::is_plain_integer;

const SAMPLE_LINES: usize = 100;
const SAMPLE_BYTES: usize = 64 << 10;
const MOST_HEADINGS: usize = 20;

/// In order of preference. The comma is late, because lists hold commas whatever the delimiter is.
const DELIMITERS: [u8; 6] = [b'\t', 1, b';', b'|', b',', b' '];

/// Column names that are never a row's key.
const KEY_COLUMNS: [&str; 6] = ["item_id", "itemid", "dimension_key", "dimensionkey", "column1", "_c0"];

#[derive(Clone, Debug)]
pub struct Layout {
    pub splitter: Splitter,
    /// The lines above the data. Part files and joined files repeat them.
    headings: Vec<Vec<u8>>,
}

impl Layout {
    /// `None` if the blocks hold only blank lines and comments.
    pub fn of(blocks: &[Block], file_name: &str, options: &Options) -> Result<Option<Self>> {
        let sample = sample(blocks);
        let sample: Vec<&[u8]> = sample.iter().map(Vec::as_slice).collect();
        if sample.is_empty() {
            return Ok(None);
        }
        let (kind, other) = (options.kind, options.kind.other());
        let (splitter, rows) = best_splitter(&sample, kind);
        // An i2i file without names and an interest file with scores differ only in what they are called.
        let is_named_other = file_name.starts_with(other.file_prefix());
        if rows * 2 <= sample.len() || is_named_other {
            let other_rows = best_splitter(&sample, other).1;
            let is_telling = is_named_other || other == Kind::I2i || has_dimension_keys(&sample);
            if other_rows * 2 > sample.len().saturating_sub(1)
                && (other_rows > rows || is_named_other)
                && is_telling
            {
                fail!("it looks like an {} file; load it with {}", other.name(), other.load_command());
            }
        }
        if rows > 0 && is_key_ambiguous(&sample, &splitter) {
            fail!(
                "the item could be in its first or its second column; add a first line of column \
                 names with item_id among them"
            );
        }
        let is_heading = |&at: &usize| is_heading(sample[at], &sample[at + 1..], &splitter);
        let headings = (0..sample.len().min(MOST_HEADINGS)).take_while(is_heading);
        // If nothing below is a row either, they are bad lines, whose causes the user needs.
        let headings = headings.filter(|_| rows > 0).map(|at| trim(sample[at]).to_vec()).collect();
        Ok(Some(Self { splitter, headings }))
    }

    #[inline]
    pub fn is_heading(&self, line: &[u8]) -> bool {
        let line = trim(line);
        self.headings.iter().any(|heading| heading == line)
            || matches!(line, [b'i' | b'I' | b'd' | b'D' | b'"', ..])
                && is_key_column(&self.splitter.key_cell(line))
    }
}

/// The first lines. Those of a row whose quoted name has line breaks are joined, or the last of them
/// could pass for a row with fewer columns.
fn sample(blocks: &[Block]) -> Vec<Vec<u8>> {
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

fn is_key_column(cell: &[u8]) -> bool {
    KEY_COLUMNS.iter().any(|name| cell.eq_ignore_ascii_case(name.as_bytes()))
}

/// True for `platform:pc`, but not for `Exported: today`.
fn is_dimension(key: &[u8]) -> bool {
    let colon = memchr::memchr(b':', key);
    colon.is_some_and(|colon| {
        !key[..colon].contains(&b' ') && key.get(colon + 1).is_some_and(|&next| next != b' ')
    })
}

fn has_dimension_keys(sample: &[&[u8]]) -> bool {
    let first_word =
        |line: &&[u8]| line.split(|byte| DELIMITERS.contains(byte)).next().is_some_and(is_dimension);
    sample.iter().filter(|line| first_word(line)).count() * 2 > sample.len()
}

/// Parses a line as leniently as any option allows.
fn try_line(line: &[u8], splitter: &Splitter) -> Result<Line, Fault> {
    let lists = ListParser { kind: splitter.kind, mode: IdMode::Text, interner: &Interner::default() };
    parse_line(line, splitter, &lists, &mut Batch::default())
}

/// The best way to split the sample, and how many rows it reads.
fn best_splitter(sample: &[&[u8]], kind: Kind) -> (Splitter, usize) {
    let rows = |splitter: &Splitter| {
        let is_row = |line: &&&[u8]| {
            matches!(try_line(line, splitter), Ok(Line::Row { .. }) | Err(Fault::PastLimit(_)))
        };
        sample.iter().filter(is_row).count()
    };
    let has_list_column = |splitter: &Splitter, line: &[u8]| match splitter.delimiter {
        b' ' => line.contains(&b' '),
        delimiter => cells(line, delimiter).nth(splitter.list_column).is_some(),
    };
    let mut best: Option<(Splitter, usize)> = None;
    let mut plausible = None;
    for splitter in DELIMITERS.into_iter().flat_map(|delimiter| candidates(sample, kind, delimiter)) {
        let fitting = sample.iter().filter(|line| has_list_column(&splitter, line)).count();
        if fitting * 2 >= sample.len() {
            plausible = plausible.or(Some(splitter));
        }
        if fitting > best.map_or(0, |(_, rows)| rows)
            && let rows = rows(&splitter)
            && best.is_none_or(|(_, most)| rows > most)
        {
            best = Some((splitter, rows));
        }
    }
    // With no row to go by, the columns alone give the layout in which to explain the faults.
    let fallback = plausible.unwrap_or_else(|| candidates(sample, kind, b'\t')[0]);
    best.filter(|&(_, rows)| rows > 0).unwrap_or((fallback, 0))
}

fn candidates(sample: &[&[u8]], kind: Kind, delimiter: u8) -> Vec<Splitter> {
    let most_lines =
        |test: &dyn Fn(&[u8]) -> bool| sample.iter().filter(|line| test(line)).count() * 2 > sample.len();
    let key_column = if delimiter == b' ' { 0 } else { key_column(sample, delimiter) };
    let splitter = Splitter {
        kind,
        delimiter,
        key_column,
        list_column: key_column + 1,
        allows_later_columns: kind == Kind::I2i,
        has_wide_gaps: most_lines(&|line| memchr::memmem::find(trim(line), b"  ").is_some()),
    };
    match kind {
        _ if delimiter == b' ' => vec![splitter],
        Kind::I2i => [2, 1, 3].map(|after| Splitter { list_column: key_column + after, ..splitter }).into(),
        Kind::Interest => {
            // Later columns could be the rest of the list, unless lists are seen to stay in theirs.
            let holds_list = |line: &&[u8]| {
                cells(line, delimiter).nth(key_column + 1).is_some_and(|list| list.contains(&b','))
            };
            let has_later_columns =
                most_lines(&|line| cells(line, delimiter).skip(key_column + 2).any(|cell| !cell.is_empty()));
            let allows_later_columns =
                has_later_columns && has_dimension_keys(sample) && sample.iter().any(holds_list);
            vec![Splitter { allows_later_columns, ..splitter }]
        }
    }
}

/// The first column, unless the column names say otherwise, or it has none, as pandas' row numbers.
fn key_column(sample: &[&[u8]], delimiter: u8) -> usize {
    let named = |line: &&[u8]| cells(line, delimiter).take(4).position(|cell| is_key_column(&cell));
    let starts_unnamed = || {
        let mut names = cells(sample[0], delimiter);
        names.next().is_some_and(|name| name.is_empty())
            && names.take(2).filter(|name| !name.is_empty() && !name.contains(&b':')).count() == 2
    };
    sample.iter().take(MOST_HEADINGS).find_map(named).unwrap_or_else(|| starts_unnamed().into())
}

/// True if the first column may be row numbers or a date, and no column name says that it is not.
fn is_key_ambiguous(sample: &[&[u8]], splitter: &Splitter) -> bool {
    let is_numbered = |(number, line): (usize, &&[u8])| {
        let mut cells = cells(line, b',');
        cells.next().is_some_and(|cell| *cell == *number.to_string().as_bytes())
            && cells.next().is_some_and(|cell| is_plain_integer(&cell))
    };
    let has_row_numbers =
        splitter.list_column == 2 && sample.len() > 2 && sample.iter().enumerate().take(3).all(is_numbered);
    let is_named = sample.iter().take(MOST_HEADINGS).any(|line| is_key_column(&splitter.key_cell(line)));
    !is_named && (splitter.list_column > splitter.key_column + 2 || has_row_numbers)
}

/// Tells a title or column names from a first row, good or bad.
fn is_heading(line: &[u8], below: &[&[u8]], splitter: &Splitter) -> bool {
    let key = splitter.key_cell(line);
    if is_key_column(&key) {
        return true;
    }
    let parsed = try_line(line, splitter);
    match (splitter.kind, parsed) {
        (Kind::Interest, _) if is_dimension(&key) => false,
        (Kind::Interest, Ok(Line::Row { .. })) => names_columns(line, below, splitter),
        (Kind::I2i, Ok(Line::Row { .. })) | (_, Err(Fault::PastLimit(_))) => false,
        _ => {
            let is_item = has_digit(&key) && !key.contains(&b' ') && key != trim(line);
            let list = splitter.split(line).map(|fields| fields.list).unwrap_or_default();
            let is_numbered_column = list.len() == 1 && key.len() == 1;
            is_numbered_column || !(is_item || super::ids::starts_with_digit(&list) && !key.contains(&b' '))
        }
    }
}

/// Two words such as `key⇥items` read as a row of an interest file. They are none if neither is
/// like what the rows below hold.
fn names_columns(line: &[u8], below: &[&[u8]], splitter: &Splitter) -> bool {
    let ids = |list: &[u8]| list.split(|&byte| byte == b',').map(|id| trim(id).to_vec()).collect::<Vec<_>>();
    let Ok(ours) = splitter.split(line) else { return true };
    let rows: Vec<_> =
        below.iter().filter(|&&other| other != line).filter_map(|line| splitter.split(line).ok()).collect();
    let (our_ids, their_ids) =
        (ids(&ours.list), rows.iter().flat_map(|row| ids(&row.list)).collect::<ahash::AHashSet<_>>());
    let keys_differ = rows.iter().filter(|row| is_dimension(&row.key)).count() * 2 >= rows.len().max(1);
    let ids_have_digits = their_ids.iter().filter(|id| has_digit(id)).count() * 2 >= their_ids.len().max(1);
    let is_words = our_ids.iter().all(|id| !has_digit(id) || id.contains(&b' '))
        && (our_ids.len() == 1 || ours.list.contains(&b' '));
    let is_dated = our_ids.len() == 1 && ours.list.iter().filter(|byte| b"-/".contains(byte)).count() == 2;
    let is_numbered =
        (&*ours.key, &*ours.list) == (b"0", b"1") && !rows.iter().any(|row| is_plain_integer(&row.key));
    let is_foreign = !our_ids.iter().any(|id| is_plain_integer(id) || their_ids.contains(id));
    (is_numbered && !rows.is_empty())
        || (keys_differ && splitter.delimiter == b' ' && ours.key.contains(&b' '))
        || is_foreign && (keys_differ && (is_words || is_dated) || is_words && ids_have_digits)
}
