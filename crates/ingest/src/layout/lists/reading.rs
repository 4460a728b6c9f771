//! The sample read as lines of a key and a list.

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

pub struct ListReading<'a> {
    sample: &'a [Vec<u8>],
    options: &'a ReadOptions,
    pub splitter: Splitter,
    /// How many of the sample's lines it reads as rows.
    pub rows: usize,
}

/// How well the sample shows that what was read as lists are lists.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Evidence {
    /// Each has one id.
    None,
    /// As in `Mug, blue`, `0,9` and `12:30`.
    Some,
    Certain,
}

impl<'a> ListReading<'a> {
    pub fn of(sample: &'a [Vec<u8>], options: &'a ReadOptions) -> Self {
        let (splitter, rows) = best_splitter(sample, options);
        Self { sample, options, splitter, rows }
    }

    pub fn evidence(&self) -> Evidence {
        let Splitter { syntax, delimiter, kind, scoring, .. } = self.splitter;
        // Nearly any text can be cut somewhere, or be taken for a name.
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

    fn count_headings(&self) -> usize {
        let Self { sample, splitter, options, rows } = self;
        // With no row at all, only column names are headings. The user needs the causes of the others.
        let is_heading_at =
            |&at: &usize| is_heading(&sample[at], &sample[at + 1..], splitter, options, *rows > 0);
        (0..sample.len().min(MOST_HEADINGS)).take_while(is_heading_at).count()
    }

    /// True if the file is of the `other` kind, and not of the one asked for.
    fn looks_more_like(&self, other: Kind, file_name: &str) -> bool {
        // An i2i file without names and an interest file with scores differ only in what they are called.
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
        // Nearly any two columns read as an interest file, so its keys must look the part too.
        reads_as_other && other_rows > self.rows && (other == Kind::I2i || has_dimension_keys(self.sample))
    }
}
