//! The types of the module's settings. The server sets them from lines such as `reco.name value` in redis.conf, and
//! offers them through `CONFIG GET` and `CONFIG SET`.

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

/// A setting whose value is an integer of 0 or more. It is meant to be a `static`, and any thread can read it.
pub struct NumberSetting {
    name: &'static CStr,
    range: RangeInclusive<i64>,
    flags: u32,
    value: AtomicI64,
}

impl NumberSetting {
    /// Declares a setting. `name` is without the module's prefix, and the server refuses any value outside `range`.
    pub const fn new(name: &'static CStr, default: i64, range: RangeInclusive<i64>) -> Self {
        Self { name, range, flags: raw::REDISMODULE_CONFIG_DEFAULT, value: AtomicI64::new(default) }
    }

    /// Makes the setting an amount of memory, which can be given with a unit, such as `16mb`.
    pub const fn in_bytes(mut self) -> Self {
        self.flags |= raw::REDISMODULE_CONFIG_MEMORY;
        self
    }

    /// Makes the setting one that `CONFIG SET` cannot change.
    pub const fn immutable(mut self) -> Self {
        self.flags |= raw::REDISMODULE_CONFIG_IMMUTABLE;
        self
    }

    pub fn get(&self) -> u64 {
        self.value.load(Ordering::Relaxed) as u64
    }

    /// Registers the setting with the server. This is only possible while the module starts.
    pub fn register(&'static self, context: &Context) -> Result<()> {
        unsafe extern "C" fn get(_: *const c_char, setting: *mut c_void) -> i64 {
            // SAFETY: `setting` is the pointer to a static `NumberSetting` that was registered with this callback.
            unsafe { &*setting.cast::<NumberSetting>() }.value.load(Ordering::Relaxed)
        }
        unsafe extern "C" fn set(
            _: *const c_char,
            value: i64,
            setting: *mut c_void,
            _: *mut *mut RedisModuleString,
        ) -> c_int {
            // SAFETY: `setting` is the pointer to a static `NumberSetting` that was registered with this callback.
            unsafe { &*setting.cast::<NumberSetting>() }.value.store(value, Ordering::Relaxed);
            OK
        }
        let name = self.name.as_ptr();
        let default = self.get() as i64;
        let this = (&raw const *self).cast_mut().cast();
        let (least, most) = (*self.range.start(), *self.range.end());
        // SAFETY: the setting is static, and the callbacks only use its atomic.
        require_registered(self.name, unsafe {
            let register = api!(RedisModule_RegisterNumericConfig);
            register(context.0, name, default, self.flags, least, most, Some(get), Some(set), None, this)
        })
    }
}

/// A setting whose value is a path. It is unset by default, and `CONFIG SET` cannot change it.
pub struct PathSetting {
    name: &'static CStr,
    /// The path as it was configured, for `CONFIG GET`.
    as_given: AtomicPtr<RedisModuleString>,
    /// The path, made absolute at the moment when it was set. A later `CONFIG SET dir` therefore cannot move it.
    absolute: Mutex<Option<PathBuf>>,
}

impl PathSetting {
    pub const fn new(name: &'static CStr) -> Self {
        Self { name, as_given: AtomicPtr::new(null_mut()), absolute: Mutex::new(None) }
    }

    /// Returns the absolute path, or `None` if the setting is unset.
    pub fn get(&self) -> Option<PathBuf> {
        self.absolute.lock().ok()?.clone()
    }

    fn set(&self, path: &[u8]) {
        // `CONFIG GET` borrows this string, and the server never says when it is done with it. So it is never freed.
        self.as_given.store(ManuallyDrop::new(OwnedText::new(path)).0.0, Ordering::Relaxed);
        if let Ok(mut absolute) = self.absolute.lock() {
            *absolute = std::path::absolute(OsStr::from_bytes(path)).ok();
        }
    }

    /// Registers the setting with the server. This is only possible while the module starts.
    pub fn register(&'static self, context: &Context) -> Result<()> {
        unsafe extern "C" fn get(_: *const c_char, setting: *mut c_void) -> *mut RedisModuleString {
            // SAFETY: `setting` is the pointer to a static `PathSetting` that was registered with this callback.
            unsafe { &*setting.cast::<PathSetting>() }.as_given.load(Ordering::Relaxed)
        }
        unsafe extern "C" fn set(
            _: *const c_char,
            value: *mut RedisModuleString,
            setting: *mut c_void,
            _: *mut *mut RedisModuleString,
        ) -> c_int {
            // SAFETY: `setting` is the pointer to a static `PathSetting` that was registered with this callback.
            guard(|| unsafe { &*setting.cast::<PathSetting>() }.set(Text(value).bytes())).map_or(ERR, |()| OK)
        }
        let name = self.name.as_ptr();
        let this = (&raw const *self).cast_mut().cast();
        // SAFETY: the setting is static, and the callbacks use it through a shared reference.
        require_registered(self.name, unsafe {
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

/// Turns the status of a setting's registration into a result.
fn require_registered(name: &CStr, status: c_int) -> Result<()> {
    if status != OK {
        fail!("cannot register the setting {name:?}");
    }
    Ok(())
}

impl Context {
    /// Gives all registered settings their configured values. It must be called once, after the last one is registered.
    pub fn load_settings(&self) -> Result<()> {
        // SAFETY: the context is valid.
        if unsafe { api!(RedisModule_LoadConfigs)(self.0) } != OK {
            fail!("a reco.* setting has a bad value");
        }
        Ok(())
    }
}
