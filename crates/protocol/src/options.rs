//! The options of a load, and the words that spell them in a load command.

use reco_base::error::{Result, fail, quoted};

/// The names of the options of the load commands. The module parses these words, and the client sends them.
pub mod keyword {
    pub const ALL: &str = "ALL";
    pub const ASCENDING: &str = "ASCENDING";
    pub const ASYNC: &str = "ASYNC";
    pub const COLUMNS: &str = "COLUMNS";
    pub const DATA: &str = "DATA";
    pub const DATE: &str = "DATE";
    pub const DRYRUN: &str = "DRYRUN";
    pub const ENCODING: &str = "ENCODING";
    pub const FIELDS: &str = "FIELDS";
    pub const FOR: &str = "FOR";
    pub const ID: &str = "ID";
    pub const IDS: &str = "IDS";
    pub const IDSONLY: &str = "IDSONLY";
    pub const KEEPORDER: &str = "KEEPORDER";
    pub const KIND: &str = "KIND";
    pub const LAYOUT: &str = "LAYOUT";
    pub const MAXBAD: &str = "MAXBAD";
    pub const MAXCHANGE: &str = "MAXCHANGE";
    pub const MAXSHRINK: &str = "MAXSHRINK";
    pub const NOKEYS: &str = "NOKEYS";
    pub const NOSELF: &str = "NOSELF";
    pub const OVERWRITE: &str = "OVERWRITE";
    pub const PATCH: &str = "PATCH";
    pub const PREFIX: &str = "PREFIX";
    pub const RATE: &str = "RATE";
    pub const ROW: &str = "ROW";
    pub const ROWPREFIX: &str = "ROWPREFIX";
    pub const SORT: &str = "SORT";
    pub const STREAM: &str = "STREAM";
    pub const TOP: &str = "TOP";
    pub const TTL: &str = "TTL";
    pub const TYPE: &str = "TYPE";
    pub const VERSION: &str = "VERSION";
}

/// The value of the option `IDS`, which decides whether ids become JSON numbers or JSON strings.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum IdMode {
    /// Plain integers are numbers, and other ids are strings.
    #[default]
    Auto,
    /// Every id is a number. An id that is not an integer makes its line bad.
    Int,
    /// Every id is a string, exactly as the file spells it.
    Text,
}

impl IdMode {
    /// Each word that `IDS` takes, with the mode that the word stands for.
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

/// A way in which the lines of a file hold its rows. The option `LAYOUT` names one, and a report says which one
/// the file had.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LayoutName {
    /// Each line has a key and a list of ids.
    Lists,
    /// Each line has a key and its ids, with spaces between them.
    Spaced,
    /// Each line has a key and one id, so a row takes several lines.
    Pairs,
    /// Each line has a key, and then an id in each further column.
    Wide,
    /// Each line is a JSON object.
    Json,
}

impl LayoutName {
    /// Each word that `LAYOUT` takes, with the layout that the word stands for.
    pub const CHOICES: [(&str, Self); 5] = [
        (Self::Lists.word(), Self::Lists),
        (Self::Spaced.word(), Self::Spaced),
        (Self::Pairs.word(), Self::Pairs),
        (Self::Wide.word(), Self::Wide),
        (Self::Json.word(), Self::Json),
    ];

    /// The word that names this layout after `LAYOUT`.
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

/// The value of the option `COLUMNS`. Each column is given by its name, its number counted from 1, or its path in a
/// JSON object. An index file has `key,ids[,scores]`, and a file of events `session,item[,time...]`.
#[derive(Clone, Debug, PartialEq)]
pub struct ChosenColumns(Vec<String>);

impl ChosenColumns {
    /// Reads columns with commas between them. Fails if one is empty, is numbered 0 or is given twice.
    pub fn parse(text: &str) -> Result<Self> {
        Self::parse_for(keyword::COLUMNS, text)
    }

    /// Does what [`Self::parse`] does, for the value of another option.
    pub fn parse_for(option: &str, text: &str) -> Result<Self> {
        let names: Vec<_> = text.split(',').map(|name| name.trim().to_owned()).collect();
        let is_wrong =
            |(at, name): (usize, &String)| name.is_empty() || name == "0" || names[..at].contains(name);
        if names.iter().enumerate().any(is_wrong) {
            fail!("{option} must be different names or numbers from 1, not {}", quoted(text));
        }
        Ok(Self(names))
    }

