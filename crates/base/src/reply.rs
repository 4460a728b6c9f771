//! Replies, described once and written as RESP2, RESP3 or JSON.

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
    /// Text that is known to be JSON, which JSON embeds as it is.
    fn json(&mut self, json: &[u8]) {
        self.text(json);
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
    #[inline]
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

impl Reply for () {
    #[inline]
    fn write(&self, out: &mut dyn Writer) {
        out.ok();
    }
}

impl Reply for i64 {
    #[inline]
    fn write(&self, out: &mut dyn Writer) {
        out.integer(*self);
    }
}

impl Reply for u64 {
    #[inline]
    fn write(&self, out: &mut dyn Writer) {
        out.integer(i64::try_from(*self).unwrap_or(i64::MAX));
    }
}

impl Reply for usize {
    #[inline]
    fn write(&self, out: &mut dyn Writer) {
        (*self as u64).write(out);
    }
}

impl Reply for bool {
    #[inline]
    fn write(&self, out: &mut dyn Writer) {
        out.integer(i64::from(*self));
    }
}

impl Reply for f64 {
    #[inline]
    fn write(&self, out: &mut dyn Writer) {
        out.double(*self);
    }
}

impl Reply for str {
    #[inline]
    fn write(&self, out: &mut dyn Writer) {
        out.text(self.as_bytes());
    }
}

impl Reply for String {
    #[inline]
    fn write(&self, out: &mut dyn Writer) {
        out.text(self.as_bytes());
    }
}

impl<T: AsRef<[u8]>> Reply for Bytes<T> {
    fn write(&self, out: &mut dyn Writer) {
        out.text(self.0.as_ref());
    }
}

impl<F: Fn(&mut dyn Writer)> Reply for Written<F> {
    fn write(&self, out: &mut dyn Writer) {
        self.0(out);
    }
}

impl<T: Reply + ?Sized> Reply for &T {
    fn write(&self, out: &mut dyn Writer) {
        (**self).write(out);
    }
}

impl<T: Reply> Reply for Vec<T> {
    fn write(&self, out: &mut dyn Writer) {
        self.as_slice().write(out);
    }
}

impl<T: Reply> Reply for [T] {
    fn write(&self, out: &mut dyn Writer) {
        out.array(self.len());
        for value in self {
            value.write(out);
        }
    }
}

impl<T: Reply> Reply for Option<T> {
    fn write(&self, out: &mut dyn Writer) {
        match self {
            Some(value) => value.write(out),
            None => out.nil(),
        }
    }
}
