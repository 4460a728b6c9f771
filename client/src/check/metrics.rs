//! The check in Prometheus's text format.

use super::checked::Checked;
use super::subject::Subject;
use crate::output::{metric_label, metric_line};
use reco_core::index::State;
use std::collections::BTreeMap;

type Measure = fn(&Subject) -> Option<f64>;

const OF_EACH_INDEX: [(&str, &str, Measure); 9] = [
    ("present", "Whether the index exists.", |subject| Some(subject.exists().into())),
    ("rows", "Rows in the live version.", |subject| Some(subject.rows()? as f64)),
    ("memory_bytes", "Memory of the kept versions, without the row keys.", |subject| {
        Some(subject.bytes()? as f64)
    }),
    ("published_timestamp_seconds", "When the index was last loaded or rolled back.", |subject| {
        Some(subject.index?.published_at()? as f64 / 1000.0)
    }),
    ("expiry_timestamp_seconds", "When the index and its row keys expire.", |subject| {
        Some(subject.expires_at()? as f64 / 1000.0)
    }),
    ("row_keys_ok_ratio", "Share of the row keys that are present and right.", |subject| {
        Some(subject.audit?.share())
    }),
    ("interrupted", "Whether a job left the index unfinished.", |subject| {
        Some(subject.index?.has_state(State::Interrupted).into())
    }),
    ("load_failed", "Whether the last load of the index failed.", |subject| {
        Some((!subject.failed_loads.is_empty()).into())
    }),
    (
        "shards_inconsistent",
        "Whether shards or copies are absent, outdated or of different files.",
        |subject| subject.exists().then(|| (!subject.faults_of_parts().is_empty()).into()),
    ),
];

fn label(name: &str, value: &str) -> String {
    format!(",{name}={}", metric_label(value))
}

pub(super) fn print(checked: &Checked, (server, db): (String, i64)) {
    let origin = format!("server={},db=\"{db}\"", metric_label(&server));
    // The collector rejects a file that repeats a series, as keys that escape alike would.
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
    let nodes = checked.nodes.iter().map(|(node, is_up)| (label("node", node), f64::from(*is_up)));
    gauge("node_up", "Whether the primary answered.", nodes.collect());

    let of_indexes = |measure: &dyn Fn(&Subject) -> Option<f64>| {
        let sample = |subject: &Subject| Some((label("index", &subject.key), measure(subject)?));
        checked.subjects.iter().filter_map(sample).collect()
    };
    let status = |subject: &Subject| {
        let own = checked.findings.iter().filter(|finding| finding.index.as_ref() == Some(&subject.key));
        Some(own.map(|finding| finding.level as u8).max().unwrap_or(0).into())
    };
    gauge("index_status", "The index's own result: 0 ok, 1 warning, 2 critical.", of_indexes(&status));
    for (name, help, measure) in OF_EACH_INDEX {
        gauge(&format!("index_{name}"), help, of_indexes(&measure));
    }
    let versions = checked.subjects.iter().filter_map(|subject| subject.index).flat_map(|index| {
        let sample = |version| (label("index", &index.key) + &label("version", version), 1.0);
        index.current_versions().into_iter().map(sample)
    });
    gauge("index_version_info", "The live version's label.", versions.collect());
}
