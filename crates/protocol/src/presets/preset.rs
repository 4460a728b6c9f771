//! A preset, and the names of the keys and files that follow from it.

use super::dates::date_in;
use super::kind::Kind;
use reco_base::error::{Result, fail, quoted};
use reco_core::index::{Description, RowKeys};

/// The seconds in a day.
const DAY: u64 = 86_400;

const NIGHTLY: [(Kind, &str); 9] = [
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

/// An index that is known by a kind and a name, from which follow its keys, its TTL and the name of its file.
#[derive(Clone, Debug, PartialEq)]
pub struct Preset {
    pub kind: Kind,
    /// The algorithm or the list type, as file names spell it.
    pub name: String,
}

impl Preset {
    /// Lists the nine nightly presets or, if `only` gives a kind, the ones of that kind.
    pub fn nightly(only: Option<Kind>) -> Vec<Self> {
        let wanted = NIGHTLY.into_iter().filter(|&(kind, _)| only.is_none_or(|only| only == kind));
        wanted.map(|(kind, name)| Self { kind, name: name.into() }).collect()
    }

    /// Lists the index keys of the [`nightly`](Self::nightly) presets, each with `prefix` in front.
    pub fn nightly_keys(only: Option<Kind>, prefix: &str) -> Vec<String> {
        Self::nightly(only).iter().map(|preset| preset.index_key(prefix)).collect()
    }

    /// Reads the preset from a file's name, such as `i2i_swing_20260101.txt.gz` or `i2i_swing.txt`. Returns
    /// `None` for a name of any other form.
    pub fn of_file(file: &str) -> Option<Self> {
        let kind =
            [Kind::I2i, Kind::Interest].into_iter().find(|kind| file.starts_with(kind.file_prefix()))?;
        let rest = &file[kind.file_prefix().len()..];
        let name = match date_in(rest) {
            Some(date) => rest.rsplit_once(date)?.0.strip_suffix('_')?,
            None => rest.split('.').next()?,
        };
        if name.is_empty() { None } else { Some(Self { kind, name: name.into() }) }
    }

    /// Fails unless the preset's name consists of letters, digits, `_`, `-` and `.`. Since a name cannot hold a
    /// `:`, two presets under one prefix can never share a row key.
    pub fn check_name(&self) -> Result<()> {
        let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte);
        if self.name.is_empty() || !self.name.bytes().all(is_allowed) {
            let what = self.kind.name_argument();
            fail!("{what} must be letters, digits, '_', '-' and '.', not {}", quoted(&self.name));
        }
        Ok(())
    }

    /// The start of the name of the preset's file, up to the date, such as `i2i_swing_`.
    pub fn file_stem(&self) -> String {
        format!("{}{}_", self.kind.file_prefix(), self.name)
    }

    /// The preset's name as its keys spell it, which differs from the file's spelling for one preset.
    fn name_in_keys(&self) -> &str {
        match (self.kind, self.name.as_str()) {
            (Kind::I2i, "session_w2v") => "w2v",
            (_, name) => name,
        }
    }

    pub fn index_key(&self, prefix: &str) -> String {
        format!("{prefix}reco:{}:{}", self.kind.name(), self.name_in_keys())
    }

    /// The preset's index key, row keys and default TTL, with `prefix` in front of all key names.
    pub fn description(&self, prefix: &str) -> Description {
        let name = self.name_in_keys();
        let (rows, days) = match self.kind {
            Kind::I2i => ("item:similar", if name.starts_with("content") { 30 } else { 7 }),
            Kind::Interest => ("interest", if name == "global" { 7 } else { 3 }),
        };
        let row_keys =
            RowKeys { prefix: format!("{prefix}{rows}:{name}:"), has_scores: self.kind == Kind::I2i };
        Description {
            key: self.index_key(prefix),
            row_keys: Some(row_keys),
            is_for_users: false,
            ttl: days * DAY,
        }
    }
}

/// The parts of a preset's index key. `shop:reco:i2i:swing` has the prefix `shop:`, the kind `i2i` and the name
/// `swing`. The kind may be any word, and need not name a [`Kind`].
pub struct KeyParts<'a> {
    pub prefix: &'a str,
    pub kind: &'a str,
    pub name: &'a str,
}

impl<'a> KeyParts<'a> {
    /// Splits a key into its parts. Returns `None` unless the key ends in `reco:KIND:NAME`.
    pub fn of(index_key: &'a str) -> Option<Self> {
        let (rest, name) = index_key.rsplit_once(':')?;
        let (rest, kind) = rest.rsplit_once(':')?;
        Some(Self { prefix: rest.strip_suffix("reco")?, kind, name })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use reco_core::index::Index;

    #[test]
    fn a_file_s_name_gives_its_index() {
        let key = |file| Preset::of_file(file).map(|preset| preset.index_key(""));
        assert_eq!(key("i2i_session_w2v_20260101.txt.gz").unwrap(), "reco:i2i:w2v");
        assert_eq!(key("i2i_als.v2_20260101.txt").unwrap(), "reco:i2i:als.v2");
        assert_eq!(key("interest_aggregation_hot.csv").unwrap(), "reco:interest:hot");
        assert_eq!(["i2i_20260101.txt", "i2i_.txt", "swing.txt"].map(key), [None, None, None]);
    }

    #[test]
    fn an_index_of_an_earlier_format_has_the_description_of_its_preset() {
        for preset in Preset::nightly(None) {
            let stored = serde_json::json!({
                "family": { "prefix": "{a}:", "kind": preset.kind.name(), "name": preset.name_in_keys() },
                "versions": [{"label": "a", "table": 0, "loaded_at": 0, "ttl": 0, "has_row_keys": true}],
                "live": "a", "published_at": 0, "publishing": true, "owed": [3],
            });
            let manifest = Index::read_manifest(stored.to_string().as_bytes()).unwrap();
            let Description { key, row_keys, .. } = preset.description("{a}:");
            assert_eq!((&manifest.key, &manifest.versions[0].row_keys), (&key, &row_keys));
            assert_eq!((manifest.stale[0].table, &manifest.stale[0].prefix), (3, &row_keys.unwrap().prefix));
        }
    }
}
