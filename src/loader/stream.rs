//! Everything that workers and batches share: positions in, filled buffers out.

use std::iter;
use std::ops::Range;

use crate::STREAM_VERSION;
use crate::buffer::Buffers;
use crate::checkpoint::Fingerprint;
use crate::error::Result;
use crate::image::PLANE;
use crate::plan::{EpochPlan, Method, PlanQueue, Planner, Sample};
use crate::prefetch::Cancelled;
use crate::render::{Renderer, Scratch};
use crate::source::Set;

#[derive(Clone)]
pub(crate) struct Stream {
    pub planner: Planner,
    pub renderer: Renderer,
    pub masks: bool,
}

/// Where one sample's output goes.
pub(super) struct Slot<'a> {
    position: usize,
    image: &'a mut [u8],
    /// Empty if masks are off.
    mask: &'a mut [u8],
    label: &'a mut u32,
    sample: &'a mut Sample,
}

impl<'a> Slot<'a> {
    /// Cuts a batch's buffers into one slot for each of its positions.
    pub fn all_in(buffers: &'a mut Buffers, positions: Range<usize>) -> impl Iterator<Item = Self> {
        let Buffers { images, masks, labels, samples } = buffers;
        let cut = |bytes: &'a mut [u8]| {
            let len = bytes.len() / positions.len();
            bytes.chunks_exact_mut(len.max(1)).chain(iter::repeat_with(Default::default))
        };
        let (pixels, facts) =
            (cut(images.get_mut()).zip(cut(masks.get_mut())), labels.iter_mut().zip(samples));
        let slot =
            |(position, ((image, mask), (label, sample)))| Self { position, image, mask, label, sample };
        positions.zip(pixels.zip(facts)).map(slot)
    }
}

impl Stream {
    /// Makes room for a batch of `len` samples.
    pub(super) fn resize(&self, buffers: &mut Buffers, len: usize) -> Result<()> {
        buffers.images.set_len(len * self.renderer.dtype.sample_bytes())?;
        buffers.masks.set_len(if self.masks { len * PLANE } else { 0 })?;
        buffers.labels.resize(len, 0);
        buffers.samples.resize(len, Sample::BLANK);
        Ok(())
    }

    pub(super) fn draw(&self, epoch: &EpochPlan, slots: &mut [Slot], cancelled: &Cancelled) {
        let mut plans = PlanQueue::new(&self.planner, epoch, slots.iter().map(|slot| slot.position));
        let mut scratch = Scratch::new();
        for slot in slots {
            // A plain read of a flag that is written once, which matters when a transform is slow.
            if cancelled.get() {
                return;
            }
            let (plan, ahead) = plans.take();
            self.renderer.render(epoch.key, plan, ahead, &mut scratch, slot.image);
            (*slot.label, *slot.sample) = (plan.sample.label, plan.sample);
            if self.masks {
                slot.mask.copy_from_slice(scratch.mask());
            }
        }
    }

    /// Fails if a source's mapped file no longer holds what it did when it was opened.
    pub fn check_files(&self) -> Result<()> {
        self.planner.backgrounds.iter().chain([&self.planner.digits]).try_for_each(Set::check_files)
    }

    /// Hashes the data when it is first needed.
    pub fn fingerprint(&self) -> Result<Fingerprint> {
        let (planner, renderer) = (&self.planner, &self.renderer);
        let source = |set: &Set| set.hash().map(|hash| format!("{} images, hash {hash:016x}", set.len()));
        let parts = [
            ("stream_version", Some(STREAM_VERSION.to_string())),
            ("seed", Some(planner.seed.to_string())),
            ("digits", Some(source(&planner.digits)?)),
            ("backgrounds", planner.backgrounds.as_ref().map(source).transpose()?),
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
        Ok(Fingerprint(parts.into_iter().filter_map(|(name, value)| Some((name.into(), value?))).collect()))
    }
}
