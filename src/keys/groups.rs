//! Opens the key that `PERGROUP` names, which is a hash from each item's id to the name of its group.

use crate::types::read_hash;
use reco_base::error::Result;
use reco_core::recommend::{GroupNames, Groups};
use reco_core::work::{Work, price};
use reco_server::{Call, SharedKey, Text};

/// An open hash from the ids of items to their groups. If the key is missing, no item has a group.
pub struct GroupsKey<'a> {
    key: SharedKey<'a>,
    work: &'a Work,
}

impl<'a> GroupsKey<'a> {
    pub fn open(call: &'a Call, name: &'a Text, work: &'a Work) -> Result<Self> {
        Ok(Self { key: read_hash(call, name, "PERGROUP")?, work })
    }
}

impl Groups for GroupsKey<'_> {
    fn groups_of(&self, id: &[u8]) -> Result<GroupNames> {
        let group = self.key.field(id).map(|group| group.bytes().to_vec());
        self.work.spend(100 + price::hash_probe(self.key.len()) + group.as_ref().map_or(0, Vec::len))?;
        Ok(group.into_iter().collect())
    }
}
