//! Images that are saved as flat rows, and so state no shape.

use crate::error::{Result, ensure};
use crate::image::{Form, Storage};

/// Shorter rows are more likely features or labels than images.
pub const FEWEST_VALUES: usize = 8 * 8;
const JUDGED_IMAGES: usize = 100;

/// The side and the channels of the square image that has this many values.
pub fn square(values: usize) -> Option<(usize, usize)> {
    let fit = |channels: usize| ((values / channels).isqrt(), channels);
    [fit(1), fit(3)]
        .into_iter()
        .find(|(side, channels)| side * side * channels == values && side * side >= FEWEST_VALUES)
}

/// Whether rows in colour hold planes or pixels. Under the right reading, each value is most like the one
/// that it takes to lie below it.
pub fn smoother(bytes: &[u8], form: Form) -> Result<Storage> {
    let roughness = |row_len: usize| -> u64 {
        let images = bytes.chunks_exact(form.stored_bytes()).take(JUDGED_IMAGES);
        let pairs =
            images.flat_map(|image| image[..image.len() - 3 * form.width].iter().zip(&image[row_len..]));
        pairs.map(|(above, below)| u64::from(above.abs_diff(*below))).sum()
    };
    let (planes, pixels) = (roughness(form.width), roughness(3 * form.width));
    // Photographs are nearly twice as rough under the wrong reading.
    ensure!(
        5 * planes.min(pixels) < 4 * planes.max(pixels),
        Data,
        "the rows could hold either three planes or RGB pixels; reshape them to (N, 3, {0}, {0}) or \
         (N, {0}, {0}, 3), and save that as .npy",
        form.width
    );
    Ok(if planes < pixels { Storage::Planes } else { Storage::Interleaved })
}
