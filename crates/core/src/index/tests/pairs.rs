//! Checks the gathering of pairs, and the change between two versions, against brute force on random files.

use crate::index::batch::Batch;
use crate::index::builder::{Builder, Built};
use crate::index::change::Change;
use crate::index::shaping::{EntryOrder, Shaping};
use crate::index::table::Table;
use crate::index::view::View;
use crate::random::rounds;
use fastrand::Rng;
use std::collections::{BTreeMap, BTreeSet};

type Entry = (String, Option<f64>);
type Line = (String, Vec<Entry>);
type Rows = BTreeMap<String, Vec<Entry>>;

fn lines_at_random(rng: &mut Rng, has_a_list: bool) -> Vec<Line> {
    let (keys, ids) = ([2, 40, 5000][rng.usize(..3)], [12, 700][rng.usize(..2)]);
    let is_scored = rng.bool();
    let name = |number: u32| {
        if number.is_multiple_of(5) { format!("a long name {number}") } else { number.to_string() }
    };
    let entry = |rng: &mut Rng| {
        let score = [
            f64::from(rng.i32(-3..4)),
            f64::from(rng.i32(..)) / 1e6,
            rng.f64(),
            f64::from_bits(1e300_f64.to_bits() + rng.u64(..9)),
        ][rng.usize(..4)];
        (name(rng.u32(..ids)), is_scored.then_some(score))
    };
    let count = rng.usize(1..8000);
    let mut lines: Vec<Line> = (0..count).map(|_| (name(rng.u32(..keys)), vec![entry(rng)])).collect();
    lines[rng.usize(..count)].1.clear();
    if has_a_list {
        lines[rng.usize(..count)].1 = vec![entry(rng), entry(rng)];
    }
    lines
}

fn build(rng: &mut Rng, lines: &[Line], shaping: Shaping) -> Built {
    let mut builder = Builder::of_pairs_or_lists(shaping);
    let mut batches = [Batch::default(), Batch::default()];
    for wave in lines.chunks(rng.usize(100..3000)) {
        for (batch, lines) in batches.iter_mut().zip(wave.chunks(wave.len().div_ceil(2))) {
            for (key, entries) in lines {
                for (id, score) in entries {
                    batch.push_id(id.as_bytes());
                    score.iter().for_each(|&score| batch.push_score(score));
                }
                batch.end_row(key.as_bytes());
            }
            batch.look_up(&builder.interner);
        }
        builder.add(&mut batches).unwrap();
    }
    builder.finish(false).unwrap()
}

fn rows_of(table: &Table) -> Rows {
    let text = |bytes: &[u8]| String::from_utf8(bytes.into()).unwrap();
    let mut rows = Rows::new();
    for row in table.rows() {
        let entries = (0..row.len).map(|at| (text(table.id(row.number(at))), row.score(at)));
        rows.insert(text(row.id), entries.collect());
    }
    rows
}

fn by_brute_force(lines: &[Line], are_pairs: bool, shaping: Shaping) -> Rows {
    let mut rows = Rows::new();
    for (key, entries) in lines {
        let row = rows.entry(key.clone()).or_default();
        if !are_pairs {
            *row = entries.clone();
        } else if let [(id, score)] = &entries[..] {
            match row.iter_mut().find(|(earlier, _)| earlier == id) {
                Some(earlier) => earlier.1 = *score,
                None => row.push((id.clone(), *score)),
            }
        }
    }
    for (key, row) in &mut rows {
        row.retain(|(id, _)| !shaping.drops_self || id != key);
        if shaping.order == EntryOrder::LowestFirst {
            row.sort_by(|a, b| a.1.partial_cmp(&b.1).unwrap());
            row.iter_mut().for_each(|entry| entry.1 = None);
        } else if are_pairs || shaping.order == EntryOrder::HighestFirst {
            row.sort_by(|a, b| b.1.partial_cmp(&a.1).unwrap());
        }
        row.truncate(shaping.top.unwrap_or(usize::MAX));
    }
    rows.retain(|_, row| !row.is_empty());
    rows
}

#[test]
fn random_pairs_make_the_rows_that_brute_force_does() {
    for mut rng in rounds(80) {
        let are_pairs = rng.u8(..4) > 0;
        let shaping = Shaping {
            order: [EntryOrder::AsWritten, EntryOrder::HighestFirst, EntryOrder::LowestFirst][rng.usize(..3)],
            top: rng.bool().then(|| rng.usize(1..20)),
            drops_self: rng.bool(),
        };
        let lines = lines_at_random(&mut rng, !are_pairs);
        let (built, expected) =
            (build(&mut rng, &lines, shaping), by_brute_force(&lines, are_pairs, shaping));
        assert!(rows_of(&built.table) == expected);
        let ids: BTreeSet<_> = expected.values().flatten().map(|(id, _)| id).collect();
        assert_eq!((built.is_pairs, built.ids.all), (are_pairs, ids.len()));
    }
}

#[test]
fn random_versions_change_by_what_brute_force_counts() {
    for mut rng in rounds(60) {
        let mut lines = lines_at_random(&mut rng, false);
        let old = build(&mut rng, &lines, Shaping::default()).table;
        rng.shuffle(&mut lines);
        lines.truncate(rng.usize(1..=lines.len()));
        let new = build(&mut rng, &lines, Shaping::default()).table;

        let new_rows = rows_of(&new);
        let mut expected = Change::default();
        for (key, row) in rows_of(&old) {
            for (id, _) in row.iter().take(10) {
                let is_kept =
                    new_rows.get(&key).is_some_and(|row| row.iter().take(10).any(|(other, _)| other == id));
                expected = expected.plus(Change { compared: 1, lost: u64::from(!is_kept) });
            }
        }
        assert_eq!(View::from(old).change_to(&new.into()), expected);
    }
}

#[test]
fn a_sample_gives_the_change_of_a_large_version_to_within_two_points() {
    let mut rng = Rng::with_seed(1);
    // Every fourth row changes, which a sample of every n-th row would misjudge.
    let mut version = |rows: usize, changed_id: &str| {
        let line = |row: usize| {
            let id = if row.is_multiple_of(4) { changed_id } else { "kept" };
            (row.to_string(), vec![(id.into(), None), ("other".into(), None)])
        };
        View::from(build(&mut rng, &(0..rows).map(line).collect::<Vec<_>>(), Shaping::default()).table)
    };
    let (old, new) = (version(66_000, "old"), version(66_000, "new"));
    let (exact, estimate) = (old.change_to(&new), old.estimate_change_to(&new));
    assert_eq!((exact.percent(), estimate.compared), (Some(12.5), exact.compared));
    assert!((estimate.percent().unwrap() - 12.5).abs() < 2.0, "{estimate:?}");
    let (old, new) = (version(16_000, "old"), version(15_000, "new"));
    assert_eq!(old.estimate_change_to(&new), old.change_to(&new));
}
