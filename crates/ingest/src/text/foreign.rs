//! Recognises files that people mistake for a table of data, such as Excel workbooks, and refuses each with advice on
//! what to do.

use reco_base::error::{Result, fail};

/// Fails if the first bytes of a file, or of one of its parts, show a format that cannot be read, such as Parquet, a
/// zip archive or HTML.
pub fn require_text(start: &[u8]) -> Result<()> {
    const EXPORT: &str = "export it as CSV or JSON Lines";
    let starts_with = |text: &str| {
        start
            .trim_ascii_start()
            .get(..text.len())
            .is_some_and(|ours| ours.eq_ignore_ascii_case(text.as_bytes()))
    };
    let (what, advice) = match start {
        [b'P', b'A', b'R', b'1', 0x15, ..] => {
            ("a Parquet file", "load it with the client, as `reco load FILE`")
        }
        [b'P', b'K', 3, 4, ..] => ("an Excel workbook or a zip archive", "save it as CSV, or unpack it"),
        [0xd0, 0xcf, 0x11, 0xe0, ..] => ("an Excel workbook", "save it as CSV"),
        [0x93, b'N', b'U', b'M', b'P', b'Y', ..] => ("a NumPy array", EXPORT),
        [0x80, 2..=5, ..] => ("a Python pickle", EXPORT),
        [b'O', b'b', b'j', 1, 2..=8, ..] => ("an Avro file", EXPORT),
        [0xfd, b'7', b'z', b'X', b'Z', ..] => ("compressed with xz", "use gzip or zstd"),
        [b'B', b'Z', b'h', _, b'1', b'A', b'Y', ..] => ("compressed with bzip2", "use gzip or zstd"),
        _ if start.starts_with(b"ARROW1\0") => ("an Arrow file", EXPORT),
        _ if start.starts_with(b"SQLite format 3\0") => ("an SQLite database", EXPORT),
        _ if start.get(257..262) == Some(b"ustar") && start[..100].contains(&0) => {
            ("a tar archive", "unpack it")
        }
        _ if starts_with("version https://git-lfs") => {
            ("a Git LFS pointer", "fetch the file with `git lfs pull`")
        }
        _ if ["<!doctype", "<html", "<?xml", "<table"].into_iter().any(starts_with) => {
            ("HTML or XML", "if it is a page that shows the file, download the file itself")
        }
        _ => return Ok(()),
    };
    fail!("it seems to be {what}; {advice}")
}

/// Fails if a file's first line looks like the start of one large JSON document, or like a dict that Python printed.
/// Call it only for a file that has been found not to be JSON Lines.
pub fn require_no_document(first_line: &[u8]) -> Result<()> {
    let mut marks = first_line.iter().filter(|byte| !byte.is_ascii_whitespace());
    match (marks.next(), marks.next()) {
        (Some(b'{' | b'['), None | Some(b'"')) | (Some(b'['), Some(b'[' | b'{')) => one_json_document(),
        (Some(b'{'), Some(b'\'')) => {
            fail!("it seems to be Python's dicts as they are printed; write each line with json.dumps")
        }
        _ => Ok(()),
    }
}

/// Returns the error for a file that is one JSON document, where JSON Lines are needed.
pub fn one_json_document<T>() -> Result<T> {
    fail!("it seems to be one JSON document; write JSON Lines, with each object on a line of its own")
}
