//! A folder to the datasets in it, and a dataset to the files of one split. Only names are read.

mod names;
mod walk;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Component, Path, PathBuf};

pub use names::{Container, KnownFile, SPLITS, file_name, well_known};

use super::format::Cifar;
use super::{Kind, Split};
use crate::error::{At, Error, ErrorKind, Result};

/// All files of one dataset, in whichever forms.
pub struct Dataset {
    pub name: String,
    files: Vec<KnownFile>,
}

/// The files of one split in one form.
pub struct Files {
    pub container: Container,
    pub cifar: Option<Cifar>,
    pub paths: Vec<PathBuf>,
}

pub struct Search {
    pub datasets: Vec<Dataset>,
    root: PathBuf,
    /// What else was seen that may explain finding nothing.
    remarks: BTreeSet<String>,
}

impl Search {
    pub fn run(root: &Path) -> Result<Self> {
        let (mut files, mut remarks) = (Vec::new(), BTreeSet::new());
        let left_out = walk::walk(root, |path| match KnownFile::recognize(&path, path == root) {
            Some(file) => files.push(file),
            None => remarks.extend(remark_on(&path).map(String::from)),
        })?;
        remarks.extend(left_out);

        // The folders above the root may name the dataset, as in `FashionMNIST/raw`.
        // A link keeps its own name, unless the path climbs out of one.
        let climbs = root.components().any(|part| part == Component::ParentDir);
        let real_root = if climbs { fs::canonicalize(root) } else { std::path::absolute(root) }.at(root)?;
        let mut groups = BTreeMap::<(String, PathBuf), Vec<KnownFile>>::new();
        for file in files {
            let path = real_root.join(file.path.strip_prefix(root).unwrap_or(&file.path));
            let (name, place) = file.identify(path.parent().unwrap_or(&path));
            groups.entry((name, place.to_owned())).or_default().push(file);
        }
        let mut namesakes = BTreeMap::<String, usize>::new();
        groups.keys().for_each(|(name, _)| *namesakes.entry(name.clone()).or_default() += 1);
        let datasets = groups.into_iter().map(|((name, place), files)| {
            let place = place.strip_prefix(&real_root).unwrap_or(Path::new(".."));
            let name = if namesakes[&name] > 1 { place.join(name).display().to_string() } else { name };
            Dataset { name, files }
        });
        Ok(Self { datasets: datasets.collect(), root: root.to_owned(), remarks })
    }

    /// The one dataset of this kind, or the one with this name.
    pub fn pick(&self, kind: Kind, name: Option<&str>) -> Result<&Dataset> {
        let all: Vec<_> = self.datasets.iter().filter(|dataset| dataset.kind() == kind).collect();
        if all.is_empty() {
            return Err(self.nothing_found(&[kind]));
        }
        let mut chosen = all.clone();
        match name {
            Some(name) if all.iter().any(|dataset| dataset.name == name) => {
                chosen.retain(|it| it.name == name)
            }
            Some(name) => chosen.retain(|dataset| Some(dataset.name.as_str()) == well_known(name)),
            // A stray label file is no second dataset.
            None if all.iter().any(|dataset| dataset.has_images()) => chosen.retain(|it| it.has_images()),
            None => {}
        }
        let list = |datasets: &[&Dataset]| {
            datasets.iter().map(|it| format!("{:?}", it.name)).collect::<Vec<_>>().join(", ")
        };
        match chosen[..] {
            [dataset] => Ok(dataset),
            [] => Err(Error::new(
                ErrorKind::NotFound,
                format!("there are no {kind} named {:?} here; pick one of {}", name.unwrap_or_default(), list(&all)),
            )),
            _ => Err(Error::data(format!(
                "there are several sets of {kind} here: {}; pick one by name, with open_named or --{kind}-name",
                list(&chosen)
            ))),
        }
        .at(&self.root)
    }

