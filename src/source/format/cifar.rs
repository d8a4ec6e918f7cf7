//! CIFAR batches. A binary record is its label bytes, then the red, green and blue planes.

use std::fmt;

use super::file::Blob;
use super::pickle::Pickle;
use super::room::Room;
use super::sniff::{explain, is_pickle};
use crate::error::{Error, Result, ensure};
use crate::image::{Form, Storage};
use crate::source::Split;
use crate::source::indexed::Images;

const FORM: Form = Form { height: 32, width: 32, storage: Storage::Planes };
const VALUES: usize = 3 * FORM.height * FORM.width;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cifar {
    Ten,
    Hundred,
}

impl Cifar {
    pub const BOTH: [Self; 2] = [Self::Ten, Self::Hundred];

    /// The number of classes for each label byte of a record. The last byte is the label that is used.
    pub fn label_ranges(self) -> &'static [u8] {
        if self == Self::Ten { &[10] } else { &[20, 100] }
    }

    pub fn classes(self) -> usize {
        if self == Self::Ten { 10 } else { 100 }
    }

    pub fn record_len(self) -> usize {
        self.label_ranges().len() + VALUES
    }

    /// The names of a split's pickles. The binary files add `.bin`.
    pub fn batch_names(self, split: Split) -> &'static [&'static str] {
        match (self, split) {
            (Self::Ten, Split::Train) => {
                &["data_batch_1", "data_batch_2", "data_batch_3", "data_batch_4", "data_batch_5"]
            }
            (Self::Ten, Split::Test) => &["test_batch"],
            (Self::Hundred, Split::Train) => &["train"],
            (Self::Hundred, Split::Test) => &["test"],
        }
    }

    /// How many records each published file of a split has.
    pub fn batch_len(self, split: Split) -> usize {
        if (self, split) == (Self::Hundred, Split::Train) { 50_000 } else { 10_000 }
    }

    /// The files that name the classes: the binary version's text, and the pickle.
    pub fn name_files(self) -> [&'static str; 2] {
        if self == Self::Ten {
            ["batches.meta.txt", "batches.meta"]
        } else {
            ["fine_label_names.txt", "meta"]
        }
    }

    /// The keys of a pickled batch that hold each label byte.
    pub fn label_keys(self) -> &'static [&'static str] {
        if self == Self::Ten { &["labels"] } else { &["coarse_labels", "fine_labels"] }
    }
}

impl fmt::Display for Cifar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "cifar-{}", self.classes())
    }
}

pub(crate) struct CifarBatch {
    pub cifar: Cifar,
    pub images: Images,
    pub labels: Vec<u32>,
    pub pickled: bool,
}

impl CifarBatch {
    /// Reads a binary or pickled batch, as `expected` or else as whichever dataset it fits.
    pub fn parse(blob: &Blob, expected: Option<Cifar>, room: &Room) -> Result<Self> {
        if is_pickle(&blob.bytes) {
            return Self::from_pickle(&Pickle::parse(blob)?, expected, room);
        }
        if let Some(cifar) = expected {
            return Self::from_binary(blob, cifar);
        }
        match Cifar::BOTH.map(|cifar| Self::from_binary(blob, cifar)) {
            [Ok(_), Ok(_)] => Err(Error::data(
                "this reads as both cifar-10 and cifar-100; give it a published name such as test_batch.bin or \
                 test.bin, and search for it with open",
            )),
            [Ok(batch), _] | [_, Ok(batch)] => Ok(batch),
            [_, Err(error)] if blob.bytes.len().is_multiple_of(Cifar::Hundred.record_len()) => Err(error),
            [Err(error), _] if blob.bytes.len().is_multiple_of(Cifar::Ten.record_len()) => Err(error),
            _ => Err(explain(
                &blob.bytes,
                "this is no IDX or .npy array, pickle, table or whole number of CIFAR records, so it is cut short or \
                 in a format that isn't read; replace it with a whole copy, or save .npy files",
            )),
        }
    }

