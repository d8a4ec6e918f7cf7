//! Downloads a dataset once, checked, and in the form that maps.

mod catalog;
mod store;
#[cfg(test)]
mod tests;
mod transfer;

use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

pub use catalog::Dataset;
use catalog::Remote;
use etcetera::BaseStrategy;
use transfer::Mirrors;
use ureq::Proxy;

use crate::error::{At, Error, Result};
use crate::staging::Staging;

/// Gets a dataset into a folder, unless it is there.
///
/// ```no_run
/// # use mnist_overlay::{Dataset, Digits, Download, Split};
/// let digits = Digits::open(Download::new(Dataset::Mnist).run()?, Split::Train)?;
/// # Ok::<(), mnist_overlay::Error>(())
/// ```
///
/// Each file's size and SHA-256 are checked. After an error, a stall or a wrong hash, the next mirror
/// is tried. Redirects, the proxy variables and the system's certificates are honoured. Files appear
/// whole or not at all, and of several processes that ask at once, one downloads while the others wait.
#[must_use = "nothing is downloaded until `run`"]
pub struct Download<'a> {
    dataset: Dataset,
    root: Option<PathBuf>,
    mirrors: Vec<String>,
    patience: Duration,
    progress: Box<dyn FnMut(u64, u64) + Send + 'a>,
}

impl<'a> Download<'a> {
    /// A download from the public mirrors into the user's cache folder.
    pub fn new(dataset: Dataset) -> Self {
        let patience = Duration::from_secs(30);
        Self { dataset, root: None, mirrors: Vec::new(), patience, progress: Box::new(|_, _| ()) }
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

    /// How long a mirror may stay silent before the next is tried. The default is 30 seconds.
    pub fn stall_timeout(self, patience: Duration) -> Self {
        Self { patience, ..self }
    }

    /// Is told the bytes received and the bytes needed, as they arrive.
    pub fn progress(self, report: impl FnMut(u64, u64) + Send + 'a) -> Self {
        Self { progress: Box::new(report), ..self }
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

    /// Downloads the dataset unless all its files are there, and returns the folder to open.
    ///
    /// # Errors
    ///
    /// If no mirror delivers a file, the folder can't be written, or it has a file that isn't the dataset's.
    pub fn run(self) -> Result<PathBuf> {
        let files = self.dataset.files();
        self.get(&files, Proxy::try_from_env())
    }

    fn get(mut self, files: &[Remote], proxy: Option<Proxy>) -> Result<PathBuf> {
        let folder = self.folder()?;
        let stored = || files.iter().map(|file| file.is_stored(&folder)).collect::<Result<Vec<_>>>();
        // A complete folder needs no lock, so it may be read-only.
        if !stored()?.contains(&false) {
            return Ok(folder);
        }
        let staging = Staging::lock(&folder)?;
        let mut files: Vec<_> = files.iter().zip(stored()?).collect();
        // The files that are there go first, so that nothing joins them until they have been compared.
        files.sort_by_key(|&(_, stored)| !stored);
        if files.iter().all(|&(_, stored)| stored) {
            return Ok(folder);
        }

        if self.mirrors.is_empty() {
            self.mirrors.extend(self.dataset.mirrors().iter().map(|&url| url.into()));
        }
        let mut mirrors = Mirrors::new(self.mirrors, self.patience, proxy);
        let (mut done, total) = (0, files.iter().map(|(file, _)| file.size).sum());
        for (file, _) in files {
            let path = staging.path(file.name);
            mirrors.get(file, &path, &mut |received| (self.progress)(done + received, total))?;
            file.store(&staging, &folder).at(&path)?;
            done += file.size;
        }
        Ok(folder)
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
