//! `RECO.COUNT`, which counts the entries of a ranked list that pass the filters and the bounds on scores.

use super::shared::ListName;
use crate::commands::bounds::take_score_range;
use crate::keys::{Attributes, AttributesKey, allowed_work, open_filters};
use crate::types::CatalogType;
use reco_base::error::Result;
use reco_core::catalog::ById;
use reco_core::list::{Passing, RankedList, Ranking, ScoreRange, Ties};
use reco_core::query::{AttributeOptions, FilterOptions};
use reco_server::{Call, Text};

/// `RECO.COUNT key [OF id] [MINSCORE score] [MAXSCORE score] [filters]`
pub fn count(call: &mut Call) -> Result<()> {
    let (mut scores, mut filters, mut attribute_options) =
        <(ScoreRange, FilterOptions<&Text>, AttributeOptions<&Text>)>::default();
    let name = call.parse(|args| {
        let mut name = ListName::parse(args)?;
        while name.take(args)?
            || take_score_range(args, &mut scores)?
            || filters.take(args)?
            || attribute_options.take_for_filtering(args)?
        {}
        Ok(name)
    })?;
    let work = allowed_work();
    // A count needs no order, so a catalogue needs no `BY`. Looking for one must not count as a second use of the key.
    let key = (name.view.is_none() && name.row.is_none() && name.ago.is_none())
        .then(|| call.read_untouched(name.key));
    let catalog = key.as_ref().and_then(|key| key.value::<CatalogType>());
    name.lend_attributes(&mut attribute_options);
    attribute_options.key = attribute_options.key.or(catalog.map(|_| name.key));

    let attributes_key = AttributesKey::open(call, &attribute_options)?;
    let attributes = Attributes::of(attributes_key.as_ref(), &work);
    let mut filters = open_filters(call, &filters, &work)?;
    let filter = attributes.add_filter(&attribute_options, &mut filters)?;
    let mut reply =
        |list: &dyn RankedList| call.reply(Passing::new(list, &filters, scores, Ranking::default())?.len()?);
    match catalog {
        Some(catalog) => reply(&ById::new(&catalog.live, filter.as_deref())),
        None => name.read(call, Ties::Position, &work, filter.as_deref(), &mut reply),
    }
}
