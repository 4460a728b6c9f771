//! `ATTRS`, `WITHATTRS`, `FILTER` and `PARAM`, which several commands take.

use crate::keys::{AttributesKey, Matching};
use reco_base::error::{Result, fail, quoted};
use reco_core::expression::{self, Expression, Parameter, is_parameter_name};
use reco_core::list::Filters;
use reco_server::{Access, Args, Call, Text};

const MOST_PARAMETERS: usize = 256;

#[derive(Default)]
pub struct AttributeArgs<'a> {
    key: Option<&'a Text>,
    are_shown: bool,
    filter: Option<&'a [u8]>,
    parameters: Vec<Parameter<'a>>,
}

impl<'a> AttributeArgs<'a> {
    fn take_key(&mut self, args: &mut Args<'a>) -> Result<bool> {
        let is_next = args.option("ATTRS")?;
        if is_next {
            self.key = Some(args.key("ATTRS", Access::Read)?);
        }
        Ok(is_next)
    }

    /// Takes `ATTRS` or `WITHATTRS` if one comes next.
    pub fn take_for_showing(&mut self, args: &mut Args<'a>) -> Result<bool> {
        if !args.option("WITHATTRS")? {
            return self.take_key(args);
        }
        self.are_shown = true;
        Ok(true)
    }

    /// Takes `ATTRS`, `FILTER` or `PARAM` if one comes next.
    pub fn take_for_filtering(&mut self, args: &mut Args<'a>) -> Result<bool> {
        if args.option("FILTER")? {
            self.filter = Some(args.bytes("FILTER")?);
        } else if args.keyword("PARAM") {
            self.take_parameter(args)?;
        } else {
            return self.take_key(args);
        }
        Ok(true)
    }

    /// Takes any of the four if one comes next.
    pub fn take(&mut self, args: &mut Args<'a>) -> Result<bool> {
        Ok(self.take_for_filtering(args)? || self.take_for_showing(args)?)
    }

    fn take_parameter(&mut self, args: &mut Args<'a>) -> Result<()> {
        let name = args.bytes("PARAM")?;
        if !is_parameter_name(name) {
            fail!("PARAM's name must be letters, digits and '_', without the $, not {}", quoted(name));
        }
        if self.parameters.iter().any(|&(earlier, _)| earlier == name) {
            fail!("PARAM {} is given twice", quoted(name));
        }
        if self.parameters.len() == MOST_PARAMETERS {
            fail!("PARAM may be given at most {MOST_PARAMETERS} times");
        }
        self.parameters.push((name, args.bytes("PARAM")?));
        Ok(())
    }

    /// `what` is the option that took the text.
    pub fn expression(&self, what: &str, text: &'a [u8]) -> Result<Expression<'a>> {
        expression::parse(what, text, &self.parameters)
    }

    #[inline]
    pub fn open(&'a self, call: &'a Call) -> Result<Attributes<'a>> {
        let key = match self.key {
            Some(name) => Some(AttributesKey::open(call, name)?),
            None => None,
        };
        Ok(Attributes { args: self, key })
    }
}

pub struct Attributes<'a> {
    args: &'a AttributeArgs<'a>,
    key: Option<AttributesKey<'a>>,
}

impl<'a> Attributes<'a> {
    pub fn key_for(&self, option: &str) -> Result<&AttributesKey<'a>> {
        let Some(key) = &self.key else { fail!("{option} needs ATTRS") };
        Ok(key)
    }

    /// The key, if the reply is to have attributes.
    #[inline]
    pub fn shown(&self) -> Result<Option<&AttributesKey<'a>>> {
        if self.args.are_shown { self.key_for("WITHATTRS").map(Some) } else { Ok(None) }
    }

    /// Adds `FILTER`, if it was given.
    #[inline]
    pub fn add_filter(&'a self, filters: &mut Filters<'a>) -> Result<()> {
        let Some(text) = self.args.filter else { return Ok(()) };
        let (expression, key) = (self.args.expression("FILTER", text)?, self.key_for("FILTER")?);
        if key.is_missing() {
            filters.keep_only([]);
        } else {
            filters.require(Matching { attributes: key, expression }, true);
        }
        Ok(())
    }
}
