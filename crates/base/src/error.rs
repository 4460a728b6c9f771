//! The error type that every crate returns, the macros that build it, and helpers that put a user's text safely into a
//! message.

use serde::{Deserialize, Serialize};
use std::fmt;

/// A result whose error is Reco's [`Error`], unless another type is named.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The kind of an error. It decides the first word of the error reply, such as `ERR` or `WRONGTYPE`, by which client
/// libraries tell errors apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Code {
    Err,
    /// A call has reached a limit on the work that one call may do. Clients see `ERR`; the separate code lets a caller
    /// inside Reco catch the error and reply with what it has so far.
    Limit,
    /// A server that the call needs did not answer. Clients see `ERR`, which none of them retries by itself.
    Unreachable,
    WrongType,
    NoPerm,
    Oom,
    CrossSlot,
    TryAgain,
    ClusterDown,
    NoReplicas,
    Misconf,
}

/// A failure as the user sees it: a Redis error code, and a sentence that says what is wrong and what to do.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Error {
    pub code: Code,
    pub message: String,
}

impl Error {
    /// Reads the text of a server's error reply. A code that Reco does not have stays at the start of the message.
    pub fn of_reply(text: &str) -> Self {
        let (word, message) = text.split_once(' ').unwrap_or((text, ""));
        let known = [Code::Err, Code::WrongType, Code::NoPerm, Code::Oom, Code::NoReplicas, Code::Misconf];
        match known.into_iter().find(|code| code.word() == word) {
            Some(code) => Self { code, message: message.into() },
            None => Self { code: Code::Unreachable, message: text.into() },
        }
    }

    /// Returns an error with the same code and a longer message. `sentence` is given the old message and makes the new
    /// one, for example by putting a file's name in front.
    pub fn within(self, sentence: impl FnOnce(&str) -> String) -> Self {
        Self { code: self.code, message: sentence(&self.message) }
    }
}

impl std::error::Error for Error {}

impl Code {
    /// The first word of an error reply.
    fn word(self) -> &'static str {
        match self {
            Code::Err | Code::Limit | Code::Unreachable => "ERR",
            Code::WrongType => "WRONGTYPE",
            Code::NoPerm => "NOPERM",
            Code::Oom => "OOM",
            Code::CrossSlot => "CROSSSLOT",
            Code::TryAgain => "TRYAGAIN",
            Code::ClusterDown => "CLUSTERDOWN",
            Code::NoReplicas => "NOREPLICAS",
            Code::Misconf => "MISCONF",
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {}", self.code.word(), self.message)
    }
}

/// Builds an [`Error`] as `format!` builds a string. The code is `ERR` unless one is given first.
#[macro_export]
macro_rules! new_error {
    ($code:ident, $($format:tt)+) => {
        $crate::error::Error { code: $crate::error::Code::$code, message: format!($($format)+) }
    };
    ($($format:tt)+) => { $crate::new_error!(Err, $($format)+) };
}
pub use new_error as error;

/// Returns an `Err` from the enclosing function. It takes the same arguments as [`error!`], and is imported as `fail!`.
#[macro_export]
macro_rules! return_error {
    ($($error:tt)+) => { return Err($crate::new_error!($($error)+)) };
}
pub use return_error as fail;

/// Formats bytes that came from a user for use in a message: in double quotes, cut off after 120 bytes, and with
/// control characters escaped.
pub fn quoted(bytes: impl AsRef<[u8]>) -> String {
    const LONGEST: usize = 120;
    let bytes = bytes.as_ref();
    let shown = String::from_utf8_lossy(&bytes[..bytes.len().min(LONGEST)]);
    format!("{shown:?}{}", if bytes.len() > LONGEST { "..." } else { "" })
}

/// Returns the message with `*redacted*` in place of everything in double quotes. Since [`quoted`] is how users' data
/// gets into a message, the result suits a log that must hide such data.
pub fn without_quoted(message: &str) -> String {
    let mut rest = message.chars();
    let mut blanked = String::new();
    while let Some(c) = rest.next() {
        if c != '"' {
            blanked.push(c);
            continue;
        }
        blanked.push_str("*redacted*");
        while let Some(inside) = rest.next().filter(|&inside| inside != '"') {
            if inside == '\\' {
                rest.next();
            }
        }
    }
    blanked
}

/// Escapes the control characters in `text`, so that it cannot break out of a reply line, a log line or an `INFO`
/// field.
pub fn one_line(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    for c in text.chars() {
        if c.is_control() { line.extend(c.escape_debug()) } else { line.push(c) }
    }
    line
}
