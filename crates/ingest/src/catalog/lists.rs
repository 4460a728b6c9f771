//! Recognises and cuts the cells that are lists of texts.

use crate::value::{HIVE_ELEMENTS, trim};
use reco_core::expression::Value;
use std::borrow::Cow;

/// The longest text that passes for an element when a bar has to show that a cell is a list.
const LONGEST_LIKELY_ELEMENT: usize = 200;

/// The elements of a cell that is an array, as JSON or Python writes it, or as the reader of JSON Lines has.
fn array(cell: &[u8]) -> Option<Vec<Cow<'_, [u8]>>> {
    if cell.contains(&HIVE_ELEMENTS) {
        return Some(cell.split(|&byte| byte == HIVE_ELEMENTS).map(Cow::from).collect());
    }
    let mut rest = trim(cell.strip_prefix(b"[")?.strip_suffix(b"]")?);
    if let Ok(elements) = serde_json::from_slice::<Vec<serde_json::Value>>(cell) {
        let text = |element| match element {
            serde_json::Value::String(text) => text.into_bytes().into(),
            serde_json::Value::Null => Cow::default(),
            other => other.to_string().into_bytes().into(),
        };
        return Some(elements.into_iter().map(text).collect());
    }
    let mut elements = Vec::new();
    while let [quote @ (b'\'' | b'"'), inside @ ..] = rest {
        let (element, after) = inside.split_at(memchr::memchr(*quote, inside)?);
        elements.push(element.into());
        rest = trim(&after[1..]);
        rest = trim(rest.strip_prefix(b",").unwrap_or(rest));
    }
    rest.is_empty().then_some(elements)
}

pub fn is_array(cell: &[u8]) -> bool {
    matches!(cell.first(), Some(&(b'[' | HIVE_ELEMENTS))) && array(cell).is_some()
}

pub fn is_empty_array(cell: &[u8]) -> bool {
    matches!(cell, b"[]" | [HIVE_ELEMENTS])
}

/// Whether a cell looks like `a|b`, and not like prose or HTML with a bar in it.
pub fn has_bars(cell: &[u8]) -> bool {
    let is_element = |piece: &[u8]| piece.len() <= LONGEST_LIKELY_ELEMENT && !piece.contains(&b'<');
    cell.contains(&b'|') && cell.split(|&byte| byte == b'|').all(is_element)
}

/// Picks the mark between the elements of a column's lists, by how many cells have each. `None` if no cell has any.
///
/// Elements between bars may well hold commas, so a bar counts for more, and the mark of the `earlier` load for most.
pub fn separator_of(cells: &[&[u8]], may_be_punctuation: bool, earlier: Option<u8>) -> Option<u8> {
    let support = |mark: u8| {
        let weight = match mark {
            _ if Some(mark) == earlier => 16,
            b'|' => 4,
            _ => 1,
        };
        weight * cells.iter().filter(|cell| cell.contains(&mark) && !is_array(cell)).count()
    };
    let marks = if may_be_punctuation { &b";,|"[..] } else { b"|" };
    let best = marks.iter().map(|&mark| (support(mark), mark)).max_by_key(|&(support, _)| support);
    best.filter(|&(support, _)| support > 0).map(|(_, mark)| mark)
}

/// Cuts a cell into its elements, without empty ones.
pub fn read(cell: &[u8], separator: Option<u8>) -> Vec<Value<'_>> {
    let pieces = array(cell).unwrap_or_else(|| split(cell, separator));
    let trimmed = |piece| match piece {
        Cow::Borrowed(piece) => Cow::Borrowed(trim(piece)),
        Cow::Owned(piece) => Cow::Owned(trim(&piece).to_vec()),
    };
    pieces.into_iter().map(trimmed).filter(|piece| !piece.is_empty()).map(Value::Text).collect()
}

/// Cuts a cell at each separator, but for one after a backslash, as WooCommerce writes a comma within a category.
fn split(cell: &[u8], separator: Option<u8>) -> Vec<Cow<'_, [u8]>> {
    let mut pieces: Vec<Cow<[u8]>> = Vec::new();
    for piece in cell.split(|&byte| Some(byte) == separator) {
        match pieces.last_mut().filter(|last| last.ends_with(b"\\")).map(Cow::to_mut) {
            Some(last) => {
                last.pop();
                last.extend(separator.iter().chain(piece));
            }
            None => pieces.push(piece.into()),
        }
    }
    pieces
}
