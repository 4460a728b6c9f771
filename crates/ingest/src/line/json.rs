//! Takes a row's key and entries from a line of JSON. The values go straight into the batch, and no tree is built.

use super::entries::{EntryParser, Scoring, require_a_score_for_each_id};
use super::padding::is_padding;
use crate::table::{Pick, Scanner, Table};
use crate::value::{Fault, bad, trim};
use reco_base::error::quoted;
use reco_core::index::Batch;
use reco_core::list::LONGEST_ID;
use std::borrow::Cow;

/// The part of a row that a JSON field holds.
enum Field {
    Key,
    /// One id, an array of ids or of `[id, score]`, or an object that maps ids to scores.
    Ids,
    /// One score, or an array of them.
    Scores,
}

/// The format of a file of JSON Lines: where in each object the key, the ids and the scores are.
pub struct JsonFields {
    pick: Pick<Field>,
    pub scoring: Scoring,
    /// The name of the key's field, for messages. It is `None` if the whole file is one row.
    key_name: Option<String>,
    ids_name: String,
}

impl JsonFields {
    /// Makes the format that takes these columns of the table.
    pub fn new(
        table: &Table,
        key: Option<usize>,
        ids: usize,
        scores: Option<usize>,
        scoring: Scoring,
    ) -> Self {
        let wanted = [(key, Field::Key), (Some(ids), Field::Ids), (scores, Field::Scores)];
        let paths =
            wanted.into_iter().filter_map(|(column, field)| Some((&table.columns[column?].path[..], field)));
        Self {
            pick: Pick::of(paths),
            scoring,
            key_name: key.map(|key| table.name_of(key)),
            ids_name: table.name_of(ids),
        }
    }

    /// Adds the line's entries to the batch's open row, and returns the line's key, which has not been checked yet.
    pub(super) fn parse<'a>(
        &self,
        line: &'a [u8],
        parser: &EntryParser,
        batch: &mut Batch,
    ) -> Result<Option<Cow<'a, [u8]>>, Fault> {
        let mut key = None;
        let scanned = Scanner::scan(line, &self.pick, &mut |field, scanner| match field {
            // The key of an association rule is a list, which must have one element.
            Field::Key => scanner.one_or_each(|scanner| {
                key = Some(scanner.text("key")?);
                let is_first = scanner.position.is_none_or(|position| position == 0);
                scanner.unless_faulty(if is_first {
                    Ok(())
                } else {
                    Err(Fault::Bad(format!("{} has a set of keys", quoted(line))))
                })
            }),
            Field::Ids => add_entries(scanner, parser, batch),
            Field::Scores => {
                scanner.one_or_each(|scanner| scanner.score().map(|score| batch.push_score(score)))
            }
        })?;
        if let (None, Some(name)) = (&key, &self.key_name) {
            bad!("{} lacks the field {}", quoted(line), quoted(name));
        }
        match batch.open_row() {
            (0, &[score]) if is_padding(score) => parser.add_lone_id(b"-1", batch)?,
            // Spark leaves out a field that is null, so an object with nothing but its key is an empty list. If it has
            // other fields, the ids are probably under another name.
            (0, _) if scanned.has_other_fields && !scanned.has_an_empty_value => {
                bad!("{} lacks the field {}", quoted(line), quoted(&self.ids_name))
            }
            _ if self.scoring.is_met_by(batch) => {}
            _ if self.scoring == Scoring::Absent => {
                bad!("{} has scores, but the other lines have none", quoted(line))
            }
            _ => require_a_score_for_each_id(batch)?,
        }
        Ok(key)
    }
}

/// Reads the value of the field of ids, and adds its entries.
#[inline(always)]
fn add_entries(scanner: &mut Scanner, parser: &EntryParser, batch: &mut Batch) -> Option<()> {
    if scanner.starts_with(b'{') {
        return scanner.each_field(|id, scanner| {
            scanner.unless_faulty(parser.add_lone_id(trim(id), batch))?;
            scanner.score().map(|score| batch.push_score(score))
        });
    }
    scanner.one_or_each(|scanner| {
        let is_a_tuple = scanner.take(b'[').is_some();
        match scanner.plain_integer() {
            Some(id) if id.len() <= LONGEST_ID => batch.push_id(id),
            long_integer => {
                let id = long_integer.map(Cow::from).or_else(|| scanner.text("id"))?;
                scanner.unless_faulty(parser.add_lone_id(&id, batch))?;
            }
        }
        if !is_a_tuple {
            return Some(());
        }
        if scanner.take(b',').is_some() {
            batch.push_score(scanner.score()?);
        }
        scanner.take(b']')
    })
}