    pub fn names(&self) -> &[String] {
        &self.0
    }
}

pub fn is_percentage(value: f64) -> bool {
    (0.0..=100.0).contains(&value)
}

/// The options that all the load commands take. A field that is `None` or false stands for an option that was not
/// given, so that its default applies.
#[derive(Clone, Default)]
pub struct LoadOptions {
    /// Reply at once, without waiting for the job to end.
    pub is_async: bool,
    /// Read and judge the file, but change nothing.
    pub dry_run: bool,
    /// Lay the file's rows over those of an index's current version, and keep all its other rows.
    pub is_patch: bool,
    /// The index that is patched has scores. No word spells this: the job fills it in, for the reader of the file.
    pub patches_scored_rows: bool,
    /// Keep the index key only, and write no row keys.
    pub no_keys: bool,
    /// Let a row key replace any key that has its name, whatever that key holds.
    pub overwrite: bool,
    /// Order each row by descending score.
    pub sort: bool,
    /// Order each row by ascending score, as for distances, and keep no scores.
    pub ascending: bool,
    /// Keep each row in the order of the file, whatever its scores are.
    pub keep_order: bool,
    /// Leave each row's own key out of its entries.
    pub no_self: bool,
    /// The text to put in front of the index key and of the row keys.
    pub prefix: String,
    /// How long the index and its row keys last, in seconds. 0 means for ever.
    pub ttl: Option<u64>,
    /// The label to give the new version.
    pub version: Option<String>,
    /// The percentage of bad lines above which the file is refused.
    pub max_bad: Option<f64>,
    /// The file is refused if it has this many percent fewer rows or entries than the current version.
    pub max_shrink: Option<f64>,
    /// The file is refused if it changes this percentage of the ids in the rows' first ten places.
    pub max_change: Option<f64>,
    pub layout: Option<LayoutName>,
    pub columns: Option<ChosenColumns>,
    /// The key under which a file that has no keys is loaded as one row.
    pub row: Option<String>,
    /// How many of its best entries each row keeps.
    pub top: Option<usize>,
    pub ids: Option<IdMode>,
    /// The label of the file's text encoding, such as `gbk`.
    pub encoding: Option<String>,
    /// The most row keys to write in a second.
    pub rate: Option<u64>,
}

impl LoadOptions {
    /// Spells the options that are set as the arguments of a load command.
    pub fn words(&self) -> Vec<String> {
        let flags = [
            (keyword::ASYNC, self.is_async),
            (keyword::DRYRUN, self.dry_run),
            (keyword::PATCH, self.is_patch),
            (keyword::NOKEYS, self.no_keys),
            (keyword::OVERWRITE, self.overwrite),
            (keyword::SORT, self.sort),
            (keyword::ASCENDING, self.ascending),
            (keyword::KEEPORDER, self.keep_order),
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
            (keyword::COLUMNS, self.columns.as_ref().map(|columns| columns.names().join(","))),
            (keyword::ROW, self.row.clone()),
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

    /// Fails unless `COLUMNS` names as many columns as an index file has: the key unless `ROW` gives it, the ids, and
    /// perhaps the scores.
    pub fn require_columns_of_an_index(&self) -> Result<()> {
        let Some(ChosenColumns(names)) = &self.columns else { return Ok(()) };
        match (&self.row, names.len()) {
            (None, 2 | 3) | (Some(_), 1 | 2) => Ok(()),
            (None, _) => fail!(
                "COLUMNS must be two or three columns, as key,ids[,scores], not {}",
                quoted(names.join(","))
            ),
            (Some(_), _) => {
                fail!("with ROW, COLUMNS must be ids or ids,scores, not {}", quoted(names.join(",")))
            }
        }
    }

    /// Fails if a file changes as much as `MAXCHANGE` forbids. `changed` is the percentage of the ids in the
    /// rows' first ten places that the file would replace, or `None` if there is no version to compare it with.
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
