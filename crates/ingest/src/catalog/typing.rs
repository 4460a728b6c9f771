//! Decides the type of one column from all its cells, and reads its distinct texts as values of that type.

use super::numbers::{Readings, has_decimal_commas};
use super::texts::Texts;
use super::{dates, lists};
use crate::names::{FieldHint, hint_of_field, is_among};
use crate::value::{is_digits, is_null};
use reco_base::error::{Result, fail, quoted};
use reco_core::catalog::{Field, MOST_ELEMENTS};
use reco_core::expression::{FieldType, Number, Scalar, Value};
use reco_protocol::catalog::Declared;

/// What is known of a column before its cells are looked at.
#[derive(Clone, Copy)]
pub struct Expected<'a> {
    /// The type that `TYPE` gives it.
    pub declared: Option<Declared>,
    /// The live catalogue's field of the same name.
    pub live: Option<&'a Field>,
    pub is_patch: bool,
    pub is_json: bool,
}

/// A column whose type has been decided.
pub struct Typed<'a> {
    pub field_type: FieldType,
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
    // In WooCommerce's `In stock?`, a product on `backorder` can still be bought.
    let is_true = is_among(&word, "true yes y t 1 backorder");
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
    let has_lists = || {
        cells.iter().any(|cell| lists::is_array(cell) || (hint != FieldHint::Prose && lists::has_bars(cell)))
    };
    if cells.is_empty() {
        live.unwrap_or(FieldType::Empty)
    } else if hint == FieldHint::List || live == Some(FieldType::List) || has_lists() {
        FieldType::List
    } else if are_booleans(cells, &column.header, live) {
        FieldType::Boolean
    } else if dates::are_dates(cells, hint == FieldHint::Time || live == Some(FieldType::Date)) {
        FieldType::Date
    } else if are_numbers(column, hint, expected.is_json) {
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
    let values = match field_type {
        FieldType::Empty => each(&|_, _| Some(Value::UNKNOWN)),
        FieldType::Boolean => each(&|_, cell| Some(Value::Scalar(Scalar::Boolean(boolean(cell)?)))),
        FieldType::Text => each(&|_, cell| {
            // The apostrophe with which Excel and Shopify keep a code's digits is no part of the code.
            Some(Value::Text(cell.strip_prefix(b"'").filter(|rest| is_digits(rest)).unwrap_or(cell).into()))
        }),
        FieldType::List => {
            let is_declared = expected.declared.is_some() || kept.is_some_and(|live| live.is_declared);
            let separator =
                lists::separator_of(&cells, is_declared || hint_of_field(&column.name) == FieldHint::List);
            each(&|_, cell| {
                Some(lists::read(cell, separator)).filter(|list| list.len() <= MOST_ELEMENTS).map(Value::List)
            })
        }
        FieldType::Date => {
            let Some(form) = dates::form_of(&cells, expected.declared.and_then(Declared::is_day_first))
            else {
                let (cell, name) = (quoted(cells[0]), quoted(&column.name));
                fail!(
                    "the date {cell} may have its day or its month first; add TYPE {name} DMY or TYPE {name} MDY"
                );
            };
            each(&|_, cell| dates::read(form, cell).map(Value::Date))
        }
        FieldType::Number => {
            let numbers = numbers_of(column, expected.declared)?;
            each(&|at, _| Some(Value::Scalar(Scalar::Number(numbers[at]?))))
        }
    };
    Ok(Typed { field_type, values })
}

/// Reads each distinct text of a column as a number. Fails if the column leaves its decimal mark open, or mixes
/// currencies, unless the user has declared its type.
fn numbers_of(column: &Texts, declared: Option<Declared>) -> Result<Vec<Option<Number>>> {
    let all: Vec<_> = column.counted().map(|(cell, _)| Readings::of(cell)).collect();
    let name = quoted(&column.name);
    let mut codes = all.iter().flatten().map(|readings| readings.currency).filter(|code| !code.is_empty());
    if let (None, Some(first)) = (declared, codes.next())
        && let Some(other) = codes.find(|&other| {
            other != first && other.is_ascii() == first.is_ascii() && (other.len() == 3) == (first.len() == 3)
        })
    {
        let (first, other) = (quoted(first), quoted(other));
        fail!(
            "the field {name} has amounts in {first} and in {other}; add TYPE {name} NUMBER or TYPE {name} TEXT"
        );
    }
    let ambiguous = all.iter().position(|readings| readings.is_some_and(|readings| readings.is_ambiguous()));
    let has_commas = match (declared, ambiguous) {
        (Some(Declared::DecimalComma), _) => true,
        (_, None) => false,
        (_, Some(at)) => {
            match has_decimal_commas(all.iter().flatten().copied()).or(declared.map(|_| false)) {
                Some(has_commas) => has_commas,
                None => fail!(
                    "{} in the field {name} may have a decimal mark or one for thousands; add TYPE {name} NUMBER if decimals \
                 follow a point, or TYPE {name} DECIMALCOMMA",
                    quoted(column.text(at as u32))
                ),
            }
        }
    };
    let pick = |Readings { with_point, with_comma, .. }| {
        if has_commas { with_comma.or(with_point) } else { with_point.or(with_comma) }
    };
    Ok(all.into_iter().map(|readings| pick(readings?)).collect())
}
