//! Handles `RECO.RECOMMEND`: opens the keys that the query names, runs the blend, and replies.

use super::reply::PageReply;
use super::source::OpenSource;
use crate::keys::{Attributes, AttributesKey, GroupsKey, KeyWord, allowed_work, open_filters};
use reco_base::error::Result;
use reco_base::json::json_if;
use reco_base::reply::Written;
use reco_core::list::IdList;
use reco_core::query::RecommendQuery;
use reco_core::recommend::{Blend, Factor, Recommendation};
use reco_core::work::Work;
use reco_server::{Call, Text};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

static PAGES_CUT_SHORT: AtomicU64 = AtomicU64::new(0);

/// How many pages have been left short since the module was loaded, because reading past a source's depth met one of a
/// call's limits.
pub fn pages_cut_short() -> u64 {
    PAGES_CUT_SHORT.load(Relaxed)
}

/// A query with all its keys open.
pub struct OpenQuery<'a, W> {
    pub query: &'a RecommendQuery<W>,
    pub blend: Blend<'a>,
    pub attributes_key: Option<&'a AttributesKey<'a>>,
    pub attributes: &'a Attributes<'a>,
}

/// Opens the keys of a query, and lends the result to `use_query`. `resting` are the items that only fill a short page.
#[inline]
pub fn with_open_query<W: KeyWord, R>(
    call: &Call,
    query: &RecommendQuery<W>,
    resting: Option<&IdList>,
    work: Work,
    use_query: impl FnOnce(&OpenQuery<W>) -> Result<R>,
) -> Result<R> {
    let mut sources = Vec::with_capacity(query.sources.len());
    for source in &query.sources {
        sources.push(OpenSource::open(call, source, &work)?);
    }
    let attributes_key = AttributesKey::open(call, &query.attributes)?;
    let attributes = Attributes::of(attributes_key.as_ref(), &work);
    let fields = attributes.fields();
    let caps = query.caps(fields, |name| Ok(Box::new(GroupsKey::open(call, name.key()?, &work)?)))?;
    let factor = query.factor(fields)?;
    let mut filters = open_filters(call, &query.filters, &work)?;
    attributes.add_filter(&query.attributes, &mut filters)?;

    let sources = sources.iter().map(OpenSource::source).collect();
    let blend = query.blend(sources, &filters, factor.as_ref().map(|factor| factor as &dyn Factor), &caps);
    let blend = Blend { resting, ..blend };
    use_query(&OpenQuery { query, blend, attributes_key: attributes_key.as_ref(), attributes: &attributes })
}

impl<W: KeyWord> OpenQuery<'_, W> {
    /// Runs the blend, and replies with its page. Gives the number of items on that.
    pub fn reply_with_page(&self, call: &Call) -> Result<usize> {
        let page = self.blend.run()?;
        if page.was_cut_short {
            PAGES_CUT_SHORT.fetch_add(1, Relaxed);
        }
        call.reply(json_if(self.query.as_json, self.describe(&page.items)))?;
        Ok(page.items.len())
    }

    /// Runs the blend, and replies with its page, the name of its `arm`, and whether a limit has left it short.
    pub fn reply_with_preview(&self, call: &Call, arm: Option<&str>) -> Result<()> {
        let page = self.blend.run()?;
        let items = self.describe(&page.items);
        let preview = Written(|out| {
            out.fields(&[("arm", &arm), ("cut_short", &page.was_cut_short), ("items", &items)])
        });
        call.reply(json_if(self.query.as_json, preview))
    }

    #[inline]
    fn describe<'p>(&'p self, page: &'p [Recommendation]) -> PageReply<'p, W> {
        let attributes = self.attributes_key.filter(|_| self.query.attributes.are_shown);
        PageReply { query: self.query, blend: &self.blend, attributes, page }
    }
}

/// `RECO.RECOMMEND source [AND source]… [ELSE source]… [options]`
pub fn recommend(call: &mut Call) -> Result<()> {
    let query: RecommendQuery<&Text> = call.parse(RecommendQuery::parse)?;
    with_open_query(call, &query, None, allowed_work(), |open| open.reply_with_page(call).map(drop))
}
