//! Opens a catalogue as the ranked list of `BY`, or as the index of `ALIKE`.

use super::lookups::count_lookups;
use crate::types::live_table;
use reco_base::error::Result;
use reco_core::catalog::{Alike, Filter, Ordered, Table};
use reco_core::list::{Empty, ReadList, Rows};
use reco_core::query::CatalogView;
use reco_core::recommend::LazyList;
use reco_core::work::Work;
use reco_server::{Call, SharedKey, Text};

/// An open key that holds a catalogue, with the view that a call takes of it. A missing key has no items.
pub struct ViewKey<'a> {
    key: SharedKey<'a>,
    view: CatalogView<&'a [u8]>,
    work: &'a Work,
}

impl<'a> ViewKey<'a> {
    pub fn open(
        call: &'a Call,
        name: &'a Text,
        view: &'a CatalogView<impl AsRef<[u8]>>,
        work: &'a Work,
    ) -> Self {
        Self { key: call.read(name), view: view.as_bytes(), work }
    }

    fn table(&self) -> Result<Option<&Table>> {
        live_table(&self.key, "a catalogue, which BY and ALIKE need")
    }

    /// Fails if the key holds no catalogue, or one whose fields do not suit the view. A source is checked with this
    /// before it is read, so that a mistake in a fallback shows on the first call.
    pub fn check(&self) -> Result<()> {
        match (self.table()?, &self.view) {
            (None, _) => Ok(()),
            (Some(table), &CatalogView::By { field, is_ascending }) => {
                Ordered::new(table, field, is_ascending, None, self.work).map(drop)
            }
            (Some(table), CatalogView::Alike(fields)) => Alike::new(table, fields, self.work).map(drop),
        }
    }

    /// Lends `read` the list of `BY`. `filter` is the call's `FILTER`, if that is over any catalogue.
    pub fn read_ordered(&self, filter: Option<&Filter>, read: ReadList) -> Result<()> {
        let table = self.table()?;
        count_lookups(table.is_some(), 1);
        match (table, &self.view) {
            (Some(table), &CatalogView::By { field, is_ascending }) => {
                read(&Ordered::new(table, field, is_ascending, filter, self.work)?)
            }
            _ => read(&Empty),
        }
    }
}

impl LazyList for ViewKey<'_> {
    fn read_list(&self, read: ReadList) -> Result<()> {
        self.read_ordered(None, read)
    }
}

impl Rows for ViewKey<'_> {
    fn read_row(&self, id: &[u8], read: ReadList) -> Result<bool> {
        let found = match (self.table()?, &self.view) {
            (Some(table), CatalogView::Alike(fields)) => {
                Alike::new(table, fields, self.work)?.read_row(id, read)?
            }
            _ => false,
        };
        count_lookups(found, 1);
        Ok(found)
    }
}
