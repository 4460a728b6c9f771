//! `SEEDS` and `RECENT`, which `RECO.RECOMMEND` and `RECO.LIVE.ADD` both take.

use crate::keys::{WholeReads, recent_ids};
use reco_base::error::{Result, fail};
use reco_core::recommend::MOST_SEEDS;
use reco_server::{Access, Args, Call, Text};

#[derive(Clone, Copy)]
pub enum SeedArgs<'a> {
    Given(&'a [Text]),
    Recent(&'a Text, usize),
}

/// At most one of the two has any.
#[derive(Default)]
pub struct SeedIds<'a> {
    given: &'a [Text],
    recent: Vec<Vec<u8>>,
}

impl<'a> SeedArgs<'a> {
    /// Takes `SEEDS count id…` or `RECENT key n` if one comes next.
    #[inline]
    pub fn take(args: &mut Args<'a>) -> Result<Option<Self>> {
        if args.keyword("SEEDS") {
            let ids = args.counted("SEEDS")?;
            if ids.len() > MOST_SEEDS {
                fail!("SEEDS may name at most {MOST_SEEDS} ids");
            }
            Ok(Some(Self::Given(ids)))
        } else if args.keyword("RECENT") {
            let key = args.key("RECENT", Access::Read)?;
            Ok(Some(Self::Recent(key, args.integer("RECENT's n", 0..=MOST_SEEDS)?)))
        } else {
            Ok(None)
        }
    }

    #[inline]
    pub fn read(self, call: &Call, whole_reads: &mut WholeReads) -> Result<SeedIds<'a>> {
        Ok(match self {
            Self::Given(given) => SeedIds { given, recent: Vec::new() },
            Self::Recent(name, count) => {
                SeedIds { given: &[], recent: recent_ids(call.read(name), count, whole_reads)? }
            }
        })
    }
}

impl SeedIds<'_> {
    #[inline]
    pub fn ids(&self) -> impl Iterator<Item = &[u8]> {
        self.given.iter().map(Text::bytes).chain(self.recent.iter().map(Vec::as_slice))
    }
}
