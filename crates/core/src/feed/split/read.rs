//! What a client asks of a newsfeed or a log of a split network.

use super::marks::{Mark, SplitCursor};
use crate::feed::commands::FeedRequest;
use crate::feed::reading::{FeedKind, Page, Query};
use reco_base::error::Result;
use reco_base::reply::{Bytes, Reply as _, Writer};

/// A read of activities, with its mark and its cursor.
pub struct Read<'a> {
    pub viewer: &'a [u8],
    pub kind: FeedKind<'a>,
    pub query: Query<'a>,
    pub as_json: bool,
    /// The keys that `NOTIN` names.
    pub blocking_keys: Vec<&'a [u8]>,
    pub after: Mark,
    /// The posts that the first page saw, if this is a later one.
    pub seen: Option<Mark>,
}

impl<'a> Read<'a> {
    pub fn of(request: FeedRequest<'a, impl AsRef<[u8]>>) -> Result<Self> {
        let (cursor, after) = (request.cursor(SplitCursor::parse)?, request.mark(Mark::parse)?);
        let blocking_keys = request.keys.keys().iter().map(|&(key, _)| key.as_ref()).collect();
        let FeedRequest { viewer, kind, mut query, as_json, .. } = request;
        query.cursor = cursor.as_ref().map(|cursor| cursor.place);
        Ok(Self {
            viewer,
            kind,
            query,
            as_json,
            blocking_keys,
            after,
            seen: cursor.map(|cursor| cursor.seen),
        })
    }

    /// True if the read has a filter, so that the limit on work applies.
    pub fn is_limited(&self) -> bool {
        self.query.filter.judges_activities() || !self.blocking_keys.is_empty()
    }

    /// Sends the page as the read asks for it.
    pub fn reply(&self, page: Page, out: &mut dyn Writer) {
        if self.as_json { Bytes(page.json()).write(out) } else { page.write(out) }
    }
}
