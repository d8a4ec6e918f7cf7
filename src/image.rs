//! The shapes of pictures, which every other module shares.

/// The size of a loader's samples. Stages work on three planes, whatever `channels` the output has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Canvas {
    pub height: usize,
    pub width: usize,
    pub channels: usize,
}

impl Canvas {
    pub fn size(self) -> [usize; 2] {
        [self.height, self.width]
    }

    /// The values in one channel.
    pub fn plane(self) -> usize {
        self.height * self.width
    }

    /// The values in one sample.
    pub fn values(self) -> usize {
        self.channels * self.plane()
    }
}

/// The order of a stored image's bytes. Each is read in place, so that files can be mapped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Storage {
    /// One plane, row by row.
    Grey,
    /// One plane, column by column, as in EMNIST.
    Transposed,
    /// The red, green and blue planes, one after another.
    Planes,
    /// Red, green and blue for one pixel after another.
    Interleaved,
}

/// The size of a stored image, and the order of its bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Form {
    pub height: usize,
    pub width: usize,
    pub storage: Storage,
}

impl Form {
    pub fn size(self) -> [usize; 2] {
        [self.height, self.width]
    }

    pub fn channels(self) -> usize {
        if matches!(self.storage, Storage::Grey | Storage::Transposed) { 1 } else { 3 }
    }

    pub fn stored_bytes(self) -> usize {
        self.channels() * self.height * self.width
    }
}

/// A rectangle of pixels within an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Window {
    pub top: usize,
    pub left: usize,
    pub height: usize,
    pub width: usize,
}

impl Window {
    pub fn whole([height, width]: [usize; 2]) -> Self {
        Self { top: 0, left: 0, height, width }
    }

    pub fn size(self) -> [usize; 2] {
        [self.height, self.width]
    }
}

/// One image as it is stored.
#[derive(Clone, Copy)]
pub(crate) struct Stored<'a> {
    pub bytes: &'a [u8],
    pub form: Form,
}

impl<'a> Stored<'a> {
    pub const EMPTY: Self = Self { bytes: &[], form: Form { height: 0, width: 0, storage: Storage::Grey } };

    /// Whether no pixel has a colour.
    pub fn is_grey(self) -> bool {
        let Self { bytes, form } = self;
        match form.storage {
            Storage::Grey | Storage::Transposed => true,
            Storage::Planes => bytes[bytes.len() / 3..] == bytes[..bytes.len() / 3 * 2],
            Storage::Interleaved => {
                bytes.as_chunks().0.iter().fold(0, |seen, [r, g, b]| seen | (r ^ g) | (g ^ b)) == 0
            }
        }
    }

    /// How many planes lie one after another, and the bytes for a pixel in each.
    #[inline]
    pub fn planes_and_step(self) -> (usize, usize) {
        if self.form.storage == Storage::Interleaved { (1, 3) } else { (self.form.channels(), 1) }
    }

    /// The window's bytes in one of those planes. A transposed image has no rows to give.
    #[inline]
    pub fn rows(self, plane: usize, window: Window) -> Rows<'a> {
        let (Form { height, width, .. }, (_, step)) = (self.form, self.planes_and_step());
        let first = (plane * height + window.top) * width + window.left;
        Rows {
            bytes: &self.bytes[first * step..],
            count: window.height,
            len: window.width * step,
            stride: width * step,
        }
    }
}

/// `count` runs of `len` bytes, whose starts are `stride` apart.
#[derive(Clone, Copy)]
pub(crate) struct Rows<'a> {
    pub bytes: &'a [u8],
    pub count: usize,
    pub len: usize,
    pub stride: usize,
}

impl<'a> Rows<'a> {
    /// With no gaps between the rows.
    pub fn tight(bytes: &'a [u8], count: usize, len: usize) -> Self {
        Self { bytes, count, len, stride: len }
    }
}
