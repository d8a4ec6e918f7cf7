//! An IDX or `.npy` array, read as digits, backgrounds or labels.

use byteorder::{BigEndian, ByteOrder, LittleEndian};

use super::cifar::Cifar;
use super::file::Content;
use super::gzip::gunzip;
use super::header::{Header, Item};
use crate::error::{Error, Result, ensure};
use crate::image::{PLANE, VALUES};
use crate::source::set::{Form, Images};

pub struct Array {
    pub header: Header,
    elements: Content,
}

impl Array {
    /// Tells an array from a CIFAR batch, whose first record can begin like an IDX header if it is dark.
    pub fn is_in(bytes: &[u8]) -> bool {
        let fits_records = Cifar::BOTH.iter().any(|cifar| bytes.len().is_multiple_of(cifar.record_len()));
        let fits_header = || Header::parse(bytes).is_ok_and(|header| header.file_len() == bytes.len() as u64);
        Header::is_at(bytes) && (!fits_records || fits_header())
    }

    pub fn parse(content: Content) -> Result<Self> {
        let content = gunzip(content)?;
        let header = Header::parse(&content.bytes)?;
        let (expected, found) = (header.file_len(), content.bytes.len() as u64);
        ensure!(
            expected == found,
            Data,
            "the file is {}: its header's shape {:?} needs {expected} bytes, and it has {found}; download or \
             write it again",
            if found < expected { "cut short" } else { "too long" },
            header.shape
        );
        let elements = Content { bytes: content.bytes.slice(header.offset..), ..content };
        Ok(Self { header, elements })
    }

    pub fn digits(&self, transposed: bool) -> Result<Images> {
        let images = match self.header.shape[..] {
            [_, 28, 28] if transposed => self.images(Form::Grey28Transposed, 784)?,
            [_, 28, 28] | [_, 28, 28, 1] | [_, 1, 28, 28] => self.images(Form::Grey28, 784)?,
            [_, 32, 32] | [_, 32, 32, 1] | [_, 1, 32, 32] => self.images(Form::Grey32, PLANE)?,
            [_, 32, 32, 3] => self.images(Form::Grey32Interleaved, VALUES)?,
            [_, 3, 32, 32] => self.images(Form::Grey32, VALUES)?,
            _ => return Err(self.wrong_shape("digits", "(N, 28, 28) or (N, 32, 32)")),
        };
        if images.stride == VALUES {
            let is_grey = |image: &[u8]| match images.form {
                Form::Grey32 => image[PLANE..] == image[..2 * PLANE],
                _ => image.as_chunks().0.iter().fold(0, |seen, [r, g, b]| seen | (r ^ g) | (g ^ b)) == 0,
            };
            if let Some(index) = images.bytes.chunks_exact(VALUES).position(|image| !is_grey(image)) {
                return Err(Error::data(format!(
                    "image {index} is in colour, and digits must be grey; use a plain set without noise, or open \
                     this one as backgrounds"
                )));
            }
        }
        Ok(images)
    }

    pub fn backgrounds(&self) -> Result<Images> {
        match self.header.shape[..] {
            [_, 32, 32, 3] => self.images(Form::Interleaved, VALUES),
            [_, 3, 32, 32] => self.images(Form::Planes, VALUES),
            _ => Err(self.wrong_shape("backgrounds", "(N, 32, 32, 3) or (N, 3, 32, 32)")),
        }
    }

    pub fn labels(&self) -> Result<Vec<u32>> {
        let columns = self.label_columns().ok_or_else(|| self.wrong_shape("labels", "(N,)"))?;
        let Item { size, signed, big_endian, .. } = self.header.item;
        let label = |(index, row): (usize, &[u8])| {
            let bits =
                if big_endian { BigEndian::read_uint(row, size) } else { LittleEndian::read_uint(row, size) };
            let negative = signed && bits >> (8 * size - 1) == 1;
            u32::try_from(bits).ok().filter(|_| !negative).ok_or_else(|| {
                Error::data(format!("label {index} is negative or over 32 bits; number the classes from 0"))
            })
        };
        self.elements.bytes.chunks_exact(columns * size).enumerate().map(label).collect()
    }

    /// `None` unless this is shaped as labels are. QMNIST has eight columns, with the class first.
    pub fn label_columns(&self) -> Option<usize> {
        match self.header.shape[..] {
            [_] | [_, 1] => Some(1),
            [_, 8] if self.header.format == "IDX" && self.header.item.size == 4 => Some(8),
            _ => None,
        }
    }

    fn images(&self, form: Form, stride: usize) -> Result<Images> {
        let Item { size, signed, .. } = self.header.item;
        ensure!(
            size == 1 && !signed,
            Data,
            "the pixels are {}int{}; save them as uint8 from 0 to 255",
            if signed { "" } else { "u" },
            8 * size
        );
        let Content { bytes, file } = self.elements.clone();
        ensure!(!bytes.is_empty(), Data, "the array has no images; a source needs at least one");
        Ok(Images { len: bytes.len() / stride, bytes, form, stride, file })
    }

    fn wrong_shape(&self, wanted: &str, shapes: &str) -> Error {
        let shape = &self.header.shape;
        let advice = match (wanted, self.label_columns()) {
            ("labels", _) if shape.len() > 2 => "these are images, so name the label file here",
            (_, Some(_)) => "these are labels, so name the image file here",
            _ => "reshape or resize the array",
        };
        Error::data(format!("expected {wanted} of shape {shapes}, but found {shape:?}; {advice}"))
    }
}
