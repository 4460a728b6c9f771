//! Previews a shop's page for a shopper, and asks why an item is on it or not.

use super::browser::Browser;
use super::shoppers::Visitor;
use crate::connection::{Refusal, RefusalKind, reply};
use crate::datasets::{ShopKey, unlisted};
use anyhow::{Result, bail};
use reco_core::shop::{PageDefinition, Recipe};
use redis::{Cmd, cmd};
use serde::Deserialize;

/// The most items of a page that are read.
const LONGEST_PAGE: usize = 100;

/// Which page to look at, and what an application would pass for it.
#[derive(Clone, Copy)]
pub struct PageRequest<'a> {
    pub page: &'a PageDefinition,
    pub items: &'a [String],
    /// The name and the value of each parameter.
    pub parameters: &'a [(String, String)],
    /// An arm to use in place of the shopper's.
    pub arm: Option<&'a str>,
    /// A recipe to try in place of the stored one.
    pub recipe: Option<&'a str>,
}

/// A page as the shopper would get it.
#[derive(Debug, Deserialize)]
pub struct Preview {
    /// The arm whose recipe was used, if the page has an experiment.
    pub arm: Option<String>,
    /// 1 if the page is short because the search for more items was given up, and otherwise 0.
    pub cut_short: u8,
    pub items: Vec<Explained>,
    /// Whether the shopper's page may go on after `items`, since only its first hundred are read.
    #[serde(skip)]
    pub is_only_the_start: bool,
}

/// One item of a page, with what has put it there.
#[derive(Debug, Deserialize)]
pub struct Explained {
    pub id: String,
    /// `None` for a pin, or if the score is infinite.
    pub score: Option<f64>,
    pub from: Vec<Reason>,
    /// The value of the recipe's `FACTOR`, which `score` includes.
    pub factor: Option<f64>,
    /// 1 if a `PIN` has placed the item, and otherwise 0.
    #[serde(default)]
    pub pinned: u8,
}

/// One entry of a source that counts for an item.
#[derive(Debug, Deserialize)]
pub struct Reason {
    /// The source's key, or a blank such as `@view`.
    pub source: String,
    /// The id of the row that has the entry, if the source is an index.
    pub seed: Option<String>,
    pub score: Option<f64>,
}

/// What became of an item, as `WHY` words it.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Listed,
    Seed,
    Excluded,
    Filtered,
    Resting,
    Absent,
    Capped,
    Outranked,
}

/// The answer of `WHY`.
#[derive(Debug, Deserialize)]
pub struct Why {
    pub id: String,
    pub verdict: Verdict,
    /// The rule that decided, in the words of the definition.
    pub rule: Option<String>,
    /// The item's place, from 0, if the page were long enough.
    pub place: Option<u64>,
    pub score: Option<f64>,
    pub from: Vec<Reason>,
}

fn page_call(visitor: &Visitor, request: &PageRequest) -> Cmd {
    let mut call = cmd("RECO.PAGE");
    call.arg(&visitor.shop.key)
        .arg(&request.page.name)
        .arg(&visitor.key)
        .arg(&["PREVIEW", "EXPLAIN", "JSON"]);
    call.arg("ITEMS").arg(request.items.len()).arg(request.items);
    for (name, value) in request.parameters {
        call.arg("PARAM").arg(name).arg(value);
    }
    match request.recipe {
        Some(recipe) => call.arg("RECIPE").arg(recipe),
        None => call.arg(request.arm.map(|arm| ("ARM", arm))),
    };
    call
}

impl Browser {
    /// Reads a page, or its first hundred items. It fails for a page that would hold the server up.
    pub fn preview(&mut self, visitor: &Visitor, request: &PageRequest) -> Result<Preview> {
        let tried = self.tried_recipe(&visitor.shop, request)?;
        let recipes = if tried.is_some() { tried.as_slice() } else { &request.page.recipes };
        let mut call = page_call(visitor, request);
        if recipes.iter().any(|recipe| recipe.count() > LONGEST_PAGE) {
            call.arg("COUNT").arg(LONGEST_PAGE);
        }
        let mut preview: Preview = reply::json(self.ask(&visitor.shop.key, &call)?)?;
        let used = preview.arm.as_ref().map_or(Ok(0), |arm| request.page.require_arm(arm.as_bytes()))?;
        let count = recipes[used].count();
        // `COUNT` also lengthens the page of an arm that is shorter than the others.
        preview.items.truncate(count);
        preview.is_only_the_start = count > LONGEST_PAGE && preview.items.len() == LONGEST_PAGE;
        Ok(preview)
    }

    pub fn why(&mut self, visitor: &Visitor, request: &PageRequest, id: &str) -> Result<Why> {
        self.tried_recipe(&visitor.shop, request)?;
        reply::json(self.ask(&visitor.shop.key, page_call(visitor, request).arg("WHY").arg(id))?)
    }

    /// Parses and checks the recipe that is to be tried, if there is one.
    fn tried_recipe(&mut self, shop: &ShopKey, request: &PageRequest) -> Result<Option<Recipe>> {
        let tried =
            request.recipe.map(|text| shop.definition.unstored_recipe(text, request.page)).transpose()?;
        for key in tried.iter().flat_map(|recipe| &recipe.keys) {
            self.require_open_to_recipes(shop, key)?;
        }
        Ok(tried)
    }

    /// Fails for a key of the application's that the shop does not read anyway. Whoever may try recipes could otherwise
    /// read any list or sorted set on the server, such as one of sessions.
    fn require_open_to_recipes(&mut self, shop: &ShopKey, key: &[u8]) -> Result<()> {
        if shop.definition.recipes().any(|stored| stored.keys.iter().any(|read| read == key)) {
            return Ok(());
        }
        let key = shop.name_of(key);
        match unlisted::describe(&key, &mut self.primaries) {
            Ok(Some(_)) => Ok(()),
            Ok(None) => bail!("there is no key {key:?}"),
            Err(error) if Refusal::kind_of(&error) == Some(RefusalKind::WrongType) => {
                bail!(
                    "a recipe that is only tried cannot read {key:?}; \
                     it may read indexes, boards, catalogues and the keys in the shop's definition"
                )
            }
            Err(error) => Err(error),
        }
    }
}
