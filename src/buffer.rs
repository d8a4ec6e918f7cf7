//! The memory behind a batch, and the pool that it goes back to.

use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::plan::Sample;

/// A cache line, so that no vector store straddles two.
const ALIGN: usize = 64;

/// Bytes that start on a cache line.
#[derive(Default)]
pub(crate) struct Aligned {
    bytes: Vec<u8>,
    len: usize,
}

impl Aligned {
    /// Keeps the allocation if it is large enough. The contents are left as they are.
    pub fn set_len(&mut self, len: usize) {
        if len > 0 && self.bytes.len() < len + ALIGN {
            // Fresh zeroed pages cost nothing until a worker writes them.
            self.bytes = vec![0; len + ALIGN];
        }
        self.len = len;
    }

    fn start(&self) -> usize {
        self.bytes.as_ptr().align_offset(ALIGN).min(self.bytes.len())
    }

    pub fn get(&self) -> &[u8] {
        &self.bytes[self.start()..][..self.len]
    }

    pub fn get_mut(&mut self) -> &mut [u8] {
        let start = self.start();
        &mut self.bytes[start..][..self.len]
    }
}

#[derive(Default)]
pub(crate) struct Buffers {
    pub images: Aligned,
    pub masks: Aligned,
    pub labels: Vec<u32>,
    pub samples: Vec<Sample>,
}

/// Idle buffers. An empty pool allocates instead of waiting, since users may keep their batches.
pub(crate) struct Pool {
    idle: Mutex<Vec<Buffers>>,
    capacity: usize,
}

impl Pool {
    pub fn new(capacity: usize) -> Self {
        Self { idle: Mutex::default(), capacity }
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Buffers>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Takes the buffers that were used last, as they are the likeliest to be in the cache.
    pub fn take(&self, count: usize) -> Vec<Buffers> {
        let mut taken = Vec::with_capacity(count);
        let mut idle = self.idle();
        let keep = idle.len().saturating_sub(count);
        taken.extend(idle.drain(keep..));
        drop(idle);
        taken.resize_with(count, Buffers::default);
        taken
    }

    pub fn put_back(&self, buffers: Buffers) {
        let mut idle = self.idle();
        if idle.len() < self.capacity {
            idle.push(buffers);
        }
    }
}
