//! The shopper itself: how it is read, changed and stored.

use super::acting::{act, undo};
use super::change::{Change, Effects, Happening};
use super::id::Id;
use super::impressions::{
    add_report, check_impressions, fingerprints, has_report, report_of, rests_of, show, start_again,
};
use super::log::{Heading, LogReader, read_log};
use super::sections::{Section, Sections, check_entries};
use super::trials::{Trial, join_trials, trials_of};
use crate::list::IdList;
use crate::shop::definition::RestRule;
use reco_base::error::Result;
use reco_base::mover::Mover;
use reco_base::record::{Reader, Stored, require};

/// The first byte of the record that holds a whole shopper. Every other record is a [`Change`].
const WHOLE: u8 = b'W';

/// One shopper's history, impressions and experiments.
#[derive(Clone, Default)]
pub struct Shopper {
    pub(super) sections: Sections,
}

impl Shopper {
    /// Makes a change, and tells what follows from it. The shop's `events` are needed only for [`Effects::lessons`].
    pub fn record<'c>(&mut self, change: &Change<'c>, events: Option<&[String]>) -> Effects<'c> {
        let (sections, mut effects) = (&mut self.sections, Effects::default());
        let report = report_of(change);
        if report.is_some_and(|report| has_report(sections, report)) {
            return effects;
        }
        match &change.happening {
            // An event without items, such as a sign-up, can still be an experiment's goal.
            Happening::Action(_) if change.ids.is_empty() => effects.has_changed = true,
            Happening::Undo(_) if change.ids.is_empty() => {}
            Happening::Action(action) => {
                let fresh = act(sections, change, action, events, &mut effects);
                start_again(sections, &fresh, &change.rest_rules);
                (effects.has_changed, effects.fresh_ids) = (!fresh.is_empty(), fresh.len());
            }
            Happening::Undo(action) => effects.has_changed = undo(sections, change, action),
            &Happening::Shown(_, most) => {
                show(sections, change, most);
                (effects.has_changed, effects.fresh_ids) = (true, change.ids.len());
            }
        }
        if effects.has_changed {
            report.into_iter().for_each(|report| add_report(sections, report));
            join_trials(sections, &change.trials);
        }
        effects
    }

    /// Asks the processor to start fetching the shopper's bytes, which are rarely in its cache.
    pub fn prefetch(&self) {
        self.sections.prefetch();
    }

    pub(super) fn log(&self) -> LogReader<'_> {
        read_log(self.sections.get(Section::Log))
    }

    /// About how many entries the log has, for reserving memory.
    pub(in crate::shop) fn usual_entries(&self) -> usize {
        const SHORT_ENTRY_BYTES: usize = 5;
        self.sections.get(Section::Log).len() / SHORT_ENTRY_BYTES
    }

    /// The names of the events that the history has had.
    pub fn events(&self) -> Vec<&[u8]> {
        Heading::of(&self.sections).events.into_vec()
    }

    /// Visits the newest `most` items of an event, newest first.
    #[inline]
    pub(in crate::shop) fn each_item(&self, event: &[u8], mut most: usize, mut visit: impl FnMut(Id)) {
        let Some(event) = Heading::of(&self.sections).number_of(event) else { return };
        let mut log = self.log();
        while most > 0
            && let Some(entry) = log.next()
        {
            if entry.event == event && !entry.is_hidden {
                visit(entry.id);
                most -= 1;
            }
        }
    }

    /// The newest `most` items of an event, newest first.
    pub fn items_of(&self, event: &[u8], most: usize) -> IdList {
        let mut items = IdList::with_room_for(most.min(32));
        self.each_item(event, most, |id| id.spell_into(&mut items));
        items
    }

    /// The time of the newest event, apart from impressions.
    pub fn last_event_at(&self) -> Option<i64> {
        self.log().next().map(|entry| entry.time)
    }

    /// The items that rest under this rule at the time that `clock` gives, which is asked only if any may.
    pub fn resting(&self, rule: &RestRule, clock: impl FnOnce() -> i64) -> IdList {
        const SHORT_REST_BYTES: usize = 9;
        let bytes = self.sections.get(Section::Resting).len();
        if bytes == 0 {
            return IdList::default();
        }
        let (mut items, now) = (IdList::with_room_for(bytes / SHORT_REST_BYTES), clock());
        for rest in rests_of(&self.sections).filter(|rest| rest.lasts(rule, now)) {
            rest.id.spell_into(&mut items);
        }
        items
    }

    /// The items that have begun to rest under any rule, and when each began, oldest first. A rest that is over stays
    /// among them until the next impression.
    pub fn rests(&self) -> (IdList, Vec<i64>) {
        let mut items = IdList::default();
        rests_of(&self.sections).for_each(|rest| rest.id.spell_into(&mut items));
        (items, rests_of(&self.sections).map(|rest| rest.since).collect())
    }

    /// How many impressions count towards a rest.
    pub fn impression_count(&self) -> usize {
        fingerprints(self.sections.get(Section::Impressions)).len()
    }

    /// The experiments that the shopper has entered, oldest first.
    pub fn trials(&self) -> impl Iterator<Item = Trial<'_>> {
        trials_of(&self.sections)
    }

    /// The record that makes any shopper equal to this one.
    pub fn whole_record(&self) -> Vec<u8> {
        let mut record = vec![WHOLE];
        self.sections.put(&mut record);
        record
    }

    fn from_whole_record(reader: &mut Reader) -> Result<Self> {
        let sections = Sections::read(reader)?;
        require(reader.rest.is_empty(), "a shopper has bytes to spare")?;
        read_log(sections.get(Section::Log)).check(&Heading::read(sections.get(Section::Heading))?)?;
        check_impressions(&sections)?;
        check_entries(sections.get(Section::Trials), Trial::read)?;
        Ok(Self { sections })
    }
}

impl Stored for Shopper {
    const FORMAT: u32 = 1;

    fn records(&self, emit: &mut dyn FnMut(&[u8])) {
        emit(&self.whole_record());
    }

    /// The first record may be a change, which is how a replica hears of a new shopper.
    fn from_record(record: &[u8]) -> Result<Self> {
        let mut shopper = Self::default();
        shopper.apply(record).map(|()| shopper)
    }

    fn apply(&mut self, record: &[u8]) -> Result<()> {
        match record {
            [WHOLE, sections @ ..] => *self = Self::from_whole_record(&mut Reader::new(sections))?,
            _ => _ = self.record(&Change::from_record(record)?, None),
        }
        Ok(())
    }

    fn duplicate(&self) -> Self {
        self.clone()
    }

    fn bytes(&self) -> usize {
        size_of::<Self>() + self.sections.len()
    }

    fn allocations(&self) -> usize {
        2
    }

    fn defragment(&mut self, _step: u32, mover: &mut impl Mover) -> bool {
        self.sections.defragment(mover);
        false
    }
}
