//! What a downloaded file becomes on disk: unpacked files that can be mapped.

use std::path::Path;

use super::catalog::{Packed, Remote};
use crate::error::{At, Error, Result, ensure};
use crate::source::{Blob, Cifar, Room, SPLITS, cifar_names, gunzip, pickle_to_binary, tar_members};
use crate::staging::Staging;

const NOT_PUBLISHED: &str =
    "this isn't the published file: it is damaged, or another dataset's; move it away and fetch again";

/// How much of a download a folder has. The least comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stored {
    Incomplete,
    /// Every file has its size, but one has no checksum to compare with.
    Unchecked,
    Intact,
}

/// Each batch's name as a pickle, and its size in the binary layout.
fn batches(cifar: Cifar) -> impl Iterator<Item = (&'static str, u64)> {
    SPLITS.into_iter().flat_map(move |split| {
        let size = (cifar.batch_len(split) * cifar.record_len()) as u64;
        cifar.batch_names(split).iter().map(move |&name| (name, size))
    })
}

impl Remote<'_> {
    /// The files that this becomes, each with its size if that is fixed.
    pub fn outputs(&self) -> Vec<(String, Option<u64>)> {
        match self.content {
            Packed::Idx(size) => vec![(self.name.trim_end_matches(".gz").into(), Some(size))],
            Packed::Cifar(cifar) => {
                let batches = batches(cifar).map(|(name, size)| (format!("{name}.bin"), Some(size)));
                batches.chain([(cifar.name_files()[0].into(), None)]).collect()
            }
        }
    }

    /// Only reads. A file with other bytes may not be ours, so it is neither trusted nor replaced.
    pub fn stored(&self, folder: &Path) -> Result<Stored> {
        let check = |name: &str, size: Option<u64>| {
            let bytes = Blob::map(&folder.join(name))?.bytes;
            let (found, expected) = (bytes.len() as u64, size.unwrap_or(bytes.len() as u64));
            ensure!(
                found == expected,
                Data,
                "this has {found} bytes instead of {expected}; delete it and fetch again"
            );
            let is_intact = self.is_intact(folder, name, &bytes);
            ensure!(is_intact != Some(false), Data, "{NOT_PUBLISHED}");
            Ok(if is_intact.is_some() { Stored::Intact } else { Stored::Unchecked })
        };
        self.outputs().iter().try_fold(Stored::Intact, |least, (name, size)| {
            let path = folder.join(name);
            Ok(least.min(if path.exists() { check(name, *size).at(&path)? } else { Stored::Incomplete }))
        })
    }

    /// Unpacks the checked file that `staging` holds under this name, and publishes what `folder`
    /// lacks. What it has must be the same, since other datasets have files of these names and sizes.
    pub fn store(&self, staging: &Staging, folder: &Path) -> Result<()> {
        let packed = Blob::map(&staging.path(self.name))?;
        let existing = |name: &str| {
            let path = folder.join(name);
            path.exists().then(|| Blob::map(&path)).transpose().at(&path)
        };
        let publish = |name: &str, bytes: &[u8]| {
            // The checksum goes first, so that no kill leaves a file without one.
            self.remember(staging, name, bytes)?;
            let is_new = !folder.join(name).exists() && staging.add(name, bytes)?;
            if is_new || existing(name)?.is_some_and(|file| file.bytes == bytes) {
                return Ok(());
            }
            Err(Error::data(NOT_PUBLISHED)).at(&folder.join(name))
        };
        let Packed::Cifar(cifar) = self.content else {
            return publish(&self.outputs()[0].0, &gunzip(packed, &Room::Memory)?.bytes);
        };
        let [names_text, names_pickle] = cifar.name_files();
        let wanted: Vec<String> =
            batches(cifar).map(|batch| batch.0).chain([names_pickle]).map(From::from).collect();
        let mut members = tar_members(&packed, &wanted, &Room::Memory)?;
        let mut take =
            |name| members.remove(name).ok_or_else(|| Error::data(format!("the archive lacks {name}")));
        let mut names: Vec<_> = batches(cifar).map(|(name, _)| (name, format!("{name}.bin"))).collect();
        names.sort_by_key(|(_, stored)| !folder.join(stored).exists());
        for (name, stored) in names {
            publish(&stored, &pickle_to_binary(take(name)?, cifar)?)?;
        }
        let classes = cifar_names(&take(names_pickle)?, cifar)?;
        match existing(names_text)? {
            // The same names with other line ends will do.
            Some(file) if cifar_names(&file, cifar).is_ok_and(|found| found == classes) => {
                publish(names_text, &file.bytes)
            }
            _ => publish(names_text, (classes.join("\n") + "\n").as_bytes()),
        }
    }
}
