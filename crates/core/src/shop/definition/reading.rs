//! Reads a whole definition from its JSON.

use super::pages::{Design, PageDefinition};
use super::recipe::Recipe;
use super::rules::{RestRule, Rules, Setting};
use super::surroundings::Surroundings;
use super::table::{Node, Table, fault};
use super::targets::{Counter, Learner, require_event};
use super::words::{ITEM, ITEMS};
use crate::expression::DAY_MILLIS;
use reco_base::error::{Result, error, fail, quoted};
use reco_base::slot::hash_tag;
use smallvec::SmallVec;
use std::collections::BTreeSet;

/// The built-in event that records impressions.
pub const SHOWN: &str = "shown";

const LONGEST_DEFINITION: usize = 128 * 1024;
const LONGEST_EVENT: usize = 32;
pub const MOST_EVENTS: usize = 24;
const MOST_TARGETS: usize = 16;
const MOST_PAGES: usize = 100;
/// A shopper counts each impression once for each distinct rule.
const MOST_REST_RULES: usize = 4;
/// The most that `items`, `impressions` and `daily` may be set to.
const MOST_KEPT: usize = 5000;
/// A purchase that a history forgot would be recommended again, so an event that `never` names keeps more items.
const LEAST_KEPT_FOR_NEVER: usize = 1000;

/// The bounds of a shopper's history, which are the settings under `history`.
#[derive(Clone, Copy)]
pub struct Limits {
    /// The most items of each event.
    pub items: usize,
    /// How many of the latest impressions count, and the most items that rest.
    pub impressions: usize,
    /// The most events of one shopper that teach or count in a day.
    pub daily: usize,
    /// The longest pause within a visit.
    pub visit_millis: i64,
    /// How long after its last event a history expires.
    pub expiry_millis: i64,
}

impl Limits {
    const DEFAULT: Self = Self {
        items: 100,
        impressions: 1000,
        daily: 200,
        visit_millis: 30 * 60_000,
        expiry_millis: 90 * DAY_MILLIS,
    };

    fn read(node: &Node) -> Result<Self> {
        let table = node.table(&["items", "impressions", "daily", "visit", "expire"])?;
        let number = |name| table.optional(name, |node| node.integer(1..=MOST_KEPT));
        Ok(Self {
            items: number("items")?.unwrap_or(Self::DEFAULT.items),
            impressions: number("impressions")?.unwrap_or(Self::DEFAULT.impressions),
            daily: number("daily")?.unwrap_or(Self::DEFAULT.daily),
            visit_millis: table.optional("visit", Node::millis)?.unwrap_or(Self::DEFAULT.visit_millis),
            expiry_millis: table.optional("expire", Node::millis)?.unwrap_or(Self::DEFAULT.expiry_millis),
        })
    }
}

/// A shop's definition, parsed and checked.
pub struct Definition {
    /// The JSON as it was given.
    pub json: String,
    pub catalog: Option<String>,
    pub events: Vec<String>,
    /// For each event, the most items that a history keeps.
    pub most_items: Vec<usize>,
    pub learners: Vec<Learner>,
    pub counters: Vec<Counter>,
    pub limits: Limits,
    /// The pages, sorted by name.
    pub pages: Vec<PageDefinition>,
    /// The distinct rules by which items rest on any page.
    pub rest_rules: Vec<RestRule>,
    /// Every key that the definition names.
    keys: BTreeSet<Vec<u8>>,
}

fn read_events(node: &Node) -> Result<Vec<String>> {
    let names = node.texts(MOST_EVENTS)?;
    for (at, name) in names.iter().enumerate() {
        let is_word = name.chars().all(|letter| letter.is_alphanumeric() || "_-".contains(letter));
        let cause = if !is_word || !(1..=LONGEST_EVENT).contains(&name.len()) {
            format!("must have 1 to {LONGEST_EVENT} bytes of letters, digits, _ and -")
        } else if [SHOWN, ITEM, ITEMS].contains(name) {
            "is built in; leave it out, or choose another name".into()
        } else if names[..at].contains(name) {
            "is given twice".into()
        } else {
            continue;
        };
        return Err(node.fault(format!("the name {} {cause}", quoted(name))));
    }
    if names.is_empty() {
        return Err(node.fault("it must name at least one event"));
    }
    Ok(names.into_iter().map(String::from).collect())
}

/// Reads each entry of the table `name`, which need not be there.
fn read_targets<T>(shop: &Table, name: &str, read: impl Fn(&str, &Node) -> Result<T>) -> Result<Vec<T>> {
    let entries = shop.optional(name, |node| node.entries(MOST_TARGETS))?;
    entries.iter().flatten().map(|(key, node)| read(key, node)).collect()
}

/// Gives the name on the server of a key that a definition names. If the shop's key has a hash tag, the name starts
/// with that, unless it has a tag of its own. So one definition serves any number of copies.
pub fn key_in_shop(shop: &[u8], key: &[u8]) -> SmallVec<[u8; 64]> {
    let mut name = SmallVec::new();
    if let Some(tag) = hash_tag(shop).filter(|_| hash_tag(key).is_none()) {
        [b"{", tag, b"}"].iter().for_each(|part| name.extend_from_slice(part));
    }
    name.extend_from_slice(key);
    name
}

