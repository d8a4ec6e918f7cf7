//! Everything that workers and batches share: positions in, filled buffers out.

use std::iter;
use std::ops::Range;

use crate::STREAM_VERSION;
use crate::buffer::Buffers;
use crate::checkpoint::Fingerprint;
use crate::element::Dtype;
use crate::error::{Error, Result};
use crate::kernel::PastCache;
use crate::plan::{EpochPlan, Planner, Sample};
use crate::prefetch::Cancelled;
use crate::render::{Output, PlanQueue, Renderer, Scratch};
use crate::source::Source;

/// A batch of this many bytes can't stay in the cache beside the others in flight, so its floats are written past it.
const LARGE_BATCH: usize = 16 << 20;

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
    /// For each sample.
    pub fn mask_bytes(&self) -> usize {
        if self.masks { self.renderer.canvas.plane() } else { 0 }
    }

    /// Makes room for a batch of `len` samples.
    pub(super) fn resize(&self, buffers: &mut Buffers, len: usize) -> Result<()> {
        let images = buffers.images.set_len(len * self.renderer.sample_bytes());
        images.and_then(|()| buffers.masks.set_len(len * self.mask_bytes())).ok_or_else(|| {
            Error::settings(format!(
                "there is no memory for another batch of {len}; use a smaller batch_size, or keep fewer batches"
            ))
        })?;
        buffers.labels.resize(len, 0);
        buffers.samples.resize(len, Sample::BLANK);
        Ok(())
    }

    /// `batch_len` is the length of the batches that the slots are in.
    pub(super) fn draw(
        &self,
        epoch: &EpochPlan,
        batch_len: usize,
        slots: &mut [Slot],
        cancelled: &Cancelled,
    ) {
        let mut plans = PlanQueue::new(
            &self.planner,
            self.renderer.kernel,
            epoch,
            slots.iter().map(|slot| slot.position),
        );
        let is_large =
            self.renderer.dtype == Dtype::F32 && batch_len * self.renderer.sample_bytes() >= LARGE_BATCH;
        let past_cache = is_large.then(PastCache::begin).flatten();
        Scratch::with(|scratch| {
            // A plain read of a flag that is written once, which matters when a transform is slow.
            for slot in slots.iter_mut().take_while(|_| !cancelled.get()) {
                let (plan, noise, ahead) = plans.take();
                let output = Output { bytes: slot.image, past_cache: past_cache.as_ref() };
                let mask = self.renderer.render(epoch.key, plan, noise, ahead, scratch, output);
                (*slot.label, *slot.sample) = (plan.sample.label, plan.sample);
                if self.masks {
                    slot.mask.copy_from_slice(mask);
                }
            }
        });
    }

    /// Fails if a source's mapped file no longer holds what it did when it was opened.
    pub fn check_files(&self) -> Result<()> {
        self.planner.backgrounds.iter().chain([&self.planner.digits]).try_for_each(Source::check_files)
    }

    /// Hashes the data when it is first needed.
    pub fn fingerprint(&self) -> Result<Fingerprint> {
        let (planner, renderer) = (&self.planner, &self.renderer);
        let source = |it: &Source| it.hash().map(|hash| format!("{} images, hash {hash:016x}", it.len()));
        let besides_the_recipe = [
            ("stream_version", Some(STREAM_VERSION.to_string())),
            ("digits", Some(source(&planner.digits)?)),
            ("backgrounds", planner.backgrounds.as_ref().map(source).transpose()?),
            ("digit_transform", renderer.digit_transform.as_ref().map(|it| it.name.clone())),
            ("picture_transform", renderer.picture_transform.as_ref().map(|it| it.name.clone())),
        ];
        let entries = besides_the_recipe.into_iter().filter_map(|(name, value)| Some((name, value?)));
        let entries = entries.chain(planner.recipe.fingerprint(planner.digits.len()));
        Ok(Fingerprint(entries.map(|(name, value)| (name.into(), value)).collect()))
    }
}
