//! The arguments and the parts of replies that the list commands share.

use crate::keys::{AttributesKey, ListKey, RowsKey, ViewKey};
use reco_base::error::{Result, fail};
use reco_base::reply::Writer;
use reco_core::catalog::Filter;
use reco_core::list::{Empty, End, Ranked, Ranking, ReadList, Rows, Ties};
use reco_core::query::{AttributeOptions, CatalogView};
use reco_core::work::Work;
use reco_server::{Access, Args, Call, Text};

/// The ranked list that a call names: a key and, if the key is an index, one of its rows.
pub struct ListName<'a> {
    pub key: &'a Text,
    /// The row's id, if the call gives `OF`.
    pub row: Option<&'a [u8]>,
    /// The label of the index's version to read, or `None` for the current version.
    pub label: Option<&'a str>,
    /// The call's `BY` or `ALIKE`, if the key is to be a catalogue.
    pub view: Option<CatalogView<&'a Text>>,
    /// The call's `AGO`, if the key is to be a periodic board.
    pub ago: Option<usize>,
}

impl<'a> ListName<'a> {
    #[inline]
    pub fn parse(args: &mut Args<'a>) -> Result<Self> {
        Ok(Self { key: args.key("key", Access::Read)?, row: None, label: None, view: None, ago: None })
    }

    /// Takes `OF id`, `AGO k`, `BY field [ASC]` or `ALIKE fields` if one comes next, and gives whether it did.
    #[inline]
    pub fn take(&mut self, args: &mut Args<'a>) -> Result<bool> {
        if args.option("OF")? {
            self.row = Some(args.bytes("OF")?);
        } else if args.option("AGO")? {
            self.ago = Some(args.count("AGO")?);
        } else if let Some(view) = CatalogView::take(args)? {
            if self.view.replace(view).is_some() {
                fail!("only one of BY and ALIKE can be given, and only once");
            }
        } else {
            return Ok(false);
        }
        if self.ago.is_some() && (self.row.is_some() || self.view.is_some()) {
            fail!("AGO reads a board, so it cannot be used with OF, BY or ALIKE");
        }
        Ok(true)
    }

    /// Makes a catalogue its own `ATTRS`, unless the call names another key.
    #[inline]
    pub fn lend_attributes(&self, attributes: &mut AttributeOptions<&'a Text>) {
        if self.view.is_some() {
            attributes.key.get_or_insert(self.key);
        }
    }

    /// Opens the list and lends it to `read`. A missing key or row is an empty list. `ties` is how the reader will rank
    /// ties, which a sorted set may refuse. `filter` is the call's `FILTER`, if that is over any catalogue.
    #[inline]
    pub fn read(
        &self,
        call: &Call,
        ties: Ties,
        work: &Work,
        filter: Option<&Filter>,
        read: ReadList,
    ) -> Result<()> {
        let Some(view) = &self.view else { return self.read_stored(call, ties, read) };
        view.require_fit(self.row.is_some(), self.label.is_some(), "OF")?;
        let key = ViewKey::open(call, self.key, view, work);
        let Some(id) = self.row else { return key.read_ordered(filter, read) };
        if key.read_row(id, read)? { Ok(()) } else { read(&Empty) }
    }

    /// Does what [`Self::read`] does for a call without `BY` and `ALIKE`.
    #[inline]
    pub fn read_stored(&self, call: &Call, ties: Ties, read: ReadList) -> Result<()> {
        let Some(id) = self.row else { return ListKey::open(call, self.key, self.ago)?.read(ties, read) };
        let has_row = RowsKey::open(call, self.key, self.label)?.read_row(id, read)?;
        if has_row { Ok(()) } else { read(&Empty) }
    }
}

/// Takes `BOTTOM`, `SHARED` or `DENSE` if one comes next, and gives whether it did.
#[inline]
pub fn take_ranking(args: &mut Args, ranking: &mut Ranking) -> Result<bool> {
    if args.option("BOTTOM")? {
        ranking.from = End::Bottom;
    } else if args.option("SHARED")? {
        ranking.ties = Ties::Shared;
    } else if args.option("DENSE")? {
        ranking.ties = Ties::Dense;
    } else {
        return Ok(false);
    }
    args.exclusive("SHARED", "DENSE")?;
    Ok(true)
}

/// Writes an entry as `[id, score, rank]`, with its attributes as a fourth element if their key is given.
pub fn write_ranked(ranked: &Ranked, attributes: Option<&AttributesKey>, out: &mut dyn Writer) {
    ranked.write_with(attributes.map(|key| key.shown(&ranked.entry.id)), out);
}
