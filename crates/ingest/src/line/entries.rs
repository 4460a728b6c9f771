//! Checks a line's ids and scores, and adds them to the row that a batch has open.

use super::padding::is_padding;
use super::plain_list::{LONGEST_RUN, PlainRun};
use crate::value::{
    Colon, Entry, Fault, Form, ListSyntax, bad, check_id, check_lone, is_digits, is_null, looks_like_a_list,
    parse_score, trim,
};
use reco_base::error::quoted;
use reco_core::index::{Batch, Interner};
use reco_protocol::options::IdMode;
use reco_protocol::presets::Kind;

/// The rule on whether the entries of a file have scores.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scoring {
    /// Every entry must have a score.
    Required,
    /// Each line may have scores for all its entries or for none. Only interest files have this freedom.
    Allowed,
    /// No entry may have a score.
    Absent,
}

impl Scoring {
    /// Returns the rule of a preset's files.
    pub fn of_preset(kind: Kind) -> Self {
        if kind == Kind::I2i { Self::Required } else { Self::Allowed }
    }

    /// Returns true if the batch's open row has as many scores as this rule demands.
    #[inline]
    pub(super) fn is_met_by(self, batch: &Batch) -> bool {
        let (ids, scores) = batch.open_row();
        let has_all = scores.len() == ids;
        match self {
            Self::Required => has_all,
            Self::Allowed => has_all || scores.is_empty(),
            Self::Absent => scores.is_empty(),
        }
    }
}

/// A parser of entries, which checks each id and score and adds it to a batch's open row.
pub struct EntryParser<'a> {
    pub mode: IdMode,
    /// Whether most of the file's ids have digits, so that an id such as `null` is a missing value and not a word.
    pub has_coded_ids: bool,
    /// The ids that the file has had so far, with their numbers.
    pub interner: &'a Interner,
}

impl EntryParser<'_> {
    /// Checks and adds an id that has a cell, quotes or a JSON string to itself, and so may be almost any text.
    #[inline(always)]
    pub fn add_lone_id(&self, id: &[u8], batch: &mut Batch) -> Result<(), Fault> {
        self.add_checked_id(&check_lone("id", id, self.mode)?, batch)
    }

    /// Adds an id unless it stands for a missing value. `NA` is always taken for an id, since it is also a country's code.
    #[inline(always)]
    fn add_checked_id(&self, id: &[u8], batch: &mut Batch) -> Result<(), Fault> {
        if self.has_coded_ids && is_null(id) && id != b"NA" {
            bad!("id {} is a missing value", quoted(id));
        }
        batch.push_id(id);
        Ok(())
    }

    /// Adds all the entries of a list to the batch's open row, which must be empty. A missing value such as `null` adds
    /// nothing. Fails if an entry is faulty, or if the scores do not meet `scoring`.
    pub fn add_list(
        &self,
        list: &[u8],
        syntax: ListSyntax,
        scoring: Scoring,
        batch: &mut Batch,
    ) -> Result<(), Fault> {
        if is_null(list) {
            return Ok(());
        }
        let added = self.add_entries(list, syntax, batch).and_then(|()| {
            if scoring.is_met_by(batch) {
                Ok(())
            } else {
                Err(Fault::Bad(why_scores_are_wrong(list, syntax, scoring)))
            }
        });
        // If the sample showed no list syntax, the file may be pairs, where this field is one id and may be any text.
        // So text that fails as a list, and does not look like one, is tried as a single id.
        let may_be_any_text = syntax.form.is_unsettled() && scoring != Scoring::Required;
        if matches!(added, Err(Fault::Bad(_)))
            && may_be_any_text
            && !looks_like_a_list(list)
            && !list.contains(&b',')
            && !list.starts_with(b"\"")
        {
            batch.drop_row();
            return self.add_lone_id(list, batch);
        }
        added
    }

    /// Adds a list of bare scores to the batch's open row, whose ids have been added already. Fails unless that gives
    /// one score for each id.
    pub fn add_scores(&self, list: &[u8], syntax: ListSyntax, batch: &mut Batch) -> Result<(), Fault> {
        if !is_null(list) {
            syntax.for_each_entry(list, &mut |Entry { id: score, .. }| {
                batch.push_score(parse_score(score)?);
                Ok(())
            })?;
        }
        require_a_score_for_each_id(batch)
    }

    /// Adds a list's entries with the fast parser if that can read them, and otherwise with the general parser.
    fn add_entries(&self, list: &[u8], syntax: ListSyntax, batch: &mut Batch) -> Result<(), Fault> {
        let is_plain = match syntax.form {
            _ if syntax.colon == Colon::None => false,
            // Passing the separators as constants makes the commonest form a little quicker.
            Form::COMMAS => self.add_plain_entries(list, b',', b':', batch).is_some(),
            Form::Flat { separator, mark } => self.add_plain_entries(list, separator, mark, batch).is_some(),
            Form::Literal | Form::Unsettled | Form::UnsettledPairs => false,
        };
        if is_plain {
            return Ok(());
        }
        batch.drop_row();
        syntax.for_each_entry(list, &mut |entry| self.add_entry(entry, syntax.colon, batch))
    }

    /// Checks and adds one entry. `colon` is the rule by which it was split, which decides whether its id may hold a
    /// colon.
    #[inline(always)]
    pub fn add_entry(&self, entry: Entry, colon: Colon, batch: &mut Batch) -> Result<(), Fault> {
        if let Some(score) = entry.score {
            let score = parse_score(score)?;
            batch.push_score(score);
            // The id of padding may be anything, even a missing value.
            if is_padding(score) {
                return self.add_lone_id(b"-1", batch);
            }
        }
        if entry.is_enclosed {
            return self.add_lone_id(entry.id, batch);
        }
        self.add_checked_id(&check_id(entry.id, self.mode, colon != Colon::First)?, batch)
    }

    /// Adds the entries of a list with the fast parser. `separator` stands between entries, and `mark` between an id
    /// and its score. Returns `None` at any padding or fault, and may then have added some of the entries.
    #[inline(always)]
    fn add_plain_entries(&self, mut rest: &[u8], separator: u8, mark: u8, batch: &mut Batch) -> Option<()> {
        let mut run = PlainRun::new();
        while !rest.is_empty() {
            rest = run.cut_from(rest, separator, mark, self.interner)?;
            batch.push_scores(run.scores());
            self.add_plain_ids(&run, batch)?;
        }
        Some(())
    }

    /// Adds a run's ids to the batch's open row, and returns `None` if one of them is padded or faulty. An id that the interner
    /// already has was checked when it first came, so only new ids are checked.
    fn add_plain_ids(&self, run: &PlainRun, batch: &mut Batch) -> Option<()> {
        let mut numbers = [0; LONGEST_RUN];
        let mut added = 0;
        for (at, (id, tag)) in run.ids().enumerate() {
            match self.interner.find(tag, id) {
                Some(number) => numbers[at] = number,
                None if trim(id).len() < id.len() => return None,
                None => {
                    batch.push_known(&numbers[added..at]);
                    self.add_checked_id(&check_id(id, self.mode, false).ok()?, batch).ok()?;
                    added = at + 1;
                }
            }
        }
        batch.push_known(&numbers[added..run.ids().count()]);
        Some(())
    }
}