impl Definition {
    /// Fails, with the place of the fault, for whatever is wrong regardless of the keys.
    pub fn parse(json: &[u8]) -> Result<Self> {
        if json.len() > LONGEST_DEFINITION {
            fail!("a definition may have at most {LONGEST_DEFINITION} bytes");
        }
        let value =
            serde_json::from_slice(json).map_err(|cause| error!("the definition is not JSON: {cause}"))?;
        let shop = Node::root(&value)
            .table(&["catalog", "events", "learn", "count", "history", "rules", "pages"])?;
        let events = read_events(&shop.require("events")?)?;
        let mut definition = Self {
            json: String::from_utf8_lossy(json).into(),
            catalog: shop.optional("catalog", |node| Ok(node.require_key(node.text()?)?.into()))?,
            learners: read_targets(&shop, "learn", |key, node| Learner::read(key, node, &events))?,
            counters: read_targets(&shop, "count", |key, node| Counter::read(key, node, &events))?,
            limits: shop.optional("history", Limits::read)?.unwrap_or(Limits::DEFAULT),
            events,
            most_items: Vec::new(),
            pages: Vec::new(),
            rest_rules: Vec::new(),
            keys: BTreeSet::new(),
        };

        let rules = shop.optional("rules", Rules::of_shop)?.unwrap_or_default();
        definition.surroundings().check_never(&rules)?;
        let pages = shop.require("pages")?;
        for (name, node) in pages.entries(MOST_PAGES)? {
            definition.add_page(PageDefinition::read(name, &node, &rules, definition.surroundings())?)?;
        }
        if definition.pages.is_empty() {
            return Err(pages.fault("it must have at least one page"));
        }
        definition.most_items =
            definition.events.iter().map(|event| definition.items_kept_of(event, &rules)).collect();
        let own_keys =
            definition.catalog.as_deref().into_iter().chain(definition.targets().map(|(key, _)| key));
        definition.keys = own_keys
            .map(Vec::from)
            .chain(definition.recipes().flat_map(|recipe| recipe.keys.clone()))
            .collect();
        Ok(definition)
    }

    fn surroundings(&self) -> Surroundings<'_> {
        let Self { catalog, events, learners, counters, .. } = self;
        Surroundings { catalog: catalog.as_deref(), events, learners, counters }
    }

    /// The experiments that are running.
    pub fn designs(&self) -> impl Iterator<Item = &Design> {
        self.pages.iter().filter_map(|page| page.experiment.as_ref())
    }

    /// The keys that the shop writes, each with its place in the definition.
    pub fn targets(&self) -> impl Iterator<Item = (&str, &str)> {
        let learned = self.learners.iter().map(|learner| (&learner.key[..], &learner.place[..]));
        learned.chain(self.counters.iter().map(|counter| (&counter.key[..], &counter.place[..])))
    }

    /// Fails if a new shopper's key would be empty, or one that the definition of `shop` names. A missing source that
    /// became a shopper would make every page fail that reads it.
    pub fn require_shopper_name(&self, shop: &[u8], shopper: &[u8]) -> Result<()> {
        if shopper.is_empty() {
            fail!("the shopper's key is empty");
        }
        if self.keys.iter().any(|key| shopper.ends_with(key) && *key_in_shop(shop, key) == *shopper) {
            fail!(
                "the shopper's key {} is one of the shop's own; give shoppers' keys a prefix",
                quoted(shopper)
            );
        }
        Ok(())
    }

    /// The recipes of all pages and arms.
    pub fn recipes(&self) -> impl Iterator<Item = &Recipe> {
        self.pages.iter().flat_map(|page| &page.recipes)
    }

    fn add_page(&mut self, page: PageDefinition) -> Result<()> {
        let name_of = |page: &PageDefinition| page.experiment.as_ref().map(|design| design.name.clone());
        if let Some(name) = name_of(&page)
            && let Some(other) = self.pages.iter().find(|other| name_of(other).as_ref() == Some(&name))
        {
            return Err(fault(
                &page.place,
                format!("{} also has an experiment {}", other.place, quoted(name)),
            ));
        }
        self.rest_rules.extend(page.rest_rule().filter(|rule| !self.rest_rules.contains(rule)));
        if self.rest_rules.len() > MOST_REST_RULES {
            return Err(fault(
                &page.place,
                format!("a shop may have {MOST_REST_RULES} distinct pairs of max_shown and rest"),
            ));
        }
        self.pages.push(page);
        Ok(())
    }

    fn items_kept_of(&self, event: &str, of_shop: &Rules) -> usize {
        let mut all_never = self.pages.iter().flat_map(|page| &page.rules.never).chain(&of_shop.never);
        let is_never = all_never.any(|never| never.text.strip_prefix('@') == Some(event));
        self.limits.items.max(if is_never { LEAST_KEPT_FOR_NEVER } else { 0 })
    }

    pub fn require_page(&self, name: &[u8]) -> Result<&PageDefinition> {
        match self.pages.binary_search_by_key(&name, |page| page.name.as_bytes()) {
            Ok(at) => Ok(&self.pages[at]),
            Err(_) => {
                let pages: Vec<_> = self.pages.iter().map(|page| quoted(&page.name)).collect();
                fail!("unknown page {}; the shop has {}", quoted(name), pages.join(", "))
            }
        }
    }

    /// The position of an event in `events`.
    pub fn require_event(&self, name: &[u8]) -> Result<usize> {
        require_event(name, &self.events)
    }

    /// Parses a recipe that is not stored, under the rules of this page.
    pub fn unstored_recipe(&self, text: &str, page: &PageDefinition) -> Result<Recipe> {
        Recipe::parse(Setting { place: "RECIPE".into(), text: text.into() }, &page.rules, self.surroundings())
    }
}
