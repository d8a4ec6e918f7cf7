//! Reports what a file or a folder holds.

use std::path::Path;

use super::find::{Container, Dataset, KnownFile, SPLITS, Search, file_name};
use super::format::{Array, Content, gunzip};
use super::set::{Set, class_count};
use super::{Kind, Split, load};
use crate::error::{At, Result};

/// One split of a dataset, or one file, that [`inspect`] came across.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Inspection {
    /// The name that `open_named` takes, or the file's name.
    pub name: String,
    /// `None` for a file that names no split.
    pub split: Option<Split>,
    /// What it holds, or exactly why it doesn't open.
    pub contents: Result<Contents>,
}

/// What an [`Inspection`] found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Contents {
    /// `"digits"`, `"backgrounds"`, or `"labels"` for a label file on its own.
    pub kind: &'static str,
    /// The file format, in words.
    pub form: &'static str,
    /// The number of images or labels.
    pub len: usize,
    /// The largest label plus one, or 0 without labels.
    pub class_count: usize,
    /// Whether the pixels are mapped, rather than decoded into memory.
    pub mapped: bool,
}

/// Opens every split of every dataset at or below `path`, or the one file that it names, and
/// reports on each.
///
/// # Errors
///
/// If nothing is found. A dataset that doesn't open has its error in [`Inspection::contents`].
pub fn inspect(path: impl AsRef<Path>) -> Result<Vec<Inspection>> {
    let path = path.as_ref();
    let split = KnownFile::recognize(path, true).map(|file| file.split);
    let is_archive = split == Some(None);
    if path.is_file() && !is_archive {
        return Ok(vec![Inspection {
            name: file_name(path),
            split: split.flatten(),
            contents: file(path).at(path),
        }]);
    }
    let search = Search::run(path)?;
    if search.datasets.is_empty() {
        return Err(search.nothing_found(&[Kind::Digits, Kind::Backgrounds]));
    }
    let mut found = Vec::new();
    for dataset in &search.datasets {
        for split in SPLITS.into_iter().filter(|&split| dataset.has(split)) {
            found.push(Inspection {
                name: dataset.name.clone(),
                split: Some(split),
                contents: open(dataset, split),
            });
        }
    }
    Ok(found)
}

fn contents(kind: Kind, form: &'static str, set: &Set) -> Contents {
    Contents {
        kind: kind.name(),
        form,
        len: set.len(),
        class_count: set.class_count(),
        mapped: set.is_mapped(),
    }
}

fn open(dataset: &Dataset, split: Split) -> Result<Contents> {
    let files = load::files_of(dataset, split)?;
    let form = match files.container {
        Container::Idx => "IDX",
        Container::Npz => "NumPy archive",
        Container::Binary => "CIFAR binary",
        Container::Pickle => "CIFAR pickle",
        Container::Tar => "tar archive",
    };
    Ok(contents(dataset.kind(), form, &load::found_files(&files, split)?))
}

fn file(path: &Path) -> Result<Contents> {
    let content = gunzip(Content::map(path)?)?;
    let mapped = content.file.is_some();
    if !Array::is_in(&content.bytes) {
        return Ok(contents(Kind::Backgrounds, "CIFAR batch", &load::background_files(&[path.to_owned()])?));
    }
    let array = Array::parse(content)?;
    let form = array.header.format;
    if array.label_columns().is_some() {
        let labels = array.labels()?;
        return Ok(Contents {
            kind: "labels",
            form,
            len: labels.len(),
            class_count: class_count(&labels),
            mapped,
        });
    }
    let (kind, images) = match (array.digits(false), array.backgrounds()) {
        (Err(_), Ok(images)) => (Kind::Backgrounds, images),
        (digits, _) => (Kind::Digits, digits?),
    };
    Ok(contents(kind, form, &Set::new(vec![images], None, Vec::new())?))
}
