//! How to read one file: a load's options with their defaults filled in, the limits of the reader, and its threads.

use encoding_rs::Encoding;
use rayon::ThreadPool;
use reco_base::error::{Result, error, fail, quoted};
use reco_core::budget::Budget;
use reco_core::index::{EntryOrder, Shaping};
use reco_core::list::LONGEST_ID;
use reco_protocol::options::{IdMode, LayoutName, LoadOptions};
use reco_protocol::presets::Kind;

/// The most lines that a report quotes.
pub(crate) const ERRORS_KEPT: usize = 10;
const DEFAULT_MAX_BAD_PERCENT: f64 = 1.0;
/// The usual size of a block of lines. A block of this size stays in a core's cache while it is parsed.
const BLOCK_BYTES: usize = 256 << 10;

/// Returns the text encoding that has this label, such as `gbk` or `utf-16le`. Fails if the label is unknown.
pub fn encoding_named(label: &[u8]) -> Result<&'static Encoding> {
    Encoding::for_label_no_replacement(label)
        .ok_or_else(|| error!("ENCODING must be a label such as gbk, not {}", quoted(label)))
}

/// The settings for reading one file.
#[derive(Clone)]
pub struct ReadOptions {
    /// The kind of preset that the file is loaded as. `None` for `RECO.LOAD`, which takes any kind of file.
    pub preset: Option<Kind>,
    /// Which ids are accepted, and whether they count as numbers or as text.
    pub ids: IdMode,
    /// The layout that the user gave with `LAYOUT`. `None` leaves it to be worked out from the file.
    pub layout: Option<LayoutName>,
    /// The columns or JSON fields that the user named with `COLUMNS`, if any.
    pub columns: Vec<String>,
    /// The key that the user gave with `ROW`, under which a file without keys is loaded as one row.
    pub row: Option<String>,
    /// How each row's entries are sorted, cut short and filtered.
    pub shaping: Shaping,
    /// Whether the user has said which end of the scores is the best, or that the order is to be kept.
    pub is_order_given: bool,
    /// Whether the file is a patch, in which an empty list removes its row.
    pub is_patch: bool,
    /// Whether the file is a patch of rows that have scores.
    pub patches_scored_rows: bool,
    /// The file's text encoding. `None` means UTF-8. A byte order mark in the file overrides either.
    pub encoding: Option<&'static Encoding>,
    /// The largest percentage of bad lines with which a file is still accepted.
    pub max_bad_percent: f64,
    /// The size in bytes of the largest file that is accepted, measured after decompression.
    pub max_bytes: u64,
    /// The size of the blocks in which the file is parsed, unless memory is short or a line is longer.
    pub block_bytes: usize,
    /// The budget from which the table and the reader's buffers claim their memory.
    pub budget: &'static Budget,
}

impl ReadOptions {
    /// Fills in the defaults of a load's options. It fails if they name an unknown encoding, or a key that no
    /// file could have.
    pub fn new(
        load: &LoadOptions,
        preset: Option<Kind>,
        max_bytes: u64,
        budget: &'static Budget,
    ) -> Result<Self> {
        let encoding = match &load.encoding {
            Some(label) => Some(encoding_named(label.as_bytes())?),
            None => None,
        };
        if let Some(row) = load
            .row
            .as_ref()
            .filter(|row| row.is_empty() || row.len() > LONGEST_ID || row.contains(char::is_control))
        {
            fail!(
                "ROW must be a key of 1 to {LONGEST_ID} bytes without control characters, not {}",
                quoted(row)
            );
        }
        let order = if load.ascending {
            EntryOrder::LowestFirst
        } else if load.keep_order {
            EntryOrder::Kept
        } else if load.sort || load.top.is_some() {
            EntryOrder::HighestFirst
        } else {
            EntryOrder::AsWritten
        };
        Ok(Self {
            preset,
            ids: load.ids.unwrap_or_default(),
            layout: load.layout,
            columns: load.columns.iter().flat_map(|columns| columns.names()).cloned().collect(),
            row: load.row.clone(),
            shaping: Shaping { order, top: load.top, drops_self: load.no_self },
            is_order_given: load.ascending || load.sort || load.keep_order,
            is_patch: load.is_patch,
            patches_scored_rows: load.patches_scored_rows,
            encoding,
            max_bad_percent: load.max_bad.unwrap_or(DEFAULT_MAX_BAD_PERCENT),
            max_bytes,
            block_bytes: BLOCK_BYTES,
            budget,
        })
    }
}

/// The threads that parse a file. A read asks for them again for each wave of blocks, so their number can change.
pub trait Parsers: Sync {
    fn pool(&self) -> &ThreadPool;
}

impl Parsers for ThreadPool {
    fn pool(&self) -> &ThreadPool {
        self
    }
}
