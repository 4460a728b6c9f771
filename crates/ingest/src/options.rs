//! The options of a load: as the commands spell them, and as the read of a file needs them.

use crate::presets::Kind;
use encoding_rs::Encoding;
use reco_base::error::{Error, Result, error, quoted};

const DEFAULT_MAX_BAD_PERCENT: f64 = 1.0;

/// The module parses these words, and the client sends them.
pub mod keyword {
    pub const ASYNC: &str = "ASYNC";
    pub const DATA: &str = "DATA";
    pub const DATE: &str = "DATE";
    pub const DRYRUN: &str = "DRYRUN";
    pub const ENCODING: &str = "ENCODING";
    pub const IDS: &str = "IDS";
    pub const KIND: &str = "KIND";
    pub const MAXBAD: &str = "MAXBAD";
    pub const MAXSHRINK: &str = "MAXSHRINK";
    pub const NOKEYS: &str = "NOKEYS";
    pub const PREFIX: &str = "PREFIX";
    pub const RATE: &str = "RATE";
    pub const SORT: &str = "SORT";
    pub const TTL: &str = "TTL";
    pub const VERSION: &str = "VERSION";
}

/// Whether ids become JSON numbers or strings.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum IdMode {
    /// Plain integers are numbers, and other ids are strings.
    #[default]
    Auto,
    /// An id that is no integer makes its line bad.
    Int,
    Text,
}

impl IdMode {
    /// As `IDS` takes them.
    pub const CHOICES: [(&str, Self); 3] =
        [(Self::Auto.word(), Self::Auto), (Self::Int.word(), Self::Int), (Self::Text.word(), Self::Text)];

    const fn word(self) -> &'static str {
        match self {
            Self::Auto => "AUTO",
            Self::Int => "INT",
            Self::Text => "TEXT",
        }
    }
}

pub fn is_percentage(value: f64) -> bool {
    (0.0..=100.0).contains(&value)
}

pub fn encoding_named(label: &[u8]) -> Result<&'static Encoding> {
    Encoding::for_label_no_replacement(label)
        .ok_or_else(|| error!("ENCODING must be a label such as gbk, not {}", quoted(label)))
}

/// What all the load commands take. `None` is the default.
#[derive(Clone, Default)]
pub struct LoadOptions {
    pub is_async: bool,
    pub dry_run: bool,
    pub no_keys: bool,
    pub sort: bool,
    pub prefix: String,
    /// In seconds.
    pub ttl: Option<u64>,
    pub version: Option<String>,
    /// These two are percentages.
    pub max_bad: Option<f64>,
    pub max_shrink: Option<f64>,
    pub ids: Option<IdMode>,
    /// A label for [`encoding_named`].
    pub encoding: Option<String>,
    /// In row keys a second.
    pub rate: Option<u64>,
}

impl LoadOptions {
    /// As a load command's arguments.
    pub fn words(&self) -> Vec<String> {
        let flags = [
            (keyword::ASYNC, self.is_async),
            (keyword::DRYRUN, self.dry_run),
            (keyword::NOKEYS, self.no_keys),
            (keyword::SORT, self.sort),
        ];
        let values = [
            (keyword::PREFIX, Some(self.prefix.clone()).filter(|prefix| !prefix.is_empty())),
            (keyword::TTL, self.ttl.map(|seconds| seconds.to_string())),
            (keyword::VERSION, self.version.clone()),
            (keyword::MAXBAD, self.max_bad.map(|percent| percent.to_string())),
            (keyword::MAXSHRINK, self.max_shrink.map(|percent| percent.to_string())),
            (keyword::IDS, self.ids.map(|mode| mode.word().to_owned())),
            (keyword::ENCODING, self.encoding.clone()),
            (keyword::RATE, self.rate.map(|keys| keys.to_string())),
        ];
        let mut words = Vec::new();
        for (keyword, is_set) in flags {
            if is_set {
                words.push(keyword.to_owned());
            }
        }
        for (keyword, value) in values {
            if let Some(value) = value {
                words.extend([keyword.to_owned(), value]);
            }
        }
        words
    }

    /// How to read a file of this kind, within these limits.
    pub fn for_reading(&self, kind: Kind, max_bytes: u64, max_memory: usize) -> Result<ReadOptions> {
        let encoding = match &self.encoding {
            Some(label) => Some(encoding_named(label.as_bytes())?),
            None => None,
        };
        Ok(ReadOptions {
            kind,
            ids: self.ids.unwrap_or_default(),
            sort: self.sort,
            encoding,
            max_bad_percent: self.max_bad.unwrap_or(DEFAULT_MAX_BAD_PERCENT),
            max_bytes,
            max_memory,
        })
    }
}

#[derive(Clone)]
pub struct ReadOptions {
    pub kind: Kind,
    pub ids: IdMode,
    pub sort: bool,
    pub encoding: Option<&'static Encoding>,
    pub max_bad_percent: f64,
    /// After decompression.
    pub max_bytes: u64,
    /// What the table and the buffers may take together.
    pub max_memory: usize,
}

impl ReadOptions {
    pub(crate) fn out_of_memory(&self) -> Error {
        error!(Oom, "reading it needs more than the {} bytes that are free under maxmemory", self.max_memory)
    }
}
