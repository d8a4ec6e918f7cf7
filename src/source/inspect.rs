//! Reports what a file or a folder holds.

use std::path::Path;

use super::find::{Container, Files, Found, KnownFile, SPLITS, Search, file_name, relative};
use super::format::{Array, Blob, Cifar, Header, gunzip};
use super::indexed::{Source, class_count};
use super::ink::digit_source;
use super::{Kind, Split, choose, load};
use crate::error::{At, Result, ensure};

/// One split of a dataset, one file or one exported set, that [`inspect`] came across.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Inspection {
    /// The name that `open_named` takes, or the name of the file or set.
    pub name: String,
    /// `None` for a file or set that names no split.
    pub split: Option<Split>,
    /// What it holds, or exactly why it doesn't open.
    pub contents: Result<Contents>,
}

/// What an [`Inspection`] found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Contents {
    /// `"digits"`, `"backgrounds"`, `"labels"` for a label file on its own, or `"pictures"` for an
    /// exported set.
    pub kind: &'static str,
    /// The file format, in words.
    pub form: &'static str,
    /// The number of images or labels.
    pub len: usize,
    /// The largest label plus one, or 0 without labels.
    pub class_count: usize,
    /// Whether the pixels are mapped, rather than decoded into memory.
    pub mapped: bool,
    /// Something to know that is no error, such as an unusual length.
    pub remark: Option<String>,
}

/// Opens every split of every dataset at or below `path`, or the one file that it names, and
/// reports on each. Exported sets are listed too, and so is each form of a split whose forms differ.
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
    if search.datasets.is_empty() && search.exported_sets.is_empty() {
        return Err(search.nothing_found(&[Kind::Digits, Kind::Backgrounds]));
    }
    let mut found = Vec::new();
    for dataset in &search.datasets {
        for split in SPLITS.into_iter().filter(|&split| dataset.has(split)) {
            found.extend(forms(dataset, split));
        }
    }
    for set in &search.exported_sets {
        found.push(Inspection { name: relative(set, path), split: None, contents: exported_set(set) });
    }
    Ok(found)
}

fn contents(kind: Kind, form: &'static str, set: &Source) -> Contents {
    Contents {
        kind: kind.name(),
        form,
        len: set.len(),
        class_count: set.class_count(),
        mapped: set.is_mapped(),
        remark: None,
    }
}

fn forms(dataset: &Found, split: Split) -> Vec<Inspection> {
    let entry = |name: &str, contents| Inspection { name: name.into(), split: Some(split), contents };
    let contents = |files, set| Ok(found_form(dataset.kind(), files, set, split));
    match &choose::choices(dataset, split) {
        Err(error) => vec![entry(&dataset.name, Err(error.clone()))],
        Ok(choices) => match &choices[..] {
            [(files, set)] => vec![entry(&dataset.name, contents(files, set))],
            _ => choices.iter().map(|(files, set)| entry(&files.name, contents(files, set))).collect(),
        },
    }
}

fn found_form(kind: Kind, files: &Files, set: &Source, split: Split) -> Contents {
    let form = match files.container {
        Container::Idx => "IDX",
        Container::Npz => "NumPy archive",
        Container::Binary => "CIFAR binary",
        Container::Pickle => "CIFAR pickle",
        Container::Tar => "tar archive",
    };
    let published = files.cifar.map(|cifar| cifar.batch_len(split) * cifar.batch_names(split).len());
    Contents { remark: published.and_then(|len| unless_published(set, &[len])), ..contents(kind, form, set) }
}

/// A binary batch that is cut between two records looks whole, so its length is the only sign.
fn unless_published(set: &Source, published: &[usize]) -> Option<String> {
    let (len, lengths) = (set.len(), published.iter().map(usize::to_string).collect::<Vec<_>>().join(" or "));
    let remark =
        format!("{len} records, where CIFAR was published with {lengths}; it may be cut short or edited");
    (!published.contains(&len)).then_some(remark)
}

fn named_batch(path: &Path) -> Result<Contents> {
    let set = load::background_files(&[path.to_owned()])?;
    let published = match KnownFile::recognize(path, true) {
        Some(KnownFile { cifar: Some(cifar), split: Some(split), .. }) => vec![cifar.batch_len(split)],
        _ => SPLITS.map(|split| Cifar::Hundred.batch_len(split)).into(),
    };
    Ok(Contents {
        remark: unless_published(&set, &published),
        ..contents(Kind::Backgrounds, "CIFAR batch", &set)
    })
}

/// Its pictures may be floats, which no source takes, so only their header is read.
fn exported_set(folder: &Path) -> Result<Contents> {
    let [data, labels] = ["data.npy", "labels.npy"].map(|name| folder.join(name));
    let labels = Blob::map(&labels).and_then(Array::parse).and_then(|array| array.labels()).at(&labels)?;
    let has_floats = || -> Result<bool> {
        let bytes = Blob::map(&data)?.bytes;
        let header = Header::parse_with_floats(&bytes)?;
        let is_whole = header.file_len() == bytes.len() as u64;
        ensure!(
            is_whole && header.shape.first() == Some(&(labels.len() as u64)),
            Data,
            "this doesn't hold a picture for each of the set's {} labels; delete the set and export again",
            labels.len()
        );
        Ok(header.item.is_float)
    };
    let remark = match has_floats().at(&data)? {
        true => "an exported set of floats is for NumPy; export bytes to open one as a source",
        false => "to open an exported set, name its data.npy and labels.npy",
    };
    Ok(Contents {
        kind: "pictures",
        form: "exported set",
        len: labels.len(),
        class_count: class_count(&labels),
        mapped: true,
        remark: Some(remark.into()),
    })
}

fn file(path: &Path) -> Result<Contents> {
    let blob = gunzip(Blob::map(path)?)?;
    let mapped = blob.file.is_some();
    if !Array::is_in(&blob.bytes) {
        return named_batch(path);
    }
    let array = Array::parse(blob)?;
    let form = array.header.format;
    if array.label_columns().is_some() {
        let labels = array.labels()?;
        return Ok(Contents {
            kind: "labels",
            form,
            len: labels.len(),
            class_count: class_count(&labels),
            mapped,
            remark: None,
        });
    }
    Ok(match (load::upright_digits(&array, path), array.backgrounds()) {
        (Err(_), Ok(images)) => contents(
            Kind::Backgrounds,
            form,
            &Source::new(Kind::Backgrounds, vec![images], None, Vec::new())?,
        ),
        (digits, _) => contents(Kind::Digits, form, &digit_source(vec![digits?.0], None, Vec::new())?),
    })
}
