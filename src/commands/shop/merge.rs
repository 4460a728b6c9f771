//! `RECO.SHOP.MERGE`, which moves one shopper's history into another's.

use super::keys::{renew_expiry, shop_in, shopper_in};
use crate::commands::write::{Outcome, Replication, Write};
use reco_base::error::Result;
use reco_core::shop::Shopper;
use reco_server::Call;

/// `RECO.SHOP.MERGE shop visitor account`
pub fn merge(call: &mut Call) -> Result<()> {
    let (shop, visitor, account) =
        call.parse(|args| Ok((args.text("shop")?, args.text("visitor")?, args.text("account")?)))?;
    reco_server::require_expiry_times()?;
    let definition = shop_in(&call.read(shop))?.definition.clone();
    if shopper_in(&call.inspect(account))?.is_none() {
        definition.require_shopper_name(shop.bytes(), account.bytes())?;
    }
    let history = shopper_in(&call.inspect(visitor))?.cloned();
    let Some(history) = history.filter(|_| visitor.bytes() != account.bytes()) else {
        return call.reply(false);
    };

    Write::new(account, c"reco.shop.merge").or_create(call, |shopper: &mut Shopper| {
        shopper.absorb(&history, &definition);
        Ok(Outcome::changed((), Replication::Record(shopper.whole_record())))
    })?;
    renew_expiry(call, account, None, &definition.limits, reco_server::unix_millis());
    call.remove(visitor);
    call.reply(true)
}
