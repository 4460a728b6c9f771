//! `AMONG`, `EXCLUDE`, `NOTIN` and `IN`, which several commands take.

use crate::keys::{WholeReads, add_filter};
use crate::settings::MAX_FILTER_STEPS;
use reco_base::error::{Result, fail};
use reco_core::list::Filters;
use reco_server::{Access, Args, Call, Text};

const MOST_FILTER_KEYS: usize = 64;

#[derive(Default)]
pub struct FilterArgs<'a> {
    among: Option<&'a [Text]>,
    excluded: Vec<&'a [Text]>,
    /// Each key, and whether it is an `IN`.
    keys: Vec<(&'a Text, bool)>,
}

impl<'a> FilterArgs<'a> {
    /// Takes one filter if one comes next.
    pub fn take(&mut self, args: &mut Args<'a>) -> Result<bool> {
        if args.option("AMONG")? {
            self.among = Some(args.counted("AMONG")?);
        } else if args.keyword("EXCLUDE") {
            self.excluded.push(args.counted("EXCLUDE")?);
        } else if args.keyword("IN") {
            self.add_key(args.key("IN", Access::Read)?, true)?;
        } else {
            return self.take_not_in(args);
        }
        Ok(true)
    }

    /// The same, for a command that has only `NOTIN`.
    pub fn take_not_in(&mut self, args: &mut Args<'a>) -> Result<bool> {
        if !args.keyword("NOTIN") {
            return Ok(false);
        }
        self.add_key(args.key("NOTIN", Access::Read)?, false)?;
        Ok(true)
    }

    fn add_key(&mut self, key: &'a Text, inside: bool) -> Result<()> {
        if self.keys.len() == MOST_FILTER_KEYS {
            fail!("NOTIN and IN may name at most {MOST_FILTER_KEYS} keys");
        }
        self.keys.push((key, inside));
        Ok(())
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.among.is_none() && self.excluded.is_empty() && self.keys.is_empty()
    }

    #[inline]
    pub fn open(&self, call: &'a Call, whole_reads: &mut WholeReads) -> Result<Filters<'a>> {
        let mut filters = Filters::within(MAX_FILTER_STEPS.get() as usize);
        if let Some(ids) = self.among {
            filters.keep_only(ids.iter().map(Text::bytes));
        }
        for ids in &self.excluded {
            filters.exclude(ids.iter().map(Text::bytes));
        }
        for &(name, inside) in &self.keys {
            add_filter(&mut filters, call.read(name), inside, whole_reads)?;
        }
        Ok(filters)
    }
}
