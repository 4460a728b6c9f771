//! One source of a blend: its arguments, and the keys that they name.

use crate::commands::seeds::{SeedArgs, SeedIds};
use crate::keys::{ListKey, RowsKey, WholeReads};
use reco_base::error::{Result, fail, quoted};
use reco_core::recommend::{Lists, Seeds, Source};
use reco_protocol::options::LONGEST_LABEL;
use reco_server::{Access, Args, Call, Text};

const DEFAULT_DEPTH: usize = 200;

const SEEDING: &str = "OF, SEEDS or RECENT";

enum Seeding<'a> {
    Of(&'a Text),
    Seeds(SeedArgs<'a>),
}

pub struct SourceArgs<'a> {
    pub key: &'a Text,
    pub is_fallback: bool,
    seeds: Option<Seeding<'a>>,
    boosts: Option<Vec<f64>>,
    pub weight: Option<f64>,
    depth: Option<usize>,
    decay: Option<f64>,
    kept_seeds: Option<f64>,
    label: Option<&'a str>,
    min_score: Option<f64>,
}

fn set_once<T>(field: &mut Option<T>, value: T, what: &str) -> Result<bool> {
    if field.replace(value).is_some() {
        fail!("a source takes {what} only once");
    }
    Ok(true)
}

impl<'a> SourceArgs<'a> {
    /// `what` is the word before the key: `AND`, `ELSE`, or `key` for the first source.
    pub fn parse(args: &mut Args<'a>, what: &str) -> Result<Self> {
        let key = args.key(what, Access::Read)?;
        Ok(Self {
            key,
            is_fallback: what == "ELSE",
            seeds: None,
            boosts: None,
            weight: None,
            depth: None,
            decay: None,
            kept_seeds: None,
            label: None,
            min_score: None,
        })
    }

    /// Takes one of a source's options if one comes next.
    pub fn take(&mut self, args: &mut Args<'a>) -> Result<bool> {
        let finite = |args: &mut Args, what| args.number(what, "a finite number", f64::is_finite);
        if args.keyword("OF") {
            set_once(&mut self.seeds, Seeding::Of(args.text("OF")?), SEEDING)
        } else if let Some(seeds) = SeedArgs::take(args)? {
            set_once(&mut self.seeds, Seeding::Seeds(seeds), SEEDING)
        } else if args.keyword("BOOSTS") {
            let Some(Seeding::Seeds(SeedArgs::Given(ids))) = self.seeds else {
                fail!("BOOSTS must follow SEEDS")
            };
            let boosts =
                ids.iter().map(|_| finite(args, "BOOSTS, once for each seed,")).collect::<Result<_>>()?;
            set_once(&mut self.boosts, boosts, "BOOSTS")
        } else if args.keyword("WEIGHT") {
            set_once(&mut self.weight, finite(args, "WEIGHT")?, "WEIGHT")
        } else if args.keyword("DEPTH") {
            set_once(&mut self.depth, args.integer("DEPTH", 1..=isize::MAX as usize)?, "DEPTH")
        } else if args.keyword("DECAY") {
            let decay = args.number("DECAY", "from 0 to 1", |decay| (0.0..=1.0).contains(&decay))?;
            set_once(&mut self.decay, decay, "DECAY")
        } else if args.keyword("KEEPSEEDS") {
            let is_valid = |weight: f64| weight.is_finite() && weight >= 0.0;
            let weight = args.number("KEEPSEEDS", "a finite number of 0 or more", is_valid)?;
            set_once(&mut self.kept_seeds, weight, "KEEPSEEDS")
        } else if args.keyword("VERSION") {
            set_once(&mut self.label, args.utf8("VERSION", LONGEST_LABEL)?, "VERSION")
        } else if args.keyword("MINSCORE") {
            set_once(&mut self.min_score, args.number("MINSCORE", "a number", |_| true)?, "MINSCORE")
        } else {
            Ok(false)
        }
    }

    pub fn require_seeds_for_their_options(&self) -> Result<()> {
        let options = [
            ("DECAY", self.decay.is_some()),
            ("KEEPSEEDS", self.kept_seeds.is_some()),
            ("VERSION", self.label.is_some()),
        ];
        for (option, is_given) in options {
            if is_given && self.seeds.is_none() {
                fail!(
                    "{option} belongs to the source before it, and {} has no {SEEDING}",
                    quoted(self.key.bytes())
                );
            }
        }
        Ok(())
    }
}

enum OpenKey<'a> {
    List(ListKey<'a>),
    Rows(RowsKey<'a>),
}

/// It keeps alive what a [`Source`] borrows.
pub struct OpenSource<'a> {
    args: &'a SourceArgs<'a>,
    key: OpenKey<'a>,
    seeds: SeedIds<'a>,
}

impl<'a> OpenSource<'a> {
    pub fn open(call: &'a Call, args: &'a SourceArgs<'a>, whole_reads: &mut WholeReads) -> Result<Self> {
        let key = match args.seeds {
            None => OpenKey::List(ListKey::open(call, args.key)?),
            Some(_) => OpenKey::Rows(RowsKey::open(call, args.key, args.label)?),
        };
        let seeds = match args.seeds {
            Some(Seeding::Seeds(seeds)) => seeds.read(call, whole_reads)?,
            _ => SeedIds::default(),
        };
        Ok(Self { args, key, seeds })
    }

    pub fn source(&self) -> Source<'_> {
        let lists = match &self.key {
            OpenKey::List(list) => Lists::One(list),
            OpenKey::Rows(rows) => Lists::OfSeeds(rows, self.seeds()),
        };
        Source {
            lists,
            is_fallback: self.args.is_fallback,
            weight: self.args.weight.unwrap_or(1.0),
            depth: self.args.depth.unwrap_or(DEFAULT_DEPTH),
            reads_on: self.args.depth.is_none() && matches!(self.args.seeds, None | Some(Seeding::Of(_))),
            min_score: self.args.min_score.unwrap_or(f64::NEG_INFINITY),
            kept_seeds: self.args.kept_seeds,
            names_the_page: matches!(self.args.seeds, Some(Seeding::Of(_))),
        }
    }

    fn seeds(&self) -> Seeds<'_> {
        let ids = match self.args.seeds {
            Some(Seeding::Of(id)) => vec![id.bytes()],
            _ => self.seeds.ids().collect(),
        };
        let seeds = Seeds::distinct(&ids, self.args.boosts.as_deref());
        match self.args.decay {
            Some(decay) => seeds.decayed(decay),
            None => seeds,
        }
    }
}
