//! `RECO.COUNT`, which counts the entries of a ranked list that pass the filters and the bounds on scores.

use super::shared::ListName;
use crate::commands::bounds::take_score_range;
use crate::keys::{Attributes, allowed_work, open_filters};
use reco_base::error::Result;
use reco_core::list::{Passing, Ranking, ScoreRange, Ties};
use reco_core::query::{AttributeOptions, FilterOptions};
use reco_server::Call;

/// `RECO.COUNT key [OF id] [MINSCORE score] [MAXSCORE score] [filters]`
pub fn count(call: &mut Call) -> Result<()> {
    let (mut scores, mut filters, mut attribute_options) =
        <(ScoreRange, FilterOptions<_>, AttributeOptions<_>)>::default();
    let name = call.parse(|args| {
        let mut name = ListName::parse(args)?;
        while name.take_row(args)?
            || take_score_range(args, &mut scores)?
            || filters.take(args)?
            || attribute_options.take_for_filtering(args)?
        {}
        Ok(name)
    })?;
    let work = allowed_work();
    let attributes = Attributes::open(call, &attribute_options, &work)?;
    let mut filters = open_filters(call, &filters, &work)?;
    attribute_options.add_filter(attributes.fields(), &mut filters)?;
    name.read(call, Ties::Position, &mut |list| {
        call.reply(Passing::new(list, &filters, scores, Ranking::default())?.len()?)
    })
}
