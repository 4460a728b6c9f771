//! `RECO.RECOMMEND`.

use super::filters::FilterArgs;
use super::lists::{count_lookup, read_list, require_list};
use crate::error::{Result, fail};
use crate::index::{Index, RowList};
use crate::list::{RankedList, Ties, go_on_if};
use crate::recommend::{Blend, Groups, Lists, Merge, Reason, Recommendation, Seed, Source};
use crate::reply::{Bytes, Reply, Writer, Written, json_if};
use crate::server::{Access, Args, Call, KeyType, SharedKey, Text};
use crate::types::wrong_type;
use smallvec::SmallVec;

const DEFAULT_COUNT: usize = 10;
const DEFAULT_DEPTH: usize = 200;
const MOST_SOURCES: usize = 32;
/// For each source.
const MOST_SEEDS: usize = 1000;

enum Seeds<'a> {
    Of(&'a Text),
    Given(&'a [Text]),
    Recent(&'a Text, usize),
}

struct SourceArgs<'a> {
    key: &'a Text,
    is_fallback: bool,
    seeds: Option<Seeds<'a>>,
    boosts: Option<Vec<f64>>,
    weight: Option<f64>,
    depth: Option<usize>,
}

fn set_once<T>(slot: &mut Option<T>, value: T, what: &str) -> Result<bool> {
    if slot.replace(value).is_some() {
        fail!("a source takes {what} only once");
    }
    Ok(true)
}

impl<'a> SourceArgs<'a> {
    fn parse(args: &mut Args<'a>, what: &str) -> Result<Self> {
        let key = args.key(what, Access::Read)?;
        Ok(Self { key, is_fallback: what == "ELSE", seeds: None, boosts: None, weight: None, depth: None })
    }

    /// Takes one of a source's options if one comes next.
    fn take(&mut self, args: &mut Args<'a>) -> Result<bool> {
        const SEEDING: &str = "OF, SEEDS or RECENT";
        let finite = |args: &mut Args, what| args.number(what, "a finite number", f64::is_finite);
        if args.keyword("OF") {
            set_once(&mut self.seeds, Seeds::Of(args.text("OF")?), SEEDING)
        } else if args.keyword("SEEDS") {
            let ids = args.counted("SEEDS")?;
            if ids.len() > MOST_SEEDS {
                fail!("SEEDS may name at most {MOST_SEEDS} ids");
            }
            set_once(&mut self.seeds, Seeds::Given(ids), SEEDING)
        } else if args.keyword("RECENT") {
            let recent =
                Seeds::Recent(args.key("RECENT", Access::Read)?, args.integer("RECENT's n", 0..=MOST_SEEDS)?);
            set_once(&mut self.seeds, recent, SEEDING)
        } else if args.keyword("BOOSTS") {
            let Some(Seeds::Given(ids)) = self.seeds else { fail!("BOOSTS must follow SEEDS") };
            let boosts =
                ids.iter().map(|_| finite(args, "BOOSTS, once for each seed,")).collect::<Result<_>>()?;
            set_once(&mut self.boosts, boosts, "BOOSTS")
        } else if args.keyword("WEIGHT") {
            set_once(&mut self.weight, finite(args, "WEIGHT")?, "WEIGHT")
        } else if args.keyword("DEPTH") {
            set_once(&mut self.depth, args.integer("DEPTH", 1..=isize::MAX as usize)?, "DEPTH")
        } else {
            Ok(false)
        }
    }

    /// The distinct seeds, each with its first boost.
    fn read_seeds(&self, call: &Call) -> Result<Option<Vec<Seed>>> {
        let recent_ids;
        let ids: Vec<_> = match self.seeds {
            None => return Ok(None),
            Some(Seeds::Of(id)) => vec![id.bytes()],
            Some(Seeds::Given(ids)) => ids.iter().map(Text::bytes).collect(),
            Some(Seeds::Recent(key, count)) => {
                recent_ids = recent(call.read(key), count)?;
                recent_ids.iter().map(Vec::as_slice).collect()
            }
        };
        let (mut seen, mut seeds) =
            (ahash::AHashSet::with_capacity(ids.len()), Vec::with_capacity(ids.len()));
        for (at, id) in ids.into_iter().enumerate().filter(|&(_, id)| seen.insert(id)) {
            seeds.push((SmallVec::from_slice(id), self.boosts.as_ref().map_or(1.0, |boosts| boosts[at])));
        }
        Ok(Some(seeds))
    }
}

/// The first of a list, or the highest of a sorted set.
fn recent(key: SharedKey, count: usize) -> Result<Vec<Vec<u8>>> {
    let mut ids = Vec::new();
    match key.kind() {
        KeyType::List => return Ok(key.into_elements(count)),
        KeyType::SortedSet if count > 0 => key.each_member(true, |id, _| {
            ids.push(id.to_vec());
            go_on_if(ids.len() < count)
        })?,
        KeyType::Missing | KeyType::SortedSet => {}
        _ => return Err(wrong_type(&key, "a list or a sorted set, which RECENT needs")),
    }
    Ok(ids)
}

#[derive(Default)]
struct Query<'a> {
    /// Those to merge, then the fallbacks.
    sources: Vec<SourceArgs<'a>>,
    merge: Option<Merge>,
    normalize: bool,
    filters: FilterArgs<'a>,
    per_group: Option<(&'a Text, usize)>,
    offset: usize,
    count: usize,
    with_scores: bool,
    explain: bool,
    as_json: bool,
}

impl<'a> Query<'a> {
    fn parse(args: &mut Args<'a>) -> Result<Self> {
        let mut query = Self { count: DEFAULT_COUNT, ..Self::default() };
        let mut source = SourceArgs::parse(args, "key")?;
        while args.more() {
            if let Some(joint) = ["AND", "ELSE"].into_iter().find(|joint| args.keyword(joint)) {
                query.sources.push(std::mem::replace(&mut source, SourceArgs::parse(args, joint)?));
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

    fn write(&self, out: &mut dyn Writer, blend: &Blend, page: &[Recommendation]) {
        if self.with_scores {
            return out.pairs(page.iter().map(|item| (&item.id[..], item.score)));
        }
        let reason = |&Reason { source, seed, score }: &Reason| {
            Written(move |out| {
                out.array(3);
                out.text(self.sources[source].key.bytes());
                seed.zip(blend.sources[source].seeds).map(|(seed, seeds)| Bytes(&seeds[seed].0)).write(out);
                out.double(score);
            })
        };
        out.array(page.len());
        for Recommendation { id, score, from } in page {
            if self.explain {
                out.fields(&[
                    ("id", &Bytes(id)),
                    ("score", score),
                    ("from", &from.iter().map(reason).collect::<Vec<_>>()),
                ]);
            } else {
                out.text(id);
            }
        }
    }
}

impl Lists for SharedKey<'_> {
    fn only(&self, read: &mut dyn FnMut(&dyn RankedList) -> Result<()>) -> Result<()> {
        read_list(self, None, Ties::Position, read)
    }

    fn rows(&self, seeds: &[Seed]) -> Vec<Option<RowList<'_>>> {
        let table = self.value::<Index>().and_then(Index::live);
        let rows = table.map_or_else(Vec::new, |table| table.lists(seeds.iter().map(|(id, _)| &id[..])));
        (0..seeds.len()).for_each(|at| count_lookup(rows.get(at).is_some_and(Option::is_some)));
        rows
    }
}

impl Groups for SharedKey<'_> {
    fn group_of(&self, id: &[u8]) -> Option<Vec<u8>> {
        self.field(id).map(|group| group.bytes().into())
    }
}

/// RECO.RECOMMEND source [AND source]… [ELSE source]… [options]
pub fn recommend(call: &mut Call) -> Result<()> {
    let query = call.parse(Query::parse)?;
    let open = |source: &'_ SourceArgs<'_>, key: &SharedKey| {
        require_list(key, source.seeds.is_some())?;
        source.read_seeds(call)
    };
    let keys: Vec<_> = query.sources.iter().map(|source| call.read(source.key)).collect();
    let seeds =
        query.sources.iter().zip(&keys).map(|(source, key)| open(source, key)).collect::<Result<Vec<_>>>()?;
    let groups = query.per_group.map(|(name, most)| (call.read(name), most));
    if let Some((key, _)) =
        groups.as_ref().filter(|(key, _)| !matches!(key.kind(), KeyType::Hash | KeyType::Missing))
    {
        return Err(wrong_type(key, "a hash, which PERGROUP needs"));
    }
    let sources = query.sources.iter().zip(&keys).zip(&seeds).map(|((source, lists), seeds)| Source {
        lists,
        seeds: seeds.as_deref(),
        weight: source.weight.unwrap_or(1.0),
        depth: source.depth.unwrap_or(DEFAULT_DEPTH),
    });
    let merged = query.sources.iter().filter(|source| !source.is_fallback).count();
    let filters = query.filters.open(call)?;
    let blend = Blend {
        sources: sources.collect(),
        merged,
        merge: query.merge.unwrap_or(if merged == 1 { Merge::Sum } else { Merge::Rrf }),
        normalize: query.normalize,
        filters: &filters,
        per_group: groups.as_ref().map(|(key, most)| (key as &dyn Groups, *most)),
        offset: query.offset,
        count: query.count,
        explain: query.explain,
    };
    let page = blend.run()?;
    call.reply(json_if(query.as_json, Written(|out| query.write(out, &blend, &page))))
}
