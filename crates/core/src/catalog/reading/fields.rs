//! Lends the values in a table's columns to the rules of one call.

use crate::catalog::storage::{Item, Table};
use crate::expression::{Binding, Extremes, FieldType, Fields, PerField, ReadValues, Value};
use crate::work::{Work, price};
use reco_base::error::Result;

/// What it costs to read one value of an item that has been found.
pub(super) const PRICE_OF_A_VALUE: usize = 10;

/// A table as the attributes of one call.
pub struct CatalogFields<'a> {
    pub table: &'a Table,
    pub work: &'a Work,
    /// The time of the call, in Unix milliseconds.
    pub now: i64,
}

impl<'a> CatalogFields<'a> {
    #[inline]
    pub(super) fn values(&self, item: Item, binding: &Binding) -> PerField<Value<'a>> {
        let mut values = PerField::new();
        for &number in &binding.numbers {
            values.push(self.table.columns()[number].value(item));
        }
        values
    }
}

impl Fields for CatalogFields<'_> {
    fn bind(&self, names: &[&[u8]]) -> Result<Binding> {
        // A blank table has no item to read a column of, so any number will do.
        let number_of =
            |name: &&[u8]| if self.table.is_blank() { Ok(0) } else { self.table.require_field(name) };
        Ok(Binding { names: Vec::new(), numbers: names.iter().map(number_of).collect::<Result<_>>()? })
    }

    fn type_of(&self, field: usize) -> Option<FieldType> {
        Some(self.table.columns().get(field)?.field.field_type)
    }

    fn extremes_of(&self, field: usize) -> Option<Extremes> {
        let column = self.table.columns().get(field)?;
        match column.extremes()?.map(|key| column.value_of(key)) {
            [Value::Date(first), Value::Date(last)] => {
                Some(Extremes::Dates([first, last].map(|date| date.unix_millis() as f64)))
            }
            [least, most] => {
                Some(Extremes::Numbers([least.as_number()?.as_real(), most.as_number()?.as_real()]))
            }
        }
    }

    fn now(&self) -> i64 {
        self.now
    }

    fn read(&self, id: &[u8], binding: &Binding, read: ReadValues) -> Result<()> {
        self.work.spend(self.least_price() + PRICE_OF_A_VALUE * binding.numbers.len())?;
        match self.table.ids().find(id) {
            Some(item) => read(Some(&self.values(item, binding))),
            None => read(None),
        }
    }

    fn prefetch(&self, ids: &[&[u8]], binding: &Binding) {
        let columns = self.table.columns();
        self.table
            .ids()
            .prefetch(ids, |item| binding.numbers.iter().for_each(|&number| columns[number].prefetch(item)));
    }

    fn work(&self) -> &Work {
        self.work
    }

    fn least_price(&self) -> usize {
        price::own_probe(self.table.len())
    }

    fn has_no_items(&self) -> bool {
        self.table.len() == 0
    }
}
