//! The experiments that a shopper has entered.

use super::sections::{Section, Sections, entries};
use reco_base::error::Result;
use reco_base::record::{Put, Reader};

/// The most experiments that a shopper remembers. It is more than a shop can run at once.
const MOST_TRIALS: usize = 128;

/// One shopper's part in one experiment.
#[derive(Clone, Copy)]
pub struct Trial<'a> {
    pub experiment: &'a [u8],
    /// When the experiment began. It tells this one from another of the same name, in another shop or in one that has
    /// been deleted.
    pub started_at: i64,
    pub arm: &'a [u8],
    pub has_converted: bool,
}

impl<'a> Trial<'a> {
    pub(super) fn put(&self, bytes: &mut Vec<u8>) {
        bytes.put_bytes(self.experiment);
        bytes.put_int(self.started_at);
        bytes.put_bytes(self.arm);
        bytes.push(self.has_converted.into());
    }

    pub(super) fn read(reader: &mut Reader<'a>) -> Result<Self> {
        Ok(Self {
            experiment: reader.bytes()?,
            started_at: reader.int()?,
            arm: reader.bytes()?,
            has_converted: reader.byte()? != 0,
        })
    }

    pub(super) fn is_of_same_experiment(&self, other: &Self) -> bool {
        (self.started_at, self.experiment) == (other.started_at, other.experiment)
    }
}

/// The trials, oldest first.
pub fn trials_of(sections: &Sections) -> impl Iterator<Item = Trial<'_>> {
    entries(sections.get(Section::Trials), Trial::read)
}

/// Adds each trial whose experiment the shopper has not entered. In any other, the shopper keeps their arm, and has
/// converted if either trial has.
pub fn join_trials(sections: &mut Sections, more: &[Trial]) {
    if more.is_empty() {
        return;
    }
    let mut trials: Vec<_> = trials_of(sections).collect();
    for trial in more {
        match trials.iter_mut().find(|own| own.is_of_same_experiment(trial)) {
            Some(own) => own.has_converted |= trial.has_converted,
            None => trials.push(*trial),
        }
    }
    let mut bytes = Vec::new();
    trials[trials.len().saturating_sub(MOST_TRIALS)..].iter().for_each(|trial| trial.put(&mut bytes));
    sections.set(Section::Trials, &bytes);
}
