//! Makes Rust allocate through the server's allocator, so that `used_memory` and `maxmemory` count the module's memory.

use redis_module::raw;
use std::alloc::{GlobalAlloc, Layout, System};

/// The alignment, in bytes, that the server's allocator guarantees however the server was built.
pub(crate) const WORD: usize = 8;

/// The global allocator. It uses the server's allocator, or the system's in a process that is not a server, such as a
/// unit test. No process uses both, because the module's entry point binds the API before anything allocates.
///
/// A value that needs more alignment than [`WORD`] gets a larger block, and starts at an aligned address inside it. The
/// block's own address is kept in the word before the value, where `dealloc` finds it.
struct ServerAllocator;

#[global_allocator]
static ALLOCATOR: ServerAllocator = ServerAllocator;

// SAFETY: every block is as large and as aligned as was asked, and is returned to the allocator that made it.
unsafe impl GlobalAlloc for ServerAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the API's function pointers are written once, before the module starts any thread. The server's block
        // is aligned to a word, so rounding its address up skips at least one word, which is room for the block's
        // address, and at most the `align` bytes that were added to its size.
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
        // SAFETY: `ptr` came from `alloc` with this layout. So if the layout needs more alignment than a word, the word
        // before `ptr` holds the address of the server's block.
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
