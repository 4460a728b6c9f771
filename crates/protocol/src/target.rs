//! The index that a file is loaded as, and the rules that follow from that choice.

use crate::options::{LoadOptions, keyword};
use crate::presets::{Kind, Preset};
use crate::shrinking::{DEFAULT_MAX_SHRINK, require_no_shrinking};
use reco_base::error::{Result, fail};
use reco_core::index::{Counts, Description, RowKeys, Version};

/// The index that a file is loaded as.
#[derive(Clone, Debug, PartialEq)]
pub enum Target {
    /// An index whose keys and TTL follow from its kind and its name, as `RECO.LOADI2I` and `RECO.LOADINTEREST`
    /// load it.
    Preset(Preset),
    /// An index whose keys the user chooses, as `RECO.LOAD` loads it.
    Named(NamedIndex),
}

/// The arguments by which `RECO.LOAD` describes its index. The option `PREFIX` is not yet part of `key` or of
/// `row_prefix`, and goes in front of both.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct NamedIndex {
    pub key: String,
    pub row_prefix: Option<String>,
    /// The row keys hold ids without scores.
    pub ids_only: bool,
    /// Whether the keys of the rows are users rather than items. `None` if the command has no `FOR`.
    pub is_for_users: Option<bool>,
}

/// The choices with which an index's current version was loaded. A `RECO.LOAD` without `ROWPREFIX` keeps them for
/// the next version.
pub struct CurrentChoices {
    /// `None` if the version has no row keys.
    pub row_keys: Option<RowKeys>,
    pub is_for_users: bool,
    /// How long the version lasts, in seconds. 0 means for ever.
    pub ttl: u64,
}

impl From<&Version> for CurrentChoices {
    fn from(version: &Version) -> Self {
        Self { row_keys: version.row_keys.clone(), is_for_users: version.is_for_users, ttl: version.ttl }
    }
}

/// The size of a whole index, added up over all its shards.
#[derive(Clone, Copy)]
pub struct Size {
    pub rows: u64,
    pub entries: u64,
}

impl From<Counts> for Size {
    fn from(counts: Counts) -> Self {
        Self { rows: counts.all_rows() as u64, entries: counts.entries as u64 }
    }
}

impl Size {
    /// The size of the whole index, of which one node has this version with these counts.
    pub fn of_version(version: &Version, counts: Counts) -> Self {
        Counts { entries: version.shard.as_ref().map_or(counts.entries, |shard| shard.entries), ..counts }
            .into()
    }
}

impl NamedIndex {
    /// Each word that `FOR` takes, with the value of `is_for_users` that the word stands for.
    pub const FOR_USERS: [(&str, bool); 2] = [("ITEMS", false), ("USERS", true)];

    fn description(&self, prefix: &str) -> Description {
        let row_keys =
            |row_prefix| RowKeys { prefix: format!("{prefix}{row_prefix}"), has_scores: !self.ids_only };
        Description {
            key: format!("{prefix}{}", self.key),
            row_keys: self.row_prefix.as_ref().map(row_keys),
            is_for_users: self.is_for_users.unwrap_or(false),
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
        if let Some(is_for_users) = self.is_for_users {
            words.extend([keyword::FOR, if is_for_users { "USERS" } else { "ITEMS" }]);
        }
        words.into_iter().map(String::from).collect()
    }
}

impl Target {
    /// The kind of a preset, or `None` for an index that the user has named.
    pub fn kind(&self) -> Option<Kind> {
        match self {
            Self::Preset(preset) => Some(preset.kind),
            Self::Named(_) => None,
        }
    }

    /// The name of the command that loads this index.
    pub fn command(&self) -> &'static str {
        self.kind().map_or("RECO.LOAD", Kind::load_command)
    }

    /// Spells the command that loads `file` as this index. A client that sends the file itself adds `DATA` or
    /// `STREAM` at the end.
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

    /// The index key, the row keys and the TTL that a load with these options gives the index.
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

    /// Whether a load of this index takes over the [`CurrentChoices`] of the version that it replaces. Only a
    /// `RECO.LOAD` without `ROWPREFIX` does.
    pub fn keeps_current_choices(&self) -> bool {
        matches!(self, Self::Named(NamedIndex { row_prefix: None, .. }))
    }

    /// Rewrites a load that would take over the `current` choices as a load that states them all. The result
    /// means the same on a server that has no version of the index. Any other load is returned unchanged.
    pub fn spelled_out(&self, options: &LoadOptions, current: CurrentChoices) -> (Self, LoadOptions) {
        let Self::Named(given @ NamedIndex { row_prefix: None, .. }) = self else {
            return (self.clone(), options.clone());
        };
        let row_keys = if options.no_keys { None } else { current.row_keys };
        // `PREFIX` would go in front of the current row prefix too, which is complete already. So the option
        // is dropped, and its text is written into the index key.
        let named = NamedIndex {
            key: format!("{}{}", options.prefix, given.key),
            ids_only: given.ids_only || row_keys.as_ref().is_some_and(|keys| !keys.has_scores),
            row_prefix: row_keys.map(|keys| keys.prefix),
            is_for_users: given.is_for_users.or(Some(current.is_for_users)),
        };
        let options =
            LoadOptions { prefix: String::new(), ttl: options.ttl.or(Some(current.ttl)), ..options.clone() };
        (Self::Named(named), options)
    }

    /// Fails if a patch states a choice that the `current` version does not have. It may repeat the options of the full
    /// load, but cannot change them, since it leaves most row keys as they are.
    pub fn require_choices_of(&self, current: &Version, options: &LoadOptions) -> Result<()> {
        let named = if let Self::Named(named) = self { named } else { &NamedIndex::default() };
        let row_keys = current.row_keys.as_ref();
        let has_other_prefix = |given: &String| {
            !options.no_keys
                && row_keys.is_none_or(|keys| keys.prefix != format!("{}{given}", options.prefix))
        };
        let differences = [
            (keyword::ROWPREFIX, named.row_prefix.as_ref().is_some_and(has_other_prefix)),
            (keyword::IDSONLY, named.ids_only && row_keys.is_some_and(|keys| keys.has_scores)),
            (keyword::FOR, named.is_for_users.is_some_and(|given| given != current.is_for_users)),
            (keyword::TTL, options.ttl.is_some_and(|given| given != current.ttl)),
            (keyword::NOKEYS, options.no_keys && row_keys.is_some()),
        ];
        if let Some((option, _)) = differences.into_iter().find(|&(_, differs)| differs) {
            fail!("a patch keeps the live version's choices, and {option} differs from them; leave it out");
        }
        Ok(())
    }

    /// Fails if a file of the size `new` has lost as many rows or entries, compared with the `current` version, as
    /// `MAXSHRINK` forbids. [`require_no_shrinking`] explains `may_be_cut`.
    pub fn require_no_shrinking(
        &self,
        options: &LoadOptions,
        current: Size,
        new: Size,
        may_be_cut: bool,
    ) -> Result<()> {
        let usual_limit = self.kind().map_or(DEFAULT_MAX_SHRINK, Kind::default_max_shrink);
        require_no_shrinking("rows", [current.rows, new.rows], options, usual_limit, may_be_cut)?;
        require_no_shrinking("entries", [current.entries, new.entries], options, usual_limit, may_be_cut)
    }
}
