//! `RECO.TOPN`, which reads one page of a ranked list.

use super::plain_top::{Form, PlainTop};
use super::shared::{ListName, take_ranking, write_ranked};
use crate::commands::bounds::take_score_range;
use crate::keys::{Attributes, AttributesKey, allowed_work, open_filters};
use reco_base::error::{Result, fail};
use reco_base::reply::{Bytes, Reply, Writer};
use reco_core::index::LONGEST_LABEL;
use reco_core::list::{Filters, JsonRow, Page, Ranked, Ties, TopN};
use reco_core::query::{AttributeOptions, FilterOptions};
use reco_server::{Args, Call, Text};

/// The arguments of `RECO.TOPN`.
struct TopQuery<'a> {
    list: ListName<'a>,
    top_n: TopN,
    filters: FilterOptions<&'a Text>,
    attributes: AttributeOptions<&'a Text>,
    shape: Shape,
}

/// The form of the reply: what each entry has besides its id, and whether the whole is one JSON string.
struct Shape {
    with_scores: bool,
    with_ranks: bool,
    as_json: bool,
}

impl<'a> TopQuery<'a> {
    fn parse(args: &mut Args<'a>) -> Result<Self> {
        let mut list = ListName::parse(args)?;
        let mut filters = FilterOptions::default();
        let mut attributes = AttributeOptions::default();
        let mut top_n = TopN { extent: args.count("n")?.into(), ..TopN::default() };
        let (mut with_scores, mut with_ranks, mut as_json) = (false, false, false);
        while args.more() {
            if list.take(args)? {
                continue;
            }
            if args.option("WITHSCORES")? {
                with_scores = true;
            } else if args.option("JSON")? {
                as_json = true;
            } else if args.option("WITHRANKS")? {
                with_ranks = true;
            } else if args.option("WITHTIES")? {
                top_n.extent.with_ties = true;
            } else if args.option("OFFSET")? {
                top_n.offset = args.count("OFFSET")?;
            } else if args.option("WITHIN")? {
                top_n.within = true;
            } else if args.option("VERSION")? {
                list.label = Some(args.utf8("VERSION", LONGEST_LABEL)?);
            } else if !filters.take(args)?
                && !take_score_range(args, &mut top_n.scores)?
                && !take_ranking(args, &mut top_n.ranking)?
                && !attributes.take(args)?
            {
                return Err(args.unexpected());
            }
        }
        list.lend_attributes(&mut attributes);
        top_n.ignores_ranks = !with_ranks;
        args.exclusive("WITHRANKS", "JSON")?;
        if top_n.ranking.ties != Ties::Position && !with_ranks {
            fail!("SHARED and DENSE need WITHRANKS");
        }
        if top_n.within && !with_ranks {
            fail!("WITHIN needs WITHRANKS");
        }
        if list.label.is_some() && list.row.is_none() {
            fail!("VERSION needs OF");
        }
        Ok(Self { list, top_n, filters, attributes, shape: Shape { with_scores, with_ranks, as_json } })
    }
}

impl Shape {
    #[inline]
    fn write(&self, page: &Page, attributes: Option<&AttributesKey>, out: &mut dyn Writer) -> Result<()> {
        if self.as_json {
            let mut json = JsonRow::with_room_for(page.len());
            page.each(|Ranked { entry, .. }| json.push(entry, attributes.map(|key| key.shown(&entry.id))))?;
            Bytes(json.finish()).write(out);
            return Ok(());
        }
        let has_pairs = self.with_scores && !self.with_ranks && attributes.is_none();
        let is_flat = has_pairs && !out.nests_pairs();
        // The array's length is written only with the first entry, because until then the read can still fail.
        let mut unwritten_len = Some(if is_flat { 2 * page.len() } else { page.len() });
        page.each(|ranked @ Ranked { entry, .. }| {
            if let Some(len) = unwritten_len.take() {
                out.array(len);
            }
            if self.with_ranks {
                write_ranked(ranked, attributes, out);
            } else if let Some(attributes) = attributes {
                attributes.write_entry(&entry.id, self.with_scores.then_some(&entry.score), out);
            } else if has_pairs {
                if !is_flat {
                    out.array(2);
                }
                out.text(&entry.id);
                entry.score.write(out);
            } else {
                out.text(&entry.id);
            }
        })?;
        if unwritten_len.is_some() {
            out.array(0);
        }
        Ok(())
    }
}

/// `RECO.TOPN key n [OF id [VERSION label]] [BY field [ASC] | ALIKE fields] [OFFSET k]
/// [BOTTOM] [MINSCORE s] [MAXSCORE s] [filters]
/// [attributes] [AGO k] [WITHTIES] [WITHSCORES] [WITHRANKS [WITHIN]] [JSON]`
pub fn top(call: &mut Call) -> Result<()> {
    let Some(plain) = call.recognise(PlainTop::recognise)? else { return top_with_options(call) };
    plain.list.read_stored(call, Ties::Position, &mut |list| {
        plain.reply(call, list).unwrap_or_else(|| {
            let top_n = TopN { extent: plain.count.into(), ..TopN::default() };
            let shape = Shape {
                with_scores: plain.form == Form::WithScores,
                with_ranks: false,
                as_json: plain.form == Form::Json,
            };
            let page = top_n.read(list, &Filters::new(&allowed_work()))?;
            call.reply_with(|out| shape.write(&page, None, out))
        })
    })
}

/// Handles any call of `RECO.TOPN` that is not plain enough for the short path.
#[inline(never)]
fn top_with_options(call: &Call) -> Result<()> {
    let query = call.parse(TopQuery::parse)?;
    let work = allowed_work();
    let attributes_key = AttributesKey::open(call, &query.attributes)?;
    let attributes = Attributes::of(attributes_key.as_ref(), &work);
    let shown = attributes_key.as_ref().filter(|_| query.attributes.are_shown);
    let mut filters = open_filters(call, &query.filters, &work)?;
    let filter = attributes.add_filter(&query.attributes, &mut filters)?;
    query.list.read(call, query.top_n.ranking.ties, &work, filter.as_deref(), &mut |list| {
        let page = query.top_n.read(list, &filters)?;
        call.reply_with(|out| query.shape.write(&page, shown, out))
    })
}
