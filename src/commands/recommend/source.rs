//! Opens the keys that one source of a recommendation names.

use crate::keys::{ListKey, RowsKey, SeedIds, ViewKey};
use reco_base::error::Result;
use reco_core::query::SourceQuery;
use reco_core::recommend::Source;
use reco_core::work::Work;
use reco_server::{Call, Text};

/// The open key of a source: a single list, an index, or a catalogue that stands for either.
enum OpenKey<'a> {
    List(ListKey<'a>),
    Rows(RowsKey<'a>),
    Catalog(ViewKey<'a>),
}

/// A source with its key open and its seeds read. It holds all that the blend's [`Source`] borrows.
pub struct OpenSource<'a> {
    query: &'a SourceQuery<&'a Text>,
    key: OpenKey<'a>,
    seeds: SeedIds<'a>,
}

impl<'a> OpenSource<'a> {
    pub fn open(call: &'a Call, query: &'a SourceQuery<&'a Text>, work: &'a Work) -> Result<Self> {
        let key = match &query.view {
            Some(view) => {
                let key = ViewKey::open(call, query.key, view, work);
                key.check()?;
                OpenKey::Catalog(key)
            }
            None if query.reads_rows() => {
                OpenKey::Rows(RowsKey::open(call, query.key, query.label.as_deref())?)
            }
            None => OpenKey::List(ListKey::open(call, query.key, query.ago)?),
        };
        let seeds = match query.seeds() {
            Some(seeds) => SeedIds::read(call, seeds, work)?,
            None => SeedIds::default(),
        };
        Ok(Self { query, key, seeds })
    }

    pub fn source(&self) -> Source<'_> {
        match &self.key {
            OpenKey::List(list) => self.query.of_list(list),
            OpenKey::Rows(rows) => self.query.of_rows(rows, self.seeds.ids()),
            OpenKey::Catalog(rows) if self.query.reads_rows() => self.query.of_rows(rows, self.seeds.ids()),
            OpenKey::Catalog(list) => self.query.of_list(list),
        }
    }
}
