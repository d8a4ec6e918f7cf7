use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};

use burn_core::data::dataloader::{DataLoader, DataLoaderIterator, Progress};
use burn_core::data::dataset::DatasetError;
use burn_core::tensor::{AllocationProperty, Bytes, DType, Device, Int, Tensor, TensorData};

use crate::{Batch, Checkpoint, Epoch, Loader, Sample};

/// A batch as burn tensors. On the CPU the images are the loader's own memory, not a copy.
#[derive(Clone, Debug)]
pub struct BurnBatch {
    /// In the loader's layout.
    pub images: Tensor<4>,
    /// Each sample's class.
    pub labels: Tensor<1, Int>,
    source: Arc<Batch<f32>>,
    from_slice: bool,
}

/// Lends a batch's pixels to a tensor. They go back to the loader when the last user is dropped.
struct Pixels(Arc<Batch<f32>>);

impl AsRef<[u8]> for Pixels {
    fn as_ref(&self) -> &[u8] {
        bytemuck::cast_slice(self.0.images())
    }
}

impl Batch<f32> {
    /// The batch as tensors on `device`, for a training loop of your own.
    pub fn into_burn(self, device: &Device) -> BurnBatch {
        let source = Arc::new(self);
        let pixels =
            Bytes::from_shared(bytes::Bytes::from_owner(Pixels(source.clone())), AllocationProperty::Other);
        let labels: Vec<i64> = source.labels().iter().map(|&label| label.into()).collect();
        BurnBatch {
            images: Tensor::from_data(TensorData::from_bytes(pixels, source.shape(), DType::F32), device),
            labels: Tensor::from_data(TensorData::new(labels, [source.len()]), device),
            source,
            from_slice: false,
        }
    }
}

impl BurnBatch {
    /// As [`Batch::samples`].
    pub fn samples(&self) -> &[Sample] {
        self.source.samples()
    }

    /// As [`Batch::masks`].
    pub fn masks(&self) -> Option<&[u8]> {
        self.source.masks()
    }

    /// As [`Batch::checkpoint`], but `None` from a slice, which no loader could resume.
    pub fn checkpoint(&self) -> Option<Checkpoint> {
        (!self.from_slice).then(|| self.source.checkpoint())
    }
}

type Convert<O> = dyn Fn(BurnBatch) -> O + Send + Sync;

/// A burn [`DataLoader`]. Wrap it in an `Arc` and give it to `SupervisedTraining`.
///
/// burn never tells a loader the epoch, so there is one constructor that counts epochs and one that
/// repeats an epoch. The copies that `to_device` and `slice` make go on from the original's count,
/// each by itself.
///
/// `slice(a, b)` takes a range of one seeded order of the digits, which is the same in every epoch,
/// and reshuffles within it. So slices that don't overlap never share a digit, provided that each
/// is long enough for one: that only matters for an epoch longer than the source.
pub struct BurnLoader<O = BurnBatch> {
    /// `None` for a slice that has no batch.
    loader: Option<Loader<f32>>,
    is_slice: bool,
    previous_slice_len: AtomicUsize,
    next_epoch: AtomicU64,
    advances: bool,
    /// `None` is burn's default, which is only looked up if it is needed.
    device: Option<Device>,
    convert: Arc<Convert<O>>,
}

impl BurnLoader {
    /// Each `iter` gives the next epoch. `epochs_done` is 0 for a new run; to resume, it is the
    /// number that you pass to the trainer's `checkpoint`.
    pub fn training(loader: Loader<f32>, epochs_done: u64) -> Self {
        Self { advances: true, ..Self::validation(loader, epochs_done) }
    }

    /// Each `iter` gives this same epoch.
    pub fn validation(loader: Loader<f32>, epoch: u64) -> Self {
        Self {
            loader: Some(loader),
            is_slice: false,
            previous_slice_len: 0.into(),
            next_epoch: epoch.into(),
            advances: false,
            device: None,
            convert: Arc::new(|batch| batch),
        }
    }
}

impl<O: 'static> BurnLoader<O> {
    /// Turns each batch into a type of your own, on the thread that iterates.
    pub fn map<P>(self, convert: impl Fn(O) -> P + Send + Sync + 'static) -> BurnLoader<P> {
        let earlier = self.convert.clone();
        self.copy(Arc::new(move |batch| convert(earlier(batch))))
    }

    fn copy<P>(&self, convert: Arc<Convert<P>>) -> BurnLoader<P> {
        BurnLoader {
            loader: self.loader.clone(),
            is_slice: self.is_slice,
            previous_slice_len: 0.into(),
            next_epoch: self.next_epoch.load(Relaxed).into(),
            advances: self.advances,
            device: self.device.clone(),
            convert,
        }
    }
}

impl<O: 'static> DataLoader<O> for BurnLoader<O> {
    fn iter<'a>(&'a self) -> Box<dyn DataLoaderIterator<O> + 'a> {
        let epoch = self.next_epoch.fetch_add(self.advances.into(), Relaxed);
        let batches = self.loader.as_ref().map(|loader| loader.epoch(epoch));
        Box::new(Batches { owner: self, batches, device: self.device.clone().unwrap_or_default(), done: 0 })
    }

    fn num_items(&self) -> usize {
        self.loader.as_ref().map_or(0, Loader::samples_per_epoch)
    }

    fn to_device(&self, device: &Device) -> Arc<dyn DataLoader<O>> {
        Arc::new(Self { device: Some(device.clone()), ..self.copy(self.convert.clone()) })
    }

    fn slice(&self, start: usize, end: usize) -> Arc<dyn DataLoader<O>> {
        let previous_len = self.previous_slice_len.swap(end.saturating_sub(start), Relaxed);
        let loader = self.loader.as_ref().and_then(|loader| loader.slice(start..end, previous_len));
        Arc::new(Self { loader, is_slice: true, ..self.copy(self.convert.clone()) })
    }
}

impl<O> fmt::Debug for BurnLoader<O> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("BurnLoader")
            .field("loader", &self.loader)
            .field("next_epoch", &self.next_epoch)
            .finish_non_exhaustive()
    }
}

struct Batches<'a, O> {
    owner: &'a BurnLoader<O>,
    batches: Option<Epoch<f32>>,
    device: Device,
    done: usize,
}

impl<O> Iterator for Batches<'_, O> {
    type Item = Result<O, DatasetError>;

    fn next(&mut self) -> Option<Self::Item> {
        let batch = self.batches.as_mut()?.next()?;
        self.done += batch.len();
        let batch = BurnBatch { from_slice: self.owner.is_slice, ..batch.into_burn(&self.device) };
        Some(Ok((self.owner.convert)(batch)))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.batches.as_ref().map_or((0, Some(0)), Iterator::size_hint)
    }
}

impl<O: 'static> DataLoaderIterator<O> for Batches<'_, O> {
    fn progress(&self) -> Progress {
        Progress::new(self.done, self.owner.num_items(), Some("items".into()))
    }
}
