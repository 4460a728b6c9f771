//! The layout that has been chosen for a file, and the check of whether the whole file confirms the choice.

use crate::line::{Format, PlainPairs};
use crate::table::Headings;
use crate::value::most;
use reco_base::error::{Result, fail, quoted};
use reco_core::index::{Batch, Built};
use reco_protocol::options::{IdMode, LayoutName};

/// The decision on how one file is read: the format of its records, its headings, and any condition that the whole file
/// must still meet.
pub struct Layout {
    pub format: Format,
    /// The layout's name for the report. If the lists turn out to have one entry each, the report says pairs instead.
    pub name: LayoutName,
    /// The names or numbers of the columns of the key, the ids and any scores. Of a wide row, only the first id's count.
    pub columns: Vec<String>,
    pub headings: Headings,
    pub(super) proviso: Option<Proviso>,
    /// The first record below the headings, which messages quote.
    pub(super) first_record: Vec<u8>,
}

/// A condition on which a layout was chosen, and which only the whole file can confirm. If it does not hold, the file
/// could be read in two ways, and is refused.
#[derive(Clone, Copy, Debug)]
pub enum Proviso {
    /// Lines such as `11,21,3` were read as pairs with scores, so some key must repeat. Otherwise the third column may
    /// hold ids.
    KeysRepeat,
    /// The lines were read as wide rows, so no key may repeat. Otherwise they may be pairs with further columns.
    NoKeyRepeats,
    /// Words such as `A10 B20` were read as one id. If most rows have such an id, some key must repeat or some line
    /// must hold a list of several entries. Otherwise the words may be separate ids.
    KeysRepeatOrListsHaveCommas,
    /// The first of several JSON fields was taken for the key, so fewer than half of the lists may be replaced by a
    /// later one with the same key. Otherwise that field may be a model's name or a date, and another field the key.
    FewListsAreReplaced,
}

impl Layout {
    /// Returns the fast parser for pairs, if it suits this file. It does not if the lines are not simple pairs, or if
    /// it would take one of the headings, such as `0,1,2`, for a pair.
    pub fn plain_pairs(&self, mode: IdMode) -> Option<PlainPairs> {
        let pairs = PlainPairs::of(&self.format, mode)?;
        let is_pair = |heading: &Vec<u8>| {
            pairs.add_line(&[heading, &b"\n"[..]].concat(), &mut Batch::default()).is_some()
        };
        if self.headings.lines.iter().any(is_pair) { None } else { Some(pairs) }
    }

    /// Checks the layout's proviso against what the whole file gave. If it does not hold, the error names the option
    /// that settles how to read the file.
    pub fn require_borne_out(&self, built: &Built) -> Result<()> {
        let line = quoted(&self.first_record);
        match self.proviso {
            Some(Proviso::KeysRepeat) if !built.has_repeated_keys => fail!(
                "no key repeats, so the third column of {line} could be a score or an id; add LAYOUT PAIRS or \
                 LAYOUT WIDE"
            ),
            Some(Proviso::NoKeyRepeats) if built.has_repeated_keys => fail!(
                "keys repeat, so {line} could be a list or a pair with more columns; add LAYOUT WIDE for a \
                 list, or name the columns of a pair, as in COLUMNS key,ids,scores"
            ),
            Some(Proviso::KeysRepeatOrListsHaveCommas) if is_mostly_single_ids_with_spaces(built) => fail!(
                "most lines hold words that could be several ids or one, from {line} on; add LAYOUT SPACED for \
                 several, or LAYOUT PAIRS for one"
            ),
            Some(Proviso::FewListsAreReplaced)
                if !built.is_pairs && built.duplicates >= built.table.shape.rows =>
            {
                fail!(
                    "the first field of {line} mostly repeats, so it may not be the key; name the fields, as in \
                     COLUMNS key,ids"
                )
            }
            _ => Ok(()),
        }
    }
}

/// Returns true if every row came from one line with one entry, and most of those entries have no score and an id with
/// a space in it.
fn is_mostly_single_ids_with_spaces(Built { table, is_pairs, has_repeated_keys, .. }: &Built) -> bool {
    *is_pairs
        && !has_repeated_keys
        && most(table.rows(), |row| {
            row.len > 0 && row.score(0).is_none() && table.id(row.number(0)).contains(&b' ')
        })
}
