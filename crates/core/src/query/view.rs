//! Parses `BY` and `ALIKE`, which say how a catalogue is read.

use super::word::Word;
use reco_base::args::Args;
use reco_base::error::{Result, fail};

/// What a call makes of a catalogue.
pub enum CatalogView<W> {
    /// `BY`: a ranked list in the order of a field.
    By { field: W, is_ascending: bool },
    /// `ALIKE`: an index of the items that share values in these fields, which have commas between them.
    Alike(W),
}

impl<'a, W: Word<'a>> CatalogView<W> {
    /// Takes `BY field [ASC]` or `ALIKE fields` if one comes next.
    #[inline]
    pub fn take(args: &mut Args<'a, W::Argument>) -> Result<Option<Self>> {
        if args.keyword("BY") {
            Ok(Some(Self::By { field: W::keep(args.text("BY")?), is_ascending: args.keyword("ASC") }))
        } else if args.keyword("ALIKE") {
            Ok(Some(Self::Alike(W::keep(args.text("ALIKE")?))))
        } else {
            Ok(None)
        }
    }
}

impl<W> CatalogView<W> {
    /// Fails unless the view suits a call that picks rows, or one that does not, and that may name a version.
    /// `row_options` are the options that pick rows, for the error.
    pub fn require_fit(&self, picks_rows: bool, has_version: bool, row_options: &str) -> Result<()> {
        match (self, picks_rows) {
            _ if has_version => fail!("a catalogue has no VERSION"),
            (Self::By { .. }, true) => fail!("BY makes one list, so it cannot be used with {row_options}"),
            (Self::Alike(_), false) => fail!("ALIKE needs {row_options}"),
            _ => Ok(()),
        }
    }
}

impl<W: AsRef<[u8]>> CatalogView<W> {
    /// The same view, with the names of its fields as plain bytes.
    pub fn as_bytes(&self) -> CatalogView<&[u8]> {
        match self {
            Self::By { field, is_ascending } => {
                CatalogView::By { field: field.as_ref(), is_ascending: *is_ascending }
            }
            Self::Alike(fields) => CatalogView::Alike(fields.as_ref()),
        }
    }
}
