//! `RECO.PAGE`, which fills the blanks of a page's recipe for one shopper, and runs it.

use super::keys::{name_in_shop, shop_in, shopper_in};
use super::why::Inquiry;
use crate::commands::recommend::with_open_query;
use crate::keys::allowed_work;
use reco_base::error::{Code, Result, fail};
use reco_core::shop::PageOptions;
use reco_server::{Access, Call, OwnedText};
use smallvec::SmallVec;

/// `RECO.PAGE shop page shopper [ITEMS count id…] [PARAM name value]… [options]`
pub fn page(call: &mut Call) -> Result<()> {
    let (shop_name, page_name, shopper_name, options) = call.parse(|args| {
        Ok((args.text("shop")?, args.bytes("page")?, args.text("shopper")?, PageOptions::parse(args)?))
    })?;
    let (shop_key, shopper_key) = (call.read(shop_name), call.read(shopper_name));
    let (shop, shopper) = (shop_in(&shop_key)?, shopper_in(&shopper_key)?);
    let page = shop.definition.require_page(page_name)?;

    let arm = match (options.arm, &page.experiment) {
        (Some(name), _) => page.require_arm(name)?,
        (None, Some(design)) => shop.arm_of(design, shopper_name.bytes(), shopper),
        (None, None) => 0,
    };
    let unstored = options.recipe.map(|text| shop.definition.unstored_recipe(text, page)).transpose()?;
    let recipe = unstored.as_ref().unwrap_or(&page.recipes[arm]);

    let keys: SmallVec<[OwnedText; 8]> = recipe.keys.iter().map(|key| name_in_shop(shop_name, key)).collect();
    let read: SmallVec<[_; 8]> = keys.iter().map(|key| (&**key, Access::Read)).collect();
    call.admit_keys(&read, true)?;
    let lists = options.lists_for(recipe, &shop.definition, shopper)?;
    let query = options.fill(recipe, &keys, &lists)?;
    let resting =
        shopper.zip(page.rest_rule()).map(|(shopper, rule)| shopper.resting(&rule, reco_server::unix_millis));

    let work = if options.is_preview { allowed_work().for_a_preview() } else { allowed_work() };
    let replied = with_open_query(call, &query, resting.as_ref(), work, |open| {
        let arm_name = || page.arm_name(arm).filter(|_| unstored.is_none());
        if let Some(id) = options.why {
            return Inquiry { call, open, recipe, id }.reply(arm_name());
        }
        if options.is_preview {
            return open.reply_with_preview(call, arm_name());
        }
        let items = open.reply_with_page(call)?;
        if let Some(counts) = shop.counts_of(page).filter(|_| !options.is_from_a_tool()) {
            counts.served.note(items, query.count);
        }
        Ok(())
    });
    match replied {
        Err(error) if options.is_preview && error.code == Code::Limit => fail!(
            Limit,
            "the page takes more work than a preview may; use fewer seeds, a smaller DEPTH or cheaper filters"
        ),
        replied => replied,
    }
}
