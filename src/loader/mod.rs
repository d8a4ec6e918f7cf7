//! Joins the sources, the order, the plans, the kernel and the workers.
//!
//! The public types are generic over the element only on the surface. Each wraps a `Raw` twin that
//! does the work and is compiled in this crate.

mod batch;
mod builder;
mod epoch;
mod job;
mod schedule;
mod settings;
#[cfg(feature = "burn")]
mod slice;
mod stream;

use std::fmt;
use std::marker::PhantomData;
use std::sync::{Arc, Mutex};

pub use batch::Batch;
pub use builder::LoaderBuilder;
use epoch::{Counters, RawEpoch};
pub use epoch::{Epoch, Stats};
use job::{BatchJob, Pass};
use schedule::Schedule;
use stream::Stream;

use crate::buffer::Pool;
use crate::checkpoint::Checkpoint;
use crate::error::{Error, ErrorKind, Result, ensure};
use crate::kernel::InstructionSet;
use crate::order::{Batching, Shard, Steps};
use crate::plan::Column;
use crate::prefetch::Job;
use crate::recipe::Recipe;
use crate::source::Digits;

#[derive(Clone)]
pub(crate) struct RawLoader {
    pub stream: Arc<Stream>,
    pub batching: Batching,
    /// The steps of a whole epoch.
    steps: Steps,
    schedule: Schedule,
    pool: Arc<Pool>,
    counters: Arc<Counters>,
}

impl RawLoader {
    fn new(stream: Stream, batching: Batching, steps: Steps, schedule: Schedule) -> Self {
        let pool = Arc::new(Pool::new(schedule.buffers(), steps.batch(0).len()));
        Self { stream: Arc::new(stream), batching, steps, schedule, pool, counters: Arc::default() }
    }

    fn pass(&self, epoch: u64, steps: Steps, runs_ahead: bool) -> Arc<Pass> {
        let checked = runs_ahead.then(Mutex::default);
        Arc::new(Pass { stream: self.stream.clone(), pool: self.pool.clone(), epoch, steps, checked })
    }
}

/// Streams batches of `T`, which is `u8` or `f32`.
///
/// Clones share the workers, which end when the last clone and the last epoch are dropped.
#[derive(Clone)]
pub struct Loader<T = f32>(pub(crate) RawLoader, PhantomData<T>);

impl Loader {
    /// Starts the settings for a loader of these digits.
    pub fn builder(digits: Digits) -> LoaderBuilder {
        LoaderBuilder::new(digits)
    }
}

impl<T> Loader<T> {
    fn new(raw: RawLoader) -> Self {
        Self(raw, PhantomData)
    }

    /// The batches of an epoch. The same number always gives the same ones.
    pub fn epoch(&self, epoch: u64) -> Epoch<T> {
        self.start(epoch, self.0.steps)
    }

    /// The rest of the checkpoint's epoch, which after its last batch is nothing. The batch size,
    /// shard, workers, type and layout may all have changed.
    ///
    /// # Errors
    ///
    /// If this loader would draw other pictures, or what remains can't be dealt evenly to the ranks.
    pub fn resume(&self, checkpoint: &Checkpoint) -> Result<Epoch<T>> {
        let RawLoader { stream, batching, .. } = &self.0;
        if let Some(differences) = checkpoint.fingerprint.differences(&stream.fingerprint()?) {
            return Err(Error::new(
                ErrorKind::Checkpoint,
                format!(
                    "the checkpoint is of another stream: {differences}. Restore that, or start an epoch afresh"
                ),
            ));
        }
        let remaining = checkpoint.position..stream.planner.epoch_len;
        Ok(self.start(checkpoint.epoch, Steps::new(remaining, *batching)?))
    }

    /// The checkpoint at any position of an epoch: 0 for its start, or a batch's
    /// [`next_position`](Batch::next_position). The first call for a source hashes all its data.
    ///
    /// # Errors
    ///
    /// If the position is past the epoch's end, or a [mapped file has changed](crate::guide::data#mapped-files).
    pub fn checkpoint(&self, epoch: u64, position: usize) -> Result<Checkpoint> {
        let len = self.0.stream.planner.epoch_len;
        ensure!(position <= len, Settings, "there is no position {position}; write one from 0 to {len}");
        Ok(Checkpoint { epoch, position, fingerprint: self.0.stream.fingerprint()? })
    }

    /// One batch of an epoch, made on this thread without those before it. `None` past the last.
    ///
    /// # Panics
    ///
    /// As an [`Epoch`] does.
    pub fn batch(&self, epoch: u64, step: usize) -> Option<Batch<T>> {
        (step < self.batches_per_epoch()).then(|| self.make(epoch, &self.0.steps, step))
    }

    /// One sample as a batch of one, made on this thread. The position counts over all ranks.
    /// `None` past the end of the epoch.
    ///
    /// # Panics
    ///
    /// As an [`Epoch`] does.
    pub fn sample(&self, epoch: u64, position: usize) -> Option<Batch<T>> {
        let singly = Batching { batch_size: 1, drop_last: false, shard: Shard::default() };
        let steps =
            Steps::new(0..self.0.stream.planner.epoch_len, singly).expect("one rank can take any length");
        (position < steps.count()).then(|| self.make(epoch, &steps, position))
    }

    /// The batches in each epoch, which is the same on every rank.
    pub fn batches_per_epoch(&self) -> usize {
        self.0.steps.count()
    }

    /// The samples that this rank gets in each epoch.
    pub fn samples_per_epoch(&self) -> usize {
        self.0.steps.samples()
    }

    /// The recipe, with `shuffle` filled in, so that it gives these pictures through any interface.
    pub fn recipe(&self) -> &Recipe {
        &self.0.stream.planner.recipe
    }

    /// The number of classes that labels come from, after any `label_map`.
    pub fn class_count(&self) -> usize {
        self.0.stream.planner.labels.class_count
    }

    /// The name of each class, by label. Empty if the digits have none, or there is a `label_map`.
    pub fn class_names(&self) -> &[String] {
        if self.recipe().label_map.is_some() { &[] } else { self.0.stream.planner.digits.class_names() }
    }

    /// The fields of [`Sample`](crate::Sample) that this loader uses, as in `samples.csv`.
    pub fn columns(&self) -> Vec<Column> {
        self.0.stream.planner.columns()
    }

    /// The batches delivered and the time spent waiting for them, so far.
    pub fn stats(&self) -> Stats {
        self.0.counters.read()
    }

    /// The number of worker threads.
    pub fn workers(&self) -> usize {
        self.0.schedule.workers()
    }

    /// The instruction set that the kernel runs on.
    pub fn instruction_set(&self) -> InstructionSet {
        self.0.stream.renderer.kernel.instruction_set()
    }

    fn start(&self, epoch: u64, steps: Steps) -> Epoch<T> {
        Epoch::new(RawEpoch::start(self.0.clone(), epoch, steps))
    }

    fn make(&self, epoch: u64, steps: &Steps, step: usize) -> Batch<T> {
        let job = BatchJob::new(self.0.pass(epoch, *steps, false), (step..step + 1).step_by(1), |all| all);
        Batch::new(job.run().unwrap_or_else(|error| panic!("{error}")).remove(0))
    }
}

impl<T> fmt::Debug for Loader<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Loader")
            .field("samples_per_epoch", &self.samples_per_epoch())
            .field("batches_per_epoch", &self.batches_per_epoch())
            .field("workers", &self.workers())
            .finish_non_exhaustive()
    }
}