    pub fn from_pickle(pickle: &Pickle, expected: Option<Cifar>, room: &Room) -> Result<Self> {
        ensure!(pickle.is_dict(), Data, "this pickle isn't a dictionary, as CIFAR's are; save .npy files");
        let cifar = if pickle.get("fine_labels").is_some() { Cifar::Hundred } else { Cifar::Ten };
        ensure!(
            expected.is_none_or(|expected| expected == cifar),
            Data,
            "this is a batch of {cifar} under another dataset's file name; give it its own name back"
        );
        let labels =
            pickled_labels(pickle, cifar.label_keys().last().expect("there is a label"), cifar.classes())?;
        let len = labels.len();
        let wrong =
            || not_cifar("data", format_args!("an array of ({len}, {VALUES}), with a row for each label"));
        let (array, code) = pickle.array(pickle.get("data").ok_or_else(wrong)?)?;
        ensure!(
            code == "u1",
            Data,
            "the pixels have NumPy's type {code:?}; save them as uint8 from 0 to 255"
        );
        if array.header.shape != [len as u64, VALUES as u64] {
            return Err(wrong());
        }
        let Blob { bytes, file } = room.keep(array.bytes(room)?)?;
        Ok(Self {
            cifar,
            images: Images { bytes, form: FORM, stride: VALUES, len, file },
            labels,
            pickled: true,
        })
    }

    fn from_binary(Blob { bytes, file }: &Blob, cifar: Cifar) -> Result<Self> {
        let (ranges, stride, total) = (cifar.label_ranges(), cifar.record_len(), bytes.len());
        if total == 0 || total % stride != 0 {
            return Err(explain(
                bytes,
                format_args!(
                    "{total} bytes aren't a whole number of {cifar} records of {stride}, so the file is cut short \
                     or isn't {cifar}; download it again"
                ),
            ));
        }
        let label = |(index, record): (usize, &[u8])| match record.iter().zip(ranges).find(|(a, b)| a >= b) {
            None => Ok(u32::from(record[ranges.len() - 1])),
            Some((label, range)) => Err(explain(
                bytes,
                format_args!(
                    "record {index} has label {label}, where {cifar} has 0..{range}, so the file is damaged or \
                     isn't {cifar}; download it again"
                ),
            )),
        };
        let labels: Vec<u32> = bytes.chunks_exact(stride).enumerate().map(label).collect::<Result<_>>()?;
        let bytes = bytes.slice(ranges.len()..);
        let images = Images { bytes, form: FORM, stride, len: labels.len(), file: file.clone() };
        Ok(Self { cifar, images, labels, pickled: false })
    }
}

fn not_cifar(key: &str, what: impl fmt::Display) -> Error {
    Error::data(format!("expected a CIFAR pickle whose {key:?} is {what}; save .npy files instead"))
}

fn pickled_labels(pickle: &Pickle, key: &str, classes: usize) -> Result<Vec<u32>> {
    let labels = pickle.get(key).map(|labels| pickle.labels(labels)).transpose()?;
    let labels = labels.filter(|labels| labels.iter().all(|&label| (label as usize) < classes));
    labels.ok_or_else(|| not_cifar(key, format_args!("a list of labels in 0..{classes}")))
}

/// A pickled batch as the binary version has it.
#[cfg(feature = "download")]
pub(crate) fn pickle_to_binary(blob: Blob, cifar: Cifar) -> Result<Vec<u8>> {
    let pickle = Pickle::parse(&blob)?;
    let images = CifarBatch::from_pickle(&pickle, Some(cifar), &Room::Memory)?.images;
    let columns = cifar.label_keys().iter().zip(cifar.label_ranges());
    let columns: Vec<_> =
        columns.map(|(key, &range)| pickled_labels(&pickle, key, range.into())).collect::<Result<_>>()?;
    ensure!(
        columns.iter().all(|labels| labels.len() == images.len),
        Data,
        "the lists of labels differ in length"
    );
    let mut records = Vec::with_capacity(images.len * cifar.record_len());
    for (index, image) in images.each().enumerate() {
        records.extend(columns.iter().map(|labels| labels[index] as u8));
        records.extend_from_slice(image.bytes);
    }
    Ok(records)
}
