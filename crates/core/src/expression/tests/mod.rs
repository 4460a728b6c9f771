mod language;
mod one_item;
mod sqlite;
