//! The kinds of value that settings take.

use std::fmt;
use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

/// One number, or a range to draw it from uniformly. It converts from `0.5`, `-30..=30` or `[0.0, 0.2]`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "WrittenSpan", into = "WrittenSpan")]
pub struct Span {
    pub(crate) low: f32,
    pub(crate) high: f32,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum WrittenSpan {
    One(f32),
    Range([f32; 2]),
}

impl From<WrittenSpan> for Span {
    fn from(written: WrittenSpan) -> Self {
        match written {
            WrittenSpan::One(value) => value.into(),
            WrittenSpan::Range(ends) => ends.into(),
        }
    }
}

impl From<Span> for WrittenSpan {
    fn from(Span { low, high }: Span) -> Self {
        if low == high { Self::One(low) } else { Self::Range([low, high]) }
    }
}

macro_rules! spans_from {
    ($($number:ty),*) => {$(
        impl From<[$number; 2]> for Span {
            fn from([low, high]: [$number; 2]) -> Self {
                // Adding 0 turns −0 into 0, so that equal spans print alike.
                Self { low: low as f32 + 0.0, high: high as f32 + 0.0 }
            }
        }

        impl From<$number> for Span {
            fn from(value: $number) -> Self {
                [value; 2].into()
            }
        }

        impl From<RangeInclusive<$number>> for Span {
            fn from(range: RangeInclusive<$number>) -> Self {
                [*range.start(), *range.end()].into()
            }
        }
    )*};
}
spans_from!(f32, f64, i32);

impl fmt::Display for Span {
    /// `0.5` or `-30..30`.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { low, high } = self;
        if low == high { write!(f, "{low}") } else { write!(f, "{low}..{high}") }
    }
}

/// A height and a width. It converts from one side, as in `28`, or from `[height, width]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "WrittenSize", into = "WrittenSize")]
pub struct Size {
    pub(crate) height: usize,
    pub(crate) width: usize,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum WrittenSize {
    Square(usize),
    Both([usize; 2]),
}

impl From<WrittenSize> for Size {
    fn from(written: WrittenSize) -> Self {
        match written {
            WrittenSize::Square(side) => side.into(),
            WrittenSize::Both(sides) => sides.into(),
        }
    }
}

impl From<Size> for WrittenSize {
    fn from(Size { height, width }: Size) -> Self {
        if height == width { Self::Square(height) } else { Self::Both([height, width]) }
    }
}

impl From<usize> for Size {
    fn from(side: usize) -> Self {
        [side; 2].into()
    }
}

impl From<[usize; 2]> for Size {
    fn from([height, width]: [usize; 2]) -> Self {
        Self { height, width }
    }
}

impl fmt::Display for Size {
    /// `28x56`, with the height first.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", self.height, self.width)
    }
}

/// Something that is drawn for each sample, unless [a whole epoch shares it](crate::LoaderBuilder::per_epoch).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
#[expect(missing_docs, reason = "each is the setting of its name")]
pub enum Draw {
    Method,
    /// The photograph. Each digit still gets its own crop of it.
    Background,
    Shear,
    Rotate,
    Scale,
    Shift,
    Contrast,
    Brightness,
    Blur,
    Sigma,
    Impulse,
}

impl Draw {
    pub(crate) const ALL: &[Self] = {
        use Draw::*;
        &[Method, Background, Shear, Rotate, Scale, Shift, Contrast, Brightness, Blur, Sigma, Impulse]
    };
}

impl fmt::Display for Draw {
    /// The name in a recipe, such as `blur`.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}
