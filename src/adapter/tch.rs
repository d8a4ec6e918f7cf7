use tch::{Device, TchError, Tensor};

use crate::{Batch, Element};

impl<T: Element + tch::kind::Element> Batch<T> {
    /// Copies the images, and the labels as `i64`, to tensors on `device`.
    ///
    /// # Errors
    ///
    /// If libtorch can't make them, as when the device isn't there.
    pub fn to_tch(&self, device: Device) -> Result<(Tensor, Tensor), TchError> {
        let images = Tensor::f_from_slice(self.images())?.f_view(self.shape().map(|size| size as i64))?;
        let labels: Vec<i64> = self.labels().iter().map(|&label| label.into()).collect();
        Ok((images.f_to_device(device)?, Tensor::f_from_slice(&labels)?.f_to_device(device)?))
    }
}
