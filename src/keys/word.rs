//! Tells what a word of a query names: a key, or a list of ids that the call has at hand.

use reco_base::error::{Result, fail, quoted};
use reco_core::shop::{Filled, ListedIds};
use reco_server::{OwnedText, Text};

/// A word of a query: an argument of the call, or a word of a shop's recipe.
pub trait KeyWord: AsRef<[u8]> {
    /// The name of the key that the word stands for.
    fn key(&self) -> Result<&Text>;

    /// The ids that the word stands for, if it is a blank such as `@view`.
    fn list(&self) -> Option<&ListedIds<'_>> {
        None
    }
}

impl KeyWord for &Text {
    #[inline]
    fn key(&self) -> Result<&Text> {
        Ok(self)
    }
}

impl KeyWord for Filled<'_, OwnedText> {
    #[inline]
    fn key(&self) -> Result<&Text> {
        match self {
            Self::Key(key) => Ok(key),
            _ => fail!("{} is not a key", quoted(self)),
        }
    }

    #[inline]
    fn list(&self) -> Option<&ListedIds<'_>> {
        if let Self::List(list) = self { Some(list) } else { None }
    }
}
