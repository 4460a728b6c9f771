//! Parses all the arguments of `RECO.RECOMMEND`, and turns them into a blend once their keys are open.

use super::attributes::{AttributeOptions, require_attributes};
use super::filters::FilterOptions;
use super::source::SourceQuery;
use super::word::{Convert, Role, Word};
use crate::expression::{Fields, GroupField, Rule};
use crate::list::Filters;
use crate::recommend::{Blend, DEFAULT_COUNT, Factor, GroupCap, Groups, Merge, Pin, Source};
use reco_base::args::{Access, Args};
use reco_base::error::{Result, fail, quoted};

const MOST_SOURCES: usize = 32;
const MOST_CAPS: usize = 16;
const MOST_PINS: usize = 256;

/// Where a cap finds the groups that an item is in.
pub enum Grouping<W> {
    /// In the hash with this name, from id to group, as `PERGROUP` asks.
    Hash(W),
    /// In the field of the item's attributes that has this name, as `PERFIELD` asks.
    Field(W),
}

/// A call of `RECO.RECOMMEND`, parsed and checked, with none of its keys opened.
pub struct RecommendQuery<W> {
    pub sources: Vec<SourceQuery<W>>,
    /// The method that `MERGE` names, if it was given.
    merge: Option<Merge>,
    normalize: bool,
    pub filters: FilterOptions<W>,
    pub attributes: AttributeOptions<W>,
    /// The text of the `FACTOR` expression.
    pub factor: Option<W>,
    /// Each cap, with the most items that any one of its groups may have in the result.
    pub caps: Vec<(Grouping<W>, usize)>,
    /// Each pin's place and id.
    pins: Vec<(usize, W)>,
    offset: usize,
    pub count: usize,
    pub with_scores: bool,
    pub explain: bool,
    pub as_json: bool,
}

impl<'a, W: Word<'a>> RecommendQuery<W> {
    /// Parses all the arguments that are left, from the key of the first source on.
    pub fn parse(args: &mut Args<'a, W::Argument>) -> Result<Self> {
        Self::parse_over(args, None)
    }

    /// Does what [`Self::parse`] does, with `catalog` as the default of `ATTRS`.
    pub fn parse_over(args: &mut Args<'a, W::Argument>, catalog: Option<W>) -> Result<Self> {
        let mut query = Self {
            sources: Vec::new(),
            merge: None,
            normalize: false,
            filters: FilterOptions::default(),
            attributes: AttributeOptions::default(),
            factor: None,
            caps: Vec::new(),
            pins: Vec::new(),
            offset: 0,
            count: DEFAULT_COUNT,
            with_scores: false,
            explain: false,
            as_json: false,
        };
        let mut source = SourceQuery::start(args, "key")?;
        // Since the current source's key, the first option that belongs to the whole call, such as `COUNT`.
        let mut option_of_the_call = None;
        // The first source option that came after such an option, as `MINSCORE` does in `a ELSE b COUNT 5 MINSCORE 1`.
        // It is held with that earlier option and with its source's position, for the error.
        let mut misplaced = None;
        while let Some(word) = args.peek() {
            if let Some(joint) = ["AND", "ELSE"].into_iter().find(|joint| args.keyword(joint)) {
                query.sources.push(source);
                source = SourceQuery::start(args, joint)?;
                option_of_the_call = None;
                if query.sources.len() == MOST_SOURCES {
                    fail!("AND and ELSE may join at most {MOST_SOURCES} sources");
                }
            } else if source.take(args)? {
                if let Some(earlier) = option_of_the_call {
                    misplaced.get_or_insert((word, earlier, query.sources.len()));
                }
            } else {
                if !query.filters.take(args)? && !query.attributes.take(args)? {
                    query.take_option(args)?;
                }
                option_of_the_call.get_or_insert(word);
            }
        }
        query.sources.push(source);
        if let Some((option, earlier, source)) = misplaced
            && query.sources.len() > 1
        {
            let [option, earlier] =
                [option, earlier].map(|word| String::from_utf8_lossy(word).to_uppercase());
            fail!(
                "{option} is an option of one source, and here it would apply to {} alone; put it after the key of \
                 each source that it is for, and before {earlier}, which is an option of the whole call",
                quoted(&query.sources[source].key)
            );
        }
        args.exclusive("WITHSCORES", "EXPLAIN")?;
        query.sources.iter().try_for_each(SourceQuery::require_rows_for_their_options)?;
        if query.attributes.key.is_none() {
            let first_catalog = query.sources.iter().find(|source| source.view.is_some());
            query.attributes.key = catalog.or_else(|| first_catalog.map(|source| source.key.clone()));
        }
        if query.merge == Some(Merge::Interleave) {
            query.require_fit_for_interleaving()?;
        }
        Ok(query)
    }

