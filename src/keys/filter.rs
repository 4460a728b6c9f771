//! A key that `NOTIN` or `IN` probes.

use crate::types::{BoardType, wrong_type};
use reco_base::error::Result;
use reco_core::list::Membership;
use reco_server::{Call, KeyType, OwnedText, SISMEMBER, SMISMEMBER, SharedKey, Text};

/// A missing key has no members.
pub struct FilterKey<'a> {
    key: SharedKey<'a>,
}

impl<'a> FilterKey<'a> {
    pub fn open(call: &'a Call, name: &'a Text) -> Result<Self> {
        let key = call.read(name);
        match key.kind() {
            KeyType::Missing | KeyType::Set | KeyType::SortedSet | KeyType::Hash => Ok(Self { key }),
            _ if key.value::<BoardType>().is_some() => Ok(Self { key }),
            _ => Err(wrong_type(&key, "a set, a sorted set, a hash or a board, which NOTIN and IN need")),
        }
    }

    pub fn is_missing(&self) -> bool {
        self.key.kind() == KeyType::Missing
    }
}

impl Membership for FilterKey<'_> {
    fn contains_each(&self, ids: &[&[u8]]) -> Result<Vec<bool>> {
        if self.key.kind() != KeyType::Set || ids.is_empty() || !SMISMEMBER.is_present() {
            return ids.iter().map(|id| self.contains(id)).collect();
        }
        let members: Vec<_> = ids.iter().map(OwnedText::new).collect();
        let members: Vec<&Text> = members.iter().map(|member| &**member).collect();
        let answers = self.key.ask(&SMISMEMBER, &members)?;
        Ok(answers.elements().map(|answer| answer.integer() == Some(1)).collect())
    }

    fn contains(&self, id: &[u8]) -> Result<bool> {
        Ok(match self.key.kind() {
            KeyType::Set => self.key.ask(&SISMEMBER, &[&OwnedText::new(id)])?.integer() == Some(1),
            KeyType::SortedSet => self.key.member_score(id).is_some(),
            KeyType::Hash => self.key.has_field(id),
            _ => self.key.value::<BoardType>().is_some_and(|board| board.contains(id)),
        })
    }
}
