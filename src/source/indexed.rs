//! Images and labels by index, whatever form they are stored in, and subsets of them.

use std::sync::{Arc, OnceLock};

use bytes::Bytes;
use xxhash_rust::xxh3::Xxh3Default;

use super::Kind;
use super::format::{Blob, MappedFile, PIECE};
use crate::error::{Result, ensure};
use crate::image::{Form, Storage, Stored};
use crate::kernel::{Cutter, Kernel};

/// The most images in a source. Subsets keep 32-bit indices.
const MAX_LEN: usize = u32::MAX as usize;

/// How many images go into a source's tag.
const TAGGED_IMAGES: usize = 4;

/// The longest side of an image in a source.
pub const MAX_SIDE: u64 = 1 << 14;

/// Checks an image's size, which may come from a damaged header.
pub fn form([height, width]: [u64; 2], storage: Storage) -> Result<Form> {
    ensure!(
        [height, width].iter().all(|side| (1..=MAX_SIDE).contains(side)),
        Data,
        "the images are {height}x{width}; give images whose sides are from 1 to {MAX_SIDE}"
    );
    Ok(Form { height: height as usize, width: width as usize, storage })
}

/// Images of one form at a fixed stride: one file's worth.
#[derive(Clone)]
pub(crate) struct Images {
    /// Starts at the first image's first value.
    pub bytes: Bytes,
    pub form: Form,
    pub stride: usize,
    pub len: usize,
    /// The file that they are mapped from, if they are.
    pub file: Option<Arc<MappedFile>>,
}

impl Images {
    /// Images of one form with no gaps.
    pub fn tight(Blob { bytes, file }: Blob, form: Form) -> Self {
        Self { len: bytes.len() / form.stored_bytes(), bytes, form, stride: form.stored_bytes(), file }
    }

    /// Goes through them once, and releases the pages of a mapped file behind it.
    pub fn each(&self) -> impl Iterator<Item = Stored<'_>> {
        let blob = Blob { bytes: self.bytes.clone(), file: self.file.clone() };
        let at_once = (8 * PIECE).div_ceil(self.stride);
        self.bytes.chunks(self.stride).enumerate().map(move |(index, image)| {
            if index > 0 && index % at_once == 0 {
                blob.release((index - at_once) * self.stride..index * self.stride);
            }
            Stored { bytes: &image[..self.form.stored_bytes()], form: self.form }
        })
    }
}

/// The largest label plus one.
pub fn class_count(labels: &[u32]) -> usize {
    labels.iter().max().map_or(0, |&last| (last as usize).saturating_add(1))
}

pub fn check_labels(len: usize, labels: Option<&[u32]>) -> Result<()> {
    let labelled = labels.map_or(len, <[u32]>::len);
    ensure!(
        labelled == len,
        Data,
        "there are {len} images but {labelled} labels; use images and labels of the same dataset and split"
    );
    Ok(())
}

struct Whole {
    kind: Kind,
    /// Each with the index of its first image.
    parts: Vec<(usize, Images)>,
    files: Vec<Arc<MappedFile>>,
    len: usize,
    labels: Option<Vec<u32>>,
    class_count: usize,
    class_names: Vec<String>,
    tag: u64,
    hash: OnceLock<u64>,
}

/// A whole source or a subset of it. An *index* counts in the whole, and a *place* in the subset.
#[derive(Clone)]
pub(crate) struct Source {
    whole: Arc<Whole>,
    subset: Option<Arc<Vec<u32>>>,
    hash: Arc<OnceLock<u64>>,
}

impl Source {
    pub fn new(
        kind: Kind,
        images: Vec<Images>,
        labels: Option<Vec<u32>>,
        class_names: Vec<String>,
    ) -> Result<Self> {
        let mut len = 0;
        let (mut parts, files) = (Vec::new(), images.iter().filter_map(|part| part.file.clone()).collect());
        for part in images.into_iter().filter(|part| part.len > 0) {
            len += part.len;
            parts.push((len - part.len, part));
        }
        ensure!(len > 0, Data, "there are no images; a source needs at least one");
        ensure!(len <= MAX_LEN, Data, "{len} images are past the limit of {MAX_LEN}; split them up");
        check_labels(len, labels.as_deref())?;
        let class_count = labels.as_deref().map_or(0, class_count);
        let whole = Whole {
            kind,
            parts,
            files,
            len,
            labels,
            class_count,
            class_names,
            tag: 0,
            hash: OnceLock::new(),
        };
        let whole = Whole { tag: whole.hash_images(TAGGED_IMAGES).digest(), ..whole };
        let source = Self { whole: Arc::new(whole), subset: None, hash: Arc::default() };
        source.check_files()?;
        Ok(source)
    }

    /// Fails if a mapped file no longer holds what it did when it was opened.
    pub fn check_files(&self) -> Result<()> {
        self.whole.files.iter().try_for_each(MappedFile::check)
    }

    pub fn len(&self) -> usize {
        self.subset.as_ref().map_or(self.whole.len, |subset| subset.len())
    }

    pub fn whole_len(&self) -> usize {
        self.whole.len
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

    /// The labels of this subset, in order. There are none if the source has none.
    pub fn labels(&self) -> impl Iterator<Item = u32> {
        self.indices().map_while(|index| self.label(index))
    }

    /// An image as upright planes: one for a digit, and three for a background.
    pub fn planes<'a>(&'a self, index: usize, cutter: &'a mut Cutter) -> &'a [u8] {
        self.whole.planes(index, cutter)
    }

    /// The sizes that occur in the whole source, some perhaps several times.
    pub fn sizes(&self) -> impl Iterator<Item = [usize; 2]> {
        self.whole.parts.iter().map(|part| part.1.form.size())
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
        // Photographs of mixed sizes are a part each, and need no search.
        let at = if self.parts.len() == self.len {
            index
        } else {
            self.parts.partition_point(|part| part.0 <= index) - 1
        };
        let (first, part) = &self.parts[at];
        Stored {
            bytes: &part.bytes[(index - first) * part.stride..][..part.form.stored_bytes()],
            form: part.form,
        }
    }

    fn planes<'a>(&'a self, index: usize, cutter: &'a mut Cutter) -> &'a [u8] {
        let image = self.image(index);
        let planes = cutter.resize(Kernel::best(), image, image.form.size());
        // Digits may be stored as three equal channels.
        if self.kind == Kind::Digits { &planes[..image.form.height * image.form.width] } else { planes }
    }

    /// The length, then the first `count` images.
    fn hash_images(&self, count: usize) -> Xxh3Default {
        let (mut hasher, mut cutter) = (Xxh3Default::new(), Cutter::default());
        hasher.update(&(self.len as u64).to_le_bytes());
        for index in 0..count.min(self.len) {
            // The stream defines MNIST's and CIFAR's shapes to be hashed without their sizes.
            match (self.kind, self.image(index).form.size()) {
                (Kind::Digits, [28, 28]) | (_, [32, 32]) => {}
                (_, size) => size.iter().for_each(|&side| hasher.update(&(side as u64).to_le_bytes())),
            }
            hasher.update(self.planes(index, &mut cutter));
        }
        hasher
    }
}
