//! The one way in which rules read items' attributes, however those are stored.

use super::types::FieldType;
use super::value::Value;
use crate::work::Work;
use reco_base::error::Result;
use smallvec::SmallVec;

/// A list with one element for each field that a rule reads. Most rules read only a few.
pub type PerField<T> = SmallVec<[T; 4]>;

/// The fields that one rule reads, looked up by their names once, so that reading an item need not do that.
pub struct Binding {
    /// The names of the fields, in the order in which the rule gets their values. A store that reads by number alone
    /// leaves it empty.
    pub(crate) names: Vec<Box<[u8]>>,
    /// For each field, the number by which the store of attributes knows it.
    pub(crate) numbers: PerField<usize>,
}

/// The least and the greatest value that a field has in any item.
pub enum Extremes {
    Numbers([f64; 2]),
    /// Times in Unix milliseconds.
    Dates([f64; 2]),
}

/// A reader to which one item's values are lent. It gets `None` if the item has no attributes at all.
pub type ReadValues<'r> = &'r mut dyn FnMut(Option<&[Value]>) -> Result<()>;

/// The attributes of all items, as one call reads them.
pub trait Fields {
    /// Prepares a rule to read the fields with these names. A store that knows all its fields fails for any other.
    fn bind(&self, names: &[&[u8]]) -> Result<Binding>;

    /// The type of the field that has this number in a binding, if the store knows it.
    fn type_of(&self, _field: usize) -> Option<FieldType> {
        None
    }

    /// The extremes of the field that has this number in a binding, if the store knows them.
    fn extremes_of(&self, _field: usize) -> Option<Extremes> {
        None
    }

    /// The time of the call, in Unix milliseconds.
    fn now(&self) -> i64;

    /// Lends `read` an item's value for each bound field. A field that the item lacks is unknown. It fails when
    /// the call has done all the work that it may.
    fn read(&self, id: &[u8], binding: &Binding, read: ReadValues) -> Result<()>;

    /// Says that these items are about to be read, so that the store can wait for their memory all at once.
    fn prefetch(&self, _ids: &[&[u8]], _binding: &Binding) {}

    /// The account that pays for reading the fields, and for the rules over them.
    fn work(&self) -> &Work;

    /// The least that [`Self::read`] costs.
    fn least_price(&self) -> usize;

    /// True if no item has attributes, so that no filter can pass any.
    fn has_no_items(&self) -> bool;
}
