use candle_core::{Device, Result, Tensor, WithDType};

use crate::{Batch, Element};

impl<T: Element + WithDType> Batch<T> {
    /// Copies the images, and the labels as `u32`, to tensors on `device`.
    ///
    /// # Errors
    ///
    /// If candle can't make them.
    pub fn to_candle(&self, device: &Device) -> Result<(Tensor, Tensor)> {
        let images = match device {
            // candle keeps the `Vec`, and ours is the quicker copy.
            Device::Cpu => Tensor::from_vec(self.to_vec(), &self.shape(), device)?,
            _ => Tensor::from_slice(self.images(), &self.shape(), device)?,
        };
        Ok((images, Tensor::from_slice(self.labels(), self.len(), device)?))
    }
}
