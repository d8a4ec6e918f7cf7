//! Everything that workers and batches share: positions in, filled buffers out.

use std::ops::Range;
use std::sync::OnceLock;

use rayon::prelude::*;

use crate::STREAM_VERSION;
use crate::buffer::{Buffers, Pool};
use crate::checkpoint::Fingerprint;
use crate::image::PLANE;
use crate::plan::{EpochPlan, Method, PlanQueue, Planner, Sample};
use crate::prefetch::Cancelled;
use crate::render::{Renderer, Scratch};
use crate::source::Set;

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
    sample: &'a mut Sample,
}

impl Stream {
    pub fn new(planner: Planner, renderer: Renderer, masks: bool, buffers: usize) -> Self {
        Self { planner, renderer, masks, pool: Pool::new(buffers), fingerprint: OnceLock::new() }
    }

    /// Fills each buffer with the samples at its positions. Only a worker may give a `piece`
    /// size; idle workers then take pieces off it.
    pub fn fill(
        &self,
        epoch: &EpochPlan,
        batches: &mut [(Range<usize>, Buffers)],
        piece: Option<usize>,
        cancelled: &Cancelled,
    ) {
        let sample_bytes = self.renderer.dtype.sample_bytes();
        let mut slots = Vec::with_capacity(batches.iter().map(|batch| batch.0.len()).sum());
        for (positions, buffers) in batches.iter_mut() {
            buffers.images.set_len(positions.len() * sample_bytes);
            buffers.masks.set_len(if self.masks { positions.len() * PLANE } else { 0 });
            buffers.samples.resize(positions.len(), Sample::BLANK);
            let mut masks = buffers.masks.get_mut().chunks_exact_mut(PLANE);
            let places = buffers.images.get_mut().chunks_exact_mut(sample_bytes).zip(&mut buffers.samples);
            for (position, (image, sample)) in positions.clone().zip(places) {
                slots.push(Slot { position, image, mask: masks.next().unwrap_or_default(), sample });
            }
        }
        let draw = |slots: &mut [Slot]| self.draw(epoch, slots, cancelled);
        match piece {
            Some(piece) if slots.len() >= 2 * piece => {
                slots.par_chunks_mut(piece).with_max_len(1).for_each(draw)
            }
            _ => draw(&mut slots),
        }
        for (_, buffers) in batches {
            buffers.labels.clear();
            buffers.labels.extend(buffers.samples.iter().map(|sample| sample.label));
        }
    }

    fn draw(&self, epoch: &EpochPlan, slots: &mut [Slot], cancelled: &Cancelled) {
        let mut plans = PlanQueue::new(&self.planner, epoch, slots.iter().map(|slot| slot.position));
        let mut scratch = Scratch::new();
        for slot in slots {
            // A plain read of a flag that is written once, which matters when a transform is slow.
            if cancelled.get() {
                return;
            }
            let (plan, ahead) = plans.take();
            self.renderer.render(epoch.key, plan, ahead, &mut scratch, slot.image);
            *slot.sample = plan.sample;
            if self.masks {
                slot.mask.copy_from_slice(scratch.mask());
            }
        }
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
