//! Gives each item its one value in a column, although a file may have a line for each of a product's variants.

use super::items::Items;
use super::texts::Texts;
use super::typing::Typed;
use crate::names::{FieldHint, hint_of_field};
use reco_core::catalog::{Column, Field, Item, MOST_ELEMENTS, sum};
use reco_core::expression::{Number, Scalar, Value};
use reco_core::host::{give_way, giving_way};

/// The choice of an item that has no cell in the column.
const NO_CELL: u32 = u32::MAX;

/// How two numbers of one item are joined.
#[derive(Clone, Copy)]
enum Joining {
    First,
    Lowest,
    Highest,
    /// The sum of those above 0, so that an oversold variant does not hide the stock of another.
    Total,
}

impl Joining {
    fn for_field(name: &str) -> Self {
        match hint_of_field(name) {
            FieldHint::Price => Self::Lowest,
            FieldHint::Stock if name.starts_with("variant") => Self::Total,
            // Other files may simply have a line twice, which must not double its stock.
            FieldHint::Stock => Self::Highest,
            _ => Self::First,
        }
    }

    fn join(self, kept: Number, next: Number) -> Number {
        let [lowest, highest] = if kept.compare(next).is_le() { [kept, next] } else { [next, kept] };
        match self {
            Self::First => kept,
            Self::Lowest => lowest,
            Self::Total if lowest.as_real() > 0.0 => sum(kept, next).unwrap_or(highest),
            Self::Highest | Self::Total => highest,
        }
    }
}

/// Adds the value of a later line to that of the earlier ones. Gives false if a list would become too long.
fn join<'a>(kept: &mut Value<'a>, next: Value<'a>, joining: Joining) -> bool {
    match (kept, next) {
        (Value::Scalar(Scalar::Number(kept)), Value::Scalar(Scalar::Number(next))) => {
            *kept = joining.join(*kept, next)
        }
        (Value::Scalar(Scalar::Boolean(kept)), Value::Scalar(Scalar::Boolean(next))) => *kept |= next,
        (Value::List(kept), Value::List(mut next)) => {
            next.retain(|element| !kept.contains(element));
            if kept.len() + next.len() > MOST_ELEMENTS {
                return false;
            }
            kept.append(&mut next);
        }
        _ => {}
    }
    true
}

/// A column that has been filled.
pub struct Filled {
    pub column: Column,
    /// The cells that could not be used, each as its row and the number of its text.
    pub bad_cells: Vec<(u32, u32)>,
    /// The items of which a patch says nothing: they have only a bad cell, or their line of JSON lacks the field.
    pub unmentioned: Vec<Item>,
}

/// Makes a column from its cells. `is_json` is `None` unless the file is a patch.
pub fn fill(field: Field, texts: &Texts, typed: Typed, items: &Items, is_json: Option<bool>) -> Filled {
    let (joining, mut values) = (Joining::for_field(&field.name), typed.values);
    let first_joined = values.len() as u32;
    // For each item, the position of its value in `values`. Joined values are added at the end of that.
    let mut choices = vec![NO_CELL; items.ids.len()];
    let mut bad_cells = Vec::new();
    for &(row, text) in giving_way(texts.cells.iter()) {
        let choice = &mut choices[items.of_rows[row as usize] as usize];
        let is_present = |choice: u32| {
            values
                .get(choice as usize)
                .is_some_and(|value| value.as_ref().is_some_and(|value| !value.is_unknown()))
        };
        let mut is_good = values[text as usize].is_some();
        if *choice == NO_CELL || (is_good && !is_present(*choice)) {
            *choice = text;
        } else if is_present(text) {
            if *choice < first_joined {
                values.push(values[*choice as usize].clone());
                *choice = values.len() as u32 - 1;
            }
            if let (Some(next), Some(kept)) = (values[text as usize].clone(), &mut values[*choice as usize]) {
                is_good = join(kept, next, joining);
            }
        }
        bad_cells.extend((!is_good).then_some((row, text)));
    }

    let value_of = |choice: u32| values.get(choice as usize).and_then(Option::as_ref);
    let mut column = Column::new(field, items.ids.segment_lens().len());
    let (mut rest, absent) = (&choices[..], Value::UNKNOWN);
    for (segment, len) in (0..).zip(items.ids.segment_lens()) {
        give_way();
        let own = rest.split_off(..len).unwrap_or_default();
        if !texts.cells.is_empty() {
            column.fill(
                Item { segment, slot: 0 },
                own.iter().map(|&choice| value_of(choice).unwrap_or(&absent)),
            );
        }
    }
    let unmentioned = is_json.map_or(Vec::new(), |is_json| {
        let is_unmentioned =
            |choice: u32| if choice == NO_CELL { is_json } else { value_of(choice).is_none() };
        items
            .ids
            .items()
            .zip(&choices)
            .filter(|&(_, &choice)| is_unmentioned(choice))
            .map(|(item, _)| item)
            .collect()
    });
    Filled { column, bad_cells, unmentioned }
}
