//! All the arguments of a call.

use super::source::SourceArgs;
use crate::commands::attributes::AttributeArgs;
use crate::commands::filters::FilterArgs;
use reco_base::error::{Result, fail, quoted};
use reco_core::recommend::{DEFAULT_COUNT, Merge, Pin};
use reco_server::{Access, Args, Text};

const MOST_SOURCES: usize = 32;
const MOST_CAPS: usize = 16;
const MOST_PINS: usize = 256;

/// What tells an item's groups.
pub enum Grouping<'a> {
    Hash(&'a Text),
    Field(&'a [u8]),
}

#[derive(Default)]
pub struct RecommendQuery<'a> {
    pub sources: Vec<SourceArgs<'a>>,
    merge: Option<Merge>,
    normalize: bool,
    pub filters: FilterArgs<'a>,
    pub attributes: AttributeArgs<'a>,
    pub factor: Option<&'a [u8]>,
    /// Each with the most items of one group.
    pub caps: Vec<(Grouping<'a>, usize)>,
    pub pins: Vec<Pin<'a>>,
    pub offset: usize,
    pub count: usize,
    pub with_scores: bool,
    pub explain: bool,
    pub as_json: bool,
}

impl<'a> RecommendQuery<'a> {
    pub fn parse(args: &mut Args<'a>) -> Result<Self> {
        let mut query = Self { count: DEFAULT_COUNT, ..Self::default() };
        let mut source = SourceArgs::parse(args, "key")?;
        // The first option of the whole call since the current source's key.
        let mut of_the_call = None;
        let mut misplaced = None;
        while let Some(word) = args.peek() {
            if let Some(joint) = ["AND", "ELSE"].into_iter().find(|joint| args.keyword(joint)) {
                query.sources.push(source);
                source = SourceArgs::parse(args, joint)?;
                of_the_call = None;
                if query.sources.len() == MOST_SOURCES {
                    fail!("AND and ELSE may join at most {MOST_SOURCES} sources");
                }
            } else if source.take(args)? {
                misplaced = misplaced.or(of_the_call.map(|before| (word, before, source.key)));
            } else {
                if !query.filters.take(args)? && !query.attributes.take(args)? {
                    query.take_option(args)?;
                }
                of_the_call.get_or_insert(word);
            }
        }
        query.sources.push(source);
        if let Some((option, before, key)) = misplaced.filter(|_| query.sources.len() > 1) {
            let [option, before] = [option, before].map(|word| String::from_utf8_lossy(word).to_uppercase());
            fail!(
                "{option} is an option of one source, and here it would apply to {} alone; put it after the key of \
                 each source that it is for, and before {before}, which is an option of the whole call",
                quoted(key.bytes())
            );
        }
        args.exclusive("WITHSCORES", "EXPLAIN")?;
        query.sources.iter().try_for_each(SourceArgs::require_seeds_for_their_options)?;
        if query.merge == Some(Merge::Interleave) {
            query.require_turns()?;
        }
        Ok(query)
    }

    fn merged_sources(&self) -> impl Iterator<Item = &SourceArgs<'a>> {
        self.sources.iter().filter(|source| !source.is_fallback)
    }

    pub fn merge(&self) -> Merge {
        self.merge.unwrap_or(Merge::Sum)
    }

    /// Without `MERGE`, sources that score on different scales still count alike.
    pub fn normalizes(&self) -> bool {
        self.normalize || (self.merge.is_none() && self.merged_sources().count() > 1)
    }

    fn require_turns(&self) -> Result<()> {
        let mut weights = self.merged_sources().filter_map(|source| source.weight);
        if weights.any(|weight| weight < 1.0 || weight.fract() != 0.0) {
            fail!("WEIGHT must be a whole number from 1 under MERGE INTERLEAVE");
        }
        if self.factor.is_some() {
            fail!("FACTOR and MERGE INTERLEAVE cannot be used together");
        }
        Ok(())
    }

    fn add_cap(&mut self, grouping: Grouping<'a>, most: usize) -> Result<()> {
        if self.caps.len() == MOST_CAPS {
            fail!("PERGROUP and PERFIELD may be given at most {MOST_CAPS} times");
        }
        self.caps.push((grouping, most));
        Ok(())
    }

    fn add_pin(&mut self, pin: Pin<'a>) -> Result<()> {
        if self.pins.len() == MOST_PINS {
            fail!("PIN may be given at most {MOST_PINS} times");
        }
        if self.pins.iter().any(|other| other.place == pin.place) {
            fail!("two PINs name the place {}", pin.place);
        }
        if self.pins.iter().any(|other| other.id == pin.id) {
            fail!("two PINs name the id {}", quoted(pin.id));
        }
        self.pins.push(pin);
        Ok(())
    }

    fn take_option(&mut self, args: &mut Args<'a>) -> Result<()> {
        if args.option("COUNT")? {
            self.count = args.count("COUNT")?;
        } else if args.option("OFFSET")? {
            self.offset = args.count("OFFSET")?;
        } else if args.option("MERGE")? {
            let merges = [
                ("SUM", Merge::Sum),
                ("MAX", Merge::Max),
                ("RRF", Merge::Rrf),
                ("INTERLEAVE", Merge::Interleave),
            ];
            self.merge = Some(args.choice("MERGE", &merges)?);
        } else if args.option("NORMALIZE")? {
            self.normalize = true;
        } else if args.keyword("PERGROUP") {
            let hash = args.key("PERGROUP", Access::Read)?;
            self.add_cap(Grouping::Hash(hash), args.count("PERGROUP's max")?)?;
        } else if args.keyword("PERFIELD") {
            let field = args.bytes("PERFIELD")?;
            // It may be spelled as in an expression.
            let field = field.strip_prefix(b".").unwrap_or(field);
            self.add_cap(Grouping::Field(field), args.count("PERFIELD's max")?)?;
        } else if args.option("FACTOR")? {
            self.factor = Some(args.bytes("FACTOR")?);
        } else if args.keyword("PIN") {
            self.add_pin(Pin { place: args.count("PIN's place")?, id: args.bytes("PIN")? })?;
        } else if args.option("WITHSCORES")? {
            self.with_scores = true;
        } else if args.option("EXPLAIN")? {
            self.explain = true;
        } else if args.option("JSON")? {
            self.as_json = true;
        } else {
            return Err(args.unexpected());
        }
        Ok(())
    }
}
