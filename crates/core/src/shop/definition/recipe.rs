//! Parses a recipe into a query with blanks, and joins its page's rules to it.

use super::rules::{Rules, Setting};
use super::table::at_place;
use super::targets::{Counter, Learner, Span};
use super::words::{ITEM, ITEMS, Meaning, meaning_of, split};
use crate::expression::{Fields, Rule, parse_unfilled};
use crate::query::{Grouping, RecommendQuery, Role};
use reco_base::args::Args;
use reco_base::error::{Result, fail, quoted};

const LONGEST_RECIPE: usize = 16 * 1024;

/// What a recipe must agree with: the parts of a definition that are read before its pages.
#[derive(Clone, Copy)]
pub struct Surroundings<'a> {
    pub catalog: Option<&'a str>,
    pub events: &'a [String],
    pub learners: &'a [Learner],
    pub counters: &'a [Counter],
}

/// One word of a parsed recipe.
pub enum Slot {
    Text(Vec<u8>),
    /// The key at this position in [`Recipe::keys`].
    Key(usize),
    /// The list at this position in [`Recipe::lists`].
    List(usize),
    /// `@item`.
    Item,
    /// `$name`, by the name.
    Parameter(Vec<u8>),
}

/// What a source's key is read as.
#[derive(Clone, Copy, PartialEq)]
pub enum Reading {
    List,
    Rows,
    Catalog,
}

/// A blank that stands for a list of ids.
pub struct ListBlank {
    /// The blank as it is written, such as `@view` or `@items`.
    pub name: String,
    /// The most ids that the recipe reads from it.
    pub most: usize,
}

/// A call of `RECO.RECOMMEND` with blanks, under all the rules of its page.
pub struct Recipe {
    /// The recipe's own text, with its place.
    pub setting: Setting,
    pub(in crate::shop) query: RecommendQuery<Slot>,
    /// Each key that the query reads, once, as the definition names it.
    pub keys: Vec<Vec<u8>>,
    pub(in crate::shop) lists: Vec<ListBlank>,
    /// The filters that the query's one `FILTER` is made of: the shop's, the page's and the recipe's.
    pub filters: Vec<Setting>,
    /// The entries of `never`, which are the last of the query's filter keys.
    never: Vec<Setting>,
    factor: Option<Setting>,
    /// True if a call must give `ITEMS`, or else has nothing to go on.
    pub needs_items: bool,
    /// The parameters that a call must give.
    pub parameters: Vec<String>,
}

/// The blanks and the keys that have been found in a recipe so far.
#[derive(Default)]
struct Found {
    keys: Vec<Vec<u8>>,
    lists: Vec<ListBlank>,
    has_item: bool,
    parameters: Vec<String>,
}

impl Found {
    fn slot(&mut self, word: &[u8], role: Role, events: &[String]) -> Result<Slot> {
        if role == Role::Expression {
            return Ok(Slot::Text(word.to_vec()));
        }
        Ok(match (meaning_of(word)?, role) {
            (Meaning::Plain(key), Role::Key | Role::Ids(_)) => Slot::Key(self.position_of_key(key)),
            (Meaning::Plain(text), _) => Slot::Text(text),
            (Meaning::Parameter(name), Role::Id) => {
                self.add_parameter(name);
                Slot::Parameter(name.to_vec())
            }
            (Meaning::At(name), Role::Id) if name == ITEM.as_bytes() => {
                self.has_item = true;
                Slot::Item
            }
            (Meaning::At(name), _) if name != ITEM.as_bytes() => {
                require_list(name, events)?;
                let Role::Ids(most) = role else {
                    fail!(
                        "{} is a list of ids, which can be a source or follow RECENT, NOTIN or IN",
                        quoted(word)
                    );
                };
                Slot::List(self.position_of_list(word, most))
            }
            _ => fail!("{} stands for an id, and never for a key or a field", quoted(word)),
        })
    }

    fn position_of_key(&mut self, key: Vec<u8>) -> usize {
        self.keys.iter().position(|known| *known == key).unwrap_or_else(|| {
            self.keys.push(key);
            self.keys.len() - 1
        })
    }

    fn position_of_list(&mut self, blank: &[u8], most: usize) -> usize {
        let at = self.lists.iter().position(|list| list.name.as_bytes() == blank).unwrap_or_else(|| {
            self.lists.push(ListBlank { name: String::from_utf8_lossy(blank).into(), most });
            self.lists.len() - 1
        });
        self.lists[at].most = self.lists[at].most.max(most);
        at
    }

    fn add_parameter(&mut self, name: &[u8]) {
        self.parameters.push(String::from_utf8_lossy(name).into());
    }

    fn add_parameters_of(&mut self, option: &str, expression: &[u8]) -> Result<()> {
        let mut names = Vec::new();
        parse_unfilled(option, expression, &mut names)?;
        names.into_iter().for_each(|name| self.add_parameter(name));
        Ok(())
    }
}

