//! CIFAR batches. A binary record is its label bytes, then the red, green and blue planes.

use std::fmt;

use super::file::Blob;
use super::pickle::Dict;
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
    pub fn parse(blob: &Blob, expected: Option<Cifar>) -> Result<Self> {
        if is_pickle(&blob.bytes) {
            let batch = Self::from_pickle(&mut Dict::parse(&blob.bytes)?)?;
            let found = batch.cifar;
            ensure!(
                expected.is_none_or(|expected| expected == found),
                Data,
                "this is a batch of {found} under another dataset's file name; give it its own name back"
            );
            return Ok(batch);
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
                "this is no IDX or .npy array, pickle or whole number of CIFAR records, so it is cut short or in a \
                 format that isn't read; replace it with a whole copy, or save .npy files",
            )),
        }
    }

    fn from_pickle(dict: &mut Dict) -> Result<Self> {
        let cifar = if dict.has("fine_labels") { Cifar::Hundred } else { Cifar::Ten };
        let labels = dict.labels(cifar.label_keys().last().expect("there is a label"), cifar.classes())?;
        let bytes = dict.pixels(labels.len(), VALUES)?.into();
        let images = Images { bytes, form: FORM, stride: VALUES, len: labels.len(), file: None };
        Ok(Self { cifar, images, labels, pickled: true })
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

/// A pickled batch as the binary version has it.
#[cfg(feature = "download")]
pub(crate) fn pickle_to_binary(pickle: Blob, cifar: Cifar) -> Result<Vec<u8>> {
    let mut dict = Dict::parse(&pickle.bytes)?;
    drop(pickle);
    let columns = cifar.label_keys().iter().zip(cifar.label_ranges());
    let columns: Vec<_> =
        columns.map(|(key, &range)| dict.labels(key, range.into())).collect::<Result<_>>()?;
    let len = columns[0].len();
    ensure!(columns.iter().all(|labels| labels.len() == len), Data, "the lists of labels differ in length");
    let mut records = Vec::with_capacity(len * cifar.record_len());
    for (index, image) in dict.pixels(len, VALUES)?.chunks_exact(VALUES).enumerate() {
        records.extend(columns.iter().map(|labels| labels[index] as u8));
        records.extend_from_slice(image);
    }
    Ok(records)
}
