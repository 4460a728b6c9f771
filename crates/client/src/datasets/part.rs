//! One key on one node, as `RECO.INFO` describes it, for each kind of dataset.

use crate::connection::reply;
use anyhow::Result;
use reco_protocol::reports::{CatalogInfo, IndexInfo};
use serde::{Deserialize, Serialize};

/// One of the module's data types. It is serialized as the `type` that `RECO.INFO` gives.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum DatasetKind {
    #[serde(rename = "index")]
    LoadedIndex,
    #[serde(rename = "live")]
    LiveIndex,
    #[serde(rename = "catalog")]
    Catalog,
    #[serde(rename = "board")]
    Board,
    /// A network in one key, or a split one by its first part.
    #[serde(rename = "feed", alias = "part")]
    Network,
    #[serde(rename = "shop")]
    Shop,
    #[serde(rename = "shopper")]
    Shopper,
}

impl DatasetKind {
    /// The kind as the manual calls it.
    pub fn name(self) -> &'static str {
        match self {
            Self::LoadedIndex => "index",
            Self::LiveIndex => "live index",
            Self::Catalog => "catalogue",
            Self::Board => "board",
            Self::Network => "network",
            Self::Shop => "shop",
            Self::Shopper => "shopper",
        }
    }

    /// Whether a dataset of this kind is an index, loaded or live.
    pub fn is_index(self) -> bool {
        matches!(self, Self::LoadedIndex | Self::LiveIndex)
    }

    /// Whether a dataset of this kind has rows that can be counted and exported. A catalogue's are its items.
    pub fn has_rows(self) -> bool {
        match self {
            Self::LoadedIndex | Self::LiveIndex | Self::Catalog => true,
            Self::Board | Self::Network | Self::Shop | Self::Shopper => false,
        }
    }

    /// Whether a dataset of this kind is loaded from files, as versions that never change. Only such datasets can
    /// be in shards. The other kinds can be changed by commands.
    pub fn is_loaded(self) -> bool {
        match self {
            Self::LoadedIndex => true,
            Self::LiveIndex | Self::Catalog | Self::Board | Self::Network | Self::Shop | Self::Shopper => {
                false
            }
        }
    }
}

/// One key that holds a whole dataset, a shard of one or a copy of one.
#[derive(Clone, Debug, Serialize)]
pub struct Part {
    /// The name of the node that has the key.
    pub node: String,
    pub key: String,
    #[serde(flatten)]
    pub info: PartInfo,
}

/// The reply of `RECO.INFO` for a key, by the key's kind.
#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
pub enum PartInfo {
    LoadedIndex(Box<IndexInfo>),
    LiveIndex(LiveInfo),
    Catalog(CatalogInfo),
    Board(BasicInfo),
    Network(BasicInfo),
    Shop(BasicInfo),
    Shopper(BasicInfo),
}

/// What `RECO.INFO` says of a live index.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LiveInfo {
    pub bytes: u64,
    pub rows: u64,
    pub entries: u64,
    /// The setting `KEEP`: the most entries in a row.
    pub keep: u64,
    /// The setting `HALFLIFE`, in seconds, or `None` if what the index has learned does not fade.
    #[serde(deserialize_with = "reply::optional_double")]
    pub halflife: Option<f64>,
    /// The setting `MAXROWS`.
    pub maxrows: u64,
    /// When the key expires, in Unix milliseconds, or `None` if it never does.
    pub expires_at: Option<i64>,
    /// The number of blocked ids.
    pub blocked: u64,
}

/// What the client needs to know of a board, a network, a shop or a shopper.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct BasicInfo {
    pub bytes: u64,
    /// When the key expires, in Unix milliseconds. `None` if it never does, or if the user may not run `PEXPIRETIME`,
    /// which the client asks because `RECO.INFO` does not tell for the first two.
    pub expires_at: Option<i64>,
}

/// The one field that every reply of `RECO.INFO` is first read for.
#[derive(Deserialize)]
struct Heading {
    #[serde(rename = "type")]
    kind: DatasetKind,
}

impl PartInfo {
    /// Reads a reply of `RECO.INFO` for a key of any kind.
    pub(super) fn read(info: redis::Value) -> Result<Self> {
        Ok(match reply::map::<Heading>(info.clone())?.kind {
            DatasetKind::LoadedIndex => Self::LoadedIndex(reply::map(info)?),
            DatasetKind::LiveIndex => Self::LiveIndex(reply::map(info)?),
            DatasetKind::Catalog => Self::Catalog(reply::map(info)?),
            DatasetKind::Board => Self::Board(reply::map(info)?),
            DatasetKind::Network => Self::Network(reply::map(info)?),
            DatasetKind::Shop => Self::Shop(reply::map(info)?),
            DatasetKind::Shopper => Self::Shopper(reply::map(info)?),
        })
    }

    pub fn kind(&self) -> DatasetKind {
        match self {
            Self::LoadedIndex(_) => DatasetKind::LoadedIndex,
            Self::LiveIndex(_) => DatasetKind::LiveIndex,
            Self::Catalog(_) => DatasetKind::Catalog,
            Self::Board(_) => DatasetKind::Board,
            Self::Network(_) => DatasetKind::Network,
            Self::Shop(_) => DatasetKind::Shop,
            Self::Shopper(_) => DatasetKind::Shopper,
        }
    }

    /// The description of a loaded index's key, or `None` for a key of another kind.
    pub fn loaded(&self) -> Option<&IndexInfo> {
        if let Self::LoadedIndex(info) = self { Some(info) } else { None }
    }

    /// The rows that the key holds. It is 0 for a kind without rows.
    pub fn rows(&self) -> u64 {
        match self {
            Self::LoadedIndex(info) => info.rows,
            Self::LiveIndex(info) => info.rows,
            Self::Catalog(info) => info.items,
            Self::Board(_) | Self::Network(_) | Self::Shop(_) | Self::Shopper(_) => 0,
        }
    }

    /// The number of ids that the key blocks. It is 0 unless the key holds an index.
    pub fn blocked(&self) -> u64 {
        match self {
            Self::LoadedIndex(info) => info.blocked,
            Self::LiveIndex(info) => info.blocked,
            Self::Catalog(_) | Self::Board(_) | Self::Network(_) | Self::Shop(_) | Self::Shopper(_) => 0,
        }
    }

    pub fn bytes(&self) -> u64 {
        match self {
            Self::LoadedIndex(info) => info.bytes,
            Self::LiveIndex(info) => info.bytes,
            Self::Catalog(info) => info.bytes,
            Self::Board(info) | Self::Network(info) | Self::Shop(info) | Self::Shopper(info) => info.bytes,
        }
    }

    /// When the key was last loaded or rolled back, in Unix milliseconds, if it ever was.
    pub fn published_at(&self) -> Option<i64> {
        match self {
            Self::LoadedIndex(info) => info.published_at,
            Self::Catalog(info) => info.loaded_at,
            Self::LiveIndex(_) | Self::Board(_) | Self::Network(_) | Self::Shop(_) | Self::Shopper(_) => None,
        }
    }

    /// When the key expires, in Unix milliseconds, or `None` if it is not known to.
    pub fn expires_at(&self) -> Option<i64> {
        match self {
            Self::LoadedIndex(info) => info.expires_at,
            Self::LiveIndex(info) => info.expires_at,
            Self::Catalog(info) => info.expires_at,
            Self::Board(info) | Self::Network(info) | Self::Shop(info) | Self::Shopper(info) => {
                info.expires_at
            }
        }
    }
}
