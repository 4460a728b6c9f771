//! Active defragmentation: the server says which allocations to move, and how long to work.

use super::data_type::DataType;
use crate::api::{OK, WORD, guard, is_over_maxmemory};
use reco_base::mover::Mover;
use reco_base::record::Stored;
use redis_module::raw::{RedisModuleDefragCtx, RedisModuleString};
use std::ffi::{c_int, c_ulong, c_void};
use std::ptr::{self, NonNull};

/// Steps between two looks at the clock.
const STEPS_AT_A_TIME: u32 = 16;
/// The server's default for the largest value that it defragments in one go.
const MOST_ALLOCATIONS_IN_ONE_GO: usize = 1000;

struct Defrag(*mut RedisModuleDefragCtx);

impl Defrag {
    /// Gives the new address if the server has moved the block, and freed the old one.
    ///
    /// # Safety
    /// `block` is a whole allocation for `count` values, or else they take no bytes.
    unsafe fn relocate<T>(&mut self, block: *mut T, count: usize) -> Option<*mut T> {
        // An over-aligned value does not start where the server's block does.
        if count == 0 || size_of::<T>() == 0 || align_of::<T>() > WORD {
            return None;
        }
        // SAFETY: our allocator took the block from the server's.
        let moved = unsafe { api!(RedisModule_DefragAlloc)(self.0, block.cast()) };
        NonNull::new(moved).map(|moved| moved.as_ptr().cast())
    }
}

impl Mover for Defrag {
    fn vec<T>(&mut self, vec: &mut Vec<T>) {
        let (len, capacity) = (vec.len(), vec.capacity());
        // SAFETY: the new block is as large and has the same bytes. The old vector is not dropped.
        unsafe {
            if let Some(moved) = self.relocate(vec.as_mut_ptr(), capacity) {
                ptr::write(vec, Vec::from_raw_parts(moved, len, capacity));
            }
        }
    }

    fn boxed<T>(&mut self, boxed: &mut Box<T>) {
        // SAFETY: as for a vector.
        unsafe {
            if let Some(moved) = self.relocate(&raw mut **boxed, 1) {
                ptr::write(boxed, Box::from_raw(moved));
            }
        }
    }
}

/// Gives 1 if there is more to do, from the step that it has left in the cursor.
pub(crate) unsafe extern "C" fn defrag<T: DataType>(
    context: *mut RedisModuleDefragCtx,
    _key: *mut RedisModuleString,
    value: *mut *mut c_void,
) -> c_int {
    let work = || {
        // SAFETY: the server passes the place of a boxed `T::Value`, which nothing else uses meanwhile.
        let value = unsafe { &mut *value.cast::<Box<T::Value>>() };
        let mut cursor: c_ulong = 0;
        // SAFETY: the context is valid. It has a cursor only if the server takes the value for a large one.
        let can_pause = unsafe { api!(RedisModule_DefragCursorGet)(context, &mut cursor) } == OK;
        // Over maxmemory, the server is told that even a large value is small.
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
                // SAFETY: the same.
                return unsafe { api!(RedisModule_DefragCursorSet)(context, step.into()) } == OK;
            }
        }
        false
    };
    guard(work).unwrap_or(false).into()
}
