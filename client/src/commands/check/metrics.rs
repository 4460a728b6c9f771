//! Prints a check as metrics in Prometheus's text format.

use crate::output::{metric_label, metric_line};
use reco_client::inspect::check::{Checked, Subject};
use std::collections::BTreeMap;

/// A function that gives the value of one metric for a key, or `None` if the metric does not apply to that key.
type Measure = fn(&Subject) -> Option<f64>;

/// The metrics that each key has. An entry holds the name after `reco_index_`, the help text and the measure.
const OF_EACH_INDEX: [(&str, &str, Measure); 9] = [
    ("present", "Whether the index exists.", |subject| Some(subject.dataset.is_some().into())),
    ("rows", "Rows in the live version.", |subject| Some(subject.rows()? as f64)),
    ("memory_bytes", "Memory of the kept versions, without the row keys.", |subject| {
        Some(subject.dataset.as_ref()?.bytes() as f64)
    }),
    ("published_timestamp_seconds", "When the index was last loaded or rolled back.", |subject| {
        Some(subject.dataset.as_ref()?.published_at()? as f64 / 1000.0)
    }),
    ("expiry_timestamp_seconds", "When the index and its row keys expire.", |subject| {
        Some(subject.dataset.as_ref()?.expires_at()? as f64 / 1000.0)
    }),
    ("row_keys_ok_ratio", "Share of the row keys that are present and right.", |subject| {
        Some(subject.audit?.share())
    }),
    ("interrupted", "Whether a job left the index unfinished.", |subject| {
        let loaded = subject.dataset.as_ref().filter(|dataset| dataset.kind().is_loaded())?;
        Some(loaded.is_interrupted().into())
    }),
    ("load_failed", "Whether the last load of the index failed.", |subject| {
        Some((!subject.failed_loads.is_empty()).into())
    }),
    (
        "shards_inconsistent",
        "Whether shards or copies are absent, outdated or of different files.",
        |subject| subject.dataset.is_some().then(|| (!subject.faults().is_empty()).into()),
    ),
];

/// Spells a label, with the comma that joins it to the labels before it.
fn label(name: &str, value: &str) -> String {
    format!(",{name}={}", metric_label(value))
}

/// Prints all the metrics, each with the labels `server` and `db`.
pub fn print(checked: &Checked, server: &str, db: i64) {
    let origin = format!("server={},db=\"{db}\"", metric_label(server));
    // The samples are in a map by their labels, because the collector rejects a file that repeats a series. Two keys
    // that are escaped to the same text would do that.
    let gauge = |name: &str, help: &str, samples: BTreeMap<String, f64>| {
        if !samples.is_empty() {
            metric_line(&format!("# HELP reco_{name} {help}\n# TYPE reco_{name} gauge"));
        }
        for (labels, value) in samples {
            metric_line(&format!("reco_{name}{{{origin}{labels}}} {value}"));
        }
    };
    let only = |value: f64| BTreeMap::from([(String::new(), value)]);
    gauge("up", "Whether the server answered and has the module.", only((!checked.nodes.is_empty()).into()));
    gauge(
        "check_status",
        "The exit code: 0 ok, 1 warning, 2 critical, 3 bad arguments.",
        only((checked.level() as u8).into()),
    );
    gauge("check_timestamp_seconds", "When the check ran.", only(jiff::Timestamp::now().as_second() as f64));
    let nodes = checked.nodes.iter().map(|node| (label("node", &node.name), f64::from(node.has_answered)));
    gauge("node_up", "Whether the primary answered.", nodes.collect());

    let of_indexes = |measure: &dyn Fn(&Subject) -> Option<f64>| {
        let sample = |subject: &Subject| Some((label("index", &subject.key), measure(subject)?));
        checked.subjects.iter().filter_map(sample).collect()
    };
    let status = |subject: &Subject| Some((checked.level_of(&subject.key) as u8).into());
    gauge("index_status", "The index's own result: 0 ok, 1 warning, 2 critical.", of_indexes(&status));
    for (name, help, measure) in OF_EACH_INDEX {
        gauge(&format!("index_{name}"), help, of_indexes(&measure));
    }
    let versions = checked.subjects.iter().filter_map(|subject| subject.dataset.as_ref()).flat_map(|index| {
        let sample = |version| (label("index", &index.key) + &label("version", version), 1.0);
        index.current_versions().into_iter().map(sample)
    });
    gauge("index_version_info", "The live version's label.", versions.collect());
}
