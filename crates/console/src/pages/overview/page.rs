//! The page that shows all that the servers hold and do.

use super::{health, jobs};
use crate::html::{Tone, View, badge, heading, notice, section};
use crate::pages::listing::{Line, lines_of, listing};
use crate::visit::Visit;
use anyhow::Result;
use maud::html;
use reco_client::datasets::DatasetKind::{Catalog, LiveIndex, LoadedIndex, Shop};
use reco_client::inspect::check::Level;

pub fn overview(visit: &mut Visit) -> Result<View> {
    let (jobs, errors_of_jobs) = visit.browser.jobs();
    let shops = visit.browser.shops();
    let boards = visit.browser.boards_of(&shops)?;
    let checked = health::check(visit, &jobs, &shops, &boards);

    let browser = &mut visit.browser;
    let mut lines = lines_of(&[Shop, Catalog, LoadedIndex, LiveIndex], browser);
    lines.extend(boards.iter().map(|board| Line::of(board, browser)));
    lines.extend(browser.networks().iter().map(|network| Line::of_network(network, browser)));
    for line in &mut lines {
        match checked.value().map(|checked| health::level_of(checked, &line.key)) {
            Some(Level::Critical) => line.state = badge(Tone::Bad, "critical"),
            Some(Level::Warning) => line.state = badge(Tone::Warning, "warning"),
            _ => {}
        }
    }

    let is_empty = lines.is_empty();
    let nothing_yet = notice::empty(
        "Nothing is loaded yet.",
        "Load your product file, and a model's export or a shop's definition. They will appear here.",
        Some(
            "reco catalog products.csv --catalog products\n\
             reco load similar.csv --index similar\n\
             reco shop set shop.toml --shop shop",
        ),
    );
    let silent = visit.browser.errors();
    let is_busy = checked.progress.is_some() || jobs.iter().any(|job| !job.state.is_done());
    let body = html! {
        (heading("", "Overview", html! {}))
        div #overview data-refresh=(if is_busy { "1" } else { "5" }) {
            @for error in &silent { (notice::error(&format!("{error}; what it holds is left out below"))) }
            @if !is_empty || !jobs.is_empty() { (section("Health", health::findings(&checked, &visit.browser))) }
            (jobs::running(&jobs))
            (section("What is loaded", listing(lines, if silent.is_empty() { nothing_yet } else { html! {} })))
            (section("Recent loads", html! {
                @for error in &errors_of_jobs { (notice::warning(error)) }
                (jobs::recent_loads(&jobs))
            }))
        }
    };
    Ok(View { title: "Overview".into(), body })
}
