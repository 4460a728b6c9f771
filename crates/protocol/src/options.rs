//! The options of a load, as the commands spell them.

use reco_base::error::{Result, fail, quoted};

/// Room for a load's `VERSION` and the `.2` after it.
pub const LONGEST_LABEL: usize = 256;

/// The module parses these words, and the client sends them.
pub mod keyword {
    pub const ALL: &str = "ALL";
    pub const ASCENDING: &str = "ASCENDING";
    pub const ASYNC: &str = "ASYNC";
    pub const COLUMNS: &str = "COLUMNS";
    pub const DATA: &str = "DATA";
    pub const DATE: &str = "DATE";
    pub const DRYRUN: &str = "DRYRUN";
    pub const ENCODING: &str = "ENCODING";
    pub const FOR: &str = "FOR";
    pub const IDS: &str = "IDS";
    pub const IDSONLY: &str = "IDSONLY";
    pub const KIND: &str = "KIND";
    pub const LAYOUT: &str = "LAYOUT";
    pub const MAXBAD: &str = "MAXBAD";
    pub const MAXCHANGE: &str = "MAXCHANGE";
    pub const MAXSHRINK: &str = "MAXSHRINK";
    pub const NOKEYS: &str = "NOKEYS";
    pub const NOSELF: &str = "NOSELF";
    pub const OVERWRITE: &str = "OVERWRITE";
    pub const PREFIX: &str = "PREFIX";
    pub const RATE: &str = "RATE";
    pub const ROWPREFIX: &str = "ROWPREFIX";
    pub const SORT: &str = "SORT";
    pub const STREAM: &str = "STREAM";
    pub const TOP: &str = "TOP";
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

/// How a file's lines hold their rows, as `LAYOUT` takes it and as a report tells it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LayoutName {
    Lists,
    Spaced,
    Pairs,
    Wide,
    Json,
}

impl LayoutName {
    pub const CHOICES: [(&str, Self); 5] = [
        (Self::Lists.word(), Self::Lists),
        (Self::Spaced.word(), Self::Spaced),
        (Self::Pairs.word(), Self::Pairs),
        (Self::Wide.word(), Self::Wide),
        (Self::Json.word(), Self::Json),
    ];

    pub const fn word(self) -> &'static str {
        match self {
            Self::Lists => "LISTS",
            Self::Spaced => "SPACED",
            Self::Pairs => "PAIRS",
            Self::Wide => "WIDE",
            Self::Json => "JSON",
        }
    }
}

/// What `COLUMNS` names. Each is a name, a number from 1, or a path into a JSON object.
#[derive(Clone, Debug, PartialEq)]
pub struct ChosenColumns {
    pub key: String,
    pub ids: String,
    pub scores: Option<String>,
}

impl ChosenColumns {
    pub fn parse(text: &str) -> Result<Self> {
        let names: Vec<_> = text.split(',').map(str::trim).collect();
        let is_wrong =
            |(at, name): (usize, &&str)| name.is_empty() || *name == "0" || names[..at].contains(name);
        if !(2..=3).contains(&names.len()) || names.iter().enumerate().any(is_wrong) {
            fail!(
                "COLUMNS must be two or three different names or numbers from 1, as key,ids[,scores], not {}",
                quoted(text)
            );
        }
        Ok(Self { key: names[0].into(), ids: names[1].into(), scores: names.get(2).map(|&name| name.into()) })
    }

    pub fn all(&self) -> Vec<&str> {
        [&self.key, &self.ids].into_iter().chain(&self.scores).map(String::as_str).collect()
    }
}

pub fn is_percentage(value: f64) -> bool {
    (0.0..=100.0).contains(&value)
}

/// What all the load commands take. `None` is the default.
#[derive(Clone, Default)]
pub struct LoadOptions {
    pub is_async: bool,
    pub dry_run: bool,
    pub no_keys: bool,
    pub overwrite: bool,
    pub sort: bool,
    pub ascending: bool,
    pub no_self: bool,
    pub prefix: String,
    /// In seconds.
    pub ttl: Option<u64>,
    pub version: Option<String>,
    /// These three are percentages.
    pub max_bad: Option<f64>,
    pub max_shrink: Option<f64>,
    pub max_change: Option<f64>,
    pub layout: Option<LayoutName>,
    pub columns: Option<ChosenColumns>,
    pub top: Option<usize>,
    pub ids: Option<IdMode>,
    /// The label of the file's text encoding, such as `gbk`.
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
            (keyword::OVERWRITE, self.overwrite),
            (keyword::SORT, self.sort),
            (keyword::ASCENDING, self.ascending),
            (keyword::NOSELF, self.no_self),
        ];
        let values = [
            (keyword::PREFIX, Some(self.prefix.clone()).filter(|prefix| !prefix.is_empty())),
            (keyword::TTL, self.ttl.map(|seconds| seconds.to_string())),
            (keyword::VERSION, self.version.clone()),
            (keyword::MAXBAD, self.max_bad.map(|percent| percent.to_string())),
            (keyword::MAXSHRINK, self.max_shrink.map(|percent| percent.to_string())),
            (keyword::MAXCHANGE, self.max_change.map(|percent| percent.to_string())),
            (keyword::LAYOUT, self.layout.map(|layout| layout.word().to_owned())),
            (keyword::COLUMNS, self.columns.as_ref().map(|columns| columns.all().join(","))),
            (keyword::TOP, self.top.map(|entries| entries.to_string())),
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

    /// Fails if `MAXCHANGE` forbids that `changed`.
    pub fn require_little_change(&self, changed: Option<f64>) -> Result<()> {
        if let (Some(changed), Some(limit)) = (changed, self.max_change)
            && changed >= limit
        {
            fail!(
                "{changed}% of the ids in its rows' first ten places would change (limit {limit}%); if that \
                 is right, leave out MAXCHANGE"
            );
        }
        Ok(())
    }
}
