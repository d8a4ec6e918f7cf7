//! Downloads a dataset once, checked, and in the form that maps.

mod catalog;
mod checksums;
mod store;
#[cfg(test)]
mod tests;
mod transfer;

use std::fmt;
use std::path::{Path, PathBuf};
use std::time::Duration;

pub use catalog::Dataset;
use catalog::Remote;
use etcetera::BaseStrategy;
use store::Stored;
use transfer::Mirrors;
use ureq::Proxy;

use crate::error::{At, Error, ErrorKind, Result};
use crate::staging::Staging;

/// Gets a dataset into a folder, unless it is there.
///
/// ```no_run
/// # use mnist_overlay::{Dataset, Digits, Download, Split};
/// let digits = Digits::open(Download::new(Dataset::Mnist).run()?, Split::Train)?;
/// # Ok::<(), mnist_overlay::Error>(())
/// ```
///
/// Each file's size and SHA-256 are checked, when it arrives and on each later run. After an error, a
/// stall, a trickle or a wrong hash, the next mirror is tried. Redirects, the proxy variables and the
/// system's certificates are honoured. Files appear whole or not at all, and of several processes that
/// ask at once, one downloads while the others wait.
#[must_use = "nothing is downloaded until `run`"]
pub struct Download<'a> {
    dataset: Dataset,
    root: Option<PathBuf>,
    mirrors: Vec<String>,
    patience: Duration,
    progress: Box<dyn FnMut(u64, u64) + Send + 'a>,
    notices: Box<dyn FnMut(&str) + Send + 'a>,
}

impl<'a> Download<'a> {
    /// A download from the public mirrors into the user's cache folder.
    pub fn new(dataset: Dataset) -> Self {
        let patience = Duration::from_secs(30);
        let (progress, notices) = (Box::new(|_, _| ()), Box::new(|_: &str| ()));
        Self { dataset, root: None, mirrors: Vec::new(), patience, progress, notices }
    }

    /// Uses this folder instead of the cache. The dataset gets a folder of its own within it.
    pub fn root(self, folder: impl Into<PathBuf>) -> Self {
        Self { root: Some(folder.into()), ..self }
    }

    /// Adds the URL of a folder that has the files under their published names. With mirrors of
    /// your own, the public ones are never contacted.
    pub fn mirror(mut self, url: impl Into<String>) -> Self {
        self.mirrors.push(url.into());
        self
    }

    /// How long a mirror may stay silent, or [too slow](crate::guide::data#downloading), before the
    /// next is tried. The default is 30 seconds.
    pub fn stall_timeout(self, patience: Duration) -> Self {
        Self { patience, ..self }
    }

    /// Is told the bytes received and the bytes needed, as they arrive.
    pub fn progress(self, report: impl FnMut(u64, u64) + Send + 'a) -> Self {
        Self { progress: Box::new(report), ..self }
    }

    /// Is told, in a sentence for the user, that the download waits for another process, or that the
    /// folder has files with no checksum.
    pub fn notices(self, report: impl FnMut(&str) + Send + 'a) -> Self {
        Self { notices: Box::new(report), ..self }
    }

    /// The folder that the dataset has or would get. This touches neither the disk nor the network.
    ///
    /// # Errors
    ///
    /// If no root is given and the user has no home folder.
    pub fn folder(&self) -> Result<PathBuf> {
        let cache = || match etcetera::choose_base_strategy() {
            Ok(folders) => Ok(folders.cache_dir().join("mnist-overlay")),
            Err(error) => Err(Error::settings(format!("there is no cache folder ({error}); name a folder"))),
        };
        Ok(self.root.clone().map_or_else(cache, Ok)?.join(self.dataset.to_string()))
    }

    /// Checks the files that are there, downloads the rest, and returns the folder to open.
    ///
    /// # Errors
    ///
    /// If no mirror delivers a file, the folder can't be written, or it has a file that is damaged
    /// or isn't the dataset's.
    pub fn run(self) -> Result<PathBuf> {
        let files = self.dataset.files();
        self.get(&files, Proxy::try_from_env())
    }

    fn get(mut self, files: &[Remote], proxy: Option<Proxy>) -> Result<PathBuf> {
        let folder = self.folder()?;
        // A complete folder needs no lock, so it may be read-only.
        if self.needed(files, &folder)?.is_empty() {
            return Ok(folder);
        }
        let waiting = format!("{}: waiting for another process that is downloading here", folder.display());
        let staging = Staging::lock(&folder, || (self.notices)(&waiting))?;
        let needed = self.needed(files, &folder)?;

        if self.mirrors.is_empty() {
            self.mirrors.extend(self.dataset.mirrors().iter().map(|&url| url.into()));
        }
        let mut mirrors = Mirrors::new(self.mirrors, self.patience, proxy);
        let (mut done, total) = (0, needed.iter().map(|file| file.size).sum());
        for file in needed {
            let path = staging.path(file.name);
            mirrors.get(&file, &path, &mut |received| (self.progress)(done + received, total))?;
            file.store(&staging, &folder).at(&path)?;
            done += file.size;
        }
        let mut paths = files.iter().flat_map(Remote::outputs).map(|(name, _)| folder.join(name));
        match paths.find(|path| !path.exists()) {
            None => Ok(folder),
            Some(path) => {
                Err(Error::new(ErrorKind::NotFound, "this was deleted during the download; fetch again"))
                    .at(&path)
            }
        }
    }

    /// What to download: nothing for a complete folder, which must work offline.
    fn needed<'r>(&mut self, files: &[Remote<'r>], folder: &Path) -> Result<Vec<Remote<'r>>> {
        let stored = files.iter().map(|file| file.stored(folder)).collect::<Result<Vec<_>>>()?;
        let those =
            |wanted| files.iter().zip(&stored).filter(move |(_, it)| **it == wanted).map(|(file, _)| *file);
        if stored.contains(&Stored::Incomplete) {
            // Files with no checksum go first, so that nothing joins them until they have been compared.
            return Ok(those(Stored::Unchecked).chain(those(Stored::Incomplete)).collect());
        }
        if stored.contains(&Stored::Unchecked) {
            (self.notices)(&format!(
                "{}: these files were stored without checksums, so only their sizes were checked. \
                 For a full check, move one away and fetch again",
                folder.display()
            ));
        }
        Ok(Vec::new())
    }
}

impl fmt::Debug for Download<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Download")
            .field("dataset", &self.dataset)
            .field("root", &self.root)
            .finish_non_exhaustive()
    }
}
