//! Shows a shopper's history, resting items and experiments.

use crate::html::words::{ago, count, counted};
use crate::html::{Cards, notice};
use maud::{Markup, html};
use reco_client::browse::Visitor;

/// How many items are shown of each event, and of those that rest.
const NEWEST: usize = 20;

/// The ids that [`history`] shows.
pub fn ids_in(visitor: &Visitor) -> impl Iterator<Item = &str> {
    visitor.shopper.iter().flat_map(|shopper| {
        let of_events = shopper.history.values().flat_map(|ids| ids.iter().take(NEWEST));
        of_events.chain(shopper.resting.iter().take(NEWEST).map(|rest| &rest.id)).map(String::as_str)
    })
}

fn group(title: &str, ids: &[&String], cards: &Cards) -> Markup {
    html! {
        @if !ids.is_empty() {
            h3 { (title) " " span .note { @if ids.len() > NEWEST { (NEWEST) " of " } (count(ids.len())) } }
            (cards.chips(ids.iter().copied().take(NEWEST)))
        }
    }
}

pub fn history(visitor: &Visitor, cards: &Cards) -> Markup {
    let Some(shopper) = &visitor.shopper else {
        let advice = "To see someone's own page, give the key that your application passes to RECO.TRACK.";
        return notice::empty("A new shopper has no history.", advice, None);
    };
    // The definition's order is usually that of a visit, from view to purchase.
    let mut events: Vec<_> = shopper.history.iter().collect();
    events.sort_by_key(|(event, _)| visitor.shop.definition.events.iter().position(|own| own == *event));
    html! {
        div #history .panel {
            p {
                span .key { (visitor.key) } " "
                span .note {
                    @if let Some(time) = shopper.last_event_at { "last seen " (ago(time)) " · " }
                    (counted(shopper.impressions, "impression counts", "impressions count")) " towards a rest"
                }
            }
            @for trial in &shopper.experiments {
                p .note {
                    "In the arm " (trial.arm) " of " (trial.name)
                    @if trial.converted != 0 { ", and has converted" }
                    "."
                }
            }
            @for (event, ids) in events { (group(event, &Vec::from_iter(ids), cards)) }
            (group("resting", &Vec::from_iter(shopper.resting.iter().map(|rest| &rest.id)), cards))
        }
    }
}
