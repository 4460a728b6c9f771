//! What the module says of each of its commands.

use super::call::Handler;
use reco_base::args::Access;

/// One row of the command table.
pub struct Command {
    pub name: &'static str,
    /// The arguments, in the notation of `syntax.rs`.
    pub syntax: &'static str,
    pub summary: &'static str,
    pub complexity: &'static str,
    pub flags: &'static str,
    /// Besides `@reco`. Servers before 7.2 have no categories for modules.
    pub categories: &'static str,
    /// For cluster clients and proxies, with spaces between.
    pub tips: &'static str,
    pub keys: Keys,
    pub handler: Handler,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Keys {
    None,
    /// The first argument, and no other.
    First(Access),
    /// The first argument, and whatever else the command's own parser finds.
    Parsed(Access),
    /// The same, where each of the others follows a keyword, as the syntax shows. The server then searches the
    /// arguments for those words before it asks the parser. That is quicker up to about fifteen arguments.
    AfterKeywords(Access),
    /// Every argument.
    All(Access),
}
