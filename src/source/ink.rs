//! Makes digits light on dark, with 255 as full ink.

use super::format::Room;
use super::indexed::Images;
use crate::error::Result;

/// Digits that were saved as 0 and 1 get 1 as full ink: as it is, it would be too faint to see. Others stay
/// where they are, unless they must be inverted.
pub fn restore(mut parts: Vec<&mut Images>, is_inverted: bool, room: &Room) -> Result<()> {
    let is_faint = is_zeros_and_ones(parts.iter().flat_map(|part| part.each()).map(|image| image.bytes));
    for part in parts.iter_mut().filter(|_| is_faint || is_inverted) {
        let mut output = room.output((part.len * part.form.stored_bytes()) as u64)?;
        for image in part.each() {
            let target = output.next(image.bytes.len())?;
            target.copy_from_slice(image.bytes);
            restore_one(target, is_faint, is_inverted);
        }
        part.file.iter().try_for_each(|file| file.check_once())?;
        **part = Images::tight(output.finish()?, part.form);
    }
    Ok(())
}

/// Ordinary digits end the scan at their first image.
pub fn is_zeros_and_ones(digits: impl Iterator<Item = impl AsRef<[u8]>>) -> bool {
    let mut has_ink = false;
    for digit in digits {
        match digit.as_ref().iter().fold(0, |bits, value| bits | value) {
            0 => {}
            1 => has_ink = true,
            _ => return false,
        }
    }
    has_ink
}

/// `is_faint` says that the digit's whole source has only 0 and 1.
pub fn restore_one(digit: &mut [u8], is_faint: bool, is_inverted: bool) {
    let (factor, flip) = (if is_faint { u8::MAX } else { 1 }, if is_inverted { u8::MAX } else { 0 });
    digit.iter_mut().for_each(|value| *value = value.wrapping_mul(factor) ^ flip);
}

/// Whether a digit's paper, which its left and right edges show, is lighter than the digit as a whole, and
/// isn't nearly black. Paper in a photograph may be no lighter than mid-grey.
pub fn has_light_edges(digit: &[u8], width: usize) -> bool {
    let edges: usize =
        digit.chunks_exact(width).map(|row| usize::from(row[0]) + usize::from(row[width - 1])).sum();
    let paper = edges / (2 * digit.len() / width);
    paper > 191 || (paper > 63 && paper * digit.len() > digit.iter().map(|&value| usize::from(value)).sum())
}
