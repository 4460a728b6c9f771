//! Decides the type of one column from all its cells, and reads its distinct texts as values of that type.

use super::expected::Expected;
use super::number_columns::{has_decimal_commas, require_one_currency};
use super::numbers::Readings;
use super::texts::Texts;
use super::{dates, lists};
use crate::names::{FieldHint, hint_of_field, is_among};
use crate::text::Dialect;
use crate::value::{is_digits, is_null};
use reco_base::error::{Result, fail, quoted};
use reco_core::catalog::{MOST_ELEMENTS, Notation};
use reco_core::expression::{FieldType, Scalar, Value};
use reco_protocol::catalog::Declared;

/// A column whose type has been decided.
pub struct Typed<'a> {
    pub field_type: FieldType,
    /// How the values are written, if this file or the user has shown it.
    pub notation: Option<Notation>,
    /// The value of each distinct text, by the text's number. `None` for a text that is not of the type.
    pub values: Vec<Option<Value<'a>>>,
}

/// Whether a cell stands for no value. In a column of texts, `None` and `NA` are words like any others.
fn is_absent(cell: &[u8], field_type: FieldType) -> bool {
    match field_type {
        FieldType::Text | FieldType::List => {
            is_null(cell) && !cell.eq_ignore_ascii_case(b"none") && cell != b"NA"
        }
        // MySQL and many shops' databases write zeros for a missing date.
        FieldType::Date => is_null(cell) || cell == b"0" || cell.starts_with(b"0000-00-00"),
        _ => is_null(cell) || cell == b"-",
    }
}

fn boolean(cell: &[u8]) -> Option<bool> {
    let word = str::from_utf8(cell).ok().filter(|word| word.len() <= "backorder".len())?.to_ascii_lowercase();
    // In WooCommerce, a product on `backorder` can still be bought, and `notify` allows backorders.
    let is_true = is_among(&word, "true yes y t 1 backorder notify");
    (is_true || is_among(&word, "false no n f 0")).then_some(is_true)
}

/// Whether a column holds booleans. Digits and single letters count only where something else suggests that.
fn are_booleans(cells: &[&[u8]], header: &str, live: Option<FieldType>) -> bool {
    let is_suggested = header.ends_with('?') || live == Some(FieldType::Boolean);
    let is_word = |cell: &&[u8]| (2..=5).contains(&cell.len());
    let are_both_letters = cells.len() == 2 && boolean(cells[0]) != boolean(cells[1]) && !is_digits(cells[0]);
    cells.iter().all(|cell| boolean(cell).is_some())
        && (is_suggested || are_both_letters || cells.iter().any(is_word))
}

/// Whether a column holds numbers, perhaps with a few stray words among them.
fn are_numbers(column: &Texts, hint: FieldHint, is_json: bool) -> bool {
    let (mut numbers, mut others, mut are_all_digits) = (0, 0, true);
    for (cell, count) in column.counted().filter(|(cell, _)| !is_absent(cell, FieldType::Number)) {
        match Readings::of(cell) {
            Some(Readings { is_code: true, .. }) => return false,
            // Shopify and Excel mark a code's digits with an apostrophe.
            Some(_) if hint == FieldHint::Code && cell.starts_with(b"'") => return false,
            Some(_) => numbers += count,
            None => others += count,
        }
        are_all_digits &= is_digits(cell);
    }
    match hint {
        FieldHint::Price | FieldHint::Stock => numbers > 0 && numbers >= others,
        // Whoever writes whole numbers as JSON strings means them as codes.
        _ if is_json && !column.has_numbers && are_all_digits => false,
        FieldHint::Prose | FieldHint::Code => others == 0,
        _ => numbers > others,
    }
}

