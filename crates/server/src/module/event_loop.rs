//! Gives the module *ticks*: time on the main thread, between the server's rounds of serving clients. There is a tick
//! only when one has been asked for, with [`wake`] or [`wake_at`].
//!
//! A tick runs in a timer, because outside a command only a timer makes the server send on what has been replicated.
//! But a timer that is set from within a timer waits a millisecond or more. So `wake` adds a *one-shot*, a callback
//! that the event loop runs once and without delay, and the one-shot sets the timer.

use super::hooks::hooks;
use crate::api::{Context, DETACHED, Locked, guard};
use crate::keys::Keyspace;
use redis_module::raw::{RedisModuleCtx, RedisModuleTimerID};
use std::cell::Cell;
use std::ffi::c_void;
use std::ptr::null_mut;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

/// True from a request for a tick until that tick starts. Further requests meanwhile need not do anything.
static TICK_REQUESTED: AtomicBool = AtomicBool::new(false);
/// The timer that `wake_at` has set, if it has not fired yet: the time that was asked for, and the timer's id.
static ALARM: Locked<Option<(Instant, RedisModuleTimerID)>> = Locked::new(None);

thread_local! {
    /// The context of the running tick. It is null outside a tick, and while `with_tick_keyspace` has lent it out.
    static TICK_CONTEXT: Cell<*mut RedisModuleCtx> = const { Cell::new(null_mut()) };
}

/// Asks for a tick as soon as the clients that are waiting have been served. Any thread may call it.
pub fn wake() {
    if !TICK_REQUESTED.swap(true, Ordering::AcqRel) {
        // SAFETY: any thread may add a one-shot, and this one takes no data.
        unsafe { api!(RedisModule_EventLoopAddOneShot)(Some(set_tick_timer), null_mut()) };
    }
}

/// Asks for a tick at the given time. Only the earliest such request is remembered, so code that still needs a later
/// tick must ask for it again in each tick.
pub fn wake_at(context: &Context, time: Instant) {
    extern "C" fn ring(context: *mut RedisModuleCtx, _: *mut c_void) {
        guard(|| {
            ALARM.with(&Context(context), |alarm| *alarm = None);
            wake();
        });
    }
    let delay = time.saturating_duration_since(Instant::now());
    if delay.is_zero() {
        return wake();
    }
    ALARM.with(context, |alarm| {
        if alarm.is_some_and(|(rings_at, _)| rings_at <= time) {
            return;
        }
        let millis = delay.as_millis() as i64 + 1;
        // SAFETY: the context is valid. The timer that is stopped still exists, since `ring` clears the alarm when its
        // timer fires.
        unsafe {
            if let Some((_, later)) = *alarm {
                api!(RedisModule_StopTimer)(context.0, later, null_mut());
            }
            *alarm = Some((time, api!(RedisModule_CreateTimer)(context.0, millis, Some(ring), null_mut())));
        }
    });
}

/// The one-shot that sets the timer for a tick, with no delay.
extern "C" fn set_tick_timer(_: *mut c_void) {
    // SAFETY: a one-shot runs on the main thread with the server's lock held, and the detached context is never freed.
    guard(|| unsafe {
        api!(RedisModule_CreateTimer)(DETACHED.load(Ordering::Acquire), 0, Some(tick), null_mut())
    });
}

/// The timer's callback, which runs one tick of the module.
extern "C" fn tick(context: *mut RedisModuleCtx, _: *mut c_void) {
    TICK_REQUESTED.swap(false, Ordering::AcqRel);
    TICK_CONTEXT.set(context);
    guard(|| (hooks().tick)(&Context(context)));
    TICK_CONTEXT.set(null_mut());
}

/// Lends the running tick's keyspace to `body`. A job's future gets at keys in this way, since it lives through many
/// ticks and so cannot keep a keyspace across an `await`.
///
/// It panics outside a tick, and if it is called again from within `body`.
pub fn with_tick_keyspace<R>(body: impl FnOnce(&mut Keyspace) -> R) -> R {
    /// The tick's context while it is lent out. Dropping this puts it back, even after a panic.
    struct Loan(*mut RedisModuleCtx);

    impl Drop for Loan {
        fn drop(&mut self) {
            TICK_CONTEXT.set(self.0);
        }
    }

    let loan = Loan(TICK_CONTEXT.replace(null_mut()));
    assert!(!loan.0.is_null(), "the keyspace is lent only during a tick, and to one borrower at a time");
    body(&mut Keyspace(Context(loan.0)))
}
