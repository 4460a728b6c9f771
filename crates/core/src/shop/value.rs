//! The value of a shop's key: a definition, and counts that outlast it.
//!
//! The first byte of a record tells what it holds:
//!
//! | record | content |
//! |---|---|
//! | `D` | the time at which its new experiments start, and a definition as JSON |
//! | `X` | an experiment with its counts, as JSON |
//! | `P` | a page's counts by day, as JSON |
//! | `T` | a [`Tally`], which is not part of a saved value |

use super::counts::{DayCounts, Experiment, PageCounts};
use super::definition::{Definition, Design, PageDefinition, Recipe, at_place};
use super::shopper::{Shopper, Trial};
use crate::identity::Identity;
use reco_base::error::Result;
use reco_base::mover::Mover;
use reco_base::record::{Put, Reader, Stored, damaged, require};
use reco_base::slot::hash_tag;
use serde::Serialize;
use std::sync::{Arc, Weak};

/// The most experiments, and the most pages, whose counts are kept. Beyond that, the oldest that have ended are
/// dropped.
const MOST_KEPT: usize = 500;

/// A shop.
#[derive(Clone)]
pub struct Shop {
    /// It is shared, so that a call can keep it while it writes other keys.
    pub definition: Arc<Definition>,
    /// The running and the ended experiments, sorted by name.
    experiments: Vec<Experiment>,
    /// The counts of the definition's pages and of earlier ones, sorted by name.
    pages: Vec<PageCounts>,
    identity: Identity,
}

/// What one event adds to a shop's counts, as the record that does so.
pub struct Tally(Vec<u8>);

impl Tally {
    /// Gives `None` if there is nothing to add. Each of `trials` has just been entered, or has just converted.
    pub(super) fn new(page: &str, counts: DayCounts, trials: &[Trial]) -> Option<Self> {
        if counts.impressions == 0 && counts.clicks == 0 && trials.is_empty() {
            return None;
        }
        let mut record = Vec::with_capacity(64);
        record.push(b'T');
        record.put_bytes(page.as_bytes());
        [counts.day.into(), counts.impressions, counts.clicks]
            .into_iter()
            .for_each(|count| record.put_uint(count));
        for trial in trials {
            record.put_bytes(trial.experiment);
            record.put_bytes(trial.arm);
            record.push(trial.has_converted.into());
        }
        Some(Self(record))
    }

    pub fn into_record(self) -> Vec<u8> {
        self.0
    }
}

fn json_record(letter: u8, value: &impl Serialize) -> Vec<u8> {
    let mut record = vec![letter];
    serde_json::to_writer(&mut record, value).expect("counts can be written as JSON");
    record
}

impl Shop {
    /// Makes a shop without counts. `now` is the time in Unix milliseconds.
    pub fn new(definition: Arc<Definition>, now: i64) -> Self {
        let mut shop =
            Self { definition, experiments: Vec::new(), pages: Vec::new(), identity: Identity::default() };
        shop.start_counts(now);
        shop
    }

    /// Whether a record changes only the counts, which no page depends on.
    pub fn is_a_tally(record: &[u8]) -> bool {
        record.first() == Some(&b'T')
    }

    /// A handle that is alive as long as this value is.
    pub fn identity(&self) -> Weak<()> {
        self.identity.handle()
    }

    /// Fails if the definition would change an experiment that this shop has counts of.
    pub fn require_acceptable(&self, definition: &Definition) -> Result<()> {
        for page in &definition.pages {
            if let Some(design) = &page.experiment
                && let Some(experiment) = self.experiment(design.name.as_bytes())
            {
                experiment.require_design(design).map_err(at_place(&page.place))?;
            }
        }
        Ok(())
    }

    /// Replaces the definition, and keeps the counts. It fails as [`Self::require_acceptable`] does.
    pub fn redefine(&mut self, definition: Arc<Definition>, now: i64) -> Result<()> {
        self.require_acceptable(&definition)?;
        self.definition = definition;
        self.start_counts(now);
        Ok(())
    }

    /// The record that gives any shop this one's definition, as [`Self::redefine`] did at the time `now`.
    pub fn definition_record(&self, now: i64) -> Vec<u8> {
        let mut record = vec![b'D'];
        record.put_int(now);
        record.extend_from_slice(self.definition.json.as_bytes());
        record
    }

