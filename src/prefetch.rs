//! An ordered, bounded parallel map. It holds the only threads and knows nothing of images.
//!
//! Each job has a one-slot channel, and the consumer reads a queue of them from the front. That
//! gives order and a bound on memory, and no worker ever blocks: a job is only started when its
//! result has a place.

use std::collections::VecDeque;
use std::ops::Range;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, Select, bounded};
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::error::{Error, Result};

/// Threads that last as long as a loader or one of its epochs does.
pub(crate) struct Workers {
    pool: ThreadPool,
    /// Dropped after `pool`, which is what tells the threads to end.
    _threads: JoinOnDrop,
}

struct JoinOnDrop(Vec<JoinHandle<()>>);

impl Drop for JoinOnDrop {
    fn drop(&mut self) {
        for thread in self.0.drain(..) {
            // Jobs catch their own panics, so there is nothing to report.
            let _ = thread.join();
        }
    }
}

impl Workers {
    pub fn new(count: usize) -> Result<Self> {
        let mut threads = JoinOnDrop(Vec::new());
        let pool = ThreadPoolBuilder::new()
            .num_threads(count)
            .spawn_handler(|worker| {
                let name = format!("overlay-{}", worker.index());
                threads.0.push(thread::Builder::new().name(name).spawn(|| worker.run())?);
                Ok(())
            })
            .build()
            .map_err(|error| {
                Error::settings(format!("can't start {count} workers ({error}); ask for fewer"))
            })?;
        Ok(Self { pool, _threads: threads })
    }

    pub fn count(&self) -> usize {
        self.pool.current_num_threads()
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

type Work<T> = dyn Fn(usize, &Cancelled) -> T + Send + Sync;

/// Yields `work(job)` for each job in order, with how long the caller waited for it.
pub(crate) struct Prefetch<T> {
    work: Arc<Work<T>>,
    cancelled: Arc<Cancelled>,
    unstarted: Range<usize>,
    started: VecDeque<Receiver<thread::Result<T>>>,
    /// `None` runs each job on the caller's thread, when it is asked for.
    workers: Option<Arc<Workers>>,
    /// Stays set if a job panics, so that a caller who catches that can't skip the job unawares.
    job_unfinished: bool,
}

impl<T: Send + 'static> Prefetch<T> {
    /// Starts the first `depth` jobs at once.
    pub fn new(workers: Option<Arc<Workers>>, depth: usize, jobs: usize, work: Arc<Work<T>>) -> Self {
        let mut prefetch = Self {
            work,
            cancelled: Arc::default(),
            unstarted: 0..jobs,
            started: VecDeque::new(),
            workers,
            job_unfinished: false,
        };
        for _ in 0..depth.min(jobs) {
            prefetch.start_one();
        }
        prefetch
    }

    fn start_one(&mut self) {
        let Some(workers) = &self.workers else { return };
        let Some(job) = self.unstarted.next() else { return };
        let (sender, receiver) = bounded(1);
        let (work, cancelled) = (self.work.clone(), self.cancelled.clone());
        workers.pool.spawn_fifo(move || {
            if !cancelled.get() {
                // A panic that reached rayon would abort the process. The send fails if the consumer has left.
                let _ = sender.send(panic::catch_unwind(AssertUnwindSafe(|| work(job, &cancelled))));
            }
        });
        self.started.push_back(receiver);
    }

    fn finish_one(&mut self) -> Option<(T, Duration)> {
        let asked = Instant::now();
        let Some(receiver) = self.started.pop_front() else {
            let job = self.unstarted.next()?;
            return Some(((self.work)(job, &self.cancelled), asked.elapsed()));
        };
        let (result, waited) = match receiver.try_recv() {
            Ok(result) => (result, Duration::ZERO),
            Err(_) => (sleep_for(&receiver), asked.elapsed()),
        };
        self.start_one();
        Some((result.unwrap_or_else(|payload| panic::resume_unwind(payload)), waited))
    }
}

/// `recv` would first yield the core a few times, which on a busy machine gives away whole time slices.
fn sleep_for<T>(receiver: &Receiver<T>) -> T {
    let mut select = Select::new();
    select.recv(receiver);
    select.select().recv(receiver).expect("every job answers until it is cancelled")
}

impl<T: Send + 'static> Iterator for Prefetch<T> {
    type Item = (T, Duration);

    fn next(&mut self) -> Option<Self::Item> {
        assert!(!self.job_unfinished, "an earlier batch of this epoch panicked");
        self.job_unfinished = true;
        let item = self.finish_one();
        self.job_unfinished = false;
        item
    }
}

impl<T> Drop for Prefetch<T> {
    fn drop(&mut self) {
        self.cancelled.0.store(true, Ordering::Relaxed);
    }
}
