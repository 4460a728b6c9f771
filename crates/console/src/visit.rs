//! One request for a page, and the look-ups that most pages start with.

use crate::html::{Cards, forms};
use crate::link::Link;
use crate::site::Site;
use anyhow::{Result, bail};
use maud::{Markup, html};
use reco_client::browse::{Browser, Catalog, Items};
use reco_client::connection::{Refusal, RefusalKind};
use reco_client::datasets::{Dataset, DatasetKind, ShopKey};
use std::fmt;

/// The error for a URL that names something which the servers do not have.
#[derive(Debug)]
pub struct Missing {
    pub cause: String,
    /// A sentence on what to do next.
    pub advice: &'static str,
}

impl fmt::Display for Missing {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.cause)
    }
}

impl std::error::Error for Missing {}

/// One request for a page.
pub struct Visit<'s> {
    pub site: &'s Site,
    /// The page's URL.
    pub here: Link,
    pub browser: Browser,
    /// Whether the script asks, to keep an open page up to date, and not a person.
    pub is_refresh: bool,
}

impl Visit<'_> {
    /// The key that the URL names.
    pub fn key(&self) -> Option<String> {
        self.here.exact("key").filter(|key| !key.is_empty()).map(String::from)
    }

    /// Finds the dataset with this key, which must be of one of these kinds.
    pub fn require(&mut self, key: &str, kinds: &[DatasetKind]) -> Result<Dataset> {
        let wanted = kinds[0].name();
        let cause = match self.browser.find(key) {
            Ok(Some(dataset)) if kinds.contains(&dataset.kind()) => return Ok(dataset),
            Ok(Some(other)) => {
                format!("there is no {wanted} {key:?}; that is the key of one {}", other.kind().name())
            }
            Ok(None) => format!("there is no {wanted} {key:?}"),
            Err(error) if Refusal::kind_of(&error) == Some(RefusalKind::WrongType) => {
                format!("there is no {wanted} {key:?}; that key is not one of Reco's")
            }
            Err(error) => return Err(error),
        };
        bail!(Missing { cause, advice: "Check the key. It may also have expired, or been deleted." })
    }

    /// Picks the copy of a live index or a board that the URL names, or else the first, and gives it with a line of
    /// links to the others. A dataset without such copies is given as it is.
    pub fn chosen_copy(&self, dataset: &Dataset) -> (Dataset, Markup) {
        let mut copies = dataset.differing_copies();
        let chosen = copies.iter().position(|copy| Some(&copy.key) == self.key().as_ref()).unwrap_or(0);
        let choice = |(at, copy): (usize, &Dataset)| {
            (self.here.with("key", &copy.key), copy.key.clone(), at == chosen)
        };
        let chooser = html! {
            @if copies.len() > 1 {
                (forms::choices("Each copy has its own shoppers", copies.iter().enumerate().map(choice)))
            }
        };
        (copies.swap_remove(chosen), chooser)
    }

    pub fn catalog(&mut self, key: &str) -> Result<Option<Catalog>> {
        let dataset = self.require(key, &[DatasetKind::Catalog])?;
        Ok(Catalog::of(dataset, &self.site.fields))
    }

    /// The catalogue that a shop's definition names, if that exists.
    fn catalog_of_shop(&mut self, shop: &ShopKey) -> Option<Catalog> {
        self.catalog(&shop.name_of(shop.definition.catalog.as_ref()?)).ok().flatten()
    }

    /// Picks the catalogue that names the items of a page: the one in the URL, where an empty value means none; else
    /// that of the first of `shops` to have one; else the one of the console's options; else the only one.
    pub fn catalog_for(&mut self, shops: &[ShopKey]) -> Result<Option<Catalog>> {
        match self.here.exact("catalog").map(String::from) {
            Some(key) if key.is_empty() => return Ok(None),
            Some(key) => return self.catalog(&key),
            None => {}
        }
        if let Some(catalog) = shops.iter().find_map(|shop| self.catalog_of_shop(shop)) {
            return Ok(Some(catalog));
        }
        match (self.site.catalog.clone(), &self.catalog_keys()[..]) {
            (Some(key), _) => self.catalog(&key).map_err(|error| match error.downcast::<Missing>() {
                Ok(missing) => Missing { advice: "Check the --catalog of reco ui.", ..missing }.into(),
                Err(error) => error,
            }),
            (None, [only]) => self.catalog(only),
            (None, _) => Ok(None),
        }
    }

    /// Picks the catalogue for a page about items, which belongs to no shop. So `--catalog` comes before the
    /// catalogues of `shops`.
    pub fn catalog_of_items(&mut self, shops: &[ShopKey]) -> Result<Option<Catalog>> {
        self.catalog_for(if self.site.catalog.is_some() { &[] } else { shops })
    }

    /// Picks the catalogue for an index or a board, by the shops that use it.
    pub fn catalog_for_dataset(&mut self, dataset: &Dataset) -> Result<Option<Catalog>> {
        let mut shops = self.browser.shops();
        shops.retain(|shop| {
            let named = shop.named_keys();
            dataset.parts.iter().any(|part| named.contains(&part.key))
        });
        self.catalog_for(&shops)
    }

    pub fn catalog_keys(&self) -> Vec<String> {
        self.browser.all(DatasetKind::Catalog).map(|dataset| dataset.key.clone()).collect()
    }

    /// Reads the items with these ids, so that they can be shown as cards.
    pub fn cards<'i>(
        &mut self,
        catalog: Option<Catalog>,
        ids: impl IntoIterator<Item = &'i str>,
    ) -> Result<Cards> {
        let items = match &catalog {
            Some(catalog) => self.browser.items(catalog, ids)?,
            None => Items::new(),
        };
        Ok(Cards { catalog, items })
    }

    /// A line of links that show the page with the names of another catalogue, or with bare ids. It is needed because
    /// no index or board says what its ids stand for.
    pub fn catalog_chooser(&self, cards: &Cards) -> Markup {
        let (keys, chosen) =
            (self.catalog_keys(), cards.catalog.as_ref().map_or("", |catalog| &catalog.dataset.key));
        let choice =
            |key: &str, label: &str| (self.here.with("catalog", key), label.to_owned(), key == chosen);
        let choices = keys.iter().map(|key| choice(key, key)).chain([choice("", "ids only")]);
        html! { @if !keys.is_empty() { (forms::choices("Names from", choices)) } }
    }
}