    fn read_definition(reader: &mut Reader) -> Result<(Arc<Definition>, i64)> {
        let now = reader.int()?;
        Ok((Arc::new(Definition::parse(reader.rest)?), now))
    }

    /// Makes sure that each page and each experiment of the definition has counts.
    fn start_counts(&mut self, now: i64) {
        for page in &self.definition.clone().pages {
            if let Err(at) = self.position_of_page(page.name.as_bytes()) {
                self.pages.insert(at, PageCounts { name: page.name.clone(), ..PageCounts::default() });
            }
            if let Some(design) = &page.experiment
                && let Err(at) = self.position_of_experiment(design.name.as_bytes())
            {
                self.experiments.insert(at, Experiment::new(design.clone(), now));
            }
        }
        self.drop_old_counts();
    }

    fn drop_old_counts(&mut self) {
        let definition = &self.definition;
        let is_defined = |page: &PageCounts| definition.pages.iter().any(|own| own.name == page.name);
        self.pages.retain(|page| !page.days.is_empty() || is_defined(page));
        while self.pages.len() > MOST_KEPT {
            let removed = self.pages.iter().enumerate().filter(|(_, page)| !is_defined(page));
            let Some((oldest, _)) = removed.min_by_key(|(_, page)| page.days.last().map(|last| last.day))
            else {
                break;
            };
            self.pages.remove(oldest);
        }
        while self.experiments.len() > MOST_KEPT {
            let ended = self.experiments.iter().enumerate().filter(|(_, experiment)| !self.runs(experiment));
            let Some((oldest, _)) = ended.min_by_key(|(_, experiment)| experiment.started_at) else { break };
            self.experiments.remove(oldest);
        }
    }

    fn position_of_page(&self, name: &[u8]) -> Result<usize, usize> {
        self.pages.binary_search_by_key(&name, |page| page.name.as_bytes())
    }

    fn position_of_experiment(&self, name: &[u8]) -> Result<usize, usize> {
        self.experiments.binary_search_by_key(&name, |experiment| experiment.design.name.as_bytes())
    }

    fn experiment(&self, name: &[u8]) -> Option<&Experiment> {
        self.position_of_experiment(name).ok().map(|at| &self.experiments[at])
    }

    /// The running and the ended experiments, sorted by name.
    pub fn experiments(&self) -> &[Experiment] {
        &self.experiments
    }

    /// Whether the definition has this experiment.
    pub fn runs(&self, experiment: &Experiment) -> bool {
        self.definition.designs().any(|design| design.name == experiment.design.name)
    }

    /// The counts of the definition's pages, and of earlier pages that had impressions or clicks, sorted by name.
    pub fn pages(&self) -> &[PageCounts] {
        &self.pages
    }

    pub fn counts_of(&self, page: &PageDefinition) -> Option<&PageCounts> {
        self.position_of_page(page.name.as_bytes()).ok().map(|at| &self.pages[at])
    }

    /// When a running experiment began.
    pub(super) fn start_of(&self, design: &Design) -> i64 {
        self.experiment(design.name.as_bytes()).map_or(0, |experiment| experiment.started_at)
    }

