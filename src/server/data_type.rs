//! Makes a [`Stored`] value a Redis data type: RDB, AOF rewrite, digest, copy, memory,
//! defragmentation and freeing.
//!
//! In an RDB a value is its records as strings, then an empty string, then their CRC-32.

use super::defrag::defrag;
use super::replication::{APPLY, apply_arguments};
use super::{Context, Level, OwnedText, Text, freeing, guard, log};
use crate::error::{Result, fail, quoted};
use crate::record::{Stored, require};
use redis_module::raw::{self, RedisModuleDigest, RedisModuleIO, RedisModuleString, RedisModuleType};
use std::ffi::{CStr, c_int, c_void};
use std::ptr::null_mut;
use std::sync::atomic::{AtomicPtr, Ordering};

pub struct DataType {
    /// Nine characters, as `TYPE` shows them.
    pub name: &'static CStr,
    handle: AtomicPtr<RedisModuleType>,
}

impl DataType {
    pub const fn new(name: &'static CStr) -> Self {
        Self { name, handle: AtomicPtr::new(null_mut()) }
    }

    pub(super) fn handle(&self) -> *mut RedisModuleType {
        self.handle.load(Ordering::Relaxed)
    }
}

pub trait Native: Stored {
    fn data_type() -> &'static DataType;

    /// Called, with the server's lock held, when the value is stored, loaded or copied under a name.
    fn found_under(&self, _key: &[u8]) {}

    /// Called, with the lock held, when the value leaves a name: it is deleted, replaced, moved or renamed.
    fn left(&self, _key: &[u8]) {}

    fn check_format(format: u32) -> Result<()> {
        if !(1..=Self::FORMAT).contains(&format) {
            fail!("format {format} of {:?} needs a newer reco module", Self::data_type().name);
        }
        Ok(())
    }
}

impl Context {
    pub fn register_type<T: Native>(&self) -> Result<()> {
        let mut methods = raw::RedisModuleTypeMethods {
            version: 4,
            rdb_load: Some(rdb_load::<T>),
            rdb_save: Some(rdb_save::<T>),
            aof_rewrite: Some(aof_rewrite::<T>),
            mem_usage: Some(mem_usage::<T>),
            digest: Some(digest::<T>),
            free: Some(free::<T>),
            free_effort: Some(free_effort::<T>),
            copy: Some(copy::<T>),
            unlink: Some(unlink::<T>),
            defrag: Some(defrag::<T>),
            // SAFETY: the other members are integers and optional function pointers.
            ..unsafe { std::mem::zeroed() }
        };
        let DataType { name, handle } = T::data_type();
        // SAFETY: the server copies the name and the methods.
        let created = unsafe {
            api!(RedisModule_CreateDataType)(self.0, name.as_ptr(), T::FORMAT as c_int, &mut methods)
        };
        if created.is_null() {
            fail!("cannot register the data type {name:?}");
        }
        handle.store(created, Ordering::Relaxed);
        Ok(())
    }

    /// Has replicas and the AOF apply a record to their copy of a key, creating it if need be.
    pub fn replicate_record<T: Native>(&self, key: &Text, record: &[u8]) {
        self.replicate_apply(key, T::data_type().name.to_bytes(), T::FORMAT, record);
    }
}

/// Runs `body` on the value that the server passed to a callback of `T`'s data type.
///
/// # Safety
/// `value` is such an argument.
unsafe fn with_value<T: Native, R>(value: *const c_void, body: impl FnOnce(&T) -> R) -> Option<R> {
    // SAFETY: the type's values are boxed `T`s, and none changes during a callback.
    guard(|| body(unsafe { &*value.cast() }))
}

/// Makes a save or a rewrite fail, so that its cut file does not replace the last good one. The API's
/// only way to mark a stream as failed is to emit a command that does not exist.
///
/// # Safety
/// `io` is the stream of a running callback.
unsafe fn fail_stream(io: *mut RedisModuleIO) {
    // SAFETY: the stream is live, and an empty format takes no arguments.
    guard(|| unsafe { api!(RedisModule_EmitAOF)(io, c"reco could not save a value".as_ptr(), c"".as_ptr()) });
}

unsafe extern "C" fn rdb_save<T: Native>(io: *mut RedisModuleIO, value: *mut c_void) {
    // SAFETY: the server passes a live stream and a value of this type.
    unsafe {
        let save =
            |record: &[u8]| api!(RedisModule_SaveStringBuffer)(io, record.as_ptr().cast(), record.len());
        let saved = with_value(value, |value: &T| {
            let mut checksum = crc32fast::Hasher::new();
            value.records(&mut |record| {
                checksum.update(record);
                save(record);
            });
            save(b"");
            api!(RedisModule_SaveUnsigned)(io, checksum.finalize().into());
        });
        if saved.is_none() {
            fail_stream(io);
        }
    }
}

