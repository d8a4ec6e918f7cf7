use std::slice;
use std::sync::{Mutex, PoisonError};

use tch::{Device, Kind, TchError, Tensor};

use crate::handover::Foreign;
use crate::{Batch, Element};

/// A flat tensor on the CPU, which nothing else refers to.
struct TorchMemory {
    /// A tensor isn't `Sync`, and a batch is.
    tensor: Mutex<Tensor>,
    len: usize,
}

impl TorchMemory {
    fn unwritten(len: usize, kind: Kind) -> Result<Self, TchError> {
        let tensor = Tensor::f_empty([(len / kind.elt_size_in_bytes()) as i64], (kind, Device::Cpu))?;
        Ok(Self { tensor: Mutex::new(tensor), len })
    }

    fn start(&self) -> *mut u8 {
        self.tensor.lock().unwrap_or_else(PoisonError::into_inner).data_ptr().cast()
    }
}

#[expect(unsafe_code)]
impl Foreign for TorchMemory {
    fn bytes(&self) -> &[u8] {
        // SAFETY: The tensor has `len` bytes, which are reached only through `self`.
        unsafe { slice::from_raw_parts(self.start(), self.len) }
    }

    fn bytes_mut(&mut self) -> &mut [u8] {
        // SAFETY: As above, and `self` is borrowed uniquely.
        unsafe { slice::from_raw_parts_mut(self.start(), self.len) }
    }
}

impl<T: Element + tch::kind::Element> Batch<T> {
    /// The images, and the labels as `i64`, as tensors on `device`. On the CPU the tensor takes over the
    /// images' memory, as with [`into_vec`](Self::into_vec).
    ///
    /// # Errors
    ///
    /// If libtorch can't make them, as when the device isn't there.
    pub fn into_tch(mut self, device: Device) -> Result<(Tensor, Tensor), TchError> {
        let images = self.0.buffers.images.hand_over(|len| TorchMemory::unwritten(len, T::KIND))?;
        self.tensors(images, device)
    }

    /// As [`into_tch`](Self::into_tch), but it copies the images and leaves the batch.
    ///
    /// # Errors
    ///
    /// If libtorch can't make the tensors.
    pub fn to_tch(&self, device: Device) -> Result<(Tensor, Tensor), TchError> {
        // `from_slice` first zeroes the tensor on all of libtorch's threads, which more than halves the rate.
        self.tensors(self.0.buffers.images.copy(|len| TorchMemory::unwritten(len, T::KIND))?, device)
    }

    fn tensors(&self, images: TorchMemory, device: Device) -> Result<(Tensor, Tensor), TchError> {
        let mut flat = images.tensor.into_inner().unwrap_or_else(PoisonError::into_inner);
        // The shape never needs more than there is, so the values stay where they are.
        let images = flat.f_resize_(self.shape().map(|size| size as i64))?;
        let labels: Vec<i64> = self.labels().iter().map(|&label| label.into()).collect();
        Ok((images.f_to_device(device)?, Tensor::f_from_slice(&labels)?.f_to_device(device)?))
    }
}
