//! Replies, described once and written as RESP2, RESP3 or JSON.

use crate::number;

/// A container's header is followed by exactly as many values, or names and values, as it says.
pub trait Writer {
    fn ok(&mut self);
    fn nil(&mut self);
    fn integer(&mut self, value: i64);
    fn double(&mut self, value: f64);
    fn text(&mut self, bytes: &[u8]);
    /// The name of a field, which needs no escaping.
    fn plain_name(&mut self, name: &'static str) {
        self.text(name.as_bytes());
    }
    fn array(&mut self, len: usize);
    fn map(&mut self, len: usize);
    /// False for RESP2, where a list of pairs is flat.
    fn nests_pairs(&mut self) -> bool;
}

pub trait Reply {
    fn write(&self, out: &mut dyn Writer);
}

pub type Field<'a> = (&'static str, &'a dyn Reply);

impl dyn Writer + '_ {
    pub fn fields(&mut self, fields: &[Field]) {
        self.map(fields.len());
        for (name, value) in fields {
            value.write(self.name(name));
        }
    }

    /// Starts a field of a map.
    #[inline]
    pub fn name(&mut self, name: &'static str) -> &mut Self {
        self.plain_name(name);
        self
    }

    #[inline]
    pub fn text_or_nil(&mut self, bytes: Option<&[u8]>) {
        match bytes {
            Some(bytes) => self.text(bytes),
            None => self.nil(),
        }
    }

    /// A list of members with their scores, in the shape of `ZRANGE … WITHSCORES`.
    pub fn pairs<'a, S: Reply>(&mut self, pairs: impl ExactSizeIterator<Item = (&'a [u8], S)>) {
        let nested = self.nests_pairs();
        self.array(pairs.len() * if nested { 1 } else { 2 });
        for (member, score) in pairs {
            if nested {
                self.array(2);
            }
            self.text(member);
            score.write(self);
        }
    }
}

/// A reply that a closure writes.
pub struct Written<F: Fn(&mut dyn Writer)>(pub F);

/// A bulk string.
pub struct Bytes<T: AsRef<[u8]>>(pub T);

macro_rules! replies {
    ($([$($generics:tt)*] $type:ty: |$value:pat_param, $out:ident| $body:expr;)*) => {$(
        impl<$($generics)*> Reply for $type {
            fn write(&self, $out: &mut dyn Writer) {
                let $value = self;
                $body
            }
        }
    )*};
}

replies! {
    [] (): |_, out| out.ok();
    [] i64: |&value, out| out.integer(value);
    [] u64: |&value, out| out.integer(value.try_into().unwrap_or(i64::MAX));
    [] usize: |&value, out| (value as u64).write(out);
    [] bool: |&value, out| out.integer(value.into());
    [] f64: |&value, out| out.double(value);
    [] str: |text, out| out.text(text.as_bytes());
    [] String: |text, out| out.text(text.as_bytes());
    [T: AsRef<[u8]>] Bytes<T>: |Bytes(bytes), out| out.text(bytes.as_ref());
    [F: Fn(&mut dyn Writer)] Written<F>: |Written(write), out| write(out);
    [T: Reply + ?Sized] &T: |value, out| (**value).write(out);
    [T: Reply] Vec<T>: |values, out| values[..].write(out);
    [T: Reply] [T]: |values, out| {
        out.array(values.len());
        values.iter().for_each(|value| value.write(out));
    };
    [T: Reply] Option<T>: |value, out| match value {
        Some(value) => value.write(out),
        None => out.nil(),
    };
}

/// The reply as it is, or as one JSON string if asked.
pub fn json_if(wanted: bool, reply: impl Reply) -> impl Reply {
    Written(move |out| {
        if !wanted {
            return reply.write(out);
        }
        out.text(&append_json(Vec::with_capacity(1024), &reply));
    })
}

#[inline]
pub fn append_json(text: Vec<u8>, reply: &impl Reply) -> Vec<u8> {
    let mut json = Json { text, open: Vec::new() };
    reply.write(&mut json);
    json.text
}

/// Appends a JSON string. Bytes that are not UTF-8 become U+FFFD.
pub fn put_json_string(out: &mut Vec<u8>, bytes: &[u8]) {
    serde_json::to_writer(out, &String::from_utf8_lossy(bytes)).expect("a Vec takes any write");
}

struct Json {
    text: Vec<u8>,
    /// The closing bracket of each open container, and how many names and values it still awaits.
    open: Vec<(u8, usize)>,
}

impl Json {
    fn scalar(&mut self, text: &str) {
        self.text.extend_from_slice(text.as_bytes());
        self.value_written();
    }

    fn container(&mut self, brackets: &str, awaited: usize) {
        if awaited == 0 {
            return self.scalar(brackets);
        }
        self.text.push(brackets.as_bytes()[0]);
        self.open.push((brackets.as_bytes()[1], awaited));
    }

    fn value_written(&mut self) {
        while let Some((closer, awaited)) = self.open.last_mut() {
            *awaited -= 1;
            if *awaited > 0 {
                return self.text.push(if *closer == b'}' && *awaited % 2 == 1 { b':' } else { b',' });
            }
            self.text.push(*closer);
            self.open.pop();
        }
    }
}

impl Writer for Json {
    fn ok(&mut self) {
        self.text(b"OK");
    }

    fn nil(&mut self) {
        self.scalar("null");
    }

    fn integer(&mut self, value: i64) {
        self.scalar(itoa::Buffer::new().format(value));
    }

    fn double(&mut self, value: f64) {
        number::put_json(&mut self.text, value);
        self.value_written();
    }

    fn text(&mut self, bytes: &[u8]) {
        put_json_string(&mut self.text, bytes);
        self.value_written();
    }

    fn plain_name(&mut self, name: &'static str) {
        self.text.push(b'"');
        self.text.extend_from_slice(name.as_bytes());
        self.scalar("\"");
    }

    fn array(&mut self, len: usize) {
        self.container("[]", len);
    }

    fn map(&mut self, len: usize) {
        self.container("{}", len * 2);
    }

    fn nests_pairs(&mut self) -> bool {
        true
    }
}
