//! A hash from id to group, for `PERGROUP`.

use crate::types::read_hash;
use reco_base::error::Result;
use reco_core::recommend::{GroupNames, Groups};
use reco_server::{Call, SharedKey, Text};

/// Under a missing key, no id has a group.
pub struct GroupsKey<'a> {
    key: SharedKey<'a>,
}

impl<'a> GroupsKey<'a> {
    pub fn open(call: &'a Call, name: &'a Text) -> Result<Self> {
        Ok(Self { key: read_hash(call, name, "PERGROUP")? })
    }
}

impl Groups for GroupsKey<'_> {
    fn groups_of(&self, id: &[u8]) -> Result<GroupNames> {
        Ok(self.key.field(id).map(|group| group.bytes().to_vec()).into_iter().collect())
    }
}
