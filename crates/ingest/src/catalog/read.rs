//! Runs the read of a whole product file, and decides whether it is accepted.

use super::expected::Expected;
use super::header::{IdChoice, Layout, name_of, require_room_for_field};
use super::items::Items;
use super::number_columns::file_has_decimal_commas;
use super::records::{Cells, Rows, parse_block};
use super::texts::Texts;
use super::typing;
use super::variants::{self, Filled};
use crate::files::{Part, Progress};
use crate::options::{ERRORS_KEPT, Parsers, ReadOptions};
use crate::table::Sample;
use crate::text::{Block, Blocks, Dialect};
use rayon::prelude::*;
use reco_base::error::{Result, fail, quoted};
use reco_core::budget::growth_of;
use reco_core::catalog::{Field, MOST_ELEMENTS, Patch, Table};
use reco_core::expression::FieldType;
use reco_core::list::IdList;
use reco_protocol::catalog::CatalogOptions;
use reco_protocol::reports::Tally;

/// The most rows in a file.
const MOST_ROWS: usize = 1 << 31;

/// What a load asks for, and what it knows of the catalogue that is live.
#[derive(Clone, Default)]
pub struct Request {
    pub options: CatalogOptions,
    pub live_fields: Vec<Field>,
    /// The name of the column from which the live catalogue has its ids.
    pub live_id_column: Option<String>,
}

/// The result of reading a product file.
pub struct Content {
    /// The file's items. Unless it is loaded with `PATCH`, only the table matters.
    pub items: Patch,
    /// The column of ids, as the file names it.
    pub id_header: String,
    /// Whether the file, and each of its parts, ends with a line end.
    pub has_last_line_end: bool,
}

/// Reads a whole product file, given as its parts. The counts of lines go into `tally`, even if the file is refused.
pub fn read<'a>(
    parts: impl Iterator<Item = Result<Part<'a>>>,
    request: &Request,
    options: &ReadOptions,
    parsers: &dyn Parsers,
    progress: &'a Progress,
    tally: &mut Tally,
) -> Result<Content> {
    let mut blocks = Blocks::new(parts, options, progress, parsers.pool().current_num_threads());
    let id = IdChoice { given: request.options.id.as_deref(), earlier: request.live_id_column.as_deref() };
    let sample = Sample::read_with_header(&mut blocks, |row| id.find(row).is_some())?;
    let layout = Layout::of(&sample, id, &request.options)?;
    let (ids, first_lines, parts, columns, errors) = Default::default();
    let dialect = sample.dialect;
    let mut reading = Reading {
        request,
        options,
        dialect,
        layout,
        ids,
        first_lines,
        parts,
        columns,
        lines: 0,
        errors,
        tally,
    };
    let parsed = blocks.parse_all(sample.blocks, parsers, |wave| reading.add(wave));
    let items = parsed.and_then(|()| parsers.pool().install(|| reading.finish()));
    reading.tally.errors = reading.quoted_lines();
    let id_header = reading.layout.id_header;
    Ok(Content { items: items?, id_header, has_last_line_end: !blocks.lacks_a_line_end })
}

/// The state of a read between two waves of blocks. Lines are counted here through all the parts.
struct Reading<'a> {
    request: &'a Request,
    options: &'a ReadOptions,
    dialect: Dialect,
    layout: Layout,
    /// The id of each row, and the line on which it starts.
    ids: IdList,
    first_lines: Vec<u64>,
    /// The number of lines before each part, with the part's label.
    parts: Vec<(u64, String)>,
    columns: Vec<Texts>,
    lines: u64,
    /// Some of the first bad lines, each with its fault.
    errors: Vec<(u64, String)>,
    tally: &'a mut Tally,
}