/// Returns true if the list can be parsed in this syntax without making its line bad. It may have scores or not.
pub fn reads_as_list(list: &[u8], syntax: ListSyntax, mode: IdMode) -> bool {
    let parser = EntryParser { mode, has_coded_ids: false, interner: &Interner::default() };
    !matches!(parser.add_list(list, syntax, Scoring::Allowed, &mut Batch::default()), Err(Fault::Bad(_)))
}

/// Fails unless the batch's open row has exactly as many scores as ids.
pub fn require_a_score_for_each_id(batch: &Batch) -> Result<(), Fault> {
    let (ids, scores) = batch.open_row();
    if ids == 1 && scores.is_empty() {
        bad!("its score is missing");
    }
    if scores.len() != ids {
        bad!("it has {ids} ids but {} scores", scores.len());
    }
    Ok(())
}

/// Returns the message for a list whose scores do not meet `scoring`. If a score is missing, it quotes the first entry
/// without one.
fn why_scores_are_wrong(list: &[u8], syntax: ListSyntax, scoring: Scoring) -> String {
    if scoring == Scoring::Absent {
        return format!("{} has scores, but the other lines have none", quoted(list));
    }
    let mut before: Option<Vec<u8>> = None;
    let first_unscored = syntax.for_each_entry(list, &mut |Entry { id, score, .. }| {
        match (score, &before) {
            (Some(score), _) => before = Some([id, score].join(&b':')),
            // A decimal comma looks like a missing score, because `7:0,85` reads as the entries `7:0` and `85`.
            (None, Some(before)) if !before.contains(&b'.') && is_digits(id) => {
                let both = [before, id].join(&b',');
                bad!("{} has a decimal comma or lacks a score; write scores as 0.85", quoted(both));
            }
            (None, _) => bad!("{} has no score; write id:score", quoted(id)),
        }
        Ok(())
    });
    match first_unscored {
        Err(Fault::Bad(cause)) => cause,
        _ => format!("{} lacks a score", quoted(list)),
    }
}