    /// Takes one option of the whole call that is not about filters or attributes, and fails on any other word.
    fn take_option(&mut self, args: &mut Args<'a, W::Argument>) -> Result<()> {
        if args.option("COUNT")? {
            self.count = args.count("COUNT")?;
        } else if args.option("OFFSET")? {
            self.offset = args.count("OFFSET")?;
        } else if args.option("MERGE")? {
            let merges = [
                ("SUM", Merge::Sum),
                ("MAX", Merge::Max),
                ("RRF", Merge::Rrf),
                ("INTERLEAVE", Merge::Interleave),
            ];
            self.merge = Some(args.choice("MERGE", &merges)?);
        } else if args.option("NORMALIZE")? {
            self.normalize = true;
        } else if args.keyword("PERGROUP") {
            let hash = W::keep(args.key("PERGROUP", Access::Read)?);
            self.add_cap(Grouping::Hash(hash), args.count("PERGROUP's max")?)?;
        } else if args.keyword("PERFIELD") {
            let field = W::keep(args.text("PERFIELD")?);
            self.add_cap(Grouping::Field(field), args.count("PERFIELD's max")?)?;
        } else if args.option("FACTOR")? {
            self.factor = Some(W::keep(args.text("FACTOR")?));
        } else if args.keyword("PIN") {
            self.add_pin(args.count("PIN's place")?, W::keep(args.text("PIN")?))?;
        } else if args.option("WITHSCORES")? {
            self.with_scores = true;
        } else if args.option("EXPLAIN")? {
            self.explain = true;
        } else if args.option("JSON")? {
            self.as_json = true;
        } else {
            return Err(args.unexpected());
        }
        Ok(())
    }
}

impl<W> RecommendQuery<W> {
    /// Makes the same query with another form of each word. That is how a stored query's blanks are filled.
    pub fn converted<'q, V>(
        &'q self,
        mut convert: impl FnMut(&'q W, Role) -> Result<V>,
    ) -> Result<RecommendQuery<V>> {
        let mut sources = Vec::with_capacity(self.sources.len());
        for source in &self.sources {
            sources.push(source.converted(&mut convert)?);
        }
        let filters = self.filters.converted(&mut convert)?;
        let attributes = self.attributes.converted(&mut convert)?;
        let factor = convert.optional(&self.factor, Role::Expression)?;
        let mut caps = Vec::new();
        for (grouping, most) in &self.caps {
            let grouping = match grouping {
                Grouping::Hash(key) => Grouping::Hash(convert(key, Role::Key)?),
                Grouping::Field(name) => Grouping::Field(convert(name, Role::Name)?),
            };
            caps.push((grouping, *most));
        }
        let pins = self.pins.iter().map(|(place, id)| Ok((*place, convert(id, Role::Id)?)));
        let pins = pins.collect::<Result<_>>()?;
        let Self { merge, normalize, offset, count, with_scores, explain, as_json, .. } = *self;
        Ok(RecommendQuery {
            sources,
            merge,
            normalize,
            filters,
            attributes,
            factor,
            caps,
            pins,
            offset,
            count,
            with_scores,
            explain,
            as_json,
        })
    }
}

impl<W: AsRef<[u8]>> RecommendQuery<W> {
    /// Keeps only the first pin of each id. Two blanks can be filled with the same id, which parsing cannot foresee.
    pub fn drop_repeated_pins(&mut self) {
        for (place, id) in std::mem::take(&mut self.pins) {
            if !self.pins.iter().any(|(_, earlier)| earlier.as_ref() == id.as_ref()) {
                self.pins.push((place, id));
            }
        }
    }

