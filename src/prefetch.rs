//! Runs jobs ahead of a consumer, and hands over their results in order. It knows nothing of images.
//!
//! Each job has a channel with one slot, and the consumer reads a queue of them from the front. That
//! gives order and a bound on memory, and no worker ever blocks: a job is only started when its
//! result has a place.

use std::any::Any;
use std::collections::VecDeque;
use std::panic::{self, AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use std::{iter, mem, process, thread};

use crate::error::Result;
use crate::workers::Workers;

/// Work that several threads can share.
pub(crate) trait Job: Send + Sync + Sized + 'static {
    type Output: Send;

    /// How many threads it can keep busy.
    fn width(&self) -> usize;

    /// Takes parts of the job until none is left. Each thread that joins in calls it once.
    fn work(&self, cancelled: &Cancelled);

    /// Called by the last thread to stop working.
    fn finish(self) -> Result<Self::Output>;

    /// Does all of it on this thread.
    fn run(self) -> Result<Self::Output> {
        self.work(&Cancelled::default());
        self.finish()
    }
}

/// Set once nobody wants the results, so that a long job can stop early.
#[derive(Default)]
pub(crate) struct Cancelled(AtomicBool);

impl Cancelled {
    pub fn get(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

/// A job's own result, or the panic that ended it.
type Outcome<J> = thread::Result<Result<<J as Job>::Output>>;

/// A channel for one value. Crossbeam's wakes the receiver while it still holds a lock. On a shared core the
/// receiver then runs into that lock and goes back to sleep, which costs two more switches between threads.
struct OneSlot<T> {
    value: Mutex<Option<T>>,
    filled: Condvar,
}

impl<T> OneSlot<T> {
    fn send(&self, value: T) {
        *self.value.lock().unwrap_or_else(PoisonError::into_inner) = Some(value);
        self.filled.notify_one();
    }

    /// The slot, once it is filled or `limit` has passed.
    fn wait(&self, limit: Duration) -> MutexGuard<'_, Option<T>> {
        let slot = self.value.lock().unwrap_or_else(PoisonError::into_inner);
        let waited = self.filled.wait_timeout_while(slot, limit, |slot| slot.is_none());
        waited.unwrap_or_else(PoisonError::into_inner).0
    }
}

struct Started<J: Job> {
    job: J,
    cancelled: Arc<Cancelled>,
    panic: Mutex<Option<Box<dyn Any + Send>>>,
    outcome: Arc<OneSlot<Outcome<J>>>,
}

impl<J: Job> Started<J> {
    fn join_in(self: Arc<Self>) {
        if self.cancelled.get() {
            return;
        }
        if let Err(payload) = catch_unwind(AssertUnwindSafe(|| self.job.work(&self.cancelled))) {
            self.panic.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert(payload);
        }
        if let Some(Self { job, panic, outcome, .. }) = Arc::into_inner(self) {
            let panic = panic.into_inner().unwrap_or_else(PoisonError::into_inner);
            outcome.send(panic.map_or_else(|| catch_unwind(AssertUnwindSafe(|| job.finish())), Err));
        }
    }
}

/// Yields each job's result in order, with how long the caller waited for it.
pub(crate) struct Prefetch<J: Job> {
    unstarted: Box<dyn Iterator<Item = J> + Send + Sync>,
    started: VecDeque<Arc<OneSlot<Outcome<J>>>>,
    cancelled: Arc<Cancelled>,
    /// `None` runs each job on the caller's thread, when it is asked for.
    workers: Option<Arc<Workers>>,
    process: u32,
}

impl<J: Job> Prefetch<J> {
    /// Starts the first `depth` jobs at once.
    pub fn new(
        workers: Option<Arc<Workers>>,
        depth: usize,
        jobs: impl ExactSizeIterator<Item = J> + Send + Sync + 'static,
    ) -> Self {
        let depth = depth.min(jobs.len());
        let mut prefetch = Self {
            unstarted: Box::new(jobs),
            started: VecDeque::new(),
            cancelled: Arc::default(),
            workers,
            process: process::id(),
        };
        (0..depth).for_each(|_| prefetch.start_one());
        prefetch
    }

    /// Whether a fork has cut this off from its workers. It must then only be dropped.
    pub fn is_inherited(&self) -> bool {
        self.process != process::id()
    }

    /// Whether the next result is there within `limit`, or needs no worker.
    pub fn wait(&self, limit: Duration) -> bool {
        self.started.front().is_none_or(|outcome| outcome.wait(limit).is_some())
    }

    fn start_one(&mut self) {
        let Some(workers) = &self.workers else { return };
        let Some(job) = self.unstarted.next() else { return };
        let outcome = Arc::new(OneSlot { value: Mutex::new(None), filled: Condvar::new() });
        self.started.push_back(outcome.clone());
        let queue = match workers.queue() {
            Ok(queue) => queue,
            Err(error) => return outcome.send(Ok(Err(error))),
        };
        let width = job.width().min(workers.count());
        let started = Started { job, cancelled: self.cancelled.clone(), panic: Mutex::default(), outcome };
        for started in iter::repeat_n(Arc::new(started), width) {
            queue.send(Box::new(|| started.join_in())).expect("workers outlive their queue");
        }
    }
}

impl<J: Job> Iterator for Prefetch<J> {
    type Item = (Result<J::Output>, Duration);

    /// A job's panic goes on in the caller.
    fn next(&mut self) -> Option<Self::Item> {
        let asked = Instant::now();
        let Some(slot) = self.started.pop_front() else {
            return Some((self.unstarted.next()?.run(), asked.elapsed()));
        };
        let ready = slot.wait(Duration::ZERO).take();
        let (outcome, waited) = match ready {
            Some(outcome) => (outcome, Duration::ZERO),
            None => (slot.wait(Duration::MAX).take().expect("the wait has no end"), asked.elapsed()),
        };
        self.start_one();
        Some((outcome.unwrap_or_else(|payload| panic::resume_unwind(payload)), waited))
    }
}

impl<J: Job> Drop for Prefetch<J> {
    fn drop(&mut self) {
        self.cancelled.0.store(true, Ordering::Relaxed);
        if self.is_inherited() {
            // A worker may have been halfway through filling a slot, which then isn't safe to drop.
            mem::forget(mem::take(&mut self.started));
        }
    }
}
