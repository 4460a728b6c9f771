//! The types with which the module describes each of its commands to this crate.

use super::call::Handler;
use reco_base::args::Access;

/// The description of one command: all that the server needs in order to register, document and run it.
pub struct Command {
    pub name: &'static str,
    /// The arguments as the manual prints them, such as `key [OF id] [WITHSCORES]`. The command's arity and its entry
    /// in `COMMAND DOCS` follow from this. `syntax.rs` explains the notation.
    pub syntax: &'static str,
    /// One sentence on what the command does, for `COMMAND DOCS`.
    pub summary: &'static str,
    /// The command's time complexity, for `COMMAND DOCS`.
    pub complexity: &'static str,
    /// The server's command flags, separated by spaces, such as `write deny-oom`.
    pub flags: &'static str,
    /// The command's ACL categories besides `@reco`, without the `@` and separated by spaces. Redis before 7.2 has no
    /// categories for a module's commands.
    pub categories: &'static str,
    /// The command tips, separated by spaces, which tell cluster clients and proxies how to route the command.
    pub tips: &'static str,
    pub keys: Keys,
    pub handler: Handler,
}

/// Which of a command's arguments are keys. The [`Access`] is what the command does with its first key, or under `All`
/// and `FirstAndThird` with each of them.
#[derive(Clone, Copy, PartialEq)]
pub enum Keys {
    /// The command declares no key.
    None,
    /// The first argument is the only key.
    First(Access),
    /// The first argument is a key. Whenever the server needs to know the others, it asks the command's parser.
    Parsed(Access),
    /// The first argument is a key, and each other key follows a keyword that the syntax shows, as in `NOTIN key`. The
    /// server searches the arguments for those keywords, and runs the parser only if it finds one. For up to about
    /// fifteen arguments, that is quicker than `Parsed`.
    AfterKeywords(Access),
    /// The first arguments are keys, one for each of these.
    Leading(&'static [Access]),
    /// The first and the third argument are keys.
    FirstAndThird(Access),
    /// Every argument is a key.
    All(Access),
}

impl Keys {
    /// The positions of the first and the last key, and the step between keys, as a command is created with them. The
    /// command's name is at 0, and -1 is the last argument.
    pub(super) fn range(self) -> (i32, i32, i32) {
        match self {
            Self::None => (0, 0, 0),
            Self::First(_) | Self::Parsed(_) | Self::AfterKeywords(_) => (1, 1, 1),
            Self::Leading(keys) => (1, keys.len() as i32, 1),
            Self::FirstAndThird(_) => (1, 3, 2),
            Self::All(_) => (1, -1, 1),
        }
    }
}
