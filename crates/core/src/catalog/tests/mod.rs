//! Tests of the catalogue: against plain maps, against a hash of JSON and SQLite, and with damaged records.

mod filters;
mod lists;
mod model;
mod storage;
