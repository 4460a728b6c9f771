//! Module configs: `reco.name value` in redis.conf, and `CONFIG GET` and `CONFIG SET`.

use crate::api::{Context, ERR, OK, OwnedText, Text, guard};
use reco_base::error::{Result, fail};
use redis_module::raw::{self, RedisModuleString};
use std::ffi::{CStr, OsStr, c_char, c_int, c_void};
use std::mem::ManuallyDrop;
use std::ops::RangeInclusive;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::ptr::null_mut;
use std::sync::Mutex;
use std::sync::atomic::{AtomicI64, AtomicPtr, Ordering};

pub struct NumberSetting {
    name: &'static CStr,
    range: RangeInclusive<i64>,
    flags: u32,
    value: AtomicI64,
}

impl NumberSetting {
    pub const fn new(name: &'static CStr, default: i64, range: RangeInclusive<i64>) -> Self {
        Self { name, range, flags: raw::REDISMODULE_CONFIG_DEFAULT, value: AtomicI64::new(default) }
    }

    /// Accepts units such as `16mb`.
    pub const fn in_bytes(mut self) -> Self {
        self.flags |= raw::REDISMODULE_CONFIG_MEMORY;
        self
    }

    pub const fn immutable(mut self) -> Self {
        self.flags |= raw::REDISMODULE_CONFIG_IMMUTABLE;
        self
    }

    pub fn get(&self) -> u64 {
        self.value.load(Ordering::Relaxed) as u64
    }

    pub fn register(&'static self, context: &Context) -> Result<()> {
        unsafe extern "C" fn get(_: *const c_char, setting: *mut c_void) -> i64 {
            // SAFETY: the private data is the static setting.
            unsafe { &*setting.cast::<NumberSetting>() }.value.load(Ordering::Relaxed)
        }
        unsafe extern "C" fn set(
            _: *const c_char,
            value: i64,
            setting: *mut c_void,
            _: *mut *mut RedisModuleString,
        ) -> c_int {
            // SAFETY: the private data is the static setting.
            unsafe { &*setting.cast::<NumberSetting>() }.value.store(value, Ordering::Relaxed);
            OK
        }
        let name = self.name.as_ptr();
        let default = self.get() as i64;
        let this = (&raw const *self).cast_mut().cast();
        let (least, most) = (*self.range.start(), *self.range.end());
        // SAFETY: the setting is static, and the callbacks only use its atomic.
        registered(self.name, unsafe {
            let register = api!(RedisModule_RegisterNumericConfig);
            register(context.0, name, default, self.flags, least, most, Some(get), Some(set), None, this)
        })
    }
}

/// A path that can be set only at start-up, and is unset by default.
pub struct PathSetting {
    name: &'static CStr,
    as_given: AtomicPtr<RedisModuleString>,
    /// Fixed when set, so that a later `CONFIG SET dir` cannot move it.
    absolute: Mutex<Option<PathBuf>>,
}

impl PathSetting {
    pub const fn new(name: &'static CStr) -> Self {
        Self { name, as_given: AtomicPtr::new(null_mut()), absolute: Mutex::new(None) }
    }

    pub fn get(&self) -> Option<PathBuf> {
        self.absolute.lock().ok()?.clone()
    }

    fn set(&self, path: &[u8]) {
        // The server borrows this string from `get` without end, so it is never freed.
        self.as_given.store(ManuallyDrop::new(OwnedText::new(path)).0.0, Ordering::Relaxed);
        if let Ok(mut absolute) = self.absolute.lock() {
            *absolute = std::path::absolute(OsStr::from_bytes(path)).ok();
        }
    }

    pub fn register(&'static self, context: &Context) -> Result<()> {
        unsafe extern "C" fn get(_: *const c_char, setting: *mut c_void) -> *mut RedisModuleString {
            // SAFETY: the private data is the static setting.
            unsafe { &*setting.cast::<PathSetting>() }.as_given.load(Ordering::Relaxed)
        }
        unsafe extern "C" fn set(
            _: *const c_char,
            value: *mut RedisModuleString,
            setting: *mut c_void,
            _: *mut *mut RedisModuleString,
        ) -> c_int {
            // SAFETY: the private data is the static setting.
            guard(|| unsafe { &*setting.cast::<PathSetting>() }.set(Text(value).bytes())).map_or(ERR, |()| OK)
        }
        let name = self.name.as_ptr();
        let this = (&raw const *self).cast_mut().cast();
        // SAFETY: the setting is static, and the callbacks use it through a shared reference.
        registered(self.name, unsafe {
            let register = api!(RedisModule_RegisterStringConfig);
            register(
                context.0,
                name,
                c"".as_ptr(),
                raw::REDISMODULE_CONFIG_IMMUTABLE,
                Some(get),
                Some(set),
                None,
                this,
            )
        })
    }
}

fn registered(name: &CStr, status: c_int) -> Result<()> {
    if status != OK {
        fail!("cannot register the setting {name:?}");
    }
    Ok(())
}

impl Context {
    /// Gives the registered settings their configured values.
    pub fn load_settings(&self) -> Result<()> {
        // SAFETY: the context is valid.
        if unsafe { api!(RedisModule_LoadConfigs)(self.0) } != OK {
            fail!("a reco.* setting has a bad value");
        }
        Ok(())
    }
}
