//! The one way in which rules read items' attributes, however those are stored.

use super::value::Value;
use crate::work::Work;
use reco_base::error::Result;
use smallvec::SmallVec;

/// A list with one element for each field that a rule reads. Most rules read only a few.
pub type PerField<T> = SmallVec<[T; 4]>;

/// The fields that one rule reads, looked up by their names once, so that reading an item need not do that.
pub struct Binding {
    /// The names of the fields, in the order in which the rule gets their values.
    pub(super) names: Vec<Box<[u8]>>,
    /// For each of those names, the number by which the store of attributes knows the field.
    pub(super) numbers: PerField<usize>,
}

/// A reader to which one item's values are lent. It gets `None` if the item has no attributes at all.
pub type ReadValues<'r> = &'r mut dyn FnMut(Option<&[Value]>) -> Result<()>;

/// The attributes of all items, as one call reads them.
pub trait Fields {
    /// Prepares a rule to read the fields with these names.
    fn bind(&self, names: &[&[u8]]) -> Binding;

    /// Lends `read` an item's value for each bound field. A field that the item lacks is unknown. It fails when
    /// the call has done all the work that it may.
    fn read(&self, id: &[u8], binding: &Binding, read: ReadValues) -> Result<()>;

    /// The account that pays for reading the fields, and for the rules over them.
    fn work(&self) -> &Work;

    /// The least that [`Self::read`] costs.
    fn least_price(&self) -> usize;

    /// True if no item has attributes, so that no filter can pass any.
    fn has_no_items(&self) -> bool;
}
