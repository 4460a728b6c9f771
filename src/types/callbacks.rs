//! Answers the server's callbacks in the same way for every model: it calls the model's hooks, books the value's
//! upkeep, and follows the value through renames.

use super::agenda::book_upkeep;
use super::known_keys::note_name;
use super::model::{Hooks, Model, TypeOf};
use super::renames::{note_lost_track, take_destinations};
use reco_server::{DataType, TypeHandle};
use std::ffi::CStr;

/// Notes that a value is under this key, where it may not have been before. It tells the value's model, lists the key
/// if the model's keys are listed, and books any upkeep that the value needs under this name.
pub(super) fn note_found(value: &(impl Hooks + ?Sized), key: &[u8]) {
    value.found_under(key);
    if let Some((kind, identity)) = value.listed_identity() {
        note_name(kind, key, identity);
    }
    book_upkeep(key, value);
}

impl<M: Model> DataType for TypeOf<M> {
    type Value = M;
    const NAME: &CStr = M::NAME;

    fn handle() -> &'static TypeHandle<Self> {
        M::handle()
    }

    fn found_under(value: &M, key: &[u8]) {
        note_found(value, key);
    }

    /// Tells the model that its value leaves this key. If the module will have to find the value again, because it is
    /// listed or needs upkeep, the value is also noted under every name to which the key may be being renamed.
    fn left(value: &M, key: &[u8]) {
        value.left(key);
        let identity = value.listed_identity().map(|(_, identity)| identity);
        let must_be_found_again = identity.is_some() || value.wait_before_upkeep().is_some();
        if !must_be_found_again {
            return;
        }
        let destinations = take_destinations(key);
        if destinations.is_empty() {
            note_lost_track(key, identity);
        }
        for destination in destinations {
            note_found(value, &destination);
        }
    }

    fn took_records(value: &mut M, key: &[u8]) {
        value.took_records();
        book_upkeep(key, value);
    }

    fn free(value: Box<M>) {
        value.free();
    }
}
