//! An array of numbers from any file, read as digits, backgrounds or labels.

use super::cifar::Cifar;
use super::file::Blob;
use super::header::Header;
use super::numbers::{Item, Misfit, Number, Scale, label};
use super::room::{PIECE, Room};
use super::rows;
use crate::error::{Error, Result, ensure};
use crate::image::{Form, Storage};
use crate::source::Kind;
use crate::source::indexed::{Images, form};

pub struct Array {
    pub header: Header,
    pub elements: Blob,
}

impl Array {
    /// Tells an array from a CIFAR batch, whose first record can begin like an IDX header if it is dark.
    pub fn is_in(bytes: &[u8]) -> bool {
        let fits_records = Cifar::BOTH.iter().any(|cifar| bytes.len().is_multiple_of(cifar.record_len()));
        let fits_header = || Header::parse(bytes).is_ok_and(|header| header.file_len() == bytes.len() as u64);
        Header::is_at(bytes) && (!fits_records || fits_header())
    }

    /// An IDX or `.npy` file.
    pub fn parse(blob: Blob) -> Result<Self> {
        Self::new(Header::parse(&blob.bytes)?, blob)
    }

    pub fn new(header: Header, blob: Blob) -> Result<Self> {
        let (expected, found) = (header.file_len(), blob.bytes.len() as u64);
        ensure!(
            expected == found,
            Data,
            "the file is {}: its header's shape {:?} needs {expected} bytes, and it has {found}; download or \
             write it again",
            if found < expected { "cut short" } else { "too long" },
            header.shape
        );
        ensure!(!header.shape.is_empty(), Data, "this is a single number; save an array");
        let elements = Blob { bytes: blob.bytes.slice(header.offset..), ..blob };
        Ok(Self { header, elements })
    }

    /// The number of rows, and of the values in each.
    fn size(&self) -> (usize, usize) {
        let (len, total) = (self.header.shape[0] as usize, self.elements.bytes.len() / self.header.item.size);
        total.checked_div(len).filter(|&width| width > 0).map_or((0, 0), |width| (len, width))
    }

    /// A row's value at `place`, which counts in the order that the file stores them.
    #[inline]
    fn value(&self, (len, width): (usize, usize), row: usize, place: usize) -> f64 {
        let at = if self.header.is_fortran { place * len + row } else { row * width + place };
        self.header.item.value(&self.elements.bytes[at * self.header.item.size..])
    }

    /// `None` unless this is shaped as labels are.
    pub fn labels(&self) -> Option<Result<Vec<u32>>> {
        let size @ (len, width) = self.size();
        let first_column = |row| {
            label(self.value(size, row, 0)).ok_or_else(|| {
                Error::data(format!(
                    "label {row} is negative, not whole or over 32 bits; number the classes from 0"
                ))
            })
        };
        let one_hot = |row| {
            let mut set = (0..width).filter(|&column| self.value(size, row, column) != 0.0);
            set.next().filter(|&column| self.value(size, row, column) == 1.0 && set.next().is_none())
        };
        // QMNIST has eight columns, with the class first.
        let is_qmnist = self.header.is_idx && self.header.item.size == 4 && width == 8;
        match self.header.shape.len() {
            rank @ (1 | 2) if rank == 1 || width == 1 || is_qmnist => {
                Some((0..len).map(first_column).collect())
            }
            2 if len > 0 => (0..len).map(|row| Some(one_hot(row)? as u32)).collect::<Option<_>>().map(Ok),
            _ => None,
        }
    }

    /// The labels of an array that can be nothing else.
    pub fn expect_labels(&self) -> Result<Vec<u32>> {
        self.labels().unwrap_or_else(|| Err(self.wrong_shape("labels of shape (N,), or one-hot rows")))
    }

