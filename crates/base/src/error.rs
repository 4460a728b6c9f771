//! The one error type: a Redis error code and a sentence for the user.

use std::fmt;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Code {
    Err,
    /// A call has done as much work as one may. Clients see `ERR`.
    Limit,
    WrongType,
    NoPerm,
    Oom,
    CrossSlot,
    TryAgain,
    ClusterDown,
    NoReplicas,
    Misconf,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    pub code: Code,
    pub message: String,
}

impl Error {
    /// The same error inside a longer sentence.
    pub fn within(self, sentence: impl FnOnce(&str) -> String) -> Self {
        Self { code: self.code, message: sentence(&self.message) }
    }
}

impl std::error::Error for Error {}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let code = match self.code {
            Code::Err | Code::Limit => "ERR",
            Code::WrongType => "WRONGTYPE",
            Code::NoPerm => "NOPERM",
            Code::Oom => "OOM",
            Code::CrossSlot => "CROSSSLOT",
            Code::TryAgain => "TRYAGAIN",
            Code::ClusterDown => "CLUSTERDOWN",
            Code::NoReplicas => "NOREPLICAS",
            Code::Misconf => "MISCONF",
        };
        write!(f, "{code} {}", self.message)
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

/// Returns an [`error!`].
#[macro_export]
macro_rules! return_error {
    ($($error:tt)+) => { return Err($crate::new_error!($($error)+)) };
}
pub use return_error as fail;

/// A user's bytes for a message: in quotes, cut short, with control characters escaped.
pub fn quoted(bytes: impl AsRef<[u8]>) -> String {
    const LONGEST: usize = 120;
    let bytes = bytes.as_ref();
    let shown = String::from_utf8_lossy(&bytes[..bytes.len().min(LONGEST)]);
    format!("{shown:?}{}", if bytes.len() > LONGEST { "..." } else { "" })
}

/// A message in which all that [`quoted`] has written is blanked out.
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

/// Text that cannot break out of a reply line, a log line or an `INFO` field.
pub fn one_line(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    for c in text.chars() {
        if c.is_control() { line.extend(c.escape_debug()) } else { line.push(c) }
    }
    line
}
