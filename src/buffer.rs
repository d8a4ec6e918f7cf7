//! The memory behind a batch, and the pool that it goes back to.

use std::process;
use std::sync::{Mutex, MutexGuard, PoisonError, TryLockError};

use crate::handover::Images;
use crate::memory::LineBytes;
use crate::plan::Sample;

#[derive(Default)]
pub(crate) struct Buffers {
    pub images: Images,
    pub masks: LineBytes,
    pub labels: Vec<u32>,
    pub samples: Vec<Sample>,
}

/// Idle buffers. An empty pool allocates instead of waiting, since users may keep their batches.
pub(crate) struct Pool {
    idle: Mutex<Vec<Buffers>>,
    capacity: usize,
    batch_size: usize,
    process: u32,
}

impl Pool {
    pub fn new(capacity: usize, batch_size: usize) -> Self {
        Self { idle: Mutex::default(), capacity, batch_size, process: process::id() }
    }

    /// A much smaller batch gets memory of its own, or keeping it would keep a whole buffer.
    fn serves(&self, samples: usize) -> bool {
        2 * samples >= self.batch_size
    }

    fn idle(&self) -> Option<MutexGuard<'_, Vec<Buffers>>> {
        match self.idle.try_lock() {
            Ok(idle) => Some(idle),
            // After a fork, the thread that holds the lock may not exist.
            Err(TryLockError::WouldBlock) if self.process != process::id() => None,
            Err(_) => Some(self.idle.lock().unwrap_or_else(PoisonError::into_inner)),
        }
    }

    /// Buffers for batches of these lengths. Those used last are the likeliest to be in the cache.
    pub fn take(&self, lens: impl Iterator<Item = usize>) -> Vec<Buffers> {
        let mut idle = self.idle();
        lens.map(|len| {
            idle.as_mut().filter(|_| self.serves(len)).and_then(|idle| idle.pop()).unwrap_or_default()
        })
        .collect()
    }

    pub fn put_back(&self, buffers: Buffers) {
        if self.serves(buffers.samples.len())
            && let Some(mut idle) = self.idle()
            && idle.len() < self.capacity
        {
            idle.push(buffers);
        }
    }
}
