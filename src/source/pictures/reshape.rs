//! Brings an image to the size and the channels that it is kept in.

use crate::image::{Form, Storage, Stored, Window};
use crate::kernel::{Cutter, Kernel};

/// A large photograph is resized this many rows at a time, so that the working space stays in the cache.
const BAND: usize = 32;

/// Writes the middle of `image`, once that is resized to `scaled`, in `form`: grey or interleaved.
pub fn reshape(cutter: &mut Cutter, image: Stored, scaled: [usize; 2], form: Form, target: &mut [u8]) {
    if image.form == form && scaled == form.size() {
        return target.copy_from_slice(image.bytes);
    }
    let (kernel, row_len) = (Kernel::best(), form.width * form.channels());
    let (top, left) = ((scaled[0] - form.height) / 2, (scaled[1] - form.width) / 2);
    for (band, target) in target.chunks_mut(BAND * row_len).enumerate() {
        let window =
            Window { top: top + band * BAND, left, height: target.len() / row_len, width: form.width };
        let planes = cutter.cut(kernel, image, scaled, window);
        match (image.form.channels(), form.storage) {
            (3, Storage::Grey) => kernel.to_grey(planes, target),
            (3, _) => kernel.interleave(planes, target),
            (_, Storage::Grey) => target.copy_from_slice(planes),
            _ => {
                target.as_chunks_mut().0.iter_mut().zip(planes).for_each(|(pixel, &grey)| *pixel = [grey; 3])
            }
        }
    }
}
