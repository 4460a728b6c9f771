//! Parses `SEEDS` and `RECENT`, which `RECO.RECOMMEND` and `RECO.LIVE.ADD` both take.

use super::word::Word;
use crate::recommend::MOST_SEEDS;
use reco_base::args::{Access, Args};
use reco_base::error::{Result, fail};

/// Where a call's seeds come from. Seeds are the ids that a shopper has just looked at, newest first.
pub enum SeedOption<W> {
    /// `SEEDS`: the call names the ids.
    Given(Vec<W>),
    /// `RECENT`: the ids are the first `count` that a key holds.
    Recent { key: W, count: usize },
}

impl<'a, W: Word<'a>> SeedOption<W> {
    /// Takes `SEEDS count id…` or `RECENT key n` if one comes next.
    #[inline]
    pub fn take(args: &mut Args<'a, W::Argument>) -> Result<Option<Self>> {
        if args.keyword("SEEDS") {
            let ids = args.counted("SEEDS")?;
            if ids.len() > MOST_SEEDS {
                fail!("SEEDS may name at most {MOST_SEEDS} ids");
            }
            Ok(Some(Self::Given(W::keep_all(ids))))
        } else if args.keyword("RECENT") {
            let key = W::keep(args.key("RECENT", Access::Read)?);
            Ok(Some(Self::Recent { key, count: args.integer("RECENT's n", 0..=MOST_SEEDS)? }))
        } else {
            Ok(None)
        }
    }
}

impl<W> SeedOption<W> {
    /// The key that `RECENT` names.
    pub fn key(&self) -> Option<&W> {
        if let Self::Recent { key, .. } = self { Some(key) } else { None }
    }
}
