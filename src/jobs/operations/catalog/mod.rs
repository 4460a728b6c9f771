//! The job that loads a product file. `load` reads the whole file and checks it against the live catalogue. Then
//! `replace` stages its table and switches to it or, under `PATCH`, `patch` sets its values in the live table.

mod load;
mod patch;
mod replace;

pub use load::CatalogLoad;