    /// The shopper's part in a running experiment, if they have entered it.
    pub(super) fn trial_of<'s>(&self, design: &Design, shopper: &'s Shopper) -> Option<Trial<'s>> {
        let is_of_it = |trial: &Trial| {
            trial.experiment == design.name.as_bytes() && trial.started_at == self.start_of(design)
        };
        shopper.trials().find(is_of_it)
    }

    /// The position of a shopper's arm: the one that they entered, or else the one that their name hashes to. A hash
    /// tag at the start of the name does not count, so a shopper has the same arm in every copy of a shop.
    pub fn arm_of(&self, design: &Design, name: &[u8], shopper: Option<&Shopper>) -> usize {
        let entered = shopper.and_then(|shopper| design.position_of_arm(self.trial_of(design, shopper)?.arm));
        entered.unwrap_or_else(|| match hash_tag(name) {
            Some(tag) if name[0] == b'{' && name.len() > tag.len() + "{}".len() => {
                design.arm_by_hash(&name[tag.len() + "{}".len()..])
            }
            _ => design.arm_by_hash(name),
        })
    }

    fn add_tally(&mut self, reader: &mut Reader) -> Result<()> {
        let page = self.position_of_page(reader.bytes()?);
        let counts = DayCounts { day: reader.uint()?, impressions: reader.uint()?, clicks: reader.uint()? };
        if counts.impressions > 0 || counts.clicks > 0 {
            self.pages[page.map_err(|_| damaged("counts of an unknown page"))?].add(counts);
        }
        while !reader.rest.is_empty() {
            let at =
                self.position_of_experiment(reader.bytes()?).map_err(|_| damaged("an unknown experiment"))?;
            let Experiment { design, shoppers, converted, .. } = &mut self.experiments[at];
            let arm = design.position_of_arm(reader.bytes()?).ok_or_else(|| damaged("an unknown arm"))?;
            let counts = if reader.byte()? == 0 { shoppers } else { converted };
            counts[arm] = counts[arm].saturating_add(1);
        }
        Ok(())
    }

    fn restore_experiment(&mut self, experiment: Experiment) -> Result<()> {
        experiment.check()?;
        match self.position_of_experiment(experiment.design.name.as_bytes()) {
            Ok(at) => {
                self.experiments[at].require_design(&experiment.design)?;
                self.experiments[at] = experiment;
            }
            Err(at) => {
                require(self.experiments.len() < MOST_KEPT, "a shop has too many experiments")?;
                self.experiments.insert(at, experiment);
            }
        }
        Ok(())
    }

    fn restore_page(&mut self, page: PageCounts) -> Result<()> {
        page.check()?;
        match self.position_of_page(page.name.as_bytes()) {
            Ok(at) => self.pages[at] = page,
            Err(at) => {
                require(self.pages.len() < MOST_KEPT, "a shop has too many pages")?;
                self.pages.insert(at, page);
            }
        }
        Ok(())
    }
}

impl Stored for Shop {
    const FORMAT: u32 = 1;

    fn records(&self, emit: &mut dyn FnMut(&[u8])) {
        emit(&self.definition_record(0));
        self.experiments.iter().for_each(|experiment| emit(&json_record(b'X', experiment)));
        self.pages.iter().for_each(|page| emit(&json_record(b'P', page)));
    }

    fn from_record(record: &[u8]) -> Result<Self> {
        let mut reader = Reader::new(record);
        require(reader.byte()? == b'D', "a shop must start with its definition")?;
        Self::read_definition(&mut reader).map(|(definition, now)| Self::new(definition, now))
    }

    fn apply(&mut self, record: &[u8]) -> Result<()> {
        let mut reader = Reader::new(record);
        let not_counts = |_| damaged("a shop's counts");
        match reader.byte()? {
            b'T' => self.add_tally(&mut reader),
            b'D' => Self::read_definition(&mut reader)
                .and_then(|(definition, now)| self.redefine(definition, now)),
            b'X' => self.restore_experiment(serde_json::from_slice(reader.rest).map_err(not_counts)?),
            b'P' => self.restore_page(serde_json::from_slice(reader.rest).map_err(not_counts)?),
            _ => Err(damaged("an unknown record of a shop")),
        }
    }

    fn duplicate(&self) -> Self {
        self.clone()
    }

    fn bytes(&self) -> usize {
        let of_recipes: usize = self.definition.recipes().map(Recipe::bytes).sum();
        let arms = self.experiments.iter().flat_map(|experiment| &experiment.design.arms);
        let of_arms: usize = arms.map(|arm| size_of::<Experiment>() + arm.recipe.len()).sum();
        let of_pages: usize =
            self.pages.iter().map(|page| size_of_val(page) + size_of_val(&page.days[..])).sum();
        size_of::<Self>()
            + size_of::<Definition>()
            + self.definition.json.len()
            + of_recipes
            + of_arms
            + of_pages
    }

    fn allocations(&self) -> usize {
        2 + self.pages.len()
    }

    /// Moves the counts, which grow and shrink. A definition is made in one go, and is never changed.
    fn defragment(&mut self, step: u32, mover: &mut impl Mover) -> bool {
        if step == 0 {
            mover.vec(&mut self.experiments);
            mover.vec(&mut self.pages);
        }
        self.pages.get_mut(step as usize).map(|page| mover.vec(&mut page.days)).is_some()
    }
}
