//! Damaged records are refused, or give a value that is safe to use and that can be saved and loaded again.

use super::oracle::{Call, definition};
use crate::random::{mutated, rounds};
use crate::saving::{records_of, restored};
use crate::shop::{Definition, Shop, Shopper};
use fastrand::Rng;
use reco_base::record::Stored;
use std::sync::Arc;

/// Tracks some random events. Gives the records that a replica of the shop, and of the shopper, would get.
fn go_shopping(shop: &mut Shop, shopper: &mut Shopper, rng: &mut Rng) -> [Vec<Vec<u8>>; 2] {
    let (definition, mut records) = (shop.definition.clone(), [Vec::new(), Vec::new()]);
    for step in 0..15 {
        let call = Call::random(rng, 1_700_000_000_000 + step * 20_000_000);
        let track = call.track(&definition);
        let mut change = call.change(&track);
        change.trials = track.trials(shop, b"ann", Some(shopper));
        let effects = shopper.record(&change, Some(&definition.events));
        records[0].extend(track.tally(&change, &effects).map(|tally| tally.into_record()));
        records[1].push(change.record());
    }
    records[0].iter().for_each(|record| shop.apply(record).unwrap());
    records
}

fn damaged<T: Stored>(value: &T, changes: Vec<Vec<u8>>, rng: &mut Rng) -> Option<T> {
    let mut records = [records_of(value), changes].concat();
    let at = if rng.bool() { 0 } else { rng.usize(..records.len()) };
    records[at] = mutated(rng, &records[at], b"\0\x01\x7f\x80\xff09");
    restored(&records).ok()
}

#[test]
fn random_damage_is_refused_or_leaves_a_shopper_and_a_shop_that_work() {
    let (definition, mut accepted) = (Arc::new(definition()), [0, 0]);
    for mut rng in rounds(4000) {
        let (mut shop, mut shopper) = (Shop::new(definition.clone(), 5), Shopper::default());
        let [tallies, changes] = go_shopping(&mut shop, &mut shopper, &mut rng);
        if let Some(mut other) = damaged(&shopper, changes, &mut rng) {
            accepted[0] += 1;
            go_shopping(&mut shop.clone(), &mut other, &mut rng);
            shopper.absorb(&other, &definition);
            for shopper in [&other, &shopper] {
                assert_eq!(
                    records_of(&restored::<Shopper>(&records_of(shopper)).unwrap()),
                    records_of(shopper)
                );
            }
        }
        if let Some(mut other) = damaged(&shop, tallies, &mut rng) {
            accepted[1] += 1;
            if other.definition.events == definition.events && other.definition.require_page(b"b").is_ok() {
                go_shopping(&mut other, &mut shopper, &mut rng);
            }
            assert_eq!(records_of(&restored::<Shop>(&records_of(&other)).unwrap()), records_of(&other));
        }
    }
    assert!(accepted.iter().all(|count| (50..3500).contains(count)), "{accepted:?}");
}

#[test]
fn random_recipes_are_parsed_or_refused_with_their_place() {
    let recipe =
        br#"a OF @item AND b RECENT @view 3 ELSE @items PIN 0 $x FILTER '.n > $x' NOTIN "c d" PARAM x @item"#;
    let mut parsed = 0;
    for mut rng in rounds(5000) {
        let recipe = String::from_utf8_lossy(&mutated(&mut rng, recipe, b"@$'\"\\ ")).into_owned();
        let json =
            serde_json::json!({"catalog": "c", "events": ["view"], "pages": {"p": {"recipe": recipe}}});
        match Definition::parse(json.to_string().as_bytes()) {
            Ok(_) => parsed += 1,
            Err(error) => assert!(error.message.starts_with("pages.p.recipe: "), "{error}"),
        }
    }
    assert!(parsed > 100, "{parsed}");
}
