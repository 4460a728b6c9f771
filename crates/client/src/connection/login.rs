//! The user and the password with which the client logs in.

use super::errors::{Refusal, RefusalKind};
use anyhow::{Result, ensure};
use redis::{Cmd, cmd};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// The credentials for a server.
#[derive(Clone)]
pub enum Login {
    /// A user and a password that are known to be such. With neither, the client does not log in.
    Plain { user: Option<String>, password: Option<String> },
    /// The word in `redis://word@host`, which may be a password or a user. It is first tried as a password, as
    /// `redis-cli` takes it. If the server refuses that, it is tried as the user of `password_of_user`. The order
    /// matters, because servers write the names of users into their logs.
    LoneWord {
        word: String,
        password_of_user: Option<String>,
        /// Whether the word has worked as a user. All connections share this flag, so that only the first of them
        /// leaves a failed login in the server's log.
        is_user: Arc<AtomicBool>,
    },
}

fn auth(user: Option<&String>, password: Option<&String>) -> Cmd {
    cmd("AUTH").arg(user).arg(password.map_or("", String::as_str)).clone()
}

impl Login {
    /// Works out the login from the parts of a URL. `fallback_password` serves if the URL gives no password.
    pub fn new(
        user: Option<String>,
        password: Option<String>,
        lone_word: Option<String>,
        fallback_password: Option<String>,
    ) -> Result<Self> {
        Ok(match (lone_word, user, password) {
            (None, user, password) => Self::Plain { user, password: password.or(fallback_password) },
            (Some(word), None, None) => {
                Self::LoneWord { word, password_of_user: fallback_password, is_user: Arc::default() }
            }
            (Some(word), user, None) => Self::Plain { user, password: Some(word) },
            (Some(word), user, password) => {
                ensure!(user.is_none_or(|user| user == word), "--redis-url gives two different users");
                Self::Plain { user: Some(word), password }
            }
        })
    }

    /// Logs in, and returns false if the server finds the credentials wrong. `send` must run a command and return
    /// the server's refusal, if there is one. That refusal is never shown to the user, since it can quote the
    /// password.
    pub fn present(&self, mut send: impl FnMut(&Cmd) -> Result<Option<Refusal>>) -> Result<bool> {
        match self {
            Self::Plain { user: None, password: None } => Ok(true),
            // Only a wrong password counts here. A server that needs no password refuses `AUTH` too, and any other
            // trouble shows at the next command.
            Self::Plain { user, password } => {
                let refusal = send(&auth(user.as_ref(), password.as_ref()))?;
                Ok(!refusal.is_some_and(|refusal| refusal.kind() == RefusalKind::WrongPassword))
            }
            // Any refusal counts here. Otherwise, on a server that needs no password, someone who meant the word as
            // a user would silently work with the default user's rights.
            Self::LoneWord { word, password_of_user, is_user } => {
                if !is_user.load(Relaxed) && send(&auth(None, Some(word)))?.is_none() {
                    return Ok(true);
                }
                let is_accepted = password_of_user.is_some()
                    && send(&auth(Some(word), password_of_user.as_ref()))?.is_none();
                is_user.fetch_or(is_accepted, Relaxed);
                Ok(is_accepted)
            }
        }
    }

    /// The user and the password that `present` has found to work. A missing user is the default one.
    pub fn credentials(&self) -> (Option<&str>, &str) {
        match self {
            Self::Plain { user, password } => (user.as_deref(), password.as_deref().unwrap_or_default()),
            Self::LoneWord { word, password_of_user, is_user } if is_user.load(Relaxed) => {
                (Some(word), password_of_user.as_deref().unwrap_or_default())
            }
            Self::LoneWord { word, .. } => (None, word),
        }
    }

    /// Advice to add to the error that the login was refused. It is empty if there is none to give.
    pub fn hint(&self) -> &'static str {
        match self {
            Self::LoneWord { password_of_user: None, .. } => {
                " (hint: the URL's word before @ is a password; write `name:@` for a user without one)"
            }
            _ => "",
        }
    }
}
