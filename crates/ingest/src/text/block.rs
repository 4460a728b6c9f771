//! A block of text, and the iterator over its lines.

/// A stretch of whole lines from one part of a file. It is the unit of work for a parsing thread.
#[derive(Default)]
pub struct Block {
    pub text: Vec<u8>,
    /// The label of the block's part, which goes before "line 3" in a message.
    pub label: String,
    /// Whether this is the first block of its part, where line numbers start again.
    pub starts_part: bool,
}

/// An iterator over the lines of a block, each without its line ending.
#[derive(Clone)]
pub struct Lines<'a> {
    /// The text that has not been read yet, from the start of the next line.
    pub rest: &'a [u8],
}

impl Block {
    pub fn lines(&self) -> Lines<'_> {
        Lines { rest: &self.text }
    }

    /// Returns the text that goes before a message about the block's whole part, such as `part-0: `. It is empty if the
    /// input is a single file.
    pub fn prefix_of_part(&self) -> String {
        if self.label.is_empty() { String::new() } else { format!("{}: ", self.label.trim_end()) }
    }
}

impl<'a> Iterator for Lines<'a> {
    type Item = &'a [u8];

    #[inline]
    fn next(&mut self) -> Option<&'a [u8]> {
        if self.rest.is_empty() {
            return None;
        }
        let end = memchr::memchr(b'\n', self.rest).map_or(self.rest.len(), |at| at + 1);
        let line;
        (line, self.rest) = self.rest.split_at(end);
        Some(without_line_end(line))
    }
}

/// Removes the line ending from the end of a text, and with it any Ctrl-Z, with which DOS tools end a file.
#[inline]
pub fn without_line_end(mut text: &[u8]) -> &[u8] {
    while let [start @ .., b'\r' | b'\n' | 0x1a] = text {
        text = start;
    }
    text
}
