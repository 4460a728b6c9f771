//! Parses lists that have no brackets or quotes, such as `21:0.9,22:0.8`, `21 22` and `21,0.9;22,0.8`.

use super::entry::{Colon, Entry, Visit, split_at_colon};
use crate::value::fault::{Fault, bad};
use crate::value::words::trim;
use reco_base::error::quoted;

/// Calls `visit` with each entry of the list, and passes over blank ones. `separator` stands between entries, and
/// `mark` between an id and its score. If the mark is a colon, `colon` says which one counts.
pub fn for_each_entry(list: &[u8], separator: u8, mark: u8, colon: Colon, visit: Visit) -> Result<(), Fault> {
    for entry in list.split(|&byte| byte == separator).map(trim).filter(|entry| !entry.is_empty()) {
        let (id, score) = if mark == b':' { split_at_colon(entry, colon) } else { first_fields(entry, mark) };
        match score {
            Some([]) => bad!("{} has no score; write id:score", quoted(entry)),
            Some(score) if score.contains(&b':') || score.starts_with(b"//") => bad!(
                "{} is not id:score; commas separate entries, and ids hold ':' only with IDS TEXT",
                quoted(entry)
            ),
            _ => visit(Entry { id, score, is_enclosed: false })?,
        }
    }
    Ok(())
}

/// Splits an entry at `mark` into its id and any score. If the mark is a comma, fields after the score are dropped,
/// because Alibaba PAI's Swing writes a count and a scaled score there, as in `21,0.9,5,1.0`.
fn first_fields(entry: &[u8], mark: u8) -> (&[u8], Option<&[u8]>) {
    let most_fields = if mark == b',' { 3 } else { 2 };
    let mut fields = entry.splitn(most_fields, move |&byte| byte == mark).map(trim);
    (fields.next().unwrap_or_default(), fields.next())
}
