//! Moves rectangles of bytes, without changing any.

use fearless_simd::{prelude::*, u8x16};

use crate::image::Rows;

/// The starts of runs of `run` that cover `0..len`. The last overlaps the one before, so that it needs
/// no code of its own. `len` must be at least `run`.
#[inline(always)]
pub fn covering(len: usize, run: usize) -> impl Iterator<Item = usize> {
    let last = len.checked_sub(run).expect("there is a whole run");
    (0..len.div_ceil(run)).map(move |number| (number * run).min(last))
}

/// Copies the rows to the start of `target`, whose own rows are `stride` apart.
#[inline(always)]
pub fn copy(rows: Rows, target: &mut [u8], stride: usize) {
    // A call to `memcpy` would cost more than a short row does.
    match rows.len {
        65.. | ..8 => copy_with(rows, target, stride, |from, to| to.copy_from_slice(from)),
        33.. => copy_with(rows, target, stride, copy_ends::<32>),
        17.. => copy_with(rows, target, stride, copy_ends::<16>),
        8.. => copy_with(rows, target, stride, copy_ends::<8>),
    }
}

#[inline(always)]
fn copy_with(rows: Rows, target: &mut [u8], stride: usize, copy_row: impl Fn(&[u8], &mut [u8])) {
    for row in 0..rows.count {
        copy_row(&rows.bytes[row * rows.stride..][..rows.len], &mut target[row * stride..][..rows.len]);
    }
}

/// The first and the last `N` bytes, which between them are all of a row of up to `2N`.
#[inline(always)]
fn copy_ends<const N: usize>(from: &[u8], to: &mut [u8]) {
    let last = from.len() - N;
    to[..N].copy_from_slice(&from[..N]);
    to[last..].copy_from_slice(&from[last..]);
}

/// The side of the squares that `transpose` works on. It is slow for rows or a `new_stride` shorter than this.
pub const TILE: usize = 16;

/// Writes each column as a row of `target`, whose rows are `new_stride` apart. It may overwrite the gaps between them.
#[inline(always)]
pub fn transpose<S: Simd>(
    simd: S,
    Rows { bytes, count, len, stride }: Rows,
    target: &mut [u8],
    new_stride: usize,
) {
    if len < TILE || new_stride < TILE {
        for (column, row) in (0..len).flat_map(|column| (0..count).map(move |row| (column, row))) {
            target[column * new_stride + row] = bytes[row * stride + column];
        }
        return;
    }
    for top in covering(count.max(TILE), TILE) {
        for left in covering(len, TILE) {
            let mut tile = [u8x16::splat(simd, 0); TILE];
            for (at, row) in tile.iter_mut().enumerate() {
                *row = u8x16::from_slice(simd, &bytes[(top + at).min(count - 1) * stride + left..][..TILE]);
            }
            // Each round moves one bit of the row number into the column number.
            for _ in 0..4 {
                let before = tile;
                for at in 0..8 {
                    (tile[2 * at], tile[2 * at + 1]) = before[at].interleave(before[at + 8]);
                }
            }
            for (at, row) in tile.iter().enumerate() {
                row.store_slice(&mut target[(left + at) * new_stride + top..][..TILE]);
            }
        }
    }
}
