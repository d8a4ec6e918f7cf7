//! A folder to the datasets in it, and a dataset to the files of one split.

mod dataset;
mod group;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

pub use dataset::{Files, Found};

use super::Kind;
use super::names::{self, Format, KnownFile, MAX_DEPTH, Skipped, is_picture, well_known};
use super::readers::{PACKED_FILES, READERS, Reader};
use crate::error::{At, Error, ErrorKind, Result};

pub struct Search {
    pub root: PathBuf,
    /// Those with published names come first.
    pub datasets: Vec<Found>,
    /// The folders of sets that `export` wrote. They name no split, so they are no datasets.
    pub exported_sets: Vec<PathBuf>,
    /// Nor are those that `pack` wrote.
    packed: BTreeSet<PathBuf>,
    /// The folders, from the root, that hold pictures themselves, and those below it that are splits.
    with_pictures: BTreeSet<PathBuf>,
    split_folders: BTreeSet<PathBuf>,
    skipped: Skipped,
}

impl Search {
    pub fn run(root: &Path) -> Result<Self> {
        let (mut files, mut exported_sets) = (Vec::new(), Vec::new());
        let (mut packed, mut with_pictures) = (BTreeSet::new(), BTreeSet::new());
        let mut skipped = names::walk(root, |path| {
            let folder = path.parent().unwrap_or(root);
            if is_picture(path)
                && let Ok(folder) = folder.strip_prefix(root)
            {
                with_pictures.insert(folder.to_owned());
                return true;
            }
            exported_sets.extend(exported_set_of(path));
            packed.extend(path.ends_with(PACKED_FILES[0]).then(|| folder.to_owned()));
            Reader::recognize(path, path == root).map(|file| files.push(file)).is_some()
        })?;
        exported_sets.sort();

        let real_root = names::located(root).at(root)?;
        let split_folders = names::split_folders(&with_pictures.iter().map(PathBuf::as_path).collect());
        let pictures =
            |path: &Path, split| KnownFile { split: Some(split), ..KnownFile::new(path, Format::Images) };
        files.extend(
            split_folders.iter().filter_map(|it| Some(pictures(&root.join(it), names::split_of_folder(it)?))),
        );
        if split_folders.is_empty() && !with_pictures.is_empty() {
            files.extend(names::split_of_folder(&real_root).map(|split| pictures(root, split)));
        }
        for folder in
            with_pictures.iter().filter(|it| !it.ancestors().any(|it| names::split_of_folder(it).is_some()))
        {
            skipped.add(
                root.join(folder),
                "Its pictures are in no folder named train or test; name their folder, to take it whole",
            );
        }
        let datasets = group::into_datasets(files, root, &real_root);
        Ok(Self {
            root: root.to_owned(),
            datasets,
            exported_sets,
            packed,
            with_pictures,
            split_folders,
            skipped,
        })
    }

    /// Whether the root has pictures, but no splits below it and no other data. What `export` and `pack` wrote
    /// below it doesn't count.
    pub fn is_one_folder_of_pictures(&self) -> bool {
        let is_root = |dataset: &Found| dataset.files.iter().all(|file| file.path == self.root);
        let has_other_data = !self.datasets.iter().all(is_root)
            || self.packed.contains(&self.root)
            || self.exported_sets.contains(&self.root)
            || names::is_export(&self.root);
        !self.with_pictures.is_empty() && self.split_folders.is_empty() && !has_other_data
    }

    /// The folders that can be opened whole: those that `pack` wrote, and those of pictures without a split.
    pub fn unsplit_folders(&self) -> BTreeSet<PathBuf> {
        let mut folders = self.packed.clone();
        if self.is_one_folder_of_pictures() {
            folders.extend(self.datasets.is_empty().then(|| self.root.clone()));
        } else {
            let tops = self.with_pictures.iter().filter_map(|folder| folder.iter().next());
            let tops = tops.filter(|top| !self.split_folders.iter().any(|split| split.starts_with(top)));
            let validation = self.split_folders.iter().filter(|it| names::split_of_folder(it).is_none());
            folders
                .extend(tops.map(Path::new).chain(validation.map(|it| &**it)).map(|it| self.root.join(it)));
        }
        folders
    }

