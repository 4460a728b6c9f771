//! The keys that a command reads. Several can be open at once, also under one name: the server stops
//! the clock during a command, so none of them can expire.

use super::call::Call;
use crate::api::{CallReply, GET, KeyQuery, OwnedText, Text};
use crate::keys::{Key, KeyType, LONGEST_EMBEDDED};
use reco_base::error::Result;
use redis_module::raw;
use smallvec::SmallVec;
use std::ffi::c_long;
use std::ops::Deref;

pub struct SharedKey<'a> {
    key: Key<'a>,
    kind: KeyType,
    /// A string's bytes, unless `GET` is to fetch them.
    in_place: Option<&'a [u8]>,
}

impl Call<'_> {
    #[inline]
    pub fn read<'k>(&'k self, name: &'k Text) -> SharedKey<'k> {
        self.open_shared(name, raw::REDISMODULE_READ)
    }

    /// Leaves the key's idle time and LFU counter alone, as `TYPE` does.
    pub fn read_untouched<'k>(&'k self, name: &'k Text) -> SharedKey<'k> {
        self.open_shared(name, raw::REDISMODULE_READ | raw::REDISMODULE_OPEN_KEY_NOTOUCH)
    }

    #[inline]
    fn open_shared<'k>(&'k self, name: &'k Text, mode: u32) -> SharedKey<'k> {
        // SAFETY: this is a command, so a key that is open has not expired since.
        let key = unsafe { Key::open(self, name, mode) };
        let kind = key.kind();
        // Direct access would change how a short string is stored, which a read should avoid.
        let is_direct = kind == KeyType::String && (key.len() > LONGEST_EMBEDDED || !GET.is_present());
        // SAFETY: every handle on a string makes the same choice as it opens, so the first one has
        // replaced an embedded string before there is a second. A write needs the call exclusively.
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

    /// The value of a key whose kind is `String`.
    #[inline]
    pub fn string(&self) -> Result<StringValue<'_>> {
        match self.in_place {
            Some(bytes) => Ok(StringValue::InPlace(bytes)),
            None => self.ask(&GET, &[]).map(StringValue::Copied),
        }
    }

    /// A list's first elements. It closes the key, since two handles that have each read a compressed
    /// list would free each other's place in it.
    pub fn into_elements(self, count: usize) -> Vec<Vec<u8>> {
        let element = |place: usize| {
            // SAFETY: the server accepts any handle. The element is ours, or null if there is none.
            let element = unsafe { api!(RedisModule_ListGet)(self.handle, place as c_long) };
            if element.is_null() { None } else { Some(OwnedText(Text(element)).bytes().to_vec()) }
        };
        (0..count).map_while(element).collect()
    }

    /// Runs a built-in on this key.
    pub fn ask(&self, query: &KeyQuery, args: &[&Text]) -> Result<CallReply<'_>> {
        let mut words = SmallVec::<[&Text; 8]>::from_slice(&[self.name]);
        words.extend_from_slice(args);
        self.context.ask(&query.0, &words)
    }
}

/// The bytes of a string key.
pub enum StringValue<'a> {
    InPlace(&'a [u8]),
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
