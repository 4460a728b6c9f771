//! Translates the advice in the server's errors into the flags and commands of `reco`.

/// Each phrase by which the server advises one of its own options or commands, with the client's equivalent.
///
/// The first phrase that an error contains wins. The phrase about the limit on bad lines comes last, because it
/// is better to mend the cause of the bad lines than to raise the limit.
const HINTS: &[(&str, &str)] = &[
    ("leave out MAXCHANGE", "`reco diff` shows what changes; --max-change sets the limit"),
    ("add OVERWRITE", "add --overwrite"),
    ("add ALL", "add --all"),
    ("add ROW key", "add --row KEY"),
    ("or KEEPORDER", "add --sort, --ascending or --keep-order"),
    ("add PATCH to change only", "add --patch, or add --max-shrink 100"),
    ("add PATCH", "add --patch, or see --fields"),
    ("add TYPE", "write that as --type FIELD=TYPE"),
    ("FIELDS", "see --fields"),
    (" for TYPE", "see --type"),
    ("name one with ID", "see --id"),
    ("for ID;", "see --id"),
    ("add ID ", "see --id"),
    ("as in ENCODING windows-1252", "add --encoding windows-1252"),
    ("COLUMNS", "see --columns"),
    ("LAYOUT", "see --layout"),
    ("add ASCENDING", "add --ascending or --sort"),
    ("ROWPREFIX", "see --row-prefix"),
    ("load it with the client", "leave out --server-side"),
    ("add MAXSHRINK 100", "add --max-shrink 100"),
    ("or give MAXSHRINK", "--max-shrink sets what a whole file may lose"),
    ("as in ENCODING gbk", "add --encoding gbk"),
    ("needs ENCODING utf-16le", "add --encoding utf-16le"),
    ("ENCODING must be", "see --encoding"),
    ("with IDS TEXT", "add --ids text"),
    ("add IDS INT", "add --ids int"),
    ("as IDS INT requires", "leave out --ids int"),
    ("load it with RECO.LOADINTEREST", "use `reco load FILE --list-type NAME`"),
    ("load it with RECO.LOADI2I", "use `reco load FILE --algorithm NAME`"),
    ("load it with RECO.LOAD", "use `reco load FILE --index NAME`"),
    ("send the file with DATA", "leave out --server-side"),
    ("REPAIR finishes the job", "run `reco repair`"),
    ("RECO.INDEXES lists them", "run `reco status`"),
    ("lines are bad (limit", "--max-bad sets the limit"),
];

/// Returns an error of the server's, with the client's equivalent of its advice added in brackets if there is
/// one.
pub fn with_hint(text: &str) -> String {
    match HINTS.iter().find(|(advice, _)| text.contains(advice)) {
        Some((_, hint)) => format!("{text} (hint: {hint})"),
        None => text.into(),
    }
}
