//! Who makes the batches, in what portions, and how far ahead.
//!
//! A *job* is one batch or several, handed over together. A *piece* is the run of samples that a worker
//! takes at a time: several small batches, or part of a large one. It is sized in bytes, so that the
//! cost of handing work over depends on neither the batch size nor the canvas.

use std::hint::black_box;
use std::num::NonZero;
use std::sync::Arc;

use crate::error::{Result, ensure};
use crate::plan::Sample;
use crate::workers::Workers;

const MAX_WORKERS: usize = 1024;
const MAX_PREFETCH: usize = 1 << 20;

/// The output in one piece: 256 samples of 32×32 floats, or a fifth of a millisecond.
const PIECE_BYTES: usize = 3 << 20;
/// Bytes are smaller than floats, but little quicker to make, so a piece has at most this many values.
const PIECE_VALUES: usize = PIECE_BYTES / 2;
/// The default depth's limit, unless that is fewer than two batches.
const MAX_BYTES_AHEAD: usize = 64 << 20;

/// How large a loader's batches are.
#[derive(Clone, Copy)]
pub(super) struct Workload {
    pub batch_size: usize,
    pub batches_per_epoch: usize,
    pub sample_values: usize,
    /// With its mask, if there is one.
    pub sample_bytes: usize,
}

#[derive(Clone)]
pub(super) struct Schedule {
    pub workers: Option<Arc<Workers>>,
    pub batches_per_job: usize,
    pub jobs_ahead: usize,
    piece: usize,
}

impl Schedule {
    /// Checks the two settings, starts the workers, and makes sure that there is memory for their batches.
    pub fn new(workers: Option<usize>, prefetch: Option<usize>, workload: Workload) -> Result<Self> {
        let cores = || std::thread::available_parallelism().map_or(1, NonZero::get);
        let count = workers.unwrap_or_else(|| cores().min(4));
        ensure!(count <= MAX_WORKERS, Settings, "{count} workers are too many; write at most {MAX_WORKERS}");

        let Workload { batch_size, sample_values, sample_bytes, .. } = workload;
        let piece = (PIECE_BYTES / sample_bytes).min(PIECE_VALUES / sample_values).max(1);
        let full_job = (piece / batch_size).max(1);
        // Enough to keep the workers busy, but no more: fewer buffers stay in the cache.
        let jobs = (3 * count).div_ceil(2);
        let (batches_per_job, jobs_ahead) = match prefetch {
            _ if count == 0 => (1, 0),
            None => {
                let batches = MAX_BYTES_AHEAD / batch_size.saturating_mul(sample_bytes);
                (full_job, jobs.min(batches / full_job).max(2))
            }
            Some(depth) => {
                ensure!(
                    (1..=MAX_PREFETCH).contains(&depth),
                    Settings,
                    "prefetch is {depth}; write a number from 1 to {MAX_PREFETCH}, or 0 workers to make nothing ahead"
                );
                // The job that is being handed out counts too, but for the batch that the consumer has.
                let batches = (depth / (jobs + 1)).clamp(1, full_job);
                (batches, (depth + 1) / batches - 1)
            }
        };
        let workers = (count > 0).then(|| Workers::new(count)).transpose()?.map(Arc::new);
        let schedule = Self { workers, batches_per_job, jobs_ahead, piece };
        schedule.check_memory(workload)?;
        Ok(schedule)
    }

    pub fn workers(&self) -> usize {
        self.workers.as_ref().map_or(0, |workers| workers.count())
    }

    /// The most buffers in use at once: those ahead, the job being handed out, and a batch held.
    pub fn buffers(&self) -> usize {
        (self.jobs_ahead + 1) * self.batches_per_job + 1
    }

    /// The samples in each piece of a job.
    pub fn piece(&self, job_samples: usize) -> usize {
        // Workers that each have a job of their own never wait for one another.
        if job_samples < 2 * self.piece && self.jobs_ahead >= self.workers() {
            return job_samples;
        }
        let pieces = job_samples.div_ceil(self.piece).next_multiple_of(self.workers().max(1));
        job_samples.div_ceil(pieces)
    }

    fn check_memory(
        &self,
        Workload { batch_size, batches_per_epoch, sample_bytes, .. }: Workload,
    ) -> Result<()> {
        let batches = self.buffers().min(batches_per_epoch);
        let bytes = (sample_bytes + size_of::<Sample>()).saturating_mul(batch_size).saturating_mul(batches);
        ensure!(
            black_box(&mut Vec::<u8>::new()).try_reserve_exact(bytes).is_ok(),
            Settings,
            "there is no memory for {batches} × {batch_size} samples at once, which need {} MB; use a smaller \
             batch_size or prefetch",
            bytes / 1_000_000
        );
        Ok(())
    }
}