unsafe extern "C" fn rdb_load<T: Native>(io: *mut RedisModuleIO, format: c_int) -> *mut c_void {
    let next_record = || {
        // SAFETY: the stream is live. The string is ours, or null after a read error.
        let string = unsafe { api!(RedisModule_LoadString)(io) };
        require(!string.is_null(), "the value is cut short").map(|()| OwnedText(Text(string)))
    };
    let load = || {
        T::check_format(format as u32)?;
        let mut checksum = crc32fast::Hasher::new();
        let first = next_record()?;
        checksum.update(first.bytes());
        let mut value = T::from_record(first.bytes())?;
        loop {
            let record = next_record()?;
            if record.bytes().is_empty() {
                break;
            }
            checksum.update(record.bytes());
            value.apply(record.bytes())?;
        }
        // SAFETY: the stream is live.
        let (saved, failed) =
            unsafe { (api!(RedisModule_LoadUnsigned)(io), api!(RedisModule_IsIOError)(io)) };
        require(failed == 0 && saved == u64::from(checksum.finalize()), "wrong checksum").map(|()| value)
    };
    let loaded = guard(|| {
        // SAFETY: the stream is live; its key's name is null or outlives this call.
        let name = Text(unsafe { api!(RedisModule_GetKeyNameFromIO)(io) }.cast_mut());
        let name = if name.0.is_null() { b"" } else { name.bytes() };
        load().inspect(|value| value.found_under(name)).inspect_err(|error| {
            log(Level::Warning, &format!("cannot load {}: {}", quoted(name), error.message))
        })
    });
    loaded.and_then(Result::ok).map_or(null_mut(), |value| Box::into_raw(Box::new(value)).cast())
}

unsafe extern "C" fn aof_rewrite<T: Native>(
    io: *mut RedisModuleIO,
    key: *mut RedisModuleString,
    value: *mut c_void,
) {
    // SAFETY: the server passes a live stream, key and value; "ssss" takes four live strings.
    unsafe {
        let emitted = with_value(value, |value: &T| {
            value.records(&mut |record| {
                let [kind, format, record] =
                    apply_arguments(T::data_type().name.to_bytes(), T::FORMAT, record);
                api!(RedisModule_EmitAOF)(
                    io,
                    APPLY.as_ptr(),
                    c"ssss".as_ptr(),
                    key,
                    kind.0.0,
                    format.0.0,
                    record.0.0,
                );
            });
        });
        if emitted.is_none() {
            fail_stream(io);
        }
    }
}

unsafe extern "C" fn digest<T: Native>(digest: *mut RedisModuleDigest, value: *mut c_void) {
    // SAFETY: the server passes a live digest and a value of this type.
    unsafe {
        with_value(value, |value: &T| {
            let add = api!(RedisModule_DigestAddStringBuffer);
            value.records(&mut |record| add(digest, record.as_ptr().cast(), record.len()));
            api!(RedisModule_DigestEndSequence)(digest);
        });
    }
}

unsafe extern "C" fn mem_usage<T: Native>(value: *const c_void) -> usize {
    // SAFETY: the server passes a value of this type.
    unsafe { with_value(value, T::bytes) }.unwrap_or(0)
}

unsafe extern "C" fn free_effort<T: Native>(_key: *mut RedisModuleString, value: *const c_void) -> usize {
    // SAFETY: the server passes a value of this type.
    unsafe { with_value(value, |value: &T| freeing::effort(value.allocations())) }.unwrap_or(0)
}

unsafe extern "C" fn unlink<T: Native>(key: *mut RedisModuleString, value: *const c_void) {
    // SAFETY: the server passes a value of this type.
    unsafe { with_value(value, |value: &T| value.left(Text(key).bytes())) };
}

unsafe extern "C" fn copy<T: Native>(
    _from: *mut RedisModuleString,
    to: *mut RedisModuleString,
    value: *const c_void,
) -> *mut c_void {
    let duplicate = |value: &T| {
        let copy = value.duplicate();
        copy.found_under(Text(to).bytes());
        Box::into_raw(Box::new(copy)).cast()
    };
    // SAFETY: the server passes a value of this type.
    unsafe { with_value(value, duplicate) }.unwrap_or(null_mut())
}

unsafe extern "C" fn free<T: Native>(value: *mut c_void) {
    // SAFETY: the server hands the box back once. It may do so on another thread, and `T` is `Send`.
    guard(|| drop(unsafe { Box::from_raw(value.cast::<T>()) }));
}
