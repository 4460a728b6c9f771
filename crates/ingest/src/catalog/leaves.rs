//! Flattens a line of JSON into cells, each named by its path.

use crate::table::{Pick, Scanner};
use crate::value::{Fault, HIVE_ELEMENTS};
use std::borrow::Cow;

/// How many levels of objects and arrays a JSON line may have.
const DEEPEST: usize = 16;

/// A JSON value that is a cell: anything but an object, or an array of objects.
pub struct Leaf<'a> {
    pub text: Cow<'a, [u8]>,
    pub is_number: bool,
}

/// A function that is given each leaf of a line, with its path, such as `priceInfo.price`.
type TakeLeaf<'t, 'a> = &'t mut dyn FnMut(&[u8], Leaf<'a>);

/// Goes through a line of JSON. `path` is only a buffer. The objects in an array give their leaves one after another,
/// as the lines of a product's variants do.
pub fn each_leaf<'a>(record: &'a [u8], path: &mut Vec<u8>, take: TakeLeaf<'_, 'a>) -> Result<(), Fault> {
    path.clear();
    Scanner::scan(record, &Pick::Value(()), &mut |(), scanner| walk(scanner, path, 0, take)).map(drop)
}

fn walk<'a>(
    scanner: &mut Scanner<'a>,
    path: &mut Vec<u8>,
    depth: usize,
    take: TakeLeaf<'_, 'a>,
) -> Option<()> {
    if depth > DEEPEST {
        return scanner.unless_faulty(Err(Fault::Bad(format!("it nests more than {DEEPEST} deep"))));
    }
    if scanner.starts_with(b'{') {
        let outer = path.len();
        return scanner.each_field(|name, scanner| {
            path.extend((outer > 0).then_some(b'.'));
            path.extend_from_slice(name);
            walk(scanner, path, depth + 1, take)?;
            path.truncate(outer);
            Some(())
        });
    }
    if !scanner.starts_with(b'[') {
        take(path, scalar(scanner)?);
        return Some(());
    }
    let (mut list, mut has_nested) = (Vec::new(), false);
    scanner.one_or_each(|scanner| {
        if scanner.starts_with(b'{') || scanner.starts_with(b'[') {
            has_nested = true;
            return walk(scanner, path, depth + 1, take);
        }
        list.push(HIVE_ELEMENTS);
        list.extend_from_slice(&scalar(scanner)?.text);
        Some(())
    })?;
    if !has_nested || !list.is_empty() {
        list.extend(list.is_empty().then_some(HIVE_ELEMENTS));
        take(path, Leaf { text: list.into(), is_number: false });
    }
    Some(())
}

#[inline]
fn scalar<'a>(scanner: &mut Scanner<'a>) -> Option<Leaf<'a>> {
    if scanner.starts_with(b'"') {
        return Some(Leaf { text: scanner.text("the value")?, is_number: false });
    }
    // Python writes the last three, although JSON lacks them.
    let words = [
        ("true", "true"),
        ("false", "false"),
        ("null", ""),
        ("NaN", ""),
        ("Infinity", ""),
        ("-Infinity", ""),
    ];
    Some(match words.into_iter().find(|(word, _)| scanner.take_word(word).is_some()) {
        Some((_, text)) => Leaf { text: text.as_bytes().into(), is_number: false },
        None => Leaf { text: with_signed_exponent(scanner.text("the value")?), is_number: true },
    })
}

/// Writes JSON's `1e3` as `1e+3`, since in a cell the first might be a product's code.
fn with_signed_exponent(mut number: Cow<[u8]>) -> Cow<[u8]> {
    if let Some(at) = number.windows(2).position(|pair| matches!(pair, [b'e' | b'E', b'0'..=b'9'])) {
        number.to_mut().insert(at + 1, b'+');
    }
    number
}

/// The paths of the fields in some lines of JSON, in the order in which they first come.
pub fn json_names(records: &[&[u8]]) -> Vec<String> {
    let (mut names, mut seen) = (Vec::new(), ahash::AHashSet::new());
    for record in records {
        // A broken line is reported when its block is parsed.
        let _ = each_leaf(record, &mut Vec::new(), &mut |path, _| {
            names.extend(seen.insert(path.to_vec()).then(|| String::from_utf8_lossy(path).into_owned()));
        });
    }
    names
}
