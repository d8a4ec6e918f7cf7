//! The two kinds of source that users open.

use std::fmt;
use std::path::{Path, PathBuf};

use super::data::Data;
use super::format::{Blob, Room};
use super::indexed::{Images, Source, form};
use super::{Job, Kind, Reading, Split, demo, ink, paths};
use crate::element::Layout;
use crate::error::{Result, ensure};
use crate::image::Storage;
use crate::kernel::Cutter;

/// Labelled grey images of one size, such as MNIST. Clones share the pixels.
#[derive(Clone)]
pub struct Digits(pub(crate) Source);

/// Colour pictures of any sizes, such as CIFAR-10. Clones share the pixels.
#[derive(Clone)]
pub struct Backgrounds(pub(crate) Source);

/// A copy of one image of a source, at its own size.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Image {
    /// One plane for a digit, or red, green and blue for a background, each row by row.
    pub planes: Vec<u8>,
    /// The number of rows.
    pub height: usize,
    /// The number of columns.
    pub width: usize,
}

macro_rules! shared_methods {
    ($source:ident, $example_name:literal) => {
        impl $source {
            /// Finds a dataset at or below `path`, in any of [its usual forms](crate::guide::formats), and
            /// opens one split. Only files that name their split are taken. Nothing is written.
            ///
            /// # Errors
            ///
            /// If there is no such dataset or more than one, or a file is missing or damaged.
            pub fn open(path: impl AsRef<Path>, split: Split) -> Result<Self> {
                Self::read(Some(split), &Reading::default(), |job| paths::searched(path.as_ref(), None, job))
            }

            #[doc = concat!("Like [`open`](Self::open), but picks one of several datasets by a name such as `\"", $example_name, "\"`.")]
            ///
            /// # Errors
            ///
            /// As for `open`. If no dataset has the name, the error lists the names that are there.
            pub fn open_named(path: impl AsRef<Path>, name: &str, split: Split) -> Result<Self> {
                Self::read(Some(split), &Reading::default(), |job| paths::searched(path.as_ref(), Some(name), job))
            }

            /// Opens paths as a user types them. One folder or archive is searched for the `split`, as by
            /// [`open`](Self::open) or, with a `name`, [`open_named`](Self::open_named). Other paths are the
            /// files themselves, as for [`from_files`](Self::from_files), and the split only matters to a file that
            /// holds both. A folder of pictures with no splits below it is taken whole, and so is one from
            /// [`pack`](Self::pack).
            ///
            /// # Errors
            ///
            /// As for those, if a search has no split, and if a folder of digits is named for the other split.
            pub fn from_paths(paths: impl IntoIterator<Item = impl AsRef<Path>>, name: Option<&str>, split: Option<Split>) -> Result<Self> {
                Self::from_paths_with(paths, name, split, &Reading::default())
            }

            /// [`from_paths`](Self::from_paths), with choices for reading.
            ///
            /// # Errors
            ///
            /// As for `from_paths`.
            pub fn from_paths_with(paths: impl IntoIterator<Item = impl AsRef<Path>>, name: Option<&str>, split: Option<Split>, reading: &Reading) -> Result<Self> {
                Self::read(split, reading, |job| paths::typed(&owned(paths), name, job))
            }

            fn read(split: Option<Split>, reading: &Reading, data: impl FnOnce(Job) -> Result<Data>) -> Result<Self> {
                let job = Job::new(Kind::$source, split, reading);
                Ok(Self(data(job)?.open(job)?.0))
            }

            /// The label at `index`. `None` past the last, or if there are no labels.
            ///
            /// In a subset the index counts within it, whereas a [`Sample`](crate::Sample)'s count in the whole.
            pub fn label(&self, index: usize) -> Option<u32> {
                (index < self.len()).then(|| self.0.label(self.0.index(index)))?
            }

            /// The image at `index`, which counts as for [`label`](Self::label).
            ///
            /// # Errors
            ///
            /// If the index is out of range, or a mapped file has changed.
            pub fn image(&self, index: usize) -> Result<Image> {
                image(&self.0, index)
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
    /// Opens images and their labels, each in [any form](crate::guide::formats). For a table or a folder of
    /// pictures that has its own labels, give its path twice, or use [`from_paths`](Self::from_paths).
    ///
    /// # Errors
    ///
    /// If a file is missing or damaged, or the two don't belong together.
    pub fn from_files(images: impl AsRef<Path>, labels: impl AsRef<Path>) -> Result<Self> {
        Self::read(None, &Reading::default(), |job| {
            paths::named(&owned([images.as_ref(), labels.as_ref()]), job)
        })
    }

    /// Takes images of `side` × `side` bytes, row by row, with one label each. If all bytes are 0
    /// or 1, then 1 is full ink, as it is in files.
    ///
    /// # Errors
    ///
    /// If the pixels and labels don't add up.
    pub fn from_bytes(pixels: Vec<u8>, side: usize, labels: Vec<u32>) -> Result<Self> {
        Self::from_array(pixels, [side; 2], labels)
    }

    /// [`from_bytes`](Self::from_bytes) for images of any `[height, width]`.
    ///
    /// # Errors
    ///
    /// If the pixels and labels don't add up.
    pub fn from_array(pixels: Vec<u8>, size: [usize; 2], labels: Vec<u32>) -> Result<Self> {
        let mut images = in_memory(pixels, size, Storage::Grey)?;
        ink::restore(vec![&mut images], false, &Room::Memory)?;
        Source::new(Kind::Digits, vec![images], Some(labels), Vec::new()).map(Self)
    }

    /// Digits drawn by code, for trying things out: 6,000 to train on and 1,000 others to test on.
    pub fn demo(split: Split) -> Self {
        let (pixels, labels) = demo::digits(split);
        Self::from_bytes(pixels, demo::SMALL_SIDE, labels).expect("the demo digits are well formed")
    }
}

impl Backgrounds {
    /// Opens and joins files of [any form](crate::guide::formats), and folders of pictures with no splits
    /// below them. A file of labels may follow each, or one may be for all.
    ///
    /// # Errors
    ///
    /// If a file is missing or damaged, or the files don't belong together.
    pub fn from_files(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Self> {
        Self::read(None, &Reading::default(), |job| paths::named(&owned(paths), job))
    }

    /// Takes 32×32 RGB pictures of 3,072 bytes each, with one label each or with none.
    ///
    /// # Errors
    ///
    /// If the pixels and labels don't add up.
    pub fn from_bytes(pixels: Vec<u8>, layout: Layout, labels: Option<Vec<u32>>) -> Result<Self> {
        Self::from_arrays([(pixels, [32, 32])], layout, labels)
    }

    /// Joins arrays of RGB pictures, each with the `[height, width]` that all of its own have. There is
    /// one label for each picture, or none.
    ///
    /// # Errors
    ///
    /// If the pixels and labels don't add up.
    pub fn from_arrays(
        arrays: impl IntoIterator<Item = (Vec<u8>, [usize; 2])>,
        layout: Layout,
        labels: Option<Vec<u32>>,
    ) -> Result<Self> {
        let storage = if layout == Layout::Nchw { Storage::Planes } else { Storage::Interleaved };
        let parts = arrays.into_iter().map(|(pixels, size)| in_memory(pixels, size, storage));
        Source::new(Kind::Backgrounds, parts.collect::<Result<_>>()?, labels, Vec::new()).map(Self)
    }

    /// Pictures in ten classes drawn by code, for trying things out: 2,000 to train on and 500
    /// others to test on.
    pub fn demo(split: Split) -> Self {
        let (pixels, labels) = demo::backgrounds(split);
        Self::from_bytes(pixels, Layout::Nhwc, Some(labels)).expect("the demo backgrounds are well formed")
    }
}

pub(crate) fn owned(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Vec<PathBuf> {
    paths.into_iter().map(|path| path.as_ref().to_owned()).collect()
}

fn image(source: &Source, place: usize) -> Result<Image> {
    let len = source.len();
    ensure!(place < len, Settings, "there is no image {place} among {len}; use an index in 0..{len}");
    let index = source.index(place);
    source.check_files()?;
    let (planes, [height, width]) =
        (source.planes(index, &mut Cutter::default()).to_vec(), source.image(index).form.size());
    source.check_files().map(|()| Image { planes, height, width })
}

fn in_memory(pixels: Vec<u8>, size: [usize; 2], storage: Storage) -> Result<Images> {
    let form = form(size.map(|side| side as u64), storage)?;
    let (stride, total) = (form.stored_bytes(), pixels.len());
    ensure!(
        total % stride == 0,
        Data,
        "{total} bytes aren't a whole number of images; give {stride} for each"
    );
    Ok(Images::tight(Blob::decoded(pixels), form))
}
