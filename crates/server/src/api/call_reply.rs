//! Runs a command from inside the module, and reads its reply.

use super::builtins::{Builtin, CLUSTER};
use super::context::Context;
use super::text::{OwnedText, Text, pointers};
use reco_base::error::{Result, fail};
use redis_module::raw::{self, RedisModuleCallReply};
use std::ffi::CStr;
use std::marker::PhantomData;

/// The RESP2 reply to a command that the module has run, or one element of such a reply.
pub struct CallReply<'a> {
    reply: *mut RedisModuleCallReply,
    /// True for a whole reply, which must be freed. An element is freed together with the reply that contains it.
    is_root: bool,
    owner: PhantomData<&'a Context>,
}

impl Context {
    /// Runs a command and returns its reply, or `None` if the server refuses the command without a message. The reason
    /// is then in `errno`.
    ///
    /// The command must not change any key, since keys may be open. `options` are the format letters of
    /// `RedisModule_Call`. They must end with `v`, which stands for `args`, and no other letter may take an argument.
    pub(crate) fn run(&self, command: &CStr, options: &CStr, args: &[&Text]) -> Option<CallReply<'_>> {
        let args = pointers(args);
        // SAFETY: the letter "v" takes an array of valid strings and its length, which are passed here. No other letter
        // in `options` takes an argument.
        let reply = unsafe {
            api!(RedisModule_Call)(self.0, command.as_ptr(), options.as_ptr(), args.as_ptr(), args.len())
        };
        if reply.is_null() {
            return None;
        }
        Some(CallReply { reply, is_root: true, owner: PhantomData })
    }

    /// Runs a built-in command that only reads, and returns its reply. Fails if the server lacks the command, refuses
    /// it, or replies with an error.
    pub(crate) fn ask(&self, command: &Builtin, args: &[&Text]) -> Result<CallReply<'_>> {
        if !command.is_present() {
            fail!("{}", command.absence());
        }
        let Some(reply) = self.run(command.name, c"Ev", args) else {
            fail!("the server refused {:?}", command.name);
        };
        if reply.is_error() {
            fail!("{:?} failed: {}", command.name, reply.text());
        }
        Ok(reply)
    }

    /// Returns the text of `CLUSTER NODES`, which lists the cluster's nodes and their slots.
    pub fn cluster_nodes(&self) -> Result<String> {
        Ok(self.ask(&CLUSTER, &[&OwnedText::new("NODES")])?.text())
    }
}

impl CallReply<'_> {
    fn kind(&self) -> isize {
        // SAFETY: the reply is not freed while `self` exists.
        unsafe { api!(RedisModule_CallReplyType)(self.reply) as isize }
    }

    pub(crate) fn is_error(&self) -> bool {
        self.kind() == raw::REDISMODULE_REPLY_ERROR
    }

    /// Returns a string or an error reply as text. Bytes that are not UTF-8 are replaced.
    pub(crate) fn text(&self) -> String {
        String::from_utf8_lossy(self.bytes()).into_owned()
    }

    /// Returns the value of an integer reply, or `None` for a reply of another type.
    pub fn integer(&self) -> Option<i64> {
        // SAFETY: the reply is not freed while `self` exists, and the function accepts a reply of any type.
        let value = unsafe { api!(RedisModule_CallReplyInteger)(self.reply) };
        if self.kind() == raw::REDISMODULE_REPLY_INTEGER { Some(value) } else { None }
    }

    /// Returns the bytes of a string or an error reply. For a reply of another type, they are empty.
    pub fn bytes(&self) -> &[u8] {
        let mut len = 0;
        // SAFETY: the bytes belong to the reply, which the result borrows.
        unsafe {
            let data = api!(RedisModule_CallReplyStringPtr)(self.reply, &mut len);
            if data.is_null() { &[] } else { std::slice::from_raw_parts(data.cast(), len) }
        }
    }

    /// Iterates over the elements of an array reply. A reply of another type has none.
    pub fn elements(&self) -> impl Iterator<Item = CallReply<'_>> {
        (0..)
            // SAFETY: the reply is not freed while `self` exists, and the server returns null past the last element.
            .map(|at| unsafe { api!(RedisModule_CallReplyArrayElement)(self.reply, at) })
            .take_while(|element| !element.is_null())
            .map(|reply| CallReply { reply, is_root: false, owner: PhantomData })
    }
}

impl Drop for CallReply<'_> {
    fn drop(&mut self) {
        if self.is_root {
            // SAFETY: the reply is freed only here. Its elements and bytes borrow it, so none of them is left.
            unsafe { api!(RedisModule_FreeCallReply)(self.reply) }
        }
    }
}
