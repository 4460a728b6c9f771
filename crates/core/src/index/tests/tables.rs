//! Checks that tables survive packing and saving, refuse damaged records, and read like any other index.

use crate::index::batch::Batch;
use crate::index::builder::Builder;
use crate::index::description::RowKeys;
use crate::index::layer::Layer;
use crate::index::manifest::Manifest;
use crate::index::render::Renderer;
use crate::index::shaping::Shaping;
use crate::index::table::Table;
use crate::index::value::Index;
use crate::index::version::{Serial, Version};
use crate::index::view::View;
use crate::list::{Filters, JsonList, ReadList, Rows};
use crate::random::{mutated, rounds};
use crate::recommend::{Blend, Lists, Merge, Recommendation, Seeds, Source};
use crate::saving::{records_of, restored};
use crate::work::Work;
use fastrand::Rng;
use reco_base::error::Result;
use reco_base::record::Stored;
use std::collections::BTreeMap;

type Expected = BTreeMap<String, (Vec<String>, Vec<f64>)>;

fn build_at_random(rng: &mut Rng, most_rows: usize) -> (Table, Expected) {
    let (mut builder, mut expected, mut batch) =
        (Builder::of_lists(Shaping::default()), Expected::new(), [Batch::default()]);
    for _ in 0..rng.usize(1..most_rows) {
        let (key, len, form) = (rng.usize(..most_rows).to_string(), rng.usize(..60), rng.u8(..5));
        let id = |rng: &mut Rng| match rng.u8(..if form < 2 { 1 } else { 4 }) {
            0 => rng.u32(..9000).to_string(),
            1 => rng.u64(..).to_string(),
            _ => format!("0\"香{}", rng.u8(..)),
        };
        let score = |rng: &mut Rng| match form {
            1 => f64::from(rng.u32(..=10_000)) / 1e4,
            2 => f64::from(rng.i32(..)) / 10_f64.powi(rng.i32(0..6)),
            3 => [0.0, -0.0, 1e-300, 1e15, f64::MAX, 0.1][rng.usize(..6)],
            _ => rng.f64(),
        };
        let ids: Vec<_> = (0..len).map(|_| id(rng)).collect();
        let scores: Vec<_> = (0..if form == 0 { 0 } else { len }).map(|_| score(rng)).collect();
        ids.iter().for_each(|id| batch[0].push_id(id.as_bytes()));
        scores.iter().for_each(|&score| batch[0].push_score(score));
        batch[0].end_row(key.as_bytes());
        expected.insert(key, (ids, scores));
    }
    builder.add(&mut batch).unwrap();
    expected.retain(|_, (ids, _)| !ids.is_empty());
    (builder.finish(false).unwrap().table, expected)
}

pub(super) fn version(label: &str, table: Serial) -> Version {
    let row_keys = Some(RowKeys { prefix: "row:".into(), has_scores: true });
    Version {
        label: label.into(),
        table,
        loaded_at: 1,
        ttl: 0,
        row_keys,
        is_for_users: false,
        shard: None,
        copy_digest: None,
        has_last_line_end: false,
        replaced: None,
        patch: None,
    }
}

fn new_manifest() -> Manifest {
    Manifest::new("index".into())
}

fn saved_index(table: Table) -> Vec<Vec<u8>> {
    let (table, mut manifest) = (Layer::from(table), new_manifest());
    let mut index = Index::from_record(&Index::manifest_record(&manifest)).unwrap();
    (0..table.chunks()).for_each(|number| _ = index.stage(0, &table, number));
    manifest.load(version("a", 0), 2);
    index.apply(&Index::manifest_record(&manifest)).unwrap();
    records_of(&index)
}

