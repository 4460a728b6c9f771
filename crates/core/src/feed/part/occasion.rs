//! What a step is told of the server and the user.

use crate::feed::steps::{Command, Commands, Envelope};
use crate::work::Work;
use reco_base::error::{Result, error, fail};
use reco_base::record::damaged;

/// The circumstances in which one step runs.
pub struct Occasion<'a> {
    /// The present, in Unix microseconds.
    pub micros: u64,
    /// Tells whether the user may run a command on the step's key.
    pub may_run: &'a dyn Fn(Command) -> bool,
    /// True if the server is over `maxmemory`.
    pub is_full: bool,
    pub work: &'a Work,
}

impl Occasion<'_> {
    /// The present, in Unix milliseconds.
    pub(super) fn now(&self) -> i64 {
        (self.micros / 1000) as i64
    }

    /// Fails unless the user may run the command that this step belongs to.
    pub fn admit(&self, envelope: &Envelope) -> Result<()> {
        let suited = envelope.commands.within(envelope.request.suits());
        let first = suited.iter().next().ok_or_else(|| damaged("the command of a step"))?;
        if !suited.iter().any(self.may_run) {
            return self.require_all(first.into());
        }
        self.require_all(envelope.request.needs())
    }

    /// Fails unless the user may run each of these commands.
    pub(super) fn require_all(&self, commands: Commands) -> Result<()> {
        let Some(denied) = commands.iter().find(|&command| !(self.may_run)(command)) else { return Ok(()) };
        Err(error!(
            NoPerm,
            "this user has no permissions to run the '{}' command",
            denied.name().to_lowercase()
        ))
    }

    /// Fails if the server is over `maxmemory`.
    pub(super) fn require_memory(&self) -> Result<()> {
        if self.is_full {
            fail!(Oom, "command not allowed when used memory > 'maxmemory'.");
        }
        Ok(())
    }
}
