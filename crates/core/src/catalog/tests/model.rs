//! A catalogue as plain maps, and random writes to make to both.

use crate::catalog::{Edit, Table};
use fastrand::Rng;
use serde_json::{Map, Value, json};
use std::collections::BTreeMap;

pub type Model = BTreeMap<String, Map<String, Value>>;

pub fn set(table: &mut Table, id: &str, json: &str) {
    let edits = table.edits_from_json([[id.as_bytes(), json.as_bytes()]].into_iter()).unwrap();
    table.apply(&edits).unwrap();
}

/// Ids with and without a long shared start, of which some are the start of others.
pub fn random_id(rng: &mut Rng, count: usize) -> String {
    let number = rng.usize(..count);
    if number.is_multiple_of(3) { format!("gid://shop/Product/{number}") } else { number.to_string() }
}

fn random_value(rng: &mut Rng, field: &str) -> Value {
    let word =
        |rng: &mut Rng| ["a", "b", "c", "", "a rather long text", "7"][rng.usize(..6).min(rng.usize(..6))];
    match (field, rng.u8(..40)) {
        (_, 0..4) => Value::Null,
        ("price", 4) => json!(rng.f64() + 0.5),
        ("price", 5) => json!(rng.choice([i64::MAX, i64::MIN, (1 << 53) + 1, (1 << 53) + 2]).unwrap()),
        ("price", 6) => json!(u64::MAX),
        ("price", 7..20) => json!(f64::from(rng.i32(-50..500)) + 0.25),
        ("price" | "stock", _) => json!(rng.i32(-2..8) * 5),
        ("sale", _) => json!(rng.bool()),
        ("added", 4..12) => json!(format!("2026-01-{:02}T10:{:02}:00Z", rng.u8(1..9), rng.u8(..2))),
        ("added", _) => json!(format!("2026-01-{:02}", rng.u8(1..9))),
        ("brand", _) => json!(word(rng)),
        _ => {
            let mut tags: Vec<_> = (0..rng.usize(..4)).map(|_| word(rng)).collect();
            tags.sort_unstable();
            tags.dedup();
            json!(tags)
        }
    }
}

/// Makes one random write to both, with an id out of about `ids`.
pub fn write(rng: &mut Rng, table: &mut Table, model: &mut Model, ids: usize, percent_removals: u8) {
    let id = random_id(rng, ids);
    if rng.u8(..100) < percent_removals {
        let removed = table.apply(&[Edit::Remove(id.as_bytes())]).unwrap();
        return assert_eq!(removed, usize::from(model.remove(&id).is_some()));
    }
    let mut fields = Map::new();
    for field in ["price", "stock", "sale", "added", "brand", "tags"] {
        fields.extend((rng.u8(..4) > 0).then(|| (field.into(), random_value(rng, field))));
    }
    set(table, &id, &json!(fields).to_string());
    let item = model.entry(id).or_default();
    item.extend(fields);
    item.retain(|_, value| !value.is_null());
}

/// A table that has every field, after some writes. Its segments are tiny or, one time in five, as a server has them.
pub fn random_table(rng: &mut Rng, writes: usize) -> (Table, Model) {
    let (mut table, mut model) = (Table::default(), Model::new());
    if rng.u8(..5) > 0 {
        table.longest_segment = rng.usize(4..40);
    }
    set(
        &mut table,
        "first",
        r#"{"price":1,"stock":1,"sale":true,"added":"2026-01-01","brand":"a","tags":[]}"#,
    );
    table.apply(&[Edit::Remove(b"first")]).unwrap();
    (0..writes).for_each(|_| write(rng, &mut table, &mut model, writes / 2, 15));
    (table, model)
}
