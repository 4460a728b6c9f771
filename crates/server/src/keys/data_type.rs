//! What the module says of each of its data types.

use reco_base::error::{Result, fail};
use reco_base::record::Stored;
use redis_module::raw::RedisModuleType;
use std::ffi::CStr;
use std::marker::PhantomData;
use std::ptr::null_mut;
use std::sync::atomic::{AtomicPtr, Ordering};

/// A Redis data type, whose keys each hold one `Value`. The hooks run with the server's lock held.
pub trait DataType: Sized + 'static {
    type Value: Stored;

    /// Nine characters, as `TYPE` shows them.
    const NAME: &CStr;

    /// The one place where the server's handle for this type is kept.
    fn handle() -> &'static TypeHandle<Self>;

    /// The value is stored, loaded or copied under a name.
    fn found_under(_value: &Self::Value, _key: &[u8]) {}

    /// The value leaves a name: it is deleted, replaced, moved or renamed.
    fn left(_value: &Self::Value, _key: &[u8]) {}

    /// The value has taken records from an RDB, the AOF or the primary.
    fn took_records(_value: &mut Self::Value, _key: &[u8]) {}

    /// The server is done with the value. This one hook can also run on another thread, without the lock.
    fn free(value: Box<Self::Value>) {
        drop(value);
    }

    fn check_format(format: u32) -> Result<()> {
        if !(1..=Self::Value::FORMAT).contains(&format) {
            fail!("format {format} of {} needs a newer reco module", Self::NAME.to_string_lossy());
        }
        Ok(())
    }
}

/// It is typed, so that no two data types can share one and mistake each other's values.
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
