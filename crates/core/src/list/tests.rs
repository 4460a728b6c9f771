//! Checks the reader of row keys against a JSON library, and its short path against the reader.

use super::head::{Head, HeadJson};
use super::json::{JsonList, JsonRow};
use super::ranked_list::{End, RankedList, go_on_if};
use crate::random::{mutated, rounds};
use reco_base::error::Result;
use serde_json::Value;

fn entries(text: &[u8]) -> Result<Vec<(Vec<u8>, Option<f64>)>> {
    let mut entries = Vec::new();
    JsonList(text).scan(End::Top, 0, &mut |entry| {
        entries.push((entry.id.to_vec(), entry.score.first_column()));
        go_on_if(true)
    })?;
    Ok(entries)
}

#[test]
fn ids_never_pass_through_a_float() {
    let read = entries(br#" [ [9007199254740993, 1e-4] , ["a\"\u9999", null], 7 ] "#).unwrap();
    assert_eq!(read, [(b"9007199254740993".into(), Some(1e-4)), ("a\"香".into(), None), (b"7".into(), None)]);
}

#[test]
fn random_text_is_a_list_exactly_when_a_json_library_agrees() {
    let seeds: [&[u8]; 3] = [br#"[[1,0.5],["a\n",-2e3],[30,null]]"#, br#"[ 1, 22, "x" ]"#, b"[]"];
    for mut rng in rounds(20_000) {
        let seed = seeds[rng.usize(..3)];
        let text = mutated(&mut rng, seed, b"[],\"\\ 01.e-");
        let is_id = |id: &Value| id.is_number() || id.is_string();
        let is_entry = |entry: &Value| match entry.as_array().map(Vec::as_slice) {
            Some([id, score]) => is_id(id) && (score.is_number() || score.is_null()),
            _ => is_id(entry),
        };
        let ours = entries(&text).map(|entries| entries.len()).ok();
        match serde_json::from_slice::<Vec<Value>>(&text) {
            // The library refuses invalid UTF-8 and huge numbers. The list's reader takes both, since an id is only
            // bytes to it.
            Err(error) if str::from_utf8(&text).is_err() || error.to_string().contains("out of range") => {}
            theirs => {
                let theirs = theirs.ok().filter(|list| list.iter().all(is_entry)).map(|list| list.len());
                assert_eq!(ours, theirs, "{}", text.escape_ascii());
            }
        }
    }
}

#[test]
fn random_heads_are_what_the_full_reader_gives() {
    let seeds: [&[u8]; 3] = [
        br#"[[1,0.5],["a b",10.0],[30,0.0001],[0,1.23456789012345]]"#,
        br#"[1,22,"x",4567890123]"#,
        b"[[7,0.25]]",
    ];
    let (mut heads, mut texts) = (0, 0);
    for mut rng in rounds(20_000) {
        let seed = seeds[rng.usize(..3)];
        let text = mutated(&mut rng, seed, b"[],\"\\ 0019.e-");
        let (list, count) = (JsonList(&text), rng.usize(1..6));
        let mut expected = Vec::new();
        let scanned = list.scan(End::Top, 0, &mut |entry| {
            expected.push(entry);
            go_on_if(expected.len() < count)
        });
        let mut head = Head { with_scores: rng.bool(), ..Head::default() };
        if list.read_head(count, &mut head).is_some() {
            heads += 1;
            assert!(
                scanned.is_ok() && expected.iter().map(|entry| &*entry.id).eq(head.ids),
                "{}",
                text.escape_ascii()
            );
            let scores = expected.iter().filter(|_| head.with_scores).map(|entry| entry.score.first_column());
            assert!(scores.eq(head.scores.into_iter().map(Some)), "{}", text.escape_ascii());
        }
        let mut json = HeadJson::new();
        if list.read_head_json(count, &mut json).is_some() {
            texts += 1;
            let mut row = JsonRow::with_room_for(count);
            expected.iter().for_each(|entry| row.push(entry, None::<()>));
            assert!(scanned.is_ok() && *json == row.finish(), "{}", text.escape_ascii());
        }
    }
    assert!(heads > 2000 && texts > 2000, "only {heads} heads and {texts} texts took the short way");
}
