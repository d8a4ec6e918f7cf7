//! What the iterator yields.

use std::fmt;
use std::marker::PhantomData;
use std::sync::{Arc, Weak};

use super::stream::Stream;
use crate::buffer::{Buffers, Pool};
use crate::checkpoint::Checkpoint;
use crate::element::{Dtype, Element, Layout};
use crate::handover::unwritten_vec;
use crate::plan::Sample;

/// A batch without its element type.
pub(crate) struct RawBatch {
    pub buffers: Buffers,
    pub stream: Arc<Stream>,
    /// Weak, so that a batch which outlives its loader keeps only its own memory.
    pub pool: Weak<Pool>,
    pub epoch: u64,
    /// The first position after this batch's step.
    pub next_position: usize,
}

impl Drop for RawBatch {
    fn drop(&mut self) {
        if let Some(pool) = self.pool.upgrade() {
            pool.put_back(std::mem::take(&mut self.buffers));
        }
    }
}

/// Images, their labels, and where each came from.
///
/// A batch owns its memory and stays valid for as long as it is kept. Dropping it lets the loader
/// use that memory again.
pub struct Batch<T = f32>(pub(crate) RawBatch, PhantomData<T>);

impl<T: Element> Batch<T> {
    /// All values, contiguous, in the order of [`shape`](Self::shape).
    pub fn images(&self) -> &[T] {
        bytemuck::cast_slice(self.bytes())
    }

    /// The values of one sample. `None` past the last.
    pub fn image(&self, index: usize) -> Option<&[T]> {
        self.images().chunks_exact(self.0.stream.renderer.canvas.values()).nth(index)
    }

    /// A copy of [`images`](Self::images). [`into_vec`](Self::into_vec) is faster.
    pub fn to_vec(&self) -> Vec<T> {
        let Ok(values) = self.0.buffers.images.copy(unwritten_vec);
        values
    }

    /// [`images`](Self::images) as a `Vec`. Once a loader's batches are taken this way, it draws later ones
    /// straight into vectors. So only those that it had already begun are copied, and any under half the batch size.
    pub fn into_vec(mut self) -> Vec<T> {
        let len = self.images().len();
        let Ok(mut values) = self.0.buffers.images.hand_over(unwritten_vec);
        values.truncate(len);
        values
    }
}

impl<T> Batch<T> {
    pub(super) fn new(raw: RawBatch) -> Self {
        Self(raw, PhantomData)
    }

    /// The memory of all values, whatever their [type](Self::dtype).
    pub fn bytes(&self) -> &[u8] {
        self.0.buffers.images.get()
    }

    /// [`bytes`](Self::bytes), to change in place. No other batch is affected.
    pub fn bytes_mut(&mut self) -> &mut [u8] {
        self.0.buffers.images.get_mut()
    }

    /// The type of the values.
    pub fn dtype(&self) -> Dtype {
        self.0.stream.renderer.dtype
    }

    /// The order of the axes.
    pub fn layout(&self) -> Layout {
        self.0.stream.renderer.layout
    }

    /// Each sample's class.
    pub fn labels(&self) -> &[u32] {
        &self.0.buffers.labels
    }

    /// Each digit as it was blended, with one byte for each pixel of the canvas, from 0 (background) to
    /// 255 (ink). `None` unless the loader was built with [`masks(true)`](crate::LoaderBuilder::masks).
    pub fn masks(&self) -> Option<&[u8]> {
        self.0.stream.masks.then(|| self.0.buffers.masks.get())
    }

    /// [`masks`](Self::masks), to change in place.
    pub fn masks_mut(&mut self) -> Option<&mut [u8]> {
        self.0.stream.masks.then(|| self.0.buffers.masks.get_mut())
    }

    /// Where each sample came from.
    pub fn samples(&self) -> &[Sample] {
        &self.0.buffers.samples
    }

    /// The number of samples, which is never 0.
    #[expect(clippy::len_without_is_empty, reason = "a batch is never empty")]
    pub fn len(&self) -> usize {
        self.labels().len()
    }

    /// `[len, channels, height, width]`, or `[len, height, width, channels]` in NHWC.
    pub fn shape(&self) -> [usize; 4] {
        self.layout().shape(self.len(), self.0.stream.renderer.canvas)
    }

    /// The [position](Checkpoint::position) of this batch's checkpoint, without hashing any data.
    pub fn next_position(&self) -> usize {
        self.0.next_position
    }

    /// The point after this batch, which is the same on every rank. The first call for a source
    /// hashes all its data.
    ///
    /// # Panics
    ///
    /// If a [mapped file has changed](crate::guide::data#mapped-files).
    pub fn checkpoint(&self) -> Checkpoint {
        let RawBatch { stream, epoch, next_position, .. } = &self.0;
        let fingerprint = stream.fingerprint().unwrap_or_else(|error| panic!("{error}"));
        Checkpoint { epoch: *epoch, position: *next_position, fingerprint }
    }
}

impl<T> fmt::Debug for Batch<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Batch")
            .field("epoch", &self.0.epoch)
            .field("shape", &self.shape())
            .finish_non_exhaustive()
    }
}
