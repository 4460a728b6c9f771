//! `RECO.RANK`, `RECO.MRANK` and `RECO.AROUND`.

use super::shared::{ListName, take_ranking, write_ranked};
use crate::commands::attributes::AttributeArgs;
use reco_base::error::Result;
use reco_base::reply::{Reply, Written};
use reco_core::list::{self, Ranked, RankedList, Ranking};
use reco_server::{Args, Call, Text};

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
        if self.with_total { list.len().map(Some) } else { Ok(None) }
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
            if let Some(total) = total {
                total.write(out);
            }
        })
    }
}

/// `RECO.RANK key member [OF id] [BOTTOM] [SHARED|DENSE] [WITHSCORE] [WITHTOTAL]`
pub fn rank(call: &mut Call) -> Result<()> {
    let (query, member) = call.parse(|args| RankQuery::parse(args, |args| args.bytes("member")))?;
    query.list.read(call, query.ranking.ties, &mut |list| {
        let total = query.total(list)?;
        call.reply(list::find(list, member, query.ranking)?.map(|ranked| query.shape(ranked, total)))
    })
}

/// `RECO.MRANK key count member… [the options of RANK]`
pub fn many_ranks(call: &mut Call) -> Result<()> {
    let (query, members) = call.parse(|args| RankQuery::parse(args, |args| args.counted("count")))?;
    let members: Vec<_> = members.iter().map(Text::bytes).collect();
    query.list.read(call, query.ranking.ties, &mut |list| {
        let total = query.total(list)?;
        let places = list::locate(list, &members, query.ranking)?;
        let shape = |place: Option<_>| place.map(|ranked| query.shape(ranked, total));
        call.reply(places.into_iter().map(shape).collect::<Vec<_>>())
    })
}

/// `RECO.AROUND key member n [OF id] [BOTTOM] [SHARED|DENSE] [ATTRS key] [WITHATTRS]`
pub fn around(call: &mut Call) -> Result<()> {
    let (name, member, reach, ranking, attributes) = call.parse(|args| {
        let mut name = ListName::parse(args)?;
        let member = args.bytes("member")?;
        let reach = args.count("n")?;
        let (mut ranking, mut attributes) = (Ranking::default(), AttributeArgs::default());
        while name.take_row(args)?
            || take_ranking(args, &mut ranking)?
            || attributes.take_for_showing(args)?
        {}
        Ok((name, member, reach, ranking, attributes))
    })?;
    let attributes = attributes.open(call)?;
    let shown = attributes.shown()?;
    name.read(call, ranking.ties, &mut |list| {
        let window = list::around(list, member, reach, ranking)?;
        call.reply(Written(|out| write_ranked(&window, shown, out)))
    })
}
