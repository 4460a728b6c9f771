//! Opens the keys that one source of a recommendation names.

use crate::keys::{KeyWord, ListKey, RowsKey, SeedIds, ViewKey};
use reco_base::error::Result;
use reco_core::query::SourceQuery;
use reco_core::recommend::Source;
use reco_core::shop::ListedIds;
use reco_core::work::Work;
use reco_server::Call;

/// The open key of a source: a single list, an index, or a catalogue that stands for either. A shop's recipe can
/// also have a blank in place of a list.
enum OpenKey<'a> {
    List(ListKey<'a>),
    Rows(RowsKey<'a>),
    Catalog(ViewKey<'a>),
    Blank(&'a ListedIds<'a>),
}

/// A source with its key open and its seeds read. It holds all that the blend's [`Source`] borrows.
pub struct OpenSource<'a, W> {
    query: &'a SourceQuery<W>,
    key: OpenKey<'a>,
    seeds: SeedIds<'a, W>,
}

impl<'a, W: KeyWord> OpenSource<'a, W> {
    pub fn open(call: &'a Call, query: &'a SourceQuery<W>, work: &'a Work) -> Result<Self> {
        let key = match (query.key.list(), &query.view) {
            (Some(list), _) => OpenKey::Blank(list),
            (None, Some(view)) => {
                let key = ViewKey::open(call, query.key.key()?, view, work);
                key.check()?;
                OpenKey::Catalog(key)
            }
            (None, None) if query.reads_rows() => {
                OpenKey::Rows(RowsKey::open(call, query.key.key()?, query.label.as_deref())?)
            }
            (None, None) => OpenKey::List(ListKey::open(call, query.key.key()?, query.ago)?),
        };
        Ok(Self { query, key, seeds: SeedIds::read(call, query.seeds(), work)? })
    }

    pub fn source(&self) -> Source<'_> {
        match &self.key {
            OpenKey::List(list) => self.query.of_list(list),
            OpenKey::Rows(rows) => self.query.of_rows(rows, self.seeds.ids()),
            OpenKey::Catalog(rows) if self.query.reads_rows() => self.query.of_rows(rows, self.seeds.ids()),
            OpenKey::Catalog(list) => self.query.of_list(list),
            OpenKey::Blank(list) => self.query.of_list(*list),
        }
    }
}