    pub fn nothing_found(&self, kinds: &[Kind]) -> Error {
        let looked_for = kinds.iter().map(|kind| match kind {
            Kind::Digits => "IDX files named like train-images-idx3-ubyte or t10k-images-idx3-ubyte.gz, and mnist.npz",
            Kind::Backgrounds => {
                "CIFAR batches named like data_batch_1.bin, test_batch or cifar-100-python/train, and archives \
                 named like cifar-10-python.tar.gz"
            }
        });
        let mut message = format!(
            "no {} found. Looked up to {} folders deep for {}",
            kinds.iter().map(Kind::to_string).collect::<Vec<_>>().join(" or "),
            walk::MAX_DEPTH,
            looked_for.collect::<Vec<_>>().join("; and for ")
        );
        self.remarks.iter().for_each(|remark| message += &format!(". {remark}"));
        Error::new(ErrorKind::NotFound, message).with_path(&self.root)
    }
}

fn remark_on(path: &Path) -> Option<&'static str> {
    match path.extension()?.to_str()? {
        "parquet" | "arrow" => {
            Some("Parquet and Arrow aren't read yet: download the original files, or save .npy arrays")
        }
        "png" | "jpg" | "jpeg" => {
            Some("Folders of images aren't read yet: download the original files, or save .npy arrays")
        }
        "csv" => Some("CSV isn't read: download the original files, or save .npy arrays"),
        "npy" => Some("A .npy file names no split, so a search never takes it: name the files themselves"),
        "zip" => Some("A .zip file isn't searched: unpack it"),
        _ => None,
    }
}

impl Dataset {
    pub fn kind(&self) -> Kind {
        self.files[0].kind()
    }

    fn has_images(&self) -> bool {
        self.files.iter().any(|file| file.container != Container::Idx || file.slot == 0)
    }

    fn of_split(&self, split: Split) -> impl Iterator<Item = &KnownFile> {
        self.files.iter().filter(move |file| file.split.is_none_or(|own| own == split))
    }

    pub fn has(&self, split: Split) -> bool {
        self.of_split(split).next().is_some()
    }

    /// Each group of IDX files whose names and places say that they hold the same.
    pub fn copies(&self) -> impl Iterator<Item = Vec<&Path>> {
        let group = |(split, slot)| {
            let idx = self.of_split(split).filter(|file| file.container == Container::Idx);
            idx.filter(|file| file.slot == slot).map(|file| &*file.path).collect::<Vec<_>>()
        };
        let slots = SPLITS.into_iter().flat_map(|split| [(split, 0), (split, 1)]);
        slots.map(group).filter(|group| group.len() > 1)
    }

    /// The best form in which the split is complete. The error names what the best form lacks.
    pub fn files(&self, split: Split) -> Result<Files> {
        let mut candidates: Vec<_> = self.of_split(split).collect();
        let is_packed =
            |path: &Path| path.extension().is_some_and(|ending| ending == "gz" || ending == "tgz");
        candidates.sort_by_key(|file| (file.container, is_packed(&file.path), &file.path));

        let (mut complete, mut first_error) = (Vec::new(), None);
        for form in candidates.chunk_by(|a, b| a.container == b.container) {
            let in_slot = |slot| form.iter().find(|file| file.slot == slot).map(|file| file.path.clone());
            let needed = form[0].needed_for(split);
            match (0..needed.len()).map(in_slot).collect() {
                Some(paths) => {
                    complete.push(Files { container: form[0].container, cifar: form[0].cifar, paths })
                }
                None => {
                    let missing = needed.into_iter().enumerate().filter(|(slot, _)| in_slot(*slot).is_none());
                    first_error
                        .get_or_insert_with(|| self.lacks(split, form[0], missing.map(|entry| entry.1)));
                }
            }
        }
        let other = &self.files[0];
        let best = complete.into_iter().min_by_key(|files| is_packed(&files.paths[0]));
        best.ok_or_else(|| {
            first_error.unwrap_or_else(|| self.lacks(split, other, other.needed_for(split).into_iter()))
        })
    }

    fn lacks(&self, split: Split, beside: &KnownFile, missing: impl Iterator<Item = String>) -> Error {
        let missing = missing.collect::<Vec<_>>().join(", ");
        let message = format!(
            "the {split} split of {} lacks {missing}; put what is missing in this folder and open the folder, or \
             name the files that you have",
            self.name
        );
        let folder = beside.path.parent().filter(|folder| *folder != Path::new(""));
        Error::new(ErrorKind::NotFound, message).with_path(folder.unwrap_or(Path::new(".")))
    }
}
