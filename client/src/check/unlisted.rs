//! Live indexes, boards and networks. No command lists them, so they are checked only by name.

use crate::common::Common;
use crate::live::keys_named;
use crate::server::{Primaries, Refusal, reply};
use anyhow::Result;
use redis::cmd;
use serde::Deserialize;

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Live,
    Board,
    Feed,
    /// A loaded index, which the survey has.
    #[serde(other)]
    Listed,
}

/// The fields of `RECO.INFO` that matter here.
#[derive(Deserialize)]
struct Info {
    #[serde(rename = "type")]
    kind: Kind,
    bytes: u64,
    rows: Option<u64>,
    expires_at: Option<i64>,
}

/// One key, or under `--copies` all the copies of one.
pub struct Unlisted {
    pub kind: Kind,
    pub bytes: u64,
    /// Of a live index, in its largest copy.
    pub rows: Option<u64>,
    /// Of the copy that expires first.
    pub expires_at: Option<i64>,
    /// The keys of the copies that are missing.
    pub lacking: Vec<String>,
}

fn describe(key: &str, primaries: &mut Primaries) -> Result<Option<Info>> {
    let mut ask = |command| primaries.call_at(key.as_bytes(), cmd(command).arg(key));
    let mut info: Info = match ask("RECO.INFO")?.reply {
        Ok(info) => reply::map(info)?,
        Err(error) if Refusal::starts(&error, "ERR no such key") => return Ok(None),
        Err(error) => return Err(error),
    };
    if matches!(info.kind, Kind::Board | Kind::Feed) {
        // For a user who may not ask, the key's expiry goes unjudged.
        let expiry = ask("PEXPIRETIME")?.reply.and_then(reply::plain::<i64>);
        info.expires_at = expiry.ok().filter(|&time| time > 0);
    }
    Ok(Some(info).filter(|info| info.kind != Kind::Listed))
}

impl Unlisted {
    /// `None` if no such key exists. Fails for one that is not Reco's, or that the user may not read.
    pub fn find(name: &str, primaries: &mut Primaries, common: &Common) -> Result<Option<Self>> {
        let (mut found, mut lacking) = (Vec::new(), Vec::new());
        for key in keys_named(name, common) {
            match describe(&key, primaries)? {
                Some(info) => found.push(info),
                None => lacking.push(key),
            }
        }
        Ok(found.first().map(|first| Self {
            kind: first.kind,
            bytes: found.iter().map(|info| info.bytes).sum(),
            rows: found.iter().filter_map(|info| info.rows).max(),
            expires_at: found.iter().filter_map(|info| info.expires_at).min(),
            lacking,
        }))
    }
}
