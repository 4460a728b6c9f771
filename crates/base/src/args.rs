//! A cursor over a command's arguments, from which each command's parser is built. Every error names the argument that
//! is at fault.

use crate::error::{Error, Result, error, fail, quoted};
use smallvec::SmallVec;
use std::fmt::Display;
use std::ops::RangeInclusive;
use std::str::FromStr;

/// What a call does with a key, which decides the ACL permissions that it needs for the key.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
    ReadWrite,
}

/// A cursor over a command's arguments, which a parser takes from left to right. An argument `A` is anything that holds
/// bytes. Keywords are compared without regard to case.
///
/// Each method that takes a value has a parameter `what`, by which an error names that value. Such a method fails if no
/// argument is left.
pub struct Args<'a, A> {
    all: &'a [A],
    /// The position in `all` of the first argument that has not been taken.
    next: usize,
    /// The bytes of the next argument, which are kept at hand because they are compared with many keywords.
    peeked: Option<&'a [u8]>,
    /// The keywords that `option` has taken, and that therefore may not come again.
    seen: SmallVec<[&'static str; 8]>,
    /// The position in `all` of each argument that was taken as a key's name, with what the call does with that key.
    keys: SmallVec<[(usize, Access); 2]>,
}

impl<'a, A: AsRef<[u8]>> Args<'a, A> {
    /// Makes a cursor that starts at the first of these arguments.
    #[inline]
    pub fn new(all: &'a [A]) -> Self {
        Self {
            all,
            next: 0,
            peeked: all.first().map(A::as_ref),
            seen: SmallVec::new(),
            keys: SmallVec::new(),
        }
    }

    /// Makes a cursor over a whole command, which starts after the command's name. In [`Self::keys`], the name has
    /// position 0 and the first argument position 1.
    #[inline]
    pub fn of_command(words: &'a [A]) -> Self {
        Self {
            all: words,
            next: 1,
            peeked: words.get(1).map(A::as_ref),
            seen: SmallVec::new(),
            keys: SmallVec::new(),
        }
    }

    /// Returns the position of each argument that has been taken as a key's name, with what the call does with that
    /// key.
    #[inline]
    pub fn keys(&self) -> &[(usize, Access)] {
        &self.keys
    }

    /// Returns true if any argument is left to take.
    #[inline]
    pub fn more(&self) -> bool {
        self.peeked.is_some()
    }

