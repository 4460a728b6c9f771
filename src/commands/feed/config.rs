//! `RECO.FEED.CONFIG` and `RECO.FEED.VERB`, which change a network's settings and the rules of its verbs.

use crate::commands::write::Write;
use crate::types::expire_aged;
use reco_base::error::{Result, fail};
use reco_core::feed::Network;
use reco_core::feed::commands::{ConfigRequest, parse_verb};
use reco_server::{Access, Call, Flag, KeyType};

/// `RECO.FEED.CONFIG key [KEEP n] [RESERVE n] [LENGTH n] [MAXAGE s] [HALFLIFE s] [PERIOD s] [CACHE s]
/// [BOOST flag w]… [PARTS n]`
pub fn config(call: &mut Call) -> Result<()> {
    let (key, ConfigRequest { change, parts }) =
        call.parse(|args| Ok((args.key("key", Access::Write)?, ConfigRequest::parse(args)?)))?;
    if parts.is_some() {
        fail!("PARTS is for a split network; send this command to `reco gateway`");
    }
    // Lowering `KEEP` or `MAXAGE` frees memory on a full server, so only the creation of a network is refused there.
    if call.is(Flag::OutOfMemory) && !call.is_replayed() && call.inspect(key).kind() == KeyType::Missing {
        fail!(Oom, "a network cannot be created while used memory is over maxmemory");
    }
    let replicator = call.replicator();
    Write::new(key, c"reco.feed.config").sweeping().verbatim(call, |network: &mut Network| {
        let settings = change.applied_to(network.settings());
        settings.check()?;
        // What the old `MAXAGE` has ended is removed first, so that a longer one does not bring it back.
        expire_aged::<Network>(&replicator, key, network);
        network.configure(settings)
    })
}

/// `RECO.FEED.VERB key verb [WEIGHT w] [MUTUAL] [REPEAT] [FLAG name]`
pub fn verb(call: &mut Call) -> Result<()> {
    let (key, (verb, rule)) = call.parse(|args| Ok((args.key("key", Access::Write)?, parse_verb(args)?)))?;
    Write::new(key, c"reco.feed.verb").verbatim(call, |network: &mut Network| network.set_verb(verb, rule))
}
