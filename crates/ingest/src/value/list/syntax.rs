//! Names the syntaxes in which a list can be written, and guesses from a piece of text whether it is a list and which
//! syntax it has.

use super::entry::{Colon, Entry, Visit};
use super::flat;
use super::literal::{self, is_literal};
use crate::value::fault::Fault;
use crate::value::words::{contains_any, has_digit, is_digits, is_fraction, starts_with_digit, trim, words};
use reco_base::number;

/// The byte that Hive writes between the elements of an array or a map.
pub const HIVE_ELEMENTS: u8 = 2;
/// The byte that Hive writes between a map's key and its value.
pub const HIVE_VALUES: u8 = 3;

/// The way in which a list's entries are set apart from each other.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    /// The file's first lines showed no form, as when each of their lists has one entry. The form of each list is then
    /// guessed from that list alone.
    Unsettled,
    /// Like `Unsettled`, but the file's keys repeat, so its lines are probably pairs. A phrase such as `Mug, blue` is
    /// then one id.
    UnsettledPairs,
    /// A list without brackets. `separator` stands between entries, and `mark` between an id and its score.
    Flat { separator: u8, mark: u8 },
    /// A list as a programming language prints it, such as `[21, 22]` or `{'21': 0.9}`.
    Literal,
}

/// The rules for cutting a list into entries, and an entry into its id and its score.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ListSyntax {
    pub form: Form,
    pub colon: Colon,
}

impl Form {
    pub const COMMAS: Self = Self::Flat { separator: b',', mark: b':' };
    pub const SPACES: Self = Self::Flat { separator: b' ', mark: b':' };

    pub fn is_unsettled(self) -> bool {
        matches!(self, Self::Unsettled | Self::UnsettledPairs)
    }

    /// Guesses the form of one list from its text alone. The result is never one of the unsettled forms.
    pub fn of(list: &[u8]) -> Self {
        if is_literal(list) {
            return Self::Literal;
        }
        if list.contains(&HIVE_VALUES) {
            return Self::Flat { separator: HIVE_ELEMENTS, mark: HIVE_VALUES };
        }
        let separator = if list.contains(&b'|') { b'|' } else { b';' };
        if has_commas_before_scores(list, separator) {
            return Self::Flat { separator, mark: b',' };
        }
        let separator = match [HIVE_ELEMENTS, b',', b';', b'|'].into_iter().find(|mark| list.contains(mark)) {
            Some(separator) => separator,
            None if is_spaced(list) => b' ',
            None => b',',
        };
        let first = list.split(|&byte| byte == separator).next().unwrap_or_default();
        Self::Flat { separator, mark: if is_scored_with(b'=', first) { b'=' } else { b':' } }
    }
}

impl ListSyntax {
    /// Cuts the list into entries by this syntax, and calls `visit` with each in order.
    pub fn for_each_entry(self, list: &[u8], visit: Visit) -> Result<(), Fault> {
        let Self { form, colon } = self;
        match form {
            Form::Flat { separator, mark } => flat::for_each_entry(list, separator, mark, colon, visit),
            Form::Literal if is_digits(list) => visit(Entry { id: list, score: None, is_enclosed: false }),
            Form::Literal => literal::for_each_entry(list, colon, visit),
            Form::UnsettledPairs if is_phrase(list) => {
                visit(Entry { id: list, score: None, is_enclosed: true })
            }
            Form::Unsettled | Form::UnsettledPairs => match Form::of(list) {
                Form::Flat { separator: b';' | b'|', .. } if !looks_like_a_list(list) => {
                    visit(Entry { id: list, score: None, is_enclosed: true })
                }
                form => Self { form, colon }.for_each_entry(list, visit),
            },
        }
    }
}

/// Returns true if the text is surely meant as a list or as an entry with a score, even a malformed one. It is false
/// for text that could be one id, such as `Mug, blue` or `gid://shop/Product/2`.
pub fn looks_like_a_list(text: &[u8]) -> bool {
    const SEPARATORS: [char; 6] = [',', ';', '|', '，', '；', '、'];
    let is_opened = matches!(text, [b'[' | b'{', b'0'..=b'9' | b'\'' | b'"' | b'(' | b'[' | b'{', ..]);
    if is_opened || is_literal(text) || contains_any(text, &[HIVE_ELEMENTS, HIVE_VALUES]) || is_spaced(text) {
        return true;
    }
    let text = String::from_utf8_lossy(text);
    let pieces = text.split(SEPARATORS).map(|piece| trim(piece.as_bytes())).filter(|piece| !piece.is_empty());
    let is_code = |piece: &[u8]| has_digit(piece) && !piece.contains(&b' ');
    let is_entry = |piece: &[u8]| {
        let starts_as_entry =
            piece.contains(&b':') && piece.split(|&byte| byte == b':').take(1).all(is_digits);
        starts_as_entry || is_scored_with(b':', piece) || is_scored_with(b'=', piece)
    };
    pieces.clone().any(is_entry) || (pieces.clone().count() > 1 && pieces.clone().all(is_code))
}

/// Returns true if the text has a space and does not look like a list, so that it may be one id made of words.
/// `Mug, blue` and `Paper stars,trees` are phrases, but `mug,tray` and `21, 22` are not.
pub fn is_phrase(text: &[u8]) -> bool {
    text.contains(&b' ') && !looks_like_a_list(text)
}

/// Returns true if the entry is clearly an id and a score with `mark` between them: either the score is a fraction, or
/// the id is digits and the score is any number. So `21=5` and `mug=0.9` are, but `size=5` is not.
fn is_scored_with(mark: u8, entry: &[u8]) -> bool {
    let Some(at) = memchr::memrchr(mark, entry) else { return false };
    let (id, score) = (trim(&entry[..at]), trim(&entry[at + 1..]));
    is_fraction(score) || (is_digits(id) && number::parse(score).is_some())
}

/// Returns true if the text is a list with spaces between its entries. It must have several words, which all start with
/// a digit, as in `21 22`, or all have scores, as in `mug:0.9 tray:0.8`.
fn is_spaced(list: &[u8]) -> bool {
    let is_number = |word: &[u8]| starts_with_digit(word) && !contains_any(word, b":,;|");
    let is_scored = |word: &[u8]| {
        let mark = word.iter().rposition(|byte| b":=".contains(byte));
        mark.is_some_and(|at| at > 0 && number::parse(&word[at + 1..]).is_some())
    };
    words(list).nth(1).is_some() && (words(list).all(is_number) || words(list).all(is_scored))
}

/// Returns true if the list has a comma between each id and its score, and `separator` between its entries, as in
/// `21,0.9;22,0.8`. A list without the separator counts only if it is one id and a fraction, such as `21,0.9`, because
/// `21,5` could be two ids.
fn has_commas_before_scores(list: &[u8], separator: u8) -> bool {
    let has_separator = list.contains(&separator);
    let is_entry = |entry: &[u8]| {
        let mut fields = entry.split(|&byte| byte == b',').map(trim);
        let (Some(id), Some(score)) = (fields.next(), fields.next()) else { return false };
        let is_sure = has_separator || (is_fraction(score) && fields.next().is_none());
        is_sure && number::parse(score).is_some() && !is_fraction(id) && !is_scored_with(b':', id)
    };
    list.contains(&b',')
        && list.split(|&byte| byte == separator).filter(|entry| !entry.is_empty()).all(is_entry)
}
