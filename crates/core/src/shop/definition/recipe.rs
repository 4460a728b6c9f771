//! Parses a recipe into a query with blanks, and joins its page's rules to it.

use super::rules::{Rules, Setting};
use super::slots::{Found, ListBlank, Slot};
use super::surroundings::Surroundings;
use super::table::at_place;
use super::words::{ITEMS, split};
use crate::expression::{Fields, Rule, parse_unfilled};
use crate::query::{Grouping, RecommendQuery};
use reco_base::args::Args;
use reco_base::error::{Result, fail};

const LONGEST_RECIPE: usize = 16 * 1024;

/// What a source's key is read as.
#[derive(Clone, Copy, PartialEq)]
pub enum Reading {
    List,
    Rows,
    Catalog,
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
    pub never: Vec<Setting>,
    factor: Option<Setting>,
    /// True if a call must give `ITEMS`, or else has nothing to go on.
    pub needs_items: bool,
    /// The parameters that a call must give.
    pub parameters: Vec<String>,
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
        let own_filter =
            query.attributes.filter.as_ref().map(|text| own_expression("FILTER", text)).transpose()?;
        let filters: Vec<_> = rules.filters.iter().cloned().chain(own_filter).collect();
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
