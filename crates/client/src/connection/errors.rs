//! The errors that callers need to tell from others. Each travels inside an `anyhow::Error`.

use crate::messages::with_hint;
use std::fmt;

/// An error reply of a server, with its code in front, as in `ERR no such key`. Unlike other errors, it shows that
/// the server is there, and leaves the connection usable.
#[derive(Debug)]
pub struct Refusal(pub String);

/// The reason for a [`Refusal`], as far as the client acts on it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RefusalKind {
    NoSuchKey,
    WrongType,
    UnknownCommand,
    /// The server could not take the request, as when an argument is over its limits. It then hangs up.
    ProtocolError,
    /// The server wants a login first.
    NoLogin,
    WrongPassword,
    /// The user may not run the command, or may not use its keys.
    NoPermission,
    /// Another node of the cluster has the key's slot.
    Moved,
    /// The key's slot is moving, and the key is to be asked for on the node that imports the slot.
    Ask,
    /// The cluster cannot run the command at this moment, but may soon.
    TryAgain,
    OutOfMemory,
    /// A page is too dear for `PREVIEW`, though a shopper may well get it.
    TooDearToPreview,
    Other,
}

/// What the error replies of each kind start with.
const STARTS: [(&str, RefusalKind); 13] = [
    ("OOM", RefusalKind::OutOfMemory),
    ("ERR no such key", RefusalKind::NoSuchKey),
    ("WRONGTYPE", RefusalKind::WrongType),
    ("ERR unknown command", RefusalKind::UnknownCommand),
    ("ERR Protocol error", RefusalKind::ProtocolError),
    ("ERR the page takes more work than a preview may", RefusalKind::TooDearToPreview),
    ("NOAUTH", RefusalKind::NoLogin),
    ("WRONGPASS", RefusalKind::WrongPassword),
    ("NOPERM", RefusalKind::NoPermission),
    ("MOVED ", RefusalKind::Moved),
    ("ASK ", RefusalKind::Ask),
    ("TRYAGAIN ", RefusalKind::TryAgain),
    ("CLUSTERDOWN ", RefusalKind::TryAgain),
];

impl Refusal {
    /// Returns the refusal that a reply holds, or `None` if the reply is not an error.
    pub fn of(reply: &redis::Value) -> Option<Self> {
        let redis::Value::ServerError(error) = reply else { return None };
        Some(Self(format!("{} {}", error.code(), error.details().unwrap_or_default())))
    }

    pub fn kind(&self) -> RefusalKind {
        let known = STARTS.iter().find(|(start, _)| self.0.starts_with(start));
        known.map_or(RefusalKind::Other, |&(_, kind)| kind)
    }

    /// Returns the kind of refusal that an error holds, or `None` if the error is not a server's reply.
    pub fn kind_of(error: &anyhow::Error) -> Option<RefusalKind> {
        error.downcast_ref().map(Self::kind)
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&with_hint(self.0.strip_prefix("ERR ").unwrap_or(&self.0)))
    }
}

impl std::error::Error for Refusal {}

/// The error for a server that answers, but that the client cannot use however long it waits: the server refuses
/// the login or the database, or lacks the module.
#[derive(Debug)]
pub struct Unusable(pub String);

impl fmt::Display for Unusable {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Unusable {}

/// The error for options or names that make no sense. It is the caller's mistake, and says nothing about the
/// health of the server.
#[derive(Debug)]
pub struct Misuse(pub String);

impl Misuse {
    pub fn of(error: anyhow::Error) -> Self {
        Self(format!("{error:#}"))
    }
}

impl fmt::Display for Misuse {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Misuse {}
