//! Registers a [`DataType`] with the server, and has the callbacks with which the server saves, loads, digests, copies,
//! measures and frees its values. They work for any [`Stored`] value.
//!
//! In an RDB, a value is its records as strings, then an empty string, and then the CRC-32 of the records. In a
//! rewritten AOF, each record is one `RECO.APPLY` command.

use super::data_type::DataType;
use super::defrag::defrag;
use super::replication::{APPLY, apply_arguments};
use crate::api::{Context, Level, OwnedText, Text, guard, log_user_data, reported_effort};
use reco_base::error::{Result, fail, quoted, without_quoted};
use reco_base::record::{Stored, require};
use redis_module::raw::{self, RedisModuleDigest, RedisModuleIO, RedisModuleString};
use std::ffi::{c_int, c_void};
use std::ptr::null_mut;

impl Context {
    /// Registers the data type `T` with the server. This is only possible while the module starts.
    pub fn register_type<T: DataType>(&self) -> Result<()> {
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
            // SAFETY: the struct has only integers and optional function pointers, for which zero bytes are valid.
            ..unsafe { std::mem::zeroed() }
        };
        let name = T::NAME;
        // SAFETY: the server copies the name and the methods.
        let created = unsafe {
            api!(RedisModule_CreateDataType)(self.0, name.as_ptr(), T::Value::FORMAT as c_int, &mut methods)
        };
        if created.is_null() {
            fail!("cannot register the data type {name:?}");
        }
        T::handle().set(created);
        Ok(())
    }

    /// Sends a record of the data type `T` to replicas and the AOF. Each applies it to its own copy of the key, or
    /// creates the key from it if the key is missing.
    pub fn replicate_record<T: DataType>(&self, key: &Text, record: &[u8]) {
        self.replicate_apply(key, T::NAME.to_bytes(), T::Value::FORMAT, record);
    }
}

/// Runs `body` on a value that the server has passed to a callback. Returns `None` if `body` panics.
///
/// # Safety
/// `value` must be the value that the server passed to the running callback of the data type `T`.
unsafe fn with_value<T: DataType, R>(value: *const c_void, body: impl FnOnce(&T::Value) -> R) -> Option<R> {
    // SAFETY: the type's values are boxed `T::Value`s, and none changes during a callback.
    guard(|| body(unsafe { &*value.cast() }))
}

/// Makes the running save or AOF rewrite fail, so that an incomplete file does not replace the last good one. The API
/// has only one way to mark a stream as failed, which is to emit a command that does not exist.
///
/// # Safety
/// `io` must be the stream that the server passed to the running callback.
unsafe fn fail_stream(io: *mut RedisModuleIO) {
    // SAFETY: the stream is valid, and an empty format takes no arguments.
    guard(|| unsafe { api!(RedisModule_EmitAOF)(io, c"reco could not save a value".as_ptr(), c"".as_ptr()) });
}

