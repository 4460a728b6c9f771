//! Ticks: the module's turns on the main thread, between the server's rounds of serving clients.
//!
//! A tick is a timer, because only timers flush what they replicate. A timer set from a timer waits
//! a millisecond or more, so the next tick is asked for through a one-shot, which does not.

use super::hooks::hooks;
use crate::api::{Context, DETACHED, Locked, guard};
use crate::keys::Keyspace;
use redis_module::raw::{RedisModuleCtx, RedisModuleTimerID};
use std::cell::Cell;
use std::ffi::c_void;
use std::ptr::null_mut;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

static TICK_REQUESTED: AtomicBool = AtomicBool::new(false);
/// The pending alarm: when it rings, and its timer.
static ALARM: Locked<Option<(Instant, RedisModuleTimerID)>> = Locked::new(None);

thread_local! {
    static TICK_CONTEXT: Cell<*mut RedisModuleCtx> = const { Cell::new(null_mut()) };
}

/// Asks for a tick as soon as waiting clients have been served. Any thread may call it.
pub fn wake() {
    if !TICK_REQUESTED.swap(true, Ordering::AcqRel) {
        // SAFETY: one-shots may be added from any thread.
        unsafe { api!(RedisModule_EventLoopAddOneShot)(Some(set_tick_timer), null_mut()) };
    }
}

/// Asks for a tick at this time, unless one has been asked for that is no later.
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
        // SAFETY: the context is valid, and the timer that is stopped has not rung.
        unsafe {
            if let Some((_, later)) = *alarm {
                api!(RedisModule_StopTimer)(context.0, later, null_mut());
            }
            *alarm = Some((time, api!(RedisModule_CreateTimer)(context.0, millis, Some(ring), null_mut())));
        }
    });
}

extern "C" fn set_tick_timer(_: *mut c_void) {
    // SAFETY: a one-shot runs on the main thread with the lock held, and the context is never freed.
    guard(|| unsafe {
        api!(RedisModule_CreateTimer)(DETACHED.load(Ordering::Acquire), 0, Some(tick), null_mut())
    });
}

extern "C" fn tick(context: *mut RedisModuleCtx, _: *mut c_void) {
    TICK_REQUESTED.swap(false, Ordering::AcqRel);
    TICK_CONTEXT.set(context);
    guard(|| (hooks().tick)(&Context(context)));
    TICK_CONTEXT.set(null_mut());
}

/// Lends the running tick's keyspace to a future, which cannot keep one across an `await`.
pub fn with_tick_keyspace<R>(body: impl FnOnce(&mut Keyspace) -> R) -> R {
    /// Gives the context back, also after a panic.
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
