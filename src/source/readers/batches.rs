//! CIFAR's batches, loose or archived, and other pickles.

use std::path::Path;

use super::names_beside;
use crate::error::{At, Error, Result, ensure};
use crate::source::data::{Data, Pixels};
use crate::source::format::{self, Blob, CifarBatch, Pickle, gunzip};
use crate::source::indexed::Images;
use crate::source::{Job, Kind, Split, which_split};

pub fn batch(path: &Path, job: Job) -> Result<Data> {
    with_names_beside(path, parse(&gunzip(Blob::map(path)?, job.room)?, job)?, job)
}

fn with_names_beside(
    path: &Path,
    CifarBatch { cifar, images, labels, .. }: CifarBatch,
    job: Job,
) -> Result<Data> {
    ensure!(
        job.kind == Kind::Backgrounds,
        Settings,
        "this holds only backgrounds; give it as the backgrounds"
    );
    let class_names = names_beside(path, cifar.name_files(), |blob| format::cifar_names(blob, cifar))?;
    Ok(Data { class_names, cifar: Some(cifar), ..Data::new(Pixels::Ready(images), Some(labels)) })
}

/// A binary batch states no length, so only the published one shows a cut between two records.
fn parse(blob: &Blob, job: Job) -> Result<CifarBatch> {
    let batch = CifarBatch::parse(blob, job.cifar, job.room)?;
    let expected = job.cifar.zip(job.split).map_or(0, |(cifar, split)| cifar.batch_len(split));
    let found = batch.labels.len();
    ensure!(
        batch.pickled || found >= expected,
        Data,
        "the file is cut short: it has {found} of {expected} records; download it again, or if it is meant to be \
         smaller, name it instead of searching its folder"
    );
    Ok(batch)
}

pub fn tar(path: &Path, job: Job) -> Result<Data> {
    let (cifar, split) = job.cifar.zip(job.split).expect("only a search finds an archive");
    let spellings = |batch: &str| [format!("{batch}.bin"), batch.to_owned()];
    let name_files = cifar.name_files().map(String::from);
    let wanted: Vec<_> = cifar.batch_names(split).iter().flat_map(|batch| spellings(batch)).collect();
    let mut members = format::tar_members(&Blob::map(path)?, &[&wanted[..], &name_files].concat(), job.room)?;
    let mut take = |names: [String; 2]| names.iter().find_map(|name| members.remove(name));

    let mut data = Data { cifar: Some(cifar), ..Data::default() };
    for name in cifar.batch_names(split) {
        let blob = take(spellings(name)).ok_or_else(|| {
            Error::data(format!(
                "the archive lacks {name}, so it isn't the published {cifar}; unpack it and open that"
            ))
        })?;
        let batch = parse(&blob, job).at(&path.join(name))?;
        data.pixels.push(Pixels::Ready(batch.images));
        data.labels.get_or_insert_default().extend(batch.labels);
    }
    let names = take(name_files).map(|blob| format::cifar_names(&blob, cifar)).transpose()?;
    Ok(Data { class_names: names.unwrap_or_default(), ..data })
}

/// A CIFAR batch, or pairs of images and labels for training, perhaps validation, and test, as in `mnist.pkl.gz`.
pub fn pickle(path: &Path, job: Job) -> Result<Data> {
    let blob = gunzip(Blob::map(path)?, job.room)?;
    let pickle = Pickle::parse(&blob)?;
    if pickle.is_dict() {
        return with_names_beside(path, CifarBatch::from_pickle(&pickle, None, job.room)?, job);
    }
    let pair = |&id: &usize| <[usize; 2]>::try_from(pickle.items(id)?).ok();
    let pairs: Option<Vec<_>> = pickle.items(pickle.root).and_then(|items| items.iter().map(pair).collect());
    let Some(&([train, test] | [train, _, test])) = pairs.as_deref() else {
        return Err(Error::data(
            "this pickle is no CIFAR batch, and has no pairs of images and labels for training and test; save \
             .npy files",
        ));
    };
    let [images, labels] = if job.split.ok_or_else(which_split)? == Split::Train { train } else { test };
    let images = pickle.array(images)?.0.images(job.kind, job.room)?;
    // A pickle is never mapped, and the other splits' bytes needn't stay in memory either.
    let mut output = job.room.output(images.bytes.len() as u64)?;
    output.write(&images.bytes)?;
    let Blob { bytes, file } = output.finish()?;
    Ok(Data::new(Pixels::Ready(Images { bytes, file, ..images }), Some(pickle.labels(labels)?)))
}
