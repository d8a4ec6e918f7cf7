use tch::{Device, TchError, Tensor};

use crate::copy::fill_fresh;
use crate::{Batch, Element};

impl<T: Element + tch::kind::Element> Batch<T> {
    /// Copies the images, and the labels as `i64`, to tensors on `device`.
    ///
    /// # Errors
    ///
    /// If libtorch can't make them, as when the device isn't there.
    pub fn to_tch(&self, device: Device) -> Result<(Tensor, Tensor), TchError> {
        // `from_slice` first zeroes the tensor on all of libtorch's threads, which more than halves the rate.
        let (values, shape) = (self.images(), self.shape().map(|size| size as i64));
        let images = Tensor::f_empty(shape, (T::KIND, Device::Cpu))?;
        #[expect(unsafe_code)]
        // SAFETY: The tensor is new, contiguous and on the CPU, and has as many elements of `T` as `values`.
        let memory = unsafe { std::slice::from_raw_parts_mut(images.data_ptr().cast(), values.len()) };
        fill_fresh(memory, values);
        let labels: Vec<i64> = self.labels().iter().map(|&label| label.into()).collect();
        Ok((images.f_to_device(device)?, Tensor::f_from_slice(&labels)?.f_to_device(device)?))
    }
}
