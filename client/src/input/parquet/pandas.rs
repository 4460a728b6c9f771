//! What pandas notes in a Parquet file about its frame's index, which is often the rows' key.

use parquet::file::metadata::FileMetaData;
use serde::Deserialize;

/// One level of the index.
#[derive(Deserialize)]
#[serde(untagged)]
pub enum Level {
    /// It is stored as this column, after the others.
    Column(String),
    /// Evenly spaced numbers are not stored at all.
    Range { name: Option<String>, start: i64, step: i64 },
}

#[derive(Deserialize)]
struct Note {
    index_columns: Vec<Level>,
}

/// Empty if pandas did not write the file.
pub fn index_levels(file: &FileMetaData) -> Vec<Level> {
    let note = file.key_value_metadata().into_iter().flatten().find(|note| note.key == "pandas");
    let note = note.and_then(|note| serde_json::from_str::<Note>(note.value.as_ref()?).ok());
    note.map(|note| note.index_columns).unwrap_or_default()
}

/// An index with no name mostly holds the row numbers that a sort or a filter has left behind.
pub fn is_unnamed_index(column: &str) -> bool {
    column.starts_with("__index_level_")
}
