//! Running a built-in command, for the few things that the low-level API lacks.

use super::{Context, Text};
use crate::error::{Result, fail};
use redis_module::raw::{self, RedisModuleCallReply};
use std::ffi::CStr;
use std::marker::PhantomData;

/// A RESP2 reply, or one element of it.
pub struct CallReply<'a> {
    reply: *mut RedisModuleCallReply,
    is_root: bool,
    owner: PhantomData<&'a Context>,
}

impl Context {
    /// Runs a command that only reads.
    pub fn call(&self, command: &CStr, args: &[&Text]) -> Result<CallReply<'_>> {
        let args: smallvec::SmallVec<[_; 8]> = args.iter().map(|arg| arg.0).collect();
        // SAFETY: "v" takes an array of live strings and its length.
        let reply = unsafe {
            api!(RedisModule_Call)(self.0, command.as_ptr(), c"v".as_ptr(), args.as_ptr(), args.len())
        };
        if reply.is_null() {
            fail!("reco needs the command {command:?}, which this server has renamed or refuses");
        }
        let reply = CallReply { reply, is_root: true, owner: PhantomData };
        if reply.kind() == raw::REDISMODULE_REPLY_ERROR {
            fail!("{command:?} failed: {}", String::from_utf8_lossy(reply.bytes()));
        }
        Ok(reply)
    }
}

impl CallReply<'_> {
    fn kind(&self) -> isize {
        // SAFETY: the reply is live.
        unsafe { api!(RedisModule_CallReplyType)(self.reply) as isize }
    }

    pub fn integer(&self) -> Option<i64> {
        // SAFETY: the reply is live.
        let value = unsafe { api!(RedisModule_CallReplyInteger)(self.reply) };
        (self.kind() == raw::REDISMODULE_REPLY_INTEGER).then_some(value)
    }

    /// Empty unless the reply is a string or an error.
    pub fn bytes(&self) -> &[u8] {
        let mut len = 0;
        // SAFETY: the bytes belong to the reply, which the result borrows.
        unsafe {
            let data = api!(RedisModule_CallReplyStringPtr)(self.reply, &mut len);
            if data.is_null() { &[] } else { std::slice::from_raw_parts(data.cast(), len) }
        }
    }

    /// Empty unless the reply is an array.
    pub fn elements(&self) -> impl Iterator<Item = CallReply<'_>> {
        (0..)
            // SAFETY: the reply is live, and the server answers null past the end.
            .map(|at| unsafe { api!(RedisModule_CallReplyArrayElement)(self.reply, at) })
            .take_while(|element| !element.is_null())
            .map(|reply| CallReply { reply, is_root: false, owner: PhantomData })
    }
}

impl Drop for CallReply<'_> {
    fn drop(&mut self) {
        if self.is_root {
            // SAFETY: elements borrow their root, so none is left.
            unsafe { api!(RedisModule_FreeCallReply)(self.reply) }
        }
    }
}