    fn add_cap(&mut self, grouping: Grouping<W>, most: usize) -> Result<()> {
        if self.caps.len() == MOST_CAPS {
            fail!("PERGROUP and PERFIELD may be given at most {MOST_CAPS} times");
        }
        self.caps.push((grouping, most));
        Ok(())
    }

    fn add_pin(&mut self, place: usize, id: W) -> Result<()> {
        if self.pins.len() == MOST_PINS {
            fail!("PIN may be given at most {MOST_PINS} times");
        }
        if self.pins.iter().any(|(other, _)| *other == place) {
            fail!("two PINs name the place {place}");
        }
        if self.pins.iter().any(|(_, other)| other.as_ref() == id.as_ref()) {
            fail!("two PINs name the id {}", quoted(&id));
        }
        self.pins.push((place, id));
        Ok(())
    }

    fn merged_sources(&self) -> impl Iterator<Item = &SourceQuery<W>> {
        self.sources.iter().filter(|source| !source.is_fallback)
    }

    /// Fails unless the query suits `MERGE INTERLEAVE`. Each weight must be a whole number, since it is the number of
    /// items in a turn. There must be no `FACTOR`, since the order does not come from scores.
    fn require_fit_for_interleaving(&self) -> Result<()> {
        let mut weights = self.merged_sources().filter_map(|source| source.weight);
        if weights.any(|weight| weight < 1.0 || weight.fract() != 0.0) {
            fail!("WEIGHT must be a whole number from 1 under MERGE INTERLEAVE");
        }
        if self.factor.is_some() {
            fail!("FACTOR and MERGE INTERLEAVE cannot be used together");
        }
        Ok(())
    }

    /// Makes the caps of `PERGROUP` and `PERFIELD`. `fields` are the attributes in the `ATTRS` key, if the call names
    /// one, and `open_hash` opens a key that `PERGROUP` names.
    pub fn caps<'q>(
        &'q self,
        fields: Option<&'q dyn Fields>,
        open_hash: impl Fn(&'q W) -> Result<Box<dyn Groups + 'q>>,
    ) -> Result<Vec<GroupCap<'q>>> {
        let mut caps = Vec::new();
        for (grouping, most) in &self.caps {
            let groups = match grouping {
                Grouping::Hash(key) => open_hash(key)?,
                Grouping::Field(name) => {
                    // The field's name may have a dot before it, as it does in an expression.
                    let name = name.as_ref().strip_prefix(b".").unwrap_or(name.as_ref());
                    Box::new(GroupField::new(name, require_attributes(fields, "PERFIELD")?)?)
                }
            };
            caps.push(GroupCap { groups, most: *most });
        }
        Ok(caps)
    }

    /// Parses the `FACTOR`, if one was given, and binds it to `fields`, which are the attributes in the `ATTRS` key.
    pub fn factor<'q>(&'q self, fields: Option<&'q dyn Fields>) -> Result<Option<impl Factor + 'q>> {
        let Some(text) = &self.factor else { return Ok(None) };
        let expression = self.attributes.expression("FACTOR", text)?;
        Ok(Some(Rule::new("FACTOR", expression, require_attributes(fields, "FACTOR")?)?))
    }

    /// Makes the blend that this query asks for. `sources` must have one source for each in `self.sources`, in the same
    /// order.
    pub fn blend<'q>(
        &'q self,
        sources: Vec<Source<'q>>,
        filters: &'q Filters<'q>,
        factor: Option<&'q dyn Factor>,
        caps: &'q [GroupCap<'q>],
    ) -> Blend<'q> {
        // Without `MERGE`, sources that score on different scales should still count alike.
        let normalizes_by_default = self.merge.is_none() && self.merged_sources().count() > 1;
        Blend {
            sources,
            merge: self.merge.unwrap_or(Merge::Sum),
            normalize: self.normalize || normalizes_by_default,
            filters,
            factor,
            caps,
            pins: self.pins.iter().map(|(place, id)| Pin { place: *place, id: id.as_ref() }).collect(),
            resting: None,
            offset: self.offset,
            count: self.count,
            explain: self.explain,
        }
    }
}
