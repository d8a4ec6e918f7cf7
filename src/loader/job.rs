//! Makes a few batches of an epoch, on any number of threads.

use std::iter::StepBy;
use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use self_cell::{MutBorrow, self_cell};

use super::batch::RawBatch;
use super::stream::{Slot, Stream};
use crate::buffer::{Buffers, Pool};
use crate::error::Result;
use crate::order::Steps;
use crate::prefetch::{Cancelled, Job};

/// Workers that checked the files this recently have not paused since.
const RECENTLY: Duration = Duration::from_millis(1);

/// What the jobs of one pass over an epoch share.
pub(super) struct Pass {
    pub stream: Arc<Stream>,
    pub pool: Arc<Pool>,
    pub epoch: u64,
    pub steps: Steps,
    /// When the files were last found unchanged. `None` if jobs run only on demand, as the caller
    /// may then do anything between two of them.
    pub checked: Option<Mutex<Option<Instant>>>,
}

impl Pass {
    fn check_files(&self) -> Result<()> {
        self.stream.check_files()?;
        if let Some(checked) = &self.checked {
            *checked.lock().unwrap_or_else(PoisonError::into_inner) = Some(Instant::now());
        }
        Ok(())
    }

    /// Reading a file that was cut short would kill the process. While workers go from one job
    /// straight to the next, the check after one serves as the check before another.
    fn check_files_after_a_pause(&self) -> Result<()> {
        let checked = self.checked.as_ref().and_then(|it| *it.lock().unwrap_or_else(PoisonError::into_inner));
        if checked.is_some_and(|at| at.elapsed() < RECENTLY) { Ok(()) } else { self.check_files() }
    }
}

type Unclaimed<'a> = Mutex<Box<dyn Iterator<Item = Slot<'a>> + Send + 'a>>;

self_cell!(
    /// The batches' memory, with the places in it that no thread has taken yet.
    struct Draft {
        owner: MutBorrow<Vec<Buffers>>,
        #[not_covariant]
        dependent: Unclaimed,
    }
);

pub(super) struct BatchJob {
    pass: Arc<Pass>,
    wanted: StepBy<Range<usize>>,
    batch_len: usize,
    /// The samples that a thread takes at a time.
    piece: usize,
    width: usize,
    /// Made by the first thread to arrive, so that a job in the queue holds no memory.
    draft: OnceLock<Result<Draft>>,
}

impl BatchJob {
    /// `piece` gets the job's number of samples.
    pub fn new(pass: Arc<Pass>, wanted: StepBy<Range<usize>>, piece: impl FnOnce(usize) -> usize) -> Self {
        // Only the last steps of an epoch are shorter than the first.
        let batch_len = wanted.clone().next().map_or(0, |first| pass.steps.batch(first).len());
        let samples = batch_len * wanted.len();
        let piece = piece(samples);
        Self { pass, wanted, batch_len, piece, width: samples.div_ceil(piece), draft: OnceLock::new() }
    }

    fn begin(&self) -> Result<Draft> {
        let Pass { stream, pool, steps, .. } = &*self.pass;
        self.pass.check_files_after_a_pause()?;
        let positions: Vec<_> = self.wanted.clone().map(|step| steps.batch(step)).collect();
        let mut batches = pool.take(positions.iter().map(Range::len));
        for (buffers, positions) in batches.iter_mut().zip(&positions) {
            stream.resize(buffers, positions.len())?;
        }
        Ok(Draft::new(MutBorrow::new(batches), |batches| {
            let slots = batches.borrow_mut().iter_mut().zip(positions);
            Mutex::new(Box::new(slots.flat_map(|(buffers, positions)| Slot::all_in(buffers, positions))))
        }))
    }
}

impl Job for BatchJob {
    type Output = Vec<RawBatch>;

    fn width(&self) -> usize {
        self.width
    }

    fn work(&self, cancelled: &Cancelled) {
        let Ok(draft) = self.draft.get_or_init(|| self.begin()) else { return };
        let epoch = self.pass.stream.planner.epoch(self.pass.epoch);
        draft.with_dependent(|_, unclaimed| {
            let mut piece = Vec::with_capacity(self.piece);
            while !cancelled.get() {
                piece.clear();
                piece.extend(
                    unclaimed.lock().unwrap_or_else(PoisonError::into_inner).by_ref().take(self.piece),
                );
                if piece.is_empty() {
                    break;
                }
                self.pass.stream.draw(&epoch, self.batch_len, &mut piece, cancelled);
            }
        });
    }

    /// A cancelled job's batches are partly unwritten. Nobody receives those.
    fn finish(self) -> Result<Vec<RawBatch>> {
        let batches = self.draft.into_inner().expect("work comes first")?.into_owner().into_inner();
        self.pass.check_files()?;
        let Pass { stream, pool, epoch, steps, .. } = &*self.pass;
        let batch = |(step, buffers)| {
            // Samples that `drop_last` left out don't come back in a resumed run.
            let next_position =
                if step + 1 == steps.count() { stream.planner.epoch_len } else { steps.boundary(step + 1) };
            RawBatch {
                buffers,
                stream: stream.clone(),
                pool: Arc::downgrade(pool),
                epoch: *epoch,
                next_position,
            }
        };
        Ok(self.wanted.zip(batches).map(batch).collect())
    }
}
