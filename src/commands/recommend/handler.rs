//! Opens the keys, runs the blend, and writes its page.

use super::query::RecommendQuery;
use super::source::OpenSource;
use crate::keys::GroupsKey;
use reco_base::error::Result;
use reco_base::json::json_if;
use reco_base::reply::{Bytes, Writer, Written};
use reco_core::recommend::{Blend, GroupCap, Merge, Reason, Recommendation};
use reco_server::Call;

/// `RECO.RECOMMEND source [AND source]… [ELSE source]… [options]`
pub fn recommend(call: &mut Call) -> Result<()> {
    let query = call.parse(RecommendQuery::parse)?;
    let mut sources = Vec::with_capacity(query.sources.len());
    for source in &query.sources {
        sources.push(OpenSource::open(call, source)?);
    }
    let groups = match query.per_group {
        Some((name, most)) => Some((GroupsKey::open(call, name)?, most)),
        None => None,
    };
    let filters = query.filters.open(call)?;

    let merged = query.sources.iter().filter(|source| !source.is_fallback).count();
    let blend = Blend {
        sources: sources.iter().map(OpenSource::source).collect(),
        merged,
        merge: query.merge.unwrap_or(if merged == 1 { Merge::Sum } else { Merge::Rrf }),
        normalize: query.normalize,
        filters: &filters,
        group_cap: groups.as_ref().map(|(groups, most)| GroupCap { groups, most: *most }),
        offset: query.offset,
        count: query.count,
        explain: query.explain,
    };
    let page = blend.run()?;
    call.reply(json_if(query.as_json, Written(|out| write_page(out, &query, &blend, &page))))
}

fn write_page(out: &mut dyn Writer, query: &RecommendQuery, blend: &Blend, page: &[Recommendation]) {
    if query.with_scores {
        return out.pairs(page.iter().map(|item| (&item.id[..], item.score)));
    }
    let explained = |&Reason { source, seed, score }: &Reason| {
        Written(move |out| {
            out.array(3);
            out.text(query.sources[source].key.bytes());
            out.text_or_nil(seed.map(|seed| blend.sources[source].seeds()[seed]));
            out.double(score);
        })
    };
    out.array(page.len());
    for Recommendation { id, score, from } in page {
        if query.explain {
            let from: Vec<_> = from.iter().map(explained).collect();
            out.fields(&[("id", &Bytes(id)), ("score", score), ("from", &from)]);
        } else {
            out.text(id);
        }
    }
}