impl Reading<'_> {
    fn describe(&self, (line, cause): &(u64, String)) -> String {
        let (before, label) = &self.parts[self.parts.partition_point(|(before, _)| before < line) - 1];
        format!("{label}line {}: {cause}", line - before)
    }

    fn quoted_lines(&self) -> Vec<String> {
        let mut errors: Vec<_> = self.errors.iter().collect();
        errors.sort_by_key(|&&(line, _)| line);
        errors.into_iter().take(ERRORS_KEPT).map(|error| self.describe(error)).collect()
    }

    /// Parses a wave's blocks side by side, and then adds their cells to the columns, which work side by side too.
    fn add(&mut self, wave: &[Block]) -> Result<()> {
        let parse = |block| parse_block(block, self.dialect, &self.layout, self.options.ids);
        let parsed: Vec<_> = wave.par_iter().map(parse).collect();
        let mut by_column: Vec<Vec<(u32, &Cells)>> = Vec::new();
        for (block, rows) in wave.iter().zip(&parsed) {
            let first_row = self.ids.len() as u32;
            self.add_rows(block, rows)?;
            for cells in &rows.columns {
                let column = self.column_for(&cells.header)?;
                by_column.resize(self.columns.len(), Vec::new());
                by_column[column].push((first_row, cells));
            }
        }
        let budget = self.options.budget;
        self.columns.par_iter_mut().zip(by_column).try_for_each(|(column, blocks)| {
            blocks.into_iter().try_for_each(|(first_row, cells)| column.add(first_row, cells, budget))
        })
    }

    /// Adds the ids and the counts of one block.
    fn add_rows(&mut self, block: &Block, rows: &Rows) -> Result<()> {
        let before = self.lines;
        self.parts.extend(block.starts_part.then(|| (before, block.label.clone())));
        let in_file = |(line, cause): &(u64, String)| (before + line, cause.clone());
        if let Some(fatal) = &rows.fatal {
            fail!("{}", self.describe(&in_file(fatal)));
        }
        if self.ids.len() + rows.ids.len() > MOST_ROWS {
            fail!("it has more than {MOST_ROWS} lines");
        }
        self.errors.extend(rows.errors.iter().map(in_file).take(ERRORS_KEPT - self.errors.len()));
        self.tally.good += rows.ids.len() as u64;
        self.tally.bad += rows.bad;
        self.tally.skipped += rows.skipped;
        self.lines += rows.lines;
        let growth = self.ids.growth_by(&rows.ids) + growth_of(&self.first_lines, rows.ids.len());
        let _claim = self.options.budget.claim(growth)?;
        rows.ids.iter().for_each(|id| self.ids.push(id));
        self.first_lines.extend(rows.first_lines.iter().map(|line| before + line));
        Ok(())
    }

    /// The position of the column with this header, which is added if it is new.
    fn column_for(&mut self, header: &str) -> Result<usize> {
        let name = name_of(header.as_bytes()).unwrap_or_default();
        if let Some(column) = self.columns.iter().position(|column| column.name == name) {
            return Ok(column);
        }
        require_room_for_field(self.columns.len())?;
        self.columns.push(Texts::new(header, name));
        Ok(self.columns.len() - 1)
    }

    /// Fails if `FIELDS` or `TYPE` names a field that the file lacks.
    fn require_named_fields(&self) -> Result<()> {
        let CatalogOptions { fields, types, .. } = &self.request.options;
        let id_name = name_of(self.layout.id_header.as_bytes());
        let chosen = fields.iter().flat_map(|fields| fields.names()).map(|name| ("FIELDS", name));
        for (option, given) in chosen.chain(types.iter().map(|(name, _)| ("TYPE", name))) {
            let name = name_of(given.as_bytes());
            if name != id_name && !self.columns.iter().any(|column| Some(&column.name) == name.as_ref()) {
                let all: Vec<_> = self.columns.iter().map(|column| &column.name[..]).collect();
                fail!(
                    "it has no field {} for {option}; it would load {}",
                    quoted(given),
                    quoted(all.join(","))
                );
            }
        }
        Ok(())
    }

    fn fill(&self, texts: &Texts, items: &Items, has_decimal_commas: Option<bool>) -> Result<Filled> {
        let _claim = self.options.budget.claim(texts.bytes_to_finish(items.ids.len()))?;
        let Request { options, live_fields, .. } = self.request;
        let (declared, is_json) = (options.type_of(&texts.name), self.dialect == Dialect::Json);
        let live = live_fields.iter().find(|field| field.name == texts.name);
        let typed = typing::read(
            texts,
            Expected {
                declared,
                live,
                is_patch: options.is_patch,
                dialect: self.dialect,
                has_decimal_commas,
            },
        )?;
        let notation = typed.notation.or(live.and_then(|live| live.notation));
        let is_declared = declared.is_some() || live.is_some_and(|live| live.is_declared);
        let field = Field {
            name: texts.name.clone(),
            field_type: typed.field_type,
            is_in_file: true,
            is_declared,
            notation,
        };
        Ok(variants::fill(field, texts, typed, items, options.is_patch.then_some(is_json)))
    }

    /// Counts the rows that have a bad cell as bad lines, and quotes the first of each column.
    fn note_bad_cells(&mut self, filled: &[Filled]) {
        let mut rows = Vec::new();
        for (Filled { column, bad_cells, .. }, texts) in filled.iter().zip(&self.columns) {
            rows.extend(bad_cells.iter().map(|&(row, _)| row));
            let name = quoted(&texts.name);
            let fault = match column.field.field_type {
                FieldType::List => format!("makes a list of more than {MOST_ELEMENTS}"),
                other => format!("is not a {}", other.name()),
            };
            let advice = format!("if the field is a text, add TYPE {name} TEXT");
            for &(row, text) in bad_cells.iter().take(ERRORS_KEPT) {
                let cause = format!("{} in the field {name} {fault}; {advice}", quoted(texts.text(text)));
                self.errors.push((self.first_lines[row as usize], cause));
            }
        }
        rows.sort_unstable();
        rows.dedup();
        self.tally.good -= rows.len() as u64;
        self.tally.bad += rows.len() as u64;
    }

    fn first_error(&self) -> String {
        self.quoted_lines().first().map_or(String::new(), |error| format!("; {error}"))
    }

    /// Makes the table. Fails if there is no item, if a column is ambiguous, or if too many lines are bad.
    fn finish(&mut self) -> Result<Patch> {
        if self.ids.len() == 0 {
            fail!("it has no items{}", self.first_error());
        }
        self.require_named_fields()?;
        let claim = self.options.budget.claim(Items::bytes_needed(&self.ids))?;
        let items = Items::of(&std::mem::take(&mut self.ids));
        drop(claim);
        self.tally.duplicates = (items.of_rows.len() - items.ids.len()) as u64;
        let has_decimal_commas = file_has_decimal_commas(&self.columns);
        // All the results are gathered first, so that the error is always that of the first column with one.
        let filled: Vec<_> = self
            .columns
            .par_iter()
            .with_max_len(1)
            .map(|texts| self.fill(texts, &items, has_decimal_commas))
            .collect();
        let filled = filled.into_iter().collect::<Result<Vec<_>>>()?;
        self.note_bad_cells(&filled);
        let (bad, lines, limit) =
            (self.tally.bad, self.tally.good + self.tally.bad, self.options.max_bad_percent);
        if bad as f64 * 100.0 > limit * lines as f64 {
            fail!("{bad} of {lines} lines are bad (limit {limit}%){}", self.first_error());
        }
        let (columns, unmentioned) =
            filled.into_iter().map(|filled| (filled.column, filled.unmentioned)).unzip();
        Ok(Patch { table: Table::of(items.ids, columns), unmentioned })
    }
}
