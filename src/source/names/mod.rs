//! What the name and place of a file say about it.

mod emnist;
mod outputs;
mod published;
mod skipped;
mod splits;
mod walk;

use std::path::{Component, Path, PathBuf};
use std::{fs, io};

pub use emnist::emnist_set;
pub use outputs::{is_export, is_output};
pub use published::{cifar_batch, idx, is_archive, is_published_archive_of, npz, pickle, tar};
use published::{cifar_package, idx_name};
pub use skipped::Skipped;
pub use splits::{by_split, is_split_name, shard_count, split_folders, split_of_folder};
pub use walk::{MAX_DEPTH, is_hidden, walk};

use crate::source::format::Cifar;
use crate::source::{Kind, Split};

pub const SPLITS: [Split; 2] = [Split::Train, Split::Test];

/// The forms of one dataset, best first: those that map, then those that decode least.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Format {
    Idx,
    Npy,
    Npz,
    CifarBinary,
    CifarPickle,
    Tar,
    Pickle,
    Parquet,
    Csv,
    Images,
}

/// A file that a search takes, or one split's folder of pictures.
#[derive(Clone)]
pub struct KnownFile {
    pub path: PathBuf,
    pub format: Format,
    /// `None` for an archive, which holds both.
    pub split: Option<Split>,
    /// Its place among its split's files: the images and then the labels, or the batches in order.
    pub slot: usize,
    /// `Some` for the files of MNIST, CIFAR and their like under their published names. Others may hold either
    /// kind, and are taken only by name or where there are none of those.
    pub kind: Option<Kind>,
    pub cifar: Option<Cifar>,
    /// The dataset, if the file's own name gives it.
    pub dataset: Option<String>,
}

fn words(name: &str) -> impl Iterator<Item = &str> {
    name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

/// The numbers in a name, in order, and what is left of it without them.
pub fn numbers_in(name: &str) -> (Vec<u64>, String) {
    let numbers = name.split(|c: char| !c.is_ascii_digit()).filter_map(|digits| digits.parse().ok());
    (numbers.collect(), name.replace(|c: char| c.is_ascii_digit(), ""))
}

pub fn ending(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

pub fn is_picture(path: &Path) -> bool {
    matches!(&*ending(path), "png" | "jpg" | "jpeg" | "jpe" | "jfif")
}

/// `path` from `root`, with forward slashes on every system.
pub fn relative(path: &Path, root: &Path) -> String {
    let parts: Vec<_> =
        path.strip_prefix(root).unwrap_or(path).iter().map(|it| it.to_string_lossy()).collect();
    if parts.is_empty() { ".".into() } else { parts.join("/") }
}

pub fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// `path` with the folders above it, which may name its dataset, as in `FashionMNIST/raw`. A link keeps
/// its own name, unless the path climbs out of one.
pub fn located(path: &Path) -> io::Result<PathBuf> {
    let climbs = path.components().any(|part| part == Component::ParentDir);
    if climbs { fs::canonicalize(path) } else { std::path::absolute(path) }
}

/// The usual spelling of a well-known dataset's name.
pub fn well_known(name: &str) -> Option<&'static str> {
    let letters: String = name.chars().filter(|c| c.is_alphanumeric()).collect();
    Some(match letters.to_lowercase().as_str() {
        "mnist" => "mnist",
        "fashionmnist" | "fashion" | "fmnist" => "fashion-mnist",
        "kmnist" | "kuzushijimnist" => "kmnist",
        "qmnist" => "qmnist",
        "emnist" => "emnist",
        "cifar10" => "cifar-10",
        "cifar100" => "cifar-100",
        _ => return None,
    })
}

impl KnownFile {
    pub fn new(path: &Path, format: Format) -> Self {
        Self { path: path.to_owned(), format, split: None, slot: 0, kind: None, cifar: None, dataset: None }
    }

    /// The names of all files that `split` has in this file's form, by slot.
    pub fn needed_for(&self, split: Split) -> Vec<String> {
        match (self.format, self.cifar) {
            _ if self.split.is_none() => vec![file_name(&self.path)],
            _ if self.kind.is_none() => vec![format!("a file or folder of images that is named for {split}")],
            (format, Some(cifar)) => {
                let ending = if format == Format::CifarBinary { ".bin" } else { "" };
                cifar.batch_names(split).iter().map(|batch| format!("{batch}{ending}")).collect()
            }
            (_, None) => {
                let start = match &self.dataset {
                    Some(dataset) => format!("{dataset}-{split}"),
                    None => if split == Split::Train { "train" } else { "t10k" }.into(),
                };
                let labels = if start.starts_with("qmnist") { "idx2-int" } else { "idx1-ubyte" };
                vec![format!("{start}-images-idx3-ubyte"), format!("{start}-labels-{labels}")]
            }
        }
    }

    /// The archive itself, or the folder that holds the file. Kaggle wraps each file in a folder of the
    /// same name, which doesn't count. Nor does a split's folder, unless the file has a published name.
    pub fn home(&self) -> &Path {
        if self.split.is_none() {
            return &self.path;
        }
        let wraps = |folder: &Path| match self.kind {
            Some(_) => idx_name(&file_name(folder).to_lowercase()).is_some(),
            None => {
                self.format != Format::Images
                    && (is_split_name(folder) || folder.file_name() == self.path.file_name())
            }
        };
        self.path.ancestors().skip(1).find(|folder| !wraps(folder)).unwrap_or(&self.path)
    }
}

/// The name of the dataset whose file lies in `folder`, and the folder that the dataset lies in.
/// `dataset` is what the file's own name says.
///
/// Folders that only wrap a dataset don't count, so `data/MNIST/raw/*` and `data/mnist.npz` are
/// one dataset. Several share MNIST's file names, so where those are all there is to go by, the
/// dataset takes the name of its folder.
pub fn dataset_in(mut folder: &Path, mut dataset: Option<String>) -> (String, &Path) {
    while let Some(parent) = folder.parent() {
        let name = file_name(folder).to_lowercase();
        let wraps = matches!(name.as_str(), "raw" | "train" | "test" | "gzip")
            || idx_name(&name).is_some()
            || cifar_package(&name).is_some();
        match (well_known(&name), &dataset) {
            _ if wraps => {}
            (Some(known), Some(own)) if own.starts_with(known) => {}
            (Some(known), None) => dataset = Some(known.into()),
            (None, None) => return (file_name(folder), parent),
            (_, Some(_)) => break,
        }
        folder = parent;
    }
    (dataset.unwrap_or_else(|| "digits".into()), folder)
}
