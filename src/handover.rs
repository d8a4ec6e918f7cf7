//! Gives a batch's values away without a copy, to a `Vec` or a tensor that will free them itself.
//!
//! Such an owner must have allocated the memory, and never gives it back. So each batch that is handed over
//! leaves fresh memory of the same kind in its place, and the workers draw a later batch straight into that.
//! A batch that was drawn into the loader's own memory, as the first few are, is copied instead.

use std::any::Any;
use std::convert::Infallible;
use std::mem;

use crate::element::Element;
use crate::memory::{LineBytes, prefer_huge_pages};

/// Memory that was allocated as its future owner needs it. It starts out unwritten, since zeroing it would
/// cost a fifth of the rate. So all that is read from it must have been copied or drawn first.
pub(crate) trait Foreign: Any + Send + Sync {
    fn bytes(&self) -> &[u8];
    fn bytes_mut(&mut self) -> &mut [u8];
}

impl<T: Element> Foreign for Vec<T> {
    fn bytes(&self) -> &[u8] {
        bytemuck::cast_slice(self)
    }

    fn bytes_mut(&mut self) -> &mut [u8] {
        bytemuck::cast_slice_mut(self)
    }
}

#[expect(unsafe_code, clippy::uninit_vec)]
pub(crate) fn unwritten_vec<T: Element>(bytes: usize) -> Result<Vec<T>, Infallible> {
    let len = bytes / size_of::<T>();
    let mut values = Vec::with_capacity(len);
    // SAFETY: There is room, and `T` needs no drop. The vector only serves as `Foreign` memory, so each value is
    // written before it is read or leaves this crate.
    unsafe { values.set_len(len) };
    Ok(values)
}

/// The values of a batch.
#[derive(Default)]
pub(crate) struct Images {
    own: LineBytes,
    /// Used instead of `own`, with the number of its bytes that the batch fills.
    foreign: Option<(Box<dyn Foreign>, usize)>,
}

impl Images {
    /// `None` if there is no memory.
    pub fn set_len(&mut self, len: usize) -> Option<()> {
        self.foreign = self
            .foreign
            .take()
            .map(|(memory, _)| (memory, len))
            .filter(|(memory, _)| memory.bytes().len() >= len);
        self.own.set_len(if self.foreign.is_some() { 0 } else { len })
    }

    #[inline]
    pub fn get(&self) -> &[u8] {
        self.foreign.as_ref().map_or(self.own.get(), |(memory, len)| &memory.bytes()[..*len])
    }

    #[inline]
    pub fn get_mut(&mut self) -> &mut [u8] {
        self.foreign.as_mut().map_or(self.own.get_mut(), |(memory, len)| &mut memory.bytes_mut()[..*len])
    }

    /// `allocate` gets a number of bytes.
    pub fn copy<M: Foreign, E>(&self, allocate: impl Fn(usize) -> Result<M, E>) -> Result<M, E> {
        let mut copy = allocate(self.get().len()).map(on_huge_pages)?;
        copy.bytes_mut().copy_from_slice(self.get());
        Ok(copy)
    }

    /// As `copy`, but it leaves no values here. After a short batch's values, the result may have zeros.
    pub fn hand_over<M: Foreign, E>(&mut self, allocate: impl Fn(usize) -> Result<M, E>) -> Result<M, E> {
        let capacity = self.foreign.as_ref().map_or(self.own.get(), |(memory, _)| memory.bytes()).len();
        let fresh = Box::new(allocate(capacity).map(on_huge_pages)?);
        let mut drawn = mem::replace(self, Self { own: LineBytes::default(), foreign: Some((fresh, 0)) });
        match drawn.foreign.take_if(|(memory, _)| (&**memory as &dyn Any).is::<M>()) {
            Some((mut memory, len)) => {
                // Saving a tensor writes all of its memory to the file.
                memory.bytes_mut()[len..].fill(0);
                Ok(*(memory as Box<dyn Any>).downcast().expect("it is an `M`"))
            }
            None => drawn.copy(allocate),
        }
    }
}

fn on_huge_pages<M: Foreign>(mut memory: M) -> M {
    prefer_huge_pages(memory.bytes_mut());
    memory
}
