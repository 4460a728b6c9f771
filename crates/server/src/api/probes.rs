//! Two commands that do nothing. The API cannot ask whether a read or a write would be allowed now, so
//! the module runs one of these and sees whether the server lets it.

use super::c::last_errno;
use super::context::{Context, Flag};
use super::text::Text;
use reco_base::error::{Code, Error, Result, fail};
use std::ffi::CStr;

pub(crate) const READ_PROBE: &CStr = c"RECO.PROBE.READ";
pub(crate) const WRITE_PROBE: &CStr = c"RECO.PROBE.WRITE";

/// False if a migration has left the keys of one slot on two nodes. Otherwise the caller's client-side
/// cache now tracks them, as it does the keys of any command that another runs.
pub(crate) fn can_read(context: &Context, keys: &[&Text]) -> bool {
    context.run(READ_PROBE, c"v", keys).is_some()
}

impl Context {
    /// Fails as a write command would after a failed save, with too few replicas, or while the cluster
    /// is down. The key need not be on this node.
    pub fn require_writable(&self, key: &Text) -> Result<()> {
        // "S" makes the checks that a script's write gets, and "E" gives their errors. Valkey would
        // stop short of them at another node's key, so the key has a call of its own.
        if let Some(refusal) = self.run(WRITE_PROBE, c"SEv", &[]).filter(|reply| reply.is_error()) {
            let refusal = refusal.text();
            let (code, message) = refusal.split_once(' ').unwrap_or_default();
            let code = match code {
                "NOREPLICAS" => Code::NoReplicas,
                "MISCONF" => Code::Misconf,
                _ => Code::Err,
            };
            return Err(Error { code, message: message.trim_end().into() });
        }
        let is_refused = self.is(Flag::Cluster) && self.run(WRITE_PROBE, c"v", &[key]).is_none();
        if is_refused && matches!(last_errno(), libc::ENETDOWN | libc::EROFS) {
            fail!(ClusterDown, "The cluster is down");
        }
        Ok(())
    }

    /// False for a key that is on this node of a cluster, but that clients are sent to another node for. Its
    /// slot is still being imported, or has been given away.
    pub fn serves(&self, key: &Text) -> bool {
        !self.is(Flag::Cluster) || can_read(self, &[key])
    }
}
