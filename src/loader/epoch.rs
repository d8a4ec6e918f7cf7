//! The iterator over one epoch, and the counters that it keeps.

use std::fmt;
use std::iter::FusedIterator;
use std::marker::PhantomData;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use super::RawLoader;
use super::batch::{Batch, RawBatch};
use super::job::BatchJob;
use crate::error::{Error, Result};
use crate::order::Steps;
use crate::prefetch::Prefetch;

/// Whether training waits for data, summed over all of a loader's epochs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// The batches that its iterators have delivered.
    pub batches: u64,
    /// The time that they blocked because no batch was ready. With 0 workers, that is all of the work.
    pub waited: Duration,
}

#[derive(Default)]
pub(super) struct Counters {
    batches: AtomicU64,
    waited_nanos: AtomicU64,
}

impl Counters {
    pub fn read(&self) -> Stats {
        Stats {
            batches: self.batches.load(Relaxed),
            waited: Duration::from_nanos(self.waited_nanos.load(Relaxed)),
        }
    }
}

/// An epoch without its element type.
pub(super) struct RawEpoch {
    loader: RawLoader,
    epoch: u64,
    steps: Steps,
    /// The first step that was neither delivered nor skipped.
    next_step: usize,
    /// The workers make every `stride`th batch, as they expect the last skip to be repeated.
    stride: usize,
    jobs: Prefetch<BatchJob>,
    /// The rest of the job that is being handed out.
    ready: std::vec::IntoIter<RawBatch>,
    /// Both last, so that a caller who goes on can't miss a batch unawares.
    error: Option<Error>,
    panicked: bool,
}

impl RawEpoch {
    pub fn start(loader: RawLoader, epoch: u64, steps: Steps) -> Self {
        let (jobs, ready) = (Self::prefetch(&loader, epoch, steps, 0, 1), Vec::new().into_iter());
        Self { loader, epoch, steps, next_step: 0, stride: 1, jobs, ready, error: None, panicked: false }
    }

    fn prefetch(
        loader: &RawLoader,
        epoch: u64,
        steps: Steps,
        first: usize,
        stride: usize,
    ) -> Prefetch<BatchJob> {
        let schedule = loader.schedule.clone();
        let (workers, depth) = (schedule.workers.clone(), schedule.jobs_ahead);
        let pass = loader.pass(epoch, steps, workers.is_some());
        let span = stride.saturating_mul(schedule.batches_per_job);
        let job = move |start: usize| {
            let wanted = (start..steps.count().min(start.saturating_add(span))).step_by(stride);
            BatchJob::new(pass.clone(), wanted, |samples| schedule.piece(samples))
        };
        Prefetch::new(workers, depth, (first..steps.count()).step_by(span).map(job))
    }

    fn remaining(&self) -> usize {
        self.steps.count() - self.next_step
    }

    /// Starts the jobs anew, unless this process's workers are making those steps already.
    fn aim_workers(&mut self, step: usize, stride: usize) {
        if stride != self.stride || (self.ready.len() == 0 && self.jobs.is_inherited()) {
            self.jobs = Self::prefetch(&self.loader, self.epoch, self.steps, step, stride);
            (self.stride, self.ready) = (stride, Vec::new().into_iter());
        }
    }

    fn wait(&mut self, limit: Duration) -> bool {
        if self.panicked || self.error.is_some() || self.remaining() == 0 {
            return true;
        }
        self.aim_workers(self.next_step, 1);
        if self.ready.len() > 0 || self.jobs.wait(Duration::ZERO) {
            return true;
        }
        let asked = Instant::now();
        let is_ready = self.jobs.wait(limit);
        self.loader.counters.waited_nanos.fetch_add(asked.elapsed().as_nanos() as u64, Relaxed);
        is_ready
    }

    fn nth(&mut self, skipped: usize) -> Result<Option<RawBatch>> {
        assert!(!self.panicked, "an earlier batch of this epoch panicked");
        self.error.clone().map_or(Ok(()), Err)?;
        if skipped >= self.remaining() {
            self.next_step = self.steps.count();
            return Ok(None);
        }
        let step = self.next_step + skipped;
        self.aim_workers(step, skipped + 1);
        let counters = &self.loader.counters;
        if self.ready.len() == 0 {
            self.panicked = true;
            let (batches, waited) = self.jobs.next().expect("every step has a job");
            self.panicked = false;
            counters.waited_nanos.fetch_add(waited.as_nanos() as u64, Relaxed);
            self.ready = batches.inspect_err(|error| self.error = Some(error.clone()))?.into_iter();
        }
        counters.batches.fetch_add(1, Relaxed);
        self.next_step = step + 1;
        Ok(self.ready.next())
    }
}

/// The batches of one epoch, in order.
///
/// Workers start on it at once. It doesn't borrow the loader, several can be alive together, and
/// dropping one early stops its work. `nth`, `skip`, `step_by`, `last` and `count` don't draw the
/// batches that they pass over, beyond those that the workers were already making.
///
/// # Panics
///
/// If a transform panics in a worker, `next` panics with the same payload. It also panics with the
/// message of any error that [`try_next`](Self::try_next) would return. Either way every later call
/// panics too: an epoch never just ends short.
#[must_use = "an epoch yields its batches only when iterated"]
pub struct Epoch<T = f32>(RawEpoch, PhantomData<T>);

impl<T> Epoch<T> {
    pub(super) fn new(raw: RawEpoch) -> Self {
        Self(raw, PhantomData)
    }

    /// `next`, for a program that wants an error instead of a panic.
    ///
    /// # Errors
    ///
    /// If a [mapped file has changed](crate::guide::data#mapped-files), or memory has run out.
    pub fn try_next(&mut self) -> Result<Option<Batch<T>>> {
        Ok(self.0.nth(0)?.map(Batch::new))
    }

    /// Waits for the workers for at most `limit`, so that a program can see to signals in between.
    /// After `true`, `next` won't wait for them. With 0 workers it is always `true`, as `next` does the work.
    pub fn wait(&mut self, limit: Duration) -> bool {
        self.0.wait(limit)
    }
}

impl<T> Iterator for Epoch<T> {
    type Item = Batch<T>;

    fn next(&mut self) -> Option<Batch<T>> {
        self.nth(0)
    }

    fn nth(&mut self, skipped: usize) -> Option<Batch<T>> {
        self.0.nth(skipped).unwrap_or_else(|error| panic!("{error}")).map(Batch::new)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.0.remaining(), Some(self.0.remaining()))
    }

    fn count(self) -> usize {
        self.len()
    }

    fn last(mut self) -> Option<Batch<T>> {
        self.nth(self.len().checked_sub(1)?)
    }
}

impl<T> ExactSizeIterator for Epoch<T> {}

impl<T> FusedIterator for Epoch<T> {}

impl<T> fmt::Debug for Epoch<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Epoch").field("remaining", &self.len()).finish_non_exhaustive()
    }
}
