//! The URLs of the pages. Keys and ids may hold any character, so they go into the query and never into the path.

use anyhow::{Context, Result};
use maud::{Markup, Render, html};
use reco_client::datasets::{Dataset, DatasetKind};

/// The path of each kind of page.
pub mod path {
    pub const OVERVIEW: &str = "/";
    pub const INDEX: &str = "/index";
    pub const COMPARE: &str = "/compare";
    pub const ITEMS: &str = "/items";
    pub const ITEM: &str = "/item";
    pub const SHOP: &str = "/shop";
    pub const RESULTS: &str = "/results";
    pub const BOARD: &str = "/board";
    pub const NETWORK: &str = "/network";
}

/// The URL of a page, without its host.
#[derive(Clone)]
pub struct Link {
    pub path: &'static str,
    query: Vec<(String, String)>,
}

impl Link {
    pub fn to(path: &'static str) -> Self {
        Self { path, query: Vec::new() }
    }

    /// The page at `path` for the dataset with this key.
    pub fn to_key(path: &'static str, key: &str) -> Self {
        Self::to(path).with("key", key)
    }

    /// The page that shows a dataset.
    pub fn to_dataset(dataset: &Dataset) -> Self {
        let path = match dataset.kind() {
            DatasetKind::LoadedIndex | DatasetKind::LiveIndex => path::INDEX,
            DatasetKind::Catalog => return Self::to(path::ITEMS).with("catalog", &dataset.key),
            DatasetKind::Board => path::BOARD,
            DatasetKind::Network => path::NETWORK,
            DatasetKind::Shop => path::SHOP,
            DatasetKind::Shopper => return Self::to(path::SHOP).with("shopper", &dataset.key),
        };
        Self::to_key(path, &dataset.key)
    }

    pub fn parse(path: &'static str, query: &str) -> Self {
        Self { path, query: form_urlencoded::parse(query.as_bytes()).into_owned().collect() }
    }

    /// The value of a parameter, exactly as it is in the URL.
    pub fn exact(&self, name: &str) -> Option<&str> {
        self.query.iter().find(|(own, _)| own == name).map(|(_, value)| value.as_str())
    }

    /// The value of a parameter that a person may have typed, or `None` if they left it blank.
    pub fn typed(&self, name: &str) -> Option<&str> {
        self.exact(name).map(str::trim).filter(|value| !value.is_empty())
    }

    pub fn number(&self, name: &str) -> Result<Option<usize>> {
        let parse = |text: &str| {
            text.parse::<u32>().ok().with_context(|| format!("{name} must be a number, not {text:?}"))
        };
        self.typed(name).map(|text| Ok(parse(text)? as usize)).transpose()
    }

    /// Each parameter whose name starts with `prefix` and that is not blank, with the rest of its name.
    pub fn starting_with(&self, prefix: &str) -> Vec<(String, String)> {
        let given = self.query.iter().filter(|(_, value)| !value.is_empty());
        given.filter_map(|(name, value)| Some((name.strip_prefix(prefix)?.into(), value.clone()))).collect()
    }

    /// The ids for a page's `ITEMS`. Commas separate them, since an id may hold a space. A JSON array can hold any id.
    pub fn items(&self) -> Vec<String> {
        let text = self.typed("items").unwrap_or("");
        let separated =
            || text.split(',').map(str::trim).filter(|id| !id.is_empty()).map(String::from).collect();
        serde_json::from_str(text).unwrap_or_else(|_| separated())
    }

    /// This URL with `id` as its only item.
    pub fn with_item(&self, id: &str) -> Self {
        let plain = self.with("items", id);
        if plain.items() == [id] { plain } else { self.with("items", serde_json::json!([id])) }
    }

    /// This URL with a parameter set or replaced.
    pub fn with(&self, name: &str, value: impl ToString) -> Self {
        let mut link = self.without(&[name]);
        link.query.push((name.into(), value.to_string()));
        link
    }

    pub fn without(&self, names: &[&str]) -> Self {
        self.filtered(|name| !names.contains(&name))
    }

    /// This URL with no parameters but these.
    pub fn only(&self, names: &[&str]) -> Self {
        self.filtered(|name| names.contains(&name))
    }

    fn filtered(&self, keeps: impl Fn(&str) -> bool) -> Self {
        Self { path: self.path, query: self.query.iter().filter(|(name, _)| keeps(name)).cloned().collect() }
    }

    /// The same parameters at another path.
    pub fn at(&self, path: &'static str) -> Self {
        Self { path, ..self.clone() }
    }

    /// The parameters as the hidden fields of a form.
    pub fn as_hidden_fields(&self) -> Markup {
        html! { @for (name, value) in &self.query { input type="hidden" name=(name) value=(value); } }
    }
}

impl Render for Link {
    fn render_to(&self, page: &mut String) {
        let query = form_urlencoded::Serializer::new(String::new()).extend_pairs(&self.query).finish();
        let separator = if query.is_empty() { "" } else { "?" };
        format!("{}{separator}{query}", self.path).render_to(page);
    }
}
