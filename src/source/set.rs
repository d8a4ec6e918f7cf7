//! Images and labels by index, whatever form they are stored in, and subsets of them.

use std::sync::{Arc, OnceLock};

use bytes::Bytes;
use xxhash_rust::xxh3::Xxh3Default;

use super::format::MappedFile;
use crate::error::{Result, ensure};
use crate::image::{PLANE, Picture, SMALL_SIDE, VALUES};
use crate::kernel::Kernel;

/// The most images in a source. Subsets keep 32-bit indices.
const MAX_LEN: usize = u32::MAX as usize;

/// How many images go into a source's tag.
const TAGGED_IMAGES: usize = 4;

/// How one image is stored. Each form is read in place, so that all of them can be mapped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    Grey28,
    /// Column by column, as in EMNIST.
    Grey28Transposed,
    Grey32,
    /// 32×32 RGB pixels whose three values are equal.
    Grey32Interleaved,
    Planes,
    Interleaved,
}

impl Form {
    pub fn stored_bytes(self) -> usize {
        match self {
            Self::Grey28 | Self::Grey28Transposed => SMALL_SIDE * SMALL_SIDE,
            Self::Grey32 => PLANE,
            Self::Grey32Interleaved | Self::Planes | Self::Interleaved => VALUES,
        }
    }
}

/// Images of one form at a fixed stride: one file's worth.
pub(crate) struct Images {
    /// Starts at the first image's first value.
    pub bytes: Bytes,
    pub form: Form,
    pub stride: usize,
    pub len: usize,
    /// The file that they are mapped from, if they are.
    pub file: Option<Arc<MappedFile>>,
}

/// One image as it is stored.
#[derive(Clone, Copy)]
pub(crate) struct Stored<'a> {
    pub bytes: &'a [u8],
    form: Form,
}

impl<'a> Stored<'a> {
    pub const EMPTY: Self = Self { bytes: &[], form: Form::Planes };

    /// The image as planes of rows: 784 or 1,024 bytes for a digit, and 3,072 for a background.
    #[inline]
    pub fn planes(self, kernel: Kernel, scratch: &'a mut Picture) -> &'a [u8] {
        let sized = "a form fixes its size";
        match self.form {
            Form::Grey28 | Form::Grey32 | Form::Planes => self.bytes,
            Form::Grey28Transposed => {
                let digit = scratch.first_chunk_mut().expect(sized);
                kernel.transpose(self.bytes.try_into().expect(sized), digit);
                digit
            }
            Form::Grey32Interleaved | Form::Interleaved => {
                kernel.deinterleave(self.bytes.try_into().expect(sized), scratch);
                &scratch[..if self.form == Form::Interleaved { VALUES } else { PLANE }]
            }
        }
    }
}

/// The largest label plus one.
pub fn class_count(labels: &[u32]) -> usize {
    labels.iter().max().map_or(0, |&last| (last as usize).saturating_add(1))
}

struct Whole {
    /// Each with the index of its first image.
    parts: Vec<(usize, Images)>,
    len: usize,
    labels: Option<Vec<u32>>,
    class_count: usize,
    class_names: Vec<String>,
    tag: u64,
    hash: OnceLock<u64>,
}

/// A whole source or a subset of it. An *index* counts in the whole, and a *place* in the subset.
#[derive(Clone)]
pub(crate) struct Set {
    whole: Arc<Whole>,
    subset: Option<Arc<Vec<u32>>>,
    hash: Arc<OnceLock<u64>>,
}

impl Set {
    pub fn new(images: Vec<Images>, labels: Option<Vec<u32>>, class_names: Vec<String>) -> Result<Self> {
        let mut len = 0;
        let mut parts = Vec::new();
        for part in images {
            len += part.len;
            parts.push((len - part.len, part));
        }
        ensure!(len > 0, Data, "there are no images; a source needs at least one");
        ensure!(len <= MAX_LEN, Data, "{len} images are past the limit of {MAX_LEN}; split them up");
        let labelled = labels.as_ref().map_or(len, Vec::len);
        ensure!(
            labelled == len,
            Data,
            "there are {len} images but {labelled} labels; use images and labels of the same dataset and split"
        );
        let class_count = labels.as_deref().map_or(0, class_count);
        let whole = Whole { parts, len, labels, class_count, class_names, tag: 0, hash: OnceLock::new() };
        let whole = Whole { tag: whole.hash_images(TAGGED_IMAGES).digest(), ..whole };
        let set = Self { whole: Arc::new(whole), subset: None, hash: Arc::default() };
        set.check_files()?;
        Ok(set)
    }

    /// Fails if a mapped file no longer holds what it did when it was opened.
    pub fn check_files(&self) -> Result<()> {
        self.whole.parts.iter().flat_map(|part| &part.1.file).try_for_each(MappedFile::check)
    }

