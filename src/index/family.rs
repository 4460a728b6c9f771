//! What an index is called: its key, its row keys, its nightly file and its default TTL.

use crate::error::{Result, fail, quoted};
use serde::{Deserialize, Serialize};

const DAY: u64 = 86_400;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    I2i,
    Interest,
}

/// The nine nightly files, as their names spell them.
pub const NIGHTLY: [(Kind, &str); 9] = [
    (Kind::I2i, "swing"),
    (Kind::I2i, "session_w2v"),
    (Kind::I2i, "deepwalk"),
    (Kind::I2i, "content_name"),
    (Kind::I2i, "content_pic"),
    (Kind::Interest, "hot"),
    (Kind::Interest, "cart"),
    (Kind::Interest, "new"),
    (Kind::Interest, "global"),
];

impl Kind {
    pub fn name(self) -> &'static str {
        self.either("i2i", "interest")
    }

    pub fn file_prefix(self) -> &'static str {
        self.either("i2i_", "interest_aggregation_")
    }

    pub fn load_command(self) -> &'static str {
        self.either("RECO.LOADI2I", "RECO.LOADINTEREST")
    }

    /// In percent. Interest lists swing more from night to night.
    pub fn default_max_shrink(self) -> f64 {
        self.either(50.0, 75.0)
    }

    pub fn other(self) -> Self {
        self.either(Self::Interest, Self::I2i)
    }

    pub fn either<T>(self, i2i: T, interest: T) -> T {
        if self == Self::I2i { i2i } else { interest }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Family {
    pub prefix: String,
    pub kind: Kind,
    /// The algorithm or the list type.
    pub name: String,
}

impl Family {
    pub fn new(prefix: &str, kind: Kind, name: &str) -> Result<Self> {
        // Without `:` in names, no two indexes under one prefix can share a row key.
        if name.is_empty() || !name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte))
        {
            let what = kind.either("algorithm", "list_type");
            fail!("{what} must be letters, digits, '_', '-' and '.', not {}", quoted(name));
        }
        let name = if (kind, name) == (Kind::I2i, "session_w2v") { "w2v" } else { name };
        Ok(Self { prefix: prefix.into(), kind, name: name.into() })
    }

    pub fn index_key(&self) -> String {
        format!("{}reco:{}:{}", self.prefix, self.kind.name(), self.name)
    }

    /// True for the index key, and for the key of any of its shards.
    pub fn is_key(&self, key: &[u8]) -> bool {
        super::without_shard_tag(key) == self.index_key().as_bytes()
    }

    pub fn row_prefix(&self) -> String {
        format!("{}{}:{}:", self.prefix, self.kind.either("item:similar", "interest"), self.name)
    }

    /// In seconds.
    pub fn default_ttl(&self) -> u64 {
        match self.kind {
            Kind::I2i if self.name.starts_with("content") => 30 * DAY,
            Kind::Interest if self.name != "global" => 3 * DAY,
            _ => 7 * DAY,
        }
    }
}
