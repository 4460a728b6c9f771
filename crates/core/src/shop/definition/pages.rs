//! A shop's pages. Each has one recipe, or an experiment with a recipe for each arm.

use super::recipe::Recipe;
use super::rules::{RULE_SETTINGS, RestRule, Rules, Setting};
use super::surroundings::Surroundings;
use super::table::{Node, Table};
use super::targets::position_of_event;
use reco_base::error::{Result, fail, quoted};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

const MOST_ARMS: usize = 10;

/// One of the alternatives that an experiment compares.
#[derive(Clone, Serialize, Deserialize)]
pub struct Arm {
    pub name: String,
    /// The arm's part of the shoppers is its share over the sum of all the shares.
    pub share: f64,
    pub recipe: String,
}

/// What an experiment compares, and by which event.
#[derive(Clone, Serialize, Deserialize)]
pub struct Design {
    pub name: String,
    pub page: String,
    pub goal: String,
    /// The arms, sorted by name.
    pub arms: Vec<Arm>,
}

impl Design {
    /// The position of the arm for a shopper who has not entered the experiment. The rule is part of the stored format,
    /// since every server and every release must choose alike.
    pub fn arm_by_hash(&self, shopper: &[u8]) -> usize {
        let mut names = smallvec::SmallVec::<[u8; 128]>::from_slice(self.name.as_bytes());
        names.push(0);
        names.extend_from_slice(shopper);
        let fraction = (xxh3_64(&names) >> 11) as f64 / (1u64 << 53) as f64;
        let mut point = fraction * self.arms.iter().map(|arm| arm.share).sum::<f64>();
        let holds_the_point = |arm: &Arm| {
            point -= arm.share;
            point < 0.0
        };
        self.arms.iter().position(holds_the_point).unwrap_or(self.arms.len() - 1)
    }

    pub fn position_of_arm(&self, name: &[u8]) -> Option<usize> {
        self.arms.iter().position(|arm| arm.name.as_bytes() == name)
    }

    /// Names what differs between two designs of one name, or gives `None` if their counts can be added up.
    pub fn difference_from(&self, other: &Self) -> Option<&'static str> {
        let differs =
            |is_same: fn(&Arm, &Arm) -> bool| !self.arms.iter().zip(&other.arms).all(|(a, b)| is_same(a, b));
        if self.arms.len() != other.arms.len() || differs(|a, b| a.name == b.name) {
            Some("arms")
        } else if differs(|a, b| a.share == b.share) {
            Some("shares")
        } else if differs(|a, b| Recipe::words(&a.recipe) == Recipe::words(&b.recipe)) {
            Some("arms' recipes")
        } else if self.goal != other.goal {
            Some("goal")
        } else if self.page != other.page {
            Some("page")
        } else {
            None
        }
    }
}

/// One page of a shop.
pub struct PageDefinition {
    pub name: String,
    pub place: String,
    pub(super) rules: Rules,
    pub experiment: Option<Design>,
    /// The page's one recipe, or that of each arm of its experiment.
    pub recipes: Vec<Recipe>,
}

/// Reads a page's rules, which stand in its own table, or like the shop's in a table `rules` within that.
fn read_rules(page: &Table, of_shop: &Rules) -> Result<Rules> {
    let settings = [&RULE_SETTINGS[..], &["without"]].concat();
    let Some(node) = page.get("rules") else { return of_shop.for_page(page) };
    if let Some(stray) = settings.iter().find_map(|name| page.get(name)) {
        return Err(stray.fault(format!("it belongs with the other rules in {}", node.place)));
    }
    of_shop.for_page(&node.table(&settings)?)
}

fn read_recipe(table: &Table, rules: &Rules, shop: Surroundings) -> Result<Recipe> {
    let node = table.require("recipe")?;
    Recipe::parse(Setting { text: node.text()?.into(), place: node.place }, rules, shop)
}

impl PageDefinition {
    pub(super) fn read(name: &str, node: &Node, of_shop: &Rules, shop: Surroundings) -> Result<Self> {
        let own_settings = ["recipe", "experiment", "goal", "arms", "rules", "without"];
        let table = node.table(&[&own_settings[..], &RULE_SETTINGS].concat())?;
        let rules = read_rules(&table, of_shop)?;
        shop.check_never(&rules)?;
        let name = node.require_name(name)?.into();
        let mut page = Self { name, place: node.place.clone(), rules, experiment: None, recipes: Vec::new() };
        if ["experiment", "goal", "arms"].iter().any(|setting| table.get(setting).is_some()) {
            page.read_experiment(&table, shop)?;
        } else {
            page.recipes.push(read_recipe(&table, &page.rules, shop)?);
        }
        Ok(page)
    }

    fn read_experiment(&mut self, table: &Table, shop: Surroundings) -> Result<()> {
        if let Some(recipe) = table.get("recipe") {
            return Err(
                recipe.fault("a page has either a recipe, or an experiment with a recipe in each arm")
            );
        }
        let name = table.require("experiment")?.name()?.into();
        let (goal, all_arms) = (table.require("goal")?, table.require("arms")?);
        position_of_event(goal.text()?, shop.events, &goal)?;
        let mut arms = Vec::new();
        for (name, node) in all_arms.entries(MOST_ARMS)? {
            let arm = node.table(&["share", "recipe"])?;
            let is_valid = |share| share > 0.0 && share <= 1e9;
            let share = arm.require("share")?.number("a number above 0, up to 1e9", is_valid)?;
            let recipe = read_recipe(&arm, &self.rules, shop)?;
            arms.push(Arm {
                name: node.require_name(name)?.into(),
                share,
                recipe: recipe.setting.text.clone(),
            });
            self.recipes.push(recipe);
        }
        if arms.len() < 2 {
            return Err(all_arms.fault("an experiment needs at least two arms"));
        }
        self.experiment = Some(Design { name, page: self.name.clone(), goal: goal.text()?.into(), arms });
        Ok(())
    }

    pub fn rest_rule(&self) -> Option<RestRule> {
        self.rules.rest
    }

    /// The name of the arm whose recipe is at this position, or `None` if the page has no experiment.
    pub fn arm_name(&self, position: usize) -> Option<&str> {
        self.experiment.as_ref().map(|design| &design.arms[position].name[..])
    }

    /// The position in `recipes` of the arm with this name.
    pub fn require_arm(&self, name: &[u8]) -> Result<usize> {
        let Some(design) = &self.experiment else {
            fail!("the page {} has no experiment, and so no ARM", quoted(&self.name));
        };
        let Some(position) = design.position_of_arm(name) else {
            let arms: Vec<_> = design.arms.iter().map(|arm| quoted(&arm.name)).collect();
            fail!("unknown arm {}; the page has {}", quoted(name), arms.join(", "));
        };
        Ok(position)
    }
}
