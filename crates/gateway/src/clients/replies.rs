//! Writes replies as RESP2 or RESP3, in the same forms as the module has the server send them.

use reco_base::error::{Result, one_line};
use reco_base::number;
use reco_base::reply::{Reply, Writer};

/// Replies that wait to be sent to one client.
#[derive(Default)]
pub struct Replies {
    pub bytes: Vec<u8>,
    pub is_resp3: bool,
}

impl Replies {
    /// An empty buffer for the same protocol.
    pub fn alike(&self) -> Self {
        Self { bytes: Vec::new(), is_resp3: self.is_resp3 }
    }

    #[inline]
    fn line(&mut self, kind: u8, text: &str) {
        self.bytes.push(kind);
        self.bytes.extend_from_slice(text.as_bytes());
        self.bytes.extend_from_slice(b"\r\n");
    }

    #[inline]
    fn length(&mut self, kind: u8, length: usize) {
        self.line(kind, itoa::Buffer::new().format(length));
    }

    /// Writes a status such as `PONG`.
    pub fn status(&mut self, text: &'static str) {
        self.line(b'+', text);
    }

    /// Writes an error, whose text starts with its code.
    pub fn error(&mut self, text: &str) {
        self.line(b'-', &one_line(text));
    }

    pub fn result(&mut self, result: Result<impl Reply>) {
        match result {
            Ok(reply) => reply.write(self),
            Err(error) => self.error(&error.to_string()),
        }
    }
}

impl Writer for Replies {
    fn ok(&mut self) {
        self.status("OK");
    }

    fn nil(&mut self) {
        self.bytes.extend_from_slice(if self.is_resp3 { b"_\r\n" } else { b"$-1\r\n" });
    }

    fn integer(&mut self, value: i64) {
        self.line(b':', itoa::Buffer::new().format(value));
    }

    fn double(&mut self, value: f64) {
        let mut buffer = zmij::Buffer::new();
        let text = number::shortest(value, &mut buffer);
        if self.is_resp3 { self.line(b',', text) } else { self.text(text.as_bytes()) }
    }

    fn text(&mut self, bytes: &[u8]) {
        self.length(b'$', bytes.len());
        self.bytes.extend_from_slice(bytes);
        self.bytes.extend_from_slice(b"\r\n");
    }

    fn array(&mut self, len: usize) {
        self.length(b'*', len);
    }

    fn map(&mut self, len: usize) {
        if self.is_resp3 { self.length(b'%', len) } else { self.array(2 * len) }
    }

    fn nests_pairs(&mut self) -> bool {
        self.is_resp3
    }
}
