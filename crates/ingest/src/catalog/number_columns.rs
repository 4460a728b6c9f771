//! What only a whole column of numbers can tell: its decimal mark, and whether it has one currency.

use super::expected::Expected;
use super::numbers::Readings;
use super::texts::Texts;
use crate::names::{FieldHint, hint_of_field, is_among};
use crate::text::Dialect;
use crate::value::is_null;
use reco_base::error::{Result, fail, quoted};
use reco_core::catalog::Notation;
use reco_core::expression::Number;
use reco_protocol::catalog::Declared;

/// Fails if a column has amounts in two currencies. `all` has the readings of each distinct text.
pub fn require_one_currency(column: &Texts, all: &[Option<Readings>]) -> Result<()> {
    let mut codes = all.iter().flatten().map(|readings| readings.currency).filter(|code| !code.is_empty());
    // A sign and a code, such as `$` and `USD`, may be the same currency.
    let are_of_one_kind =
        |one: &str, other: &str| one.is_ascii() == other.is_ascii() && (one.len() == 3) == (other.len() == 3);
    if let Some(first) = codes.next()
        && let Some(other) = codes.find(|&other| other != first && are_of_one_kind(first, other))
    {
        let [name, first, other] = [&column.name, first, other].map(quoted);
        fail!(
            "the field {name} has amounts in {first} and in {other}; add TYPE {name} NUMBER or TYPE {name} TEXT"
        );
    }
    Ok(())
}

/// Whether a column of numbers has decimal commas. `None` if nothing shows that and no cell needs it, and an error if
/// one does. `all` has the readings of each distinct text.
pub fn has_decimal_commas(
    column: &Texts,
    all: &[Option<Readings>],
    expected: Expected,
) -> Result<Option<bool>> {
    let shown = shows_decimal_commas(all.iter().flatten().copied());
    let earlier = match expected.earlier_notation() {
        Some(Notation::HasDecimalComma(earlier)) => Some(earlier),
        _ => None,
    };
    let known = match expected.declared {
        Some(Declared::DecimalComma) => Some(true),
        // A JSON number always has a decimal point.
        _ if column.has_numbers => Some(false),
        Some(_) => shown.or(Some(false)),
        None => shown.or(expected.has_decimal_commas).or(earlier),
    };
    let has_semicolons = expected.dialect == Dialect::Delimited(b';');
    let is_open = |cell: &Readings| cell.is_ambiguous() && !suits_a_decimal_point(cell, has_semicolons);
    if known.is_none()
        && let Some(at) = all.iter().position(|cell| cell.as_ref().is_some_and(is_open))
    {
        let (cell, name) = (quoted(column.text(at as u32)), quoted(&column.name));
        fail!(
            "{cell} in the field {name} may have a decimal mark or one for thousands; add TYPE {name} NUMBER if \
             decimals follow a point, or TYPE {name} DECIMALCOMMA"
        );
    }
    Ok(known)
}

/// Whether a file has decimal commas, if the columns that start with nothing but numbers show that and agree.
pub fn file_has_decimal_commas(columns: &[Texts]) -> Option<bool> {
    const SAMPLE: usize = 1000;
    let shown_by = |column: &Texts| {
        let cells = column.counted().take(SAMPLE).map(|(cell, _)| cell).filter(|cell| !is_null(cell));
        let all: Option<Vec<_>> = cells.map(Readings::of).collect();
        let is_numeric =
            matches!(hint_of_field(&column.name), FieldHint::Price | FieldHint::Stock | FieldHint::None);
        shows_decimal_commas(all.filter(|_| is_numeric)?.into_iter())
    };
    agreed(columns.iter().filter_map(shown_by))
}

/// The answer that all give, or `None` if there is none or they differ.
fn agreed(mut answers: impl Iterator<Item = bool>) -> Option<bool> {
    let first = answers.next()?;
    answers.all(|other| other == first).then_some(first)
}

/// Whether a column has decimal commas, if its numbers that can be read in only one way agree on that.
fn shows_decimal_commas<'a>(all: impl Iterator<Item = Readings<'a>>) -> Option<bool> {
    let unambiguous = all.filter(|one| one.with_point.is_none() || one.with_comma.is_none());
    agreed(unambiguous.map(|one| one.with_point.is_none()))
}

/// Whether a cell may be taken to have a decimal point, if nothing shows otherwise. `1.299` is read as programs write
/// it, unless it is an amount of money, or the file has the semicolons that go with decimal commas. `1,299` is so plain
/// only in a currency of countries that write it so.
fn suits_a_decimal_point(cell: &Readings, has_semicolons: bool) -> bool {
    let is_english = is_among(cell.currency, "$ £ ¥ ￥ ₹ ₩ 円 US$ USD GBP JPY INR KRW");
    let is_plain =
        matches!(cell.with_point, Some(Number::Real(_))) && cell.currency.is_empty() && !has_semicolons;
    is_english || is_plain
}
