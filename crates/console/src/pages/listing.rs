//! The table of datasets, with their sizes, ages and states.

use crate::html::tables::{cell, table};
use crate::html::words::{NOTHING, counted};
use crate::html::{Tone, badge};
use crate::link::{Link, path};
use anyhow::Result;
use maud::{Markup, html};
use reco_client::browse::{Browser, Network};
use reco_client::datasets::{Dataset, DatasetKind, State};
use reco_client::messages::units::{duration, size};

/// One row of the table.
pub struct Line {
    pub key: String,
    pub link: Link,
    kind: String,
    /// How much it holds, or why that is not known.
    extent: Result<String>,
    bytes: Option<u64>,
    dataset: Option<Dataset>,
    /// The state, unless a check knows better.
    pub state: Markup,
}

pub fn state_of(dataset: &Dataset) -> Markup {
    if dataset.may_have_unheard_parts() {
        return badge(Tone::Warning, "unknown");
    }
    let tone = match dataset.state() {
        State::Ready | State::Live => Tone::Good,
        State::Publishing => Tone::Busy,
        State::Outdated => Tone::Warning,
        State::Interrupted | State::Incomplete | State::Mixed => Tone::Bad,
    };
    badge(tone, dataset.state().name())
}

impl Line {
    /// Describes a dataset of any kind but a network.
    pub fn of(dataset: &Dataset, browser: &mut Browser) -> Self {
        let extent = match dataset.kind() {
            DatasetKind::Catalog => Ok(counted(dataset.rows(), "item", "items")),
            DatasetKind::Board => {
                browser.most_members(dataset).map(|members| counted(members, "member", "members"))
            }
            DatasetKind::Shop => {
                browser.shop(dataset).map(|shop| counted(shop.definition.pages.len(), "page", "pages"))
            }
            _ => Ok(counted(dataset.rows(), "row", "rows")),
        };
        Self {
            key: dataset.key.clone(),
            link: Link::to_dataset(dataset),
            kind: dataset.kind().name().into(),
            extent,
            bytes: Some(dataset.bytes()),
            dataset: Some(dataset.clone()),
            state: state_of(dataset),
        }
    }

    pub fn of_network(network: &Network, browser: &mut Browser) -> Self {
        let measured = browser.network_size(network);
        let state = match (&network.whole, &measured) {
            (Some(dataset), _) => state_of(dataset),
            (None, Ok(_)) => badge(Tone::Good, "ready"),
            (None, Err(_)) => badge(Tone::Bad, "unreadable"),
        };
        Self {
            key: network.name.clone(),
            link: Link::to_key(path::NETWORK, &network.name),
            kind: if network.whole.is_some() { "network" } else { "split network" }.into(),
            bytes: measured.as_ref().ok().map(|size| size.bytes),
            extent: measured.map(|size| counted(size.activities, "activity", "activities")),
            dataset: network.whole.clone(),
            state,
        }
    }

    fn cells(self) -> [Markup; 8] {
        let or_nothing = |text: Option<String>| cell(text.as_deref().unwrap_or(NOTHING));
        let dataset = self.dataset.as_ref();
        let versions = dataset.map(|dataset| dataset.current_versions().join(", "));
        [
            html! { a .key href=(self.link) { (self.key) } },
            cell(self.kind),
            cell(self.extent.unwrap_or_else(|error| format!("{error:#}"))),
            or_nothing(self.bytes.map(size)),
            or_nothing(versions.filter(|labels| !labels.is_empty())),
            or_nothing(dataset.and_then(Dataset::age).map(duration)),
            or_nothing(dataset.and_then(Dataset::ttl).map(duration)),
            self.state,
        ]
    }
}

/// The lines of the listed datasets of these kinds, by kind and then by key.
pub fn lines_of(kinds: &[DatasetKind], browser: &mut Browser) -> Vec<Line> {
    let datasets: Vec<_> = kinds.iter().flat_map(|&kind| browser.all(kind)).cloned().collect();
    datasets.iter().map(|dataset| Line::of(dataset, browser)).collect()
}

/// Makes the table, or gives `if_empty`.
pub fn listing(lines: Vec<Line>, if_empty: Markup) -> Markup {
    if lines.is_empty() {
        return if_empty;
    }
    let headings = ["Key", "Kind", ">Size", ">Memory", "Version", ">Age", ">Expires in", "State"];
    table(headings, lines.into_iter().map(Line::cells))
}
