//! Lets a reply be described once, as calls to a [`Writer`], and then be sent as RESP2, RESP3 or JSON.

/// The destination of a reply, which encodes each value that it is given in one format, such as RESP3 or JSON.
///
/// An array or a map is written as its length and then its content, with no call to end it. So `array(2)` must be
/// followed by exactly two values, and `map(2)` by exactly two names, each with its value.
pub trait Writer {
    fn ok(&mut self);
    fn nil(&mut self);
    fn integer(&mut self, value: i64);
    fn double(&mut self, value: f64);
    /// Writes a string, which may hold any bytes.
    fn text(&mut self, bytes: &[u8]);
    /// Writes the name of a map's field, where a user chose the name and so it may need escaping.
    fn key(&mut self, name: &str) {
        self.text(name.as_bytes());
    }
    /// Writes the name of a map's field, where the name is fixed in Reco's code. It must need no escaping in JSON.
    fn name(&mut self, name: &'static str) {
        self.text(name.as_bytes());
    }
    /// Writes a string that Reco made itself, such as a cursor. It must need no escaping in JSON.
    fn word(&mut self, word: &[u8]) {
        self.text(word);
    }
    /// Writes text that is known to be valid JSON. A JSON writer embeds it as a value, and others send it as a string.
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
    /// Starts an array of `len` values.
    fn array(&mut self, len: usize);
    /// Starts a map of `len` fields.
    fn map(&mut self, len: usize);
    /// Returns true if each pair in a list of pairs is an array of its own. It is false for RESP2, where such a list is
    /// one flat array.
    fn nests_pairs(&mut self) -> bool;
}

/// A value that a command can reply with, because it can describe itself to any [`Writer`].
pub trait Reply {
    fn write(&self, out: &mut dyn Writer);
}

/// One field of a map in a reply: its name and its value.
pub type Field<'a> = (&'static str, &'a dyn Reply);

impl dyn Writer + '_ {
    /// Writes a map with these fields.
    pub fn fields(&mut self, fields: &[Field]) {
        self.map(fields.len());
        for (name, value) in fields {
            self.name(name);
            value.write(self);
        }
    }

    /// Writes a list of members with their scores, in the shape that `ZRANGE … WITHSCORES` has in this writer's format.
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

/// A reply made of a closure, which is called with the writer.
pub struct Written<F: Fn(&mut dyn Writer)>(pub F);

/// A reply that sends bytes as one string.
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