    /// Returns the next argument without taking it.
    #[inline]
    pub fn peek(&self) -> Option<&'a [u8]> {
        self.peeked
    }

    /// Returns how many arguments have not been taken yet.
    pub fn remaining(&self) -> usize {
        self.all.len() - self.next
    }

    /// Returns true if the next argument starts with an ASCII letter, as every keyword does.
    #[inline]
    pub fn is_at_a_word(&self) -> bool {
        self.peeked.and_then(<[u8]>::first).is_some_and(u8::is_ascii_alphabetic)
    }

    #[inline]
    fn advance(&mut self, count: usize) {
        self.next += count;
        self.peeked = self.all.get(self.next).map(A::as_ref);
    }

    /// Takes the next argument, and returns its bytes.
    #[inline]
    pub fn bytes(&mut self, what: &str) -> Result<&'a [u8]> {
        let Some(bytes) = self.peeked else { fail!("{what} needs a value") };
        self.advance(1);
        Ok(bytes)
    }

    /// Takes the next argument, and returns the argument itself and not just its bytes.
    #[inline]
    pub fn text(&mut self, what: &str) -> Result<&'a A> {
        self.bytes(what)?;
        Ok(&self.all[self.next - 1])
    }

    /// Takes the next argument as a key's name, and adds it to [`Self::keys`] so that the server can be told of it.
    #[inline]
    pub fn key(&mut self, what: &str, access: Access) -> Result<&'a A> {
        let key = self.text(what)?;
        self.keys.push((self.next - 1, access));
        Ok(key)
    }

    /// Notes that the call both reads and writes its first key, because of an option such as `REPAIR`. Not every server
    /// asks the parser for a call's keys, so the handler must also check the permission to write.
    pub fn writes_first_key(&mut self) {
        if let Some((_, access)) = self.keys.first_mut() {
            *access = Access::ReadWrite;
        }
    }

    /// Takes the next argument, which must be UTF-8 of at most `longest` bytes.
    pub fn utf8(&mut self, what: &str, longest: usize) -> Result<&'a str> {
        let bytes = self.bytes(what)?;
        if bytes.len() > longest {
            fail!("{what} is longer than {longest} bytes");
        }
        str::from_utf8(bytes).map_err(|_| error!("{what} must be UTF-8, not {}", quoted(bytes)))
    }

    /// Takes the next argument, which must be UTF-8 of at most `longest` bytes and must not be empty.
    pub fn name(&mut self, what: &str, longest: usize) -> Result<&'a str> {
        let text = self.utf8(what, longest)?;
        if text.is_empty() {
            fail!("{what} is empty");
        }
        Ok(text)
    }

    /// Takes the next argument and tries to parse it as a `T`. Returns its bytes, for use in an error, and the value if
    /// it could be parsed.
    #[inline]
    pub fn parsed<T: FromStr>(&mut self, what: &str) -> Result<(&'a [u8], Option<T>)> {
        let bytes = self.bytes(what)?;
        Ok((bytes, str::from_utf8(bytes).ok().and_then(|text| text.parse().ok())))
    }

    /// Takes the next argument, which must be an integer within `range`.
    #[inline]
    pub fn integer<T: FromStr + PartialOrd + Display>(
        &mut self,
        what: &str,
        range: RangeInclusive<T>,
    ) -> Result<T> {
        match self.parsed(what)? {
            (_, Some(value)) if range.contains(&value) => Ok(value),
            (bytes, _) => {
                fail!(
                    "{what} must be an integer from {} to {}, not {}",
                    range.start(),
                    range.end(),
                    quoted(bytes)
                )
            }
        }
    }

    /// Takes the next argument as a count or an offset: any integer from 0 up to the largest that Redis accepts.
    #[inline]
    pub fn count(&mut self, what: &str) -> Result<usize> {
        match self.parsed::<isize>(what)? {
            (_, Some(value @ 0..)) => Ok(value as usize),
            (bytes, _) => fail!("{what} must be an integer of 0 or more, not {}", quoted(bytes)),
        }
    }

    /// Takes the next argument, which must be a number that `is_valid` accepts, and never NaN. `valid` describes such
    /// numbers for the error, in words that can follow "must be".
    pub fn number(&mut self, what: &str, valid: &str, is_valid: impl Fn(f64) -> bool) -> Result<f64> {
        match self.parsed::<f64>(what)? {
            (_, Some(value)) if !value.is_nan() && is_valid(value) => Ok(value),
            (bytes, _) => fail!("{what} must be {valid}, not {}", quoted(bytes)),
        }
    }

    /// Takes the next argument as a duration of 0.001 to 1e10 seconds, and returns it in milliseconds.
    pub fn millis(&mut self, what: &str) -> Result<i64> {
        self.number(what, "from 0.001 to 1e10 seconds", is_duration).map(to_millis)
    }

    /// Takes the next argument as a duration in seconds, as [`Self::millis`] does, but also accepts 0.
    pub fn millis_or_zero(&mut self, what: &str) -> Result<i64> {
        let is_valid = |seconds| seconds == 0.0 || is_duration(seconds);
        self.number(what, "0, or from 0.001 to 1e10 seconds", is_valid).map(to_millis)
    }

    /// Takes a count and then that many arguments, and returns those arguments. From `2 a b c`, it returns `a` and `b`.
    pub fn counted(&mut self, what: &str) -> Result<&'a [A]> {
        let count = self.count(what)?;
        let rest = &self.all[self.next..];
        let Some(values) = rest.get(..count) else {
            fail!("{what} counts {count} values, but only {} follow", rest.len());
        };
        self.advance(count);
        Ok(values)
    }

    /// Takes all the arguments that are left.
    #[inline]
    pub fn rest(&mut self) -> &'a [A] {
        let rest = &self.all[self.next..];
        self.advance(rest.len());
        rest
    }

    /// Takes the next argument, which must be one of the words in `choices`, and returns the value paired with that
    /// word.
    pub fn choice<T: Copy>(&mut self, what: &str, choices: &[(&'static str, T)]) -> Result<T> {
        let word = self.bytes(what)?;
        let chosen = choices.iter().find(|(name, _)| word.eq_ignore_ascii_case(name.as_bytes()));
        chosen.map(|&(_, value)| value).ok_or_else(|| {
            let names: Vec<_> = choices.iter().map(|&(name, _)| name).collect();
            error!("{what} must be one of {}, not {}", names.join(", "), quoted(word))
        })
    }

    /// Takes the keyword if it comes next, and returns whether it did. The same keyword may come again later.
    #[inline]
    pub fn keyword(&mut self, keyword: &str) -> bool {
        let found = self.peeked.is_some_and(|word| word.eq_ignore_ascii_case(keyword.as_bytes()));
        if found {
            self.advance(1);
        }
        found
    }

    /// Takes the keyword if it comes next, and returns whether it did. Fails if this method has taken the same keyword
    /// before.
    #[inline]
    pub fn option(&mut self, keyword: &'static str) -> Result<bool> {
        if !self.keyword(keyword) {
            return Ok(false);
        }
        if self.seen.contains(&keyword) {
            fail!("{keyword} is given twice");
        }
        self.seen.push(keyword);
        Ok(true)
    }

    /// Fails if [`Self::option`] has taken both of these keywords.
    #[inline]
    pub fn exclusive(&self, one: &str, other: &str) -> Result<()> {
        if self.seen.contains(&one) && self.seen.contains(&other) {
            fail!("{one} and {other} cannot be used together");
        }
        Ok(())
    }

    /// Makes the error which says that the next argument is not one that the command accepts here.
    pub fn unexpected(&self) -> Error {
        error!("unexpected argument {}", quoted(self.peeked.unwrap_or_default()))
    }
}

fn is_duration(seconds: f64) -> bool {
    (0.001..=1e10).contains(&seconds)
}

fn to_millis(seconds: f64) -> i64 {
    (seconds * 1000.0).round() as i64
}
