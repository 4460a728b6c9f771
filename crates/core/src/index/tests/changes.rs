//! Checks patches, blocks, erasures and rollbacks against plain maps, on an index and on a replica of it.

use super::tables::version;
use crate::budget::UNLIMITED;
use crate::index::batch::Batch;
use crate::index::builder::Builder;
use crate::index::layer::Layer;
use crate::index::manifest::{Manifest, PatchFile};
use crate::index::render::Renderer;
use crate::index::scan::scan;
use crate::index::shaping::Shaping;
use crate::index::table::Table;
use crate::index::value::Index;
use crate::index::view::View;
use crate::list::{Blocked, Blocking, End, Head, HeadJson, MOST_BLOCKED, QuickId, Rows, go_on_if};
use crate::random::{mutated, rounds};
use crate::saving::{records_of, restored};
use fastrand::Rng;
use reco_base::record::Stored;
use serde_json::json;
use std::collections::{BTreeMap, BTreeSet};

/// Each row's entries. In a patch, an empty row is a removal.
type Model = BTreeMap<String, Vec<(String, f64)>>;

fn item(rng: &mut Rng) -> String {
    match rng.u8(..60) {
        number @ ..58 => (1 + number).to_string(),
        number => format!("a long id {number}"),
    }
}

fn rows_at_random(rng: &mut Rng, count: usize, keys: usize) -> Model {
    let row =
        |rng: &mut Rng| (0..rng.usize(..14)).map(|_| (item(rng), f64::from(rng.u8(..99)) / 100.0)).collect();
    (0..count).map(|_| (format!("row {}", rng.usize(..keys)), row(rng))).collect()
}

fn table_of(rows: &Model, is_patch: bool) -> Table {
    let (mut builder, mut batch) =
        (Builder::of_lists(Shaping::default()).patching(is_patch), [Batch::default()]);
    for (key, entries) in rows {
        for (id, score) in entries {
            batch[0].push_id(id.as_bytes());
            batch[0].push_score(*score);
        }
        batch[0].end_row(key.as_bytes());
    }
    builder.add(&mut batch).unwrap();
    builder.finish(false).unwrap().table
}

/// An index with a replica, and what each of its versions should hold.
struct Pair {
    primary: Index,
    replica: Index,
    versions: BTreeMap<String, Model>,
    blocked: BTreeSet<String>,
}

impl Pair {
    fn new() -> Self {
        let [primary, replica] = [(); 2]
            .map(|()| Index::from_record(&Index::manifest_record(&Manifest::new("i".into()))).unwrap());
        Self { primary, replica, versions: BTreeMap::new(), blocked: BTreeSet::new() }
    }

    fn send(&mut self, record: &[u8]) {
        self.primary.apply(record).unwrap();
        self.replica.apply(record).unwrap();
    }

    fn current(&self) -> &Model {
        &self.versions[self.primary.manifest().current.as_ref().unwrap()]
    }

    /// Stages a layer, and switches to a manifest whose current version should have these rows.
    fn switch(&mut self, layer: Layer, mut manifest: Manifest, mut rows: Model) {
        let serial = self.primary.manifest().unused_serial();
        for number in 0..layer.chunks() {
            let record = self.primary.stage(serial, &layer, number);
            self.replica.apply(&record).unwrap();
        }
        self.send(&Index::manifest_record(&manifest));
        manifest.settle();
        self.send(&Index::manifest_record(&manifest));
        rows.retain(|_, entries| !entries.is_empty());
        self.versions.insert(manifest.current.unwrap(), rows);
    }

    fn load(&mut self, label: &str, rows: Model) {
        let mut manifest = self.primary.manifest().clone();
        manifest.load(version(label, manifest.unused_serial()), 2);
        self.switch(table_of(&rows, false).into(), manifest, rows);
    }

