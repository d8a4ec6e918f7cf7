//! The user's own changes to a digit or a picture.

use std::sync::Arc;

use crate::random::SampleRng;

/// What [`edit_digit`](crate::LoaderBuilder::edit_digit) gets: the digit on its canvas, after the warp.
#[derive(Debug)]
#[non_exhaustive]
pub struct DigitEdit<'a> {
    /// One byte for each pixel, row by row, from 0 (background) to 255 (ink).
    pub pixels: &'a mut [u8],
    /// The canvas's height.
    pub height: usize,
    /// The canvas's width.
    pub width: usize,
    /// The sample's label, after `label_map` and `label_noise`.
    pub label: u32,
}

/// What [`edit_picture`](crate::LoaderBuilder::edit_picture) gets: the picture just after the blend.
#[derive(Debug)]
#[non_exhaustive]
pub struct PictureEdit<'a> {
    /// The red, green and blue planes, each row by row, whatever the loader's layout and channels.
    pub planes: &'a mut [u8],
    /// The digit as it was blended.
    pub mask: &'a [u8],
    /// The canvas's height.
    pub height: usize,
    /// The canvas's width.
    pub width: usize,
    /// The sample's label, after `label_map` and `label_noise`.
    pub label: u32,
}

pub(crate) type EditDigit = Arc<dyn Fn(DigitEdit, &mut SampleRng) + Send + Sync>;
pub(crate) type EditPicture = Arc<dyn Fn(PictureEdit, &mut SampleRng) + Send + Sync>;

#[derive(Clone)]
pub(crate) struct Transform<F> {
    pub name: String,
    pub apply: F,
    /// Whether the user's function takes an array of 32×32.
    pub needs_32: bool,
}
