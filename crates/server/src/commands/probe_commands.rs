//! Defines `RECO.PROBE.READ` and `RECO.PROBE.WRITE`, two commands that do nothing. `api/probes.rs` runs them to see
//! whether the server would allow a read or a write.

use super::call::{Call, handler};
use super::command::{Command, Keys};
use crate::api::{READ_PROBE, WRITE_PROBE};
use reco_base::args::Access;
use reco_base::error::Result;
use std::ffi::CStr;

pub(crate) static PROBE_COMMANDS: [Command; 2] = [
    Command {
        name: as_text(READ_PROBE),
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
        name: as_text(WRITE_PROBE),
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

/// The handler of both probes. If it is reached at all, the server has allowed the command.
fn succeed(call: &mut Call) -> Result<()> {
    call.reply(())
}

const fn as_text(name: &CStr) -> &str {
    match name.to_str() {
        Ok(text) => text,
        Err(_) => panic!("a command's name is UTF-8"),
    }
}
