//! Writes epochs to disk as sets that NumPy loads.

mod folder;
mod set;

use std::fs::File;
use std::io;
use std::ops::Range;
use std::path::Path;
use std::thread::{self, ScopedJoinHandle};

use folder::Manifest;
use set::Shapes;

use crate::error::{Error, ErrorKind, Result, ensure};
use crate::staging::Staging;
use crate::{Element, Loader};

impl<T: Element> Loader<T> {
    /// Writes each of `epochs` to a folder of its own, `folder/000` and so on, with `data.npy`,
    /// `labels.npy` and `samples.csv`. Returns how many sets it wrote.
    ///
    /// A set appears whole or not at all, and those already there are kept, so the same call
    /// finishes an interrupted export. `progress` gets the samples done so far, kept sets included.
    /// [The guide](crate::guide::cli) describes the files.
    ///
    /// ```
    /// # use mnist_overlay::{Digits, Layout, Loader, Method, Split};
    /// # let folder = tempfile::tempdir()?;
    /// let settings = Loader::builder(Digits::demo(Split::Test)).method(Method::TwoColor);
    /// let loader = settings.layout(Layout::Nhwc).build::<u8>()?;
    /// assert_eq!(loader.export(&folder, 0..2, |_| ())?, 2);
    /// assert_eq!(loader.export(&folder, 0..3, |_| ())?, 1);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the folder is in use, or holds other files or other settings' sets; nothing is changed
    /// then. Also if a write fails, or the loader leaves samples out by a shard or `drop_last`.
    pub fn export(
        &self,
        folder: impl AsRef<Path>,
        epochs: Range<u64>,
        mut progress: impl FnMut(u64),
    ) -> Result<u64> {
        let (folder, stream) = (folder.as_ref(), &self.0.stream);
        let len = stream.planner.epoch_len;
        ensure!(
            !folder.as_os_str().is_empty(),
            Settings,
            "the folder's name is empty; name one, such as sets"
        );
        ensure!(
            self.samples_per_epoch() == len,
            Settings,
            "a set is a whole epoch; export from a loader without a shard or drop_last"
        );
        let shapes = Shapes::new(len, &stream.renderer, stream.planner.digits.class_count());
        let manifest = Manifest::new(&stream.fingerprint()?, &stream.renderer);

        // A folder that is refused must not even gain a lock file.
        folder::check(folder, &manifest, &shapes)?;
        let staging = Staging::try_lock(folder)?.ok_or_else(|| {
            Error::new(
                ErrorKind::Export,
                "another export is using this folder; wait for it, or use another folder",
            )
            .with_path(folder)
        })?;
        if !folder::check(folder, &manifest, &shapes)? {
            staging.write(folder::MANIFEST, manifest.text().as_bytes())?;
        }

        let (mut done, mut written) = (0u64, 0);
        let mut advance = |samples: usize| {
            done = done.saturating_add(samples as u64);
            progress(done);
        };
        // Each set is synced on another thread while the next is made, so the disk is never idle.
        thread::scope(|scope| {
            let mut earlier = None;
            for epoch in epochs {
                let name = folder::set_name(epoch);
                if folder.join(&name).exists() {
                    advance(len);
                    continue;
                }
                let batches = self.epoch(epoch).inspect(|batch| advance(batch.len()));
                let files = set::write(&staging.path(&name), &shapes, batches);
                wait_for(earlier.take())?;
                let files = files.map_err(|error| unwritten(folder, &name, error))?;
                let staging = &staging;
                earlier = Some(scope.spawn(move || {
                    files
                        .iter()
                        .try_for_each(File::sync_all)
                        .map_err(|error| unwritten(folder, &name, error))?;
                    staging.publish(&name)
                }));
                written += 1;
            }
            wait_for(earlier)
        })?;
        Ok(written)
    }
}

fn wait_for(publisher: Option<ScopedJoinHandle<Result<()>>>) -> Result<()> {
    publisher.map_or(Ok(()), |thread| thread.join().expect("syncing and renaming don't panic"))
}

fn unwritten(folder: &Path, set: &str, error: io::Error) -> Error {
    let message = format!("can't write set {set}: {error}. Finished sets are kept; run it again to go on");
    Error::new(ErrorKind::Io, message).with_path(folder)
}
