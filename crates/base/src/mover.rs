//! The trait through which a value offers its allocations for defragmentation, without knowing the server.

use smallvec::{Array, SmallVec};

/// A defragmenter. Each method is offered one allocation, and moves it to another address if that helps the allocator.
/// The content stays the same, and allocations that the content points to must be offered separately.
pub trait Mover {
    fn vec<T>(&mut self, vec: &mut Vec<T>);

    fn boxed<T>(&mut self, boxed: &mut Box<T>);

    fn slice<T>(&mut self, slice: &mut Box<[T]>) {
        let mut vec = std::mem::take(slice).into_vec();
        self.vec(&mut vec);
        *slice = vec.into_boxed_slice();
    }

    fn small_vec<A: Array>(&mut self, small: &mut SmallVec<A>) {
        if small.spilled() {
            let mut vec = std::mem::take(small).into_vec();
            self.vec(&mut vec);
            *small = SmallVec::from_vec(vec);
        }
    }
}
