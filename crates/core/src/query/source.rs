//! Parses one source of `RECO.RECOMMEND`, which is a key and the options that follow it, and applies their defaults.

use super::seeds::SeedOption;
use super::view::CatalogView;
use super::word::{Convert, Role, Word};
use crate::index::LONGEST_LABEL;
use crate::list::Rows;
use crate::recommend::{LazyList, Lists, Seeds, Source};
use reco_base::args::{Access, Args};
use reco_base::error::{Result, fail, quoted};

const DEFAULT_DEPTH: usize = 200;
const DEFAULT_WEIGHT: f64 = 1.0;

/// How errors name the options that pick rows.
const ROW_OPTIONS: &str = "OF, SEEDS or RECENT";

/// The option that says which rows of an index a source reads.
enum RowChoice<W> {
    Of(W),
    Seeds(SeedOption<W>),
}

/// One source of a recommendation as it was written. Each option is `None` unless it was given.
pub struct SourceQuery<W> {
    pub key: W,
    /// True if the source follows `ELSE`, and so is read only while the page is short.
    pub(super) is_fallback: bool,
    rows: Option<RowChoice<W>>,
    pub view: Option<CatalogView<W>>,
    boosts: Option<Vec<f64>>,
    pub(super) weight: Option<f64>,
    depth: Option<usize>,
    decay: Option<f64>,
    /// The value of `KEEPSEEDS`.
    kept_seeds: Option<f64>,
    /// The label that `VERSION` names.
    pub label: Option<String>,
    min_score: Option<f64>,
    /// How many periods before the current one a periodic board is read.
    pub ago: Option<usize>,
}

/// Stores the value of a source's option, and fails if the source has had that option already.
fn set_once<T>(field: &mut Option<T>, value: T, what: &str) -> Result<()> {
    if field.replace(value).is_some() {
        fail!("a source takes {what} only once");
    }
    Ok(())
}

impl<'a, W: Word<'a>> SourceQuery<W> {
    /// Takes a source's key. `joint` is the word before it: `AND`, `ELSE`, or `key` for the first source.
    pub(super) fn start(args: &mut Args<'a, W::Argument>, joint: &str) -> Result<Self> {
        Ok(Self {
            key: W::keep(args.key(joint, Access::Read)?),
            is_fallback: joint == "ELSE",
            rows: None,
            view: None,
            boosts: None,
            weight: None,
            depth: None,
            decay: None,
            kept_seeds: None,
            label: None,
            min_score: None,
            ago: None,
        })
    }

    /// Takes one of a source's options if it comes next, and gives whether it did.
    pub(super) fn take(&mut self, args: &mut Args<'a, W::Argument>) -> Result<bool> {
        let finite = |args: &mut Args<_>, what| args.number(what, "a finite number", f64::is_finite);
        if args.keyword("OF") {
            set_once(&mut self.rows, RowChoice::Of(W::keep(args.text("OF")?)), ROW_OPTIONS)?;
        } else if let Some(seeds) = SeedOption::take(args)? {
            set_once(&mut self.rows, RowChoice::Seeds(seeds), ROW_OPTIONS)?;
        } else if let Some(view) = CatalogView::take(args)? {
            set_once(&mut self.view, view, "BY or ALIKE")?;
        } else if args.keyword("BOOSTS") {
            let Some(SeedOption::Given(ids)) = self.seeds() else { fail!("BOOSTS must follow SEEDS") };
            let boosts =
                ids.iter().map(|_| finite(args, "BOOSTS, once for each seed,")).collect::<Result<_>>()?;
            set_once(&mut self.boosts, boosts, "BOOSTS")?;
        } else if args.keyword("WEIGHT") {
            set_once(&mut self.weight, finite(args, "WEIGHT")?, "WEIGHT")?;
        } else if args.keyword("DEPTH") {
            set_once(&mut self.depth, args.integer("DEPTH", 1..=isize::MAX as usize)?, "DEPTH")?;
        } else if args.keyword("DECAY") {
            let decay = args.number("DECAY", "from 0 to 1", |decay| (0.0..=1.0).contains(&decay))?;
            set_once(&mut self.decay, decay, "DECAY")?;
        } else if args.keyword("KEEPSEEDS") {
            let is_valid = |weight: f64| weight.is_finite() && weight >= 0.0;
            let weight = args.number("KEEPSEEDS", "a finite number of 0 or more", is_valid)?;
            set_once(&mut self.kept_seeds, weight, "KEEPSEEDS")?;
        } else if args.keyword("VERSION") {
            set_once(&mut self.label, args.utf8("VERSION", LONGEST_LABEL)?.into(), "VERSION")?;
        } else if args.keyword("AGO") {
            set_once(&mut self.ago, args.count("AGO")?, "AGO")?;
        } else if args.keyword("MINSCORE") {
            set_once(&mut self.min_score, args.number("MINSCORE", "a number", |_| true)?, "MINSCORE")?;
        } else {
            return Ok(false);
        }
        Ok(true)
    }
}

