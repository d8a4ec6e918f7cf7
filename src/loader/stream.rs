//! Everything that workers and batches share: positions in, filled buffers out.

use std::ops::Range;
use std::sync::OnceLock;

use rayon::prelude::*;

use crate::STREAM_VERSION;
use crate::buffer::{Buffers, Pool};
use crate::checkpoint::Fingerprint;
use crate::image::PLANE;
use crate::plan::{EpochPlan, Method, Plan, Planner};
use crate::prefetch::Cancelled;
use crate::render::{Renderer, Scratch};
use crate::source::Set;

/// The samples in one unit of work. Smaller batches are made several at a time and larger ones in
/// pieces, so that the cost of handing work over doesn't depend on the batch size.
pub(super) const JOB_SAMPLES: usize = 256;

/// How many samples ahead the sources are fetched: far enough to hide a trip to main memory.
const LOOKAHEAD: usize = 2;

pub(crate) struct Stream {
    pub planner: Planner,
    pub renderer: Renderer,
    pub masks: bool,
    pub pool: Pool,
    fingerprint: OnceLock<Fingerprint>,
}

/// Where one sample's output goes.
struct Slot<'a> {
    position: usize,
    image: &'a mut [u8],
    /// Empty if masks are off.
    mask: &'a mut [u8],
}

impl Stream {
    pub fn new(planner: Planner, renderer: Renderer, masks: bool, buffers: usize) -> Self {
        Self { planner, renderer, masks, pool: Pool::new(buffers), fingerprint: OnceLock::new() }
    }

    /// Fills each buffer with the samples at its positions. With `spread`, which is for workers
    /// only, idle workers help with a large batch.
    pub fn fill(
        &self,
        epoch: &EpochPlan,
        batches: &mut [(Range<usize>, Buffers)],
        spread: bool,
        cancelled: &Cancelled,
    ) {
        let sample_bytes = self.renderer.dtype.sample_bytes();
        let mut slots = Vec::with_capacity(batches.iter().map(|batch| batch.0.len()).sum());
        for (positions, buffers) in batches.iter_mut() {
            buffers.images.set_len(positions.len() * sample_bytes);
            buffers.masks.set_len(if self.masks { positions.len() * PLANE } else { 0 });
            let mut masks = buffers.masks.get_mut().chunks_exact_mut(PLANE);
            for (position, image) in
                positions.clone().zip(buffers.images.get_mut().chunks_exact_mut(sample_bytes))
            {
                slots.push(Slot { position, image, mask: masks.next().unwrap_or_default() });
            }
        }
        let draw = |slots: &mut [Slot]| self.draw(epoch, slots, cancelled);
        let pieces: Vec<_> = if spread && slots.len() >= 2 * JOB_SAMPLES {
            slots.par_chunks_mut(JOB_SAMPLES).map(draw).collect()
        } else {
            slots.chunks_mut(2 * JOB_SAMPLES).map(draw).collect()
        };
        let mut samples = pieces.into_iter().flatten();
        for (positions, buffers) in batches {
            buffers.samples.clear();
            buffers.samples.extend(samples.by_ref().take(positions.len()));
            buffers.labels.clear();
            buffers.labels.extend(buffers.samples.iter().map(|sample| sample.label));
        }
    }

    fn draw(&self, epoch: &EpochPlan, slots: &mut [Slot], cancelled: &Cancelled) -> Vec<crate::Sample> {
        let plans: Vec<Plan> = slots.iter().map(|slot| self.planner.plan(epoch, slot.position)).collect();
        let mut scratch = Scratch::new();
        for (at, (plan, slot)) in plans.iter().zip(slots).enumerate() {
            // A plain read of a flag that is written once, which matters when a transform is slow.
            if cancelled.get() {
                break;
            }
            let upcoming = plans.get(at + LOOKAHEAD).map(|plan| &plan.sample);
            self.renderer.render(&self.planner, epoch.key, plan, upcoming, &mut scratch, slot.image);
            if self.masks {
                slot.mask.copy_from_slice(scratch.mask());
            }
        }
        plans.iter().map(|plan| plan.sample).collect()
    }

    /// Hashes the data when it is first needed.
    pub fn fingerprint(&self) -> &Fingerprint {
        self.fingerprint.get_or_init(|| {
            let (planner, renderer) = (&self.planner, &self.renderer);
            let source = |set: &Set| format!("{} images, hash {:016x}", set.len(), set.hash());
            let parts = [
                ("stream_version", Some(STREAM_VERSION.to_string())),
                ("seed", Some(planner.seed.to_string())),
                ("digits", Some(source(&planner.digits))),
                ("backgrounds", planner.backgrounds.as_ref().map(source)),
                ("methods", Some(planner.mixture.to_string())),
                ("palette", planner.mixture.has(Method::TwoColor).then(|| planner.palette.to_string())),
                ("noise", planner.noise.describe()),
                (
                    "alignment",
                    planner.alignment.as_ref().map(|alignment| alignment.probability.abs().to_string()),
                ),
                ("shuffle", Some(planner.shuffle.to_string())),
                ("epoch_len", Some(planner.epoch_len.to_string())),
                ("digit_transform", renderer.digit_transform.as_ref().map(|it| it.name.clone())),
                ("picture_transform", renderer.picture_transform.as_ref().map(|it| it.name.clone())),
            ];
            Fingerprint(parts.into_iter().filter_map(|(name, value)| Some((name.into(), value?))).collect())
        })
    }
}
