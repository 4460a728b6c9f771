//! Parses `AMONG`, `EXCLUDE`, `NOTIN` and `IN`, which several commands take.

use super::word::{Convert, Role, Word};
use crate::list::Filters;
use crate::work::Work;
use reco_base::args::{Access, Args};
use reco_base::error::{Result, fail};

const MOST_FILTER_KEYS: usize = 64;

/// The options that say which ids may be in a reply, by naming the ids or keys that hold them.
pub struct FilterOptions<W> {
    /// The ids of `AMONG`, if it was given.
    among: Option<Vec<W>>,
    /// The ids of all `EXCLUDE` options together. `None` if there was no such option.
    excluded: Option<Vec<W>>,
    /// The keys to filter by, each with true for `IN` or false for `NOTIN`.
    keys: Vec<(W, bool)>,
}

impl<W> Default for FilterOptions<W> {
    fn default() -> Self {
        Self { among: None, excluded: None, keys: Vec::new() }
    }
}

impl<'a, W: Word<'a>> FilterOptions<W> {
    /// Takes `AMONG`, `EXCLUDE`, `IN` or `NOTIN` if one comes next, and gives whether it did.
    pub fn take(&mut self, args: &mut Args<'a, W::Argument>) -> Result<bool> {
        if args.option("AMONG")? {
            self.among = Some(W::keep_all(args.counted("AMONG")?));
        } else if args.keyword("EXCLUDE") {
            self.exclude(args.counted("EXCLUDE")?.iter().map(W::keep));
        } else if args.keyword("IN") {
            self.add_key(W::keep(args.key("IN", Access::Read)?), true)?;
        } else {
            return self.take_not_in(args);
        }
        Ok(true)
    }

    /// Takes `NOTIN` if it comes next, and gives whether it did. It is the only filter option of the feed commands.
    pub fn take_not_in(&mut self, args: &mut Args<'a, W::Argument>) -> Result<bool> {
        if !args.keyword("NOTIN") {
            return Ok(false);
        }
        self.add_key(W::keep(args.key("NOTIN", Access::Read)?), false)?;
        Ok(true)
    }
}

impl<W> FilterOptions<W> {
    /// The keys of `IN` and `NOTIN`, each with whether an id must be inside it.
    #[inline]
    pub fn keys(&self) -> &[(W, bool)] {
        &self.keys
    }

    /// Does what `EXCLUDE` does with these ids.
    pub fn exclude(&mut self, ids: impl IntoIterator<Item = W>) {
        self.excluded.get_or_insert_default().extend(ids);
    }

    /// Does what `IN` does with this key if `inside` is true, and otherwise what `NOTIN` does.
    pub fn add_key(&mut self, key: W, inside: bool) -> Result<()> {
        if self.keys.len() == MOST_FILTER_KEYS {
            fail!("NOTIN and IN may name at most {MOST_FILTER_KEYS} keys");
        }
        self.keys.push((key, inside));
        Ok(())
    }

    pub(super) fn converted<'q, V>(
        &'q self,
        convert: &mut impl Convert<'q, W, V>,
    ) -> Result<FilterOptions<V>> {
        let mut named =
            |ids: &'q Option<Vec<W>>| ids.as_ref().map(|ids| convert.all(ids, Role::Id)).transpose();
        let (among, excluded) = (named(&self.among)?, named(&self.excluded)?);
        let keys = self.keys.iter().map(|(key, inside)| Ok((convert(key, Role::Ids(usize::MAX))?, *inside)));
        Ok(FilterOptions { among, excluded, keys: keys.collect::<Result<_>>()? })
    }
}

impl<W: AsRef<[u8]>> FilterOptions<W> {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.among.is_none() && self.excluded.is_none() && self.keys.is_empty()
    }

    /// Makes the filters of `AMONG` and `EXCLUDE`, which count against `work`. The caller must open the
    /// keys that [`Self::keys`] gives, and add them.
    #[inline]
    pub fn of_named_ids<'q>(&'q self, work: &'q Work) -> Filters<'q> {
        let mut filters = Filters::new(work);
        if let Some(ids) = &self.among {
            filters.keep_only(ids.iter().map(W::as_ref));
        }
        if let Some(ids) = &self.excluded {
            filters.exclude(ids.iter().map(W::as_ref));
        }
        filters
    }

    /// Gives `EXCLUDE` or `AMONG` if that option rules the id out.
    pub fn option_against(&self, id: &[u8]) -> Option<&'static str> {
        let names = |ids: &Vec<W>| ids.iter().any(|named| named.as_ref() == id);
        if self.excluded.as_ref().is_some_and(names) {
            Some("EXCLUDE")
        } else if self.among.as_ref().is_some_and(|among| !names(among)) {
            Some("AMONG")
        } else {
            None
        }
    }
}
