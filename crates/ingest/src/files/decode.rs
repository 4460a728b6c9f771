//! Converts text of any encoding to UTF-8 as it is read.

use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;
use std::io::Read;

/// Wraps a reader of text in `encoding` so that it gives UTF-8. `None` means that the text is UTF-8 already. A byte
/// order mark at the start overrides `encoding`, and is dropped.
pub fn as_utf8<R: Read>(text: R, encoding: Option<&'static Encoding>) -> impl Read {
    // UTF-8 is passed through unchecked. Keys and ids are checked later, and an item's name, which is ignored, need not
    // be valid.
    let encoding = encoding.filter(|&encoding| encoding != UTF_8);
    DecodeReaderBytesBuilder::new()
        .encoding(encoding)
        .bom_override(true)
        // With this option on, a UTF-8 byte order mark would not override a given encoding.
        .utf8_passthru(encoding.is_none())
        .strip_bom(true)
        .build(text)
}
