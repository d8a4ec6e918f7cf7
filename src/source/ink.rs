//! Digits that were saved as 0 and 1, where 1 means full ink.

use super::Kind;
use super::indexed::{Images, Source};
use crate::error::Result;

/// Every source of digits is made here. Taken as it is, a 1 would be a digit too faint to see.
pub fn digit_source(
    mut parts: Vec<Images>,
    labels: Option<Vec<u32>>,
    class_names: Vec<String>,
) -> Result<Source> {
    if is_zeros_and_ones(&parts) {
        parts = parts.iter().map(with_full_ink).collect();
    }
    Source::new(Kind::Digits, parts, labels, class_names)
}

fn each_image(part: &Images) -> impl Iterator<Item = &[u8]> {
    part.bytes.chunks(part.stride).map(|image| &image[..part.form.stored_bytes()])
}

/// Ordinary digits end the scan at their first image.
fn is_zeros_and_ones(parts: &[Images]) -> bool {
    let mut has_ink = false;
    for image in parts.iter().flat_map(each_image) {
        match image.iter().fold(0, |bits, value| bits | value) {
            0 => {}
            1 => has_ink = true,
            _ => return false,
        }
    }
    has_ink
}

fn with_full_ink(part: &Images) -> Images {
    let stride = part.form.stored_bytes();
    let mut bytes = Vec::with_capacity(part.len * stride);
    each_image(part).for_each(|image| bytes.extend(image.iter().map(|&value| value.wrapping_mul(u8::MAX))));
    Images { bytes: bytes.into(), form: part.form, stride, len: part.len, file: None }
}
