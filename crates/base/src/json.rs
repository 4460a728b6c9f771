//! Writes a reply as JSON text.
//!
//! serde_json does all escaping. Short text that needs none is copied by the quicker means here, without
//! which a cached feed page takes a quarter longer.

use crate::number;
use crate::reply::{Reply, Writer, Written};

/// Appends a JSON string. Bytes that are not UTF-8 become U+FFFD.
#[inline(always)]
pub fn put_string(out: &mut Vec<u8>, bytes: &[u8]) {
    let is_short_and_plain = match bytes.len() {
        4..8 => put_if_plain::<4>(out, bytes),
        8..=16 => put_if_plain::<8>(out, bytes),
        _ => false,
    };
    if !is_short_and_plain {
        put_escaped(out, bytes);
    }
}

/// Takes from `N` to twice `N` bytes as two words that overlap, which spares a loop and a `memcpy`
/// for each of a page's names.
#[inline(always)]
fn put_if_plain<const N: usize>(out: &mut Vec<u8>, bytes: &[u8]) -> bool {
    let (Some(head), Some(tail)) = (bytes.first_chunk::<N>(), bytes.last_chunk::<N>()) else { return false };
    let is_plain = |byte: u8| (byte as i8 >= 0x20) & (byte != b'"') & (byte != b'\\');
    let mut both = [b' '; 16];
    both[..N].copy_from_slice(head);
    both[8..][..N].copy_from_slice(tail);
    if !both.into_iter().fold(true, |all, byte| all & is_plain(byte)) {
        return false;
    }
    let start = out.len();
    out.extend_from_slice(&[b'"'; 18]);
    let room = &mut out[start + 1..][..16];
    room[..N].copy_from_slice(head);
    room[bytes.len() - N..][..N].copy_from_slice(tail);
    out.truncate(start + bytes.len() + 2);
    true
}

#[inline(never)]
fn put_escaped(out: &mut Vec<u8>, bytes: &[u8]) {
    serde_json::to_writer(out, &String::from_utf8_lossy(bytes)).expect("a Vec takes any write");
}

/// Appends plain text in quotes, and perhaps one more byte, with one check of the capacity.
#[inline(always)]
fn put_plain(out: &mut Vec<u8>, text: &[u8], suffix: Option<u8>) {
    const ROOM: usize = 32;
    if text.len() + 3 > ROOM {
        put_escaped(out, text);
        out.extend(suffix);
        return;
    }
    let start = out.len();
    out.extend_from_slice(&[b'"'; ROOM]);
    let room = &mut out[start + 1..][..ROOM - 1];
    room[..text.len()].copy_from_slice(text);
    room[text.len() + 1] = suffix.unwrap_or_default();
    out.truncate(start + text.len() + 2 + usize::from(suffix.is_some()));
}

/// A container that is being written.
#[derive(Clone, Copy)]
struct OpenContainer {
    awaited_values: usize,
    closer: u8,
}

pub struct Json {
    pub text: Vec<u8>,
    innermost: OpenContainer,
    /// No reply nests deeper.
    enclosing: [OpenContainer; 8],
    depth: usize,
}

impl Json {
    /// Appends one value to `text`.
    #[inline]
    pub fn new(text: Vec<u8>) -> Self {
        let whole = OpenContainer { awaited_values: 1, closer: 0 };
        Self { text, innermost: whole, enclosing: [whole; _], depth: 0 }
    }

    #[inline(always)]
    fn scalar(&mut self, text: &str) {
        self.text.extend_from_slice(text.as_bytes());
        self.value_written();
    }

    #[inline(always)]
    fn container(&mut self, brackets: &str, awaited_values: usize) {
        if awaited_values == 0 {
            return self.scalar(brackets);
        }
        self.text.push(brackets.as_bytes()[0]);
        self.enclosing[self.depth] = self.innermost;
        self.depth += 1;
        self.innermost = OpenContainer { awaited_values, closer: brackets.as_bytes()[1] };
    }

    #[inline(always)]
    fn value_written(&mut self) {
        self.innermost.awaited_values -= 1;
        while self.innermost.awaited_values == 0 {
            if self.depth == 0 {
                return;
            }
            self.text.push(self.innermost.closer);
            self.depth -= 1;
            self.innermost = self.enclosing[self.depth];
            self.innermost.awaited_values -= 1;
        }
        self.text.push(b',');
    }
}

impl Writer for Json {
    fn ok(&mut self) {
        self.text(b"OK");
    }

    #[inline(always)]
    fn nil(&mut self) {
        self.scalar("null");
    }

    #[inline(always)]
    fn integer(&mut self, value: i64) {
        match value {
            0..10 => self.text.push(b'0' + value as u8),
            _ => self.text.extend_from_slice(itoa::Buffer::new().format(value).as_bytes()),
        }
        self.value_written();
    }

    #[inline]
    fn double(&mut self, value: f64) {
        number::put_json(&mut self.text, value);
        self.value_written();
    }

    #[inline(always)]
    fn text(&mut self, bytes: &[u8]) {
        put_string(&mut self.text, bytes);
        self.value_written();
    }

    fn json(&mut self, json: &[u8]) {
        self.text.extend_from_slice(json);
        self.value_written();
    }

    fn key(&mut self, name: &str) {
        put_string(&mut self.text, name.as_bytes());
        self.text.push(b':');
    }

    #[inline(always)]
    fn name(&mut self, name: &'static str) {
        put_plain(&mut self.text, name.as_bytes(), Some(b':'));
    }

    #[inline(always)]
    fn word(&mut self, word: &[u8]) {
        put_plain(&mut self.text, word, None);
        self.value_written();
    }

    #[inline(always)]
    fn array(&mut self, len: usize) {
        self.container("[]", len);
    }

    #[inline(always)]
    fn map(&mut self, len: usize) {
        self.container("{}", len);
    }

    fn nests_pairs(&mut self) -> bool {
        true
    }
}

/// The reply as it is, or as one JSON string if asked.
pub fn json_if(wanted: bool, reply: impl Reply) -> impl Reply {
    Written(move |out| {
        if wanted {
            out.text(&append_json(Vec::with_capacity(1024), &reply));
        } else {
            reply.write(out);
        }
    })
}

#[inline]
pub fn append_json(text: Vec<u8>, reply: &impl Reply) -> Vec<u8> {
    let mut json = Json::new(text);
    reply.write(&mut json);
    json.text
}

#[cfg(test)]
mod tests {
    #[test]
    fn random_strings_are_written_as_serde_writes_them() {
        for mut rng in crate::random::rounds(3000) {
            let plain = &b"abcdefghijklmnopqrstuvwxyz"[..rng.usize(..20)];
            let bytes = crate::random::mutated(&mut rng, plain, b"\"\\ \x1f\x7f\x80");
            let mut written = Vec::new();
            super::put_string(&mut written, &bytes);
            assert_eq!(written, serde_json::to_vec(&String::from_utf8_lossy(&bytes)).unwrap());
        }
    }
}
