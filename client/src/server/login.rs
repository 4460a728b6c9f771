//! Who the client says that it is.

use anyhow::{Result, ensure};
use redis::{Cmd, cmd};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// Not `Debug`, for the password's sake.
#[derive(Clone)]
pub enum Login {
    Plain {
        user: Option<String>,
        password: Option<String>,
    },
    /// `redis://word@host`. The word is a password, as for `redis-cli`. If a server refuses that, it is the user
    /// of a password from the environment. It is never sent as a user first, since servers log users' names.
    LoneWord {
        word: String,
        password_of_user: Option<String>,
        /// It has worked as a user. All connections share this, so that only the first has a failed login.
        is_user: Arc<AtomicBool>,
    },
}

pub fn password_in(variable: &str) -> Option<String> {
    std::env::var(variable).ok().filter(|password| !password.is_empty())
}

fn auth(user: Option<&String>, password: Option<&String>) -> Cmd {
    cmd("AUTH").arg(user).arg(password.map_or("", String::as_str)).clone()
}

impl Login {
    /// From the parts of a URL, and `REDISCLI_AUTH`.
    pub fn new(user: Option<String>, password: Option<String>, lone_word: Option<String>) -> Result<Self> {
        let from_environment = password_in("REDISCLI_AUTH");
        Ok(match (lone_word, user, password) {
            (None, user, password) => Self::Plain { user, password: password.or(from_environment) },
            (Some(word), None, None) => {
                Self::LoneWord { word, password_of_user: from_environment, is_user: Arc::default() }
            }
            (Some(word), user, None) => Self::Plain { user, password: Some(word) },
            (Some(word), user, password) => {
                ensure!(user.is_none_or(|user| user == word), "--redis-url gives two different users");
                Self::Plain { user: Some(word), password }
            }
        })
    }

    /// Gives false if the login is wrong. `send` runs a command and gives the server's error, if any. That is
    /// never shown, as it can quote the password.
    pub fn present(&self, mut send: impl FnMut(&Cmd) -> Result<Option<String>>) -> Result<bool> {
        match self {
            Self::Plain { user: None, password: None } => Ok(true),
            // A server that needs no password, or has another complaint, shows that next.
            Self::Plain { user, password } => {
                let refusal = send(&auth(user.as_ref(), password.as_ref()))?;
                Ok(!refusal.is_some_and(|text| text.starts_with("WRONGPASS")))
            }
            // Any refusal counts here, or whoever meant a user would get the default one's rights.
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

    /// To follow the news that it was refused.
    pub fn hint(&self) -> &'static str {
        match self {
            Self::LoneWord { password_of_user: None, .. } => {
                " (hint: the URL's word before @ is a password; write `name:@` for a user without one)"
            }
            _ => "",
        }
    }
}
