//! `RECO.TOPN`.

use super::shared::{ListName, take_ranking, write_ranked};
use crate::commands::attributes::AttributeArgs;
use crate::commands::filters::FilterArgs;
use crate::keys::{AttributesKey, WholeReads};
use reco_base::error::{Result, fail};
use reco_base::reply::{Bytes, Reply, Writer, Written};
use reco_core::list::{self, Ranked, Ties, TopN};
use reco_ingest::options::LONGEST_LABEL;
use reco_server::{Args, Call};

struct TopQuery<'a> {
    list: ListName<'a>,
    top_n: TopN,
    filters: FilterArgs<'a>,
    attributes: AttributeArgs<'a>,
    with_scores: bool,
    with_ranks: bool,
    as_json: bool,
}

impl<'a> TopQuery<'a> {
    fn parse(args: &mut Args<'a>) -> Result<Self> {
        let mut list = ListName::parse(args)?;
        let mut filters = FilterArgs::default();
        let mut attributes = AttributeArgs::default();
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
            } else if args.option("VERSION")? {
                list.label = Some(args.utf8("VERSION", LONGEST_LABEL)?);
            } else if !filters.take(args)?
                && !take_ranking(args, &mut top_n.ranking)?
                && !attributes.take(args)?
            {
                return Err(args.unexpected());
            }
        }
        args.exclusive("WITHRANKS", "JSON")?;
        if top_n.ranking.ties != Ties::Position && !with_ranks {
            fail!("SHARED and DENSE need WITHRANKS");
        }
        if list.label.is_some() && list.row.is_none() {
            fail!("VERSION needs OF");
        }
        Ok(Self { list, top_n, filters, attributes, with_scores, with_ranks, as_json })
    }

    fn write(&self, page: &[Ranked], attributes: Option<&AttributesKey>, out: &mut dyn Writer) {
        let entries = page.iter().map(|ranked| &ranked.entry);
        if self.as_json {
            Bytes(list::to_json(entries, |id| attributes.map(|key| key.shown(id)))).write(out);
        } else if self.with_ranks {
            write_ranked(page, attributes, out);
        } else if let Some(attributes) = attributes {
            out.array(page.len());
            for entry in entries {
                attributes.write_entry(&entry.id, self.with_scores.then_some(&entry.score), out);
            }
        } else if self.with_scores {
            out.pairs(entries.map(|entry| (&*entry.id, &entry.score)));
        } else {
            out.array(page.len());
            for entry in entries {
                out.text(&entry.id);
            }
        }
    }
}

/// `RECO.TOPN key n [OF id [VERSION label]] [OFFSET k] [BOTTOM] [MINSCORE s] [filters] [attributes]
/// [WITHSCORES] [WITHRANKS] [JSON]`
pub fn top(call: &mut Call) -> Result<()> {
    let query = call.parse(TopQuery::parse)?;
    let attributes = query.attributes.open(call)?;
    let shown = attributes.shown()?;
    let mut filters = query.filters.open(call, &mut WholeReads::default())?;
    attributes.add_filter(&mut filters)?;
    query.list.read(call, query.top_n.ranking.ties, &mut |list| {
        let page = query.top_n.read(list, &filters)?;
        call.reply(Written(|out| query.write(&page, shown, out)))
    })
}
