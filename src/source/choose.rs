//! Chooses among the forms of a dataset, by what they hold: names alone can't show that two are the same.

use std::path::Path;

use super::find::{Files, Found, Search, pick_one_of};
use super::format::{self, Blob};
use super::indexed::Source;
use super::{Kind, Split, load};
use crate::error::{At, Error, Result};
use crate::kernel::Cutter;

/// How many images of two forms are compared. All would mean reading both from the disk.
const COMPARED_IMAGES: usize = 100;

pub fn search(root: &Path, kind: Kind, name: Option<&str>, split: Split) -> Result<Source> {
    let dataset = Search::run(root)?.pick(kind, name)?;
    let mut choices = choices(&dataset, split)?;
    if choices.len() > 1 {
        let names = choices.iter().map(|(files, _)| &*files.name);
        let problem = format!("the {split} split of {} is here in forms that differ", dataset.name);
        return Err(pick_one_of(problem, names, kind)).at(root);
    }
    Ok(choices.remove(0).1)
}

/// The best form of the split if all its forms agree, and else each of them.
pub fn choices(dataset: &Found, split: Split) -> Result<Vec<(Files, Source)>> {
    check_copies(dataset)?;
    let mut opened = Vec::<(Files, Source)>::new();
    for files in dataset.complete_forms(split)? {
        if opened.iter().any(|(folder, _)| files.unpacks_to(folder)) {
            continue;
        }
        match load::found_files(&files, split) {
            Ok(source) => opened.push((files, source)),
            Err(error) if opened.is_empty() => return Err(error),
            // A failed download beside good files is no second dataset.
            Err(_) => {}
        }
    }
    if opened[1..].iter().all(|(_, other)| agree(&opened[0].1, other)) {
        opened.truncate(1);
    }
    Ok(opened)
}

/// Whether two whole sources have the same length, labels and first images.
fn agree(one: &Source, other: &Source) -> bool {
    let (mut cutter, mut other_cutter) = <(Cutter, Cutter)>::default();
    one.len() == other.len()
        && one.indices().all(|index| one.label(index) == other.label(index))
        && one.indices().take(COMPARED_IMAGES).all(|index| {
            one.image(index).form.size() == other.image(index).form.size()
                && one.planes(index, &mut cutter) == other.planes(index, &mut other_cutter)
        })
}

/// Compares only the files' starts, so that a packed copy beside each file needn't be unpacked.
fn check_copies(dataset: &Found) -> Result<()> {
    for copies in dataset.copies() {
        let start = |path: &Path| format::array_start(&Blob::map(path).ok()?.bytes);
        let starts: Vec<_> = copies.iter().filter_map(|path| Some((path, start(path)?))).collect();
        if let Some(pair) = starts.windows(2).find(|pair| pair[0].1 != pair[1].1) {
            let other = pair[1].0.display();
            let message = format!(
                "this differs from {other}, so two datasets are mixed here; give each a folder of its own, or \
                 name the files"
            );
            return Err(Error::data(message)).at(pair[0].0);
        }
    }
    Ok(())
}
