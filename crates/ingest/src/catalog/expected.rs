//! What a load knows of a column besides its cells.

use crate::text::Dialect;
use reco_core::catalog::{Field, Notation};
use reco_protocol::catalog::Declared;

/// What is known of a column before its cells are looked at.
#[derive(Clone, Copy)]
pub struct Expected<'a> {
    /// The type that `TYPE` gives it.
    pub declared: Option<Declared>,
    /// The live catalogue's field of the same name.
    pub live: Option<&'a Field>,
    pub is_patch: bool,
    pub dialect: Dialect,
    /// Whether the file has decimal commas, if its columns of numbers show that and agree.
    pub has_decimal_commas: Option<bool>,
}

impl Expected<'_> {
    pub fn earlier_notation(&self) -> Option<Notation> {
        self.live?.notation
    }
}
