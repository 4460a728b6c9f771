//! Keeps a command's caller waiting while a job runs, and sends it the reply afterwards.

use super::call::Call;
use super::reply::Resp;
use crate::api::{Context, Flag, OK, guard, internal_error};
use reco_base::error::{Result, fail};
use reco_base::reply::Reply;
use redis_module::raw::{RedisModuleBlockedClient, RedisModuleCtx, RedisModuleString};
use std::ffi::{c_int, c_void};

/// The reply or the error that a blocked client is sent.
type Answer = Result<Box<dyn Reply>>;

/// A client that waits for the reply to its command. Dropping this unblocks the client, with an internal error if no
/// reply was given. So no client is left waiting, even after a panic. It stays valid if the client disconnects.
pub struct BlockedClient {
    handle: *mut RedisModuleBlockedClient,
    answer: Option<Answer>,
}

impl Call<'_> {
    /// Fails if the caller cannot be made to wait for its reply, as in a transaction or a script.
    pub fn require_blockable(&self) -> Result<()> {
        if [Flag::InMulti, Flag::InScript, Flag::CannotBlock].into_iter().any(|flag| self.is(flag)) {
            fail!(
                "this command runs in the background, so it cannot be used in MULTI or in a script, \
                 or by a module that does not let it block"
            );
        }
        Ok(())
    }

    /// Makes the caller wait until it is answered through the result. The handler must then return without a reply.
    pub fn block(&self) -> Result<BlockedClient> {
        self.require_blockable()?;
        let context: &Context = self;
        // SAFETY: the context is that of a running command, and its client may be blocked, as was just checked.
        let handle = unsafe { api!(RedisModule_BlockClient)(context.0, Some(send), None, Some(free), 0) };
        Ok(BlockedClient { handle, answer: None })
    }
}

impl BlockedClient {
    /// Unblocks the client, and has the server send it this reply or error.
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

/// The callback that writes the answer to a client that has been unblocked.
unsafe extern "C" fn send(context: *mut RedisModuleCtx, _: *mut *mut RedisModuleString, _: c_int) -> c_int {
    guard(|| {
        // SAFETY: the private data is the boxed answer from `BlockedClient::drop`. The server calls `free` on it only
        // after this callback.
        let answer = unsafe { &*api!(RedisModule_GetBlockedClientPrivateData)(context).cast::<Answer>() };
        let context = Context(context);
        match answer {
            Ok(reply) => reply.write(&mut Resp::new(&context)),
            Err(error) => Resp::new(&context).error(error),
        }
    });
    OK
}

/// The callback that frees an answer, after it has been sent or its client has gone.
unsafe extern "C" fn free(_: *mut RedisModuleCtx, answer: *mut c_void) {
    // SAFETY: the server passes the boxed answer from `BlockedClient::drop`, and does so only once.
    guard(|| drop(unsafe { Box::from_raw(answer.cast::<Answer>()) }));
}