fn require_list(name: &[u8], events: &[String]) -> Result<()> {
    if name != ITEMS.as_bytes() && !events.iter().any(|event| event.as_bytes() == name) {
        fail!("unknown event {}; the shop's events are {}", quoted(name), events.join(", "));
    }
    Ok(())
}

impl Surroundings<'_> {
    /// Fails for an entry of `never` that cannot stand for a list of ids.
    pub fn check_never(&self, rules: &Rules) -> Result<()> {
        for never in &rules.never {
            let slot = Found::default().slot(never.text.as_bytes(), Role::Ids(0), self.events);
            slot.map_err(at_place(&never.place))?;
        }
        Ok(())
    }

    /// Fails if the query reads one of the definition's own keys as another type. That key may not exist yet, so opening
    /// it would not show the mistake.
    fn check_own_keys(&self, query: &RecommendQuery<Vec<u8>>) -> Result<()> {
        let learns = |key: &[u8]| self.learners.iter().any(|learner| learner.key.as_bytes() == key);
        let counter_of = |key: &[u8]| self.counters.iter().find(|counter| counter.key.as_bytes() == key);
        for source in &query.sources {
            let (key, has_view) = (&source.key[..], source.view.is_some());
            if learns(key) && (!source.reads_rows() || has_view || source.label.is_some()) {
                fail!(
                    "{} is a live index, which needs OF, SEEDS or RECENT, and no ALIKE or VERSION",
                    quoted(key)
                );
            }
            if let Some(counter) = counter_of(key) {
                if source.reads_rows() || has_view {
                    fail!("{} is a board, which takes no OF, SEEDS, RECENT, BY or ALIKE", quoted(key));
                }
                match (source.ago, &counter.span) {
                    (Some(ago), Span::Window(schedule)) => schedule.require_kept(ago)?,
                    (Some(_), _) => fail!("{} has no window, which AGO needs", quoted(key)),
                    (None, _) => {}
                }
            }
            if self.catalog.is_some_and(|catalog| catalog.as_bytes() == key) && !has_view {
                fail!("{} is the catalogue, which needs BY or ALIKE", quoted(key));
            }
            if source.label.as_ref().is_some_and(|label| label.starts_with(['$', '@'])) {
                fail!("a blank stands for an id, and never for a VERSION");
            }
        }
        let filter_keys = query.filters.keys().iter().map(|(key, _)| key);
        let seed_keys = query.sources.iter().filter_map(|source| source.seeds()?.key());
        if let Some(key) = filter_keys.chain(seed_keys).find(|key| learns(key)) {
            fail!("{} is a live index, and no list of ids", quoted(key));
        }
        Ok(())
    }
}

/// Writes a key's name as a recipe's word, in which `@` and `$` are doubled.
fn as_word(key: &str) -> Vec<u8> {
    key.replace('@', "@@").replace('$', "$$").into()
}

/// Gives the query the filters and the lists of the rules, in addition to its own.
fn add_rules(query: &mut RecommendQuery<Vec<u8>>, filters: &[Setting], never: &[Setting]) -> Result<()> {
    for never in never {
        query.filters.add_key(never.text.clone().into(), false)?;
    }
    // Each filter has been parsed by itself, so none can close the parenthesis around it.
    let enclosed: Vec<_> = filters.iter().map(|filter| format!("({})", filter.text)).collect();
    query.attributes.filter = match filters {
        [] => None,
        [only] => Some(only.text.clone().into()),
        _ => Some(enclosed.join(" and ").into()),
    };
    Ok(())
}

/// Whether `@items` is a source of the query, or gives one its seeds.
fn starts_from_items(query: &RecommendQuery<Vec<u8>>) -> bool {
    let seed_keys = query.sources.iter().filter_map(|source| source.seeds()?.key());
    let mut words = query.sources.iter().map(|source| &source.key).chain(seed_keys);
    words.any(|word| word.strip_prefix(b"@") == Some(ITEMS.as_bytes()))
}

/// The value that a recipe's own `PARAM` gives a parameter. Another parameter cannot be such a default.
fn default_of<'q>(query: &'q RecommendQuery<Slot>, name: &[u8]) -> Option<&'q Slot> {
    query.attributes.parameters.iter().find_map(|parameter| match parameter {
        (_, Slot::Parameter(_)) => None,
        (Slot::Text(own), value) if own == name => Some(value),
        _ => None,
    })
}

impl Recipe {
    pub(in crate::shop) fn default_of(&self, parameter: &[u8]) -> Option<&Slot> {
        default_of(&self.query, parameter)
    }

    /// Parses a recipe for a page that has these rules. An error names the recipe's place.
    pub(super) fn parse(setting: Setting, rules: &Rules, shop: Surroundings) -> Result<Self> {
        Self::parse_text(&setting, rules, shop).map_err(at_place(&setting.place))
    }

