//! Parses `ATTRS`, `WITHATTRS`, `FILTER` and `PARAM`, which several commands take.

use super::word::{Convert, Role, Word};
use crate::catalog::{CatalogFields, Filter};
use crate::expression::{self, Expression, Fields, Rule, is_parameter_name};
use crate::list::Filters;
use reco_base::args::{Access, Args};
use reco_base::error::{Result, error, fail, quoted};
use smallvec::SmallVec;
use std::rc::Rc;

const MOST_PARAMETERS: usize = 256;

/// The options of a call that name the key with the items' attributes, and say what is done with the attributes.
pub struct AttributeOptions<W> {
    /// The key that `ATTRS` names.
    pub key: Option<W>,
    /// Whether the reply has each item's attributes, as `WITHATTRS` asks.
    pub are_shown: bool,
    /// The text of the `FILTER` expression.
    pub filter: Option<W>,
    /// Each `PARAM`'s name and value.
    pub parameters: Vec<(W, W)>,
}

impl<W> Default for AttributeOptions<W> {
    fn default() -> Self {
        Self { key: None, are_shown: false, filter: None, parameters: Vec::new() }
    }
}

/// Unwraps what the `ATTRS` key was opened as. If the call has no `ATTRS`, it fails with an error that `option` needs
/// one.
pub fn require_attributes<T>(attributes: Option<T>, option: &str) -> Result<T> {
    attributes.ok_or_else(|| error!("{option} needs ATTRS"))
}

impl<'a, W: Word<'a>> AttributeOptions<W> {
    /// Takes `ATTRS`, `WITHATTRS`, `FILTER` or `PARAM` if one comes next, and gives whether it did.
    pub fn take(&mut self, args: &mut Args<'a, W::Argument>) -> Result<bool> {
        Ok(self.take_for_filtering(args)? || self.take_for_showing(args)?)
    }

    /// Takes `ATTRS` or `WITHATTRS` if one comes next, and gives whether it did.
    pub fn take_for_showing(&mut self, args: &mut Args<'a, W::Argument>) -> Result<bool> {
        if !args.option("WITHATTRS")? {
            return self.take_key(args);
        }
        self.are_shown = true;
        Ok(true)
    }

    /// Takes `ATTRS`, `FILTER` or `PARAM` if one comes next, and gives whether it did.
    pub fn take_for_filtering(&mut self, args: &mut Args<'a, W::Argument>) -> Result<bool> {
        if args.option("FILTER")? {
            self.filter = Some(W::keep(args.text("FILTER")?));
        } else if args.keyword("PARAM") {
            self.take_parameter(args)?;
        } else {
            return self.take_key(args);
        }
        Ok(true)
    }

    fn take_key(&mut self, args: &mut Args<'a, W::Argument>) -> Result<bool> {
        let is_next = args.option("ATTRS")?;
        if is_next {
            self.key = Some(W::keep(args.key("ATTRS", Access::Read)?));
        }
        Ok(is_next)
    }

    /// Takes the name and the value that follow `PARAM`.
    pub fn take_parameter(&mut self, args: &mut Args<'a, W::Argument>) -> Result<()> {
        let name = W::keep(args.text("PARAM")?);
        if !is_parameter_name(name.as_ref()) {
            fail!("PARAM's name must be letters, digits and '_', without the $, not {}", quoted(&name));
        }
        if self.parameters.iter().any(|(earlier, _)| earlier.as_ref() == name.as_ref()) {
            fail!("PARAM {} is given twice", quoted(&name));
        }
        if self.parameters.len() == MOST_PARAMETERS {
            fail!("PARAM may be given at most {MOST_PARAMETERS} times");
        }
        self.parameters.push((name, W::keep(args.text("PARAM")?)));
        Ok(())
    }
}

impl<W> AttributeOptions<W> {
    pub(super) fn converted<'q, V>(
        &'q self,
        convert: &mut impl Convert<'q, W, V>,
    ) -> Result<AttributeOptions<V>> {
        let key = convert.optional(&self.key, Role::Key)?;
        let filter = convert.optional(&self.filter, Role::Expression)?;
        let mut parameters = Vec::new();
        for (name, value) in &self.parameters {
            parameters.push((convert(name, Role::Name)?, convert(value, Role::Id)?));
        }
        Ok(AttributeOptions { key, are_shown: self.are_shown, filter, parameters })
    }
}

impl<W: AsRef<[u8]>> AttributeOptions<W> {
    /// Parses an expression, with the call's `PARAM` values for its parameters. `option` is the option that gave the
    /// text, which errors name.
    pub(super) fn expression<'q>(&'q self, option: &str, text: &'q W) -> Result<Expression<'q>> {
        let parameters: SmallVec<[_; 4]> =
            self.parameters.iter().map(|(name, value)| (name.as_ref(), value.as_ref())).collect();
        expression::parse(option, text.as_ref(), &parameters)
    }

    /// Adds the call's `FILTER` to `filters`, if it has one. `fields` are the attributes in the `ATTRS` key, or `None`
    /// if the call names no such key.
    #[inline]
    pub fn add_filter<'q>(&'q self, fields: Option<&'q dyn Fields>, filters: &mut Filters<'q>) -> Result<()> {
        let Some(text) = &self.filter else { return Ok(()) };
        let expression = self.expression("FILTER", text)?;
        let fields = require_attributes(fields, "FILTER")?;
        if fields.has_no_items() {
            filters.keep_only([]);
        } else {
            filters.require(Rule::new("FILTER", expression, fields)?, true);
        }
        Ok(())
    }

    /// Does what [`Self::add_filter`] does, if the `ATTRS` key holds a catalogue. It also gives the filter, for a list
    /// of that same catalogue to use.
    pub fn add_catalog_filter<'q>(
        &'q self,
        fields: &'q CatalogFields<'q>,
        filters: &mut Filters<'q>,
    ) -> Result<Option<Rc<Filter<'q>>>> {
        let Some(text) = self.filter.as_ref().filter(|_| !fields.table.is_blank()) else {
            return self.add_filter(Some(fields), filters).map(|()| None);
        };
        let filter = Rc::new(Filter::new(self.expression("FILTER", text)?, fields)?);
        filters.require(filter.clone(), true);
        Ok(Some(filter))
    }
}
