//! A live index's keys. No command lists them, so they are known only by name.

use crate::common::Common;
use crate::output::units;
use crate::server::{Answer, Primaries, Refusal, reply};
use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};

/// The reply of `RECO.INFO`.
#[derive(Serialize, Deserialize)]
pub struct LiveInfo {
    pub bytes: u64,
    pub rows: u64,
    pub entries: u64,
    pub keep: u64,
    #[serde(deserialize_with = "reply::optional_double")]
    pub halflife: Option<f64>,
    pub maxrows: u64,
    pub expires_at: Option<i64>,
}

#[derive(Deserialize)]
struct Kind {
    #[serde(rename = "type")]
    name: String,
}

/// The key that a user means by a whole name. Under `--copies` there is one for each tag.
pub fn keys_named(name: &str, common: &Common) -> Vec<String> {
    let prefix = common.prefix.as_deref().unwrap_or_default();
    let no_tag = [String::new()];
    let tags = common.copies.as_ref().map_or(&no_tag[..], |copies| copies.tags());
    tags.iter().map(|tag| format!("{tag}{prefix}{name}")).collect()
}

/// `None` if the key is missing. Fails if it holds something else.
pub fn describe(key: &str, primaries: &mut Primaries) -> Result<Option<LivePart>> {
    let Answer { reply, node } = primaries.call_at(key.as_bytes(), redis::cmd("RECO.INFO").arg(key))?;
    match reply {
        Ok(info) if reply::map::<Kind>(info.clone())?.name == "live" => {
            return Ok(Some(LivePart { node: node.to_string(), key: key.into(), info: reply::map(info)? }));
        }
        Ok(_) => {}
        Err(error) if Refusal::starts(&error, "ERR no such key") => return Ok(None),
        Err(error) if Refusal::starts(&error, "WRONGTYPE") => {}
        Err(error) => return Err(error),
    }
    bail!("the key {key:?} holds something else than a live index")
}

/// A live index that has at least one of its keys.
pub struct LiveIndex {
    /// Without a copy's tag.
    pub key: String,
    pub parts: Vec<LivePart>,
    /// The keys of the copies that are missing.
    pub lacking: Vec<String>,
}

#[derive(Serialize)]
pub struct LivePart {
    pub node: String,
    pub key: String,
    #[serde(flatten)]
    pub info: LiveInfo,
}

impl LiveIndex {
    /// `None` for a name that is no live index's, whatever the reason; the search among loaded ones reports that.
    pub fn find(given: &str, primaries: &mut Primaries, common: &Common) -> Option<Self> {
        let key = format!("{}{given}", common.prefix.as_deref().unwrap_or_default());
        let mut index = Self { key, parts: Vec::new(), lacking: Vec::new() };
        for key in keys_named(given, common) {
            match describe(&key, primaries) {
                Ok(Some(part)) => index.parts.push(part),
                _ => index.lacking.push(key),
            }
        }
        if index.parts.is_empty() { None } else { Some(index) }
    }

    /// Of the largest copy. Each also learns from its own shoppers, so they may differ.
    pub fn rows(&self) -> u64 {
        self.parts.iter().map(|part| part.info.rows).max().unwrap_or(0)
    }

    pub fn bytes(&self) -> u64 {
        self.parts.iter().map(|part| part.info.bytes).sum()
    }

    pub fn ttl(&self) -> Option<u64> {
        self.parts.iter().filter_map(|part| part.info.expires_at).min().map(units::seconds_until)
    }

    pub fn state(&self) -> &'static str {
        if self.lacking.is_empty() { "live" } else { "incomplete" }
    }

    pub fn fault(&self) -> Option<String> {
        if self.lacking.is_empty() { None } else { Some(format!("no copy {}", self.lacking.join(", "))) }
    }
}
