//! An IDX or `.npy` array, read as digits, backgrounds or labels.

use byteorder::{BigEndian, ByteOrder, LittleEndian};

use super::cifar::Cifar;
use super::file::Blob;
use super::gzip::gunzip;
use super::header::{Header, Item};
use crate::error::{Error, Result, ensure};
use crate::image::{Form, Storage};
use crate::source::indexed::{Images, form};

pub struct Array {
    pub header: Header,
    elements: Blob,
}

impl Array {
    /// Tells an array from a CIFAR batch, whose first record can begin like an IDX header if it is dark.
    pub fn is_in(bytes: &[u8]) -> bool {
        let fits_records = Cifar::BOTH.iter().any(|cifar| bytes.len().is_multiple_of(cifar.record_len()));
        let fits_header = || Header::parse(bytes).is_ok_and(|header| header.file_len() == bytes.len() as u64);
        Header::is_at(bytes) && (!fits_records || fits_header())
    }

    pub fn parse(blob: Blob) -> Result<Self> {
        let blob = gunzip(blob)?;
        let header = Header::parse(&blob.bytes)?;
        let (expected, found) = (header.file_len(), blob.bytes.len() as u64);
        ensure!(
            expected == found,
            Data,
            "the file is {}: its header's shape {:?} needs {expected} bytes, and it has {found}; download or \
             write it again",
            if found < expected { "cut short" } else { "too long" },
            header.shape
        );
        let elements = Blob { bytes: blob.bytes.slice(header.offset..), ..blob };
        Ok(Self { header, elements })
    }

    pub fn digits(&self, transposed: bool) -> Result<Images> {
        let grey = if transposed { Storage::Transposed } else { Storage::Grey };
        let images = match self.header.shape[..] {
            [_, height, width] | [_, height, width, 1] | [_, 1, height, width] => {
                return self.images(form([height, width], grey)?);
            }
            _ => self.in_colour("digits", "(N, height, width)")?,
        };
        let plane = images.stride / 3;
        let is_grey = |image: &[u8]| match images.form.storage {
            Storage::Planes => image[plane..] == image[..2 * plane],
            _ => image.as_chunks().0.iter().fold(0, |seen, [r, g, b]| seen | (r ^ g) | (g ^ b)) == 0,
        };
        if let Some(index) = images.bytes.chunks_exact(images.stride).position(|image| !is_grey(image)) {
            return Err(Error::data(format!(
                "image {index} is in colour, and digits must be grey; use a plain set without noise, or open \
                 this one as backgrounds"
            )));
        }
        // Of three equal planes, only the first need be read.
        let storage =
            if images.form.storage == Storage::Planes { Storage::Grey } else { Storage::Interleaved };
        Ok(Images { form: Form { storage, ..images.form }, ..images })
    }

    pub fn backgrounds(&self) -> Result<Images> {
        self.in_colour("backgrounds", "(N, height, width, 3) or (N, 3, height, width)")
    }

    fn in_colour(&self, wanted: &str, shapes: &str) -> Result<Images> {
        match self.header.shape[..] {
            [_, 3, _, 3] => {
                Err(Error::data("either of two axes could be the channels; make the images larger than 3"))
            }
            [_, height, width, 3] => self.images(form([height, width], Storage::Interleaved)?),
            [_, 3, height, width] => self.images(form([height, width], Storage::Planes)?),
            _ => Err(self.wrong_shape(wanted, shapes)),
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

    fn images(&self, form: Form) -> Result<Images> {
        let Item { size, signed, .. } = self.header.item;
        ensure!(
            size == 1 && !signed,
            Data,
            "the pixels are {}int{}; save them as uint8 from 0 to 255",
            if signed { "" } else { "u" },
            8 * size
        );
        let Blob { bytes, file } = self.elements.clone();
        ensure!(!bytes.is_empty(), Data, "the array has no images; a source needs at least one");
        let stride = form.stored_bytes();
        Ok(Images { len: bytes.len() / stride, bytes, form, stride, file })
    }

    fn wrong_shape(&self, wanted: &str, shapes: &str) -> Error {
        let shape = &self.header.shape;
        let advice = match (wanted, self.label_columns()) {
            ("labels", _) if shape.len() > 2 => "these are images, so name the label file here",
            (_, Some(_)) => "these are labels, so name the image file here",
            _ => "reshape the array",
        };
        Error::data(format!("expected {wanted} of shape {shapes}, but found {shape:?}; {advice}"))
    }
}
