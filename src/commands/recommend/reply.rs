//! Writes the page of a recommendation, in the shape that the call's options ask for.

use crate::keys::AttributesKey;
use reco_base::reply::{Bytes, Field, Reply, Writer, Written};
use reco_core::query::RecommendQuery;
use reco_core::recommend::{Blend, Reason, Recommendation};

/// The reply of `RECO.RECOMMEND`: a page, with all that is needed to show and explain its items.
pub struct PageReply<'a, W> {
    pub query: &'a RecommendQuery<W>,
    pub blend: &'a Blend<'a>,
    /// The open `ATTRS` key, if `WITHATTRS` asks for each item's attributes.
    pub attributes: Option<&'a AttributesKey<'a>>,
    pub page: &'a [Recommendation],
}

impl<W: AsRef<[u8]>> Reply for PageReply<'_, W> {
    fn write(&self, out: &mut dyn Writer) {
        let Self { query, page, attributes, .. } = *self;
        if query.with_scores && attributes.is_none() {
            return out.pairs(page.iter().map(|item| (&item.id[..], item.score)));
        }
        out.array(page.len());
        for item in page {
            match attributes {
                _ if query.explain => self.explain(item, out),
                Some(attributes) => {
                    attributes.write_entry(&item.id, query.with_scores.then_some(item.score), out)
                }
                None => out.text(&item.id),
            }
        }
    }
}

impl<W: AsRef<[u8]>> PageReply<'_, W> {
    /// Writes one item as the map that `EXPLAIN` asks for.
    fn explain(&self, Recommendation { id, score, factor, from }: &Recommendation, out: &mut dyn Writer) {
        let from: Vec<_> =
            from.iter().map(|&reason| describe_reason(reason, self.query, self.blend)).collect();
        let (shown_id, is_pinned) = (Bytes(id), score.is_none());
        let attributes = self.attributes.map(|key| key.shown(id));
        let mut fields: Vec<Field> = vec![("id", &shown_id), ("score", score), ("from", &from)];
        if self.blend.factor.is_some() {
            fields.push(("factor", factor));
        }
        if !self.blend.pins.is_empty() {
            fields.push(("pinned", &is_pinned));
        }
        if let Some(attributes) = &attributes {
            fields.push(("attrs", attributes));
        }
        out.fields(&fields);
    }
}

/// Describes one entry behind an item's score, as `[key, seed or nil, score]`.
pub fn describe_reason<W: AsRef<[u8]>>(
    reason: Reason,
    query: &RecommendQuery<W>,
    blend: &Blend,
) -> impl Reply {
    let Reason { source, seed, score } = reason;
    Written(move |out| {
        out.array(3);
        out.text(query.sources[source].key.as_ref());
        out.text_or_nil(seed.map(|seed| blend.sources[source].seeds()[seed]));
        out.double(score);
    })
}
