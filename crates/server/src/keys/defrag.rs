//! Takes part in the server's active defragmentation. A value offers its allocations one by one, and the server decides
//! which of them to move and when to pause.

use super::data_type::DataType;
use crate::api::{OK, WORD, guard, is_over_maxmemory};
use reco_base::mover::Mover;
use reco_base::record::Stored;
use redis_module::raw::{RedisModuleDefragCtx, RedisModuleString};
use std::ffi::{c_int, c_ulong, c_void};
use std::ptr::{self, NonNull};

/// How many steps of defragmentation are taken before the server is asked again whether the time is up.
const STEPS_AT_A_TIME: u32 = 16;
/// The size, in allocations, up to which the server by default defragments a value without a pause.
const MOST_ALLOCATIONS_IN_ONE_GO: usize = 1000;

/// The [`Mover`] that offers each allocation to the server's defragmenter.
struct Defrag(*mut RedisModuleDefragCtx);

impl Defrag {
    /// Offers one allocation to the server. Returns the new address if the server has moved the bytes, in which case it
    /// has also freed the old block.
    ///
    /// # Safety
    /// `block` must be the start of an allocation for `count` values of `T`, unless those values take no bytes.
    unsafe fn relocate<T>(&mut self, block: *mut T, count: usize) -> Option<*mut T> {
        // Values that take no bytes have no block. A value with more alignment than a word does not start where the
        // server's block does.
        if count == 0 || size_of::<T>() == 0 || align_of::<T>() > WORD {
            return None;
        }
        // SAFETY: the global allocator took this block from the server's allocator, and `block` is its start.
        let moved = unsafe { api!(RedisModule_DefragAlloc)(self.0, block.cast()) };
        NonNull::new(moved).map(|moved| moved.as_ptr().cast())
    }
}

impl Mover for Defrag {
    fn vec<T>(&mut self, vec: &mut Vec<T>) {
        let (len, capacity) = (vec.len(), vec.capacity());
        // SAFETY: the vector's buffer is one allocation for `capacity` values. The new block is as large, and has the
        // same bytes. `ptr::write` does not drop the old vector, whose buffer the server has freed.
        unsafe {
            if let Some(moved) = self.relocate(vec.as_mut_ptr(), capacity) {
                ptr::write(vec, Vec::from_raw_parts(moved, len, capacity));
            }
        }
    }

    fn boxed<T>(&mut self, boxed: &mut Box<T>) {
        // SAFETY: the box is one allocation for one value, and the new block has the same bytes. `ptr::write` does not
        // drop the old box, whose block the server has freed.
        unsafe {
            if let Some(moved) = self.relocate(&raw mut **boxed, 1) {
                ptr::write(boxed, Box::from_raw(moved));
            }
        }
    }
}

/// The callback with which the server has one value defragmented. It returns 0 when it is done with the value. If the
/// time runs out first, it saves the number of the next step in the server's cursor and returns 1, and the server calls
/// again later.
pub(crate) unsafe extern "C" fn defrag<T: DataType>(
    context: *mut RedisModuleDefragCtx,
    _key: *mut RedisModuleString,
    value: *mut *mut c_void,
) -> c_int {
    let work = || {
        // SAFETY: the server passes the address of its pointer to the value. That pointer is a `Box<T::Value>`, which
        // nothing else uses during this callback.
        let value = unsafe { &mut *value.cast::<Box<T::Value>>() };
        let mut cursor: c_ulong = 0;
        // SAFETY: the context is valid. The call fails, harmlessly, unless the server regards the value as large and so
        // keeps a cursor for it.
        let can_pause = unsafe { api!(RedisModule_DefragCursorGet)(context, &mut cursor) } == OK;
        // Over maxmemory, `reported_effort` tells the server that even a large value is small, and the server then
        // allows no pause. Such a value is skipped, since doing all of it at once would take too long.
        if !can_pause && is_over_maxmemory() && value.allocations() > MOST_ALLOCATIONS_IN_ONE_GO {
            return false;
        }
        let mut mover = Defrag(context);
        let mut step = cursor as u32;
        if step == 0 {
            mover.boxed(value);
        }
        while value.defragment(step, &mut mover) {
            step += 1;
            // SAFETY: the context is valid.
            let is_time_up = || unsafe { api!(RedisModule_DefragShouldStop)(context) } != 0;
            if step.is_multiple_of(STEPS_AT_A_TIME) && is_time_up() {
                // SAFETY: the context is valid.
                return unsafe { api!(RedisModule_DefragCursorSet)(context, step.into()) } == OK;
            }
        }
        false
    };
    guard(work).unwrap_or(false).into()
}
