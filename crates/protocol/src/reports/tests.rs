//! The names of a reply's fields are written twice: where the module writes the reply, and where the client reads
//! it. These tests check that the two agree.

use super::audit::Audit;
use super::index_info::IndexInfo;
use super::job::JobReport;
use reco_base::json::append_json;
use reco_base::reply::Reply;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

/// Reads the fields as the client does, and writes them again as the module does.
fn assert_round_trip<T: DeserializeOwned + Reply>(fields: Value) {
    let read: T = serde_json::from_value(fields.clone()).unwrap();
    assert_eq!(serde_json::from_slice::<Value>(&append_json(Vec::new(), &read)).unwrap(), fields);
}

#[test]
fn a_job_s_report_is_read_as_it_is_written() {
    let statuses = "queued running loaded checked repaired blocked unblocked erased dropped missing elsewhere refused cancelled interrupted failed partial";
    let phases = "queued reading checking staging verifying publishing done";
    for (status, phase) in statuses.split(' ').zip(phases.split(' ').cycle()) {
        assert_round_trip::<JobReport>(json!({
            "job": 1, "status": status, "index": "a", "version": "b", "rows": 2, "entries": 3, "bad": 4,
            "empty": 5, "duplicates": 6, "unsorted": 7, "skipped": 8, "text_ids": 9, "written": 10,
            "removed": 11, "ttl": 12, "millis": 13, "errors": ["c"], "foreign": 14, "command": "d", "db": 15,
            "phase": phase, "progress": 16, "waiting_for": "e", "error": "f", "dry_run": 1,
            "layout": "pairs", "items": 17, "changed": 1.5, "compared": 18, "previous": "g",
            "columns": ["h", "i"], "padding": 19,
        }));
    }
}

#[test]
fn an_audit_is_read_as_it_is_written() {
    assert_round_trip::<Audit>(json!({
        "rows": 10, "ok": 1, "missing": 2, "different": 3, "no_ttl": 4, "repaired": 14, "stale": 5,
    }));
}

#[test]
fn a_shard_s_info_is_read_as_it_is_written() {
    assert_round_trip::<IndexInfo>(json!({
        "type": "index", "bytes": 1, "version": "a", "versions": ["a", "b"], "rows": 2, "entries": 3,
        "loaded_at": 4, "published_at": 5, "expires_at": 6, "state": "ready", "row_prefix": "c",
        "staged_chunks": 7, "shard_of": "d", "foreign": 8, "digests": ["e", "f"], "outdated": ["b"],
        "ids_only": 1, "for": "users", "ttl": 9, "blocked": 10, "patched_at": 11, "previous": "b",
    }));
}
