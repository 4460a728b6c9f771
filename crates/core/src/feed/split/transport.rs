//! The way by which steps reach the servers.

use reco_base::error::Result;
use std::rc::Rc;

/// One call of `RECO.PART.READ` or `RECO.PART.WRITE`.
#[derive(Clone)]
pub struct Step {
    pub key: Rc<[u8]>,
    /// The last argument, which is an encoded `Envelope`.
    pub request: Vec<u8>,
    /// True if the step belongs to a public command that writes, whether or not it changes anything itself.
    pub is_write: bool,
    /// True if it does no harm to send the step again when it is not known whether it ran.
    pub may_repeat: bool,
    /// True if the step is to run under the gateway's own login, because it only finishes other users' writes.
    pub is_upkeep: bool,
}

impl Step {
    /// The name of the command that carries the step.
    pub fn command(&self) -> &'static str {
        if self.is_write { "RECO.PART.WRITE" } else { "RECO.PART.READ" }
    }
}

/// The servers, as one call of one user reaches them.
#[expect(async_fn_in_trait, reason = "a call stays on one thread, so its futures need not be `Send`")]
pub trait Transport {
    /// Runs the steps side by side, each on the server that has its key, and gives their replies in the same order. It
    /// follows keys that move. An error has the code `Unreachable` unless it is a server's answer to the step.
    async fn send(&self, steps: Vec<Step>) -> Vec<Result<Vec<u8>>>;

    /// Lists the keys of all parts on all the servers.
    async fn list_parts(&self) -> Result<Vec<Vec<u8>>>;

    /// Waits a moment for another gateway's work. Returns false instead if the call has run out of time.
    async fn pause(&self) -> bool;

    /// The present, in Unix milliseconds.
    fn now(&self) -> i64;
}
