//! Sends changes to replicas and the AOF, and makes the common changes to *plain* keys, which are keys that are handled
//! as the server's own commands would handle them.
//!
//! A change to a plain key is sent as the built-in command that makes it, such as `SET`. The server refuses to
//! replicate a command that it does not know by that name. So if the command has been renamed, the change is sent as a
//! [`KeyEdit`] in a `RECO.APPLY`.

use super::keyspace::{InspectedKey, Keyspace};
use crate::api::{Context, OK, OwnedText, PERSIST, PEXPIREAT, SET, Text, UNLINK, pointers};
use reco_base::error::{Result, fail};
use reco_base::record::{Put, Reader, damaged};
use std::ffi::CStr;

/// The name of the internal command that carries a record to replicas and into the AOF.
pub(crate) const APPLY: &CStr = c"RECO.APPLY";

/// Makes the arguments that follow the key in `RECO.APPLY key type format record`.
pub(crate) fn apply_arguments(type_name: &[u8], format: u32, record: &[u8]) -> [OwnedText; 3] {
    [type_name, itoa::Buffer::new().format(format).as_bytes(), record].map(OwnedText::new)
}

/// A time at which keys expire, with the command arguments that replicate it. A job gives many keys the same expiry, so
/// those arguments are made only once.
pub struct Expiry {
    /// The time, in Unix milliseconds.
    pub at: i64,
    /// The word `PXAT`, which comes before the time in a `SET`.
    pxat: OwnedText,
    /// The time as decimal text.
    digits: OwnedText,
}

impl Expiry {
    pub fn new(at: i64) -> Self {
        Self { at, pxat: OwnedText::new("PXAT"), digits: OwnedText::new(itoa::Buffer::new().format(at)) }
    }
}

impl Context {
    /// Sends a command to replicas and the AOF, and counts it as a change towards the next save. It panics if the
    /// server has no command of this name.
    pub(crate) fn replicate(&self, command: &CStr, args: &[&Text]) {
        let args = pointers(args);
        // SAFETY: "v" takes an array of valid strings and its length.
        let status = unsafe {
            api!(RedisModule_Replicate)(self.0, command.as_ptr(), c"v".as_ptr(), args.as_ptr(), args.len())
        };
        assert!(status == OK, "the server did not replicate {command:?}");
    }

    /// Sends a record for this key to replicas and the AOF, as a `RECO.APPLY`.
    pub(crate) fn replicate_apply(&self, key: &Text, type_name: &[u8], format: u32, record: &[u8]) {
        let [type_name, format, record] = apply_arguments(type_name, format, record);
        self.replicate(APPLY, &[key, &type_name, &format, &record]);
    }

    fn replicate_edit(&self, key: &Text, edit: KeyEdit) {
        self.replicate_apply(key, KeyEdit::TYPE_NAME, KeyEdit::FORMAT, &edit.record());
    }

    /// Tells replicas and the AOF when the key expires, or with `None` that it never does. It does not change the key
    /// on this server.
    pub fn replicate_expiry(&self, key: &Text, expiry: Option<&Expiry>) {
        match expiry {
            Some(expiry) if PEXPIREAT.is_present() => self.replicate(PEXPIREAT.name, &[key, &expiry.digits]),
            None if PERSIST.is_present() => self.replicate(PERSIST.name, &[key]),
            _ => self.replicate_edit(key, KeyEdit::Expire(expiry.map(|expiry| expiry.at))),
        }
    }
}

/// Each of these methods changes a key, replicates the change and announces it, just as a built-in command would, but
/// without the cost of running one.
impl Keyspace {
    /// Sets a string key, as `SET key value [PXAT time]` does, and returns true. But it first shows the key to
    /// `is_spared`. If that returns true, it leaves the key alone and returns false.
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

    /// Sets when a key expires, as `PEXPIREAT` does. With `None` it removes the expiry, as `PERSIST` does.
    pub fn expire(&mut self, name: &Text, expiry: Option<&Expiry>) {
        self.write(name).set_expiry(expiry.map(|expiry| expiry.at));
        self.replicate_expiry(name, expiry);
        self.announce(if expiry.is_some() { c"expire" } else { c"persist" }, name);
    }

    /// Removes a key, as `UNLINK` does.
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

/// A change to a plain key, in the form that is replicated when the built-in command for it has been renamed.
///
/// Its record is one letter for the kind of change, then the expiry or 0 for none, and then the value if it has one.
pub enum KeyEdit<'a> {
    /// Sets the key to a string, which expires at these Unix milliseconds, or never.
    Set(Option<i64>, &'a [u8]),
    /// Makes the key expire at these Unix milliseconds, or never.
    Expire(Option<i64>),
    Remove,
}

impl<'a> KeyEdit<'a> {
    /// The word that `RECO.APPLY` has in place of a data type's name when its record is a `KeyEdit`.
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

    /// Reads a change from the record of a `RECO.APPLY`. Fails if the record is damaged or its format is unknown.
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

    /// Makes the change on this server, announces it, and passes it on to this server's own replicas and AOF.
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
