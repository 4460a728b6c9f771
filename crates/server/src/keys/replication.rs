//! What replicas and the AOF are sent.
//!
//! A change to a plain key travels as the built-in command that makes it. The server drops a command
//! that it does not know by that name, so with the command renamed the change travels as a record.

use super::keyspace::{InspectedKey, Keyspace};
use crate::api::{Context, OK, OwnedText, PERSIST, PEXPIREAT, SET, Text, UNLINK, pointers};
use reco_base::error::{Result, fail};
use reco_base::record::{Put, Reader, damaged};
use std::ffi::CStr;

/// The internal command that carries records in the AOF and to replicas.
pub(crate) const APPLY: &CStr = c"RECO.APPLY";

/// What follows the key in `RECO.APPLY`.
pub(crate) fn apply_arguments(type_name: &[u8], format: u32, record: &[u8]) -> [OwnedText; 3] {
    [type_name, itoa::Buffer::new().format(format).as_bytes(), record].map(OwnedText::new)
}

/// A time in Unix milliseconds, with the arguments that name it. Many keys share one.
pub struct Expiry {
    pub at: i64,
    pxat: OwnedText,
    digits: OwnedText,
}

impl Expiry {
    pub fn new(at: i64) -> Self {
        Self { at, pxat: OwnedText::new("PXAT"), digits: OwnedText::new(itoa::Buffer::new().format(at)) }
    }
}

impl Context {
    /// Sends a command to replicas and the AOF, and counts a change towards the save points.
    pub(crate) fn replicate(&self, command: &CStr, args: &[&Text]) {
        let args = pointers(args);
        // SAFETY: "v" takes an array of valid strings and its length.
        let status = unsafe {
            api!(RedisModule_Replicate)(self.0, command.as_ptr(), c"v".as_ptr(), args.as_ptr(), args.len())
        };
        assert!(status == OK, "the server did not replicate {command:?}");
    }

    pub(crate) fn replicate_apply(&self, key: &Text, type_name: &[u8], format: u32, record: &[u8]) {
        let [type_name, format, record] = apply_arguments(type_name, format, record);
        self.replicate(APPLY, &[key, &type_name, &format, &record]);
    }

    fn replicate_edit(&self, key: &Text, edit: KeyEdit) {
        self.replicate_apply(key, KeyEdit::TYPE_NAME, KeyEdit::FORMAT, &edit.record());
    }

    pub fn replicate_expiry(&self, key: &Text, expiry: Option<&Expiry>) {
        match expiry {
            Some(expiry) if PEXPIREAT.is_present() => self.replicate(PEXPIREAT.name, &[key, &expiry.digits]),
            None if PERSIST.is_present() => self.replicate(PERSIST.name, &[key]),
            _ => self.replicate_edit(key, KeyEdit::Expire(expiry.map(|expiry| expiry.at))),
        }
    }
}

/// Each of these does all that its built-in does, without the cost of a command.
impl Keyspace {
    /// `SET key value [PXAT time]`, unless `is_spared` says so of what the key holds. Gives whether it was set.
    pub fn set_unless(
        &mut self,
        name: &Text,
        value: &Text,
        expiry: Option<&Expiry>,
        is_spared: impl FnOnce(&mut InspectedKey) -> bool,
    ) -> bool {
        let at = expiry.map(|expiry| expiry.at);
        match self.write_unless(name, is_spared) {
            Some(mut key) => key.set_string(value, at),
            None => return false,
        }
        match expiry {
            _ if !SET.is_present() => self.replicate_edit(name, KeyEdit::Set(at, value.bytes())),
            Some(expiry) => self.replicate(SET.name, &[name, value, &expiry.pxat, &expiry.digits]),
            None => self.replicate(SET.name, &[name, value]),
        }
        self.announce(c"set", name);
        if at.is_some() {
            self.notify(c"expire", name);
        }
        true
    }

    /// `PEXPIREAT key time`, or `PERSIST key`
    pub fn expire(&mut self, name: &Text, expiry: Option<&Expiry>) {
        self.write(name).set_expiry(expiry.map(|expiry| expiry.at));
        self.replicate_expiry(name, expiry);
        self.announce(if expiry.is_some() { c"expire" } else { c"persist" }, name);
    }

    /// `UNLINK key`
    pub fn remove(&mut self, name: &Text) {
        self.write(name).unlink();
        if UNLINK.is_present() {
            self.replicate(UNLINK.name, &[name]);
        } else {
            self.replicate_edit(name, KeyEdit::Remove);
        }
        self.announce(c"del", name);
    }
}

/// A change to a plain key, as a record: a letter, then the expiry or 0 for none, then the value.
pub enum KeyEdit<'a> {
    Set(Option<i64>, &'a [u8]),
    Expire(Option<i64>),
    Remove,
}

impl<'a> KeyEdit<'a> {
    /// What stands for it where `RECO.APPLY` names a data type.
    pub const TYPE_NAME: &'static [u8] = b"key";
    const FORMAT: u32 = 1;

    fn record(&self) -> Vec<u8> {
        let (letter, expiry, value) = match *self {
            Self::Set(expiry, value) => (b'S', expiry, value),
            Self::Expire(expiry) => (b'E', expiry, &[][..]),
            Self::Remove => (b'R', None, &[][..]),
        };
        let mut record = vec![letter];
        record.put_int(expiry.unwrap_or(0));
        record.extend_from_slice(value);
        record
    }

    pub fn from_record(format: u32, record: &'a [u8]) -> Result<Self> {
        if format != Self::FORMAT {
            fail!("format {format} of a change to a key needs a newer reco module");
        }
        let mut reader = Reader::new(record);
        let letter = reader.byte()?;
        let expiry = Some(reader.int()?).filter(|&at| at > 0);
        match (letter, reader.rest) {
            (b'S', value) => Ok(Self::Set(expiry, value)),
            (b'E', []) => Ok(Self::Expire(expiry)),
            (b'R', []) => Ok(Self::Remove),
            _ => Err(damaged("a change to a key")),
        }
    }

    /// Makes the change, and passes it on.
    pub fn apply(self, keyspace: &mut Keyspace, name: &Text) {
        match self {
            Self::Set(at, value) => {
                keyspace.set_unless(name, &OwnedText::new(value), at.map(Expiry::new).as_ref(), |_| false);
            }
            Self::Expire(at) => keyspace.expire(name, at.map(Expiry::new).as_ref()),
            Self::Remove => keyspace.remove(name),
        }
    }
}
