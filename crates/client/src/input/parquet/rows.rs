//! Writes each row of a Parquet file as a line with one JSON object.

use super::pandas::{Level, index_levels, is_unnamed_index};
use super::panics::catching_panics;
use super::values::AsJson;
use anyhow::{Context, Result, anyhow};
use parquet::basic::{LogicalType, Type as PhysicalType};
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::Field;
use parquet::schema::types::{Type, TypePtr};
use reco_ingest::events::may_be_read_unasked;
use reco_protocol::options::ChosenColumns;
use serde::Serializer;
use std::fs::File;
use std::io::Write;

/// What a Parquet file starts with. It includes the first byte of the header that follows `PAR1`, since a line of
/// text could start with those four letters too.
pub const MAGIC: &[u8] = b"PAR1\x15";
const BUFFER: usize = 128 << 10;
const UNREADABLE: &str = "it cannot be read as Parquet";

/// The columns that the user has chosen.
#[derive(Clone, Copy)]
pub struct Wanted<'a> {
    pub chosen: &'a ChosenColumns,
    /// Whether the file holds events, so that the columns which may give their kinds or their users are needed too.
    pub holds_events: bool,
}

/// Writes the rows of a Parquet file to `out` as JSON Lines. If some columns are `wanted`, the others may be left
/// out. `on_progress` is told the share of the rows that has been written, from 0 to 1.
pub fn write_json_lines(
    file: File,
    wanted: Option<Wanted>,
    out: &mut dyn Write,
    on_progress: &mut dyn FnMut(f64),
) -> Result<()> {
    let converted = catching_panics(|| convert(file, wanted, out, on_progress));
    converted.unwrap_or_else(|| {
        Err(anyhow!(
            "{UNREADABLE}; if a column that is not needed has an unusual type, name the others with --columns"
        ))
    })
}

fn convert(
    file: File,
    wanted: Option<Wanted>,
    out: &mut dyn Write,
    on_progress: &mut dyn FnMut(f64),
) -> Result<()> {
    let reader = SerializedFileReader::new(file).context(UNREADABLE)?;
    let metadata = reader.metadata().file_metadata();
    let index = index_levels(metadata);
    let columns = columns_to_read(metadata.schema().get_fields(), &index, wanted);
    let has_only_lists = !columns.iter().any(|column| column.is_primitive());
    let counted_key = counted_key(&index, has_only_lists);
    let has_uuids = metadata
        .schema_descr()
        .columns()
        .iter()
        .any(|column| column.logical_type_ref() == Some(&LogicalType::Uuid));
    let projection = Type::group_type_builder(metadata.schema().name()).with_fields(columns).build()?;

    let mut lines = Vec::new();
    for (number, row) in (0..).zip(reader.get_row_iter(Some(projection)).context(UNREADABLE)?) {
        let row = row.context(UNREADABLE)?;
        let key = counted_key.as_ref().map(|key| (&key.name, key.of_row(number)));
        let fields = key.iter().map(|(name, key)| (*name, key)).chain(row.get_column_iter());
        let fields = fields.map(|(name, field)| (name, AsJson { field, has_uuids }));
        serde_json::Serializer::new(&mut lines).collect_map(fields)?;
        lines.push(b'\n');
        if lines.len() >= BUFFER {
            on_progress(number as f64 / metadata.num_rows() as f64);
            out.write_all(&lines)?;
            lines.clear();
        }
    }
    Ok(out.write_all(&lines)?)
}

/// A key that pandas has stored as a range, and not in a column. A row's key is `start` plus `step` times the
/// row's number.
struct CountedKey {
    name: String,
    start: i64,
    step: i64,
}

impl CountedKey {
    fn of_row(&self, number: i64) -> Field {
        Field::Long(self.start.wrapping_add(self.step.wrapping_mul(number)))
    }
}

/// Finds a level of the frame's index that is a range and should serve as the key. A range without a name merely
/// numbers the rows, so it is used only if the file `has_only_lists`, and no column can be the key.
fn counted_key(index: &[Level], has_only_lists: bool) -> Option<CountedKey> {
    index.iter().find_map(|level| match level {
        Level::Range { name, start, step } if name.is_some() || has_only_lists => {
            Some(CountedKey { name: name.clone().unwrap_or("index".into()), start: *start, step: *step })
        }
        _ => None,
    })
}

/// Picks the columns to convert, and puts them in the order that a CSV file of the same frame would have, with
/// the frame's index first.
fn columns_to_read(all: &[TypePtr], index: &[Level], wanted: Option<Wanted>) -> Vec<TypePtr> {
    let is_in_index = |column: &TypePtr| {
        index.iter().any(|level| matches!(level, Level::Column(name) if name == column.name()))
    };
    let mut columns = all.to_vec();
    columns.sort_by_key(|column| !is_in_index(column));

    if let Some(Wanted { chosen, holds_events }) = wanted {
        let paths = chosen.names();
        let is_under = |path: &str, name: &str| {
            path.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        // If a column is chosen by its number, all must stay, so that the number still holds. All must also stay for
        // an unknown name, so that the error can list the names that there are.
        if paths.iter().all(|path| all.iter().any(|column| is_under(path, column.name()))) {
            let may_be_needed = |column: &TypePtr| {
                column.is_primitive()
                    && (column.get_physical_type() == PhysicalType::BYTE_ARRAY
                        || may_be_read_unasked(column.name()))
            };
            let is_chosen = |name: &str| paths.iter().any(|path| is_under(path, name));
            columns.retain(|column| is_chosen(column.name()) || (holds_events && may_be_needed(column)));
        }
        return columns;
    }
    // An index with no name is dropped, unless all other columns are nested and so cannot be the key.
    if columns.iter().any(|column| column.is_primitive() && !is_unnamed_index(column.name())) {
        columns.retain(|column| !is_unnamed_index(column.name()));
    }
    columns
}
