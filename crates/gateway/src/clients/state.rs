//! What one connection remembers between its commands, and what all connections share.

use crate::servers::{Login, LoginFailure, Route, Servers};
use reco_core::feed::split::Networks;
use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;

/// What all the connections of a gateway share.
pub struct Shared {
    pub servers: Rc<Servers>,
    pub networks: Rc<Networks>,
    call_timeout: Duration,
    /// The bytes in the buffers of all connections.
    pub(super) buffered: Cell<usize>,
    /// How many connections there have been.
    connections: Cell<i64>,
}

impl Shared {
    pub fn new(servers: Rc<Servers>, call_timeout: Duration) -> Self {
        Self { servers, networks: Rc::default(), call_timeout, buffered: 0.into(), connections: 0.into() }
    }

    /// The way to the servers for a call that starts now.
    pub(super) fn route<'a>(&'a self, login: &'a Login) -> Route<'a> {
        Route::new(&self.servers, login, self.call_timeout)
    }
}

/// One client, as its commands see it.
pub struct Client<'a> {
    pub shared: &'a Shared,
    pub id: i64,
    pub name: Option<Vec<u8>>,
    /// The login that a server has accepted, if one has.
    pub login: Option<Login>,
    /// True from `MULTI` to `EXEC` or `DISCARD`. No command runs meanwhile.
    pub is_in_multi: bool,
    /// True once the connection is to end after the replies so far.
    pub is_closing: bool,
}

impl<'a> Client<'a> {
    pub fn new(shared: &'a Shared) -> Self {
        shared.connections.update(|count| count + 1);
        Self {
            shared,
            id: shared.connections.get(),
            name: None,
            login: None,
            is_in_multi: false,
            is_closing: false,
        }
    }

    /// Has the client's calls run under this login, if a server accepts it. If not, the earlier login stays.
    pub async fn log_in(&mut self, login: Login) -> Result<(), LoginFailure> {
        self.shared.route(&login).check_login().await?;
        self.login = Some(login);
        Ok(())
    }

    /// The client's login. Without one of its own, that is the default user's if no password is needed. The error is
    /// the text of a reply.
    pub async fn require_login(&mut self) -> Result<Login, String> {
        if let Some(login) = &self.login {
            return Ok(login.clone());
        }
        match self.log_in(Login::anonymous()).await {
            Ok(()) => Ok(Login::anonymous()),
            Err(LoginFailure::Refused(_)) => Err("NOAUTH Authentication required.".into()),
            Err(LoginFailure::Unreachable(error)) => Err(error.to_string()),
        }
    }
}
