//! What the name and place of a file say about it.

use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use crate::source::format::Cifar;
use crate::source::{Kind, Split};

pub const SPLITS: [Split; 2] = [Split::Train, Split::Test];

const TAR_ENDINGS: [&str; 4] = [".tar.gz", ".tgz", ".tar", "_archive"];

/// The forms of one dataset, best first: those that map, then those that decode least.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Container {
    Idx,
    Npz,
    Binary,
    Pickle,
    Tar,
}

#[derive(Clone)]
pub struct KnownFile {
    pub path: PathBuf,
    pub container: Container,
    /// `None` for an archive, which holds both.
    pub split: Option<Split>,
    /// Its place among its split's files: the images and then the labels, or the batches in order.
    pub slot: usize,
    /// `None` for digits.
    pub cifar: Option<Cifar>,
    /// The dataset, if the file's own name gives it.
    pub(super) dataset: Option<String>,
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

/// The dataset that a name such as `cifar-10-batches-py` or `cifar-100-python.tar.gz` belongs to.
fn cifar_package(name: &str) -> Option<Cifar> {
    Cifar::BOTH.into_iter().find(|cifar| {
        let version = name.strip_prefix(&format!("{cifar}-")).map(|rest| rest.split(['.', '_', ' ']).next());
        let version = version.flatten().map(|version| version.trim_end_matches("-target"));
        matches!(version, Some("batches-bin" | "batches-py" | "binary" | "python"))
    })
}

/// Whether `archive` has a published name, and `batch` lies in the folder that it unpacks to.
pub fn is_published_archive_of(archive: &Path, batch: &Path) -> bool {
    let name = file_name(archive).to_lowercase();
    let stem = TAR_ENDINGS.iter().find_map(|ending| name.strip_suffix(ending)).unwrap_or(&name);
    let unpacked = match stem.trim_end_matches("-target") {
        "cifar-10-binary" => "cifar-10-batches-bin",
        "cifar-10-python" => "cifar-10-batches-py",
        // Keras names its archives after their folders.
        own @ ("cifar-10-batches-py" | "cifar-100-binary" | "cifar-100-python") => own,
        _ => return false,
    };
    batch.parent().is_some_and(|folder| file_name(folder) == unpacked)
}

/// The prefix, split and slot in a name such as `emnist-letters-test-labels-idx1-ubyte`.
fn idx_name(name: &str) -> Option<(String, Split, usize)> {
    let name = name.strip_suffix(".gz").unwrap_or(name);
    let words: Vec<_> = name.split(['-', '.']).collect();
    let [prefix @ .., split, role, rank, "ubyte" | "int"] = &words[..] else { return None };
    let split = match *split {
        "train" => Split::Train,
        "t10k" | "test" => Split::Test,
        _ => return None,
    };
    let slot = ["images", "labels"].iter().position(|name| name == role)?;
    rank.starts_with("idx").then(|| (prefix.join("-"), split, slot))
}

impl KnownFile {
    /// A file that the user `named` needs less evidence than one that a search came across.
    pub fn recognize(path: &Path, named: bool) -> Option<Self> {
        let name = file_name(path).to_lowercase();
        let known = |container, split, slot, cifar: Option<Cifar>, dataset: Option<String>| {
            let dataset = dataset.or(cifar.map(|cifar| cifar.to_string()));
            Some(Self { path: path.to_owned(), container, split, slot, cifar, dataset })
        };
        if let Some((prefix, split, slot)) = idx_name(&name) {
            let dataset = well_known(&prefix).map_or(prefix, String::from);
            return known(
                Container::Idx,
                Some(split),
                slot,
                None,
                Some(dataset).filter(|name| !name.is_empty()),
            );
        }
        if let Some(stem) = name.strip_suffix(".npz") {
            let dataset = well_known(stem).filter(|name| name.ends_with("mnist")).or(named.then_some(stem))?;
            return known(Container::Npz, None, 0, None, Some(dataset.into()));
        }
        if TAR_ENDINGS.iter().any(|ending| name.ends_with(ending)) {
            let guess = if name.contains("100") { Cifar::Hundred } else { Cifar::Ten };
            return known(
                Container::Tar,
                None,
                0,
                Some(cifar_package(&name).or(named.then_some(guess))?),
                None,
            );
        }
        let (container, stem) = match name.strip_suffix(".gz").unwrap_or(&name).strip_suffix(".bin") {
            Some(stem) => (Container::Binary, stem),
            None => (Container::Pickle, name.as_str()),
        };
        for (cifar, split) in Cifar::BOTH.into_iter().flat_map(|cifar| SPLITS.map(|split| (cifar, split))) {
            if let Some(slot) = cifar.batch_names(split).iter().position(|&batch| batch == stem)
                && (cifar == Cifar::Ten || named || is_among_cifar_100(path, split))
            {
                return known(container, Some(split), slot, Some(cifar), None);
            }
        }
        None
    }

    pub fn kind(&self) -> Kind {
        if self.cifar.is_some() { Kind::Backgrounds } else { Kind::Digits }
    }

    /// The names of all files that `split` has in this file's form, by slot.
    pub fn needed_for(&self, split: Split) -> Vec<String> {
        match (self.container, self.cifar) {
            (Container::Npz | Container::Tar, _) => vec![file_name(&self.path)],
            (container, Some(cifar)) => {
                let ending = if container == Container::Binary { ".bin" } else { "" };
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
    /// same name, which doesn't count.
    pub fn home(&self) -> &Path {
        if self.split.is_none() {
            return &self.path;
        }
        let wraps = |folder: &Path| idx_name(&file_name(folder).to_lowercase()).is_some();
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

/// `train` and `test.bin` are such common names that they need a second sign.
fn is_among_cifar_100(path: &Path, split: Split) -> bool {
    let cifar = Cifar::Hundred;
    let folder = path.parent().map(file_name).unwrap_or_default().to_lowercase();
    let published_size = (cifar.record_len() * cifar.batch_len(split)) as u64;
    cifar_package(&folder) == Some(cifar)
        || well_known(&folder) == Some("cifar-100")
        || cifar.name_files().iter().any(|name| path.with_file_name(name).is_file())
        || path.metadata().is_ok_and(|file| file.len() == published_size)
}
