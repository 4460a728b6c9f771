mod language;
mod sqlite;
