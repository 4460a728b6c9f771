//! Handles `RECO.RECOMMEND`: opens the keys that the query names, runs the blend, and replies.

use super::reply::PageReply;
use super::source::OpenSource;
use crate::keys::{Attributes, AttributesKey, GroupsKey, allowed_work, open_filters};
use reco_base::error::Result;
use reco_base::json::json_if;
use reco_core::query::RecommendQuery;
use reco_core::recommend::Factor;
use reco_server::Call;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

static PAGES_CUT_SHORT: AtomicU64 = AtomicU64::new(0);

/// How many pages have been left short since the module was loaded, because reading past a source's depth met one of a
/// call's limits.
pub fn pages_cut_short() -> u64 {
    PAGES_CUT_SHORT.load(Relaxed)
}

/// `RECO.RECOMMEND source [AND source]… [ELSE source]… [options]`
pub fn recommend(call: &mut Call) -> Result<()> {
    let query = call.parse(RecommendQuery::parse)?;
    let work = allowed_work();
    let mut sources = Vec::with_capacity(query.sources.len());
    for source in &query.sources {
        sources.push(OpenSource::open(call, source, &work)?);
    }
    let attributes_key = AttributesKey::open(call, &query.attributes)?;
    let attributes = Attributes::of(attributes_key.as_ref(), &work);
    let fields = attributes.fields();
    let caps = query.caps(fields, |name| Ok(Box::new(GroupsKey::open(call, name, &work)?)))?;
    let factor = query.factor(fields)?;
    let mut filters = open_filters(call, &query.filters, &work)?;
    attributes.add_filter(&query.attributes, &mut filters)?;

    let sources = sources.iter().map(OpenSource::source).collect();
    let blend = query.blend(sources, &filters, factor.as_ref().map(|factor| factor as &dyn Factor), &caps);
    let page = blend.run()?;
    if page.was_cut_short {
        PAGES_CUT_SHORT.fetch_add(1, Relaxed);
    }
    let shown = attributes_key.as_ref().filter(|_| query.attributes.are_shown);
    call.reply(json_if(
        query.as_json,
        PageReply { query: &query, blend: &blend, attributes: shown, page: &page.items },
    ))
}
