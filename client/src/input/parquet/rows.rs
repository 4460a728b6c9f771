//! A line with a JSON object for each of a file's rows.

use super::pandas::{Level, index_levels, is_unnamed_index};
use super::values::AsJson;
use anyhow::{Context, Result, anyhow};
use parquet::basic::LogicalType;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::Field;
use parquet::schema::types::{Type, TypePtr};
use reco_protocol::options::ChosenColumns;
use serde::Serializer;
use std::cell::Cell;
use std::fs::File;
use std::io::Write;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

/// With the first byte of the header that follows, since a line of text could start with `PAR1`.
pub const MAGIC: &[u8] = b"PAR1\x15";
const BUFFER: usize = 128 << 10;
const UNREADABLE: &str = "it cannot be read as Parquet";

/// `on_progress` is told the share of the rows that has been written.
pub fn write_json_lines(
    file: File,
    chosen: Option<&ChosenColumns>,
    out: &mut dyn Write,
    on_progress: &mut dyn FnMut(f64),
) -> Result<()> {
    let converted = without_panics(|| convert(file, chosen, out, on_progress));
    converted.unwrap_or_else(|| {
        Err(anyhow!(
            "{UNREADABLE}; if a column that is not needed has an unusual type, name the others with --columns"
        ))
    })
}

/// The crate panics on some damaged files, and on types that it cannot convert. That gives `None` here,
/// and prints nothing.
fn without_panics<T>(work: impl FnOnce() -> T) -> Option<T> {
    thread_local!(static IS_QUIET: Cell<bool> = const { Cell::new(false) });
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let print = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if !IS_QUIET.get() {
                print(panic);
            }
        }));
    });
    IS_QUIET.set(true);
    let result = panic::catch_unwind(AssertUnwindSafe(work));
    IS_QUIET.set(false);
    result.ok()
}

fn convert(
    file: File,
    chosen: Option<&ChosenColumns>,
    out: &mut dyn Write,
    on_progress: &mut dyn FnMut(f64),
) -> Result<()> {
    let reader = SerializedFileReader::new(file).context(UNREADABLE)?;
    let metadata = reader.metadata().file_metadata();
    let index = index_levels(metadata);
    let columns = columns_to_read(metadata.schema().get_fields(), &index, chosen);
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

/// A key that pandas stores as a range, and not in a column.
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

/// A range with no name is only row numbers, unless nothing else can be the key.
fn counted_key(index: &[Level], has_only_lists: bool) -> Option<CountedKey> {
    index.iter().find_map(|level| match level {
        Level::Range { name, start, step } if name.is_some() || has_only_lists => {
            Some(CountedKey { name: name.clone().unwrap_or("index".into()), start: *start, step: *step })
        }
        _ => None,
    })
}

/// In the order of a CSV file of the same frame: the index first.
fn columns_to_read(all: &[TypePtr], index: &[Level], chosen: Option<&ChosenColumns>) -> Vec<TypePtr> {
    let is_in_index = |column: &TypePtr| {
        index.iter().any(|level| matches!(level, Level::Column(name) if name == column.name()))
    };
    let mut columns = all.to_vec();
    columns.sort_by_key(|column| !is_in_index(column));

    if let Some(paths) = chosen.map(ChosenColumns::all) {
        let is_under = |path: &str, name: &str| {
            path.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        // A number or an unknown name needs them all, to be counted among them or to be told their names.
        if paths.iter().all(|path| all.iter().any(|column| is_under(path, column.name()))) {
            columns.retain(|column| paths.iter().any(|path| is_under(path, column.name())));
        }
        return columns;
    }
    // Beside lists alone, even an index with no name must be the key.
    if columns.iter().any(|column| column.is_primitive() && !is_unnamed_index(column.name())) {
        columns.retain(|column| !is_unnamed_index(column.name()));
    }
    columns
}
