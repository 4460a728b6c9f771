//! The two commands that `api/probes.rs` runs.

use super::call::{Call, handler};
use super::command::{Command, Keys};
use crate::acl::Access;
use reco_base::error::Result;

pub(crate) static PROBE_COMMANDS: [Command; 2] = [
    Command {
        name: "RECO.PROBE.READ",
        syntax: "key...",
        summary: "Internal: succeeds if the server allows a read of these keys.",
        complexity: "O(N) in the number of keys",
        flags: "readonly fast no-monitor no-slowlog",
        categories: "read fast",
        tips: "",
        keys: Keys::All(Access::Read),
        handler: handler(succeed),
    },
    Command {
        name: "RECO.PROBE.WRITE",
        syntax: "[key]",
        summary: "Internal: succeeds if the server allows a write.",
        complexity: "O(1)",
        flags: "write fast no-monitor no-slowlog no-mandatory-keys",
        categories: "write fast",
        tips: "",
        keys: Keys::First(Access::Write),
        handler: handler(succeed),
    },
];

fn succeed(call: &mut Call) -> Result<()> {
    call.reply(())
}
