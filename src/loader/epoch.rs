//! The iterator over one epoch, and the counters that it keeps.

use std::fmt;
use std::iter::FusedIterator;
use std::marker::PhantomData;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use super::batch::{Batch, RawBatch};
use super::stream::Stream;
use crate::image::Element;
use crate::order::Steps;
use crate::prefetch::{Cancelled, Prefetch, Workers};

/// The samples in one unit of work. Smaller batches are made several at a time and larger ones in
/// pieces, so that the cost of handing work over doesn't depend on the batch size.
const JOB_SAMPLES: usize = 256;
/// Bytes are made faster than floats, so a job takes more of them.
const MIN_JOB_BYTES: usize = 1536 << 10;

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

/// Who makes the batches, and how far ahead.
#[derive(Clone)]
pub(super) struct Schedule {
    pub workers: Option<Arc<Workers>>,
    pub batches_per_job: usize,
    pub jobs_ahead: usize,
    pub counters: Arc<Counters>,
}

impl Schedule {
    /// The default depth's limit, unless that is fewer than two batches.
    const MAX_BYTES_AHEAD: usize = 64 << 20;

    pub fn new(
        workers: Option<Workers>,
        prefetch: Option<usize>,
        batch_size: usize,
        sample_bytes: usize,
    ) -> Self {
        // Enough waiting jobs to keep the workers busy, but no more: fewer buffers stay in the cache.
        let jobs = (3 * workers.as_ref().map_or(0, Workers::count)).div_ceil(2);
        let job_batches = (JOB_SAMPLES.max(MIN_JOB_BYTES / sample_bytes) / batch_size).max(1);
        let depth = prefetch.unwrap_or(
            (jobs * job_batches).min((Self::MAX_BYTES_AHEAD / (batch_size * sample_bytes)).max(2)),
        );
        let batches_per_job = depth.checked_div(jobs).map_or(1, |share| share.clamp(1, job_batches));
        Self {
            workers: workers.map(Arc::new),
            batches_per_job,
            jobs_ahead: depth / batches_per_job,
            counters: Arc::default(),
        }
    }

    /// The most buffers in use at once: those ahead, the job being handed out, and a batch held.
    pub fn buffers(&self) -> usize {
        self.jobs_ahead.saturating_add(1).saturating_mul(self.batches_per_job).saturating_add(1)
    }
}

/// Makes the batches of a run of steps.
pub(super) fn make_batches(
    stream: &Arc<Stream>,
    epoch: u64,
    steps: &Steps,
    wanted: Range<usize>,
    piece: Option<usize>,
    cancelled: &Cancelled,
) -> Vec<RawBatch> {
    let positions = wanted.clone().map(|step| steps.batch(step));
    let mut batches: Vec<_> = positions.zip(stream.pool.take(wanted.len())).collect();
    stream.fill(&stream.planner.epoch(epoch), &mut batches, piece, cancelled);
    let finish = |(step, (_, buffers))| {
        // Samples that `drop_last` left out don't come back in a resumed run.
        let next_position =
            if step + 1 == steps.count() { stream.planner.epoch_len } else { steps.boundary(step + 1) };
        RawBatch { buffers, stream: stream.clone(), epoch, next_position }
    };
    wanted.zip(batches).map(finish).collect()
}

/// An epoch without its element type.
pub(super) struct RawEpoch {
    jobs: Prefetch<Vec<RawBatch>>,
    ready: std::vec::IntoIter<RawBatch>,
    remaining: usize,
    counters: Arc<Counters>,
}

impl RawEpoch {
    pub fn start(stream: &Arc<Stream>, schedule: &Schedule, epoch: u64, steps: Steps) -> Self {
        let Schedule { workers, batches_per_job, jobs_ahead, counters } = schedule.clone();
        let (stream, piece) = (stream.clone(), workers.is_some().then_some(JOB_SAMPLES));
        let work = move |job: usize, cancelled: &Cancelled| {
            let first = job * batches_per_job;
            make_batches(
                &stream,
                epoch,
                &steps,
                first..steps.count().min(first + batches_per_job),
                piece,
                cancelled,
            )
        };
        let jobs =
            Prefetch::new(workers, jobs_ahead, steps.count().div_ceil(batches_per_job), Arc::new(work));
        Self { jobs, ready: Vec::new().into_iter(), remaining: steps.count(), counters }
    }

    fn next(&mut self) -> Option<RawBatch> {
        if self.ready.len() == 0 {
            let (batches, waited) = self.jobs.next()?;
            self.counters.waited_nanos.fetch_add(waited.as_nanos() as u64, Relaxed);
            self.ready = batches.into_iter();
        }
        self.counters.batches.fetch_add(1, Relaxed);
        self.remaining -= 1;
        self.ready.next()
    }
}

/// The batches of one epoch, in order.
///
/// Workers start on it at once. It doesn't borrow the loader, several can be alive together, and
/// dropping one early stops its work.
///
/// # Panics
///
/// If a transform panics in a worker, `next` panics with the same payload, and then on every later
/// call. An epoch never just ends short.
#[must_use = "an epoch yields its batches only when iterated"]
pub struct Epoch<T: Element>(RawEpoch, PhantomData<T>);

impl<T: Element> Epoch<T> {
    pub(super) fn new(raw: RawEpoch) -> Self {
        Self(raw, PhantomData)
    }
}

impl<T: Element> Iterator for Epoch<T> {
    type Item = Batch<T>;

    fn next(&mut self) -> Option<Batch<T>> {
        self.0.next().map(Batch::new)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.0.remaining, Some(self.0.remaining))
    }
}

impl<T: Element> ExactSizeIterator for Epoch<T> {}

impl<T: Element> FusedIterator for Epoch<T> {}

impl<T: Element> fmt::Debug for Epoch<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Epoch").field("remaining", &self.0.remaining).finish_non_exhaustive()
    }
}