    /// A remark on the pictures beside the split at `path` that are in no split. If no other split is beside it
    /// either, its name may well be chance, and that is an error.
    pub fn left_out_beside(&self, path: &Path) -> Result<Option<String>> {
        let Some(split) = self.split_folders.iter().find(|it| self.root.join(it) == path) else {
            return Ok(None);
        };
        let home = split.parent().unwrap_or(split);
        let is_loose = |folder: &&PathBuf| {
            folder.starts_with(home) && !folder.ancestors().any(|it| self.split_folders.contains(it))
        };
        let Some(loose) = self.with_pictures.iter().find(is_loose) else { return Ok(None) };
        let remark = format!(
            "the pictures in {} are in no split",
            self.root.join(loose).components().as_path().display()
        );
        if self.split_folders.iter().any(|other| other != split && other.parent() == Some(home)) {
            return Ok(Some(format!("{remark}, so they are left out")));
        }
        let message = format!(
            "this folder is named for a split, but {remark}, and would be left out; rename this folder to take all \
             pictures, or name it to take only its own"
        );
        Err(Error::data(message)).at(path)
    }

    /// The one dataset of this kind, or the dataset or form with this name. `looks` tells the kind of a dataset
    /// whose names don't, or `None` if it can't be read.
    pub fn pick(
        &self,
        kind: Kind,
        name: Option<&str>,
        looks: impl Fn(&Found) -> Option<Kind>,
    ) -> Result<Found> {
        let all: Vec<_> = self.datasets.iter().filter(|it| it.kind().is_none_or(|own| own == kind)).collect();
        let chosen = match name {
            Some(name) => {
                if let Some(form) =
                    all.iter().flat_map(|dataset| dataset.forms()).find(|form| form.name == name)
                {
                    return Ok(form);
                }
                let called = |name| Vec::from_iter(all.iter().copied().filter(|it| Some(&*it.name) == name));
                Some(called(Some(name)))
                    .filter(|it| !it.is_empty())
                    .unwrap_or_else(|| called(well_known(name)))
            }
            None => likeliest(&all, kind, looks),
        };
        match (&chosen[..], name) {
            ([dataset], _) => Ok((*dataset).clone()),
            ([], Some(name)) if !all.is_empty() => {
                let names = quoted(all.iter().map(|it| &*it.name));
                Err(Error::new(
                    ErrorKind::NotFound,
                    format!("there are no {kind} named {name:?} here; pick one of {names}"),
                ))
            }
            ([], _) => Err(self.nothing_found(kind.name())),
            _ => Err(pick_one_of(
                format!("there are several sets of {kind} here"),
                chosen.iter().map(|it| &*it.name),
                kind,
            )),
        }
        .at(&self.root)
    }

    pub fn nothing_found(&self, wanted: &str) -> Error {
        let looked_for: Vec<_> =
            READERS.iter().map(|reader| reader.looks_for).filter(|it| !it.is_empty()).collect();
        let mut message =
            format!("no {wanted} found. Looked up to {MAX_DEPTH} folders deep for {}", looked_for.join("; "));
        for other in &self.datasets {
            let why = other
                .kind()
                .map_or(format!("doesn't look like {wanted}; pick it by name if it is"), |kind| {
                    format!("holds {kind}")
                });
            message += &format!("\n  Skipped {:?}: It {why}", other.name);
        }
        self.skipped.lines(&self.root).for_each(|line| message += &format!("\n  {line}"));
        Error::new(ErrorKind::NotFound, message).with_path(&self.root)
    }
}

/// The datasets that a user who gave no name most likely means.
fn likeliest<'a>(all: &[&'a Found], kind: Kind, looks: impl Fn(&Found) -> Option<Kind>) -> Vec<&'a Found> {
    let published: Vec<_> = all.iter().copied().filter(|it| it.kind().is_some() && it.has_images()).collect();
    if !published.is_empty() || matches!(all, [only] if only.is_at_root()) {
        return if published.is_empty() { all.to_vec() } else { published };
    }
    // A stray file of labels or a damaged one is no second dataset, but explains finding none.
    let rank = |dataset: &Found| match dataset.has_images().then(|| looks(dataset)).flatten() {
        Some(own) => (own == kind).then_some(0),
        None => Some(1),
    };
    let ranks: Vec<_> = all.iter().filter_map(|&dataset| Some((rank(dataset)?, dataset))).collect();
    let best = ranks.iter().map(|(rank, _)| *rank).min();
    ranks.into_iter().filter(|(rank, _)| Some(*rank) == best).map(|(_, dataset)| dataset).collect()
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
