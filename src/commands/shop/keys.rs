//! Opens the keys of shops and shoppers, and names the keys of a definition.

use crate::types::{ShopType, ShopperType, value_of};
use reco_base::error::{Result, error, quoted};
use reco_core::shop::{Limits, Shop, Shopper, key_in_shop};
use reco_server::{Call, Expiry, Key, OwnedText, Text};

/// The key's shop. Unlike most keys, a missing one is an error, since events for it would be lost without a word.
pub fn shop_in<'k>(key: &'k Key) -> Result<&'k Shop> {
    let missing =
        || error!("no such shop {}; define it with RECO.SHOP.SET or `reco shop set`", quoted(key.name));
    value_of::<ShopType>(key, "a shop")?.ok_or_else(missing)
}

/// The key's shopper, or `None` if the key is missing. Their bytes are fetched while the call checks its other keys.
pub fn shopper_in<'k>(key: &'k Key) -> Result<Option<&'k Shopper>> {
    Ok(value_of::<ShopperType>(key, "a shopper")?.inspect(|shopper| shopper.prefetch()))
}

/// The name on the server of a key in this shop's definition.
pub fn name_in_shop(shop: &Text, key: impl AsRef<[u8]>) -> OwnedText {
    OwnedText::new(key_in_shop(shop.bytes(), key.as_ref()))
}

/// Makes a shopper's key expire once it has been idle from `now` on for as long as the limits say. `expires_at` is the
/// key's present expiry. One that is nearly right is left, which saves a write for most events of a visit.
pub fn renew_expiry(call: &mut Call, shopper: &Text, expires_at: Option<i64>, limits: &Limits, now: i64) {
    const MOST_SLACK_MILLIS: i64 = 60_000;
    let (due, slack) = (now + limits.expiry_millis, MOST_SLACK_MILLIS.min(limits.expiry_millis / 1000));
    if expires_at.is_none_or(|at| at.abs_diff(due) > slack as u64) {
        call.expire(shopper, Some(&Expiry::new(due)));
    }
}
