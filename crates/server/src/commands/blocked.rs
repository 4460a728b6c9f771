//! A caller that waits for background work.

use super::call::Call;
use super::reply::Resp;
use crate::api::{Context, Flag, OK, guard, internal_error};
use reco_base::error::{Result, fail};
use reco_base::reply::Reply;
use redis_module::raw::{RedisModuleBlockedClient, RedisModuleCtx, RedisModuleString};
use std::ffi::{c_int, c_void};

type Answer = Result<Box<dyn Reply>>;

/// Dropping it unblocks the client, so every path does, also after a disconnect or a panic.
pub struct BlockedClient {
    handle: *mut RedisModuleBlockedClient,
    answer: Option<Answer>,
}

impl Call<'_> {
    pub fn require_blockable(&self) -> Result<()> {
        if [Flag::InMulti, Flag::InScript, Flag::CannotBlock].into_iter().any(|flag| self.is(flag)) {
            fail!(
                "this command runs in the background, so it cannot be used in MULTI or in a script, \
                 or by a module that does not let it block"
            );
        }
        Ok(())
    }

    pub fn block(&self) -> Result<BlockedClient> {
        self.require_blockable()?;
        let context: &Context = self;
        // SAFETY: this is a command whose client may block.
        let handle = unsafe { api!(RedisModule_BlockClient)(context.0, Some(send), None, Some(free), 0) };
        Ok(BlockedClient { handle, answer: None })
    }
}

impl BlockedClient {
    pub fn reply(mut self, answer: Result<impl Reply + 'static>) {
        self.answer = Some(answer.map(|reply| Box::new(reply) as _));
    }
}

impl Drop for BlockedClient {
    fn drop(&mut self) {
        let answer = Box::new(self.answer.take().unwrap_or_else(|| Err(internal_error())));
        // SAFETY: the handle is valid until it is unblocked, which happens only here.
        unsafe { api!(RedisModule_UnblockClient)(self.handle, Box::into_raw(answer).cast()) };
    }
}

unsafe extern "C" fn send(context: *mut RedisModuleCtx, _: *mut *mut RedisModuleString, _: c_int) -> c_int {
    guard(|| {
        // SAFETY: the private data is the box from `drop`, which `free` takes back after this call.
        let answer = unsafe { &*api!(RedisModule_GetBlockedClientPrivateData)(context).cast::<Answer>() };
        let context = Context(context);
        match answer {
            Ok(reply) => reply.write(&mut Resp::new(&context)),
            Err(error) => Resp::new(&context).error(error),
        }
    });
    OK
}

unsafe extern "C" fn free(_: *mut RedisModuleCtx, answer: *mut c_void) {
    // SAFETY: the server passes the box from `drop`, once.
    guard(|| drop(unsafe { Box::from_raw(answer.cast::<Answer>()) }));
}
