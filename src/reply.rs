//! Replies, described once and written as RESP2, RESP3 or JSON.

use crate::json::Json;

/// A container's header is followed by exactly as many values, or names and values, as it says.
pub trait Writer {
    fn ok(&mut self);
    fn nil(&mut self);
    fn integer(&mut self, value: i64);
    fn double(&mut self, value: f64);
    fn text(&mut self, bytes: &[u8]);
    /// The name of a map's field, if a user chose it.
    fn key(&mut self, name: &str) {
        self.text(name.as_bytes());
    }
    /// The same, if it is ours and so needs no escaping.
    fn name(&mut self, name: &'static str) {
        self.text(name.as_bytes());
    }
    /// Text of ours, which needs no escaping.
    fn word(&mut self, word: &[u8]) {
        self.text(word);
    }
    #[inline(always)]
    fn text_or_nil(&mut self, bytes: Option<&[u8]>) {
        match bytes {
            Some(bytes) => self.text(bytes),
            None => self.nil(),
        }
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
            self.name(name);
            value.write(self);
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
    let mut json = Json::new(text);
    reply.write(&mut json);
    json.text
}
