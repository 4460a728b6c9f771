//! Whole lines from one part of a file.

#[derive(Default)]
pub struct Block {
    pub text: Vec<u8>,
    pub label: String,
    pub starts_part: bool,
}

impl Block {
    /// Each line without its ending.
    pub fn lines(&self) -> impl Iterator<Item = &[u8]> + Clone {
        let mut rest = &self.text[..];
        std::iter::from_fn(move || {
            if rest.is_empty() {
                return None;
            }
            let end = memchr::memchr(b'\n', rest).map_or(rest.len(), |at| at + 1);
            let mut line;
            (line, rest) = rest.split_at(end);
            // DOS tools end a file with Ctrl-Z.
            while let [start @ .., b'\r' | b'\n' | 0x1a] = line {
                line = start;
            }
            Some(line)
        })
    }
}
