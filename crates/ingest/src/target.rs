//! The index that a file is loaded as.

use crate::options::{LoadOptions, keyword};
use crate::presets::{Kind, Preset};
use reco_core::index::{Description, RowKeys};

/// In percent.
const DEFAULT_MAX_SHRINK: f64 = 50.0;

#[derive(Clone, Debug, PartialEq)]
pub enum Target {
    Preset(Preset),
    Named(NamedIndex),
}

/// What `RECO.LOAD` says of its index. `PREFIX` goes in front of both names.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct NamedIndex {
    pub key: String,
    pub row_prefix: Option<String>,
    pub ids_only: bool,
    pub is_for_users: bool,
}

impl NamedIndex {
    /// As `FOR` takes them.
    pub const FOR_USERS: [(&str, bool); 2] = [("ITEMS", false), ("USERS", true)];

    fn description(&self, prefix: &str) -> Description {
        let row_keys =
            |row_prefix| RowKeys { prefix: format!("{prefix}{row_prefix}"), has_scores: !self.ids_only };
        Description {
            key: format!("{prefix}{}", self.key),
            row_keys: self.row_prefix.as_ref().map(row_keys),
            is_for_users: self.is_for_users,
            ttl: 0,
        }
    }

    fn option_words(&self) -> Vec<String> {
        let mut words = Vec::new();
        if let Some(row_prefix) = &self.row_prefix {
            words.extend([keyword::ROWPREFIX, row_prefix]);
        }
        if self.ids_only {
            words.push(keyword::IDSONLY);
        }
        if self.is_for_users {
            words.extend([keyword::FOR, "USERS"]);
        }
        words.into_iter().map(String::from).collect()
    }
}

impl Target {
    pub fn kind(&self) -> Option<Kind> {
        match self {
            Self::Preset(preset) => Some(preset.kind),
            Self::Named(_) => None,
        }
    }

    pub fn command(&self) -> &'static str {
        self.kind().map_or("RECO.LOAD", Kind::load_command)
    }

    /// The whole command that loads `file`, but for `DATA` or `STREAM`.
    pub fn words(&self, file: &str, options: &LoadOptions) -> Vec<String> {
        let mut words = vec![self.command().to_owned()];
        match self {
            Self::Preset(preset) => words.extend([file.into(), preset.name.clone()]),
            Self::Named(named) => {
                words.extend([named.key.clone(), file.into()]);
                words.extend(named.option_words());
            }
        }
        words.extend(options.words());
        words
    }

    pub fn description(&self, options: &LoadOptions) -> Description {
        let mut description = match self {
            Self::Preset(preset) => preset.description(&options.prefix),
            Self::Named(named) => named.description(&options.prefix),
        };
        description.ttl = options.ttl.unwrap_or(description.ttl);
        if options.no_keys {
            description.row_keys = None;
        }
        description
    }

    pub fn default_max_shrink(&self) -> f64 {
        self.kind().map_or(DEFAULT_MAX_SHRINK, Kind::default_max_shrink)
    }
}
