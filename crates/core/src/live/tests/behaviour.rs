//! Checks what the method of learning is meant to achieve: exact fading, bounded memory, and rows that adapt.

use super::steps::{add, ids, row};
use crate::live::{LiveIndex, Settings};
use reco_base::record::Stored;

const HOUR: i64 = 3_600_000;

fn add_times(index: &mut LiveIndex, times: usize, item: &str, seed: &str) {
    for _ in 0..times {
        add(index, item, &[seed], 1.0, 0);
    }
}

/// Makes an index in which the item `hub` has twelve neighbours, `n0` to `n11`, of which `n0` is the best.
fn with_a_well_known_item() -> LiveIndex {
    let mut index = LiveIndex::new(Settings::default());
    for count in (1..=12).rev() {
        for number in 0..count {
            add(&mut index, "hub", &[&format!("n{number}")], 1.0, 0);
        }
    }
    index
}

#[test]
fn a_half_life_is_as_exact_after_thirty_years_as_on_the_first_day() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut index = LiveIndex::new(Settings { half_life_millis: Some(5 * HOUR), ..Settings::default() });
    let items = ["a", "b", "c", "d", "e"];
    // The expected evidence of each item, kept in doubles and faded at every step.
    let mut exact = [0.0_f64; 5];
    for hour in 0..30 * 365 * 24 {
        exact = exact.map(|amount| amount * 0.5_f64.powf(0.2));
        let (item, weight, hours_ago) = (rng.usize(..5), rng.f64() + 0.1, rng.i64(0..3));
        exact[item] += weight * 0.5_f64.powf(hours_ago as f64 / 5.0);
        assert_eq!(add(&mut index, items[item], &["seed"], weight, (hour + 9 - hours_ago) * HOUR), 2);

        let best = exact.into_iter().fold(0.0, f64::max);
        for (id, score) in row(&index, "seed") {
            let expected = exact[items.iter().position(|item| *item == id).unwrap()] / best;
            assert!((score / expected - 1.0).abs() < 1e-5, "{score} for {expected} in hour {hour}");
        }
    }
    assert_eq!(row(&index, "seed").len(), 5);
}

#[test]
fn a_row_that_sleeps_for_ages_reads_the_same_and_then_starts_afresh() {
    let mut index = LiveIndex::new(Settings { half_life_millis: Some(1), ..Settings::default() });
    add(&mut index, "old", &["seed"], 1e9, 5);
    add(&mut index, "x", &["y"], 1.0, 1 << 52);
    assert_eq!(row(&index, "seed"), [("old".into(), 1.0)]);
    add(&mut index, "new", &["seed"], 1e-9, 1 << 52);
    assert_eq!(add(&mut index, "old", &["seed"], 1.0, 6), 1);
    assert_eq!(row(&index, "seed"), [("new".into(), 1.0)]);
}

#[test]
fn memory_is_bounded_under_an_endless_stream_of_new_ids() {
    let mut index = LiveIndex::new(Settings { keep: 20, max_rows: 1000, ..Settings::default() });
    let mut sizes = Vec::new();
    for number in 0..100_000 {
        let ids = [0, 1, 2].map(|back| format!("an-id-of-some-length-{}", number + 2 - back));
        add(&mut index, &ids[0], &[&ids[1], "favourite", &ids[2]], 1.0, 0);
        if number % 10_000 == 9999 {
            sizes.push(index.bytes());
            assert!(index.row_count() == 1000 && index.rows.len() <= 1334);
        }
    }
    assert!(sizes.iter().all(|&bytes| bytes < sizes[0] * 11 / 10), "{sizes:?}");
    assert_eq!(row(&index, "favourite").len(), 20);
}

#[test]
fn an_old_full_row_takes_in_a_new_favourite_and_keeps_its_best() {
    for views_elsewhere in [0, 300_000] {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut index = LiveIndex::new(Settings::default());
        add_times(&mut index, views_elsewhere, "favourite", "elsewhere");
        add_times(&mut index, 10_000, "seed", "elsewhere");
        for number in 0..100 {
            add_times(&mut index, 120 - number, &format!("old{number}"), "seed");
        }
        let best = ids(&index, "seed")[..50].to_vec();
        for number in 0..40_000 {
            let item = if rng.u8(..10) == 0 { "favourite".into() } else { format!("passing{number}") };
            add(&mut index, &item, &["seed"], 1.0, 0);
        }
        let row = ids(&index, "seed");
        assert!(row[..2].contains(&"favourite".into()), "{row:?}");
        assert!(best.iter().all(|id| row.contains(id)));
    }
}

#[test]
fn a_new_item_borrows_a_row_with_its_first_event() {
    let mut index = with_a_well_known_item();
    add(&mut index, "new", &["hub"], 1.0, 0);
    let row = ids(&index, "new");
    assert_eq!((&row[..2], row.len()), (&["hub".to_owned(), "n0".to_owned()][..], 13));
}

#[test]
fn removing_a_bots_item_undoes_what_it_did_to_a_row() {
    let mut index = with_a_well_known_item();
    for number in 0..12 {
        add_times(&mut index, 3, "spam", &format!("junk{number}"));
    }
    let before = row(&index, "hub");
    add_times(&mut index, 100_000, "spam", "hub");
    let spoiled = row(&index, "hub");
    assert!(spoiled[0].0 == "spam" && spoiled[1].1 < 0.1 && spoiled[1].0.starts_with("junk"), "{spoiled:?}");

    assert_eq!(index.remove([&b"spam"[..]]), 1);
    assert_eq!(row(&index, "hub"), before);
    add(&mut index, "spam", &["junk0"], 1.0, 0);
    assert_eq!(row(&index, "hub"), before);
}

#[test]
fn memory_is_bounded_under_an_endless_stream_of_removals() {
    let mut index = LiveIndex::new(Settings::default());
    let ids: Vec<_> = (0..400_000).map(|number| number.to_string()).collect();
    index.remove(ids.iter().map(String::as_bytes));
    assert!(index.bytes() < 8_000_000, "{}", index.bytes());
    assert_eq!([b"299999", b"300000"].map(|id| index.keeps_out(id)), [false, true]);
}
