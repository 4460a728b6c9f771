//! Reads the sample as lines of a key and a list, rates that reading, and makes a layout of it.

use super::headings::is_heading;
use super::keys::{has_dimension_keys, is_key_ambiguous};
use super::splitters::{best_splitter, lists_in};
use crate::layout::decided::Layout;
use crate::layout::sample::MOST_HEADINGS;
use crate::layout::syntax::facts_of;
use crate::line::{Form, Format, Scoring, Splitter};
use crate::options::ReadOptions;
use reco_base::error::{Result, fail, quoted};
use reco_protocol::options::LayoutName;
use reco_protocol::presets::Kind;

/// The best reading of the sample as lines of a key and a list. It is a candidate, which may still lose to the reading
/// as columns.
pub struct ListReading<'a> {
    sample: &'a [Vec<u8>],
    options: &'a ReadOptions,
    pub splitter: Splitter,
    /// How many of the sample's lines the splitter reads as rows.
    pub rows: usize,
}

/// A rating of how clearly the sample shows that the text which was read as lists really is lists.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Evidence {
    /// No list has more than a single id without a score, so the lines could as well be pairs.
    None,
    /// Some text has several entries or a score, but could also be one value, as `Mug, blue` and `12:30` could.
    Some,
    /// Some text can only be a list, as `[21, 22]` and `21:0.9,22:0.8` can.
    Certain,
}

impl<'a> ListReading<'a> {
    pub fn of(sample: &'a [Vec<u8>], options: &'a ReadOptions) -> Self {
        let (splitter, rows) = best_splitter(sample, options);
        Self { sample, options, splitter, rows }
    }

    /// Rates the reading by the most convincing list in the sample.
    pub fn evidence(&self) -> Evidence {
        let Splitter { syntax, delimiter, kind, scoring, .. } = self.splitter;
        // Nearly any text can be cut at some space, or can pass for a name before a list without scores. With such a
        // split, a few codes in a row are no proof of a list.
        let is_loosely_cut = delimiter == b' ' || (kind == Kind::I2i && scoring == Scoring::Absent);
        let of_list = |list: &[u8]| {
            let facts = facts_of(list, syntax);
            let is_long = facts.entries > 1;
            let is_codes = !facts.has_words && !facts.has_fractions_as_ids && !is_loosely_cut;
            if facts.has_fractions_as_scores || (is_long && (facts.is_scored || is_codes)) {
                Evidence::Certain
            } else if is_long || facts.is_scored {
                Evidence::Some
            } else {
                Evidence::None
            }
        };
        if syntax.form == Form::Literal {
            return Evidence::Certain;
        }
        lists_in(self.sample, &self.splitter).iter().map(|list| of_list(list)).max().unwrap_or(Evidence::None)
    }

    /// Makes the layout for this reading. Fails if a preset is given a file of the other preset kind, or if it is
    /// unclear which column holds the key.
    pub fn into_layout(self, file_name: &str) -> Result<Layout> {
        let Self { sample, splitter, options, .. } = self;
        if let Some(other) = options.preset.map(Kind::other)
            && self.looks_more_like(other, file_name)
        {
            fail!("it looks like an {} file; load it with {}", other.name(), other.load_command());
        }
        let is_spaced = splitter.syntax.form == Form::SPACES && splitter.scoring != Scoring::Required;
        let name = if is_spaced { LayoutName::Spaced } else { LayoutName::Lists };
        let headings = self.count_headings();
        let mut layout = Layout::new(Format::Lists(splitter), name, sample, headings);
        layout.refuses_other_headers &= options.preset.is_none();
        if self.rows > 0 && is_key_ambiguous(sample, &splitter) {
            fail!(
                "the item in {} could be in its first or its second column; add a first line of column names \
                 with item_id among them, or give their numbers, as in COLUMNS 2,4",
                quoted(&layout.first_data_line)
            );
        }
        Ok(layout.with_proviso_for_words(splitter.syntax, options))
    }

    /// Counts the lines at the top of the sample that are titles or column names.
    fn count_headings(&self) -> usize {
        let Self { sample, splitter, options, rows } = self;
        // If no line reads as a row, only column names count as headings. The other lines must be reported as bad, so
        // that the user learns what is wrong with them.
        let is_heading_at =
            |&at: &usize| is_heading(&sample[at], &sample[at + 1..], splitter, options, *rows > 0);
        (0..sample.len().min(MOST_HEADINGS)).take_while(is_heading_at).count()
    }

    /// Returns true if the file seems to be of the kind `other`, i2i or interest, and not of the kind that the user
    /// asked for.
    fn looks_more_like(&self, other: Kind, file_name: &str) -> bool {
        // An i2i file without items' names and an interest file with scores can have the same lines. Only the file's
        // name then tells them apart.
        let is_named_other = file_name.starts_with(other.file_prefix());
        if !is_named_other && self.rows * 2 > self.sample.len() {
            return false;
        }
        let (_, other_rows) =
            best_splitter(self.sample, &ReadOptions { preset: Some(other), ..self.options.clone() });
        let reads_as_other = other_rows * 2 > self.sample.len().saturating_sub(1);
        if is_named_other {
            return reads_as_other;
        }
        // Nearly any two columns parse as an interest file, so it must also have keys such as `platform:pc`.
        reads_as_other && other_rows > self.rows && (other == Kind::I2i || has_dimension_keys(self.sample))
    }
}