    pub fn images(&self, kind: Kind, room: &Room) -> Result<Images> {
        let (len, stride) = self.size();
        let (size, storage) = match (kind, &self.header.shape[1..]) {
            (Kind::Digits, &[height, width] | &[height, width, 1] | &[1, height, width]) => {
                ([height, width], Some(Storage::Grey))
            }
            (_, [3, _, 3]) => {
                return Err(Error::data(
                    "either of two axes could be the channels; make the images larger than 3",
                ));
            }
            (_, &[height, width, 3]) => ([height, width], Some(Storage::Interleaved)),
            (_, &[3, height, width]) => ([height, width], Some(Storage::Planes)),
            (_, &[values]) => match rows::square(values as usize) {
                Some((side, 3)) => ([side as u64; 2], None),
                Some((side, _)) if kind == Kind::Digits => ([side as u64; 2], Some(Storage::Grey)),
                _ => return Err(self.not_shaped_as(kind)),
            },
            _ => return Err(self.not_shaped_as(kind)),
        };
        let form = form(size, storage.unwrap_or(Storage::Planes))?;
        ensure!(len > 0, Data, "the array has no images; a source needs at least one");
        let Blob { bytes, file } = self.bytes(room)?;
        let form = Form { storage: storage.map_or_else(|| rows::smoother(&bytes, form), Ok)?, ..form };
        let images = Images { bytes, form, stride, len, file };
        if kind == Kind::Digits && form.channels() == 3 { grey(images) } else { Ok(images) }
    }

    /// The elements as bytes, one image after another. Those that are stored so stay mapped.
    pub fn bytes(&self, room: &Room) -> Result<Blob> {
        let (Header { item, is_fortran, shape, .. }, size @ (len, width)) = (&self.header, self.size());
        if (*item == Item::BYTE && !is_fortran) || len == 0 {
            return Ok(self.elements.clone());
        }
        room.check((len * width) as u64)?;
        // Where each of an image's values goes. In Fortran order the first axis changes fastest.
        let place = |stored: usize| {
            let axis = |(place, rest), &side: &u64| {
                (place * side as usize + rest % side as usize, rest / side as usize)
            };
            if *is_fortran { shape[1..].iter().fold((0, stored), axis).0 } else { stored }
        };
        let (places, at_once) = (Vec::from_iter((0..width).map(place)), (PIECE / 4).div_ceil(width));
        Scale::try_each(|scale| {
            let is_integer = matches!(item.number, Number::Signed | Number::Unsigned);
            let (scale, mut output) =
                (if is_integer { Scale::Whole } else { scale }, room.output((len * width) as u64)?);
            for first in (0..len).step_by(at_once) {
                let target = output.next(at_once.min(len - first) * width)?;
                for (image, target) in (first..).zip(target.chunks_exact_mut(width)) {
                    for (stored, &place) in places.iter().enumerate() {
                        let value = self.value(size, image, stored);
                        match scale.byte(value) {
                            Some(byte) => target[place] = byte,
                            None => return Ok(Err(Misfit { image, place: format!("image {image}"), value })),
                        }
                    }
                }
                if !is_fortran {
                    self.elements
                        .release(first * width * item.size..len.min(first + at_once) * width * item.size);
                }
            }
            output.finish().map(Ok)
        })
    }

    fn not_shaped_as(&self, kind: Kind) -> Error {
        self.wrong_shape(match kind {
            Kind::Digits => "digits of shape (N, height, width), or a row for each square one",
            Kind::Backgrounds => "backgrounds of shape (N, height, width, 3) or (N, 3, height, width)",
        })
    }

    fn wrong_shape(&self, wanted: &str) -> Error {
        Error::data(format!("expected {wanted}, but found {:?}; reshape the array", self.header.shape))
    }
}

/// Digits that are stored as three equal channels.
fn grey(images: Images) -> Result<Images> {
    if let Some(index) = images.each().position(|image| !image.is_grey()) {
        return Err(Error::data(format!(
            "image {index} is in colour, and digits must be grey; use a plain set without noise, or open this \
             one as backgrounds"
        )));
    }
    // Of three equal planes, only the first need be read.
    let storage = if images.form.storage == Storage::Planes { Storage::Grey } else { Storage::Interleaved };
    Ok(Images { form: Form { storage, ..images.form }, ..images })
}
