//! A folder to the datasets in it, and a dataset to the files of one split. Only names are read.

mod dataset;
mod emnist;
mod names;
mod skipped;
mod walk;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub use dataset::{Files, Found, relative};
pub use emnist::emnist_set;
pub use names::{Container, KnownFile, SPLITS, file_name, well_known};
use skipped::Skipped;

use super::Kind;
use crate::error::{At, Error, ErrorKind, Result};

pub struct Search {
    pub datasets: Vec<Found>,
    /// The folders of sets that `export` wrote. They name no split, so they are no datasets.
    pub exported_sets: Vec<PathBuf>,
    root: PathBuf,
    skipped: Skipped,
}

impl Search {
    pub fn run(root: &Path) -> Result<Self> {
        let (mut files, mut exported_sets) = (Vec::new(), Vec::new());
        let skipped = walk::walk(root, |path| {
            exported_sets.extend(exported_set_of(path));
            KnownFile::recognize(path, path == root).map(|file| files.push(file)).is_some()
        })?;
        exported_sets.sort();

        let real_root = names::located(root).at(root)?;
        let mut groups = BTreeMap::<(String, PathBuf), Vec<KnownFile>>::new();
        for file in files {
            let path = real_root.join(file.path.strip_prefix(root).unwrap_or(&file.path));
            let (name, place) = names::dataset_in(path.parent().unwrap_or(&path), file.dataset.clone());
            groups.entry((name, place.to_owned())).or_default().push(file);
        }
        let mut namesakes = BTreeMap::<String, usize>::new();
        groups.keys().for_each(|(name, _)| *namesakes.entry(name.clone()).or_default() += 1);
        let datasets = groups.into_iter().map(|((name, place), files)| {
            let place = place.strip_prefix(&real_root).unwrap_or(Path::new(".."));
            let name = if namesakes[&name] > 1 { place.join(name).display().to_string() } else { name };
            Found { name, files, root: root.to_owned() }
        });
        Ok(Self { datasets: datasets.collect(), exported_sets, root: root.to_owned(), skipped })
    }

    /// The one dataset of this kind, or the dataset or form with this name.
    pub fn pick(&self, kind: Kind, name: Option<&str>) -> Result<Found> {
        let all: Vec<_> = self.datasets.iter().filter(|dataset| dataset.kind() == kind).collect();
        if all.is_empty() {
            return Err(self.nothing_found(&[kind]));
        }
        let mut forms = all.iter().flat_map(|dataset| dataset.forms());
        if let Some(form) = name.and_then(|name| forms.find(|form| form.name == name)) {
            return Ok(form);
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
        match chosen[..] {
            [dataset] => Ok(dataset.clone()),
            [] => {
                let (name, names) = (name.unwrap_or_default(), quoted(all.iter().map(|it| &*it.name)));
                let message = format!("there are no {kind} named {name:?} here; pick one of {names}");
                Err(Error::new(ErrorKind::NotFound, message))
            }
            _ => {
                let problem = format!("there are several sets of {kind} here");
                Err(pick_one_of(problem, chosen.iter().map(|it| &*it.name), kind))
            }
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
        for other in &self.datasets {
            message += &format!("\n  Skipped {:?}: It holds {}", other.name, other.kind());
        }
        self.skipped.lines(&self.root).for_each(|line| message += &format!("\n  {line}"));
        Error::new(ErrorKind::NotFound, message).with_path(&self.root)
    }
}

fn quoted<'a>(names: impl Iterator<Item = &'a str>) -> String {
    names.map(|name| format!("{name:?}")).collect::<Vec<_>>().join(", ")
}

/// The error for data that is ambiguous until the user gives one of `names`.
pub fn pick_one_of<'a>(problem: String, names: impl Iterator<Item = &'a str>, kind: Kind) -> Error {
    Error::data(format!("{problem}: {}; pick one by name, with open_named or --{kind}-name", quoted(names)))
}

/// The set's folder, if `file` holds the pictures of an exported set.
fn exported_set_of(file: &Path) -> Option<PathBuf> {
    let is_set = file.ends_with("data.npy") && file.with_file_name("samples.csv").exists();
    file.parent().filter(|_| is_set).map(Path::to_owned)
}
