//! What a downloaded file becomes on disk: unpacked files that can be mapped.

use std::path::Path;

use super::catalog::{Packed, Remote};
use crate::error::{At, Error, Result};
use crate::source::{Cifar, Content, SPLITS, cifar_names, gunzip, pickle_to_binary, tar_members};
use crate::staging::Staging;

/// Each batch's name as a pickle, and its size in the binary layout.
fn batches(cifar: Cifar) -> impl Iterator<Item = (&'static str, u64)> {
    SPLITS.into_iter().flat_map(move |split| {
        let size = (cifar.batch_len(split) * cifar.record_len()) as u64;
        cifar.batch_names(split).iter().map(move |&name| (name, size))
    })
}

impl Remote<'_> {
    /// The files that this becomes, each with its size if that is fixed.
    fn outputs(&self) -> Vec<(String, Option<u64>)> {
        match self.content {
            Packed::Idx(size) => vec![(self.name.trim_end_matches(".gz").into(), Some(size))],
            Packed::Cifar(cifar) => {
                let batches = batches(cifar).map(|(name, size)| (format!("{name}.bin"), Some(size)));
                batches.chain([(cifar.name_files()[0].into(), None)]).collect()
            }
        }
    }

    /// A file of another size isn't ours, so it is neither trusted nor replaced.
    pub fn is_stored(&self, folder: &Path) -> Result<bool> {
        let mut all_there = true;
        for (name, expected) in self.outputs() {
            let path = folder.join(name);
            match (path.metadata().map(|file| file.len()), expected) {
                (Ok(found), Some(expected)) if found != expected => {
                    let message =
                        format!("this has {found} bytes instead of {expected}; delete it and fetch again");
                    return Err(Error::data(message)).at(&path);
                }
                (found, _) => all_there &= found.is_ok(),
            }
        }
        Ok(all_there)
    }

    /// Unpacks the checked file that `staging` holds under this name, and publishes what `folder`
    /// lacks. What it has must be the same, since other datasets have files of these names and sizes.
    pub fn store(&self, staging: &Staging, folder: &Path) -> Result<()> {
        let packed = Content::map(&staging.path(self.name))?;
        let publish = |name: &str, bytes: &[u8]| match folder.join(name) {
            path if !path.exists() => staging.write(name, bytes),
            path if Content::map(&path).at(&path)?.bytes == bytes => Ok(()),
            path => Err(Error::data("this isn't the published file; move it away and fetch again")).at(&path),
        };
        let Packed::Cifar(cifar) = self.content else {
            return publish(&self.outputs()[0].0, &gunzip(packed)?.bytes);
        };
        let [names_text, names_pickle] = cifar.name_files();
        let wanted: Vec<String> =
            batches(cifar).map(|batch| batch.0).chain([names_pickle]).map(From::from).collect();
        let mut members = tar_members(&packed, &wanted)?;
        let mut take =
            |name| members.remove(name).ok_or_else(|| Error::data(format!("the archive lacks {name}")));
        let mut names: Vec<_> = batches(cifar).map(|(name, _)| (name, format!("{name}.bin"))).collect();
        names.sort_by_key(|(_, stored)| !folder.join(stored).exists());
        for (name, stored) in names {
            publish(&stored, &pickle_to_binary(take(name)?, cifar)?)?;
        }
        if !folder.join(names_text).exists() {
            let text = cifar_names(&take(names_pickle)?.bytes, cifar)?.join("\n") + "\n";
            staging.write(names_text, text.as_bytes())?;
        }
        Ok(())
    }
}
