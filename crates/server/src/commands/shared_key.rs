//! Opens keys for a command to read.
//!
//! A command can have several such keys open at once, and even the same key twice. That is safe because the server
//! stops its clock during a command, so opening a key again cannot expire it.

use super::call::Call;
use crate::api::{CallReply, GET, KeyQuery, OwnedText, Text, ZINTERCARD};
use crate::keys::{Key, KeyType, LONGEST_EMBEDDED};
use reco_base::error::Result;
use redis_module::raw;
use smallvec::SmallVec;
use std::ffi::c_long;
use std::ops::Deref;

/// A key that a command has open for reading. Other keys may be open for reading too, but none for writing.
pub struct SharedKey<'a> {
    key: Key<'a>,
    kind: KeyType,
    /// The bytes of a string key, where the server stores them. `None` for a key of another type, and for a short
    /// string, which is fetched with `GET`.
    in_place: Option<&'a [u8]>,
}

impl Call<'_> {
    /// Opens a key for reading. That counts as a use of the key, and as a hit or a miss.
    #[inline]
    pub fn read<'k>(&'k self, name: &'k Text) -> SharedKey<'k> {
        self.open_shared(name, raw::REDISMODULE_READ)
    }

    /// Opens a key for reading, but leaves its idle time and its LFU counter alone, as `TYPE` does.
    pub fn read_untouched<'k>(&'k self, name: &'k Text) -> SharedKey<'k> {
        self.open_shared(name, raw::REDISMODULE_READ | raw::REDISMODULE_OPEN_KEY_NOTOUCH)
    }

    #[inline]
    fn open_shared<'k>(&'k self, name: &'k Text, mode: u32) -> SharedKey<'k> {
        // SAFETY: the server's clock stands still during a command, so a key that is open already cannot have expired.
        let key = unsafe { Key::open(self, name, mode) };
        let kind = key.kind();
        // Reading a short string in place would change how the server stores it, which a read should avoid. So that is
        // only done if `GET` is unavailable.
        let is_direct = kind == KeyType::String && (key.len() > LONGEST_EMBEDDED || !GET.is_present());
        // SAFETY: the key holds a string. Every handle on it makes the same choice as it opens, so if the string was
        // embedded, the first handle replaced it before there was a second. No write can happen while the bytes are
        // borrowed, since a write borrows the call exclusively.
        let in_place = is_direct.then(|| unsafe { key.string_in_place() });
        SharedKey { key, kind, in_place }
    }
}

impl<'a> Deref for SharedKey<'a> {
    type Target = Key<'a>;

    #[inline]
    fn deref(&self) -> &Key<'a> {
        &self.key
    }
}

impl SharedKey<'_> {
    #[inline]
    pub fn kind(&self) -> KeyType {
        self.kind
    }

    /// Returns the bytes of a string key. The caller must have checked that the key's kind is `String`.
    #[inline]
    pub fn string(&self) -> Result<StringValue<'_>> {
        match self.in_place {
            Some(bytes) => Ok(StringValue::InPlace(bytes)),
            None => self.ask(&GET, &[]).map(StringValue::Copied),
        }
    }

    /// Returns copies of the first `count` elements of a list, or of all if it has fewer.
    ///
    /// It also closes the key. A handle remembers its place in a list, and two open handles that had both read the same
    /// compressed list would free each other's place.
    pub fn into_elements(self, count: usize) -> Vec<Vec<u8>> {
        let element = |place: usize| {
            // SAFETY: the server accepts a handle to any type. It returns a string that the caller owns, or null if
            // there is no such element.
            let element = unsafe { api!(RedisModule_ListGet)(self.handle, place as c_long) };
            if element.is_null() { None } else { Some(OwnedText(Text(element)).bytes().to_vec()) }
        };
        (0..count).map_while(element).collect()
    }

    /// Runs a built-in command that reads this key, and returns its reply. `args` are the arguments after the key's
    /// name.
    pub fn ask(&self, query: &KeyQuery, args: &[&Text]) -> Result<CallReply<'_>> {
        let mut words = SmallVec::<[&Text; 8]>::from_slice(&[self.name]);
        words.extend_from_slice(args);
        self.context.ask(&query.0, &words)
    }

    /// Counts the members that this key has in common with the key `other`. Each must hold a set or a sorted set.
    /// Returns `None` if the server lacks `ZINTERCARD`.
    pub fn count_common(&self, other: &[u8]) -> Result<Option<usize>> {
        if !ZINTERCARD.is_present() {
            return Ok(None);
        }
        let reply =
            self.context.ask(&ZINTERCARD, &[&OwnedText::new("2"), self.name, &OwnedText::new(other)])?;
        Ok(reply.integer().map(|count| count as usize))
    }
}

/// The value of a string key, which can be used as bytes.
pub enum StringValue<'a> {
    /// The bytes where the server stores them.
    InPlace(&'a [u8]),
    /// The reply of a `GET`.
    Copied(CallReply<'a>),
}

impl Deref for StringValue<'_> {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        match self {
            Self::InPlace(bytes) => bytes,
            Self::Copied(reply) => reply.bytes(),
        }
    }
}
