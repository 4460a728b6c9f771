//! `RECO.COUNT`.

use super::shared::ListName;
use crate::commands::attributes::AttributeArgs;
use crate::commands::bounds::take_score_range;
use crate::commands::filters::FilterArgs;
use crate::keys::WholeReads;
use reco_base::error::Result;
use reco_core::list::{Passing, Ranking, ScoreRange, Ties};
use reco_server::Call;

/// `RECO.COUNT key [OF id] [MINSCORE score] [MAXSCORE score] [filters]`
pub fn count(call: &mut Call) -> Result<()> {
    let (mut scores, mut filters, mut attributes) = <(ScoreRange, FilterArgs, AttributeArgs)>::default();
    let name = call.parse(|args| {
        let mut name = ListName::parse(args)?;
        while name.take_row(args)?
            || take_score_range(args, &mut scores)?
            || filters.take(args)?
            || attributes.take_for_filtering(args)?
        {}
        Ok(name)
    })?;
    let attributes = attributes.open(call)?;
    let mut filters = filters.open(call, &mut WholeReads::default())?;
    attributes.add_filter(&mut filters)?;
    name.read(call, Ties::Position, &mut |list| {
        call.reply(Passing::new(list, &filters, scores, Ranking::default())?.len()?)
    })
}
