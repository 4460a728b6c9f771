//! The rules of a shop or of one page: filters, lists of items that are never shown, and when an item rests.

use super::table::{Node, Table, at_place};
use crate::expression::{DAY_MILLIS, parse_unfilled};
use reco_base::error::{Result, quoted};
use xxhash_rust::xxh3::xxh3_64;

/// The settings that make up the rules of a shop. A page can also have `without`.
pub const RULE_SETTINGS: [&str; 4] = ["filter", "never", "max_shown", "rest"];
const MOST_NEVER: usize = 32;
const MOST_SHOWN: usize = 100;
const DEFAULT_REST_MILLIS: i64 = 7 * DAY_MILLIS;

/// A text from a definition, with its place there.
#[derive(Clone)]
pub struct Setting {
    pub place: String,
    pub text: String,
}

/// After how many impressions an item rests, and for how long.
#[derive(Clone, Copy, PartialEq)]
pub struct RestRule {
    /// The number under which a shopper counts impressions for this rule. The shop's own rule has 0 whatever its
    /// settings, so that changing them loses no counts.
    pub tag: u16,
    pub max_shown: usize,
    pub rest_millis: i64,
}

/// All the rules that hold for a page, or for every page.
#[derive(Clone, Default)]
pub struct Rules {
    pub filters: Vec<Setting>,
    pub never: Vec<Setting>,
    pub rest: Option<RestRule>,
}

impl Rules {
    /// Reads the rules of the whole shop.
    pub fn of_shop(node: &Node) -> Result<Self> {
        let mut rules = Self::default();
        rules.add(&node.table(&RULE_SETTINGS)?)?;
        rules.rest = rules.rest.map(|rule| RestRule { tag: 0, ..rule });
        Ok(rules)
    }

    /// Gives the rules for a page: these, less what the page's `table` lifts, and with what it adds.
    pub fn for_page(&self, table: &Table) -> Result<Self> {
        let mut rules = self.clone();
        if let Some(without) = table.get("without") {
            for name in without.texts(2 * MOST_NEVER)? {
                if self.never.iter().any(|never| never.text == name) {
                    rules.never.retain(|never| never.text != name);
                } else if self.filters.iter().any(|filter| name == "filter" || name == filter.text) {
                    rules.filters.clear();
                } else if name == "max_shown" && self.rest.is_some() {
                    rules.rest = None;
                } else {
                    return Err(without.fault(format!(
                        "the shop has no rule {}; name an entry of its never, or filter or max_shown",
                        quoted(name)
                    )));
                }
            }
        }
        rules.add(table)?;
        Ok(rules)
    }

    fn add(&mut self, table: &Table) -> Result<()> {
        if let Some(node) = table.get("filter") {
            let filter = Setting { text: node.text()?.into(), place: node.place };
            parse_unfilled("FILTER", filter.text.as_bytes(), &mut Vec::new())
                .map_err(at_place(&filter.place))?;
            self.filters.push(filter);
        }
        if let Some(node) = table.get("never") {
            for name in node.texts(MOST_NEVER)? {
                self.never.push(Setting { place: node.place.clone(), text: node.require_key(name)?.into() });
            }
        }
        self.replace_rest(table)
    }

    fn replace_rest(&mut self, table: &Table) -> Result<()> {
        let given = table.optional("max_shown", |node| node.integer(1..=MOST_SHOWN))?;
        let Some(max_shown) = given.or(self.rest.map(|rule| rule.max_shown)) else {
            return table.get("rest").map_or(Ok(()), |rest| Err(rest.fault("it needs max_shown")));
        };
        let inherited = self.rest.map_or(DEFAULT_REST_MILLIS, |rule| rule.rest_millis);
        let rest_millis = table.optional("rest", Node::millis)?.unwrap_or(inherited);
        if self.rest.is_none_or(|rule| (rule.max_shown, rule.rest_millis) != (max_shown, rest_millis)) {
            let tag = xxh3_64(format!("{max_shown} {rest_millis}").as_bytes()) as u16;
            self.rest = Some(RestRule { tag: tag.max(1), max_shown, rest_millis });
        }
        Ok(())
    }
}
