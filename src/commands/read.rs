//! `RECO.TOPN`, `RECO.RANK`, `RECO.MRANK` and `RECO.AROUND`.

use super::filters::FilterArgs;
use super::lists::ListName;
use crate::error::{Result, fail};
use crate::list::{self, End, Page, Ranked, RankedList, Ranking, Ties};
use crate::reply::{Bytes, Reply, Written};
use crate::server::{Args, Call, Text};

/// Takes `BOTTOM`, `SHARED` or `DENSE` if one comes next.
#[inline]
fn take_ranking(args: &mut Args, ranking: &mut Ranking) -> Result<bool> {
    if args.option("BOTTOM")? {
        ranking.from = End::Bottom;
    } else if args.option("SHARED")? {
        ranking.ties = Ties::Shared;
    } else if args.option("DENSE")? {
        ranking.ties = Ties::Dense;
    } else {
        return Ok(false);
    }
    args.exclusive("SHARED", "DENSE").map(|()| true)
}

struct TopQuery<'a> {
    list: ListName<'a>,
    page: Page<'a>,
    filters: FilterArgs<'a>,
    with_scores: bool,
    with_ranks: bool,
    as_json: bool,
}

impl<'a> TopQuery<'a> {
    fn parse(args: &mut Args<'a>) -> Result<Self> {
        let (mut list, mut filters) = (ListName::parse(args)?, FilterArgs::default());
        let mut page = Page { count: args.count("n")?, ..Page::default() };
        let (mut with_scores, mut with_ranks, mut as_json) = (false, false, false);
        while args.more() {
            if list.take_row(args)? {
            } else if args.option("WITHSCORES")? {
                with_scores = true;
            } else if args.option("JSON")? {
                as_json = true;
            } else if args.option("WITHRANKS")? {
                with_ranks = true;
            } else if args.option("OFFSET")? {
                page.offset = args.count("OFFSET")?;
            } else if args.option("MINSCORE")? {
                page.min_score = Some(args.number("MINSCORE", "a number", |_| true)?);
            } else if args.option("AMONG")? {
                page.among = Some(args.counted("AMONG")?.iter().map(Text::bytes).collect());
            } else if !filters.take(args)? && !take_ranking(args, &mut page.ranking)? {
                return Err(args.unexpected());
            }
        }
        args.exclusive("WITHRANKS", "JSON")?;
        if page.ranking.ties != Ties::Position && !with_ranks {
            fail!("SHARED and DENSE need WITHRANKS");
        }
        Ok(Self { list, page, filters, with_scores, with_ranks, as_json })
    }

    fn shape(&self, page: &[Ranked]) -> impl Reply {
        Written(move |out| {
            if self.as_json {
                Bytes(list::to_json(page.iter().map(|ranked| &ranked.entry))).write(out);
            } else if self.with_ranks {
                page.write(out);
            } else if self.with_scores {
                out.pairs(page.iter().map(|ranked| (&*ranked.entry.id, &ranked.entry.score)));
            } else {
                out.array(page.len());
                page.iter().for_each(|ranked| out.text(&ranked.entry.id));
            }
        })
    }
}

/// RECO.TOPN key n [OF id] [OFFSET k] [BOTTOM] [MINSCORE s] [AMONG count id…] [filters]
/// [WITHSCORES] [WITHRANKS] [JSON]
pub fn top(call: &mut Call) -> Result<()> {
    let query = call.parse(TopQuery::parse)?;
    let filters = query.filters.open(call)?;
    query.list.open(call, query.page.ranking.ties, |list| {
        call.reply(query.shape(&query.page.read(list, &filters)?))
    })
}

/// What `RANK` and `MRANK` take after their members.
struct RankQuery<'a> {
    list: ListName<'a>,
    ranking: Ranking,
    with_score: bool,
    with_total: bool,
}

impl<'a> RankQuery<'a> {
    #[inline]
    fn parse<M>(args: &mut Args<'a>, members: impl FnOnce(&mut Args<'a>) -> Result<M>) -> Result<(Self, M)> {
        let mut query = Self {
            list: ListName::parse(args)?,
            ranking: Ranking::default(),
            with_score: false,
            with_total: false,
        };
        let members = members(args)?;
        while args.more() {
            if args.option("WITHSCORE")? {
                query.with_score = true;
            } else if args.option("WITHTOTAL")? {
                query.with_total = true;
            } else if !query.list.take_row(args)? && !take_ranking(args, &mut query.ranking)? {
                return Err(args.unexpected());
            }
        }
        Ok((query, members))
    }

    fn total(&self, list: &dyn RankedList) -> Result<Option<usize>> {
        self.with_total.then(|| list.len()).transpose()
    }

    fn shape(&self, ranked: Ranked, total: Option<usize>) -> impl Reply {
        Written(move |out| {
            if self.with_score || self.with_total {
                out.array(1 + usize::from(self.with_score) + usize::from(self.with_total));
            }
            ranked.rank.write(out);
            if self.with_score {
                ranked.entry.score.write(out);
            }
            total.inspect(|total| total.write(out));
        })
    }
}

/// RECO.RANK key member [OF id] [BOTTOM] [SHARED|DENSE] [WITHSCORE] [WITHTOTAL]
pub fn rank(call: &mut Call) -> Result<()> {
    let (query, member) = call.parse(|args| RankQuery::parse(args, |args| args.bytes("member")))?;
    query.list.open(call, query.ranking.ties, |list| {
        let total = query.total(list)?;
        call.reply(list::find(list, member, query.ranking)?.map(|ranked| query.shape(ranked, total)))
    })
}

/// RECO.MRANK key count member… [the options of RANK]
pub fn ranks(call: &mut Call) -> Result<()> {
    let (query, members) = call.parse(|args| RankQuery::parse(args, |args| args.counted("count")))?;
    let members: Vec<_> = members.iter().map(Text::bytes).collect();
    query.list.open(call, query.ranking.ties, |list| {
        let (total, places) = (query.total(list)?, list::locate(list, &members, query.ranking)?);
        call.reply(
            places
                .into_iter()
                .map(|place| place.map(|ranked| query.shape(ranked, total)))
                .collect::<Vec<_>>(),
        )
    })
}

/// RECO.AROUND key member n [OF id] [BOTTOM] [SHARED|DENSE]
pub fn around(call: &mut Call) -> Result<()> {
    let (name, member, reach, ranking) = call.parse(|args| {
        let (mut name, mut ranking) = (ListName::parse(args)?, Ranking::default());
        let (member, reach) = (args.bytes("member")?, args.count("n")?);
        while name.take_row(args)? || take_ranking(args, &mut ranking)? {}
        Ok((name, member, reach, ranking))
    })?;
    name.open(call, ranking.ties, |list| call.reply(list::around(list, member, reach, ranking)?))
}
