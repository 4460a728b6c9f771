//! What the pages of an index share.

use crate::html::{Cards, forms, heading};
use crate::link::path;
use crate::pages::listing::state_of;
use crate::visit::Visit;
use maud::{Markup, html};
use reco_client::datasets::{Dataset, DatasetKind};

pub const INDEX_KINDS: [DatasetKind; 2] = [DatasetKind::LoadedIndex, DatasetKind::LiveIndex];

/// The heading and the tabs.
pub fn top(visit: &Visit, index: &Dataset) -> Markup {
    let here = &visit.here;
    let tab = |path, label: &str| {
        (here.only(&["key", "catalog", "row"]).at(path), label.to_owned(), here.path == path)
    };
    html! {
        (heading(index.kind().name(), &index.key, state_of(index)))
        @if index.kind().is_loaded() {
            (forms::tabs("Index", [tab(path::INDEX, "Contents"), tab(path::COMPARE, "Compare versions")]))
        }
    }
}

/// Names a row: as an item, unless the rows are those of users or the catalogue lacks it.
pub fn name_of_row(index: &Dataset, cards: &Cards, key: &str) -> Markup {
    html! {
        @if !index.is_for_users() && cards.items.contains_key(key) { (cards.chip(key)) } @else { span .key { (key) } }
    }
}

/// Describes an index's content, for a result that must be renewed when that changes.
pub fn content_of(index: &Dataset) -> String {
    let of_parts: Vec<_> =
        index.loaded_infos().map(|info| (&info.version, info.loaded_at, info.patched_at)).collect();
    let rows = index.kind().is_loaded().then(|| index.rows());
    format!("{of_parts:?} {rows:?} {}", index.blocked())
}
