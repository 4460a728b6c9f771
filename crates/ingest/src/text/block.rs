//! A block of text.

/// A stretch of whole records from one part of a file. It is the unit of work for a parsing thread.
#[derive(Default)]
pub struct Block {
    pub text: Vec<u8>,
    /// The label of the block's part, which goes before "line 3" in a message.
    pub label: String,
    /// Whether this is the first block of its part, where line numbers start again.
    pub starts_part: bool,
}

impl Block {
    /// Returns the text that goes before a message about the block's whole part, such as `part-0: `. It is empty if the
    /// input is a single file.
    pub fn prefix_of_part(&self) -> String {
        if self.label.is_empty() { String::new() } else { format!("{}: ", self.label.trim_end()) }
    }
}
