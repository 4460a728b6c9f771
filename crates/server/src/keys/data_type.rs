//! The trait with which the module describes each of its data types to this crate.

use reco_base::error::{Result, fail};
use reco_base::record::Stored;
use redis_module::raw::RedisModuleType;
use std::ffi::CStr;
use std::marker::PhantomData;
use std::ptr::null_mut;
use std::sync::atomic::{AtomicPtr, Ordering};

/// A Redis data type whose keys each hold one `Value`, with the hooks that are called during a value's life. Every hook
/// but `free` runs with the server's lock held.
pub trait DataType: Sized + 'static {
    type Value: Stored;

    /// The type's name, as the `TYPE` command shows it. The server requires exactly nine characters.
    const NAME: &CStr;

    /// Returns the static in which the server's handle for this type is kept. It must be the same one on every call.
    fn handle() -> &'static TypeHandle<Self>;

    /// Called when a value is stored, loaded or copied under this key.
    fn found_under(_value: &Self::Value, _key: &[u8]) {}

    /// Called when a value leaves this key, because it is deleted, replaced, moved or renamed.
    fn left(_value: &Self::Value, _key: &[u8]) {}

    /// Called when the value under this key has taken records from an RDB, the AOF or the primary.
    fn took_records(_value: &mut Self::Value, _key: &[u8]) {}

    /// Frees a value that the server is done with. This can run on another thread, without the server's lock.
    fn free(value: Box<Self::Value>) {
        drop(value);
    }

    /// Fails unless this release can read records of the given format, as it can its own and every earlier one.
    fn check_format(format: u32) -> Result<()> {
        if !(1..=Self::Value::FORMAT).contains(&format) {
            fail!("format {format} of {} needs a newer reco module", Self::NAME.to_string_lossy());
        }
        Ok(())
    }
}

/// The place for the pointer by which the server knows the data type `T`, once that is registered. The type parameter
/// keeps two data types from sharing one handle, which would make each mistake the other's values for its own.
pub struct TypeHandle<T>(AtomicPtr<RedisModuleType>, PhantomData<fn(T) -> T>);

impl<T> TypeHandle<T> {
    pub const fn unregistered() -> Self {
        Self(AtomicPtr::new(null_mut()), PhantomData)
    }

    pub(super) fn get(&self) -> *mut RedisModuleType {
        self.0.load(Ordering::Relaxed)
    }

    pub(super) fn set(&self, registered: *mut RedisModuleType) {
        self.0.store(registered, Ordering::Relaxed);
    }
}
