//! Running a command from inside the module, and reading its reply.

use super::builtins::{Builtin, CLUSTER};
use super::context::Context;
use super::text::{OwnedText, Text, pointers};
use reco_base::error::{Result, fail};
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
    /// Runs a command that changes no key. `options` are those of `RedisModule_Call`, and end with
    /// `v`. Gives `None` if the server refuses the command without a message.
    pub(crate) fn run(&self, command: &CStr, options: &CStr, args: &[&Text]) -> Option<CallReply<'_>> {
        let args = pointers(args);
        // SAFETY: "v" takes an array of valid strings and its length, and no other option takes anything.
        let reply = unsafe {
            api!(RedisModule_Call)(self.0, command.as_ptr(), options.as_ptr(), args.as_ptr(), args.len())
        };
        if reply.is_null() {
            return None;
        }
        Some(CallReply { reply, is_root: true, owner: PhantomData })
    }

    /// Runs a built-in that only reads.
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

    /// What `CLUSTER NODES` prints.
    pub fn cluster_nodes(&self) -> Result<String> {
        Ok(self.ask(&CLUSTER, &[&OwnedText::new("NODES")])?.text())
    }
}

impl CallReply<'_> {
    fn kind(&self) -> isize {
        // SAFETY: the reply is valid.
        unsafe { api!(RedisModule_CallReplyType)(self.reply) as isize }
    }

    pub(crate) fn is_error(&self) -> bool {
        self.kind() == raw::REDISMODULE_REPLY_ERROR
    }

    pub(crate) fn text(&self) -> String {
        String::from_utf8_lossy(self.bytes()).into_owned()
    }

    pub fn integer(&self) -> Option<i64> {
        // SAFETY: the reply is valid.
        let value = unsafe { api!(RedisModule_CallReplyInteger)(self.reply) };
        if self.kind() == raw::REDISMODULE_REPLY_INTEGER { Some(value) } else { None }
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
            // SAFETY: the reply is valid, and the server answers null past the end.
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
