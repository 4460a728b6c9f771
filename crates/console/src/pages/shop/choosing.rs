//! Picks the shop that a page is about.

use crate::html::{View, heading, notice};
use crate::pages::listing::{lines_of, listing};
use crate::visit::Visit;
use anyhow::Result;
use maud::html;
use reco_client::datasets::{Dataset, DatasetKind};

/// Gives the shop that the URL names, or the only one. If there is neither, it gives a view with this title that lists
/// the shops.
pub fn chosen_shop(visit: &mut Visit, title: &str) -> Result<Result<Dataset, View>> {
    if let Some(key) = visit.key() {
        return visit.require(&key, &[DatasetKind::Shop]).map(Ok);
    }
    if let [only] = visit.browser.all(DatasetKind::Shop).collect::<Vec<_>>()[..] {
        return Ok(Ok(only.clone()));
    }
    let mut lines = lines_of(&[DatasetKind::Shop], &mut visit.browser);
    lines.iter_mut().for_each(|line| line.link = visit.here.with("key", &line.key));
    let none = notice::empty(
        "There is no shop yet.",
        "A shop's definition has its events, its rules and the recipe of each page.",
        Some("reco shop set shop.toml --shop shop"),
    );
    Ok(Err(View {
        title: title.into(),
        body: html! { (heading("", title, html! {})) (listing(lines, none)) },
    }))
}
