//! Routes the heap through the server, so that `used_memory` and `maxmemory` count it.

use redis_module::raw;
use std::alloc::{GlobalAlloc, Layout, System};

/// The alignment that the server's allocator gives in every build.
pub(crate) const WORD: usize = 8;

/// Uses the server's allocator, or the system's in a process that is no server, as in unit tests.
/// The two never mix: the module's entry binds the API before anything allocates.
struct ServerAllocator;

#[global_allocator]
static ALLOCATOR: ServerAllocator = ServerAllocator;

// SAFETY: blocks are as large and as aligned as asked, and each returns to the allocator that made it.
unsafe impl GlobalAlloc for ServerAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the API pointers are written once, before any thread of ours exists. A block is
        // word-aligned, so rounding up skips from one word to `align` bytes, which it was padded by.
        unsafe {
            let Some(alloc) = raw::RedisModule_Alloc else { return System.alloc(layout) };
            if layout.align() <= WORD {
                return alloc(layout.size()).cast();
            }
            let block = alloc(layout.size() + layout.align()).cast::<u8>();
            let aligned = block.add(layout.align() - block.addr() % layout.align());
            aligned.cast::<*mut u8>().sub(1).write(block);
            aligned
        }
    }

    unsafe fn dealloc(&self, ptr: *mut u8, layout: Layout) {
        // SAFETY: `ptr` came from `alloc` with this layout, so if over-aligned it follows its
        // block's address.
        unsafe {
            let Some(free) = raw::RedisModule_Free else { return System.dealloc(ptr, layout) };
            let block = if layout.align() <= WORD { ptr } else { ptr.cast::<*mut u8>().sub(1).read() };
            free(block.cast());
        }
    }

    unsafe fn realloc(&self, ptr: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: `ptr` came from `alloc` with `layout`; the caller vouches that `size` suits its alignment.
        unsafe {
            let Some(realloc) = raw::RedisModule_Realloc else { return System.realloc(ptr, layout, size) };
            if layout.align() <= WORD {
                return realloc(ptr.cast(), size).cast();
            }
            let moved = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
            moved.copy_from_nonoverlapping(ptr, layout.size().min(size));
            self.dealloc(ptr, layout);
            moved
        }
    }
}
