//! Reads files, each with its reader, and joins what they hold.

use std::path::{Path, PathBuf};

use super::data::{Data, Pixels};
use super::find::Files;
use super::format::{Cifar, MappedFile};
use super::indexed::check_labels;
use super::names::{Format, file_name, numbers_in, relative};
use super::readers::Reader;
use super::{Job, Kind, ink, pictures};
use crate::error::{At, Error, Result, ensure};

/// One file or folder of images.
pub fn read(reader: &Reader, path: &Path, job: Job) -> Result<Data> {
    let watched = path.is_file().then(|| MappedFile::open(path)).transpose().at(path)?;
    let data = (reader.read)(path, job);
    // A change would explain any error too.
    watched.iter().try_for_each(MappedFile::check_once)?;
    Ok(Data { path: path.to_owned(), ..data.at(path)? })
}

/// The files that a search found, which are read as their names say.
pub fn found(files: &Files, job: Job) -> Result<Data> {
    let read = files.paths.iter().map(|path| read(Reader::of(files.format), path, files.job(job)));
    join(as_pair(read, files.format == Format::Idx), job)
}

/// The files that the user named, which are read as their content says.
pub fn named(paths: &[PathBuf], job: Job) -> Result<Data> {
    let names_classes =
        |path: &Path| Cifar::BOTH.iter().any(|cifar| cifar.name_files().contains(&&*file_name(path)));
    // A shell's `*` takes in the class names too, which are read from beside the batches.
    let paths = paths.iter().filter(|path| job.kind == Kind::Digits || !names_classes(path) || path.is_dir());
    join(as_pair(paths.map(|path| read(Reader::by_content(path)?, path, job)), job.kind == Kind::Digits), job)
}

/// In a pair the second file must be labels. If it held images, the two would be joined.
fn as_pair(files: impl Iterator<Item = Result<Data>>, is_pair: bool) -> impl Iterator<Item = Result<Data>> {
    files.enumerate().map(move |(at, file)| match file? {
        file if is_pair && at == 1 && !file.pixels.is_empty() => {
            Err(Error::data("these are images, so name the label file here")).at(&file.path)
        }
        file => Ok(file),
    })
}

/// What a file's images look like, where its name doesn't say. If it reads as neither kind, the error is the
/// one from reading it as digits.
pub fn likely_kind(reader: &Reader, path: &Path, job: Job) -> Result<Kind> {
    let glance = |kind| read(reader, path, Job { kind, is_glance: true, ..job });
    match glance(Kind::Digits) {
        Ok(Data { pixels, labels, .. }) => match pixels.first() {
            Some(Pixels::Encoded(_)) if labels.is_none() => Ok(Kind::Backgrounds),
            Some(Pixels::Encoded(album)) => pictures::likely_kind(&**album),
            _ => Ok(Kind::Digits),
        },
        Err(error) => glance(Kind::Backgrounds).map(|_| Kind::Backgrounds).map_err(|_| error),
    }
}

pub fn join(files: impl Iterator<Item = Result<Data>>, job: Job) -> Result<Data> {
    let (mut all, mut in_memory) = (Vec::new(), 0);
    for file in files {
        let mut file = file?;
        in_memory +=
            file.ready().iter().filter(|it| it.file.is_none()).map(|it| it.bytes.len() as u64).sum::<u64>();
        job.room.check(in_memory).at(&file.path)?;
        all.push(file);
    }
    ensure!(!all.is_empty(), Settings, "no files of {} were named; name at least one", job.kind);
    let has_label_files = all.iter().any(|file| file.pixels.is_empty());
    if has_label_files {
        all.iter().try_for_each(|file| check_order(file).at(&file.path))?;
    }
    let files = hand_out_labels(all)?;

    let (first, mut joined) = (&files[0], Data::default());
    for file in &files {
        if let (Some(earlier), Some(own)) = (joined.cifar, file.cifar) {
            let message = format!("this is {own}, and an earlier file is {earlier}; use one or the other");
            (earlier == own).then_some(()).ok_or_else(|| Error::data(message)).at(&file.path)?;
        }
        joined.cifar = joined.cifar.or(file.cifar);
        joined.pixels.extend(file.pixels.iter().cloned());
    }
    // Labels are kept if the user named some, or if they mean the same in all files.
    let mut names = files.iter().map(|file| &file.class_names).filter(|names| !names.is_empty());
    let class_names = names.next().cloned().unwrap_or_default();
    if has_label_files
        || (files.iter().all(|file| file.labels.is_some()) && names.all(|own| *own == class_names))
    {
        joined.labels = Some(files.iter().flat_map(|file| file.labels.iter().flatten()).copied().collect());
        joined.class_names = class_names;
    }
    joined.path = first.path.clone();
    check_labels(joined.len(), joined.labels.as_deref()).at(&first.path)?;
    if joined.len() == 0 {
        return Err(Error::data("there are no images; a source needs at least one")).at(&first.path);
    }
    if job.kind == Kind::Digits {
        ink::restore(joined.ready(), job.reading.dark_on_light == Some(true), job.room)?;
    }
    Ok(joined)
}

/// A folder's pictures are sorted as text, so `10.png` comes before `2.png`. A file of labels may well follow
/// their numbers instead.
fn check_order(file: &Data) -> Result<()> {
    let ([Pixels::Encoded(album)], true) = (&file.pixels[..], file.path.is_dir()) else { return Ok(()) };
    let names = Vec::from_iter(album.pictures().flatten().map(|it| relative(&it.path, &file.path)));
    for (first, next) in names.iter().zip(&names[1..]) {
        let ((first_numbers, first_words), (next_numbers, next_words)) =
            (numbers_in(first), numbers_in(next));
        ensure!(
            first_words != next_words || first_numbers <= next_numbers,
            Data,
            "{first:?} comes before {next:?} as text and after it by number, so the labels could be in either order; \
             pad the numbers with zeros, as in 002.png, and give the labels in that order"
        );
    }
    Ok(())
}

/// Gives each file of labels to the images before it, and returns the files of images. A single one that fits
/// every file is for all of them, as in CIFAR-10-C.
fn hand_out_labels(all: Vec<Data>) -> Result<Vec<Data>> {
    let (labels, images): (Vec<_>, Vec<_>) = all.iter().partition(|file| file.pixels.is_empty());
    if let ([Data { labels: Some(labels), .. }], [_, _, ..]) = (&labels[..], &images[..])
        && images.iter().all(|file| file.labels.is_none() && file.len() == labels.len())
    {
        return Ok(images
            .into_iter()
            .map(|file| Data { labels: Some(labels.clone()), ..file.clone() })
            .collect());
    }
    let (mut files, mut follows_images) = (Vec::<Data>::new(), false);
    for file in all {
        let has_images = !file.pixels.is_empty();
        match files.last_mut() {
            _ if has_images => files.push(file),
            Some(images) if follows_images => {
                let (len, labelled, other) =
                    (images.len(), file.labels.as_ref().map_or(0, Vec::len), images.path.display());
                if len != labelled {
                    let message = format!(
                        "this has {labelled} labels, but {other} has {len} images; use images and labels of one \
                         split, and name each array's own labels right after it"
                    );
                    return Err(Error::data(message)).at(&file.path);
                }
                // A folder's or a table's own names don't go with other labels.
                if images.labels.is_some() {
                    images.class_names.clear();
                }
                images.labels = file.labels;
            }
            _ => {
                let message = "these are labels, so name the images first, and this as their labels";
                return Err(Error::settings(message)).at(&file.path);
            }
        }
        follows_images = has_images;
    }
    Ok(files)
}