    fn patch(&mut self, patch: Model) {
        let (table, view) = (table_of(&patch, true), self.primary.current().unwrap().clone());
        let file = PatchFile { label: None, digest: table.digest(&UNLIMITED).unwrap(), loaded_at: 5 };
        let patched = view.patched(table, &UNLIMITED).unwrap();
        let mut rows = self.current().clone();
        let is_change = |(key, new): &(&String, &Vec<_>)| rows.get(*key).unwrap_or(&Vec::new()) != *new;
        let changed: BTreeSet<_> =
            patch.iter().filter(is_change).map(|(key, _)| key.clone().into_bytes()).collect();
        assert_eq!(patched.changed_rows, changed.len());
        rows.extend(patch);

        let mut manifest = self.primary.manifest().clone();
        manifest.patch(&patched, manifest.unused_serial(), view.counts, file);
        self.switch(patched.layer, manifest, rows);
        let new = self.primary.current().unwrap();
        assert_eq!(new.rows_patched_otherwise(&view).iter().map(Vec::from).collect::<BTreeSet<_>>(), changed);
        assert_eq!(patched.change, view.change_to(new));
    }

    fn roll_back(&mut self, label: Option<&str>) {
        let mut manifest = self.primary.manifest().clone();
        if manifest.roll_back(label).is_ok() {
            manifest.settle();
            self.send(&Index::manifest_record(&manifest));
        }
    }

    fn labels(&self) -> Vec<&str> {
        self.primary.manifest().labels()
    }

    fn assert_right(&self, rng: &mut Rng) {
        let reloaded: Index = restored(&records_of(&self.primary)).unwrap();
        assert!(records_of(&self.replica) == records_of(&reloaded));
        let index = rng.choice([&self.primary, &self.replica, &reloaded]).unwrap();
        for version in &index.manifest().versions {
            let (view, stored) = (index.view_of(version), &self.versions[&version.label]);
            let ids: BTreeSet<_> = stored.values().flatten().map(|(id, _)| id).collect();
            let counts = (view.counts.rows, view.counts.entries, view.count_ids().all);
            assert_eq!(counts, (stored.len(), stored.values().map(Vec::len).sum(), ids.len()));
            let mut shown = stored.clone();
            shown.values_mut().for_each(|row| row.retain(|(id, _)| !self.blocked.contains(id)));
            shown.retain(|_, row| !row.is_empty());
            assert_reads(rng, view, &shown);

            // A cursor holds on every server.
            let (mut scanned, mut cursor) = (Vec::new(), 0);
            loop {
                let any = rng.choice([&self.primary, &self.replica, &reloaded]);
                let page = scan(any, cursor, rng.usize(1..40), Some(&version.label)).unwrap();
                scanned.extend(page.rows.into_iter().map(|(id, json)| (id.to_vec(), json)));
                cursor = page.cursor;
                if cursor == 0 {
                    break;
                }
            }
            scanned.sort();
            assert!(
                scanned.into_iter().eq(shown.iter().map(|(key, row)| (key.clone().into(), json_of(row))))
            );
        }
    }
}

fn json_of(row: &[(String, f64)]) -> Vec<u8> {
    let entry =
        |(id, score): &(String, f64)| json!([id.parse::<u8>().map_or(json!(id), |id| json!(id)), score]);
    json!(row.iter().map(entry).collect::<Vec<_>>()).to_string().into()
}

fn assert_reads(rng: &mut Rng, view: &View, shown: &Model) {
    let keys: Vec<_> = (0..30).map(|_| format!("row {}", rng.usize(..200))).collect();
    let depth = rng.usize(1..12);
    let head_of = |key: &String| shown.get(key).map(|row| &row[..row.len().min(depth)]);
    for key in &keys {
        let has_row = view.read_row(key.as_bytes(), &mut |list| {
            let (row, expected) = (&shown[key], head_of(key).unwrap());
            let mut from_the_bottom = Vec::new();
            list.scan(End::Bottom, 1, &mut |entry| {
                from_the_bottom.push(entry.id.to_vec());
                go_on_if(true)
            })?;
            assert!(from_the_bottom.iter().eq(row.iter().rev().skip(1).map(|(id, _)| id.as_bytes())));
            let (mut head, mut json) = (Head { with_scores: true, ..Head::default() }, HeadJson::new());
            list.read_head(depth, &mut head).unwrap();
            let entries = head.ids.into_iter().zip(head.scores);
            assert!(entries.eq(expected.iter().map(|(id, score)| (id.as_bytes(), *score))));
            assert!(list.read_head_json(depth, &mut json).is_none() || json[..] == json_of(expected));
            assert_eq!(list.len()?, row.len());
            Ok(())
        });
        assert_eq!(has_row.unwrap(), shown.contains_key(key));
    }
    let mut places = Vec::new();
    let ids: Vec<_> = keys.iter().map(String::as_bytes).collect();
    let read = view.read_heads(&ids, depth, &mut |place, head| {
        let expected =
            head_of(&keys[place]).unwrap().iter().map(|(id, score)| (QuickId::new(id.as_bytes()), *score));
        assert!(head.ids.iter().copied().zip(head.scores.iter().copied()).eq(expected));
        places.push(place);
        Ok(())
    });
    read.unwrap();
    assert!(places.into_iter().eq((0..keys.len()).filter(|&place| shown.contains_key(&keys[place]))));
}

