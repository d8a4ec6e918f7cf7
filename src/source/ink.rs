//! Makes digits light on dark, with 255 as full ink.

use super::format::Room;
use super::indexed::Images;
use crate::error::Result;

/// Digits that were saved as 0 and 1 get 1 as full ink: as it is, it would be too faint to see. Others stay
/// where they are, unless they must be inverted.
pub fn restore(mut parts: Vec<&mut Images>, is_inverted: bool, room: &Room) -> Result<()> {
    let factor = if is_zeros_and_ones(&parts) { u8::MAX } else { 1 };
    for part in parts.iter_mut().filter(|_| factor > 1 || is_inverted) {
        let mut output = room.output((part.len * part.form.stored_bytes()) as u64)?;
        for image in part.each() {
            let target = output.next(image.bytes.len())?;
            target.iter_mut().zip(image.bytes).for_each(|(to, from)| *to = from.wrapping_mul(factor));
            if is_inverted {
                invert(target);
            }
        }
        part.file.iter().try_for_each(|file| file.check_once())?;
        **part = Images::tight(output.finish()?, part.form);
    }
    Ok(())
}

/// Ordinary digits end the scan at their first image.
fn is_zeros_and_ones(parts: &[&mut Images]) -> bool {
    let mut has_ink = false;
    for image in parts.iter().flat_map(|part| part.each()) {
        match image.bytes.iter().fold(0, |bits, value| bits | value) {
            0 => {}
            1 => has_ink = true,
            _ => return false,
        }
    }
    has_ink
}

pub fn invert(values: &mut [u8]) {
    values.iter_mut().for_each(|value| *value = !*value);
}

/// Whether a digit's paper, which its left and right edges show, is lighter than the digit as a whole, and
/// isn't nearly black. Paper in a photograph may be no lighter than mid-grey.
pub fn has_light_edges(digit: &[u8], width: usize) -> bool {
    let edges: usize =
        digit.chunks_exact(width).map(|row| usize::from(row[0]) + usize::from(row[width - 1])).sum();
    let paper = edges / (2 * digit.len() / width);
    paper > 191 || (paper > 63 && paper * digit.len() > digit.iter().map(|&value| usize::from(value)).sum())
}
