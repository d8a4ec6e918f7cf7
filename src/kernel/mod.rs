//! Bytes to pixels: the only SIMD, with no files and no threads.
//!
//! Each stage is written once, over vectors of the CPU's own width, and compiled for every
//! instruction set. All arithmetic that decides a byte is in integers, so every set agrees.
//! `tests/suite/common/reference.rs` says the same in plain loops.

mod blend;
mod convert;
mod instruction_set;
mod lanes;
mod noise;
mod resize;

use fearless_simd::{Level, dispatch};

pub(crate) use blend::Blend;
pub(crate) use convert::Normalization;
pub use instruction_set::InstructionSet;
pub(crate) use lanes::Lookahead;
pub(crate) use noise::NoiseSeed;

use crate::image::{Layout, Picture, Plane, SmallDigit, VALUES};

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

    pub fn resize(self, digit: &SmallDigit, scratch: &mut Picture, mask: &mut Plane) {
        dispatch!(self.0, simd => resize::resize(simd, digit, scratch, mask));
    }

    pub fn blend(self, blend: Blend, mask: &Plane, picture: &mut Picture, ahead: [Lookahead; 2]) {
        dispatch!(self.0, simd => blend::blend(simd, blend, mask, picture, ahead));
    }

    /// Adds noise to any number of values, in place.
    pub fn add_noise(self, seed: &NoiseSeed, sigma: f32, values: &mut [u8], ahead: Lookahead) {
        dispatch!(self.0, simd => noise::add(simd, seed, sigma, values, ahead));
    }

    /// NCHW to NHWC.
    pub fn interleave(self, picture: &Picture, pixels: &mut Picture) {
        dispatch!(self.0, _ => convert::interleave(picture, pixels));
    }

    /// NHWC to NCHW.
    pub fn deinterleave(self, pixels: &Picture, picture: &mut Picture) {
        dispatch!(self.0, _ => convert::deinterleave(pixels, picture));
    }

    pub fn transpose(self, digit: &SmallDigit, transposed: &mut SmallDigit) {
        dispatch!(self.0, simd => convert::transpose(simd, digit, transposed));
    }

    pub fn to_floats(
        self,
        bytes: &Picture,
        layout: Layout,
        normalization: Option<&Normalization>,
        floats: &mut [f32; VALUES],
    ) {
        dispatch!(self.0, _ => convert::to_floats(bytes, layout, normalization, floats));
    }
}
