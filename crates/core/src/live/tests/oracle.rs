//! Feeds random events and removals to a live index, and compares it with the model and with its restored copy.

use super::model::Model;
use super::steps::{add, row};
use crate::list::{QuickId, Rows};
use crate::live::{LiveIndex, Settings};
use crate::random::{mutated, rounds};
use crate::saving::{records_of, restored};
use reco_base::record::Stored;
use std::collections::BTreeSet;

const ITEMS: usize = 400;

/// The id of an item. Every third one is longer than seven bytes, and so is stored differently.
fn id(number: usize) -> String {
    if number.is_multiple_of(3) { format!("a-long-id-{number}") } else { number.to_string() }
}

fn skewed_id(rng: &mut fastrand::Rng) -> String {
    id((rng.f64().powi(3) * ITEMS as f64) as usize)
}

fn random_settings(rng: &mut fastrand::Rng) -> Settings {
    Settings {
        keep: rng.choice([1, 3, 12, 30, 100]).unwrap(),
        half_life_millis: rng.choice([None, Some(7), Some(1000)]).unwrap(),
        max_rows: rng.choice([2, 7, 60, 300, 1000]).unwrap(),
    }
}

/// Gives a random event's item, seeds, weight and time. The time rises with `step`, but some events are backdated.
fn random_event(rng: &mut fastrand::Rng, step: i64) -> (String, Vec<String>, f64, i64) {
    let seeds = (0..rng.usize(..14)).map(|_| skewed_id(rng)).collect();
    let weight = rng.choice([1.0, 1.0, 1.0, 0.3, 5.0, 1e-9, 1e9]).unwrap();
    (
        skewed_id(rng),
        seeds,
        weight,
        9000 + 3 * step - if rng.u8(..9) == 0 { rng.i64(..9000).max(0) } else { 0 },
    )
}

fn words(ids: &[String]) -> Vec<&str> {
    ids.iter().map(String::as_str).collect()
}

fn assert_reads_agree(index: &LiveIndex, model: &Model) {
    assert_eq!(index.row_count(), model.row_count());
    let ids: Vec<_> = (0..ITEMS).map(id).collect();
    for id in &ids {
        assert_eq!(row(index, id), model.row(id), "{id}");
    }
    let with_rows: BTreeSet<_> = ids.iter().filter(|id| !model.row(id).is_empty()).collect();

    let mut read = BTreeSet::new();
    let wanted: Vec<_> = ids.iter().map(String::as_bytes).collect();
    let heads = index.read_heads(&wanted, 5, &mut |place, head| {
        let row = model.row(&ids[place]);
        assert!(head.ids.iter().copied().eq(row.iter().take(5).map(|(id, _)| QuickId::new(id.as_bytes()))));
        assert!(head.scores.iter().eq(row.iter().take(5).map(|(_, score)| score)));
        read.insert(&ids[place]);
        Ok(())
    });
    assert_eq!((heads, &read), (Ok(()), &with_rows));

    let (mut scanned, mut cursor) = (Vec::new(), Some(0));
    while let Some(from) = cursor {
        let page = index.scan(from, 7).unwrap();
        scanned.extend(page.rows.iter().map(|(id, _)| String::from_utf8(id.to_vec()).unwrap()));
        cursor = Some(page.cursor).filter(|&next| next != 0);
    }
    scanned.sort();
    assert!(scanned.iter().eq(with_rows));
}

#[test]
fn random_events_leave_it_equal_to_the_model_and_to_its_restored_copy() {
    let mut reached = BTreeSet::new();
    for mut rng in rounds(40) {
        let settings = random_settings(&mut rng);
        let (mut index, mut model) = (LiveIndex::new(settings.clone()), Model::new(settings));
        // This copy is restored from records every 100 steps, so it numbers its items differently and has less to
        // sweep.
        let mut reopened = index.duplicate();
        for step in 0..600 {
            if rng.u8(..40) == 0 {
                let ids: Vec<_> = (0..rng.usize(1..4)).map(|_| skewed_id(&mut rng)).collect();
                let known = ids.iter().filter(|id| model.remove(id)).count();
                for index in [&mut index, &mut reopened] {
                    assert_eq!(index.remove(ids.iter().map(String::as_bytes)), known);
                }
            }
            let (item, seeds, weight, at) = random_event(&mut rng, step);
            let strengthened = model.add(&item, &words(&seeds), weight as f32, at);
            for index in [&mut index, &mut reopened] {
                assert_eq!(add(index, &item, &words(&seeds), weight, at), strengthened);
            }
            if step % 100 == 99 {
                assert_reads_agree(&index, &model);
                if index.pair_count() > model.pair_count() {
                    reached.insert("a read passes over a removed item");
                }
                assert!(records_of(&reopened) == records_of(&index));
                reopened = restored(&records_of(&index)).unwrap();
                assert_eq!(reopened.pair_count(), model.pair_count());
            }
        }
        reached.extend(model.reached);
    }
    assert_eq!(reached.len(), 8, "{reached:?}");
}

#[test]
fn random_damage_to_a_record_is_refused_or_leaves_a_sound_index() {
    let (mut refused, mut taken) = (0, 0);
    for mut rng in rounds(400) {
        let mut index = LiveIndex::new(random_settings(&mut rng));
        let teach = |index: &mut LiveIndex, rng: &mut fastrand::Rng| {
            for step in 0..30 {
                let (item, seeds, weight, at) = random_event(rng, step);
                add(index, &item, &words(&seeds), weight, at);
            }
        };
        teach(&mut index, &mut rng);
        let mut records = records_of(&index);
        let at = rng.usize(..records.len());
        records[at] = mutated(&mut rng, &records[at], b"\0\x01\x7f\x80\xff");
        let Ok(mut index) = restored::<LiveIndex>(&records) else {
            refused += 1;
            continue;
        };
        taken += 1;
        teach(&mut index, &mut rng);
        index.remove([id(1).as_bytes()]);
        for number in 0..ITEMS {
            let scores: Vec<_> = row(&index, &id(number)).into_iter().rev().map(|(_, score)| score).collect();
            assert!(scores.is_sorted() && scores.last().is_none_or(|&best| best == 1.0));
        }
        assert!(restored::<LiveIndex>(&records_of(&index)).is_ok());
    }
    assert!(refused > 0 && taken > 0);
}
