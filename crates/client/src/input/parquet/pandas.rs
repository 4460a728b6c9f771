//! Reads what pandas notes in a Parquet file about the index of its data frame. That index is often the key of
//! the rows.

use parquet::file::metadata::FileMetaData;
use serde::Deserialize;

/// One level of a data frame's index, and how the file stores it.
#[derive(Deserialize)]
#[serde(untagged)]
pub enum Level {
    /// The level is stored in the column with this name, after the ordinary columns.
    Column(String),
    /// The level is a run of evenly spaced numbers, which the file describes and does not store.
    Range { name: Option<String>, start: i64, step: i64 },
}

/// The part that matters here of the JSON that pandas puts into a file's metadata.
#[derive(Deserialize)]
struct Note {
    index_columns: Vec<Level>,
}

/// Lists the levels of the frame's index. The list is empty if pandas did not write the file.
pub fn index_levels(file: &FileMetaData) -> Vec<Level> {
    let note = file.key_value_metadata().into_iter().flatten().find(|note| note.key == "pandas");
    let note = note.and_then(|note| serde_json::from_str::<Note>(note.value.as_ref()?).ok());
    note.map(|note| note.index_columns).unwrap_or_default()
}

/// Whether a column holds a level of the index that has no name. Such a level mostly holds the row numbers that a
/// sort or a filter has left behind.
pub fn is_unnamed_index(column: &str) -> bool {
    column.starts_with("__index_level_")
}
