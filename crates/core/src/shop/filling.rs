//! Parses the options of `RECO.PAGE`, and fills a recipe's blanks from them and from the shopper.

use super::definition::{Definition, ITEMS, MOST_EVENTS, Recipe, Slot};
use super::listed_ids::ListedIds;
use super::shopper::Shopper;
use crate::list::IdList;
use crate::query::{AttributeOptions, RecommendQuery};
use crate::recommend::MOST_SEEDS;
use reco_base::args::Args;
use reco_base::error::{Result, error, fail, quoted};

/// A word of a recipe whose blanks are filled. `K` is the caller's type for the name of a key.
pub enum Filled<'a, K> {
    Key(&'a K),
    List(&'a ListedIds<'a>),
    Text(&'a [u8]),
}

impl<K> Clone for Filled<'_, K> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<K> Copy for Filled<'_, K> {}

impl<K: AsRef<[u8]>> AsRef<[u8]> for Filled<'_, K> {
    #[inline]
    fn as_ref(&self) -> &[u8] {
        match *self {
            Self::Key(key) => key.as_ref(),
            Self::List(list) => list.name.as_bytes(),
            Self::Text(text) => text,
        }
    }
}

/// The options of `RECO.PAGE`. `A` is the type of the call's arguments.
pub struct PageOptions<'a, A> {
    items: &'a [A],
    /// Holds the call's `PARAM`s and its `WITHATTRS`.
    attributes: AttributeOptions<&'a A>,
    count: Option<usize>,
    excluded: Vec<&'a [A]>,
    with_scores: bool,
    explain: bool,
    as_json: bool,
    pub arm: Option<&'a [u8]>,
    pub recipe: Option<&'a str>,
    /// Each event of `HISTORY`, with its ids.
    histories: Vec<(&'a [u8], &'a [A])>,
    pub why: Option<&'a [u8]>,
    pub is_preview: bool,
}

fn take_ids<'a, A: AsRef<[u8]>>(args: &mut Args<'a, A>, option: &str) -> Result<&'a [A]> {
    let ids = args.counted(option)?;
    if ids.len() > MOST_SEEDS {
        fail!("{option} may name at most {MOST_SEEDS} ids");
    }
    Ok(ids)
}

impl<'a, A: AsRef<[u8]>> PageOptions<'a, A> {
    /// Parses all the arguments that are left.
    pub fn parse(args: &mut Args<'a, A>) -> Result<Self> {
        let mut options = Self {
            items: &[],
            attributes: AttributeOptions::default(),
            count: None,
            excluded: Vec::new(),
            with_scores: false,
            explain: false,
            as_json: false,
            arm: None,
            recipe: None,
            histories: Vec::new(),
            why: None,
            is_preview: false,
        };
        while args.more() {
            options.take(args)?;
        }
        args.exclusive("WITHSCORES", "EXPLAIN")?;
        args.exclusive("ARM", "RECIPE")?;
        Ok(options)
    }

    fn take(&mut self, args: &mut Args<'a, A>) -> Result<()> {
        if args.option("ITEMS")? {
            self.items = take_ids(args, "ITEMS")?;
        } else if args.keyword("PARAM") {
            self.attributes.take_parameter(args)?;
        } else if args.option("COUNT")? {
            self.count = Some(args.count("COUNT")?);
        } else if args.keyword("EXCLUDE") {
            self.excluded.push(args.counted("EXCLUDE")?);
        } else if args.option("WITHSCORES")? {
            self.with_scores = true;
        } else if args.option("EXPLAIN")? {
            self.explain = true;
        } else if args.option("WITHATTRS")? {
            self.attributes.are_shown = true;
        } else if args.option("JSON")? {
            self.as_json = true;
        } else if args.option("ARM")? {
            self.arm = Some(args.bytes("ARM")?);
        } else if args.option("RECIPE")? {
            self.recipe = Some(args.utf8("RECIPE", usize::MAX)?);
        } else if args.keyword("HISTORY") {
            let event = args.bytes("HISTORY")?;
            if self.histories.iter().any(|(earlier, _)| *earlier == event) {
                fail!("HISTORY {} is given twice", quoted(event));
            }
            if self.histories.len() == MOST_EVENTS {
                fail!("HISTORY may be given at most {MOST_EVENTS} times");
            }
            self.histories.push((event, take_ids(args, "HISTORY")?));
        } else if args.option("WHY")? {
            self.why = Some(args.bytes("WHY")?);
        } else if args.option("PREVIEW")? {
            self.is_preview = true;
        } else {
            return Err(args.unexpected());
        }
        Ok(())
    }

    /// True if the call comes from a tool, and its page is not one that a shopper sees.
    pub fn is_from_a_tool(&self) -> bool {
        self.arm.is_some() || self.recipe.is_some() || self.why.is_some() || !self.histories.is_empty()
    }