fn change_at_random(rng: &mut Rng, pair: &mut Pair, keys: usize) {
    match rng.u8(..12) {
        0 => pair.load(&format!("load {}", rng.u32(..)), rows_at_random(rng, keys, keys)),
        1 => pair.roll_back(None),
        2 => pair.roll_back(rng.choice(pair.labels()).map(String::from).as_deref()),
        3..5 => {
            let (blocking, ids) = (rng.bool(), Vec::from_iter((0..rng.usize(1..40)).map(|_| item(rng))));
            pair.blocked.retain(|id| !ids.contains(id));
            pair.blocked.extend(ids.iter().filter(|_| blocking).cloned());
            let blocking = if blocking { Blocking::Block } else { Blocking::Unblock };
            let record = blocking.record(ids.iter().map(String::as_bytes));
            pair.send(&record);

            let found = pair.primary.current().unwrap().rows_holding(&Blocked::named_in(&record).unwrap());
            let mut found: Vec<_> = found.iter().collect();
            found.sort();
            let holding = pair.current().iter().filter(|(_, row)| row.iter().any(|(id, _)| ids.contains(id)));
            assert!(found.into_iter().eq(holding.map(|(key, _)| key.as_bytes())));
        }
        5 => {
            let erased: Vec<_> = rows_at_random(rng, 9, keys).into_keys().collect();
            pair.send(&Index::erasure_record(erased.iter().map(String::as_bytes)));
            pair.versions.values_mut().for_each(|rows| rows.retain(|key, _| !erased.contains(key)));
            let saved = records_of(&pair.primary).concat();
            let is_saved =
                |key: &String| memchr::memmem::find(&saved, &[&[key.len() as u8], key.as_bytes()].concat());
            assert_eq!(erased.iter().find_map(is_saved), None);
        }
        _ => {
            let count = rng.choice([1, 9, keys]).unwrap();
            pair.patch(rows_at_random(rng, count, keys));
        }
    }
}

#[test]
fn random_changes_agree_with_plain_maps() {
    let mut most_layers = 0;
    for mut rng in rounds(16) {
        let (mut pair, keys) = (Pair::new(), rng.choice([12, 200, 900]).unwrap());
        pair.load("first", rows_at_random(&mut rng, keys, keys));
        for _ in 0..60 {
            change_at_random(&mut rng, &mut pair, keys);
            pair.assert_right(&mut rng);
            most_layers = most_layers.max(pair.primary.current().unwrap().layers.len());
        }
    }
    assert!(most_layers >= 3);
}

#[test]
fn a_thousand_patches_leave_few_layers_and_copy_each_row_a_few_times() {
    let (mut rng, mut pair) = (Rng::with_seed(1), Pair::new());
    pair.load("a", rows_at_random(&mut rng, 10, 10));
    let mut view = pair.primary.current().unwrap().clone();
    let (mut patch_bytes, mut merged_bytes) = (0, 0);
    for _ in 0..1000 {
        let patch = table_of(&rows_at_random(&mut rng, 100, 1_000_000), true);
        patch_bytes += patch.content_bytes();
        let patched = view.patched(patch, &UNLIMITED).unwrap();
        merged_bytes += patched.layer.table.content_bytes();
        view.layers.truncate(1 + patched.kept_patches);
        view.layers.push(patched.layer);
        assert!(view.patches().len() <= 8);
    }
    assert!(merged_bytes < 8 * patch_bytes, "{merged_bytes} bytes for {patch_bytes}");
}

