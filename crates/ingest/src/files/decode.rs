//! Text of any encoding as UTF-8.

use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;
use std::io::Read;

/// A byte order mark overrides `encoding`, and is dropped.
pub fn as_utf8<R: Read>(text: R, encoding: Option<&'static Encoding>) -> impl Read {
    // UTF-8 passes through unchecked, since a name need not be valid.
    let encoding = encoding.filter(|&encoding| encoding != UTF_8);
    DecodeReaderBytesBuilder::new()
        .encoding(encoding)
        .bom_override(true)
        // Passed through, a UTF-8 mark would not override the encoding.
        .utf8_passthru(encoding.is_none())
        .strip_bom(true)
        .build(text)
}
