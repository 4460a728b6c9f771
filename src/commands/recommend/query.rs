//! All the arguments of a call.

use super::source::SourceArgs;
use crate::commands::filters::FilterArgs;
use reco_base::error::{Result, fail};
use reco_core::recommend::Merge;
use reco_server::{Access, Args, Text};

const DEFAULT_COUNT: usize = 10;
const MOST_SOURCES: usize = 32;

#[derive(Default)]
pub struct RecommendQuery<'a> {
    /// Those to merge, then the fallbacks.
    pub sources: Vec<SourceArgs<'a>>,
    pub merge: Option<Merge>,
    pub normalize: bool,
    pub filters: FilterArgs<'a>,
    pub per_group: Option<(&'a Text, usize)>,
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
        while args.more() {
            if let Some(joint) = ["AND", "ELSE"].into_iter().find(|joint| args.keyword(joint)) {
                query.sources.push(source);
                source = SourceArgs::parse(args, joint)?;
                if query.sources.len() == MOST_SOURCES {
                    fail!("AND and ELSE may join at most {MOST_SOURCES} sources");
                }
            } else if !source.take(args)? && !query.filters.take(args)? {
                query.take_option(args)?;
            }
        }
        query.sources.push(source);
        query.sources.sort_by_key(|source| source.is_fallback);
        args.exclusive("WITHSCORES", "EXPLAIN")?;
        let mut weights =
            query.sources.iter().filter(|source| !source.is_fallback).filter_map(|source| source.weight);
        if query.merge == Some(Merge::Interleave)
            && weights.any(|weight| weight < 1.0 || weight.fract() != 0.0)
        {
            fail!("WEIGHT must be a whole number from 1 under MERGE INTERLEAVE");
        }
        Ok(query)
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
        } else if args.option("PERGROUP")? {
            self.per_group = Some((args.key("PERGROUP", Access::Read)?, args.count("PERGROUP's max")?));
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