    pub fn len(&self) -> usize {
        self.subset.as_ref().map_or(self.whole.len, |subset| subset.len())
    }

    pub fn index(&self, place: usize) -> usize {
        self.subset.as_ref().map_or(place, |subset| subset[place] as usize)
    }

    pub fn indices(&self) -> impl ExactSizeIterator<Item = usize> {
        (0..self.len()).map(|place| self.index(place))
    }

    pub fn label(&self, index: usize) -> Option<u32> {
        self.whole.labels.as_ref().map(|labels| labels[index])
    }

    #[inline]
    pub fn image(&self, index: usize) -> Stored<'_> {
        self.whole.image(index)
    }

    pub fn class_count(&self) -> usize {
        self.whole.class_count
    }

    pub fn class_names(&self) -> &[String] {
        &self.whole.class_names
    }

    pub fn is_mapped(&self) -> bool {
        self.whole.parts.iter().all(|part| part.1.file.is_some())
    }

    /// The images at `places`, which may be none.
    pub fn select(&self, places: impl Iterator<Item = usize>) -> Self {
        let subset = places.map(|place| self.index(place) as u32).collect();
        Self { whole: self.whole.clone(), subset: Some(Arc::new(subset)), hash: Arc::default() }
    }

    pub fn subset(&self, places: &mut dyn Iterator<Item = usize>) -> Result<Self> {
        let len = self.len();
        let mut taken = vec![false; len];
        let mut chosen = Vec::new();
        for place in places {
            ensure!(place < len, Settings, "there is no image {place} among {len}; use indices in 0..{len}");
            ensure!(!taken[place], Settings, "the subset has image {place} twice; list each index once");
            taken[place] = true;
            chosen.push(place as u32);
        }
        ensure!(!chosen.is_empty(), Settings, "the subset is empty; list at least one index in 0..{len}");
        Ok(self.select(chosen.into_iter().map(|place| place as usize)))
    }

    pub fn with_classes(&self, classes: &mut dyn Iterator<Item = u32>) -> Result<Self> {
        let count = self.class_count();
        ensure!(count > 0, Settings, "these images have no labels to choose by; open them with their labels");
        let mut wanted = Vec::new();
        for class in classes {
            ensure!(
                (class as usize) < count,
                Settings,
                "there is no class {class}; use classes in 0..{count}"
            );
            wanted.push(Some(class));
        }
        wanted.sort_unstable();
        let is_wanted = |&place: &usize| wanted.binary_search(&self.label(self.index(place))).is_ok();
        let subset = self.select((0..self.len()).filter(is_wanted));
        ensure!(subset.len() > 0, Settings, "no image has one of those classes; list one that occurs");
        Ok(subset)
    }

    /// A cheap mark of the whole source, which keeps its draws apart from those of other sources.
    pub fn tag(&self) -> u64 {
        self.whole.tag
    }

    /// A hash of all pixels and labels, and of which images this subset has.
    pub fn hash(&self) -> Result<u64> {
        self.check_files()?;
        let whole = self.kept(&self.whole.hash, || {
            let mut hasher = self.whole.hash_images(usize::MAX);
            self.whole.labels.iter().flatten().for_each(|label| hasher.update(&label.to_le_bytes()));
            hasher.digest()
        })?;
        self.kept(&self.hash, || {
            let mut hasher = Xxh3Default::new();
            hasher.update(&whole.to_le_bytes());
            self.indices().for_each(|index| hasher.update(&(index as u32).to_le_bytes()));
            hasher.digest()
        })
    }

    /// Computes a hash once, and keeps it only if no file changed meanwhile.
    fn kept(&self, cell: &OnceLock<u64>, compute: impl FnOnce() -> u64) -> Result<u64> {
        let hash = match cell.get() {
            Some(&hash) => return Ok(hash),
            None => compute(),
        };
        self.check_files()?;
        Ok(*cell.get_or_init(|| hash))
    }
}

impl Whole {
    #[inline]
    fn image(&self, index: usize) -> Stored<'_> {
        let (first, part) = &self.parts[self.parts.partition_point(|part| part.0 <= index) - 1];
        Stored {
            bytes: &part.bytes[(index - first) * part.stride..][..part.form.stored_bytes()],
            form: part.form,
        }
    }

    /// The length, then the first `count` images.
    fn hash_images(&self, count: usize) -> Xxh3Default {
        let (kernel, mut scratch) = (Kernel::best(), [0; VALUES]);
        let mut hasher = Xxh3Default::new();
        hasher.update(&(self.len as u64).to_le_bytes());
        for index in 0..count.min(self.len) {
            hasher.update(self.image(index).planes(kernel, &mut scratch));
        }
        hasher
    }
}
