//! Wraps the server's strings, which can hold any bytes.
//!
//! The server counts the references to a string, and the count is not atomic. So there are four types, which differ in
//! who owns the string and in which thread may use it:
//!
//! | type | is | may go to another thread |
//! |---|---|---|
//! | [`Text`] | a borrowed string, such as a command's argument | no |
//! | [`OwnedText`] | one counted reference to a string | no |
//! | [`FreshText`] | a new string, which a worker thread makes for the main thread | yes |
//! | [`SharedBytes`] | a command's argument, which the main thread lets a worker thread read | yes |

use super::context::Context;
use reco_base::prefetch::prefetch_address;
use redis_module::raw::RedisModuleString;
use smallvec::SmallVec;
use std::ffi::c_void;
use std::ops::Deref;
use std::ptr::null_mut;

/// A borrowed string of the server's, such as a command's argument or a key's name. Other crates only ever have a
/// reference to one, and its owner keeps the string alive meanwhile.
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

    /// Returns an owned reference to the string, which keeps a command's argument alive after the command has returned.
    /// The bytes are not copied.
    pub fn retain(&self) -> OwnedText {
        // SAFETY: the string is valid. A `Text` is neither `Send` nor `Sync`, so no other thread can be changing the
        // string's reference count.
        OwnedText(Text(unsafe { api!(RedisModule_HoldString)(null_mut(), self.0) }))
    }
}

impl AsRef<[u8]> for Text {
    #[inline]
    fn as_ref(&self) -> &[u8] {
        self.bytes()
    }
}

/// Collects the strings' raw pointers into an array, which is how the API takes a command's arguments.
pub(crate) fn pointers(texts: &[&Text]) -> SmallVec<[*mut RedisModuleString; 8]> {
    texts.iter().map(|text| text.0).collect()
}

/// An owned reference to one of the server's strings. The string is freed when its last reference is dropped.
#[repr(transparent)]
pub struct OwnedText(pub(crate) Text);

impl OwnedText {
    /// Makes a new string with a copy of these bytes.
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
        // SAFETY: `self` owns one reference, which is released only here. The type is not `Send`, so no other thread
        // can be changing the count.
        unsafe { api!(RedisModule_FreeString)(null_mut(), self.0.0) }
    }
}

/// A new string that the server has not seen yet. Nothing else refers to it, so a worker thread can make one and send
/// it to the main thread.
pub struct FreshText(OwnedText);

// SAFETY: a `FreshText` holds the only reference to its string, so no two threads share the count. A second reference
// can only be made after `into_owned`, whose result is not `Send`.
unsafe impl Send for FreshText {}

impl FreshText {
    pub fn new(bytes: &[u8]) -> Self {
        Self(OwnedText::new(bytes))
    }

    /// Asks the processor to start fetching the string's header. A worker made the string, so the header is likely to
    /// be in the cache of another core.
    #[inline]
    pub fn prefetch(&self) {
        prefetch_address(self.0.0.0.cast());
    }

    /// Turns the string into an ordinary one, which the server may be given and which stays on this thread.
    #[inline]
    pub fn into_owned(self) -> OwnedText {
        self.0
    }
}

/// A command's argument that has been kept after the command, and that a worker thread may read without copying it.
pub struct SharedBytes(*mut RedisModuleString);

// SAFETY: other threads only read the string's bytes, and never touch its reference count. Wherever the value is
// dropped, the reference is released on the main thread.
unsafe impl Send for SharedBytes {}

impl SharedBytes {
    /// Takes over a retained argument. The command that it came with must have returned, because the server may move
    /// the argument's bytes at that moment. Pass the context of a later callback, such as a tick, as evidence of that.
    pub fn new(text: OwnedText, _after_the_command: &Context) -> Self {
        Self(std::mem::ManuallyDrop::new(text).0.0)
    }

    pub fn bytes(&self) -> &[u8] {
        // SAFETY: `Text` is a transparent wrapper of the pointer, and the reference that `self` owns keeps the string
        // alive and unchanged.
        unsafe { &*(&raw const self.0).cast::<Text>() }.bytes()
    }
}

impl Drop for SharedBytes {
    fn drop(&mut self) {
        extern "C" fn release(string: *mut c_void) {
            drop(OwnedText(Text(string.cast())));
        }
        // SAFETY: any thread may add a one-shot callback to the event loop. The server runs it once, on the main
        // thread, where it is safe to release the reference that `self` owned.
        unsafe { api!(RedisModule_EventLoopAddOneShot)(Some(release), self.0.cast()) };
    }
}
