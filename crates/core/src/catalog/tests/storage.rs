//! Writes, saves and damaged records.

use super::model::{Model, random_table, set, write};
use crate::catalog::{Catalog, Edit, Side, Table, json_of, scan};
use crate::expression::Number;
use crate::random::{mutated, rounds};
use crate::saving::{records_of, restored};
use reco_base::record::Stored;

/// Reads a whole table by a scan.
fn contents(table: &Table) -> Model {
    let (mut cursor, mut all) = ("0".to_owned(), Model::new());
    loop {
        let (next, page) = scan(table, cursor.as_bytes(), 7).unwrap();
        for (id, json) in page {
            assert_eq!(table.ids().find(id).map(|item| json_of(table, item)).as_ref(), Some(&json));
            all.insert(String::from_utf8_lossy(id).into(), serde_json::from_slice(&json).unwrap());
        }
        if next == "0" {
            return all;
        }
        cursor = next;
    }
}

fn catalog_of(table: Table) -> Catalog {
    let mut catalog = Catalog::default();
    catalog.live = table;
    catalog
}

#[test]
fn random_writes_leave_it_equal_to_plain_maps() {
    for mut rng in rounds(30) {
        let (mut table, mut model) = random_table(&mut rng, 20);
        for percent_removals in [5, 40, 100, 10] {
            for step in 0..600 {
                write(&mut rng, &mut table, &mut model, 200, percent_removals);
                if step % 50 == 0 {
                    assert_eq!(contents(&table), model);
                }
            }
            for column in table.columns() {
                assert_eq!(
                    column.len(),
                    model.values().filter(|item| item.contains_key(&column.field.name)).count()
                );
            }
            let records = records_of(&catalog_of(table.clone()));
            let copy: Catalog = restored(&records).unwrap();
            assert_eq!((contents(&copy.live), records_of(&copy)), (model.clone(), records));
        }
    }
}

#[test]
fn random_writes_split_and_join_segments_of_the_usual_length() {
    for mut rng in rounds(1) {
        let (mut table, mut model) = (Table::default(), Model::new());
        for (percent_removals, writes, segments) in [(0, 40_000, 3..=5), (100, 80_000, 1..=1)] {
            (0..writes).for_each(|_| write(&mut rng, &mut table, &mut model, 24_000, percent_removals));
            assert!(segments.contains(&table.ids().segment_lens().len()));
            let copy: Catalog = restored(&records_of(&catalog_of(table.clone()))).unwrap();
            assert!(contents(&table) == model && contents(&copy.live) == model);
        }
    }
}

#[test]
fn a_save_at_any_point_of_a_load_equals_what_a_replica_has() {
    let mut loaded = Table::default();
    for id in 0..7000 {
        let text = if id % 9 == 0 { format!("{id:03000}") } else { "short".into() };
        set(&mut loaded, &id.to_string(), &format!(r#"{{"n":{id},"text":"{text}"}}"#));
    }
    let mut primary = catalog_of(random_table(&mut fastrand::Rng::with_seed(1), 50).0);
    let mut replica: Catalog = restored(&records_of(&primary)).unwrap();
    primary.stage(loaded.clone());
    let mut sent = 0;
    while let Some((record, _)) = primary.next_staged_record() {
        replica.apply(&record).unwrap();
        assert!(records_of(&primary) == records_of(&replica), "after record {sent}");
        replica = restored(&records_of(&primary)).unwrap();
        sent += 1;
    }
    assert!(sent > 10);
    replica.apply(Catalog::SWITCH_RECORD).unwrap();
    assert!(contents(&replica.live) == contents(&loaded));
}

#[test]
fn random_damage_is_refused_or_leaves_a_catalogue_that_works() {
    let mut accepted = 0;
    for mut rng in rounds(1500) {
        let (table, _) = random_table(&mut rng, 30);
        let edits = table.edits_from_json([[&b"1"[..], br#"{"tags":["x"],"new":2.5}"#]].into_iter()).unwrap();
        let fields: Vec<_> = table.fields().cloned().collect();
        let mut records = records_of(&catalog_of(table));
        records
            .extend([Catalog::edits_record(Side::Live, &edits), Catalog::fields_record(Side::Live, &fields)]);
        let [at, other] = [(); 2].map(|()| rng.usize(1..records.len()));
        match rng.u8(..5) {
            0 => records.swap(at, other),
            1 => records.insert(at, records[other].clone()),
            _ => records[at] = mutated(&mut rng, &records[at], b"\0\x01\x02\x03\x06\x07\x08\xff"),
        }
        let Ok(mut catalog) = restored::<Catalog>(&records) else { continue };
        accepted += 1;
        let saved = records_of(&catalog);
        assert_eq!(records_of(&restored::<Catalog>(&saved).unwrap()), saved);
        let ids: Vec<Vec<u8>> =
            catalog.live.ids().items().map(|item| catalog.live.ids().id(item).into()).collect();
        let removals: Vec<_> = ids.iter().map(|id| Edit::Remove(id)).collect();
        assert_eq!(catalog.live.apply(&removals), Ok(ids.len()));
    }
    assert!(accepted > 50, "{accepted}");
}

#[test]
fn increments_are_exact_for_integers_and_for_decimals() {
    let mut table = Table::default();
    let mut add = |amount: &str| table.increment(b"1", "n", Number::spelled_by(amount.as_bytes()).unwrap());
    let steps = [
        ("0.1", "0.1"),
        ("0.2", "0.3"),
        ("19.69", "19.99"),
        ("0.01", "20"),
        ("9007199254740973", "9007199254740993"),
    ];
    for (amount, result) in steps {
        assert_eq!(add(amount).unwrap().to_string(), result);
    }
    assert!(add("18446744073709551615").unwrap_err().message.contains("overflow"));
    assert_eq!(add("0").unwrap().to_string(), "9007199254740993");
}
