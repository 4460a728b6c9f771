//! Whole lines from one part of a file.

#[derive(Default)]
pub struct Block {
    pub text: Vec<u8>,
    pub label: String,
    pub starts_part: bool,
}

/// Each line without its ending.
#[derive(Clone)]
pub struct Lines<'a> {
    /// It starts where the next line does.
    pub rest: &'a [u8],
}

impl Block {
    pub fn lines(&self) -> Lines<'_> {
        Lines { rest: &self.text }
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
        let mut line;
        (line, self.rest) = self.rest.split_at(end);
        // DOS tools end a file with Ctrl-Z.
        while let [start @ .., b'\r' | b'\n' | 0x1a] = line {
            line = start;
        }
        Some(line)
    }
}
