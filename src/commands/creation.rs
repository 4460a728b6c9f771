//! What `RECO.BOARD.CREATE` and `RECO.LIVE.CREATE` share: `NX`, `TTL`, and the storing of a new value.

use super::write::Write;
use crate::types::Model;
use reco_base::error::{Result, fail, quoted};
use reco_base::time::LONGEST_TTL;
use reco_server::{Access, Args, Call, Expiry, KeyType, Text};
use std::ffi::CStr;

/// The key that a `CREATE` command is to make, with the options that all such commands have.
pub struct NewKey<'a> {
    name: &'a Text,
    /// True under `NX`, which makes an existing key a nil reply and not an error.
    only_if_missing: bool,
    /// The key's time to live in seconds, or 0 for no expiry.
    ttl: u64,
}

impl<'a> NewKey<'a> {
    pub fn parse(args: &mut Args<'a>) -> Result<Self> {
        Ok(Self { name: args.key("key", Access::Write)?, only_if_missing: false, ttl: 0 })
    }

    /// Takes `NX` or `TTL` if one comes next, and gives whether it did.
    pub fn take(&mut self, args: &mut Args) -> Result<bool> {
        if args.option("NX")? {
            self.only_if_missing = true;
        } else if args.option("TTL")? {
            self.ttl = args.integer("TTL", 0..=LONGEST_TTL)?;
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    /// Stores the value that `make` gives under the key, announces it as `event`, and replies. If the key exists,
    /// `make` is not called, and the reply is an error or, under `NX`, nil.
    pub fn create<M: Model>(
        &self,
        call: &mut Call,
        event: &'static CStr,
        make: impl FnOnce(&Call) -> Result<M>,
    ) -> Result<()> {
        let Self { name, only_if_missing, ttl } = *self;
        if call.inspect(name).kind() != KeyType::Missing {
            if only_if_missing {
                return call.reply(None::<()>);
            }
            fail!("the key {} exists already; add NX if that is fine", quoted(name.bytes()));
        }
        if ttl > 0 {
            reco_server::require_expiry_times()?;
        }
        let value = make(call)?;
        Write::new(name, event).create(call, value)?;
        if ttl > 0 {
            call.expire(name, Some(&Expiry::new(reco_server::unix_millis() + 1000 * ttl as i64)));
        }
        call.reply(())
    }
}
