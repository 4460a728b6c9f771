//! Formats 1 and 2 stored no description, but a kind and a name from which it followed. The rules here
//! are those of the releases that wrote them, so they never change, whatever becomes of the presets.

use super::description::Description;
use serde::{Deserialize, Deserializer};

const DAY: u64 = 86_400;

#[derive(Deserialize)]
#[serde(untagged)]
enum StoredDescription {
    Whole(Description),
    ByKind { prefix: String, kind: StoredKind, name: String },
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum StoredKind {
    I2i,
    Interest,
}

/// Reads the description in a manifest of any format.
pub(super) fn read_description<'de, D: Deserializer<'de>>(stored: D) -> Result<Description, D::Error> {
    Ok(match StoredDescription::deserialize(stored)? {
        StoredDescription::Whole(description) => description,
        StoredDescription::ByKind { prefix, kind: StoredKind::I2i, name } => Description {
            key: format!("{prefix}reco:i2i:{name}"),
            row_prefix: format!("{prefix}item:similar:{name}:"),
            has_scores: true,
            ttl: if name.starts_with("content") { 30 * DAY } else { 7 * DAY },
        },
        StoredDescription::ByKind { prefix, kind: StoredKind::Interest, name } => Description {
            key: format!("{prefix}reco:interest:{name}"),
            row_prefix: format!("{prefix}interest:{name}:"),
            has_scores: false,
            ttl: if name == "global" { 7 * DAY } else { 3 * DAY },
        },
    })
}
