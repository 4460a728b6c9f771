//! The arguments and the parts of replies that the list commands share.

use crate::keys::{AttributesKey, ListKey, RowsKey};
use reco_base::error::Result;
use reco_base::reply::Writer;
use reco_core::list::{Empty, End, Ranked, Ranking, ReadList, Rows, Ties};
use reco_server::{Access, Args, Call, Text};

/// The ranked list that a call names: a key and, if the key is an index, one of its rows.
pub struct ListName<'a> {
    pub key: &'a Text,
    /// The row's id, if the call gives `OF`.
    pub row: Option<&'a [u8]>,
    /// The label of the index's version to read, or `None` for the current version.
    pub label: Option<&'a str>,
}

impl<'a> ListName<'a> {
    #[inline]
    pub fn parse(args: &mut Args<'a>) -> Result<Self> {
        Ok(Self { key: args.key("key", Access::Read)?, row: None, label: None })
    }

    /// Takes `OF id` if it comes next, and gives whether it did.
    #[inline]
    pub fn take_row(&mut self, args: &mut Args<'a>) -> Result<bool> {
        let found = args.option("OF")?;
        if found {
            self.row = Some(args.bytes("OF")?);
        }
        Ok(found)
    }

    /// Opens the list and lends it to `read`. A missing key or row is an empty list. `ties` is how the reader will rank
    /// ties, which a sorted set may refuse.
    #[inline]
    pub fn read(&self, call: &Call, ties: Ties, read: ReadList) -> Result<()> {
        let Some(id) = self.row else { return ListKey::open(call, self.key)?.read(ties, read) };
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