/// Decides a column's type by its cells. `cells` are the distinct ones that are not absent.
fn guess(column: &Texts, cells: &[&[u8]], expected: Expected) -> FieldType {
    let (hint, live) = (hint_of_field(&column.name), expected.live.map(|field| field.field_type));
    let is_list = |cell: &[u8]| lists::is_array(cell) || (hint != FieldHint::Prose && lists::has_bars(cell));
    // An empty array alone shows no type, since the others of its name may have held objects.
    if cells.iter().all(|cell| hint != FieldHint::List && lists::is_empty_array(cell)) {
        live.unwrap_or(FieldType::Empty)
    } else if live == Some(FieldType::Text) {
        // Any cell is a good text, so a night without letters or with a stray bar changes nothing.
        let has_become_lists = cells.iter().filter(|cell| is_list(cell)).count() > 1.max(cells.len() / 5);
        if has_become_lists { FieldType::List } else { FieldType::Text }
    } else if hint == FieldHint::List
        || live == Some(FieldType::List)
        || cells.iter().any(|cell| is_list(cell))
    {
        FieldType::List
    } else if hint == FieldHint::Label && live.is_none_or(|live| live == FieldType::Empty) {
        FieldType::Text
    } else if are_booleans(cells, &column.header, live) {
        FieldType::Boolean
    } else if dates::are_dates(cells, hint == FieldHint::Time || live == Some(FieldType::Date)) {
        FieldType::Date
    } else if are_numbers(column, hint, expected.dialect == Dialect::Json) {
        FieldType::Number
    } else {
        FieldType::Text
    }
}

/// Decides a column's type, and reads it. Fails if its cells could be read in two ways.
pub fn read<'a>(column: &'a Texts, expected: Expected) -> Result<Typed<'a>> {
    let cells: Vec<_> = column.counted().map(|(cell, _)| cell).filter(|cell| !is_null(cell)).collect();
    let kept = expected
        .live
        .filter(|live| (expected.is_patch || live.is_declared) && live.field_type != FieldType::Empty);
    let given = expected.declared.map(Declared::field_type).or(kept.map(|live| live.field_type));
    let field_type = given.unwrap_or_else(|| guess(column, &cells, expected));
    let each = |read: &dyn Fn(usize, &'a [u8]) -> Option<Value<'a>>| {
        let value =
            |(at, (cell, _))| if is_absent(cell, field_type) { Some(Value::UNKNOWN) } else { read(at, cell) };
        column.counted().enumerate().map(value).collect()
    };
    let mut notation = None;
    let values = match field_type {
        FieldType::Empty => each(&|_, _| Some(Value::UNKNOWN)),
        FieldType::Boolean => each(&|_, cell| Some(Value::Scalar(Scalar::Boolean(boolean(cell)?)))),
        FieldType::Text => each(&|_, cell| {
            // The apostrophe with which Excel and Shopify keep a code's digits is no part of the code.
            Some(Value::Text(cell.strip_prefix(b"'").filter(|rest| is_digits(rest)).unwrap_or(cell).into()))
        }),
        FieldType::List => {
            let is_declared = expected.declared.is_some() || kept.is_some_and(|live| live.is_declared);
            let may_be_punctuation = is_declared || hint_of_field(&column.name) == FieldHint::List;
            let earlier = if let Some(Notation::Separator(mark)) = expected.earlier_notation() {
                Some(mark)
            } else {
                None
            };
            let separator = lists::separator_of(&cells, may_be_punctuation, earlier);
            notation = separator.map(Notation::Separator);
            each(&|_, cell| {
                Some(lists::read(cell, separator)).filter(|list| list.len() <= MOST_ELEMENTS).map(Value::List)
            })
        }
        FieldType::Date => {
            let as_before = || match expected.earlier_notation()? {
                Notation::IsDayFirst(is_day_first) => dates::form_of(&cells, Some(is_day_first)),
                _ => None,
            };
            let declared = expected.declared.and_then(Declared::is_day_first);
            let Some(form) = dates::form_of(&cells, declared).or_else(as_before) else {
                let (cell, name) = (quoted(cells[0]), quoted(&column.name));
                fail!(
                    "the date {cell} may have its day or its month first; add TYPE {name} DMY or TYPE {name} MDY"
                );
            };
            notation = form.is_day_first().map(Notation::IsDayFirst);
            each(&|_, cell| dates::read(form, cell).map(Value::Date))
        }
        FieldType::Number => {
            let all: Vec<_> = column.counted().map(|(cell, _)| Readings::of(cell)).collect();
            if expected.declared.is_none() && !expected.live.is_some_and(|live| live.is_declared) {
                require_one_currency(column, &all)?;
            }
            let has_commas = has_decimal_commas(column, &all, expected)?;
            notation = has_commas.map(Notation::HasDecimalComma);
            each(&|at, _| {
                let Readings { with_point, with_comma, .. } = all[at]?;
                let number = if has_commas == Some(true) {
                    with_comma.or(with_point)
                } else {
                    with_point.or(with_comma)
                };
                Some(Value::Scalar(Scalar::Number(number?)))
            })
        }
    };
    Ok(Typed { field_type, notation, values })
}
