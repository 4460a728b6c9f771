//! Opens the keys that one source of a recommendation names.

use crate::keys::{ListKey, RowsKey, SeedIds};
use reco_base::error::Result;
use reco_core::query::SourceQuery;
use reco_core::recommend::Source;
use reco_core::work::Work;
use reco_server::{Call, Text};

/// The open key of a source: a single list, or an index with the seeds whose rows are read.
enum OpenKey<'a> {
    List(ListKey<'a>),
    Rows(RowsKey<'a>, SeedIds<'a>),
}

/// A source with its key open and its seeds read. It holds all that the blend's [`Source`] borrows.
pub struct OpenSource<'a> {
    query: &'a SourceQuery<&'a Text>,
    key: OpenKey<'a>,
}

impl<'a> OpenSource<'a> {
    pub fn open(call: &'a Call, query: &'a SourceQuery<&'a Text>, work: &Work) -> Result<Self> {
        if !query.reads_rows() {
            return Ok(Self { query, key: OpenKey::List(ListKey::open(call, query.key)?) });
        }
        let rows = RowsKey::open(call, query.key, query.label.as_deref())?;
        let seeds = match query.seeds() {
            Some(seeds) => SeedIds::read(call, seeds, work)?,
            None => SeedIds::default(),
        };
        Ok(Self { query, key: OpenKey::Rows(rows, seeds) })
    }

    pub fn source(&self) -> Source<'_> {
        match &self.key {
            OpenKey::List(list) => self.query.of_list(list),
            OpenKey::Rows(rows, seeds) => self.query.of_rows(rows, seeds.ids()),
        }
    }
}
