//! Reads files into a source.

use std::path::{Path, PathBuf};

use super::find::{Container, Files, emnist_set, file_name};
use super::format::{self, Array, Blob, Cifar, CifarBatch, gunzip};
use super::indexed::{Images, Source};
use super::ink::digit_source;
use super::{Kind, Split};
use crate::error::{At, Error, Result, ensure};

pub fn found_files(Files { container, cifar, paths, .. }: &Files, split: Split) -> Result<Source> {
    let first = &paths[0];
    match (container, *cifar) {
        (Container::Npz, _) => npz(first, split).at(first),
        (_, None) => digit_files(first, &paths[1]),
        (Container::Tar, Some(cifar)) => tar(first, cifar, split).at(first),
        (_, Some(cifar)) => {
            let batch = |path: &PathBuf| published_batch(&gunzip(Blob::map(path)?)?, cifar, split);
            let batches = paths.iter().map(|path| batch(path).at(path)).collect::<Result<_>>()?;
            join(batches, cifar_names_beside(first, cifar)?).at(first)
        }
    }
}

/// The upright digits of the array from `path`, and their EMNIST set if they have one.
pub fn upright_digits(array: &Array, path: &Path) -> Result<(Images, Option<String>)> {
    // An array in any other format or shape was saved by someone else, either way up.
    let is_as_published = array.header.format == "IDX" && matches!(array.header.shape[..], [_, 28, 28]);
    let emnist = if is_as_published { emnist_set(path)? } else { None };
    Ok((array.digits(emnist.is_some())?, emnist))
}

pub fn digit_files(images: &Path, labels: &Path) -> Result<Source> {
    let array = |path| Blob::map(path).and_then(Array::parse);
    let (pixels, emnist) = array(images).and_then(|array| upright_digits(&array, images)).at(images)?;
    let classes = array(labels).and_then(|array| array.labels()).at(labels)?;
    if classes.len() != pixels.len {
        let (len, labelled, labels) = (pixels.len, classes.len(), labels.display());
        let message =
            format!("this has {len} images, but {labels} has {labelled} labels; use two files of one split");
        return Err(Error::data(message)).at(images);
    }
    let mapping = emnist.map(|set| format!("emnist-{set}-mapping.txt"));
    let names = names_beside(images, mapping.as_deref(), format::emnist_names)?;
    digit_source(vec![pixels], Some(classes), names).at(images)
}

pub fn background_files(paths: &[PathBuf]) -> Result<Source> {
    ensure!(!paths.is_empty(), Settings, "no background files were named; name at least one");
    let (mut images, mut labels, mut dataset) = (Vec::new(), None::<Vec<u32>>, None);
    // The length of the last file, while its labels may still follow.
    let mut unlabelled = 0;
    let names_classes =
        |path: &Path| Cifar::BOTH.iter().any(|cifar| cifar.name_files().contains(&&*file_name(path)));
    // A shell's `*` takes in the class names too, which are read from beside the batches.
    for path in paths.iter().filter(|path| !names_classes(path)) {
        let mut read = || {
            let blob = gunzip(Blob::map(path)?)?;
            if Array::is_in(&blob.bytes) {
                let array = Array::parse(blob)?;
                match array.label_columns() {
                    Some(_) if unlabelled > 0 => {
                        let classes = array.labels()?;
                        let (labelled, len) = (classes.len(), std::mem::take(&mut unlabelled));
                        ensure!(
                            labelled == len,
                            Data,
                            "this has {labelled} labels, but the array before it has {len} images; name each \
                             array's own labels right after it"
                        );
                        labels.get_or_insert_default().extend(classes);
                    }
                    _ => {
                        let pictures = array.backgrounds()?;
                        unlabelled = pictures.len;
                        images.push(pictures);
                    }
                }
            } else {
                let batch = CifarBatch::parse(&blob, None)?;
                let (first, own) = (*dataset.get_or_insert(batch.cifar), batch.cifar);
                ensure!(
                    first == own,
                    Data,
                    "this is {own}, and an earlier file is {first}; use one or the other"
                );
                unlabelled = 0;
                images.push(batch.images);
                labels.get_or_insert_default().extend(batch.labels);
            }
            Ok::<_, Error>(())
        };
        read().at(path)?;
    }
    let names = dataset.map(|cifar| cifar_names_beside(&paths[0], cifar)).transpose()?;
    Source::new(Kind::Backgrounds, images, labels, names.unwrap_or_default()).at(&paths[0])
}

/// As Keras stores MNIST.
fn npz(path: &Path, split: Split) -> Result<Source> {
    let [images, labels] =
        format::npz_members(&Blob::map(path)?, [&format!("x_{split}"), &format!("y_{split}")])?;
    digit_source(
        vec![Array::parse(images)?.digits(false)?],
        Some(Array::parse(labels)?.labels()?),
        Vec::new(),
    )
}

fn tar(path: &Path, cifar: Cifar, split: Split) -> Result<Source> {
    let spellings = |batch: &str| [format!("{batch}.bin"), batch.to_owned()];
    let name_files = cifar.name_files().map(String::from);
    let wanted: Vec<_> = cifar.batch_names(split).iter().flat_map(|batch| spellings(batch)).collect();
    let mut members = format::tar_members(&Blob::map(path)?, &[&wanted[..], &name_files].concat())?;
    let mut take = |names: [String; 2]| names.iter().find_map(|name| members.remove(name));

    let mut batches = Vec::new();
    for batch in cifar.batch_names(split) {
        let blob = take(spellings(batch)).ok_or_else(|| {
            Error::data(format!(
                "the archive lacks {batch}, so it isn't the published {cifar}; unpack it and open that"
            ))
        })?;
        batches.push(published_batch(&blob, cifar, split).at(&path.join(batch))?);
    }
    let names = take(name_files).map(|blob| format::cifar_names(&blob.bytes, cifar)).transpose()?;
    join(batches, names.unwrap_or_default())
}

/// A binary batch states no length, so only the published one shows a cut between two records.
fn published_batch(blob: &Blob, cifar: Cifar, split: Split) -> Result<CifarBatch> {
    let batch = CifarBatch::parse(blob, Some(cifar))?;
    let (expected, found) = (cifar.batch_len(split), batch.labels.len());
    ensure!(
        batch.pickled || found >= expected,
        Data,
        "the file is cut short: it has {found} of {expected} records; download it again, or if it is meant to be \
         smaller, name it instead of searching its folder"
    );
    Ok(batch)
}

fn join(batches: Vec<CifarBatch>, names: Vec<String>) -> Result<Source> {
    let (images, labels): (Vec<_>, Vec<_>) =
        batches.into_iter().map(|batch| (batch.images, batch.labels)).unzip();
    Source::new(Kind::Backgrounds, images, Some(labels.concat()), names)
}

fn cifar_names_beside(batch: &Path, cifar: Cifar) -> Result<Vec<String>> {
    names_beside(batch, cifar.name_files(), |bytes| format::cifar_names(bytes, cifar))
}

/// The class names in the first of `candidates` that lies beside `data`, or none.
fn names_beside<'a>(
    data: &Path,
    candidates: impl IntoIterator<Item = &'a str>,
    parse: impl Fn(&[u8]) -> Result<Vec<String>>,
) -> Result<Vec<String>> {
    match candidates.into_iter().map(|name| data.with_file_name(name)).find(|path| path.is_file()) {
        Some(path) => Blob::map(&path).and_then(|blob| parse(&blob.bytes)).at(&path),
        None => Ok(Vec::new()),
    }
}
