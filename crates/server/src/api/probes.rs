//! Finds out whether the server would allow a read or a write at this moment.
//!
//! The API has no function for that. So the module has two commands that do nothing, the *probes*. One is declared as a
//! read and the other as a write. The module runs a probe, and sees whether the server refuses it.

use super::c::last_errno;
use super::context::{Context, Flag};
use super::text::Text;
use reco_base::error::{Code, Error, Result, fail};
use std::ffi::CStr;

pub(crate) const READ_PROBE: &CStr = c"RECO.PROBE.READ";
pub(crate) const WRITE_PROBE: &CStr = c"RECO.PROBE.WRITE";

/// Returns true if this node would serve a command that reads these keys. In a cluster it would not if their slot is
/// another node's, or if a migration has left some of them on each of two nodes.
///
/// If the read is allowed and the caller keeps a client-side cache, the server also starts to track the keys for that
/// cache, as it does for any command that a module runs for a client.
pub(crate) fn can_read(context: &Context, keys: &[&Text]) -> bool {
    context.run(READ_PROBE, c"v", keys).is_some()
}

impl Context {
    /// Fails with the error that a write command would get because a save has failed, there are too few replicas, or
    /// the cluster is down. The key need not be on this node.
    pub fn require_writable(&self, key: &Text) -> Result<()> {
        // The option "S" makes the checks that a script's write gets, and "E" returns their errors as replies. This
        // call names no key, because Valkey skips those checks for a key of another node. A second call, with the key,
        // finds out whether the cluster is down.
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

    /// Returns true if this node serves clients' reads of the key, as a server outside a cluster always does. A node
    /// can hold a key that it does not serve, if the key's slot is still being imported or has been given away.
    pub fn serves(&self, key: &Text) -> bool {
        !self.is(Flag::Cluster) || can_read(self, &[key])
    }
}
