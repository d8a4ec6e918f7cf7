use candle_core::{Device, Result, Tensor, WithDType};

use crate::{Batch, Element};

impl<T: Element + WithDType> Batch<T> {
    /// The images, and the labels as `u32`, as tensors on `device`. On the CPU the tensor takes over the
    /// images' memory, as with [`into_vec`](Self::into_vec).
    ///
    /// # Errors
    ///
    /// If candle can't make them.
    pub fn into_candle(self, device: &Device) -> Result<(Tensor, Tensor)> {
        if !device.is_cpu() {
            return self.to_candle(device);
        }
        let (shape, labels) = (self.shape(), Tensor::from_slice(self.labels(), self.len(), device)?);
        Ok((Tensor::from_vec(self.into_vec(), &shape, device)?, labels))
    }

    /// As [`into_candle`](Self::into_candle), but it copies the images and leaves the batch.
    ///
    /// # Errors
    ///
    /// If candle can't make the tensors.
    pub fn to_candle(&self, device: &Device) -> Result<(Tensor, Tensor)> {
        let images = match device {
            // candle keeps the `Vec`, and ours is the quicker copy.
            Device::Cpu => Tensor::from_vec(self.to_vec(), &self.shape(), device)?,
            _ => Tensor::from_slice(self.images(), &self.shape(), device)?,
        };
        Ok((images, Tensor::from_slice(self.labels(), self.len(), device)?))
    }
}
