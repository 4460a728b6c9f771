//! Writes a reply straight into the client's buffer, in the protocol that the client speaks.

use crate::api::{Context, Flag, c_line};
use reco_base::error::Error;
use reco_base::number;
use reco_base::reply::Writer;
use std::ffi::c_long;

/// The [`Writer`] that sends a reply to the caller of a command, as RESP2 or RESP3.
pub struct Resp<'a> {
    context: &'a Context,
    /// Whether the client speaks RESP3. It is `None` until that first matters, since most replies need not ask.
    is_resp3: Option<bool>,
}

impl<'a> Resp<'a> {
    #[inline]
    pub fn new(context: &'a Context) -> Self {
        Self { context, is_resp3: None }
    }

    /// Sends an error as the whole reply.
    pub fn error(&mut self, error: &Error) {
        // SAFETY: the context is valid, and the text is one line.
        unsafe { api!(RedisModule_ReplyWithError)(self.context.0, c_line(&error.to_string()).as_ptr()) };
    }
}

impl Writer for Resp<'_> {
    fn ok(&mut self) {
        // SAFETY: the context is valid.
        unsafe { api!(RedisModule_ReplyWithSimpleString)(self.context.0, c"OK".as_ptr()) };
    }

    fn nil(&mut self) {
        // SAFETY: the context is valid.
        unsafe { api!(RedisModule_ReplyWithNull)(self.context.0) };
    }

    fn integer(&mut self, value: i64) {
        // SAFETY: the context is valid.
        unsafe { api!(RedisModule_ReplyWithLongLong)(self.context.0, value) };
    }

    #[inline(always)]
    fn double(&mut self, value: f64) {
        // Pairs are nested exactly in RESP3, which has a type for doubles. In RESP2 a double is sent as text.
        if self.nests_pairs() {
            // SAFETY: the context is valid.
            unsafe { api!(RedisModule_ReplyWithDouble)(self.context.0, value) };
        } else if let Some(integer) = number::as_integer(value) {
            self.text(itoa::Buffer::new().format(integer).as_bytes());
        } else {
            // The number is formatted here, because Redis 7.0 would print 17 digits where fewer are enough.
            self.text(number::shortest(value, &mut zmij::Buffer::new()).as_bytes());
        }
    }

    #[inline]
    fn text(&mut self, bytes: &[u8]) {
        // SAFETY: the context is valid, and the bytes are copied.
        unsafe {
            api!(RedisModule_ReplyWithStringBuffer)(self.context.0, bytes.as_ptr().cast(), bytes.len())
        };
    }

    #[inline]
    fn array(&mut self, len: usize) {
        // SAFETY: the context is valid.
        unsafe { api!(RedisModule_ReplyWithArray)(self.context.0, len as c_long) };
    }

    fn map(&mut self, len: usize) {
        // SAFETY: the context is valid.
        unsafe { api!(RedisModule_ReplyWithMap)(self.context.0, len as c_long) };
    }

    #[inline]
    fn nests_pairs(&mut self) -> bool {
        *self.is_resp3.get_or_insert_with(|| self.context.is(Flag::Resp3))
    }
}
