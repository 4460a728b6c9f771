//! `EXCLUDE`, `NOTIN` and `IN`: their arguments, and the keys that they probe.

use crate::board::Board;
use crate::error::{Result, fail};
use crate::list::{Filters, Membership};
use crate::server::{Access, Args, Call, KeyType, OwnedText, SISMEMBER, SMISMEMBER, SharedKey, Text};
use crate::types::wrong_type;

const MOST_FILTER_KEYS: usize = 64;

#[derive(Default)]
pub struct FilterArgs<'a> {
    excluded: Vec<&'a [Text]>,
    /// Each key, and whether it is an `IN`.
    keys: Vec<(&'a Text, bool)>,
}

impl<'a> FilterArgs<'a> {
    /// Takes one filter if one comes next.
    pub fn take(&mut self, args: &mut Args<'a>) -> Result<bool> {
        if args.keyword("EXCLUDE") {
            self.excluded.push(args.counted("EXCLUDE")?);
        } else if args.keyword("NOTIN") {
            self.keys.push((args.key("NOTIN", Access::Read)?, false));
        } else if args.keyword("IN") {
            self.keys.push((args.key("IN", Access::Read)?, true));
        } else {
            return Ok(false);
        }
        if self.keys.len() > MOST_FILTER_KEYS {
            fail!("NOTIN and IN may name at most {MOST_FILTER_KEYS} keys");
        }
        Ok(true)
    }

    #[inline]
    pub fn open(&self, call: &'a Call) -> Result<Filters<'a>> {
        let mut filters = Filters::default();
        for ids in &self.excluded {
            filters.exclude(ids.iter().map(Text::bytes));
        }
        for &(name, inside) in &self.keys {
            let key = call.read(name);
            match key.kind() {
                KeyType::Missing if !inside => {}
                KeyType::Missing | KeyType::Set | KeyType::SortedSet | KeyType::Hash => {
                    filters.require(key, inside)
                }
                _ if key.value::<Board>().is_some() => filters.require(key, inside),
                _ => {
                    return Err(wrong_type(
                        &key,
                        "a set, a sorted set, a hash or a board, which NOTIN and IN need",
                    ));
                }
            }
        }
        Ok(filters)
    }
}

impl Membership for SharedKey<'_> {
    fn contains_each(&self, ids: &[&[u8]]) -> Result<Vec<bool>> {
        if self.kind() != KeyType::Set || ids.is_empty() || !SMISMEMBER.is_present() {
            return ids.iter().map(|id| self.contains(id)).collect();
        }
        let members: Vec<_> = ids.iter().map(OwnedText::new).collect();
        let members: Vec<&Text> = members.iter().map(|member| &**member).collect();
        let answers = self.ask(&SMISMEMBER, &members)?;
        Ok(answers.elements().map(|answer| answer.integer() == Some(1)).collect())
    }

    fn contains(&self, id: &[u8]) -> Result<bool> {
        Ok(match self.kind() {
            KeyType::Set => self.ask(&SISMEMBER, &[&OwnedText::new(id)])?.integer() == Some(1),
            KeyType::SortedSet => self.member_score(id).is_some(),
            KeyType::Hash => self.has_field(id),
            _ => self.value::<Board>().is_some_and(|board| board.contains(id)),
        })
    }
}
