//! The sizes that images are brought to. All are `[height, width]`.

/// `side · to / from`, rounded with halves up.
fn scaled(side: usize, to: usize, from: usize) -> usize {
    ((2 * side as u64 * to as u64 + from as u64) / (2 * from as u64)) as usize
}

/// The same shape, with `longer` as the longer side.
pub(crate) fn with_longer_side(size: [usize; 2], longer: usize) -> [usize; 2] {
    size.map(|side| scaled(side, longer, size[0].max(size[1])).max(1))
}

/// The image as it is if it covers the canvas, and otherwise the least of its shape that does.
#[inline]
pub(crate) fn covering(size: [usize; 2], canvas: [usize; 2]) -> [usize; 2] {
    if size[0] >= canvas[0] && size[1] >= canvas[1] { size } else { just_covering(size, canvas) }
}

/// The least size of the same shape that covers the canvas, be it larger or smaller.
#[inline]
pub(crate) fn just_covering(
    [height, width]: [usize; 2],
    [least_height, least_width]: [usize; 2],
) -> [usize; 2] {
    if least_height * width >= least_width * height {
        [least_height, scaled(width, least_height, height)]
    } else {
        [scaled(height, least_width, width), least_width]
    }
}
