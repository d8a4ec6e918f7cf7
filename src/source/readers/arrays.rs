//! IDX, `.npy` and `.npz` files.

use std::path::Path;

use super::{batches, names_beside};
use crate::error::{Error, Result};
use crate::image::Storage;
use crate::source::data::{Data, Pixels};
use crate::source::format::{self, Array, Blob, Header, Npz, gunzip};
use crate::source::names::emnist_set;
use crate::source::{Job, Kind, Split, which_split};

/// What `pack` writes: the images, their labels, and the names of the classes.
pub const PACKED_FILES: [&str; 3] = ["images.npy", "labels.npy", "classes.json"];

const IMAGE_KEYS: [&str; 5] = ["x", "images", "imgs", "image", "data"];
const LABEL_KEYS: [&str; 5] = ["y", "labels", "label", "targets", "target"];

/// How many of a `.npz` file's keys an error lists.
const LISTED_KEYS: usize = 20;

fn images_or_labels(array: &Array, job: Job) -> Result<Data> {
    match array.labels() {
        Some(labels) => Ok(Data { labels: Some(labels?), ..Data::default() }),
        None => Ok(Data::new(Pixels::Ready(array.images(job.kind, job.room)?), None)),
    }
}

pub fn one_array(path: &Path, job: Job) -> Result<Data> {
    let blob = gunzip(Blob::map(path)?, job.room)?;
    if job.kind == Kind::Backgrounds && Header::is_at(&blob.bytes) && !Array::is_in(&blob.bytes) {
        return batches::batch(path, job);
    }
    let array = Array::parse(blob)?;
    let mut data = images_or_labels(&array, job)?;
    // An array in any other format or shape was saved by someone else, either way up.
    if array.header.is_idx
        && matches!(array.header.shape[..], [_, 28, 28])
        && let Some(set) = emnist_set(path)?
    {
        data.ready().into_iter().for_each(|images| images.form.storage = Storage::Transposed);
        data.class_names = names_beside(path, [&*format!("emnist-{set}-mapping.txt")], format::emnist_names)?;
    } else if path.ends_with(PACKED_FILES[0]) {
        data.class_names = names_beside(path, [PACKED_FILES[2]], format::packed_names)?;
    }
    Ok(data)
}

/// The key for one of `roles`, in any case: with a split, as in `x_test` or `test_images`.
fn key(npz: &Npz, roles: &[&str], split: Option<Split>) -> Option<String> {
    let spellings = roles.iter().flat_map(|role| match split {
        Some(split) => vec![format!("{role}_{split}"), format!("{split}_{role}")],
        None => vec![role.to_string()],
    });
    let spelled = |wanted: String| npz.keys.iter().find(|key| key.eq_ignore_ascii_case(&wanted)).cloned();
    spellings.into_iter().find_map(spelled)
}

pub fn npz(path: &Path, job: Job) -> Result<Data> {
    let mut npz = Npz::parse(Blob::map(path)?)?;
    let has_splits =
        [Split::Train, Split::Test].iter().any(|&split| key(&npz, &IMAGE_KEYS, Some(split)).is_some());
    let split =
        if has_splits || job.must_name_split { Some(job.split.ok_or_else(which_split)?) } else { None };
    let (images, labels) = match (key(&npz, &IMAGE_KEYS, split), &npz.keys[..], split) {
        (Some(images), ..) => (images, key(&npz, &LABEL_KEYS, split)),
        (_, [only], None) => return images_or_labels(&npz.array(&only.clone(), job.room)?, job),
        (_, [first, second], None) if (&**first, &**second) == ("arr_0", "arr_1") => {
            (first.clone(), Some(second.clone()))
        }
        (_, keys, _) => {
            let (listed, more) = keys.split_at(keys.len().min(LISTED_KEYS));
            return Err(Error::data(format!(
                "there is no array {:?} in it, only {listed:?}{}; save it under that name, or as .npy files",
                split.map_or("images".into(), |split| format!("x_{split}")),
                if more.is_empty() { "" } else { " and more" }
            )));
        }
    };
    let images = npz.array(&images, job.room)?.images(job.kind, job.room)?;
    let labels = labels.map(|labels| npz.array(&labels, job.room)?.expect_labels()).transpose()?;
    Ok(Data::new(Pixels::Ready(images), labels))
}
