//! The commands that describe an entity: `RECO.FEED.FOLLOWING`, `RECO.FEED.FOLLOWERS` and `RECO.FEED.STATS`.

use super::network_key::with_network;
use reco_base::error::Result;
use reco_core::feed::Direction;
use reco_core::feed::commands::{ConnectionsRequest, StatsRequest};
use reco_server::{Access, Call};

/// Handles `RECO.FEED.FOLLOWING` or `RECO.FEED.FOLLOWERS`, which differ only in their direction.
fn connections(call: &Call, direction: Direction) -> Result<()> {
    let (key, request) =
        call.parse(|args| Ok((args.key("key", Access::Read)?, ConnectionsRequest::parse(args)?)))?;
    with_network(call, key, |network| {
        call.reply(request.reply(&network.connections(request.id, direction, request.offset, request.count)))
    })
}

/// `RECO.FEED.FOLLOWING key id [OFFSET k] [COUNT n] [WITHSCORES]`
pub fn following(call: &mut Call) -> Result<()> {
    connections(call, Direction::Following)
}

/// `RECO.FEED.FOLLOWERS key id [OFFSET k] [COUNT n] [WITHSCORES]`
pub fn followers(call: &mut Call) -> Result<()> {
    connections(call, Direction::Followers)
}

/// `RECO.FEED.STATS key id [other] [AS viewer]`
pub fn stats(call: &mut Call) -> Result<()> {
    let (key, StatsRequest { id, other, visitor }) =
        call.parse(|args| Ok((args.key("key", Access::Read)?, StatsRequest::parse(args)?)))?;
    with_network(call, key, |network| {
        call.reply(network.stats(id, other, visitor, reco_server::unix_millis()))
    })
}