    fn parse_text(setting: &Setting, rules: &Rules, shop: Surroundings) -> Result<Self> {
        if !(1..=LONGEST_RECIPE).contains(&setting.text.trim().len()) {
            fail!("a recipe must have 1 to {LONGEST_RECIPE} bytes");
        }
        let (words, catalog) = (split(setting.text.as_bytes())?, shop.catalog.map(as_word));
        let mut query = RecommendQuery::<Vec<u8>>::parse_over(&mut Args::new(&words), catalog.clone())?;
        if !rules.filters.is_empty() && catalog.is_some() && query.attributes.key != catalog {
            fail!("ATTRS must be the shop's catalogue, which the rules' filter reads");
        }
        let caps_a_field = query.caps.iter().any(|(grouping, _)| matches!(grouping, Grouping::Field(_)));
        let has_expression = query.attributes.filter.is_some() || query.factor.is_some();
        let reads_fields =
            has_expression || caps_a_field || query.attributes.are_shown || !rules.filters.is_empty();
        if reads_fields && query.attributes.key.is_none() {
            fail!("a filter, FACTOR, PERFIELD or WITHATTRS needs the setting catalog, or ATTRS");
        }

        let mut found = Found::default();
        let mut own_expression = |option, text: &Vec<u8>| -> Result<Setting> {
            found.add_parameters_of(option, text)?;
            Ok(Setting { place: setting.place.clone(), text: String::from_utf8_lossy(text).into() })
        };
        let factor = query.factor.as_ref().map(|text| own_expression("FACTOR", text)).transpose()?;
        let mut filters = rules.filters.clone();
        filters
            .extend(query.attributes.filter.as_ref().map(|text| own_expression("FILTER", text)).transpose()?);
        add_rules(&mut query, &filters, &rules.never)?;
        if let Some(filter) = &query.attributes.filter {
            found.add_parameters_of("FILTER, with the rules' filters,", filter)?;
        }
        shop.check_own_keys(&query)?;

        let starts_from_items = starts_from_items(&query);
        let parsed = query.converted(|word, role| found.slot(word, role, shop.events))?;
        let Found { keys, lists, has_item, mut parameters } = found;
        parameters.sort();
        parameters.dedup();
        parameters.retain(|name| default_of(&parsed, name.as_bytes()).is_none());
        Ok(Self {
            setting: setting.clone(),
            query: parsed,
            keys,
            lists,
            filters,
            never: rules.never.clone(),
            factor,
            needs_items: has_item || starts_from_items,
            parameters,
        })
    }

    /// The recipe's words, which are the same however it is spaced and quoted.
    pub(super) fn words(text: &str) -> Vec<Vec<u8>> {
        split(text.as_bytes()).unwrap_or_default()
    }

    /// The entry of `never` that the query's filter key at this position comes from, or `None` for the recipe's own.
    pub fn never_at(&self, filter_key: usize) -> Option<&Setting> {
        let own_keys = self.query.filters.keys().len() - self.never.len();
        self.never.get(filter_key.checked_sub(own_keys)?)
    }

    /// About how much memory the recipe takes. Each text is there once as it was written, and once in the query.
    pub(in crate::shop) fn bytes(&self) -> usize {
        const OF_A_SOURCE: usize = 400;
        let settings = [&self.setting].into_iter().chain(&self.filters).chain(&self.never);
        let of_texts: usize = settings.map(|setting| 2 * (size_of::<Setting>() + setting.text.len())).sum();
        size_of::<Self>() + OF_A_SOURCE * self.query.sources.len() + of_texts
    }

    /// How many items a full page has, unless the call says otherwise.
    pub fn count(&self) -> usize {
        self.query.count
    }

    /// The key of each source that is not a blank, with how it is read.
    pub fn source_keys(&self) -> impl Iterator<Item = (&[u8], Reading)> {
        self.query.sources.iter().filter_map(|source| {
            let Slot::Key(at) = source.key else { return None };
            let reading = match &source.view {
                Some(_) => Reading::Catalog,
                None if source.reads_rows() => Reading::Rows,
                None => Reading::List,
            };
            Some((&self.keys[at][..], reading))
        })
    }

    /// Those of the parameters that a call must give which a filter or the `FACTOR` reads.
    pub fn parameters_of_expressions(&self) -> impl Iterator<Item = &String> {
        let mut names = Vec::new();
        for setting in self.filters.iter().chain(&self.factor) {
            _ = parse_unfilled("FILTER", setting.text.as_bytes(), &mut names);
        }
        self.parameters.iter().filter(move |name| names.contains(&name.as_bytes()))
    }

    /// Fails if an expression names a field that the attributes lack, or does not suit a field's type.
    pub fn check_expressions(&self, fields: &dyn Fields) -> Result<()> {
        let filters = self.filters.iter().map(|filter| ("FILTER", filter));
        for (option, setting) in filters.chain(self.factor.iter().map(|factor| ("FACTOR", factor))) {
            let expression = parse_unfilled(option, setting.text.as_bytes(), &mut Vec::new())?;
            Rule::new(option, expression, fields).map_err(at_place(&setting.place))?;
        }
        Ok(())
    }
}
