//! Parses the commands that read an entity's connections and counts.

use super::arguments::id;
use reco_base::args::Args;
use reco_base::error::Result;
use reco_base::reply::{Bytes, Reply, Written};
use serde::{Deserialize, Serialize};

/// The arguments of `RECO.FEED.FOLLOWING` and `RECO.FEED.FOLLOWERS`.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct ConnectionsRequest<'a> {
    pub id: &'a [u8],
    pub offset: usize,
    pub count: usize,
    with_scores: bool,
}

impl<'a> ConnectionsRequest<'a> {
    pub fn parse(args: &mut Args<'a, impl AsRef<[u8]>>) -> Result<Self> {
        let mut request = Self { id: id(args, "id")?, offset: 0, count: usize::MAX, with_scores: false };
        loop {
            if args.option("OFFSET")? {
                request.offset = args.count("OFFSET")?;
            } else if args.option("COUNT")? {
                request.count = args.count("COUNT")?;
            } else if args.option("WITHSCORES")? {
                request.with_scores = true;
            } else {
                return Ok(request);
            }
        }
    }

    /// The reply that lists these names, with their affinities if those were asked for.
    pub fn reply(self, connections: &[(&[u8], f64)]) -> impl Reply {
        Written(move |out| {
            if self.with_scores {
                return out.pairs(connections.iter().copied());
            }
            out.array(connections.len());
            connections.iter().for_each(|(name, _)| Bytes(name).write(out));
        })
    }
}

/// The arguments of `RECO.FEED.STATS`.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct StatsRequest<'a> {
    pub id: &'a [u8],
    /// The entity whose connections with `id` are asked for.
    pub other: Option<&'a [u8]>,
    /// Whoever looks at the profile, or `None` for the public.
    pub visitor: Option<&'a [u8]>,
}

impl<'a> StatsRequest<'a> {
    pub fn parse(args: &mut Args<'a, impl AsRef<[u8]>>) -> Result<Self> {
        let entity = id(args, "id")?;
        // An entity may be named `AS`, so only the number of arguments can tell whether `other` is given.
        let other = if args.remaining() % 2 == 1 { Some(id(args, "other")?) } else { None };
        let visitor = if args.keyword("AS") { Some(id(args, "AS")?) } else { None };
        Ok(Self { id: entity, other, visitor })
    }
}
