//! Writes a reply as JSON text.
//!
//! serde_json does all the escaping. Short text that needs no escaping is copied by the quicker functions here, without
//! which a cached feed page takes a quarter longer.

use crate::number;
use crate::reply::{Reply, Writer, Written};

/// Appends `bytes` as a JSON string, with quotes and escapes. Bytes that are not UTF-8 become U+FFFD.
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

/// Appends `bytes` in quotes and returns true, if they are ASCII that needs no escaping. Otherwise it appends nothing
/// and returns false.
///
/// There must be from `N` to `2 * N` bytes. They are checked and copied as their first `N` and their last `N`, which
/// may overlap. These fixed sizes spare a loop and a call to `memcpy` for each of the many names on a page.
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

/// Appends `text`, which must need no escaping, in quotes and followed by the `suffix` byte if there is one. For short
/// text, the vector's capacity is checked only once.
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

/// An array or an object that has been started and is not yet complete.
#[derive(Clone, Copy)]
struct OpenContainer {
    /// How many more values it takes. The names of an object's fields do not count.
    awaited_values: usize,
    /// The bracket that will close it.
    closer: u8,
}

/// A [`Writer`] that turns one reply into JSON text. It counts the values of each array and object, and so puts in the
/// commas and the closing brackets by itself.
pub struct Json {
    /// The output so far.
    pub text: Vec<u8>,
    /// The container that the next value goes into. At the top level it is a stand-in that awaits one value.
    innermost: OpenContainer,
    /// The containers around `innermost`, outermost first. No reply nests deeper than this array allows.
    enclosing: [OpenContainer; 8],
    /// How many elements of `enclosing` are in use.
    depth: usize,
}

impl Json {
    /// Makes a writer that appends one JSON value to `text`.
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

    /// Starts an array or an object that will have `awaited_values` values. `brackets` is `[]` or `{}`.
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

    /// Counts the value that has just been written, and closes each container that the value completes. If another
    /// value is still awaited, it appends the comma.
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

/// Wraps a reply for a command's `JSON` option. If `wanted` is true, the reply is sent as one string of JSON, and
/// otherwise it is sent unchanged.
pub fn json_if(wanted: bool, reply: impl Reply) -> impl Reply {
    Written(move |out| {
        if wanted {
            out.text(&append_json(Vec::with_capacity(1024), &reply));
        } else {
            reply.write(out);
        }
    })
}

/// Appends the reply to `text` as JSON, and returns the longer text.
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
