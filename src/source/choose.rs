//! Chooses among the forms of a dataset, by what they hold: names alone can't show that two are the same.

use std::path::Path;

use super::data::Data;
use super::find::{Files, Found, Search, pick_one_of};
use super::format::{self, Array, Blob, Room, gunzip};
use super::indexed::Source;
use super::names::SPLITS;
use super::readers::Reader;
use super::{Job, Kind, Split, load};
use crate::error::{At, Error, Result};
use crate::kernel::Cutter;

/// How many images of two forms are compared. All would mean reading both from the disk.
const COMPARED_IMAGES: usize = 100;

pub fn search(search: &Search, name: Option<&str>, job: Job) -> Result<Data> {
    let dataset = search.pick(job.kind, name, |dataset| likely_kind(dataset, job).ok())?;
    let mut choices = choices(&dataset, job)?;
    if choices.len() > 1 {
        let names = choices.iter().map(|(files, _)| &*files.name);
        let problem = format!("the {} split of {} is here in forms that differ", split_of(job), dataset.name);
        return Err(pick_one_of(problem, names, job.kind)).at(&search.root);
    }
    let data = choices.remove(0).1;
    search.left_out_beside(&data.path)?;
    Ok(data)
}

fn split_of(job: Job) -> Split {
    job.split.expect("a search has a split")
}

/// What the names say, or else what the first images look like.
pub fn likely_kind(dataset: &Found, job: Job) -> Result<Kind> {
    if let Some(kind) = dataset.kind() {
        return Ok(kind);
    }
    let split =
        job.split.filter(|&split| dataset.has(split)).or(SPLITS.into_iter().find(|&it| dataset.has(it)));
    let job = Job { split, ..job };
    let files = dataset.complete_forms(split_of(job))?.remove(0);
    load::likely_kind(Reader::of(files.format), &files.paths[0], files.job(job))
}

/// The best form of the split if all its forms agree, and else each of them.
pub fn choices(dataset: &Found, job: Job) -> Result<Vec<(Files, Data)>> {
    check_copies(dataset)?;
    let mut opened = Vec::<(Files, Data)>::new();
    for files in dataset.complete_forms(split_of(job))? {
        if opened.iter().any(|(folder, _)| files.unpacks_to(folder)) {
            continue;
        }
        match load::found(&files, job) {
            Ok(data) => opened.push((files, data)),
            Err(error) if opened.is_empty() => return Err(error),
            // A failed download beside good files is no second dataset.
            Err(_) => {}
        }
    }
    if let [(_, best), others @ ..] = &opened[..]
        && !others.is_empty()
    {
        let best = best.clone().open(job)?.0;
        if others
            .iter()
            .all(|(_, other)| other.clone().open(job).ok().is_none_or(|other| agree(&best, &other.0)))
        {
            opened.truncate(1);
        }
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
        let start = |path: &Path| format::array_start(&Blob::map(path).ok()?);
        let starts: Vec<_> = copies.iter().filter_map(|path| Some((path, start(path)?))).collect();
        // QMNIST has its labels both plain and with more columns.
        let labels = |path: &Path| {
            Array::parse(gunzip(Blob::map(path).ok()?, &Room::Memory).ok()?).ok()?.labels()?.ok()
        };
        let have_same_labels = |one, other| labels(one).is_some_and(|one| Some(one) == labels(other));
        let mut pairs = starts.windows(2);
        if let Some(pair) =
            pairs.find(|pair| pair[0].1 != pair[1].1 && !have_same_labels(pair[0].0, pair[1].0))
        {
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