/// The callback that writes a value to an RDB, or for `DUMP`.
unsafe extern "C" fn rdb_save<T: DataType>(io: *mut RedisModuleIO, value: *mut c_void) {
    // SAFETY: the server passes a valid stream and a value of this type.
    unsafe {
        let save =
            |record: &[u8]| api!(RedisModule_SaveStringBuffer)(io, record.as_ptr().cast(), record.len());
        let saved = with_value::<T, _>(value, |value: &T::Value| {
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

/// Reads a value that `rdb_save` wrote in the given format. Fails if the format is too new, or if the value is damaged
/// or cut short.
///
/// # Safety
/// `io` must be the stream that the server passed to the running callback.
unsafe fn read_value<T: DataType>(io: *mut RedisModuleIO, format: u32) -> Result<T::Value> {
    let next_record = || {
        // SAFETY: the stream is valid. The result is a string that the caller owns, or null after a read error.
        let string = unsafe { api!(RedisModule_LoadString)(io) };
        require(!string.is_null(), "the value is cut short")?;
        Ok(OwnedText(Text(string)))
    };
    T::check_format(format)?;
    let mut checksum = crc32fast::Hasher::new();
    let first = next_record()?;
    checksum.update(first.bytes());
    let mut value = T::Value::from_record(first.bytes())?;
    let is_record =
        |record: &Result<OwnedText>| !record.as_ref().is_ok_and(|record| record.bytes().is_empty());
    let records = std::iter::repeat_with(next_record).take_while(is_record);
    value.apply_all(records.map(|record| record.inspect(|record| checksum.update(record.bytes()))))?;
    // SAFETY: the stream is valid.
    let (saved, failed) = unsafe { (api!(RedisModule_LoadUnsigned)(io), api!(RedisModule_IsIOError)(io)) };
    require(failed == 0 && saved == u64::from(checksum.finalize()), "wrong checksum")?;
    Ok(value)
}

/// The callback that reads a value from an RDB, or for `RESTORE`. If it cannot, it logs why and returns null.
unsafe extern "C" fn rdb_load<T: DataType>(io: *mut RedisModuleIO, format: c_int) -> *mut c_void {
    let load = || {
        // SAFETY: the stream is valid; its key's name is null or outlives this call.
        let name = Text(unsafe { api!(RedisModule_GetKeyNameFromIO)(io) }.cast_mut());
        let name = if name.0.is_null() { b"" } else { name.bytes() };
        // SAFETY: the server passes a valid stream.
        match unsafe { read_value::<T>(io, format as u32) } {
            Ok(mut value) => {
                T::took_records(&mut value, name);
                T::found_under(&value, name);
                Box::into_raw(Box::new(value)).cast()
            }
            Err(error) => {
                let line = format!("cannot load {}: {}", quoted(name), error.message);
                log_user_data(Level::Warning, &line, &without_quoted(&line));
                null_mut()
            }
        }
    };
    guard(load).unwrap_or(null_mut())
}

/// The callback that writes a value to a rewritten AOF, as one `RECO.APPLY` for each record.
unsafe extern "C" fn aof_rewrite<T: DataType>(
    io: *mut RedisModuleIO,
    key: *mut RedisModuleString,
    value: *mut c_void,
) {
    // SAFETY: the server passes a valid stream, key and value; "ssss" takes four valid strings.
    unsafe {
        let emitted = with_value::<T, _>(value, |value: &T::Value| {
            value.records(&mut |record| {
                let [kind, format, record] = apply_arguments(T::NAME.to_bytes(), T::Value::FORMAT, record);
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

/// The callback for `DEBUG DIGEST`. It digests the value's records, so equal values have equal digests.
unsafe extern "C" fn digest<T: DataType>(digest: *mut RedisModuleDigest, value: *mut c_void) {
    // SAFETY: the server passes a valid digest and a value of this type.
    unsafe {
        with_value::<T, _>(value, |value: &T::Value| {
            let add = api!(RedisModule_DigestAddStringBuffer);
            value.records(&mut |record| add(digest, record.as_ptr().cast(), record.len()));
            api!(RedisModule_DigestEndSequence)(digest);
        });
    }
}

/// The callback that tells `MEMORY USAGE` how many bytes a value takes.
unsafe extern "C" fn mem_usage<T: DataType>(value: *const c_void) -> usize {
    // SAFETY: the server passes a value of this type.
    unsafe { with_value::<T, _>(value, T::Value::bytes) }.unwrap_or(0)
}

/// The callback by whose answer the server decides whether to free a value in the background, and whether to defragment
/// it in several goes.
unsafe extern "C" fn free_effort<T: DataType>(_key: *mut RedisModuleString, value: *const c_void) -> usize {
    // SAFETY: the server passes a value of this type.
    unsafe { with_value::<T, _>(value, |value: &T::Value| reported_effort(value.allocations())) }.unwrap_or(0)
}

/// The callback that tells of a value that is leaving its key.
unsafe extern "C" fn unlink<T: DataType>(key: *mut RedisModuleString, value: *const c_void) {
    // SAFETY: the server passes a value of this type.
    unsafe { with_value::<T, _>(value, |value: &T::Value| T::left(value, Text(key).bytes())) };
}

/// The callback that duplicates a value for `COPY`.
unsafe extern "C" fn copy<T: DataType>(
    _from: *mut RedisModuleString,
    to: *mut RedisModuleString,
    value: *const c_void,
) -> *mut c_void {
    let duplicate = |value: &T::Value| {
        let copy = value.duplicate();
        T::found_under(&copy, Text(to).bytes());
        Box::into_raw(Box::new(copy)).cast()
    };
    // SAFETY: the server passes a value of this type.
    unsafe { with_value::<T, _>(value, duplicate) }.unwrap_or(null_mut())
}

/// The callback that frees a value.
unsafe extern "C" fn free<T: DataType>(value: *mut c_void) {
    // SAFETY: the value is a boxed `T::Value`, which the server hands back only once. It may do so on another thread,
    // which is sound because every `Stored` value is `Send`.
    guard(|| T::free(unsafe { Box::from_raw(value.cast::<T::Value>()) }));
}
