//! The sizes and layouts of a sample, which every other module shares.

/// The width and height of a sample.
pub(crate) const SIDE: usize = 32;
/// The width and height of a digit as MNIST stores it.
pub(crate) const SMALL_SIDE: usize = 28;
/// The values in one channel.
pub(crate) const PLANE: usize = SIDE * SIDE;
/// The values in one sample.
pub(crate) const VALUES: usize = 3 * PLANE;

/// A digit as MNIST stores it, row by row.
pub(crate) type SmallDigit = [u8; SMALL_SIDE * SMALL_SIDE];
/// One channel, row by row.
pub(crate) type Plane = [u8; PLANE];
/// The red, green and blue planes, one after another.
pub(crate) type Picture = [u8; VALUES];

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
    pub(crate) fn shape(self, samples: usize) -> [usize; 4] {
        match self {
            Self::Nchw => [samples, 3, SIDE, SIDE],
            Self::Nhwc => [samples, SIDE, SIDE, 3],
        }
    }
}

/// The type of a batch's values: `u8`, or `f32` equal to that byte divided by 255.
pub trait Element: sealed::Sealed {}

impl Element for u8 {}
impl Element for f32 {}

pub(crate) mod sealed {
    /// The element type as a value. Workers branch on this instead of being generic, so their code
    /// is compiled in this crate, where a profile override can optimise it.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub enum Dtype {
        U8,
        F32,
    }

    impl Dtype {
        pub fn sample_bytes(self) -> usize {
            super::VALUES * if self == Self::U8 { 1 } else { 4 }
        }
    }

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
