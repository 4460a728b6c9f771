//! The server's errors, as a user of the client needs them.

use crate::output::grouped;
use std::fmt;

/// Words of the server's that advise one of its own options or commands, and the client's equivalent.
/// The first match counts: a file with bad lines wants their cause mended before its limit raised.
const HINTS: &[(&str, &str)] = &[
    ("leave out MAXCHANGE", "`reco diff` shows what changes; --max-change sets the limit"),
    ("add OVERWRITE", "add --overwrite"),
    ("add ALL", "add --all"),
    ("COLUMNS", "see --columns"),
    ("LAYOUT", "see --layout"),
    ("add ASCENDING", "add --ascending or --sort"),
    ("ROWPREFIX", "see --row-prefix"),
    ("load it with the client", "leave out --server-side"),
    ("add MAXSHRINK 100", "add --max-shrink 100"),
    ("as in ENCODING gbk", "add --encoding gbk"),
    ("needs ENCODING utf-16le", "add --encoding utf-16le"),
    ("ENCODING must be", "see --encoding"),
    ("with IDS TEXT", "add --ids text"),
    ("as IDS INT requires", "leave out --ids int"),
    ("load it with RECO.LOADINTEREST", "use `reco load FILE --list-type NAME`"),
    ("load it with RECO.LOADI2I", "use `reco load FILE --algorithm NAME`"),
    ("load it with RECO.LOAD", "use `reco load FILE --index NAME`"),
    ("send the file with DATA", "leave out --server-side"),
    ("REPAIR finishes the job", "run `reco repair`"),
    ("RECO.INDEXES lists them", "run `reco status`"),
    ("lines are bad (limit", "--max-bad sets the limit"),
];

pub fn with_hint(text: &str) -> String {
    match HINTS.iter().find(|(advice, _)| text.contains(advice)) {
        Some((_, hint)) => format!("{text} (hint: {hint})"),
        None => text.into(),
    }
}

/// An error reply. Unlike after other errors, the server is there.
#[derive(Debug)]
pub struct Refusal(pub String);

impl Refusal {
    pub fn of(reply: &redis::Value) -> Option<Self> {
        let redis::Value::ServerError(error) = reply else { return None };
        Some(Self(format!("{} {}", error.code(), error.details().unwrap_or_default())))
    }

    /// Whether the error is a reply that starts so, with its code.
    pub fn starts(error: &anyhow::Error, start: &str) -> bool {
        error.downcast_ref::<Self>().is_some_and(|refusal| refusal.0.starts_with(start))
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&with_hint(self.0.strip_prefix("ERR ").unwrap_or(&self.0)))
    }
}

impl std::error::Error for Refusal {}

/// A server that answers, and that no amount of waiting will let the client use.
#[derive(Debug)]
pub struct Unusable(pub String);

impl fmt::Display for Unusable {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Unusable {}

/// Arguments that make no sense, which say nothing about the server.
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

/// A node's name, and what went wrong there.
pub type Failure = (String, String);

/// Each text once, after the nodes that it came from, unless those are all `node_count` of them or
/// it names its node itself, as a connection's errors do.
pub fn merge(failures: impl IntoIterator<Item = Failure>, node_count: usize) -> Vec<String> {
    let line = |(nodes, text): (Vec<String>, String)| match &nodes[..] {
        _ if nodes.len() == node_count => text,
        [node] if text.contains(node) => text,
        _ => format!("{}: {text}", nodes.join(", ")),
    };
    grouped(failures).into_iter().map(line).collect()
}
