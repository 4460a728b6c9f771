//! Translates the condition of a `FILTER` into tests of columns, and finds the tests that let the fewest items through.

use super::fields::PRICE_OF_A_VALUE;
use crate::catalog::storage::{Column, Item, Key, Wanted};
use crate::expression::{
    Condition, DAY_MILLIS, Date, FieldType, Number, Operator, Scalar, Value, number_beside,
};
use std::cell::Cell;

/// A test that a column can make of one item, and for which it can list the items that pass.
pub struct Test<'a> {
    pub column: &'a Column,
    pub wanted: Wanted,
    /// How many items pass, once that is known. For a text it is from the start, as the dictionary counts its items.
    count: Cell<Option<usize>>,
}

impl<'a> Test<'a> {
    pub fn new(column: &'a Column, wanted: Wanted) -> Self {
        Self { count: column.has_texts().then(|| column.count(&wanted)).into(), column, wanted }
    }

    /// Counts the items that pass, unless that has been done.
    pub fn count(&self) -> usize {
        let count = self.count.get().unwrap_or_else(|| self.column.count(&self.wanted));
        self.count.set(Some(count));
        count
    }

    /// What [`Self::count`] costs now, in a table of this many segments.
    pub fn price_of_counting(&self, segments: usize) -> usize {
        if self.count.get().is_some() { 0 } else { self.price_of_searching(segments) }
    }

    #[inline(always)]
    pub fn passes(&self, item: Item) -> bool {
        self.column.holds(item, &self.wanted)
    }

    /// What it costs to test one item.
    pub fn price(&self) -> usize {
        if self.column.field.field_type == FieldType::List { 3 * PRICE_OF_A_VALUE } else { PRICE_OF_A_VALUE }
    }

    /// What it costs to find the items that pass in this many segments, apart from going through those items.
    pub fn price_of_searching(&self, segments: usize) -> usize {
        segments * if self.column.has_texts() { 60 } else { 300 }
    }
}

/// The tests that an item must pass for an expression to be true.
pub enum Plan<'a> {
    Test(Test<'a>),
    All(Vec<Self>),
    Any(Vec<Self>),
    /// Every item passes here, and the expression itself has to decide.
    Undecided,
}

impl<'a> Plan<'a> {
    /// `column_of` gives the column for each of the expression's fields. `now` is the time from which ages count.
    pub fn of(condition: &Condition, column_of: &dyn Fn(usize) -> &'a Column, now: i64) -> Self {
        let each =
            |conditions: &[Condition]| conditions.iter().map(|part| Self::of(part, column_of, now)).collect();
        let plan = match *condition {
            Condition::All(ref all) => {
                // The part that the fewest items pass comes first, so that most items need only one test.
                let mut parts: Vec<_> = each(all);
                parts.sort_by_key(|part| part.most_passing().unwrap_or(usize::MAX));
                Some(Self::All(parts))
            }
            Condition::Any(ref any) => Some(Self::Any(each(any))),
            Condition::Compares { field, operator: Operator::In, ref constant } => match &**constant {
                Value::List(elements) => {
                    let equals = |element| Self::comparing(column_of(field), Operator::Equal, element);
                    elements.iter().map(equals).collect::<Option<_>>().map(Self::Any)
                }
                _ => None,
            },
            Condition::Compares { field, operator, ref constant } => {
                Self::comparing(column_of(field), operator, constant)
            }
            Condition::ComparesAge { field, operator, ref constant } => {
                Self::comparing_age(column_of(field), operator, constant, now)
            }
            Condition::Contains { field, ref constant } => match (column_of(field), &**constant) {
                (column, Value::Text(text)) if column.field.field_type == FieldType::List => {
                    Self::having(column, text)
                }
                _ => None,
            },
            Condition::Holds { field } => {
                let zero = Value::Scalar(Scalar::Number(Number::Integer(0)));
                Self::comparing(column_of(field), Operator::Unequal, &zero)
            }
            Condition::Other => None,
        };
        plan.unwrap_or(Self::Undecided)
    }

    /// The plan for a text or an element. `None` for a date, which also equals its other spellings.
    fn having(column: &'a Column, text: &[u8]) -> Option<Self> {
        if Date::may_be(text) {
            return None;
        }
        Some(match column.wanting_text(text) {
            Some(wanted) => Self::Test(Test::new(column, wanted)),
            None => Self::Any(Vec::new()),
        })
    }

