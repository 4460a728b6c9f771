//! `RECO.SHOP.GET`, `RECO.SHOP.STATS`, and what `RECO.INFO` says of a shop and of a shopper.

use super::keys::shop_in;
use crate::types::{ShopType, value_of};
use reco_base::error::Result;
use reco_base::json::json_if;
use reco_base::record::Stored;
use reco_base::reply::{Bytes, Reply, Writer, Written};
use reco_core::list::IdList;
use reco_core::shop::{Shop, Shopper, Trial};
use reco_protocol::reports::ShopStats;
use reco_server::{Access, Call};

/// `RECO.SHOP.GET shop`
pub fn get(call: &mut Call) -> Result<()> {
    let key = call.read(call.parse(|args| args.key("shop", Access::Read))?);
    call.reply(value_of::<ShopType>(&key, "a shop")?.map(|shop| &shop.definition.json))
}

/// `RECO.SHOP.STATS shop [JSON]`
pub fn stats(call: &mut Call) -> Result<()> {
    let (name, as_json) = call.parse(|args| Ok((args.key("shop", Access::Read)?, args.keyword("JSON"))))?;
    let key = call.read(name);
    call.reply(json_if(as_json, ShopStats::of(shop_in(&key)?)))
}

/// Writes what `RECO.INFO` says about a shop. `expires_at` is the key's expiry in Unix milliseconds.
pub fn describe_shop(out: &mut dyn Writer, shop: &Shop, expires_at: Option<i64>) {
    let definition = &shop.definition;
    out.fields(&[
        ("type", &"shop"),
        ("bytes", &shop.bytes()),
        ("events", &definition.events),
        ("pages", &definition.pages.iter().map(|page| &page.name).collect::<Vec<_>>()),
        ("experiments", &definition.designs().map(|design| &design.name).collect::<Vec<_>>()),
        ("expires_at", &expires_at),
    ]);
}

fn write_ids(ids: &IdList, out: &mut dyn Writer) {
    out.array(ids.len());
    ids.iter().for_each(|id| out.text(id));
}

fn describe_trial(Trial { experiment, arm, has_converted, .. }: Trial) -> impl Reply {
    Written(move |out| {
        out.fields(&[("name", &Bytes(experiment)), ("arm", &Bytes(arm)), ("converted", &has_converted)])
    })
}

/// Writes what `RECO.INFO` says about a shopper. `expires_at` is the key's expiry in Unix milliseconds.
pub fn describe_shopper(out: &mut dyn Writer, shopper: &Shopper, expires_at: Option<i64>) {
    let history = Written(|out| {
        let events = shopper.events();
        out.map(events.len());
        for event in events {
            out.key(&String::from_utf8_lossy(event));
            write_ids(&shopper.items_of(event, usize::MAX), out);
        }
    });
    let (resting, since) = shopper.rests();
    let rests = resting
        .iter()
        .zip(since)
        .map(|(id, since)| Written(move |out| out.fields(&[("id", &Bytes(id)), ("since", &since)])));
    out.fields(&[
        ("type", &"shopper"),
        ("bytes", &shopper.bytes()),
        ("history", &history),
        ("last_event_at", &shopper.last_event_at()),
        ("impressions", &shopper.impression_count()),
        ("resting", &rests.collect::<Vec<_>>()),
        ("experiments", &shopper.trials().map(describe_trial).collect::<Vec<_>>()),
        ("expires_at", &expires_at),
    ]);
}
