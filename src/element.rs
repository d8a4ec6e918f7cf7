//! How a batch's values are delivered: their type, and the order of the axes.

use std::fmt;
use std::str::FromStr;

use crate::error::{Error, Result};
use crate::image::Canvas;
use crate::names::by_name;

/// The order of a batch's axes. Both show the same picture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Layout {
    /// Sample, channel, row, column, as burn, tch and candle convolve it.
    #[default]
    Nchw,
    /// Sample, row, column, channel, as image files store it.
    Nhwc,
}

impl Layout {
    pub(crate) fn shape(self, samples: usize, Canvas { height, width, channels }: Canvas) -> [usize; 4] {
        match self {
            Self::Nchw => [samples, channels, height, width],
            Self::Nhwc => [samples, height, width, channels],
        }
    }
}

impl fmt::Display for Layout {
    /// `nchw` or `nhwc`.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(if *self == Self::Nchw { "nchw" } else { "nhwc" })
    }
}

impl FromStr for Layout {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        by_name("layout", name, &[Self::Nchw, Self::Nhwc])
    }
}

/// An [`Element`] type as a value, for a program that learns it only when it runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Dtype {
    /// `u8`.
    U8,
    /// `f32`.
    F32,
}

impl Dtype {
    pub(crate) fn size(self) -> usize {
        if self == Self::U8 { 1 } else { 4 }
    }
}

impl fmt::Display for Dtype {
    /// `u8` or `f32`.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(if *self == Self::U8 { "u8" } else { "f32" })
    }
}

impl FromStr for Dtype {
    type Err = Error;

    /// Also takes NumPy's names, `uint8` and `float32`.
    fn from_str(name: &str) -> Result<Self> {
        match name {
            "uint8" => Ok(Self::U8),
            "float32" => Ok(Self::F32),
            _ => by_name("dtype", name, &[Self::U8, Self::F32]),
        }
    }
}

/// The type of a batch's values: `u8`, or `f32` equal to that byte divided by 255.
pub trait Element: sealed::Sealed {}

impl Element for u8 {}
impl Element for f32 {}

/// Stands for the element type of a loader from [`build_as`](crate::LoaderBuilder::build_as). Its
/// batches give their values as [bytes](crate::Batch::bytes).
#[derive(Clone, Copy, Debug)]
pub enum Untyped {}

pub(crate) mod sealed {
    use super::Dtype;

    /// Workers branch on the `Dtype` instead of being generic. So their code is compiled in this
    /// crate, where a profile override can optimise it.
    pub trait Sealed: bytemuck::Pod + Send + Sync {
        const DTYPE: Dtype;
    }

    impl Sealed for u8 {
        const DTYPE: Dtype = Dtype::U8;
    }

    impl Sealed for f32 {
        const DTYPE: Dtype = Dtype::F32;
    }
}