    /// The plan for `field operator constant`, or `None` if the column's index does not help.
    fn comparing(column: &'a Column, operator: Operator, constant: &Value) -> Option<Self> {
        match (column.field.field_type, constant) {
            (FieldType::Empty, _) => Some(Self::Any(Vec::new())),
            (FieldType::Text, Value::Text(text)) if operator == Operator::Equal => Self::having(column, text),
            (FieldType::Number | FieldType::Boolean, _) => {
                let number = number_beside(constant, &column.value_of(Key::of_real(0.0)))?;
                Some(Self::comparing_exactly(column, operator, Key::of(number)))
            }
            (FieldType::Date, Value::Text(text)) => {
                let key = Key::of(Number::Integer(Date::spelled_by(text)?.to_integer()));
                Some(Self::comparing_exactly(column, operator, key))
            }
            _ => None,
        }
    }

    /// The plan for `age(field) operator constant`. An age is rounded, so the index only finds the dates that may pass,
    /// with a margin of a second, and the expression decides.
    fn comparing_age(column: &'a Column, operator: Operator, constant: &Value, now: i64) -> Option<Self> {
        let days = constant.as_number().filter(|_| column.field.field_type == FieldType::Date)?;
        let time = now as f64 - days.as_real() * DAY_MILLIS as f64;
        let [earliest, latest] = [time - 1000.0, time + 1000.0]
            .map(|millis| Key::of_real(Date::INTEGERS_A_MILLISECOND as f64 * millis));
        let keys = match operator {
            Operator::Greater | Operator::AtLeast => Key::LEAST..=latest,
            Operator::Less | Operator::AtMost => earliest..=Key::GREATEST,
            Operator::Equal => earliest..=latest,
            _ => return None,
        };
        Some(Self::All(vec![Self::Test(Test::new(column, Wanted::Keys(keys))), Self::Undecided]))
    }

    fn comparing_exactly(column: &'a Column, operator: Operator, key: Key) -> Self {
        let keys = match operator {
            Operator::Less => Key::LEAST..=key.moved(-1),
            Operator::AtMost => Key::LEAST..=key,
            Operator::Greater => key.moved(1)..=Key::GREATEST,
            Operator::AtLeast => key..=Key::GREATEST,
            Operator::Unequal => {
                let sides = [Operator::Less, Operator::Greater];
                return Self::Any(sides.map(|side| Self::comparing_exactly(column, side, key)).into());
            }
            _ => key..=key,
        };
        Self::Test(Test::new(column, Wanted::Keys(keys)))
    }

    #[inline]
    pub fn passes(&self, item: Item) -> bool {
        // Most parts are plain tests, which are made here without a further call.
        let passes =
            |part: &Self| if let Self::Test(test) = part { test.passes(item) } else { part.passes(item) };
        match self {
            Self::Test(test) => test.passes(item),
            Self::All(all) => all.iter().all(passes),
            Self::Any(any) => any.iter().any(passes),
            Self::Undecided => true,
        }
    }

    /// Keeps the items that pass, by one test after another. They are all known to pass the test `passed`, if any.
    pub fn retain(&self, items: &mut Vec<Item>, passed: Option<&Test<'a>>) {
        match self {
            Self::Test(test) if passed.is_some_and(|passed| std::ptr::eq(passed, test)) => {}
            Self::Test(test) => test.column.retain(items, &test.wanted),
            Self::All(all) => all.iter().for_each(|part| part.retain(items, passed)),
            Self::Any(_) => items.retain(|&item| self.passes(item)),
            Self::Undecided => {}
        }
    }

    /// Calls `visit` with each test, and with `None` for each part that is undecided.
    pub fn each_test(&self, visit: &mut dyn FnMut(Option<&Test>)) {
        match self {
            Self::Test(test) => visit(Some(test)),
            Self::All(parts) | Self::Any(parts) => parts.iter().for_each(|part| part.each_test(visit)),
            Self::Undecided => visit(None),
        }
    }

    /// An upper bound on the items that pass, by the tests that have been counted. `None` if any item may pass.
    pub fn most_passing(&self) -> Option<usize> {
        match self {
            Self::Test(test) => test.count.get(),
            Self::All(all) => all.iter().filter_map(Self::most_passing).min(),
            Self::Any(any) => any.iter().map(Self::most_passing).sum(),
            Self::Undecided => None,
        }
    }

    /// Calls `visit` with the tests behind [`Self::most_passing`]. Every item that passes the plan passes one of them.
    pub fn each_narrowest_test<'p>(&'p self, visit: &mut dyn FnMut(&'p Test<'a>)) {
        match self {
            Self::Test(test) => visit(test),
            Self::All(all) => {
                let narrowest = all.iter().min_by_key(|part| part.most_passing().unwrap_or(usize::MAX));
                narrowest.into_iter().for_each(|part| part.each_narrowest_test(visit));
            }
            Self::Any(any) => any.iter().for_each(|part| part.each_narrowest_test(visit)),
            Self::Undecided => {}
        }
    }
}