impl<W: AsRef<[u8]>> SourceQuery<W> {
    /// Fails if a source that is one list has an option that only an index can have, or the other way round.
    pub(super) fn require_rows_for_their_options(&self) -> Result<()> {
        let options = [
            ("DECAY", self.decay.is_some()),
            ("KEEPSEEDS", self.kept_seeds.is_some()),
            ("VERSION", self.label.is_some()),
        ];
        for (option, is_given) in options {
            if is_given && !self.reads_rows() {
                fail!(
                    "{option} belongs to the source before it, and {} has no {ROW_OPTIONS}",
                    quoted(&self.key)
                );
            }
        }
        if self.ago.is_some() && (self.reads_rows() || self.view.is_some()) {
            fail!("AGO reads a board, so it cannot be used with BY, ALIKE, {ROW_OPTIONS}");
        }
        self.view
            .as_ref()
            .map_or(Ok(()), |view| view.require_fit(self.reads_rows(), self.label.is_some(), ROW_OPTIONS))
    }

    /// The source's `SEEDS` or `RECENT`, if it has one.
    pub fn seeds(&self) -> Option<&SeedOption<W>> {
        match &self.rows {
            Some(RowChoice::Seeds(seeds)) => Some(seeds),
            _ => None,
        }
    }

    /// Makes the blend's source for a query that does not [read rows](Self::reads_rows). `list` is what its key holds.
    pub fn of_list<'q>(&self, list: &'q dyn LazyList) -> Source<'q> {
        self.with_defaults(Lists::One(list))
    }

    /// Makes the blend's source for a query that [reads rows](Self::reads_rows). `rows` is the index that its key
    /// holds. `seed_ids` are the ids that [`Self::seeds`] stands for, and are ignored if the source has `OF`.
    pub fn of_rows<'q>(&'q self, rows: &'q dyn Rows, seed_ids: impl Iterator<Item = &'q [u8]>) -> Source<'q> {
        let ids = match &self.rows {
            Some(RowChoice::Of(id)) => vec![id.as_ref()],
            _ => seed_ids.collect(),
        };
        let mut seeds = Seeds::distinct(&ids, self.boosts.as_deref());
        if let Some(decay) = self.decay {
            seeds = seeds.decayed(decay);
        }
        self.with_defaults(Lists::OfSeeds(rows, seeds))
    }

    fn with_defaults<'q>(&self, lists: Lists<'q>) -> Source<'q> {
        let has_one_list = self.seeds().is_none();
        Source {
            lists,
            is_fallback: self.is_fallback,
            weight: self.weight.unwrap_or(DEFAULT_WEIGHT),
            depth: self.depth.unwrap_or(DEFAULT_DEPTH),
            reads_on: has_one_list && self.depth.is_none(),
            min_score: self.min_score.unwrap_or(f64::NEG_INFINITY),
            kept_seeds: self.kept_seeds,
            names_the_page: matches!(self.rows, Some(RowChoice::Of(_))),
        }
    }
}

impl<W> SourceQuery<W> {
    /// True if the key must be an index, of which some rows are read. Otherwise it must be one ranked list.
    pub fn reads_rows(&self) -> bool {
        self.rows.is_some()
    }

    pub(super) fn converted<'q, V>(&'q self, convert: &mut impl Convert<'q, W, V>) -> Result<SourceQuery<V>> {
        let is_a_plain_list = self.rows.is_none() && self.view.is_none() && self.ago.is_none();
        let key = convert(&self.key, if is_a_plain_list { Role::Ids(usize::MAX) } else { Role::Key })?;
        let rows = match &self.rows {
            None => None,
            Some(RowChoice::Of(id)) => Some(RowChoice::Of(convert(id, Role::Id)?)),
            Some(RowChoice::Seeds(SeedOption::Given(ids))) => {
                Some(RowChoice::Seeds(SeedOption::Given(convert.all(ids, Role::Id)?)))
            }
            Some(RowChoice::Seeds(SeedOption::Recent { key, count })) => {
                let key = convert(key, Role::Ids(*count))?;
                Some(RowChoice::Seeds(SeedOption::Recent { key, count: *count }))
            }
        };
        let view = match &self.view {
            None => None,
            Some(CatalogView::By { field, is_ascending }) => {
                Some(CatalogView::By { field: convert(field, Role::Name)?, is_ascending: *is_ascending })
            }
            Some(CatalogView::Alike(fields)) => Some(CatalogView::Alike(convert(fields, Role::Name)?)),
        };
        let Self { is_fallback, weight, depth, decay, kept_seeds, min_score, ago, .. } = *self;
        let (boosts, label) = (self.boosts.clone(), self.label.clone());
        Ok(SourceQuery {
            key,
            is_fallback,
            rows,
            view,
            boosts,
            weight,
            depth,
            decay,
            kept_seeds,
            label,
            min_score,
            ago,
        })
    }
}
