//! The two kinds of source that users open.

use std::fmt;
use std::path::Path;

use super::set::{Form, Images, Set};
use super::{Kind, Split, choose, demo, ink, load};
use crate::error::{Result, ensure};
use crate::image::{Layout, SIDE, SMALL_SIDE};

/// Labelled grey images of 28×28 or 32×32, such as MNIST. Clones share the pixels.
#[derive(Clone)]
pub struct Digits(pub(crate) Set);

/// Colour pictures of 32×32, such as CIFAR-10. Clones share the pixels.
#[derive(Clone)]
pub struct Backgrounds(pub(crate) Set);

macro_rules! shared_methods {
    ($source:ident, $example_name:literal) => {
        impl $source {
            /// Finds a dataset at or below `path`, in any of [its usual forms](crate::guide::data), and
            /// opens one split. Only files that name their split are taken. Nothing is written.
            ///
            /// # Errors
            ///
            /// If there is no such dataset or more than one, or a file is missing or damaged.
            pub fn open(path: impl AsRef<Path>, split: Split) -> Result<Self> {
                choose::search(path.as_ref(), Kind::$source, None, split).map(Self)
            }

            #[doc = concat!("Like [`open`](Self::open), but picks one of several datasets by a name such as `\"", $example_name, "\"`.")]
            ///
            /// # Errors
            ///
            /// As for `open`. If no dataset has the name, the error lists the names that are there.
            pub fn open_named(path: impl AsRef<Path>, name: &str, split: Split) -> Result<Self> {
                choose::search(path.as_ref(), Kind::$source, Some(name), split).map(Self)
            }

            /// The images at `indices`, in that order and without copying them: a range such as
            /// `0..50_000`, or any list. Each digit keeps the pictures that it has in the whole source.
            ///
            /// # Errors
            ///
            /// If an index is out of range or repeated, or there are none.
            pub fn subset(&self, indices: impl IntoIterator<Item = usize>) -> Result<Self> {
                self.0.subset(&mut indices.into_iter()).map(Self)
            }

            /// The images of these classes, without copying them. Labels keep their values.
            ///
            /// # Errors
            ///
            /// If a class is out of range, or no image is left.
            pub fn with_classes(&self, classes: impl IntoIterator<Item = u32>) -> Result<Self> {
                self.0.with_classes(&mut classes.into_iter()).map(Self)
            }

            /// The number of images, which is never 0.
            #[expect(clippy::len_without_is_empty, reason = "a source is never empty")]
            pub fn len(&self) -> usize {
                self.0.len()
            }

            /// The whole source's largest label plus one, or 0 if it has no labels.
            pub fn class_count(&self) -> usize {
                self.0.class_count()
            }

            /// The name of each class, by label. Empty unless the files give names.
            pub fn class_names(&self) -> &[String] {
                self.0.class_names()
            }
        }

        impl fmt::Debug for $source {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_struct(stringify!($source))
                    .field("len", &self.len())
                    .field("class_count", &self.class_count())
                    .finish_non_exhaustive()
            }
        }
    };
}

shared_methods!(Digits, "fashion-mnist");
shared_methods!(Backgrounds, "cifar-100");

impl Digits {
    /// Opens an image file and a label file, each IDX or `.npy`, packed with gzip or not.
    ///
    /// # Errors
    ///
    /// If a file is missing or damaged, or the two don't belong together.
    pub fn from_files(images: impl AsRef<Path>, labels: impl AsRef<Path>) -> Result<Self> {
        load::digit_files(images.as_ref(), labels.as_ref()).map(Self)
    }

    /// Takes images of `side` × `side` bytes, row by row, with one label each. If all bytes are 0
    /// or 1, then 1 is full ink, as it is in files.
    ///
    /// # Errors
    ///
    /// If `side` is neither 28 nor 32, or the pixels and labels don't add up.
    pub fn from_bytes(pixels: Vec<u8>, side: usize, labels: Vec<u32>) -> Result<Self> {
        ensure!(side == SMALL_SIDE || side == SIDE, Data, "digits of side {side} aren't read; use 28 or 32");
        let form = if side == SIDE { Form::Grey32 } else { Form::Grey28 };
        ink::digit_set(vec![in_memory(pixels, form)?], Some(labels), Vec::new()).map(Self)
    }

    /// Digits drawn by code, for trying things out: 6,000 to train on and 1,000 others to test on.
    pub fn demo(split: Split) -> Self {
        let (pixels, labels) = demo::digits(split);
        Self::from_bytes(pixels, SMALL_SIDE, labels).expect("the demo digits are well formed")
    }
}

impl Backgrounds {
    /// Opens and joins CIFAR batches, binary or pickled, or `.npy` arrays in NHWC or NCHW. A `.npy`
    /// file of labels may follow each array.
    ///
    /// # Errors
    ///
    /// If a file is missing or damaged, or the files don't belong together.
    pub fn from_files(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Self> {
        let paths: Vec<_> = paths.into_iter().map(|path| path.as_ref().to_owned()).collect();
        load::background_files(&paths).map(Self)
    }

    /// Takes 32×32 RGB pictures of 3,072 bytes each, with one label each or with none.
    ///
    /// # Errors
    ///
    /// If the pixels and labels don't add up.
    pub fn from_bytes(pixels: Vec<u8>, layout: Layout, labels: Option<Vec<u32>>) -> Result<Self> {
        let form = if layout == Layout::Nchw { Form::Planes } else { Form::Interleaved };
        Set::new(vec![in_memory(pixels, form)?], labels, Vec::new()).map(Self)
    }

    /// Pictures in ten classes drawn by code, for trying things out: 2,000 to train on and 500
    /// others to test on.
    pub fn demo(split: Split) -> Self {
        let (pixels, labels) = demo::backgrounds(split);
        Self::from_bytes(pixels, Layout::Nhwc, Some(labels)).expect("the demo backgrounds are well formed")
    }
}

fn in_memory(pixels: Vec<u8>, form: Form) -> Result<Images> {
    let (stride, total) = (form.stored_bytes(), pixels.len());
    ensure!(
        total % stride == 0,
        Data,
        "{total} bytes aren't a whole number of images; give {stride} for each"
    );
    Ok(Images { bytes: pixels.into(), form, stride, len: total / stride, file: None })
}