#[test]
fn patches_use_up_no_kept_version_and_a_rollback_returns_to_what_was_current() {
    let (mut rng, mut pair) = (Rng::with_seed(1), Pair::new());
    let mut rows = || rows_at_random(&mut rng, 9, 20);
    pair.load("a", rows());
    pair.load("b", rows());
    (0..5).for_each(|_| pair.patch(rows()));
    assert_eq!(pair.labels(), ["b+5", "b+4", "b", "a"]);
    let last = rows();
    (0..2).for_each(|_| pair.patch(last.clone()));
    assert_eq!(pair.labels(), ["b+6", "b+5", "b", "a"]);
    pair.roll_back(None);
    pair.load("c", rows());
    assert_eq!(pair.labels(), ["c", "b+5", "b"]);
    pair.roll_back(None);
    pair.patch(rows());
    assert_eq!(pair.labels(), ["c", "b+6", "b+5", "b"]);
    assert_eq!(pair.primary.manifest().previous().unwrap().label, "b+5");
}

#[test]
fn a_cursor_outlasts_the_erasure_of_its_row_and_of_whole_segments() {
    let long_row = vec![("1".to_owned(), 0.1234567890123456); 40_000];
    let mut pair = Pair::new();
    pair.load("a", ["a", "b", "c", "d"].map(|key| (key.to_owned(), long_row.clone())).into());
    let cursor = scan(Some(&pair.primary), 0, 1, None).unwrap().cursor;
    pair.send(&Index::erasure_record([&b"b"[..], b"c"].into_iter()));
    let reloaded: Index = restored(&records_of(&pair.primary)).unwrap();
    for index in [&pair.primary, &reloaded] {
        assert_eq!(scan(Some(index), cursor, 1, None).unwrap().rows[0].0, b"d");
        assert!(scan(Some(index), (cursor >> 32 << 32) + 9, 1, None).is_err());
    }
}

#[test]
fn a_block_past_the_limit_changes_nothing() {
    let ids: Vec<_> = (0..=MOST_BLOCKED).map(|id| id.to_string()).collect();
    let record = |blocking: Blocking, ids: &[String]| blocking.record(ids.iter().map(String::as_bytes));
    let mut blocked = Blocked::default();
    assert_eq!(blocked.apply(&record(Blocking::Block, &ids[2..])), Ok(MOST_BLOCKED - 1));
    assert!(blocked.apply(&record(Blocking::Block, &ids[..9])).is_err());
    assert!(ids.iter().enumerate().all(|(at, id)| blocked.has(QuickId::new(id.as_bytes())) == (at >= 2)));
    assert_eq!(blocked.apply(&record(Blocking::Unblock, &ids)), Ok(MOST_BLOCKED - 1));
    assert_eq!((blocked.is_empty(), blocked.bytes()), (true, 0));
}

#[test]
fn random_damage_to_a_changed_index_is_refused_or_harmless() {
    let mut refused = 0;
    for mut rng in rounds(1000) {
        let mut pair = Pair::new();
        pair.load("a", rows_at_random(&mut rng, 4, 4));
        (0..4).for_each(|_| change_at_random(&mut rng, &mut pair, 4));
        let mut records = records_of(&pair.primary);
        let at = rng.usize(..records.len());
        records[at] = mutated(&mut rng, &records[at], b"\0\x01\x7f\x80\xfd\xff019E");
        let Ok(mut index) = restored::<Index>(&records) else {
            refused += 1;
            continue;
        };
        index.apply(&Index::erasure_record([&b"row 1"[..]].into_iter())).unwrap();
        restored::<Index>(&records_of(&index)).unwrap();
        let mut renderer = Renderer::new(true);
        for row in index.current().iter().flat_map(|view| view.rows()).filter(|row| row.is_shown()) {
            assert!(serde_json::from_slice::<serde::de::IgnoredAny>(renderer.render(&row)).is_ok());
        }
    }
    assert!(refused > 300);
}
