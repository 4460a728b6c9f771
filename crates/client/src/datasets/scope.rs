//! Which of the servers' keys an operation is about.

use super::copies::Copies;
use super::names;

/// The caller's choice of the keys to work on. The default is all keys, with each copy as a dataset of its own.
#[derive(Clone, Debug, Default)]
pub struct Scope {
    /// The text in front of the names of all keys. An operation that looks for indexes finds only those with exactly
    /// this prefix. `None` finds them under any prefix, which an empty text does not.
    pub prefix: Option<String>,
    /// Work on these copies of each dataset, and treat them together as one.
    pub copies: Option<Copies>,
}

impl Scope {
    /// The prefix, or the empty text if there is none.
    pub(crate) fn prefix(&self) -> &str {
        self.prefix.as_deref().unwrap_or_default()
    }

    /// Whether the index with this key has the prefix, or no prefix was chosen.
    pub(crate) fn includes(&self, index_key: &str) -> bool {
        self.prefix.as_ref().is_none_or(|prefix| names::has_prefix(index_key, prefix))
    }

    /// The key of the dataset that a user calls `name`, without the tag of any copy.
    pub(crate) fn key_of(&self, name: &str) -> String {
        format!("{}{name}", self.prefix())
    }

    /// The keys on the servers of the unsharded dataset that a user calls `name`: one, or one for each copy.
    pub(crate) fn part_keys_of(&self, name: &str) -> Vec<String> {
        let key = self.key_of(name);
        match &self.copies {
            Some(copies) => copies.tags().iter().map(|tag| format!("{tag}{key}")).collect(),
            None => vec![key],
        }
    }
}
