//! What every operation starts from.

use crate::caller::{Cancellation, NeverCancelled, Observer, Silent};
use crate::connection::ConnectionOptions;
use crate::datasets::Scope;

/// The settings that every operation takes: where the servers are, which keys are meant, and who follows the work.
/// It holds no connection. Each operation opens its own, so threads can share one `Client`.
pub struct Client<'a> {
    pub connection: ConnectionOptions,
    pub scope: Scope,
    pub observer: &'a dyn Observer,
    pub cancellation: &'a dyn Cancellation,
}

impl Client<'_> {
    /// Makes a client that reports neither progress nor warnings, and whose operations cannot be stopped.
    pub fn new(connection: ConnectionOptions, scope: Scope) -> Self {
        Self { connection, scope, observer: &Silent, cancellation: &NeverCancelled }
    }
}