#[test]
fn random_rows_come_back_exactly_after_packing_and_saving() {
    for mut rng in rounds(12) {
        let (table, expected) = build_at_random(&mut rng, 6000);
        let index = restored::<Index>(&saved_index(table)).unwrap();
        let table = index.current().unwrap();
        let mut renderer = Renderer::new(true);
        assert_eq!(table.rows().count(), expected.len());
        for (key, (ids, scores)) in &expected {
            let entry = |(at, id): (usize, &String)| {
                let id = if id.contains('"') { serde_json::to_string(id).unwrap() } else { id.clone() };
                scores
                    .get(at)
                    .map_or(id.clone(), |&score| format!("[{id},{}]", zmij::Buffer::new().format(score)))
            };
            let json = format!("[{}]", ids.iter().enumerate().map(entry).collect::<Vec<_>>().join(","));
            assert_eq!(str::from_utf8(renderer.render(&table.row(key.as_bytes()).unwrap())).unwrap(), json);
        }
    }
}

#[test]
fn random_damage_to_records_is_refused_or_harmless() {
    let mut refused = 0;
    for mut rng in rounds(3000) {
        let mut records = saved_index(build_at_random(&mut rng, 4).0);
        let at = rng.usize(..records.len());
        records[at] = mutated(&mut rng, &records[at], b"\0\x01\x7f\x80\xff019");
        let Ok(index) = restored::<Index>(&records) else {
            refused += 1;
            continue;
        };
        restored::<Index>(&records_of(&index)).unwrap();
        if let Some(table) = index.current() {
            let mut renderer = Renderer::new(true);
            table.rows().for_each(|row| {
                assert!(serde_json::from_slice::<serde::de::IgnoredAny>(renderer.render(&row)).is_ok())
            });
        }
    }
    assert!(refused > 1000);
}

#[test]
fn the_version_that_was_current_is_the_last_to_go() {
    let mut manifest = new_manifest();
    manifest.load(version("a", 0), 2);
    manifest.load(version("b", 1), 2);
    manifest.roll_back(None).unwrap();
    manifest.load(version("c", 2), 2);
    assert_eq!(manifest.labels(), ["c", "a"]);
    assert_eq!(manifest.stale.iter().map(|stale| stale.table).collect::<Vec<_>>(), [1, 0]);
}

/// An index of JSON rows that implements only what [`Rows`] requires, and so uses the default `read_heads`.
struct JsonRows(BTreeMap<Vec<u8>, Vec<u8>>);

impl Rows for JsonRows {
    fn read_row(&self, id: &[u8], read: ReadList) -> Result<bool> {
        let Some(json) = self.0.get(id) else { return Ok(false) };
        read(&JsonList(json))?;
        Ok(true)
    }
}

#[test]
fn random_seeds_give_the_same_page_from_any_kind_of_index() {
    let mut recommended = 0;
    for mut rng in rounds(200) {
        let table = View::from(build_at_random(&mut rng, 60).0);
        let mut renderer = Renderer::new(true);
        let other =
            JsonRows(table.rows().map(|row| (row.id().into(), renderer.render(&row).into())).collect());
        let seeds: Vec<_> = (0..rng.usize(1..80)).map(|_| rng.usize(..60).to_string()).collect();
        let seeds: Vec<_> = seeds.iter().map(String::as_bytes).collect();
        let (depth, work) = (rng.usize(1..70), Work::unlimited());
        let page_from = |rows: &dyn Rows| {
            let source = Source {
                names_the_page: false,
                lists: Lists::OfSeeds(rows, Seeds::distinct(&seeds, None)),
                is_fallback: false,
                weight: 1.0,
                depth,
                reads_on: false,
                min_score: f64::NEG_INFINITY,
                kept_seeds: None,
            };
            let blend = Blend {
                sources: vec![source],
                merge: Merge::Sum,
                normalize: false,
                filters: &Filters::new(&work),
                factor: None,
                caps: &[],
                pins: Vec::new(),
                resting: None,
                offset: 0,
                count: usize::MAX,
                explain: true,
            };
            let described = |item: Recommendation| {
                let seeds: Vec<_> = item.from.iter().map(|reason| reason.seed).collect();
                (item.id, item.score, seeds)
            };
            blend.run().unwrap().items.into_iter().map(described).collect::<Vec<_>>()
        };
        let page = page_from(&table);
        assert_eq!(page, page_from(&other));
        recommended += page.len();
    }
    assert!(recommended > 10_000, "only {recommended} items were compared");
}
