//! Reads any file as a table of records and named columns. All kinds of file come through here, and the
//! client turns Parquet into JSON Lines first.
//!
//! 1. [`Sample::read`] takes the file's first blocks, and `delimiter` finds their dialect.
//! 2. [`Table::of`] cuts about a hundred records into cells. `header` tells titles and column names from data. In JSON,
//!    each field is a column, named by its path, such as `product.id`.
//! 3. The caller decides what it wants of the columns. It goes by the user's options first, then by the meanings of the
//!    columns' names, and only then by their values.
//! 4. A [`Cutter`] cuts every record of the file into cells, while [`Headings`] picks out the header's repeats.
//!
//! A *heading* is any line above the data, such as a title. The *header* is the heading that names the columns.

mod columns;
mod comments;
mod cutter;
mod delimiter;
mod header;
mod headings;
mod json;
mod sample;

pub use columns::Table;
pub use comments::{Comments, comment_in, commented_key};
pub use cutter::{Cut, Cutter};
pub use header::{MOST_COLUMNS, MOST_HEADINGS, Row, cell_at, find_header, row_of, stem_of_series};
pub use headings::Headings;
pub use json::{Pick, Scanner};
pub use sample::Sample;