    /// Gives the ids of each of the recipe's blanks that stands for a list.
    pub fn lists_for<'r>(
        &self,
        recipe: &'r Recipe,
        definition: &Definition,
        shopper: Option<&'r Shopper>,
    ) -> Result<Vec<ListedIds<'r>>> {
        for (event, _) in &self.histories {
            definition.require_event(event)?;
        }
        let mut lists = Vec::with_capacity(recipe.lists.len());
        for blank in &recipe.lists {
            let name = &blank.name["@".len()..];
            let given = self.histories.iter().find(|(event, _)| *event == name.as_bytes());
            lists.push(match (given, shopper) {
                _ if name == ITEMS => ListedIds::given(&blank.name, self.items.iter().collect()),
                (Some((_, ids)), _) => ListedIds::given(&blank.name, ids.iter().collect()),
                (None, Some(shopper)) => ListedIds::of_history(&blank.name, shopper, blank.most),
                (None, None) => ListedIds::given(&blank.name, IdList::default()),
            });
        }
        Ok(lists)
    }

    fn parameter(&self, name: &[u8]) -> Option<&'a [u8]> {
        let given = self.attributes.parameters.iter().find(|(given, _)| given.as_ref() == name);
        given.map(|&(_, value)| value.as_ref())
    }

    /// The text for a slot that stands for one id. The call's parameters come before the recipe's own.
    fn id_for(&self, slot: &'a Slot, recipe: &'a Recipe) -> Option<&'a [u8]> {
        match slot {
            Slot::Text(text) => Some(text),
            Slot::Item => self.items.first().map(A::as_ref),
            Slot::Parameter(name) => {
                self.parameter(name).or_else(|| self.id_for(recipe.default_of(name)?, recipe))
            }
            Slot::Key(_) | Slot::List(_) => None,
        }
    }

    /// Makes the query for this call. `keys` has a name for each of the recipe's keys, and `lists` is what
    /// [`Self::lists_for`] gave.
    pub fn fill<K: AsRef<[u8]>>(
        &self,
        recipe: &'a Recipe,
        keys: &'a [K],
        lists: &'a [ListedIds<'a>],
    ) -> Result<RecommendQuery<Filled<'a, K>>> {
        if let Some(name) = recipe.parameters.iter().find(|name| self.parameter(name.as_bytes()).is_none()) {
            fail!("{} needs PARAM {name}", recipe.setting.place);
        }
        let lacks_items = || error!("{} needs ITEMS, with at least one id", recipe.setting.place);
        let mut query =
            recipe.filled(keys, lists, |slot| self.id_for(slot, recipe).ok_or_else(lacks_items))?;
        query.drop_repeated_pins();

        let text = |word: &'a A| Filled::Text(word.as_ref());
        let parameters = &mut query.attributes.parameters;
        parameters.retain(|(name, _)| self.parameter(name.as_ref()).is_none());
        parameters.extend(self.attributes.parameters.iter().map(|&(name, value)| (text(name), text(value))));
        for ids in &self.excluded {
            query.filters.exclude(ids.iter().map(text));
        }
        query.count = self.count.unwrap_or(query.count);
        if self.with_scores || self.explain || self.why.is_some() {
            query.explain = self.explain || self.why.is_some();
            query.with_scores = !query.explain;
        }
        query.attributes.are_shown |= self.attributes.are_shown;
        query.as_json |= self.as_json;
        Ok(query)
    }
}

impl Recipe {
    fn filled<'a, K>(
        &'a self,
        keys: &'a [K],
        lists: &'a [ListedIds<'a>],
        id_for: impl Fn(&'a Slot) -> Result<&'a [u8]>,
    ) -> Result<RecommendQuery<Filled<'a, K>>> {
        self.query.converted(|slot, _| {
            Ok(match slot {
                Slot::Key(at) => Filled::Key(&keys[*at]),
                Slot::List(at) => Filled::List(&lists[*at]),
                Slot::Text(text) => Filled::Text(text),
                Slot::Item | Slot::Parameter(_) => Filled::Text(id_for(slot)?),
            })
        })
    }

    /// Lends `check` the query with every blank empty, which is enough to open its keys. It has no `FILTER` and no
    /// `FACTOR`, since those may need parameters; [`Self::check_expressions`] is for them.
    pub fn with_empty_blanks<K>(
        &self,
        keys: &[K],
        check: impl FnOnce(&RecommendQuery<Filled<K>>) -> Result<()>,
    ) -> Result<()> {
        let lists: Vec<_> =
            self.lists.iter().map(|blank| ListedIds::given(&blank.name, IdList::default())).collect();
        let mut query = self.filled(keys, &lists, |_| Ok(b""))?;
        (query.attributes.filter, query.factor) = (None, None);
        check(&query)
    }
}
