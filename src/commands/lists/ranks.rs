//! `RECO.RANK`, `RECO.MRANK` and `RECO.AROUND`, which find where given members stand in a ranked list.

use super::shared::{ListName, take_ranking, write_ranked};
use crate::keys::{AttributesKey, allowed_work, open_filters};
use reco_base::error::Result;
use reco_base::reply::{Reply, Written};
use reco_core::list::{self, Passing, Ranked, Ranking, ScoreRange, Ties};
use reco_core::query::{AttributeOptions, FilterOptions};
use reco_server::{Args, Call, Text};

/// The arguments of `RECO.RANK` and `RECO.MRANK`, apart from their members.
struct RankQuery<'a> {
    list: ListName<'a>,
    ranking: Ranking,
    filters: FilterOptions<&'a Text>,
    with_score: bool,
    with_total: bool,
}

impl<'a> RankQuery<'a> {
    /// Parses all the arguments. `members` takes the member or members, which come between the key and the options.
    #[inline]
    fn parse<M>(args: &mut Args<'a>, members: impl FnOnce(&mut Args<'a>) -> Result<M>) -> Result<(Self, M)> {
        let mut query = Self {
            list: ListName::parse(args)?,
            ranking: Ranking::default(),
            filters: FilterOptions::default(),
            with_score: false,
            with_total: false,
        };
        let members = members(args)?;
        while args.more() {
            if args.option("WITHSCORE")? {
                query.with_score = true;
            } else if args.option("WITHTOTAL")? {
                query.with_total = true;
            } else if !query.list.take(args)?
                && !take_ranking(args, &mut query.ranking)?
                && !query.filters.take(args)?
            {
                return Err(args.unexpected());
            }
        }
        Ok((query, members))
    }

    fn wants_only_the_position(&self) -> bool {
        self.ranking.ties == Ties::Position && !self.with_score && !self.with_total
    }

    /// Finds the members among the entries that pass the filters, and calls `reply` with each member's rank. `reply`
    /// also gets the number of passing entries, if `WITHTOTAL` asks for it and any member was found.
    fn locate(
        &self,
        call: &Call,
        members: &[&[u8]],
        reply: impl Fn(Vec<Option<Ranked>>, Option<usize>) -> Result<()>,
    ) -> Result<()> {
        let work = allowed_work();
        let filters = open_filters(call, &self.filters, &work)?;
        self.list.read(call, self.ranking.ties, &work, None, &mut |list| {
            let mut passing = Passing::new(list, &filters, ScoreRange::default(), self.ranking)?;
            let places = passing.locate(members)?;
            let shows_total = self.with_total && places.iter().any(Option::is_some);
            reply(places, if shows_total { Some(passing.len()?) } else { None })
        })
    }

    /// The reply for one member: its rank alone, or an array of the rank and whichever of the score and the total were
    /// asked for.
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

/// `RECO.RANK key member [OF id] [BOTTOM] [SHARED|DENSE] [WITHSCORE] [WITHTOTAL] [filters]`
pub fn rank(call: &mut Call) -> Result<()> {
    let (query, member) = call.parse(|args| RankQuery::parse(args, |args| args.bytes("member")))?;
    if !query.filters.is_empty() {
        return query.locate(call, &[member], |mut places, total| {
            call.reply(places.remove(0).map(|ranked| query.shape(ranked, total)))
        });
    }
    query.list.read(call, query.ranking.ties, &allowed_work(), None, &mut |list| {
        // A board keeps a member's score apart from its rank, so not asking for the score saves a cache miss.
        if let Some(sorted) = list.sorted().filter(|_| query.wants_only_the_position()) {
            return call.reply(sorted.position(member, query.ranking.from)?);
        }
        let total = if query.with_total { Some(list.len()?) } else { None };
        call.reply(list::find(list, member, query.ranking)?.map(|ranked| query.shape(ranked, total)))
    })
}

/// `RECO.MRANK key count member… [the options of RANK]`
pub fn many_ranks(call: &mut Call) -> Result<()> {
    let (query, members) = call.parse(|args| RankQuery::parse(args, |args| args.counted("count")))?;
    let members: Vec<_> = members.iter().map(Text::bytes).collect();
    query.locate(call, &members, |places, total| {
        let shape = |place: Option<_>| place.map(|ranked| query.shape(ranked, total));
        call.reply(places.into_iter().map(shape).collect::<Vec<_>>())
    })
}

/// `RECO.AROUND key member n [OF id] [BOTTOM] [SHARED|DENSE] [FILL] [filters] [ATTRS key] [WITHATTRS]`
pub fn around(call: &mut Call) -> Result<()> {
    let (mut ranking, mut filters, mut attribute_options) =
        <(Ranking, FilterOptions<&Text>, AttributeOptions<&Text>)>::default();
    let mut fills = false;
    let (name, member, reach) = call.parse(|args| {
        let mut name = ListName::parse(args)?;
        let (member, reach) = (args.bytes("member")?, args.count("n")?);
        loop {
            if args.option("FILL")? {
                fills = true;
            } else if !name.take(args)?
                && !take_ranking(args, &mut ranking)?
                && !filters.take(args)?
                && !attribute_options.take_for_showing(args)?
            {
                break;
            }
        }
        Ok((name, member, reach))
    })?;
    let work = allowed_work();
    name.lend_attributes(&mut attribute_options);
    let attributes_key = AttributesKey::open(call, &attribute_options)?;
    let shown = attributes_key.as_ref().filter(|_| attribute_options.are_shown);
    let filters = open_filters(call, &filters, &work)?;
    name.read(call, ranking.ties, &work, None, &mut |list| {
        let window =
            Passing::new(list, &filters, ScoreRange::default(), ranking)?.around(member, reach, fills)?;
        call.reply(Written(|out| {
            out.array(window.len());
            for ranked in &window {
                write_ranked(ranked, shown, out);
            }
        }))
    })
}
