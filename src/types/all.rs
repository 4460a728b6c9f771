//! The list of the module's data types, for the code that must handle a key of any of them.

use super::expected::wrong_type;
use super::model::{Hooks, Model, TypeOf};
use reco_base::error::{Result, fail, quoted};
use reco_core::board::AnyBoard;
use reco_core::catalog::Catalog;
use reco_core::feed::{Network, Part};
use reco_core::index::Index;
use reco_core::live::LiveIndex;
use reco_core::shop::{Shop, Shopper};
use reco_server::{Context, DataType, InspectedKey, Key, KeyType, WritableKey};
use std::ffi::CStr;

/// Every data type of the module.
const ALL: [AnyType; 8] = [
    AnyType::of::<Index>(),
    AnyType::of::<LiveIndex>(),
    AnyType::of::<AnyBoard>(),
    AnyType::of::<Catalog>(),
    AnyType::of::<Network>(),
    AnyType::of::<Part>(),
    AnyType::of::<Shop>(),
    AnyType::of::<Shopper>(),
];

/// One data type, as functions whose signatures do not name its model, so that all types fit in one list.
struct AnyType {
    name: &'static CStr,
    register: fn(&Context) -> Result<()>,
    /// Returns the key's value, if it is of this type.
    hooks: for<'k> fn(&'k Key) -> Option<&'k dyn Hooks>,
    /// Returns the key's value for a change, if it is of this type.
    hooks_mut: for<'k> fn(&'k mut InspectedKey) -> Option<&'k mut dyn Hooks>,
    apply_record: fn(&mut WritableKey, u32, &[u8]) -> Result<bool>,
}

impl AnyType {
    const fn of<M: Model>() -> Self {
        Self {
            name: M::NAME,
            register: Context::register_type::<TypeOf<M>>,
            hooks: |key| Some(key.value::<TypeOf<M>>()?),
            hooks_mut: |key| Some(key.value_mut::<TypeOf<M>>()?),
            apply_record: apply_record_of::<M>,
        }
    }
}

/// Registers every data type with the server.
pub fn register_types(context: &Context) -> Result<()> {
    ALL.iter().try_for_each(|data_type| (data_type.register)(context))
}

/// Returns the key's value as its [`Hooks`], or `None` if the key holds none of the module's data types.
pub fn hooks_of<'k>(key: &'k Key) -> Option<&'k dyn Hooks> {
    ALL.iter().find_map(|data_type| (data_type.hooks)(key))
}

/// Returns the key's value as [`Hooks`] that may change it, or `None` if the key holds none of the module's data types.
pub fn hooks_of_mut<'k>(key: &'k mut InspectedKey) -> Option<&'k mut dyn Hooks> {
    let data_type = ALL.iter().find(|data_type| (data_type.hooks)(key).is_some())?;
    (data_type.hooks_mut)(key)
}

/// Applies a stored record of the named data type to a key, or creates the key from the record if it is missing. Fails
/// if the type or the format is unknown, the record is damaged, or the key holds another type. Returns whether the
/// change is to be announced.
pub fn apply_record(key: &mut WritableKey, type_name: &[u8], format: u32, record: &[u8]) -> Result<bool> {
    let Some(data_type) = ALL.iter().find(|data_type| data_type.name.to_bytes() == type_name) else {
        fail!("type {} needs a newer reco module", quoted(type_name));
    };
    (data_type.apply_record)(key, format, record)
}

/// Does the work of [`apply_record`] for the model `M`.
fn apply_record_of<M: Model>(key: &mut WritableKey, format: u32, record: &[u8]) -> Result<bool> {
    TypeOf::<M>::check_format(format)?;
    let name = key.name;
    match (key.kind(), key.value_mut::<TypeOf<M>>()) {
        (_, Some(value)) => {
            value.apply(record)?;
            TypeOf::<M>::took_records(value, name.bytes());
        }
        (KeyType::Missing, None) => key.set_value::<TypeOf<M>>(M::from_record(record)?),
        _ => return Err(wrong_type(key.name, "a value of this type")),
    }
    Ok(M::is_announced(record))
}
