//! Reads the text of one cell as a value: an id, a list, a time, or a sign that the value is missing.
//!
//! Nothing here knows of lines or columns. `ids` checks an id, `list` cuts a list into its entries, `time` parses
//! times, and `missing` knows the words for no value. `words` has small tests on pieces of text, which the guesses
//! about a file rest on. What cannot be read gives a [`Fault`].

mod fault;
mod ids;
mod list;
mod missing;
mod time;
mod words;

pub use fault::Fault;
pub(crate) use fault::bad;
pub use ids::{check_id, check_key, check_lone, check_lone_key};
pub use list::{
    Colon, Entry, Form, HIVE_ELEMENTS, HIVE_VALUES, ListSyntax, is_phrase, looks_like_a_list, parse_score,
    split_at_colon,
};
pub use missing::{is_never_an_id, is_null, starts_with_spreadsheet_error};
pub use time::{TimeForm, is_date, is_likely_time, time_of_day};
pub use words::{
    contains_any, ends_like_a_list, has_digit, has_wide_gap, is_code, is_digits, is_dimension, is_fraction,
    is_lone_entry, is_number, is_proper_fraction, is_scored_entry, is_set, len_before, most,
    starts_with_digit, trim, with_decimal_point,
};
