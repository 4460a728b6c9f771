//! Makes and ends connections.

use crate::feed::removal::Change;
use crate::feed::storage::Edge;
use reco_base::error::{Result, fail, quoted};

/// Fails if `from` may not follow `to`.
pub fn check_follow(from: &[u8], to: &[u8]) -> Result<()> {
    if from == to {
        fail!("{} cannot follow itself", quoted(from));
    }
    Ok(())
}

/// Makes `from` follow `to`, or changes the affinity if it does already. Returns true for a new connection.
pub fn follow(change: &mut Change, from: &[u8], to: &[u8], affinity: f64) -> Result<bool> {
    check_follow(from, to)?;
    change.contents().require_room_for_entities(2)?;
    let (from, to) = (change.intern(from), change.intern(to));
    // Adding zero turns -0 into 0.
    let is_new = change.connect(from, Edge { entity: to, affinity: affinity + 0.0 });
    change.discard_newsfeed(from);
    Ok(is_new)
}

/// Ends the connection by which `from` follows `to`. Returns false if there was none.
pub fn unfollow(change: &mut Change, from: &[u8], to: &[u8]) -> bool {
    let contents = change.contents();
    let (Some(from), Some(to)) = (contents.find_entity(from), contents.find_entity(to)) else { return false };
    let was_connected = change.disconnect(from, to);
    if was_connected {
        change.discard_newsfeed(from);
    }
    was_connected
}
