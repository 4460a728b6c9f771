//! Opens the keys, and runs the blend.

use super::query::{Grouping, RecommendQuery};
use super::reply::PageReply;
use super::source::OpenSource;
use crate::commands::attributes::Attributes;
use crate::keys::{FieldGroups, GroupsKey, ScoreFactor, WholeReads};
use reco_base::error::Result;
use reco_base::json::json_if;
use reco_core::recommend::{Blend, Factor, GroupCap};
use reco_server::Call;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

static PAGES_CUT_SHORT: AtomicU64 = AtomicU64::new(0);

/// How many pages have been short because reading on met a limit.
pub fn pages_cut_short() -> u64 {
    PAGES_CUT_SHORT.load(Relaxed)
}

/// `RECO.RECOMMEND source [AND source]… [ELSE source]… [options]`
pub fn recommend(call: &mut Call) -> Result<()> {
    let query = call.parse(RecommendQuery::parse)?;
    let mut whole_reads = WholeReads::default();
    let mut sources = Vec::with_capacity(query.sources.len());
    for source in &query.sources {
        sources.push(OpenSource::open(call, source, &mut whole_reads)?);
    }
    let attributes = query.attributes.open(call)?;
    let shown = attributes.shown()?;
    let caps = open_caps(call, &query, &attributes)?;
    let factor = match query.factor {
        Some(text) => Some(ScoreFactor {
            expression: query.attributes.expression("FACTOR", text)?,
            attributes: attributes.key_for("FACTOR")?,
        }),
        None => None,
    };
    let mut filters = query.filters.open(call, &mut whole_reads)?;
    attributes.add_filter(&mut filters)?;

    let blend = Blend {
        sources: sources.iter().map(OpenSource::source).collect(),
        merge: query.merge(),
        normalize: query.normalizes(),
        filters: &filters,
        factor: factor.as_ref().map(|factor| factor as &dyn Factor),
        caps: &caps,
        pins: &query.pins,
        offset: query.offset,
        count: query.count,
        explain: query.explain,
    };
    let page = blend.run()?;
    if page.was_cut_short {
        PAGES_CUT_SHORT.fetch_add(1, Relaxed);
    }
    call.reply(json_if(
        query.as_json,
        PageReply { query: &query, blend: &blend, attributes: shown, page: &page.items },
    ))
}

fn open_caps<'a>(
    call: &'a Call,
    query: &RecommendQuery<'a>,
    attributes: &'a Attributes,
) -> Result<Vec<GroupCap<'a>>> {
    let mut caps = Vec::new();
    for &(ref grouping, most) in &query.caps {
        caps.push(match *grouping {
            Grouping::Hash(name) => GroupCap { groups: Box::new(GroupsKey::open(call, name)?), most },
            Grouping::Field(field) => {
                let groups = FieldGroups { attributes: attributes.key_for("PERFIELD")?, field };
                GroupCap { groups: Box::new(groups), most }
            }
        });
    }
    Ok(caps)
}
