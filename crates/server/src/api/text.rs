//! The server's binary-safe strings. Their reference counts are not atomic, and the types here
//! differ in which thread may touch them.

use super::context::Context;
use reco_base::prefetch::prefetch_address;
use redis_module::raw::RedisModuleString;
use smallvec::SmallVec;
use std::ffi::c_void;
use std::ops::Deref;
use std::ptr::null_mut;

/// A string that someone else keeps alive. It is only ever seen behind a reference.
#[repr(transparent)]
pub struct Text(pub(crate) *mut RedisModuleString);

impl Text {
    #[inline]
    pub fn bytes(&self) -> &[u8] {
        let mut len = 0;
        // SAFETY: the string outlives `self`, and the server does not change a string that is in use.
        unsafe {
            let data = api!(RedisModule_StringPtrLen)(self.0, &mut len);
            std::slice::from_raw_parts(data.cast(), len)
        }
    }

    /// Keeps a command's argument alive after the command returns, without copying it.
    pub fn retain(&self) -> OwnedText {
        // SAFETY: a `Text` is not `Sync`, so this is the thread that may count references to it.
        OwnedText(Text(unsafe { api!(RedisModule_HoldString)(null_mut(), self.0) }))
    }
}

impl AsRef<[u8]> for Text {
    #[inline]
    fn as_ref(&self) -> &[u8] {
        self.bytes()
    }
}

/// Strings as the array that the API takes for a command's arguments.
pub(crate) fn pointers(texts: &[&Text]) -> SmallVec<[*mut RedisModuleString; 8]> {
    texts.iter().map(|text| text.0).collect()
}

/// One counted reference to a string.
#[repr(transparent)]
pub struct OwnedText(pub(crate) Text);

impl OwnedText {
    #[inline]
    pub fn new(bytes: impl AsRef<[u8]>) -> Self {
        let bytes = bytes.as_ref();
        // SAFETY: the bytes are copied, and creating a string with no context is allowed on any thread.
        Self(Text(unsafe { api!(RedisModule_CreateString)(null_mut(), bytes.as_ptr().cast(), bytes.len()) }))
    }
}

impl Deref for OwnedText {
    type Target = Text;

    #[inline]
    fn deref(&self) -> &Text {
        &self.0
    }
}

impl AsRef<[u8]> for OwnedText {
    #[inline]
    fn as_ref(&self) -> &[u8] {
        self.bytes()
    }
}

impl Drop for OwnedText {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: this gives back our own reference, on the thread that holds it.
        unsafe { api!(RedisModule_FreeString)(null_mut(), self.0.0) }
    }
}

/// A string that the server has not seen yet, so that a worker can make it for the main thread.
pub struct FreshText(OwnedText);

// SAFETY: there is exactly one reference until `into_owned`, whose result is not `Send`.
unsafe impl Send for FreshText {}

impl FreshText {
    pub fn new(bytes: &[u8]) -> Self {
        Self(OwnedText::new(bytes))
    }

    /// Starts fetching the string's header, which is in the cache of the worker's core.
    #[inline]
    pub fn prefetch(&self) {
        prefetch_address(self.0.0.0.cast());
    }

    #[inline]
    pub fn into_owned(self) -> OwnedText {
        self.0
    }
}

/// A retained argument that a worker may read.
pub struct SharedBytes(*mut RedisModuleString);

// SAFETY: other threads only read the bytes; the reference is given back on the main thread.
unsafe impl Send for SharedBytes {}

impl SharedBytes {
    /// The server may move a retained argument's bytes as its command returns, so this takes a
    /// tick's context as proof that the command is over.
    pub fn new(text: OwnedText, _after_the_command: &Context) -> Self {
        Self(std::mem::ManuallyDrop::new(text).0.0)
    }

    pub fn bytes(&self) -> &[u8] {
        // SAFETY: `Text` is a transparent wrapper, and our reference keeps the string alive and unchanged.
        unsafe { &*(&raw const self.0).cast::<Text>() }.bytes()
    }
}

impl Drop for SharedBytes {
    fn drop(&mut self) {
        extern "C" fn release(string: *mut c_void) {
            drop(OwnedText(Text(string.cast())));
        }
        // SAFETY: one-shots may be added from any thread, and run on the main one.
        unsafe { api!(RedisModule_EventLoopAddOneShot)(Some(release), self.0.cast()) };
    }
}
