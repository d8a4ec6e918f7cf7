//! Bytes to pixels: the only SIMD, with no files and no threads.
//!
//! Each stage is written once, over vectors of the CPU's own width, and compiled for every
//! instruction set. All arithmetic that decides a byte is in integers, so every set agrees.
//! `tests/suite/common/reference/` says the same in plain loops.

mod blend;
mod blur;
mod chacha;
mod convert;
mod cut;
mod impulse;
mod instruction_set;
mod lanes;
mod lookahead;
mod noise;
mod past_cache;
mod random_bits;
mod resize;
mod resize_mnist;
mod rows;
mod tone;
mod warp;

use fearless_simd::{Level, dispatch};

pub(crate) use blend::Blend;
pub(crate) use blur::Blur;
pub(crate) use chacha::{Blocks, KEYS, Keys};
pub(crate) use convert::{Floats, Normalization};
pub(crate) use cut::Cutter;
pub use instruction_set::InstructionSet;
pub(crate) use lookahead::{Ahead, Lookahead, RowsAhead};
pub(crate) use past_cache::PastCache;
pub(crate) use random_bits::NoiseSeed;
pub(crate) use warp::{Warp, WarpRoom};

use crate::image::{Canvas, Rows};
use crate::memory::LineBytes;

/// The stages, bound to one instruction set.
#[derive(Clone, Copy)]
pub(crate) struct Kernel(Level);

impl Kernel {
    pub fn best() -> Self {
        Self(Level::new())
    }

    /// `None` if this CPU lacks the set.
    pub fn new(set: InstructionSet) -> Option<Self> {
        set.level().map(Self)
    }

    pub fn instruction_set(self) -> InstructionSet {
        InstructionSet::of(self.0)
    }

    pub fn chacha(self, keys: &Keys, first_block: usize, streams: &mut [Blocks; KEYS]) {
        dispatch!(self.0, simd => chacha::fill(simd, keys, first_block, streams));
    }

    fn copy_rows(self, rows: Rows, target: &mut [u8], stride: usize) {
        dispatch!(self.0, _ => rows::copy(rows, target, stride));
    }

    pub fn warp(self, warp: Warp, digit: Rows, canvas: Canvas, room: &mut WarpRoom, mask: &mut [u8]) {
        dispatch!(self.0, simd => warp.apply(simd, digit, canvas.size(), room, mask));
    }

    pub fn threshold(self, level: u8, mask: &mut [u8]) {
        dispatch!(self.0, _ => tone::threshold(level, mask));
    }

    pub fn blend(self, blend: Blend, mask: &[u8], picture: &mut [u8], ahead: &mut Ahead) {
        dispatch!(self.0, simd => blend::blend(simd, blend, mask, picture, ahead));
    }

    pub fn to_grey(self, picture: &[u8], grey: &mut [u8]) {
        dispatch!(self.0, _ => convert::to_grey(picture, grey));
    }

    pub fn stretch_contrast(self, contrast: f32, plane: &mut [u8]) {
        dispatch!(self.0, simd => tone::stretch_contrast(simd, contrast, plane));
    }

    pub fn brighten(self, brightness: f32, values: &mut [u8]) {
        dispatch!(self.0, _ => tone::brighten(brightness, values));
    }

    pub fn blur(self, blur: &Blur, canvas: Canvas, picture: &[u8], room: &mut LineBytes, blurred: &mut [u8]) {
        dispatch!(self.0, simd => blur.apply(simd, canvas, picture, room, blurred));
    }

    pub fn add_noise(self, seed: &NoiseSeed, sigma: f32, values: &mut [u8], ahead: &mut Ahead) {
        dispatch!(self.0, simd => random_bits::apply(simd, noise::Gaussian::new(sigma), seed, values, ahead));
    }

    pub fn add_impulses(self, seed: &NoiseSeed, probability: f32, values: &mut [u8]) {
        let ahead = &mut Ahead::default();
        dispatch!(self.0, simd => random_bits::apply(simd, impulse::Impulse::new(probability), seed, values, ahead));
    }

    /// Planes to pixels.
    pub fn interleave(self, picture: &[u8], pixels: &mut [u8]) {
        dispatch!(self.0, _ => convert::interleave(picture, pixels));
    }

    pub fn to_floats(self, how: Floats, bytes: &[u8], floats: &mut [f32]) {
        dispatch!(self.0, simd => convert::to_floats(simd, how, bytes, floats));
    }
}
