//! Numbers of any type as pixels or labels.

use byteorder::{BigEndian, ByteOrder, LittleEndian};

use crate::error::{Error, Result};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Number {
    Unsigned,
    Signed,
    Float,
    Bool,
}

/// An element type.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Item {
    pub number: Number,
    pub size: usize,
    pub big_endian: bool,
}

impl Item {
    pub const BYTE: Self = Self { number: Number::Unsigned, size: 1, big_endian: false };

    /// From NumPy's code for it, such as `<f4`.
    pub fn from_code(code: &str) -> Result<Self> {
        let (number, size) = match code.trim_start_matches(['<', '>', '|', '=']).as_bytes() {
            [b'u', size @ (b'1' | b'2' | b'4' | b'8')] => (Number::Unsigned, size - b'0'),
            [b'i', size @ (b'1' | b'2' | b'4' | b'8')] => (Number::Signed, size - b'0'),
            [b'f', size @ (b'2' | b'4' | b'8')] => (Number::Float, size - b'0'),
            b"b1" => (Number::Bool, 1),
            _ => {
                return Err(Error::data(format!(
                    "the elements have NumPy's type {code:?}; save images as uint8, and labels as integers"
                )));
            }
        };
        Ok(Self { number, size: size.into(), big_endian: size > 1 && code.starts_with('>') })
    }

    /// The element at the start of `bytes`. Doubles hold every pixel and label exactly.
    #[inline]
    pub fn value(self, bytes: &[u8]) -> f64 {
        if self.big_endian { self.read::<BigEndian>(bytes) } else { self.read::<LittleEndian>(bytes) }
    }

    #[inline]
    fn read<Order: ByteOrder>(self, bytes: &[u8]) -> f64 {
        match (self.number, self.size) {
            (Number::Float, 2) => half(Order::read_u16(bytes)),
            (Number::Float, 4) => Order::read_f32(bytes).into(),
            (Number::Float, _) => Order::read_f64(bytes),
            (Number::Signed, size) => Order::read_int(bytes, size) as f64,
            (_, 1) => bytes[0].into(),
            (_, size) => Order::read_uint(bytes, size) as f64,
        }
    }
}

/// A float16. Its bits, put in a float32's places, are a number that is 2¹¹² times too small. Infinity
/// comes out as 65,536, which is no pixel either.
fn half(bits: u16) -> f64 {
    let moved = u32::from(bits & 0x8000) << 16 | u32::from(bits & 0x7fff) << 13;
    f64::from(f32::from_bits(moved)) * (1u128 << 112) as f64
}

pub fn label(value: f64) -> Option<u32> {
    (f64::from(value as u32) == value).then_some(value as u32)
}

/// What the numbers in a file of pixels stand for.
#[derive(Clone, Copy)]
pub enum Scale {
    /// Exactly a byte / 256, as in `mnist.pkl.gz`.
    Over256,
    /// From 0 to 1.
    Unit,
    /// Whole numbers up to 255.
    Whole,
}

impl Scale {
    #[inline]
    pub fn byte(self, value: f64) -> Option<u8> {
        let exactly = |value: f64| (f64::from(value as u8) == value).then_some(value as u8);
        match self {
            Self::Over256 => exactly(value * 256.0),
            // Arithmetic in float32 may leave full ink a little over 1.
            Self::Unit => (-1e-6..=1.0 + 1e-6).contains(&value).then_some((value * 255.0 + 0.5) as u8),
            Self::Whole => exactly(value),
        }
    }

    /// Reads a file by the first scale that fits all of it. `read` gives up at the first value that doesn't
    /// fit, which a wrong scale meets in the first image, and says where that was.
    pub fn try_each<T>(mut read: impl FnMut(Self) -> Result<Result<T, Misfit>>) -> Result<T> {
        let mut furthest: Option<Misfit> = None;
        for scale in [Self::Over256, Self::Unit, Self::Whole] {
            match read(scale)? {
                Ok(pixels) => return Ok(pixels),
                Err(misfit) => furthest = furthest.filter(|it| it.image > misfit.image).or(Some(misfit)),
            }
        }
        let Misfit { place, value, .. } = furthest.expect("a scale was tried");
        Err(Error::data(format!(
            "{place} has the value {}, but pixels must all be from 0 to 1, or all be whole numbers from 0 to \
             255; if they were normalised, undo that and save them as uint8",
            value as f32
        )))
    }
}

/// A value that is no pixel under some scale.
pub struct Misfit {
    pub image: usize,
    /// As a message names it, such as `line 3`.
    pub place: String,
    pub value: f64,
}
