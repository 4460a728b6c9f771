//! Shows items with their names and pictures, or by their ids where no catalogue has them.

use super::words::{score, shortened};
use crate::link::{Link, path};
use maud::{Markup, html};
use reco_client::browse::{Catalog, Entry, Item, Items, RowHead};

/// How many colours the style sheet has for items without a picture.
const TINTS: u32 = 6;
const LONGEST_NAME: usize = 200;
const LONGEST_DETAIL: usize = 40;

/// The items that one page shows.
pub struct Cards {
    pub catalog: Option<Catalog>,
    pub items: Items,
}

/// The score on a card.
pub fn labelled_score(value: f64) -> Markup {
    html! { span .score { span .note { "score " } (score(value)) } }
}

impl Cards {
    /// Makes a link keep to the same catalogue.
    pub fn in_same_catalog(&self, link: Link) -> Link {
        link.with("catalog", self.catalog.as_ref().map_or("", |catalog| &catalog.dataset.key))
    }

    fn link_to(&self, id: &str) -> Link {
        self.in_same_catalog(Link::to(path::ITEM).with("id", id))
    }

    pub fn name(&self, id: &str) -> String {
        shortened(self.items.get(id).and_then(|item| item.name.as_deref()).unwrap_or(id), LONGEST_NAME)
    }

    /// The item's picture, over a tile with the start of its name, which shows if there is none or it cannot be loaded.
    pub fn picture(&self, id: &str) -> Markup {
        let item = self.items.get(id);
        let tint = id.bytes().fold(0, |sum, byte| (sum + u32::from(byte)) % TINTS);
        let initial: String = match item.and_then(|item| item.name.as_deref()) {
            Some(name) => name.trim().chars().take(1).flat_map(char::to_uppercase).collect(),
            None => "#".into(),
        };
        html! {
            span class={ "picture tint-" (tint) } data-initial=(initial) aria-hidden="true" {
                @if let Some(address) = item.and_then(|item| item.picture.as_ref()) {
                    img src=(address) alt="" loading="lazy" referrerpolicy="no-referrer";
                }
            }
        }
    }

    fn details(&self, id: &str, item: &Item) -> Markup {
        let fields = self.catalog.iter().flat_map(|catalog| &catalog.looks.details);
        let values = fields.filter_map(|field| item.attributes.iter().find(|(own, _)| own == field));
        let own_id = item.name.is_some().then(|| format!("#{}", shortened(id, LONGEST_DETAIL)));
        let details = values.map(|(field, value)| match value.parse::<f64>() {
            Ok(_) => format!("{field} {value}"),
            Err(_) => shortened(value, LONGEST_DETAIL),
        });
        html! { @for detail in own_id.into_iter().chain(details) { span { (detail) } " " } }
    }

    /// One card, as an entry of a list with the class `cards`. `place` counts from 0, and `below` is what the page has
    /// to say of the item.
    pub fn card(&self, id: &str, place: Option<usize>, below: Markup) -> Markup {
        let item = self.items.get(id);
        html! {
            li .card.bare[self.catalog.is_none()] data-id=(id) {
                a href=(self.link_to(id)) {
                    @if self.catalog.is_some() { (self.picture(id)) }
                    @if let Some(place) = place { span .place { (place + 1) } }
                    span .name { (self.name(id)) }
                }
                @match item {
                    Some(item) => p .details { (self.details(id, item)) },
                    None if self.catalog.is_some() => p .details.unknown { "not in the catalogue" },
                    None => {}
                }
                (below)
            }
        }
    }

    /// The cards of some items, in no order that matters.
    pub fn grid<'i>(&self, ids: impl IntoIterator<Item = &'i String>) -> Markup {
        html! { ul .cards { @for id in ids { (self.card(id, None, html! {})) } } }
    }

    /// The cards of a row, with their scores. `remark` adds anything else that there is to say of an entry.
    pub fn row(&self, row: &RowHead, remark: impl Fn(usize, &Entry) -> Markup) -> Markup {
        html! {
            ol .cards {
                @for (place, entry) in row.entries.iter().enumerate() {
                    (self.card(&entry.id, Some(place), html! {
                        p .figures {
                            @if let Some(value) = entry.score { (labelled_score(value)) }
                            (remark(place, entry))
                        }
                    }))
                }
            }
        }
    }

    /// The item's name as a link, for use in a sentence.
    pub fn mention(&self, id: &str) -> Markup {
        html! { a href=(self.link_to(id)) title=(id) { (self.name(id)) } }
    }

    /// The item's name with a small picture, for use in a table or a line of items.
    pub fn chip(&self, id: &str) -> Markup {
        self.chip_to(id, &self.link_to(id))
    }

    pub fn chip_to(&self, id: &str, link: &Link) -> Markup {
        html! {
            a .chip href=(link) title=(id) data-id=(id) {
                @if self.items.contains_key(id) { (self.picture(id)) }
                span { (self.name(id)) }
            }
        }
    }

    pub fn chips<'i>(&self, ids: impl IntoIterator<Item = &'i String>) -> Markup {
        html! { ul .chips { @for id in ids { li { (self.chip(id)) } } } }
    }
}
