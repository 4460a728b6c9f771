//! `RECO.TOPN`.

use super::shared::{ListName, take_ranking};
use crate::commands::filters::FilterArgs;
use reco_base::error::{Result, fail};
use reco_base::reply::{Bytes, Reply, Written};
use reco_core::list::{self, Ranked, Ties, TopN};
use reco_server::{Args, Call, Text};

struct TopQuery<'a> {
    list: ListName<'a>,
    top_n: TopN<'a>,
    filters: FilterArgs<'a>,
    with_scores: bool,
    with_ranks: bool,
    as_json: bool,
}

impl<'a> TopQuery<'a> {
    fn parse(args: &mut Args<'a>) -> Result<Self> {
        let mut list = ListName::parse(args)?;
        let mut filters = FilterArgs::default();
        let mut top_n = TopN { count: args.count("n")?, ..TopN::default() };
        let (mut with_scores, mut with_ranks, mut as_json) = (false, false, false);
        while args.more() {
            if list.take_row(args)? {
                continue;
            }
            if args.option("WITHSCORES")? {
                with_scores = true;
            } else if args.option("JSON")? {
                as_json = true;
            } else if args.option("WITHRANKS")? {
                with_ranks = true;
            } else if args.option("OFFSET")? {
                top_n.offset = args.count("OFFSET")?;
            } else if args.option("MINSCORE")? {
                top_n.min_score = Some(args.number("MINSCORE", "a number", |_| true)?);
            } else if args.option("AMONG")? {
                top_n.among = Some(args.counted("AMONG")?.iter().map(Text::bytes).collect());
            } else if !filters.take(args)? && !take_ranking(args, &mut top_n.ranking)? {
                return Err(args.unexpected());
            }
        }
        args.exclusive("WITHRANKS", "JSON")?;
        if top_n.ranking.ties != Ties::Position && !with_ranks {
            fail!("SHARED and DENSE need WITHRANKS");
        }
        Ok(Self { list, top_n, filters, with_scores, with_ranks, as_json })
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
                for ranked in page {
                    out.text(&ranked.entry.id);
                }
            }
        })
    }
}

/// `RECO.TOPN key n [OF id] [OFFSET k] [BOTTOM] [MINSCORE s] [AMONG count id…] [filters]
/// [WITHSCORES] [WITHRANKS] [JSON]`
pub fn top(call: &mut Call) -> Result<()> {
    let query = call.parse(TopQuery::parse)?;
    let filters = query.filters.open(call)?;
    query.list.read(call, query.top_n.ranking.ties, &mut |list| {
        let page = query.top_n.read(list, &filters)?;
        call.reply(query.shape(&page))
    })
}
